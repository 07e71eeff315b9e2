/* The derived tables function_call and binder_call. */
#include "support/dat_writer.h"
#include "support/proto.h"

#include <string.h>

#define GRAPH_COLUMNS "func,depth,start_ns,dur_ns,self_ns"
#define BINDER_COLUMNS "start_ns,dur_ns,client_tid,server_tid,server_start_ns,server_dur_ns,failed"

static void assert_rows(tt_trace *trace, const char *table, const char *columns, const char *rows)
{
    assert_string_equal(table_csv(table_of(trace, table), columns), rows);
    tt_trace_free(trace);
}

/* Each line is "MICROSECOND CPU TID REST", where REST starts at the duration column. */
static tt_trace *load_graph(const char *script)
{
    blob text = {0};
    append(&text, "# tracer: function_graph\n");
    for (char *rest = formatted("%s", script); rest;) {
        char *line = strsep(&rest, "\n");
        if (strncmp(line, "CPU:", 4) == 0) {
            append(&text, "%s\n", line);
            continue;
        }
        const char *micros = strsep(&line, " ");
        const char *cpu = strsep(&line, " ");
        const char *tid = strsep(&line, " ");
        append(&text, " 0.0000%s |  %s)  app-%s  | %s\n", micros, cpu, tid, line);
    }
    return load_text(text.data);
}

static void calls_are_paired_and_have_self_time(void **state)
{
    static const char *const cases[][2] = {
        /* A parent comes before a child that starts in the same microsecond. */
        {"10 0 7 |  a() {\n10 0 7 |    b() {\n11 0 7 1.000 us |      c();\n13 0 7 3.000 us |    }\n"
         "14 0 7 0.500 us |    c();\n15 0 7 5.000 us |  }",
         "a,0,10000,5000,1500\nb,1,10000,3000,2000\nc,2,11000,1000,1000\nc,1,14000,500,500\n"},
        /* A thread sleeps, another runs, and the first returns on another CPU. */
        {"10 0 7 |  a() {\n11 0 8 |  b() {\n12 1 7 2.000 us |  } /* a */\n14 0 8 3.000 us |  }",
         "a,0,10000,2000,2000\nb,0,11000,3000,3000\n"},
        /* Each CPU has its own idle task. */
        {"10 0 0 |  a() {\n11 1 0 |  b() {\n12 0 0 2.000 us |  }\n14 1 0 3.000 us |  }",
         "a,0,10000,2000,2000\nb,0,11000,3000,3000\n"},
        /* The trace's edges cut calls. */
        {"10 0 7 1.000 us |    b();\n12 0 7 9.000 us |  } /* a */\n13 0 7 |  c() {",
         "a,0,3000,9000,\nb,1,10000,1000,1000\nc,0,13000,,\n"},
        /* A child's exit is missing. */
        {"10 0 7 |  a() {\n11 0 7 |    b() {\n15 0 7 5.000 us |  }",
         "a,0,10000,5000,\nb,1,11000,,\n"},
        /* After lost events, an exit may be that of a later call. */
        {"10 0 7 |  a() {\nCPU:0 [LOST 2 EVENTS]\n50 0 7 1.000 us |  } /* a */",
         "a,0,10000,,\na,0,49000,1000,\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_rows(load_graph(cases[i][0]), "function_call", GRAPH_COLUMNS, cases[i][1]);
}

static void a_trace_dat_gives_the_same_calls(void **state)
{
    static const struct {
        uint64_t time;
        uint64_t func;
        unsigned depth;
        uint64_t entered; /* 0 in an entry */
    } records[] = {
        {10000, 0x100, 0}, {11000, 0x200, 1}, {12000, 0x200, 1, 11000}, {15000, 0x100, 0, 10000}};
    (void)state;
    dat_file file = {6, false, 8, .symbols = "100 T outer\n200 T leaf\n"};
    dat_format(&file, "funcgraph_entry", "unsigned long func:L;int depth:4", "\"\"");
    dat_format(&file, "funcgraph_exit",
               "unsigned long func:L;int depth:4;u64 calltime:8;u64 rettime:8", "\"\"");
    for (size_t i = 0; i < sizeof records / sizeof *records; i++) {
        blob record = dat_record(&file, records[i].entered ? 2 : 1, 7);
        dat_number(&file, &record, records[i].func, 8);
        dat_number(&file, &record, records[i].depth, 4);
        dat_number(&file, &record, records[i].entered, 8);
        dat_number(&file, &record, records[i].time, 8);
        dat_event(&file, &file.cpus[0][1], records[i].time, record);
    }
    const blob bytes = dat_finish(&file);
    const char *rows = "outer,0,10000,5000,4000,7,1\nleaf,1,11000,1000,1000,7,1\n";
    assert_rows(load_bytes(bytes.data, bytes.len, NULL), "function_call", GRAPH_COLUMNS ",tid,cpu",
                rows);
    assert_rows(
        load_graph("10 1 7 |  outer() {\n11 1 7 1.000 us |    leaf();\n15 1 7 5.000 us |  }"),
        "function_call", GRAPH_COLUMNS ",tid,cpu", rows);
}

static void the_kernels_text_and_trace_cmds_agree_on_a_capture(void **state)
{
    (void)state;
    const char *columns = "func,depth,tid,cpu,dur_ns,self_ns";
    tt_trace *kernel = load_path("testdata/captured/function-graph-abstime-proc.txt");
    const char *rows = table_csv(table_of(kernel, "function_call"), columns);
    assert_contains(rows, "ksys_read,0,241,2,104535,53299\nvfs_read,1,241,2,51236,51236\n");
    assert_rows(load_path("testdata/captured/function-graph-report.txt"), "function_call", columns,
                rows);
    tt_trace_free(kernel);
}

typedef struct {
    char what; /* Call, One-way call, Reply, Got, Failure, or Lost events */
    unsigned tid;
    unsigned id;
    unsigned to; /* of a reply */
} binder_event;

enum {
    MAX_EVENTS = 10
};

static char *binder_payload(const binder_event *e)
{
    if (e->what == 'G')
        return formatted("binder_transaction_received: transaction=%u", e->id);
    if (e->what == 'F')
        return formatted("binder_return: cmd=0x7211 BR_FAILED_REPLY");
    return formatted("binder_transaction: transaction=%u dest_node=1 dest_proc=1 dest_thread=%u "
                     "reply=%d flags=0x1%d code=0x1",
                     e->id, e->to, e->what == 'R', e->what == 'O');
}

static char *binder_message(const binder_event *e)
{
    if (e->what == 'G')
        return formatted("51{1:%u}", e->id);
    if (e->what == 'F')
        return formatted("486{1:%d}", 0x7211);
    return formatted("50{1:%u 4:%u 5:%d 6:1 7:%d}", e->id, e->to, e->what == 'R', e->what == 'O');
}

/* The events are 1 ns apart, from 1. */
static void binder_calls_are_joined_from_text_and_protobuf(void **state)
{
    static const struct {
        binder_event events[MAX_EVENTS];
        const char *rows;
    } cases[] = {
        /* The server calls back into its client. */
        {{{'C', 10, 1},
          {'G', 20, 1},
          {'C', 20, 2},
          {'G', 10, 2},
          {'R', 10, 3, 20},
          {'G', 20, 3},
          {'R', 20, 4, 10},
          {'G', 10, 4}},
         "1,7,10,20,2,5,0\n3,3,20,10,4,1,0\n"},
        {{{'O', 10, 1}, {'O', 10, 2}, {'F', 10}, {'G', 20, 1}, {'O', 10, 3}},
         "1,,10,20,4,,0\n2,,10,,,,1\n5,,10,,,,0\n"},
        {{{'C', 10, 1}, {'F', 10}, {'C', 10, 2}, {'G', 20, 2}}, "1,1,10,,,,1\n3,,10,20,4,,0\n"},
        /* With no binder_return, only the next call shows that one failed. */
        {{{'C', 10, 1}, {'C', 10, 2}, {'G', 20, 2}, {'R', 20, 3, 10}, {'G', 10, 3}},
         "1,,10,,,,0\n2,3,10,20,3,1,0\n"},
        /* A failure inside a callback is not that of the call outside. */
        {{{'C', 10, 1}, {'G', 20, 1}, {'C', 20, 2}, {'G', 10, 2}, {'F', 10}},
         "1,,10,20,2,,0\n3,,20,10,4,,0\n"},
        /* The trace starts inside a call. */
        {{{'G', 20, 1}, {'R', 20, 2, 10}, {'G', 10, 2}}, ""},
        {{{'C', 10, 1}, {'G', 20, 1}, {'L'}, {'R', 20, 9, 10}, {'G', 10, 9}}, "1,,10,20,2,,0\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        blob text = {0};
        blob bundle = {0};
        for (const binder_event *e = cases[i].events; e->what; e++) {
            const int ns = (int)(e - cases[i].events) + 1;
            if (e->what == 'L') {
                append(&text, "CPU:0 [LOST 4 EVENTS]\n");
                append(&bundle, "}\n10:1 1{1:0 3:1 ");
                continue;
            }
            append(&text, "app-%u [000] 0.%09d: %s\n", e->tid, ns, binder_payload(e));
            append(&bundle, "2{1:%d 2:%u %s} ", ns, e->tid, binder_message(e));
        }
        assert_rows(load_text(text.data), "binder_call", BINDER_COLUMNS, cases[i].rows);
        assert_rows(load_packets(formatted("10:1 1{1:0 %s}", bundle.data)), "binder_call",
                    BINDER_COLUMNS, cases[i].rows);
    }
}

static void a_window_keeps_the_calls_that_start_in_it(void **state)
{
    (void)state;
    write_text("graph.txt", " 1.000000 | 0) |  a() {\n 2.000000 | 0) |    b() {\n"
                            " 4.000000 | 0) 2.000 us |    }\n 5.000000 | 0) 4.000 us |  }\n");
    assert_string_equal(
        run("tracetab csv graph.txt -e function_call --abs-window 1.5:3").out,
        "start_ns,dur_ns,self_ns,tid,cpu,depth,func\n2000000000,2000,2000,,0,1,b\n");
}

static tt_status build_both(const tt_options *options, void *path)
{
    tt_trace *trace = NULL;
    const tt_table *table = NULL;
    tt_status status = tt_load(path, options, &trace, NULL);
    if (status == TT_OK)
        status = tt_trace_table(trace, "function_call", &table, NULL);
    if (status == TT_OK)
        status = tt_trace_table(trace, "binder_call", &table, NULL);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    write_text("both.txt", formatted("%s%s", event_line("1.0", 0, "funcgraph_entry: |  a() {"),
                                     event_line("2.0", 0, binder_payload(&(binder_event){'C'}))));
    fail_each_allocation(build_both, formatted("both.txt"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_are_paired_and_have_self_time),
        cmocka_unit_test(a_trace_dat_gives_the_same_calls),
        cmocka_unit_test(the_kernels_text_and_trace_cmds_agree_on_a_capture),
        cmocka_unit_test(binder_calls_are_joined_from_text_and_protobuf),
        cmocka_unit_test(a_window_keeps_the_calls_that_start_in_it),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
