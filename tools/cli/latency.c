/* tracetab latency */
#include "analysis.h"
#include "commands.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <tracetab/latency.h>
#include <tracetab/metrics.h>

enum {
    DEFAULT_TASKS = 20,
    DEFAULT_WAITS = 10,
    MAX_WAITS = 1000,
    NAME_WIDTH = 16, /* the kernel's names fit */
    BAR_WIDTH = 40,
    OCCUPANTS_SHOWN = 3,
};

static void print_value(tt_value value, int width)
{
    tt_number_text scratch;
    size_t len = 0;
    const char *text = tt_value_text(value, &scratch, &len);
    if (len)
        print_padded(text, len, width);
    else
        printf("%-*s", width, "(unnamed)");
}

static void print_duration(double ns)
{
    const figure duration = figure_of_duration(ns);
    putchar(' ');
    print_padded(duration.text, strlen(duration.text), -8);
}

static void print_heading(const char *first)
{
    printf("\n%s%-*s %9s %8s %8s %8s %8s %8s %8s%s\n", style(STYLE_BOLD), NAME_WIDTH, first,
           "count", "min", "mean", "std dev", "p50", "p99", "max", style(STYLE_PLAIN));
}

static void print_statistics(const tt_statistics *waits)
{
    printf(" %9s", figure_of_count(waits->count).text);
    print_duration((double)waits->min_ns);
    print_duration(waits->mean_ns);
    print_duration(waits->stddev_ns);
    print_duration((double)waits->p50_ns);
    print_duration((double)waits->p99_ns);
    print_duration((double)waits->max_ns);
    putchar('\n');
}

static void print_groups(const char *heading, const tt_latency_group *groups, size_t count,
                         size_t shown)
{
    print_heading(heading);
    for (size_t i = 0; i < count && i < shown; i++) {
        print_value(groups[i].key, NAME_WIDTH);
        print_statistics(&groups[i].statistics);
    }
    if (count > shown)
        printf("%sand %s more with shorter waits; --top 0 shows all%s\n", style(STYLE_DIM),
               figure_of_count(count - shown).text, style(STYLE_PLAIN));
}

static void print_histogram(const tt_latency *latency)
{
    uint64_t tallest = 1;
    for (size_t i = 0; i < latency->bucket_count; i++)
        if (latency->histogram[i].count > tallest)
            tallest = latency->histogram[i].count;
    printf("\n%s%-*s %9s %8s%s\n", style(STYLE_BOLD), NAME_WIDTH, "Wait under", "count", "so far",
           style(STYLE_PLAIN));
    uint64_t so_far = 0;
    for (size_t i = 0; i < latency->bucket_count; i++) {
        const tt_latency_bucket *bucket = &latency->histogram[i];
        tt_number_text scratch;
        const char *edge = tt_quantity_text((double)bucket->to_ns, TT_UNIT_NS, &scratch);
        so_far += bucket->count;
        /* Rounded down, so that only the last row says 100%. */
        const uint64_t hundredths = so_far * 10000 / latency->overall.count;
        print_padded(edge, strlen(edge), NAME_WIDTH);
        printf(" %9s %4" PRIu64 ".%02" PRIu64 "%%%s", figure_of_count(bucket->count).text,
               hundredths / 100, hundredths % 100, bucket->count ? "  " : "");
        print_bar((double)bucket->count / (double)tallest, BAR_WIDTH);
        putchar('\n');
    }
}

static void print_occupants(const tt_long_wait *wait)
{
    for (size_t i = 0; i < wait->occupant_count && i < OCCUPANTS_SHOWN; i++) {
        const tt_occupant *occupant = &wait->occupants[i];
        printf(i ? ", " : "  ");
        if (occupant->tid) {
            print_value(occupant->name, 0);
            printf("-%" PRId64, occupant->tid);
        } else {
            printf("idle");
        }
        printf(" %s", figure_of_duration((double)occupant->time_ns).text);
    }
    if (wait->occupant_count > OCCUPANTS_SHOWN)
        printf(", %s more",
               figure_of_count(wait->occupant_count + wait->more_occupants - OCCUPANTS_SHOWN).text);
}

static void print_waits(const invocation *call, const tt_trace *trace, const char *heading,
                        const char *start, const tt_long_wait *waits, size_t count)
{
    if (!count)
        return;
    int time_width = (int)strlen(start);
    for (size_t i = 0; i < count; i++) {
        const int width = (int)strlen(figure_of_moment(call, trace, waits[i].start_ns).text);
        time_width = width > time_width ? width : time_width;
    }
    printf("\n%s%-*s %9s %8s  %*s %4s %4s  %s%s\n", style(STYLE_BOLD), NAME_WIDTH, heading, "tid",
           "wait", time_width, start, "prio", "CPU", "ran where it was queued", style(STYLE_PLAIN));
    for (const tt_long_wait *wait = waits; wait < waits + count; wait++) {
        print_value(wait->name, NAME_WIDTH);
        printf(" %9" PRId64, wait->tid);
        print_duration((double)(wait->end_ns - wait->start_ns));
        printf("  %*s %4" PRId64 " %4" PRIu32, time_width,
               figure_of_moment(call, trace, wait->start_ns).text, wait->prio, wait->cpu);
        print_occupants(wait);
        putchar('\n');
    }
}

static void print_overall(const tt_statistics *overall)
{
    print_heading("");
    printf("%-*s", NAME_WIDTH, "Overall");
    print_statistics(overall);
}

static void print_preemption(const invocation *call, const tt_trace *trace,
                             const tt_latency *latency, size_t rows)
{
    const tt_statistics *all = &latency->preemption;
    printf("\nPreemption: %s wait%s", figure_of_count(all->count).text, plural(all->count));
    if (!all->count) {
        putchar('\n');
        return;
    }
    printf(", %s in all\n", figure_of_duration(all->mean_ns * (double)all->count).text);
    print_overall(all);
    print_groups("Task", latency->preempted_tasks, latency->preempted_task_count, rows);
    print_waits(call, trace, "Longest waits", "preempted at", latency->worst_preemptions,
                latency->worst_preemption_count);
}

static void print_latency(const invocation *call, const tt_trace *trace,
                          const tt_latency_options *wanted, const tt_latency *latency, size_t rows)
{
    printf("Wakeup latency");
    if (wanted->task) {
        printf(" of ");
        print_padded(wanted->task, strlen(wanted->task), 0);
    }
    const char *process = option_value(call, OPTION_PROCESS);
    if (process) {
        printf(" in the process ");
        print_padded(process, strlen(process), 0);
    }
    if (wanted->has_cpu)
        printf(" on CPU %" PRIu32, wanted->cpu);
    printf(": %s wait%s", figure_of_count(latency->overall.count).text,
           plural(latency->overall.count));
    if (latency->already_running)
        printf(", leaving out %s wakeup%s of a running task",
               figure_of_count(latency->already_running).text, plural(latency->already_running));
    putchar('\n');
    if (latency->overall.count) {
        print_overall(&latency->overall);
        print_groups("Task", latency->tasks, latency->task_count, rows);
        print_groups("Priority", latency->priorities, latency->priority_count, SIZE_MAX);
        print_histogram(latency);
        print_waits(call, trace, "Longest waits", "woken at", latency->worst, latency->worst_count);
    }
    print_preemption(call, trace, latency, rows);
    if (!latency->unfinished)
        return;
    printf("\nUnfinished: %s task%s still waiting at the end\n",
           figure_of_count(latency->unfinished).text, plural(latency->unfinished));
    print_waits(call, trace, "Longest so far", "since", latency->worst_unfinished,
                latency->worst_unfinished_count);
}

exit_status run_latency(const invocation *call)
{
    unsigned top = DEFAULT_TASKS;
    unsigned cpu = 0;
    if (!option_number(call, OPTION_TOP, 0, INT_MAX, &top) ||
        !option_number(call, OPTION_CPU, 0, INT_MAX, &cpu))
        return EXIT_TROUBLE;
    const size_t rows = top ? top : SIZE_MAX;
    const size_t waits = option_value(call, OPTION_TOP) ? rows : DEFAULT_WAITS;
    const tt_latency_options wanted = {
        .size = sizeof wanted,
        .task = option_value(call, OPTION_TASK),
        .has_cpu = option_value(call, OPTION_CPU),
        .cpu = cpu,
        .worst = waits < MAX_WAITS ? waits : MAX_WAITS,
    };
    const char *path = call->operands[0];
    tt_trace *trace = load_prepared_trace(call, path, tt_latency_prepare);
    if (!trace)
        return EXIT_TROUBLE;

    const size_t notes = tt_trace_note_count(trace);
    tt_latency *latency = NULL;
    tt_error err;
    const tt_status status = tt_latency_measure(trace, &wanted, &latency, &err);
    warn_of_notes(trace, path, notes);
    if (status == TT_OK)
        print_latency(call, trace, &wanted, latency, rows);
    tt_latency_free(latency);
    tt_trace_free(trace);
    return status == TT_OK ? EXIT_OK : complain("%s: %s", input_name(path), err.message);
}
