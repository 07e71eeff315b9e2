/* `perf script`: tracepoints, samples, call chains and records. */
#include "support/support.h"

#include <string.h>

#define CAPTURED "testdata/captured/"

static const char *first_row(const char *path, const char *table, const char *columns)
{
    tt_trace *trace = load_path(path);
    assert_int_equal(tt_trace_summary(trace)->unparsed, 0);
    const char *cell = cell_text(table_of(trace, table), 0, columns);
    tt_trace_free(trace);
    return cell;
}

static void a_call_chain_is_its_events_stack(void **state)
{
    (void)state;
    assert_contains(first_row(CAPTURED "perf-call-graph.txt", "sched_switch", "stack"),
                    "__schedule+0xbae ([kernel.kallsyms])\nschedule+0x5c ([kernel.kallsyms])\n");
    assert_string_equal(first_row(CAPTURED "perf-call-graph.txt", "sched_switch", "next_prio"),
                        "120");
    assert_string_equal(first_row(CAPTURED "perf-call-graph.txt", "cpu-clock", "module"),
                        "/tmp/demo app/audio mix");
    assert_string_equal(first_row(CAPTURED "perf-source-lines.txt", "cpu-clock", "stack"),
                        "mix+0x10 (/tmp/demo app/audio mix) work.c:4\n"
                        "play+0x9 (/tmp/demo app/audio mix) work.c:5\n"
                        "main+0x1e (/tmp/demo app/audio mix) work.c:6");
    assert_string_equal(first_row(CAPTURED "perf-source-lines.txt", "sched_wakeup", "target_cpu"),
                        "1");
}

static void each_spelling_gives_its_table_and_fields(void **state)
{
    static const struct {
        const char *event;
        const char *table;
        const char *fields;
    } cases[] = {
        {"  250000 cpu-clock:pppH:  ffffffff81002000 copy_page+0x8 ([kernel.kallsyms])",
         "cpu-clock",
         "period=250000;ip=0xffffffff81002000;symbol=copy_page+0x8;module=[kernel.kallsyms];"
         "modifiers=pppH"},
        {"7 cpu_core/cycles/P:      7f00 add (/lib/a b.so (deleted))", "cycles",
         "period=7;ip=0x7f00;symbol=add;module=/lib/a b.so (deleted);pmu=cpu_core;modifiers=P"},
        {"7 cpu_atom/cycles:u/:      7f00 f(int, char)", "cycles",
         "period=7;ip=0x7f00;symbol=f(int, char);pmu=cpu_atom;modifiers=u"},
        {"20 page-faults/period=20/:     7f687cd0f060     7f687cf0d907 f", "page-faults",
         "period=20;ip=0x7f687cf0d907;symbol=f;addr=0x7f687cd0f060"},
        {"1 mem:0x1000:w:      7f00", "mem", "period=1;ip=0x7f00;modifiers=0x1000:w"},
        {"cycles:      7f00 f\n  f.c:3", "cycles", "ip=0x7f00;symbol=f;source=f.c:3"},
        {"  ffffffff816da4b2 unmap_vmas", "sample", "ip=0xffffffff816da4b2;symbol=unmap_vmas"},
        {"9 cycles: \n\t            7f00 [unknown] ([unknown])\n\t            7f10\n", "cycles",
         "period=9;ip=0x7f00;symbol=[unknown];module=[unknown];stack=0x7f00 ([unknown])\n0x7f10"},
        {"demo:ev:k: n=1\n            7f00 f (/a)\n", "ev", "n=1;stack=f (/a)"},
        {"demo:ev: n=1\n\tc0a1b2 function1 (/a (b) (c))\n\t7f10 (/a)\n", "ev",
         "n=1;stack=function1 (/a (b) (c))\n0x7f10 (/a)"},
        {"cycles:      7f00 f(int (*)()) (/a (b) (c))", "cycles",
         "ip=0x7f00;symbol=f(int (*)());module=/a (b) (c)"},
        {"demo:ev/max-stack=2/: n=1 ffffffff813c4646 f ([kernel.kallsyms])", "ev",
         "n=1;stack=f ([kernel.kallsyms])"},
        {"demo:ev: n=1 ffffffff813c4646 f", "ev", "n=1;stack=f"},
        {"demo:ev: n=1     7f6d51f6bb4d", "ev", "n=1;stack=0x7f6d51f6bb4d"},
        {"demo:ev:      7f6d51f6bb4d f (/a)", "ev", "stack=f (/a)"},
        {"demo:ev:  ffffffff813c4646 f", "ev", "stack=f"},
        {"demo:ev: n 1 timer ffff888102ab3c40", "ev", "n=1;timer=ffff888102ab3c40"},
        {"syscalls:sys_exit_read: 0x10", "sys_exit_read", "ret=0x10"},
        {"PERF_RECORD_SWITCH OUT preempt  ", "perf_record", "type=SWITCH;string=OUT preempt"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *text = formatted("mixer 815 [001]    20.000200: %s\n", cases[i].event);
        tt_trace *trace = load_text(formatted("%s%s", text, text));
        assert_int_equal(tt_trace_summary(trace)->unparsed, 0);
        for (size_t row = 0; row < 2; row++)
            assert_string_equal(fields_text(table_of(trace, cases[i].table), row), cases[i].fields);
        tt_trace_free(trace);
    }
}

static void any_column_may_be_left_out(void **state)
{
    static const struct {
        const char *header;
        const char *row;
    } cases[] = {
        {"    Thread 2   815    20.000200: ", "Thread 2,815,,,20000200000\n"},
        {"       mixer 810/815 K    20.000200123: ", "mixer,815,810,,20000200123\n"},
        {"             :-1    -1 [001]    20.000200: ", ":-1,-1,,1,20000200000\n"},
        {"  815 [001]    20.000200: ", ",815,,1,20000200000\n"},
        {"28167 [001]    20.000200: ", ",28167,,1,20000200000\n"},
        {"28160/28167    20.000200: ", ",28167,28160,,20000200000\n"},
        {"   my mixer [001]    20.000200: ", "my mixer,,,1,20000200000\n"},
        {"   20.000200: ", ",,,,20000200000\n"},
        {"mixer\t810/815 [001] 20.000200: ", "mixer,815,810,1,20000200000\n"},
        {"mixer 815 [001] ", "mixer,815,,1,0\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *trace = load_text(formatted("%sdemo:ev: n=1\n", cases[i].header));
        assert_string_equal(table_csv(table_of(trace, "ev"), "__comm,__pid,__tgid,__cpu,__ts_ns"),
                            cases[i].row);
        tt_trace_free(trace);
    }
}

static void a_sample_may_have_neither_cpu_nor_time(void **state)
{
    (void)state;
    tt_trace *trace = load_text("java 19983 cycles: \n\t    7f00 run (/a)\n\nstep 2 done: 7f00\n");
    assert_string_equal(table_csv(table_of(trace, "cycles"), "__pid,symbol"), "19983,run\n");
    assert_int_equal(tt_trace_summary(trace)->unparsed, 1);
    tt_trace_free(trace);
}

static void a_time_is_no_task_and_an_argument_no_event(void **state)
{
    (void)state;
    tt_trace *trace = load_text("   20.000200:     250000 cycles: \n   20.000300: cycles: \n"
                                "sh 815 [001]    20.000400: fd: 0x00000003, count: 0x00000010\n");
    assert_string_equal(table_csv(table_of(trace, "cycles"), "__pid,__ts_ns,period"),
                        ",20000200000,250000\n,20000300000,\n");
    assert_int_equal(tt_trace_summary(trace)->unparsed, 1);
    tt_trace_free(trace);
}

static void a_record_with_no_time_needs_no_colon(void **state)
{
    (void)state;
    tt_trace *trace = load_text("mixer 815 [001] PERF_RECORD_SWITCH OUT\n"
                                "mixer 815 [001] demo:ev: n=1\n");
    assert_int_equal(tt_trace_summary(trace)->events, 1);
    assert_int_equal(tt_trace_summary(trace)->unparsed, 0);
    tt_trace_free(trace);
}

static void a_refusal_names_its_cause(void **state)
{
    (void)state;
    write_text("unnamed", "sh 815 [001]    20.000400: prev_comm=sh prev_pid=815\n");
    assert_contains(run("tracetab info unnamed").err, "-F +event");
    assert_contains(run("printf 'sh 815 [001] 20.000400: sched:sched_switch: "
                        "prev_comm=%%099d\\r\\t7f00 f\\r' 1 | tracetab info -")
                        .err,
                    "CR alone");
}

static void switches_with_no_cpu_are_not_a_schedule(void **state)
{
    (void)state;
    tt_trace *trace = load_text("a 5  1.000000: sched:sched_switch: a:5 [120] S ==> b:6 [120]\n");
    assert_contains(tt_trace_summary(trace)->unreliable, "-F +cpu");
    tt_trace_free(trace);
}

static void records_are_losses_events_or_left_out(void **state)
{
    (void)state;
    tt_trace *trace = load_path(CAPTURED "perf-lost.txt");
    assert_string_equal(table_csv(table_of(trace, "_lost"), "line,cpu,count,buffer"),
                        "3,1,1413,perf\n");
    tt_trace_free(trace);

    trace = load_path(CAPTURED "perf-samples.txt");
    assert_int_equal(tt_trace_summary(trace)->start_ns, 2261839090000);
    assert_int_equal(tt_trace_summary(trace)->unparsed, 0);
    assert_string_equal(cell_text(table_of(trace, "perf_record"), 0, "type"), "COMM");
    tt_trace_free(trace);
    assert_string_equal(first_row(CAPTURED "perf-data-addresses.txt", "page-faults", "addr"),
                        "0x7ffc862a7ff8");
}

static void threads_blocks_and_caches_make_no_difference(void **state)
{
    (void)state;
    blob text = read_file(CAPTURED "perf-source-lines.txt");
    for (unsigned i = 0; i < 300; i++)
        append(&text, "mixer 815 [001] 2300.%06u: %s\n", i,
               i % 50 ? "250000 cpu-clock:pppH: ffffffff81002000 copy_page ([kernel.kallsyms])"
                      : "sched:sched_waking: comm=logger pid=90 prio=120 target_cpu=001");
    tt_trace *plain =
        load_bytes(text.data, text.len, &(tt_options){.size = sizeof(tt_options), .no_caches = 1});
    assert_int_equal(tt_table_rows(table_of(plain, "sched_waking")), 6);
    for (size_t block_size = 100; block_size < 100000; block_size *= 5) {
        const tt_options options = {.size = sizeof options, .threads = 3, .block_size = block_size};
        tt_trace *trace = load_bytes(text.data, text.len, &options);
        assert_string_equal(trace_csv(trace), trace_csv(plain));
        tt_trace_free(trace);
    }
    tt_trace_free(plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_chain_is_its_events_stack),
        cmocka_unit_test(each_spelling_gives_its_table_and_fields),
        cmocka_unit_test(any_column_may_be_left_out),
        cmocka_unit_test(a_sample_may_have_neither_cpu_nor_time),
        cmocka_unit_test(a_time_is_no_task_and_an_argument_no_event),
        cmocka_unit_test(a_record_with_no_time_needs_no_colon),
        cmocka_unit_test(a_refusal_names_its_cause),
        cmocka_unit_test(switches_with_no_cpu_are_not_a_schedule),
        cmocka_unit_test(records_are_losses_events_or_left_out),
        cmocka_unit_test(threads_blocks_and_caches_make_no_difference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
