/* Markers and other free text, raw system calls, and what the tracers record. */
#include "classes/builtin.h"

/* How a line of the call graph starts, as in "+ 51.236 us   |    vfs_read(count=16)" or "|  }". */
#define GRAPH_CALL "{duration_ns:micros}|{depth:indent}{func}({args:optional})"
#define GRAPH_BRACE "{duration_ns:micros}|{depth:indent}}}"

#define HWLAT_SAMPLE                                                                               \
    "#{seqnum:int}{_:blanks}inner/outer(us): {duration:int}/{outer_duration:int}{_:blanks}"        \
    "ts:{tv_sec:int}.{tv_nsec:int}"

const tt_builtin tt_tracer_classes[] = {
    {.name = "tracing_mark_write",
     .siblings = {"print", "bprint", "bputs"},
     .scope = TT_SCOPE_ALL,
     .role = TT_ROLE_FALLBACK,
     .layouts =
         {
             "{event:[BECSFINGHTU]}|{pid:int}|{func}|{data}",
             "{event:[BECSFINGHTU]}|{pid:int}|{func}",
             "{event:[BECSFINGHTU]}|{pid:int}",
             "{event:[E]}",
             "{event:[E]}|",
             "{string}",
         }},

    {.name = "sys_enter",
     .scope = TT_SCOPE_ALL,
     .layouts = {"NR {nr:int} {arg:args}", "id={nr:int} args={arg:args}"}},
    {.name = "sys_exit",
     .scope = TT_SCOPE_ALL,
     .layouts = {"NR {nr:int} = {ret:int}", "id={nr:int} ret={ret:int}"}},

    {.name = "function",
     .scope = TT_SCOPE_ALL,
     .role = TT_ROLE_TRACER,
     .layouts =
         {
             "ip={ip} parent_ip={parent_ip} args={args}",
             "ip={ip} parent_ip={parent_ip}",
             "{ip}({args:optional}) <-- {parent_ip}",
             "{ip}({args:optional}) <-{parent_ip}",
             "{ip} <-- {parent_ip}",
             "{ip} <-{parent_ip}",
             "{ip}({args:optional})",
             "{ip}",
         }},
    {.name = "func_repeats",
     .role = TT_ROLE_TRACER,
     .overridable = true,
     .layouts =
         {
             "{ip} <-{parent_ip} (repeats: {count:int}, last_ts:{_:blanks}{last_ts:word})",
             "{ip} (repeats: {count:int}, last_ts:{_:blanks}{last_ts:word})",
             "{ip} <-{parent_ip}\t(repeats:{count:int}  delta: {delta:int})",
         }},
    /* A return value is "= 0x1" up to Linux 6.12, then "ret=0x1"; trace-cmd has "(ret=0x1)". */
    {.name = "funcgraph_entry",
     .aliases = {"fgraph_retaddr_entry"}, /* under funcgraph-retaddr */
     .scope = TT_SCOPE_ALL,
     .role = TT_ROLE_TRACER,
     .layouts =
         {
             "func={func:symbol} depth={depth:int}",
             GRAPH_CALL ";",
             GRAPH_CALL " {{",
             GRAPH_CALL "; /* <-{caller} ret={ret:word} */",
             GRAPH_CALL ";{_} /* <-{caller} */",
             GRAPH_CALL ";{_} /* <-{caller} */ (ret={ret:word})",
             GRAPH_CALL "; /* {_}={_:blanks}{ret:word} */",
             GRAPH_CALL ";{_} (ret={ret:word})",
             GRAPH_CALL "; ({_:int})",
             GRAPH_CALL " {{ /* <-{caller} */",
             GRAPH_CALL " {{ ({_:int})",
             GRAPH_CALL " /* <-{caller} */ {{",
             GRAPH_CALL " /* <-{caller} */ {{ ({_:int})",
             "--> {func:symbol} ({depth:int})",
         }},
    {.name = "funcgraph_exit",
     .scope = TT_SCOPE_ALL,
     .role = TT_ROLE_TRACER,
     .layouts =
         {
             "func={func:symbol} depth={depth:int}",
             GRAPH_BRACE,
             GRAPH_BRACE " /* {func:symbol} */",
             GRAPH_BRACE " /* {func:symbol} {_}={_:blanks}{ret:word} */",
             GRAPH_BRACE " /* {func:symbol} */{_} (ret={ret:word})",
             GRAPH_BRACE " /* {func:symbol} */ ({_:int})",
             GRAPH_BRACE "{_} (ret={ret:word})",
             GRAPH_BRACE " ({_:int})",
             "func={func:symbol} retval={ret:word} depth={depth:int}",
             "<-- {func:symbol} ({depth:int})",
         }},
    {.name = "kernel_stack",
     .role = TT_ROLE_TRACER,
     .layouts = {"<stack trace>{stack:frames}", "<stack trace >{stack:frames}"}},
    {.name = "user_stack",
     .role = TT_ROLE_TRACER,
     .layouts = {"<user stack trace>{stack:frames}", "=>{stack:frames}"}},
    {.name = "raw_data",
     .role = TT_ROLE_TRACER,
     .layouts = {"# {id:hex} buf: {buf}", "# {id:hex} {buf}"}},

    /* The latency tracers, as the kernel prints them and then as their format files do. */
    {.name = "timerlat",
     .role = TT_ROLE_TRACER,
     .overridable = true,
     .layouts =
         {
             "#{seqnum:int}{_:blanks}context{_:blanks}{context:word} timer_latency "
             "{timer_latency:int} ns",
             "seq:{seqnum:int}\tcontext:{context:word}\ttimer_latency:{timer_latency:int}",
         }},
    {.name = "osnoise",
     .role = TT_ROLE_TRACER,
     .overridable = true,
     .layouts =
         {
             "{runtime:int} {noise:int} {_:decimal} {max_sample:int} {hw_count:int} "
             "{nmi_count:int} {irq_count:int} {softirq_count:int} {thread_count:int}",
             "noise:{noise:int}\tmax_sample:{max_sample:int}\thw:{hw_count:int}\t"
             "nmi:{nmi_count:int}\tirq:{irq_count:int}\tsoftirq:{softirq_count:int}\t"
             "thread:{thread_count:int}",
         }},
    {.name = "hwlat",
     .role = TT_ROLE_TRACER,
     .overridable = true,
     .layouts =
         {
             HWLAT_SAMPLE
             " count:{count:int} nmi-total:{nmi_total_ts:int} nmi-count:{nmi_count:int}",
             HWLAT_SAMPLE " count:{count:int} nmi-count:{nmi_count:int}",
             HWLAT_SAMPLE " count:{count:int}",
             HWLAT_SAMPLE " nmi-total:{nmi_total_ts:int} nmi-count:{nmi_count:int}",
             HWLAT_SAMPLE " nmi-count:{nmi_count:int}",
             HWLAT_SAMPLE,
             "cnt:{seqnum:int}\tts:{tv_sec:int}.{tv_nsec:int}\tinner:{duration:int}\touter:"
             "{outer_duration:int}\tcount:{count:int}\tnmi-ts:{nmi_total_ts:int}\tnmi-count:"
             "{nmi_count:int}",
         }},
    {.name = "wakeup",
     .siblings = {"context_switch"},
     .role = TT_ROLE_TRACER,
     .overridable = true,
     .layouts =
         {
             "{prev_pid:int}:{prev_prio:int}:{prev_state:word} {_} [{next_cpu:int}] {next_pid:int}:"
             "{next_prio:int}:{next_state:word} {next_comm}",
             "{prev_pid:int}:{prev_prio:int}:{prev_state:word}  =={_:[+>]} {next_pid:int}:"
             "{next_prio:int}:{next_state:word} [{next_cpu:int}]",
         }},
    {0},
};
