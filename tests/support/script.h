/* Scheduler traces written in shorthand. */
#ifndef TT_TESTS_SCRIPT_H
#define TT_TESTS_SCRIPT_H

#include "support/support.h"

/*
 * Kernel text for steps between semicolons. A step is its time in nanoseconds, its CPU, and then:
 *
 *   wake 5         sched_wakeup of the task "t5", to this CPU; or `waking 5`
 *   run 5 6        sched_switch from t5, which sleeps, to t6, which has priority 106; t0 is the
 *                  idle task. `preempt`, `block` and `die` leave t5 in other states
 *   move 5 1       sched_migrate_task of t5 to CPU 1
 *   idle 2         cpu_idle of this CPU; -1 is an exit
 *   khz 900        cpu_frequency of this CPU
 *   lost           a notice that this CPU lost events; the time is ignored
 *   anything else  the event and its payload
 *
 * The task app-7 writes each line, unless a word such as "@sh-30" follows the CPU.
 */
char *scripted(const char *steps);

tt_trace *load_script(const char *steps, const tt_options *options);

/* Options with an absolute window. */
tt_options windowed(int64_t start_ns, int64_t end_ns);

typedef struct {
    const char *what;
    const char *steps;
    const char *rows;
    int64_t window[2]; /* none if it ends at 0 */
} table_case;

/* Fails unless each script gives those rows of some columns, such as "tid,name". */
void check_cases(const char *table, const char *columns, const table_case *cases, size_t count);

#endif
