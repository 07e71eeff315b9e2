/* tracetab check */
#include "analysis.h"
#include "commands.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <tracetab/gate.h>

enum {
    OUTCOMES = TT_FINDING_UNJUDGED + 1,
    NAMES_SHOWN = 8,
    IMPROVEMENTS_SHOWN = 5,
    WIDEST_LABEL = 60,
};

/* Neighbouring findings with one outcome, all from rules or all from the baseline. */
typedef struct {
    const tt_finding *first;
    size_t count;
} group;

typedef struct {
    const invocation *call;
    const tt_trace *trace;
    group rules[OUTCOMES];
    group rows[OUTCOMES];
} page;

static void print_heading(text_style look, const char *heading, int width, const char *columns)
{
    printf("%s%-*s%s%s\n", style(look), columns[0] ? width + 2 : 0, heading, columns,
           style(STYLE_PLAIN));
}

static int label_width(group findings, const char *heading)
{
    int widest = (int)strlen(heading);
    for (size_t i = 0; i < findings.count; i++) {
        const char *label = findings.first[i].label;
        const int width = printed_width(label, strlen(label));
        widest = width > widest && width <= WIDEST_LABEL ? width : widest;
    }
    return widest;
}

static void print_label(const tt_finding *finding, int width)
{
    printf("  ");
    print_padded(finding->label, strlen(finding->label), width);
}

static void print_quantity(double value, tt_unit unit)
{
    tt_number_text scratch;
    printf(" %10s", tt_quantity_text(value, unit, &scratch));
}

static void print_ending(const page *on, const tt_finding *finding)
{
    if (finding->outcome == TT_FINDING_FAILED && finding->metric.worst_at_ns >= 0)
        printf("  %s", figure_of_moment(on->call, on->trace, finding->metric.worst_at_ns).text);
    printf("%s%s\n", finding->remark[0] ? "  " : "", finding->remark);
}

static void print_rules(const page *on, tt_outcome outcome, text_style look, const char *heading)
{
    const group rules = on->rules[outcome];
    if (!rules.count)
        return;
    const int width = label_width(rules, heading);
    print_heading(look, heading, width,
                  outcome == TT_FINDING_FAILED ? "   measured  worst at" : "   measured");
    for (size_t i = 0; i < rules.count; i++) {
        print_label(&rules.first[i], width);
        print_quantity(rules.first[i].metric.value, rules.first[i].metric.unit);
        print_ending(on, &rules.first[i]);
    }
    putchar('\n');
}

static void print_changes(const page *on, tt_outcome outcome, text_style look, const char *heading,
                          size_t most)
{
    const size_t count = on->rows[outcome].count;
    const group rows = {on->rows[outcome].first, count < most ? count : most};
    if (!count)
        return;
    const bool failed = outcome == TT_FINDING_FAILED;
    const int width = label_width(rows, heading);
    print_heading(look, heading, width,
                  failed ? "   baseline        now   change      limit  worst at"
                         : "   baseline        now   change");
    for (size_t i = 0; i < rows.count; i++) {
        const tt_finding *row = &rows.first[i];
        print_label(row, width);
        print_quantity(row->expected, row->metric.unit);
        print_quantity(row->metric.value, row->metric.unit);
        if (row->expected == 0)
            printf(" %8s", "from 0");
        else
            printf(" %+7.0f%%", 100 * (row->metric.value - row->expected) / fabs(row->expected));
        if (failed)
            print_quantity(row->limit, row->metric.unit);
        print_ending(on, row);
    }
    if (count > rows.count)
        printf("  and %zu more\n", count - rows.count);
    putchar('\n');
}

/* One absent event takes many metrics with it, so those with one cause share a line. */
static void print_missing(group missing, const char *heading)
{
    if (!missing.count)
        return;
    print_heading(STYLE_BAD, heading, 0, "");
    for (size_t i = 0, alike = 1; i < missing.count; i += alike) {
        const tt_finding *first = &missing.first[i];
        for (alike = 1; !first->is_rule && i + alike < missing.count; alike++)
            if (strcmp(first[alike].remark, first->remark) != 0)
                break;
        print_label(first, 0);
        if (alike > 1)
            printf(" and %zu more", alike - 1);
        printf(": %s\n", first->remark);
    }
    putchar('\n');
}

static void print_gone(group gone)
{
    size_t names = 0;
    for (size_t i = 0; i < gone.count; i++) {
        const char *key = gone.first[i].metric.key;
        if (!key[0] || (i && strcmp(key, gone.first[i - 1].metric.key) == 0))
            continue;
        if (names++ >= NAMES_SHOWN)
            continue;
        printf(names == 1 ? "In the baseline, but not measured in this trace: " : ", ");
        print_padded(key, strlen(key), 0);
    }
    if (names > NAMES_SHOWN)
        printf(" and %zu more", names - NAMES_SHOWN);
    if (names)
        printf("\n\n");
}

static void print_summary(const page *on, const tt_verdict *verdict)
{
    static const char *const words[] = {"PASSED", "FAILED", "NOT JUDGED"};
    printf("%s%s%s", style(verdict->result == TT_VERDICT_PASSED ? STYLE_GOOD : STYLE_BAD),
           words[verdict->result], style(STYLE_PLAIN));
    if (verdict->trouble) {
        printf(": %s\n", verdict->trouble);
        return;
    }
    const struct {
        size_t count;
        const char *noun;
        const char *state;
    } parts[] = {
        {on->rules[TT_FINDING_FAILED].count + on->rules[TT_FINDING_MISSING].count, "rule",
         "broken"},
        {on->rows[TT_FINDING_FAILED].count, "metric", "regressed"},
        {on->rows[TT_FINDING_MISSING].count, "metric", "missing"},
        {on->rules[TT_FINDING_PASSED].count, "rule", "kept"},
        {on->rows[TT_FINDING_PASSED].count + on->rows[TT_FINDING_IMPROVED].count, "metric",
         "within tolerance"},
        {on->rows[TT_FINDING_UNJUDGED].count + on->rows[TT_FINDING_GONE].count, "metric",
         "not judged"},
    };
    const char *separator = ": ";
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (!parts[i].count)
            continue;
        printf("%s%s %s%s %s", separator, figure_of_count(parts[i].count).text, parts[i].noun,
               plural(parts[i].count), parts[i].state);
        separator = ", ";
    }
    putchar('\n');
}

static void print_verdict(const invocation *call, const tt_trace *trace, const tt_verdict *verdict)
{
    page on = {call, trace};
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const tt_finding *finding = &verdict->findings[i];
        group *own = &(finding->is_rule ? on.rules : on.rows)[finding->outcome];
        if (own->count++ == 0)
            own->first = finding;
    }
    print_rules(&on, TT_FINDING_FAILED, STYLE_BAD, "Broken rules");
    print_changes(&on, TT_FINDING_FAILED, STYLE_BAD, "Regressed", SIZE_MAX);
    print_missing(on.rules[TT_FINDING_MISSING], "Rules with nothing to measure");
    print_missing(on.rows[TT_FINDING_MISSING], "Missing");
    print_changes(&on, TT_FINDING_IMPROVED, STYLE_GOOD, "Improved", IMPROVEMENTS_SHOWN);
    print_rules(&on, TT_FINDING_PASSED, STYLE_BOLD, "Rules kept");
    print_gone(on.rows[TT_FINDING_GONE]);

    const double longer = round(100 * (verdict->length_ratio - 1));
    if (longer >= 5)
        printf("This capture is %.0f%% longer, and the baseline's sums are scaled to match.\n\n",
               longer);
    else if (longer <= -20)
        printf("This capture is %.0f%% shorter than the baseline's.\n\n", -longer);
    print_summary(&on, verdict);
}

static exit_status write_junit(const invocation *call, const tt_verdict *verdict)
{
    const char *path = option_value(call, OPTION_JUNIT);
    tt_error err;
    if (path && tt_gate_write_junit(NULL, verdict, call->operands[0], path, &err) != TT_OK)
        return complain("%s", err.message);
    static const exit_status statuses[] = {EXIT_OK, EXIT_CHECK_FAILED, EXIT_TROUBLE};
    return statuses[verdict->result];
}

/* The report is written even so, lest CI show one that an earlier run left. */
static exit_status give_up(const invocation *call, const char *trouble)
{
    return write_junit(call, &(tt_verdict){.result = TT_VERDICT_UNUSABLE, .trouble = trouble});
}

static exit_status check_trace(const invocation *call, const tt_gate *gate)
{
    const char *path = call->operands[0];
    tt_trace *trace = load_prepared_trace(call, path, tt_metrics_prepare);
    if (!trace)
        return give_up(call, "the trace could not be loaded");
    const size_t notes = tt_trace_note_count(trace);
    tt_verdict *verdict = NULL;
    tt_error err;
    exit_status status = EXIT_TROUBLE;
    if (tt_gate_check(gate, trace, &verdict, &err) == TT_OK) {
        warn_of_notes(trace, path, notes);
        if (verdict->trouble)
            complain("%s: %s%s", input_name(path), verdict->trouble,
                     verdict->incomplete ? "; --allow-lost judges it anyway" : "");
        print_verdict(call, trace, verdict);
        status = write_junit(call, verdict);
    } else {
        complain("%s: %s", input_name(path), err.message);
        give_up(call, err.message);
    }
    tt_verdict_free(verdict);
    tt_trace_free(trace);
    return status;
}

static tt_status open_gate(const invocation *call, tt_gate **gate, tt_error *err)
{
    const tt_gate_options wanted = {
        .size = sizeof wanted,
        .tolerance = option_value(call, OPTION_TOLERANCE),
        .allow_lost = option_value(call, OPTION_ALLOW_LOST),
    };
    tt_status status = tt_gate_new(&wanted, gate, err);
    for (size_t i = 0; i < call->option_count && status == TT_OK; i++) {
        const given_option *option = &call->options[i];
        if (option->id == OPTION_BASELINE)
            status = tt_gate_load_baseline(*gate, option->value, err);
        else if (option->id == OPTION_RULES)
            status = tt_gate_load_rules(*gate, option->value, err);
    }
    return status;
}

exit_status run_check(const invocation *call)
{
    tt_gate *gate = NULL;
    tt_error err = {.message = "there is nothing to check: give --baseline, --rules or both"};
    const bool has_work = option_value(call, OPTION_BASELINE) || option_value(call, OPTION_RULES);
    exit_status status = EXIT_TROUBLE;
    if (has_work && open_gate(call, &gate, &err) == TT_OK) {
        status = check_trace(call, gate);
    } else {
        complain("%s", err.message);
        give_up(call, err.message);
    }
    tt_gate_free(gate);
    return status;
}
