#include "support/script.h"

#include <stdlib.h>
#include <string.h>

static const char *event_of(char *step, unsigned cpu)
{
    if (strncmp(step, "wake ", 5) == 0)
        return formatted("sched_wakeup: comm=t%s pid=%s prio=120 target_cpu=%03u", step + 5,
                         step + 5, cpu);
    if (strncmp(step, "run ", 4) != 0)
        return step;
    const long prev = strtol(step + 4, &step, 10);
    const long next = strtol(step, NULL, 10);
    return formatted("sched_switch: prev_comm=t%ld prev_pid=%ld prev_prio=120 prev_state=S ==> "
                     "next_comm=t%ld next_pid=%ld next_prio=%ld",
                     prev, prev, next, next, 100 + next);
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
        if (strcmp(step, "lost") == 0)
            append(&text, "CPU:%u [LOST 9 EVENTS]\n", cpu);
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
