/* The function and latency tracers, in each spelling of the kernel and of trace-cmd. */
#include "support/support.h"

#include <string.h>

typedef struct {
    const char *text;
    const char *table;
    const char *fields;
} spelling;

/* In any order. */
static void assert_fields(const char *got, const char *want)
{
    char *rest = formatted("%s", want);
    for (const char *field; (field = strsep(&rest, ";"));)
        assert_contains(formatted(";%s;", got), formatted(";%s;", field));
    assert_int_equal(strlen(got), strlen(want));
}

static void check_spellings(const char *header, const spelling *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tt_trace *trace = load_text(formatted("# tracer: x\n%s%s\n", header, cases[i].text));
        const tt_table *table = table_of(trace, cases[i].table);
        if (tt_table_rows(table) != 1 || tt_trace_summary(trace)->unparsed)
            fail_msg("not a row of %s: %s", cases[i].table, cases[i].text);
        assert_fields(fields_text(table, 0), cases[i].fields);
        tt_trace_free(trace);
    }
}

static const char header[] = "             app-7       [000] .l...     5.000000: ";

static void function_lines_have_a_caller_and_arguments(void **state)
{
    static const spelling cases[] = {
        {"f(a=0x1, b=5 [NR_X]) <-g", "function", "ip=f;parent_ip=g;args=a=0x1, b=5 [NR_X]"},
        {"f [nic]() <-g [nic]", "function", "ip=f [nic];parent_ip=g [nic]"},
        {"sys_fillrect(info=0x1) <-g", "function", "ip=sys_fillrect;parent_ip=g;args=info=0x1"},
        {"f(a=1)", "function", "ip=f;args=a=1"},
        {"0xffffffffc0001000 <-0", "function", "ip=0xffffffffc0001000;parent_ip=0"},
        {"f <-[unknown/kretprobe'd]", "function", "ip=f;parent_ip=[unknown/kretprobe'd]"},
        {"function:      f(a=1) <-- g", "function", "ip=f;parent_ip=g;args=a=1"},
        {"f <-g (repeats: 3, last_ts:     4.999000)", "func_repeats",
         "ip=f;parent_ip=g;count=3;last_ts=4.999000"},
        {": opened fd=3", "print", "string=opened fd=3"},
        {"print: ip=tracing_mark_write+0x8/0x90 (0xffff) buf=hello", "tracing_mark_write",
         "string=hello"},
    };
    (void)state;
    check_spellings(header, cases, sizeof cases / sizeof *cases);
}

static void the_kernels_graph_may_lack_any_column(void **state)
{
    static const spelling cases[] = {
        {" 1)   0.300 us    |    f(a=0x1); /* ret=-16 */", "funcgraph_entry",
         "duration_ns=300;func=f;args=a=0x1;ret=-16;depth=1"},
        {" 1)   0.300 us    |  f(); /* <-g+0x8/0x40 ret=0x1 */", "funcgraph_entry",
         "duration_ns=300;func=f;caller=g+0x8/0x40;ret=0x1;depth=0"},
        {" 1)               |  f [nic]() { /* <-g+0x8/0x40 [nic] */", "funcgraph_entry",
         "func=f [nic];caller=g+0x8/0x40 [nic];depth=0"},
        {" 1) + 12.300 us   |  } /* f [nic] ret=0x0 */", "funcgraph_exit",
         "duration_ns=12300;func=f [nic];ret=0x0;depth=0"},
        {" 1)   0.300 us    |  }\n (Overruns: 0)", "funcgraph_exit", "duration_ns=300;depth=0"},
        {" 1)     f();", "funcgraph_entry", "func=f;depth=2"},
        {"   85.000001 |   1)    init-117    |   } /* f */", "funcgraph_exit", "func=f;depth=1"},
        {"       12 us |   1)  init-117  |  d..1. |   0.300 us    |  f();", "funcgraph_entry",
         "duration_ns=300;func=f;depth=0"},
        {"  0.300 us    |    f();", "funcgraph_entry", "duration_ns=300;func=f;depth=1"},
        {" 1)   /* B|7|draw */", "print", "event=B;pid=7;func=draw"},
        {" 1)               |  /* ready */", "print", "string=ready"},
        {" 1)               |  /* sys_read -> 0x10 */", "sys_exit_read", "ret=0x10"},
        {" 1)               |  /* <stack trace>\n => f\n => g\n */", "kernel_stack", "stack=f\ng"},
    };
    (void)state;
    check_spellings("", cases, sizeof cases / sizeof *cases);
}

static void trace_cmds_graph_has_return_values(void **state)
{
    static const spelling cases[] = {
        {"funcgraph_entry:   1.005 us   |    f(a=0x1); (ret=0x0)", "funcgraph_entry",
         "duration_ns=1005;func=f;args=a=0x1;ret=0x0;depth=1"},
        {"funcgraph_entry:              |  f() { (0)", "funcgraph_entry", "func=f;depth=0"},
        {"fgraph_retaddr_entry:         |  f(a=1) /* <-g+0x8 */ {", "funcgraph_entry",
         "func=f;args=a=1;caller=g+0x8;depth=0"},
        {"fgraph_retaddr_entry:         |  f() /* <-g */ { (0)", "funcgraph_entry",
         "func=f;caller=g;depth=0"},
        {"fgraph_retaddr_entry:   0.748 us   |    f(); /* <-g */ (ret=0x6)", "funcgraph_entry",
         "duration_ns=748;func=f;caller=g;ret=0x6;depth=1"},
        {"fgraph_retaddr_entry:   0.748 us   |    f(); (1) /* <-g */", "funcgraph_entry",
         "duration_ns=748;func=f;caller=g;depth=1"},
        {"funcgraph_exit:    3.581 us   |  } (ret=-2)", "funcgraph_exit",
         "duration_ns=3581;ret=-2;depth=0"},
        {"funcgraph_exit:    3.581 us   |  } /* f */ (0) (ret=0x1)", "funcgraph_exit",
         "duration_ns=3581;func=f;ret=0x1;depth=0"},
        {"funcgraph_exit: func=0xff10 calltime=0xa0 rettime=0xb0 overrun=0x0 depth=1",
         "funcgraph_exit", "func=0xff10;calltime=0xa0;rettime=0xb0;depth=1;overrun=0x0"},
    };
    (void)state;
    check_spellings(header, cases, sizeof cases / sizeof *cases);
}

static void latency_tracers_have_the_kernels_field_names(void **state)
{
    static const spelling cases[] = {
        {"#123456 context user-ret timer_latency     10400 ns", "timerlat",
         "seqnum=123456;context=user-ret;timer_latency=10400"},
        {"1000000        190  99.98100       9     18      0   1007     18      1", "osnoise",
         "runtime=1000000;noise=190;max_sample=9;hw_count=18;nmi_count=0;irq_count=1007;"
         "softirq_count=18;thread_count=1"},
        {"#1     inner/outer(us):   14/15    ts:1581527483.043674031 count:6", "hwlat",
         "seqnum=1;duration=14;outer_duration=15;tv_sec=1581527483;tv_nsec=43674031;count=6"},
        {"#2     inner/outer(us):    9/0     ts:1.000000002 count:1 nmi-total:7 nmi-count:2",
         "hwlat",
         "seqnum=2;duration=9;outer_duration=0;tv_sec=1;tv_nsec=2;count=1;nmi_total_ts=7;"
         "nmi_count=2"},
        {"       0:120:R   + [003]     312:100:R kworker/3:1H", "wakeup",
         "prev_pid=0;prev_prio=120;prev_state=R;next_cpu=3;next_pid=312;next_prio=100;"
         "next_state=R;next_comm=kworker/3:1H"},
        {"    2389: 94:S ==> [003]     312:  9:R my app", "context_switch",
         "prev_pid=2389;prev_prio=94;prev_state=S;next_cpu=3;next_pid=312;next_prio=9;"
         "next_state=R;next_comm=my app"},
    };
    (void)state;
    check_spellings(header, cases, sizeof cases / sizeof *cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(function_lines_have_a_caller_and_arguments),
        cmocka_unit_test(the_kernels_graph_may_lack_any_column),
        cmocka_unit_test(trace_cmds_graph_has_return_values),
        cmocka_unit_test(latency_tracers_have_the_kernels_field_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
