/* Scheduler traces written in shorthand. */
#ifndef TT_TESTS_SCRIPT_H
#define TT_TESTS_SCRIPT_H

#include "support/support.h"

/*
 * Kernel text for steps between semicolons. A step is its time in nanoseconds, its CPU, and then:
 *
 *   wake 5         sched_wakeup of the task "t5", to this CPU
 *   run 5 6        sched_switch from t5 to t6, which has priority 106; t0 is the idle task
 *   lost           a notice that this CPU lost events; the time is ignored
 *   anything else  the event and its payload
 */
char *scripted(const char *steps);

tt_trace *load_script(const char *steps, const tt_options *options);

/* Options with an absolute window. */
tt_options windowed(int64_t start_ns, int64_t end_ns);

#endif
