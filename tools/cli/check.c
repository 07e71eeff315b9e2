/* tracetab check */
#include "analysis.h"
#include "check_hint.h"
#include "commands.h"
#include "metrics_runs.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    OUTCOMES = TT_FINDING_UNJUDGED + 1,
    NAMES_SHOWN = 8,
    LINES_SHOWN = 5,
    RULES_SHOWN = 20,
    MOST_CAUSES = 100, /* even --all lists any more as plain lines */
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
    size_t most; /* lines under one heading */
    group rules[OUTCOMES];
    group rows[OUTCOMES];
} page;

static void print_heading(text_style look, const char *heading, int width, const char *columns)
{
    printf("%s%-*s%s%s\n", style(look), columns[0] ? width + 2 : 0, heading, columns,
           style(STYLE_PLAIN));
}

static int widen(int width, const tt_finding *finding)
{
    const int own = printed_width(finding->label, strlen(finding->label));
    return own > width && own <= WIDEST_LABEL ? own : width;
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

static const char *columns_for(const tt_finding *finding)
{
    if (finding->is_rule)
        return "   measured";
    return finding->outcome == TT_FINDING_FAILED ? "   baseline        now   change      limit"
                                                 : "   baseline        now   change";
}

/* The line is left open. */
static void print_finding(const tt_finding *finding, int width)
{
    const tt_metric *metric = &finding->metric;
    print_label(finding, width);
    if (!finding->is_rule)
        print_quantity(finding->expected, metric->unit);
    print_quantity(metric->value, metric->unit);
    if (!finding->is_rule && finding->expected == 0)
        printf(" %8s", "from 0");
    else if (!finding->is_rule)
        printf(" %+7.0f%%", 100 * (metric->value - finding->expected) / fabs(finding->expected));
    if (!finding->is_rule && finding->outcome == TT_FINDING_FAILED)
        print_quantity(finding->limit, metric->unit);
    printf("%s%s", finding->remark[0] ? "  " : "", finding->remark);
}

static void print_cause(const page *on, const tt_cause *cause, int width)
{
    const tt_metric *metric = &cause->finding->metric;
    print_finding(cause->finding, width);
    if (metric->worst_at_ns >= 0)
        printf("\n    worst at %s",
               figure_of_moment(on->call, on->trace, metric->worst_at_ns).text);
    if (metric->worst_at_ns >= 0 && cause->in_the_way[0]) {
        printf(", behind ");
        print_padded(cause->in_the_way, strlen(cause->in_the_way), 0);
    }
    putchar('\n');
    print_hint(on->call, metric);
}

static bool is_among(const tt_finding *finding, const tt_cause *causes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (causes[i].finding == finding)
            return true;
    return false;
}

/* The failures that are not among the causes shown: each with --all, else the first by name. */
static void print_others(const page *on, group failed, const tt_cause *shown, size_t count,
                         int width)
{
    const bool all = on->most == SIZE_MAX;
    size_t listed = 0;
    for (size_t i = 0; i < failed.count && (all || listed < NAMES_SHOWN); i++) {
        if (is_among(&failed.first[i], shown, count))
            continue;
        if (all) {
            print_finding(&failed.first[i], width);
            putchar('\n');
        } else {
            printf("%s%s",
                   listed == 0  ? "  also: "
                   : listed % 3 ? ", "
                                : ",\n        ",
                   failed.first[i].label);
        }
        listed++;
    }
    if (count + listed < failed.count)
        printf(" and %zu more; --all lists them", failed.count - count - listed);
    printf("%s", listed && !all ? "\n\n" : "\n");
}

static void print_failures(const page *on, const char *heading, group failed,
                           const tt_cause *causes, size_t count)
{
    if (!failed.count)
        return;
    const size_t most = on->most == SIZE_MAX    ? MOST_CAUSES
                        : failed.first->is_rule ? RULES_SHOWN
                                                : on->most;
    const size_t shown = count < most ? count : most;
    int width = (int)strlen(heading);
    for (size_t i = 0; i < (on->most == SIZE_MAX ? failed.count : shown); i++)
        width = widen(width, on->most == SIZE_MAX ? &failed.first[i] : causes[i].finding);
    print_heading(STYLE_BAD, heading, width, columns_for(failed.first));
    for (size_t i = 0; i < shown; i++)
        print_cause(on, &causes[i], width);
    print_others(on, failed, causes, shown, width);
}

static void print_list(text_style look, const char *heading, group findings, size_t most)
{
    if (!findings.count)
        return;
    const size_t shown = findings.count < most ? findings.count : most;
    int width = (int)strlen(heading);
    for (size_t i = 0; i < shown; i++)
        width = widen(width, &findings.first[i]);
    print_heading(look, heading, width, columns_for(findings.first));
    for (size_t i = 0; i < shown; i++) {
        print_finding(&findings.first[i], width);
        putchar('\n');
    }
    if (shown < findings.count)
        printf("  and %zu more; --all lists them\n", findings.count - shown);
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

/* Those that came and went in the baseline too have no limit, but for their run time. */
static void print_gone(group gone)
{
    size_t names = 0;
    const char *last = "";
    for (size_t i = 0; i < gone.count; i++) {
        const tt_metric *metric = &gone.first[i].metric;
        const char *key = metric->key;
        if (strcmp(key, last) == 0 || isinf(gone.first[i].limit) ||
            metric->direction == TT_NEITHER_IS_WORSE || strcmp(metric->name, "task.run_time") == 0)
            continue;
        last = key;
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
    page on = {call, trace, option_value(call, OPTION_ALL) ? SIZE_MAX : LINES_SHOWN};
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const tt_finding *finding = &verdict->findings[i];
        group *own = &(finding->is_rule ? on.rules : on.rows)[finding->outcome];
        if (own->count++ == 0)
            own->first = finding;
    }
    const group broken = on.rules[TT_FINDING_FAILED]; /* each of them is a cause */
    print_failures(&on, "Broken rules", broken, verdict->causes, broken.count);
    print_failures(&on, "Regressed", on.rows[TT_FINDING_FAILED], verdict->causes + broken.count,
                   verdict->cause_count - broken.count);
    print_missing(on.rules[TT_FINDING_MISSING], "Rules with nothing to measure");
    print_missing(on.rows[TT_FINDING_MISSING], "Missing");
    print_list(STYLE_GOOD, "Improved", on.rows[TT_FINDING_IMPROVED], on.most);
    print_list(STYLE_BOLD, "Rules kept", on.rules[TT_FINDING_PASSED],
               on.most == SIZE_MAX ? SIZE_MAX : RULES_SHOWN);
    print_gone(on.rows[TT_FINDING_GONE]);

    const double longer = round(100 * (verdict->length_ratio - 1));
    if (longer >= 5)
        printf("This capture is %.0f%% longer, and the baseline's sums are scaled to match.\n\n",
               longer);
    else if (longer <= -20)
        printf("This capture is %.0f%% shorter than the baseline's.\n\n", -longer);
    print_summary(&on, verdict);
}

static exit_status give_verdict(const invocation *call, const tt_trace *trace,
                                const tt_verdict *verdict)
{
    const char *path = call->operands[0];
    const char *junit = option_value(call, OPTION_JUNIT);
    const exit_status status =
        status_of_result(verdict->result, input_name(path), verdict->trouble, verdict->incomplete);
    print_verdict(call, trace, verdict);
    tt_error err;
    if (junit && tt_gate_write_junit(NULL, verdict, path, junit, &err) != TT_OK)
        return complain("%s", err.message);
    return status;
}

static exit_status check_trace(const invocation *call, const tt_gate *gate)
{
    const char *path = call->operands[0];
    tt_trace *trace = load_for_gate(call, gate, path);
    if (!trace)
        return report_trouble(call, "the trace could not be loaded");
    const size_t notes = tt_trace_note_count(trace);
    tt_verdict *verdict = NULL;
    tt_error err;
    exit_status status = EXIT_TROUBLE;
    if (tt_gate_check(gate, trace, &verdict, &err) == TT_OK) {
        warn_of_notes(trace, path, notes);
        status = give_verdict(call, trace, verdict);
    } else {
        complain("%s: %s", input_name(path), err.message);
        report_trouble(call, err.message);
    }
    tt_verdict_free(verdict);
    tt_trace_free(trace);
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
        report_trouble(call, err.message);
    }
    tt_gate_free(gate);
    return status;
}
