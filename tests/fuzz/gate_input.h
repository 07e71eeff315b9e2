/* What the fuzz targets for baselines and rules share. */
#ifndef TT_TESTS_FUZZ_GATE_INPUT_H
#define TT_TESTS_FUZZ_GATE_INPUT_H

#include "gate/gate.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline tt_trace *small_trace(void)
{
    static const char text[] =
        "a-1 [000] 1.000000: sched_wakeup: comm=app pid=2 prio=120 target_cpu=000\n"
        "a-1 [000] 1.000100: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> "
        "next_comm=app next_pid=2 next_prio=120\n"
        "app-2 [000] 2.000000: thermal_temperature: thermal_zone=cls0 id=0 temp_prev=1 temp=2\n";
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    if (tt_parser_new(&(tt_options){.threads = 1}, &parser, NULL) != TT_OK ||
        tt_parser_feed(parser, text, sizeof text - 1, NULL) != TT_OK ||
        tt_parser_finish(parser, &trace, NULL) != TT_OK)
        abort();
    tt_parser_free(parser);
    return trace;
}

/* Whatever parses must also be judged and reported. SQL is left to its own fuzzer. */
static inline void parse_and_judge(tt_status (*parse)(tt_gate *, tt_str, tt_error *),
                                   const uint8_t *data, size_t size)
{
    static tt_trace *trace;
    if (!trace)
        trace = small_trace();
    tt_gate *gate = NULL;
    tt_verdict *verdict = NULL;
    tt_error err;
    if (tt_gate_new(NULL, &gate, NULL) != TT_OK)
        abort();
    if (parse(gate, (tt_str){(const char *)data, size}, &err) == TT_OK &&
        !gate->own_metrics.count &&
        (tt_gate_check(gate, trace, &verdict, &err) != TT_OK ||
         tt_gate_write_junit(gate, verdict, "fuzz", "/dev/null", &err) != TT_OK))
        abort();
    tt_verdict_free(verdict);
    tt_gate_free(gate);
}

#endif
