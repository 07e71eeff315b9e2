/* A comparison as a table, as text, as Markdown and as JUnit XML. */
#include "analysis/metrics/units.h"
#include "base/error.h"
#include "base/number.h"
#include "gate/compare.h"
#include "gate/junit.h"
#include "table/builder.h"

#include <math.h>
#include <stdio.h>

enum {
    LEADS_SHOWN = 10,
    WIDEST_LABEL = 60,
};

static const char *const verdict_names[] = {"worse", "better", "same"};

static double percent_of(const tt_change *change, double amount)
{
    return change->old_mean != 0 ? 100 * amount / fabs(change->old_mean) : NAN;
}

static tt_value number_cell(double value, tt_unit unit)
{
    return isnan(value) ? tt_null() : tt_real(tt_round_quantity(value, unit) + 0.0);
}

tt_status tt_comparison_table(tt_comparison *comparison, const tt_table **table, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"metric", TT_TYPE_TEXT}, {"key", TT_TYPE_TEXT},     {"unit", TT_TYPE_TEXT},
        {"old", TT_TYPE_REAL},    {"new", TT_TYPE_REAL},     {"change", TT_TYPE_REAL},
        {"p", TT_TYPE_REAL},      {"verdict", TT_TYPE_TEXT}, {"low", TT_TYPE_REAL},
        {"high", TT_TYPE_REAL},   {"percent", TT_TYPE_REAL},
    };
    if (table)
        *table = NULL;
    if (!comparison || !table)
        return tt_fail_null(err, __func__);
    tt_builder builder;
    tt_status status =
        tt_builder_start(&builder, ((tt_owned_comparison *)comparison)->holder, "comparison",
                         columns, sizeof columns / sizeof *columns, err);
    for (size_t i = 0; i < comparison->change_count && status == TT_OK; i++) {
        const tt_change *row = &comparison->changes[i];
        const double change = row->new_mean - row->old_mean;
        const tt_value cells[] = {
            tt_text_cell(row->name),
            tt_text_cell(row->key),
            tt_text_cell(tt_unit_name(row->unit)),
            number_cell(row->old_mean, row->unit),
            number_cell(row->new_mean, row->unit),
            number_cell(change, row->unit),
            number_cell(round(row->p * 1e4) / 1e4, TT_UNIT_NUMBER),
            tt_text_cell(verdict_names[row->verdict]),
            number_cell(row->low, row->unit),
            number_cell(row->high, row->unit),
            number_cell(percent_of(row, change), TT_UNIT_PERCENT),
        };
        status = tt_builder_add_row(&builder, cells, err);
    }
    return status == TT_OK ? tt_builder_finish(&builder, table, err) : status;
}

enum {
    OLD,
    NEW,
    CHANGE,
    INTERVAL,
    P,
    FIGURES
};

static const char *const headings[FIGURES] = {"old", "new", "change", "95% interval", "p"};
static const int widths[FIGURES] = {9, 9, 9, 22, 7};

typedef struct {
    char of[FIGURES][2 * TT_NUMBER_ROOM + 8];
} figures;

/* "+31%", or where the old value is 0, "+6.2 ms". */
static void put_change(char *out, const tt_change *change, double amount)
{
    const double percent = percent_of(change, amount);
    tt_number_text scratch;
    const char *size = isnan(percent) ? tt_quantity_text(fabs(amount), change->unit, &scratch)
                                      : tt_quantity_text(fabs(percent), TT_UNIT_PERCENT, &scratch);
    (void)snprintf(out, TT_NUMBER_ROOM, "%c%.60s", amount < 0 ? '-' : '+', size);
}

static figures figures_of(const tt_change *change)
{
    figures made;
    tt_number_text low;
    tt_number_text high;
    (void)snprintf(made.of[OLD], sizeof *made.of, "%s",
                   tt_quantity_text(change->old_mean, change->unit, &low));
    (void)snprintf(made.of[NEW], sizeof *made.of, "%s",
                   tt_quantity_text(change->new_mean, change->unit, &low));
    put_change(made.of[CHANGE], change, change->new_mean - change->old_mean);
    put_change(low.bytes, change, change->low);
    put_change(high.bytes, change, change->high);
    (void)snprintf(made.of[INTERVAL], sizeof *made.of, "%s to %s", low.bytes, high.bytes);
    const double places = change->p < 0.001 ? 1e4 : 1e3;
    *tt_put_real(made.of[P], ceil(change->p * places - 1e-9) / places) = '\0';
    return made;
}

static int width_of(const char *label)
{
    char printable[1024];
    return (int)tt_printable(label, strlen(label), printable, sizeof printable);
}

static void add_text_section(tt_buffer *out, const char *heading, const tt_change *changes,
                             size_t count)
{
    int widest = (int)strlen(heading);
    for (size_t i = 0; i < count; i++) {
        const int width = width_of(changes[i].label);
        widest = width > widest && width <= WIDEST_LABEL ? width : widest;
    }
    tt_buffer_printf(out, "%-*s", widest + 2, heading);
    for (size_t column = 0; column < FIGURES; column++)
        tt_buffer_printf(out, " %*s", widths[column], headings[column]);
    for (size_t i = 0; i < count; i++) {
        const figures row = figures_of(&changes[i]);
        const int padding = widest - width_of(changes[i].label);
        tt_buffer_printf(out, "\n  %s%*s", changes[i].label, padding > 0 ? padding : 0, "");
        for (size_t column = 0; column < FIGURES; column++)
            tt_buffer_printf(out, " %*s", widths[column], row.of[column]);
    }
    tt_buffer_add_char(out, '\n');
}

/* In a code span a name can make no link, mention or markup. Only ` and | could end the span. */
static void add_code(tt_buffer *out, const char *text)
{
    tt_buffer_add_char(out, '`');
    for (const char *at = text; *at; at++) {
        if (*at == '`' || (*at == '\\' && at[1] == '|'))
            tt_buffer_printf(out, "\\x%02x", *at);
        else
            tt_buffer_printf(out, "%s%c", *at == '|' ? "\\" : "", *at);
    }
    tt_buffer_add_char(out, '`');
}

static void add_markdown_section(tt_buffer *out, const char *heading, const tt_change *changes,
                                 size_t count)
{
    tt_buffer_printf(out, "| %s |", heading);
    for (size_t column = 0; column < FIGURES; column++)
        tt_buffer_printf(out, " %s |", headings[column]);
    tt_buffer_add_text(out, "\n|---|--:|--:|--:|--:|--:|\n");
    for (size_t i = 0; i < count; i++) {
        const figures row = figures_of(&changes[i]);
        tt_buffer_add_text(out, "| ");
        add_code(out, changes[i].label);
        for (size_t column = 0; column < FIGURES; column++)
            tt_buffer_printf(out, " | %s", row.of[column]);
        tt_buffer_add_text(out, " |\n");
    }
}

static void add_summary(tt_buffer *out, const tt_comparison *comparison, const size_t *counts,
                        bool markdown)
{
    static const char *const words[] = {"PASSED", "FAILED", "NOT JUDGED"};
    const double longer = round(100 * (comparison->length_ratio - 1));
    if (fabs(longer) >= 5)
        tt_buffer_printf(
            out,
            "The new runs are %.0f%% %s, so a sum counts only if it changed per second too.\n\n",
            fabs(longer), longer > 0 ? "longer" : "shorter");
    tt_buffer_printf(out, markdown ? "**%s**: " : "%s: ", words[comparison->result]);
    if (comparison->trouble && markdown)
        add_code(out, comparison->trouble);
    else if (comparison->trouble)
        tt_buffer_add_text(out, comparison->trouble);
    else
        tt_buffer_printf(out,
                         "%zu worse and %zu better of %zu metrics, from %zu old and %zu new runs",
                         counts[TT_CHANGE_WORSE], counts[TT_CHANGE_BETTER],
                         comparison->judged_count, comparison->old_count, comparison->new_count);
    tt_buffer_add_char(out, '\n');
}

static void add_page(tt_buffer *out, const tt_comparison *comparison, bool all, bool markdown)
{
    static const char *const titles[] = {"Worse", "Better"};
    size_t counts[TT_CHANGE_SAME + 1] = {0};
    size_t leads[TT_CHANGE_SAME + 1] = {0};
    for (size_t i = 0; i < comparison->change_count; i++) {
        counts[comparison->changes[i].verdict]++;
        leads[comparison->changes[i].verdict] += comparison->changes[i].leads;
    }
    const tt_change *first = comparison->changes;
    for (size_t verdict = 0; verdict < TT_CHANGE_SAME; first += counts[verdict++]) {
        if (!counts[verdict])
            continue;
        const size_t few = leads[verdict] < LEADS_SHOWN ? leads[verdict] : LEADS_SHOWN;
        const size_t shown = all ? counts[verdict] : few;
        (markdown ? add_markdown_section : add_text_section)(out, titles[verdict], first, shown);
        if (shown < counts[verdict])
            tt_buffer_printf(out, "%sand %zu more, which --all lists\n", markdown ? "\n" : "  ",
                             counts[verdict] - shown);
        tt_buffer_add_char(out, '\n');
    }
    add_summary(out, comparison, counts, markdown);
}

static tt_junit_result junit_result(const tt_change *change)
{
    return change->verdict == TT_CHANGE_WORSE ? TT_JUNIT_FAILED : TT_JUNIT_PASSED;
}

static void add_junit(tt_buffer *xml, const tt_comparison *comparison)
{
    size_t counts[TT_JUNIT_RESULTS] = {0};
    for (size_t i = 0; i < comparison->change_count; i++)
        counts[junit_result(&comparison->changes[i])] += isnan(comparison->changes[i].p) ? 0 : 1;
    tt_junit_open(xml, "compare", counts, comparison->trouble);
    tt_buffer message = {.alloc = xml->alloc};
    for (size_t i = 0; i < comparison->change_count; i++) {
        const tt_change *change = &comparison->changes[i];
        if (isnan(change->p))
            continue;
        const figures row = figures_of(change);
        tt_buffer_printf(&message, "%s: from %s to %s, %s (%s), p %s",
                         verdict_names[change->verdict], row.of[OLD], row.of[NEW], row.of[CHANGE],
                         row.of[INTERVAL], row.of[P]);
        tt_junit_add_case(xml, "compare", change->label, junit_result(change), &message);
    }
    tt_buffer_free(&message);
    tt_junit_close(xml);
}

static tt_status write_comparison(const tt_comparison *comparison, tt_comparison_format format,
                                  bool all, const char *path, const tt_sink *sink, tt_error *err)
{
    if (!comparison || format > TT_COMPARISON_JUNIT)
        return tt_fail(err, TT_ERR_ARGUMENT, "the comparison is NULL, or there is no such format");
    tt_buffer out = {.alloc = ((const tt_owned_comparison *)comparison)->holder->alloc};
    if (format == TT_COMPARISON_JUNIT)
        add_junit(&out, comparison);
    else
        add_page(&out, comparison, all, format == TT_COMPARISON_MARKDOWN);
    return tt_deliver(&out, path, sink, err);
}

tt_status tt_comparison_write(const tt_comparison *comparison, tt_comparison_format format,
                              bool all, const char *path, tt_error *err)
{
    return write_comparison(comparison, format, all, path, NULL, err);
}

tt_status tt_comparison_write_to(const tt_comparison *comparison, tt_comparison_format format,
                                 bool all, const tt_sink *sink, tt_error *err)
{
    return write_comparison(comparison, format, all, NULL, sink, err);
}
