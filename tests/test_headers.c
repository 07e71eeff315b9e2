/* Line headers in every dialect, and the lines that are not events. */
#include "support/support.h"

#include <string.h>

static const char common[] = "__comm,__pid,__cpu,__ts_ns,__tgid,__flags,k";

static void every_dialect_gives_its_columns(void **state)
{
    static const struct {
        const char *header;
        const char *row;
    } cases[] = {
        {"   io pool-2-412   [001]    81.000250: ", "io pool-2,412,1,81000250000,,"},
        {"         app-412   [001] d.h2    81.000250: ", "app,412,1,81000250000,,d.h2"},
        {"         app-412   [001] d..h2..    81.000250: ", "app,412,1,81000250000,,d..h2.."},
        {"app-412   (  400) [001] d.h2 81.000250: ", "app,412,1,81000250000,400,d.h2"},
        {"app-412   (-------) [001] ..... 81.000250: ", "app,412,1,81000250000,,....."},
        {"app-412   [001] (  400) d.h2 81.000250: ", "app,412,1,81000250000,400,d.h2"},
        {"     app-412       1d.h2.  250us+: ", "app,412,1,250000,,d.h2."},
        {"     app-412      12d.h2.  250us : ", "app,412,12,250000,,d.h2."},
        {"     app   412   1 9 00000002 0000001f [04d3f73a] 0.250ms (+0.012ms): ",
         "app,412,1,250000,,d.h2."},
        {"     app-412     1d.h2.    81.000250: ", "app,412,1,81000250000,,d.h2."},
        {"         app-412   [001]-0x9    81.000250: ", "app,412,1,81000250000,,"},
        {"     app-412     1-0x9    81.000250: ", "app,412,1,81000250000,,"},
        {"         app-412   [001]81000250000123: ", "app,412,1,81000250000123,,"},
        {"         app-412   [001]    81.000250123: (+7)     ", "app,412,1,81000250123,,"},
        {"         app-412   [001] 1798910017.000250: ", "app,412,1,1798910017000250000,,"},
        {"   my app 2   412 [001]    81.000250: sys:", "my app 2,412,1,81000250000,,"},
        {"     app   400/412 [001]    81.000250:    1 sys:", "app,412,1,81000250000,400,"},
        {"[  170.292429]      app-412       1d.h2.  250us : ", "app,412,1,250000,,d.h2."},
        {"<4>[  170.292429][   T12]      app-412       1d.h2.  250us : ",
         "app,412,1,250000,,d.h2."},
        {"Jan  4 11:10:52 hikey kernel:      app-412       1d.h2.  250us : ",
         "app,412,1,250000,,d.h2."},
        {"     a-1 [002] b-412   [001] .....    81.000250: ",
         "a-1 [002] b,412,1,81000250000,,....."},
        {"     pool: io: 7-412   [001] .....    81.000250: ",
         "pool: io: 7,412,1,81000250000,,....."},
        {"                -412   [001] .....    81.000250: ", "\"\",412,1,81000250000,,....."},
        {"        1) x | y-412   [001] .....    81.000250: ", "1) x | y,412,1,81000250000,,....."},
        {"#1-412 [001] .... 81.000250: ", "#1,412,1,81000250000,,...."},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        /* The second and third lines take the shortcut for a known header. */
        const char *line = formatted("%sev: k=1\n", cases[i].header);
        const char *row = formatted("%s,1\n", cases[i].row);
        tt_trace *trace = load_text(formatted("%s%s%s", line, line, line));
        assert_string_equal(table_csv(table_of(trace, "ev"), common),
                            formatted("%s%s%s", row, row, row));
        tt_trace_free(trace);
    }
}

static void a_known_header_still_reads_each_time(void **state)
{
    (void)state;
    tt_trace *trace = load_text("             app-7       [000] d..2.     9.999999: ev: k=1\n"
                                "             app-7       [000] d..2.     9.000017: ev: k=2\n"
                                "             app-7       [000] d..2.    19.120034: ev: k=3\n"
                                "             app-7       [000] d..2.    19.12x034: ev: k=4\n"
                                "             app-7       [000] d..2.   119.500000: ev: k=5\n");
    assert_string_equal(table_csv(table_of(trace, "ev"), "__ts_ns,k"),
                        "9000017000,2\n9999999000,1\n19120034000,3\n119500000000,5\n");
    assert_string_equal(table_csv(table_of(trace, "_unparsed"), "line"), "4\n");
    tt_trace_free(trace);
}

static void a_payload_may_imitate_a_header(void **state)
{
    (void)state;
    tt_trace *trace =
        load_text(event_line("1.000000", 0, "print: x-9 [003] .... 5.000000: cpu_idle: a=1"));
    assert_string_equal(table_csv(table_of(trace, "print"), "__pid,string"),
                        "7,x-9 [003] .... 5.000000: cpu_idle: a=1\n");
    tt_trace_free(trace);
}

static void an_instance_names_the_line_after_its_lost_events(void **state)
{
    (void)state;
    const char *text = "cpus=2\n"
                       "                   app-7     [000]     1.000000: ev: k=1\n"
                       "wifi:              app-7     [001]     2.000000: ev: k=2\n"
                       "wifi: CPU:1 [5 EVENTS DROPPED]\n"
                       "             app-7     [001]     3.000000: ev: k=3\n"
                       "                   app-7     [001]     4.000000: ev: k=4\n"
                       "wifi: CPU:1 [5 EVENTS DROPPED] \r\n\r\n  \n"
                       "             app-7     [001]     5.000000: ev: k=5\n"
                       "wifi: CPU:1 [5 EVENTS DROPPED]\nunreadable\n"
                       "             app-7     [001]     6.000000: ev: k=6\n"
                       "a log's prefix: CPU:1 [LOST 5 EVENTS]\n"
                       "             app-7     [001]     7.000000: ev: k=7\n";
    for (size_t block_size = 1; block_size < 700; block_size += 7) {
        const tt_options options = {.size = sizeof options, .block_size = block_size};
        tt_trace *trace = load_bytes(text, strlen(text), &options);
        assert_string_equal(table_csv(table_of(trace, "ev"), "__comm,k,__instance"),
                            "app,1,\napp,2,wifi\napp,3,wifi\napp,4,\napp,5,wifi\napp,6,\napp,7,\n");
        tt_trace_free(trace);
    }
}

static void every_line_is_accounted_for(void **state)
{
    (void)state;
    blob text = {0};
    append(&text, "hikey960:/ # cat trace\nsome banner\n# tracer: nop\n"
                  "# entries-in-buffer/entries-written: 3/13   #P:8\nbelow the header\n");
    append(&text, "%s\nCPU:1 [LOST 42 EVENTS]\n", event_line("1.000000", 0, "ev: k=1"));
    append(&text, "%sCPU:2 [EVENTS DROPPED]\n##### CPU 2 buffer started ####\n",
           event_line("2.000000", 0, "ev: k=2"));
    append(&text, "%s", event_line("3.000000", 1, "ev: k=3"));
    append(&text, "%s\n \n", event_line("4.000000", 1, "UNKNOWN TYPE 5"));
    tt_trace *trace = load_text(text.data);

    assert_string_equal(table_csv(table_of(trace, "ev"), "__line"), "0\n3\n6\n");
    assert_string_equal(table_csv(table_of(trace, "_lost"), NULL),
                        "line,cpu,count,ts_ns,since_ns,buffer\n4,,10,,,kernel\n"
                        "8,1,42,3000000000,,kernel\n10,2,,,,kernel\n");
    assert_string_equal(table_csv(table_of(trace, "_unparsed"), "line,reason"),
                        "5,no event header\n13,the event was not printed\n");
    const tt_summary *summary = tt_trace_summary(trace);
    assert_int_equal(summary->lines, 8);
    assert_int_equal(summary->events, 3);
    assert_int_equal(summary->unparsed, 2);
    assert_int_equal(summary->lost_events, 53);
    assert_int_equal(summary->cpus, 8);
    tt_trace_free(trace);
}

static void with_no_header_only_a_prompt_may_stand_above(void **state)
{
    (void)state;
    tt_trace *trace = load_text(
        formatted("$ tail trace\nxt_prio=120\n%s$ exit\n", event_line("1.000000", 0, "ev: k=1")));
    assert_string_equal(table_csv(table_of(trace, "_unparsed"), "line"), "2\n4\n");
    tt_trace_free(trace);
}

static void a_last_line_with_no_newline_is_an_event_if_it_fits(void **state)
{
    static const struct {
        const char *event;
        uint64_t events;
    } cases[] = {{"cpu_idle: state=1 cpu_id=2", 2},
                 {"ev: k=1", 2},
                 {"cpu_idle: state=1 cpu_", 1},
                 {"cpu_id", 1}};
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *text = formatted("%s%s", event_line("1.000000", 0, "ev: k=1"),
                                     event_line("2.000000", 0, cases[i].event));
        tt_trace *trace = load_bytes(text, strlen(text) - 1, NULL);
        assert_int_equal(tt_trace_summary(trace)->events, cases[i].events);
        assert_int_equal(tt_trace_summary(trace)->unparsed, 2 - cases[i].events);
        assert_int_equal(tt_trace_note_count(trace), cases[i].events - 1);
        assert_int_equal(tt_table_columns(table_of(trace, "cpu_idle")), 10);
        tt_trace_free(trace);
    }
}

static void fewer_events_than_the_header_counts_may_be_a_cut(void **state)
{
    (void)state;
    run("head -200 testdata/captured/same-default.txt > cut");
    tt_trace *trace = load_path("cut");
    assert_true(tt_trace_summary(trace)->may_be_cut);
    assert_int_equal(tt_trace_note(trace, 0).count, 354 - 188);
    tt_trace_free(trace);
    trace = load_path("testdata/captured/same-default.txt");
    assert_false(tt_trace_summary(trace)->may_be_cut);
    tt_trace_free(trace);
}

static void function_graph_has_its_own_header(void **state)
{
    (void)state;
    tt_trace *trace = load_text(
        "# tracer: function_graph\n"
        "   85.000001 |   1)    init-117    |               |  vfs_read() {\n"
        "   85.000002 |   1)    init-117    |   0.410 us    |    rw_verify_area();\n"
        " ------------------------------------------\n"
        " 1)    init-117    =>    a-5     \n"
        "   85.000003 |   1)    init-117    |   ==========> |\n"
        "   85.000004 |   1)    init-117    |               |    /* cpu_idle: state=1 cpu_id=1 */\n"
        "   85.000005 |   1)    init-117    |  d..1. | + 12.300 us   |  } /* vfs_read */\n");
    const char *columns = "__comm,__pid,__cpu,__ts_ns,__flags,func,depth,duration_ns";
    assert_string_equal(
        table_csv(table_of(trace, "funcgraph_entry"), columns),
        "init,117,1,85000001000,,vfs_read,0,\ninit,117,1,85000002000,,rw_verify_area,1,410\n");
    assert_string_equal(table_csv(table_of(trace, "funcgraph_exit"), columns),
                        "init,117,1,85000005000,d..1.,vfs_read,0,12300\n");
    assert_string_equal(fields_text(table_of(trace, "cpu_idle"), 0), "state=1;cpu_id=1");
    assert_int_equal(tt_trace_summary(trace)->unparsed, 0);
    tt_trace_free(trace);

    trace = load_path("testdata/captured/function-graph.txt");
    assert_int_equal(tt_trace_summary(trace)->unparsed, 0);
    assert_contains(tt_trace_note(trace, 0).what, "funcgraph-abstime");
    tt_trace_free(trace);
}

static void a_stack_is_one_row(void **state)
{
    (void)state;
    const char *stack = event_line("1.000000", 0, "<user stack trace>");
    tt_trace *trace = load_text(formatted("%s%s => a\r\n => b\r\nnoise\n%s", stack, stack, stack));
    assert_string_equal(table_csv(table_of(trace, "user_stack"), "__line,stack"),
                        "0,\"\"\n1,\"a\nb\"\n5,\"\"\n");
    assert_string_equal(table_csv(table_of(trace, "_unparsed"), "text"), "noise\n");
    tt_trace_free(trace);
}

static void a_stack_that_ends_with_no_newline_may_be_cut(void **state)
{
    (void)state;
    tt_trace *trace =
        load_text(formatted("%s => vfs_re", event_line("1.000000", 0, "<stack trace>")));
    assert_string_equal(fields_text(table_of(trace, "kernel_stack"), 0), "stack=vfs_re");
    assert_true(tt_trace_summary(trace)->may_be_cut);
    tt_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_dialect_gives_its_columns),
        cmocka_unit_test(a_known_header_still_reads_each_time),
        cmocka_unit_test(a_payload_may_imitate_a_header),
        cmocka_unit_test(an_instance_names_the_line_after_its_lost_events),
        cmocka_unit_test(every_line_is_accounted_for),
        cmocka_unit_test(with_no_header_only_a_prompt_may_stand_above),
        cmocka_unit_test(a_last_line_with_no_newline_is_an_event_if_it_fits),
        cmocka_unit_test(fewer_events_than_the_header_counts_may_be_a_cut),
        cmocka_unit_test(function_graph_has_its_own_header),
        cmocka_unit_test(a_stack_is_one_row),
        cmocka_unit_test(a_stack_that_ends_with_no_newline_may_be_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
