/* Markers and other free text, raw system calls, and what the tracers record. */
#include "classes/builtin.h"

const tt_builtin tt_tracer_classes[] = {
    {"tracing_mark_write print bprint bputs",
     TT_SCOPE_ALL,
     TT_ROLE_FALLBACK,
     {
         "{event:[BECSFINGHTU]}|{pid:int}|{func}|{data}",
         "{event:[BECSFINGHTU]}|{pid:int}|{func}",
         "{event:[BECSFINGHTU]}|{pid:int}",
         "{event:[E]}",
         "{event:[E]}|",
         "{string}",
     }},

    {"sys_enter", TT_SCOPE_ALL,
     .layouts = {"NR {nr:int} {arg:args}", "id={nr:int} args={arg:args}"}},
    {"sys_exit", TT_SCOPE_ALL, .layouts = {"NR {nr:int} = {ret:int}", "id={nr:int} ret={ret:int}"}},

    {"function",
     TT_SCOPE_ALL,
     TT_ROLE_TRACER,
     {"ip={ip} parent_ip={parent_ip}", "{ip} <-- {parent_ip}", "{ip} <-{parent_ip}", "{ip}"}},
    {"funcgraph_entry",
     TT_SCOPE_ALL,
     TT_ROLE_TRACER,
     {
         "func={func} depth={depth:int}",
         "{duration_ns:micros}|{depth:indent}{func}() {{",
         "{duration_ns:micros}|{depth:indent}{func}();",
     }},
    {"funcgraph_exit",
     TT_SCOPE_ALL,
     TT_ROLE_TRACER,
     {
         "func={func} depth={depth:int}",
         "{duration_ns:micros}|{depth:indent}}} /* {func:word} */",
         "{duration_ns:micros}|{depth:indent}}}",
     }},
    {"kernel_stack",
     TT_SCOPE_NONE,
     TT_ROLE_TRACER,
     {"<stack trace>{stack:frames}", "<stack trace >{stack:frames}"}},
    {"user_stack",
     TT_SCOPE_NONE,
     TT_ROLE_TRACER,
     {"<user stack trace>{stack:frames}", "=>{stack:frames}"}},
    {"raw_data", TT_SCOPE_NONE, TT_ROLE_TRACER, {"# {id:hex} buf: {buf}", "# {id:hex} {buf}"}},
    {NULL},
};
