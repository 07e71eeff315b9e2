#include "support/script.h"

#include <stdlib.h>
#include <string.h>

static const char *event_of(char *step, unsigned cpu)
{
    static const char *const switches[][2] = {
        {"run ", "S"}, {"preempt ", "R+"}, {"block ", "D"}, {"die ", "X"}};
    char *rest = strchr(step, ' ');
    const long first = rest ? strtol(rest, &rest, 10) : 0;
    const long second = rest ? strtol(rest, NULL, 10) : 0;
    if (strncmp(step, "wake ", 5) == 0 || strncmp(step, "waking ", 7) == 0)
        return formatted("%s: comm=t%ld pid=%ld prio=120 target_cpu=%03u",
                         step[3] == 'e' ? "sched_wakeup" : "sched_waking", first, first, cpu);
    if (strncmp(step, "move ", 5) == 0)
        return formatted("sched_migrate_task: comm=t%ld pid=%ld prio=120 orig_cpu=%u dest_cpu=%ld",
                         first, first, cpu, second);
    if (strncmp(step, "idle ", 5) == 0)
        return formatted("cpu_idle: state=%u cpu_id=%u", (unsigned)first, cpu);
    if (strncmp(step, "khz ", 4) == 0)
        return formatted("cpu_frequency: state=%ld cpu_id=%u", first, cpu);
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        if (strncmp(step, switches[i][0], strlen(switches[i][0])) == 0)
            return formatted(
                "sched_switch: prev_comm=t%ld prev_pid=%ld prev_prio=120 prev_state=%s "
                "==> next_comm=t%ld next_pid=%ld next_prio=%ld",
                first, first, first ? switches[i][1] : "R", second, second, 100 + second);
    return step;
}

char *scripted(const char *steps)
{
    blob text = {0};
    char *rest = formatted("%s", steps);
    for (char *step = NULL; (step = strsep(&rest, ";"));) {
        const long long ns = strtoll(step, &step, 10);
        const unsigned cpu = (unsigned)strtoul(step, &step, 10);
        step += strspn(step, " ");
        const char *seconds = formatted("%lld.%09lld", ns / 1000000000, ns % 1000000000);
        const char *writer = step[0] == '@' ? strsep(&step, " ") + 1 : NULL;
        if (strcmp(step, "lost") == 0)
            append(&text, "CPU:%u [LOST 9 EVENTS]\n", cpu);
        else if (writer)
            append(&text, "%16s [%03u] d..2. %s: %s\n", writer, cpu, seconds, event_of(step, cpu));
        else if (step[0])
            append(&text, "%s", event_line(seconds, cpu, event_of(step, cpu)));
    }
    return text.data;
}

tt_trace *load_script(const char *steps, const tt_options *options)
{
    const char *text = scripted(steps);
    return load_bytes(text, strlen(text), options);
}

tt_options windowed(int64_t start_ns, int64_t end_ns)
{
    return (tt_options){sizeof(tt_options), .abs_window = {true, true, start_ns, end_ns}};
}

void check_cases(const char *table, const char *columns, const table_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const tt_options options = windowed(cases[i].window[0], cases[i].window[1]);
        tt_trace *trace = load_script(cases[i].steps, cases[i].window[1] ? &options : NULL);
        const char *rows = table_csv(table_of(trace, table), columns);
        if (strcmp(rows, cases[i].rows) != 0)
            fail_msg("%s:\n%s", cases[i].what, rows);
        tt_trace_free(trace);
    }
}
