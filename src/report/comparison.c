/* The page for a comparison of two sets of runs. */
#include "base/error.h"
#include "compare_page.h"
#include "gate/compare.h"
#include "report/page.h"

#include <math.h>

enum {
    MAX_RUNS = 200,    /* on each side */
    MAX_CHANGES = 100, /* of each verdict */
};

static void add_run_names(tt_json *json, const char *key, const char *const *names, size_t count)
{
    tt_json_open(json, key, '{');
    tt_json_uint(json, "count", count);
    tt_json_open(json, "names", '[');
    for (size_t i = 0; i < tt_page_rows(count, MAX_RUNS); i++) {
        /* A page gets passed around, so it does not tell which folder a file was in. */
        const char *slash = strrchr(names[i], '/');
        tt_page_text(json, NULL, tt_str_of(slash ? slash + 1 : names[i]), TT_PAGE_NAME);
    }
    tt_json_close(json, ']');
    tt_json_close(json, '}');
}

/* The number and its text, as in [1230000,"1.23 ms"], or null for NaN. */
static void add_value(tt_json *json, const char *key, double value, tt_unit unit)
{
    if (!isfinite(value)) {
        tt_json_string(json, key, NULL);
        return;
    }
    tt_json_open(json, key, '[');
    tt_json_real(json, NULL, value);
    tt_page_quantity(json, NULL, value, unit);
    tt_json_close(json, ']');
}

static void add_side(tt_json *json, const char *key, double mean, const double *values,
                     size_t count, tt_unit unit)
{
    tt_json_open(json, key, '{');
    add_value(json, "mean", mean, unit);
    tt_json_open(json, "runs", '[');
    for (size_t i = 0; i < tt_page_rows(count, MAX_RUNS); i++)
        add_value(json, NULL, values[i], unit);
    tt_json_close(json, ']');
    tt_json_close(json, '}');
}

static const char *const verdict_names[] = {
    [TT_CHANGE_WORSE] = "worse", [TT_CHANGE_BETTER] = "better", [TT_CHANGE_SAME] = "same"};

static void add_change(tt_json *json, const tt_comparison *all, const tt_change *change)
{
    tt_json_open(json, NULL, '{');
    tt_page_sentence(json, "label", change->label);
    tt_json_string(json, "verdict", verdict_names[change->verdict]);
    tt_json_bool(json, "leads", change->leads);
    tt_json_real(json, "p", change->p);
    add_value(json, "low", change->low, change->unit);
    add_value(json, "high", change->high, change->unit);
    add_side(json, "old", change->old_mean, change->old_values, all->old_count, change->unit);
    add_side(json, "new", change->new_mean, change->new_values, all->new_count, change->unit);
    tt_json_close(json, '}');
}

static void add_data(tt_json *json, const tt_comparison *comparison, const char *title)
{
    tt_json_open(json, NULL, '{');
    tt_page_sentence(json, "title", title ? title : "Comparison");
    tt_page_sentence(json, "version", tt_version());
    tt_page_sentence(json, "trouble", comparison->trouble);
    tt_json_real(json, "lengthRatio", comparison->length_ratio);
    add_run_names(json, "old", comparison->old_names, comparison->old_count);
    add_run_names(json, "new", comparison->new_names, comparison->new_count);

    /* The most runs and changes together would not fit, so many runs leave room for fewer. */
    const size_t runs = tt_page_rows(comparison->old_count, MAX_RUNS) +
                        tt_page_rows(comparison->new_count, MAX_RUNS);
    const size_t most = runs > MAX_RUNS ? MAX_CHANGES / 2 : MAX_CHANGES;
    size_t counts[TT_CHANGE_SAME + 1] = {0};
    tt_json_open(json, "changes", '[');
    for (size_t i = 0; i < comparison->change_count; i++) {
        const tt_change *change = &comparison->changes[i];
        const bool is_judged = change->verdict != TT_CHANGE_SAME || !isnan(change->p);
        if (is_judged && counts[change->verdict]++ < most)
            add_change(json, comparison, change);
    }
    tt_json_close(json, ']');
    tt_json_open(json, "counts", '{');
    for (size_t i = 0; i <= TT_CHANGE_SAME; i++)
        tt_json_uint(json, verdict_names[i], counts[i]);
    tt_json_close(json, '}');
    tt_json_close(json, '}');
}

static tt_status write_comparison(const tt_comparison *comparison, const tt_report_options *options,
                                  tt_page_target target, tt_error *err)
{
    if (!comparison || !tt_page_has_target(target))
        return tt_fail_null(err, "tt_write_comparison_report");
    tt_report_options chosen;
    tt_status status = tt_page_read_options(&chosen, options, err);
    if (status != TT_OK)
        return status;
    tt_buffer data = {.alloc = ((const tt_owned_comparison *)comparison)->holder->alloc};
    add_data(&(tt_json){&data, .in_script = true}, comparison, chosen.title);
    status = tt_page_write(tt_bytes_of(compare_page, sizeof compare_page), &data, 1, target, err);
    tt_buffer_free(&data);
    return status;
}

tt_status tt_write_comparison_report(const tt_comparison *comparison,
                                     const tt_report_options *options, const char *path,
                                     tt_error *err)
{
    return write_comparison(comparison, options, (tt_page_target){.path = path}, err);
}

tt_status tt_write_comparison_report_to(const tt_comparison *comparison,
                                        const tt_report_options *options, const tt_sink *sink,
                                        tt_error *err)
{
    return write_comparison(comparison, options, (tt_page_target){.sink = sink}, err);
}
