/* What Perfetto lost, and events that belong to another recording or machine. */
#include "support/proto.h"

#include <string.h>

/* Kernel events, as fields of a bundle. */
static char *wake(int ns)
{
    return formatted("2{1:%d 2:0 20{1'mixer' 2:20 3:120 5:0}}", ns);
}

static char *run_mixer(int ns)
{
    return formatted("2{1:%d 2:0 4{1'idle' 2:0 3:120 4:0 5'mixer' 6:20 7:120}}", ns);
}

static char *mark(int ns, const char *text)
{
    return formatted("2{1:%d 2:20 3{2'%s'}}", ns, text);
}

static void losses_name_their_cpu_and_their_time(void **state)
{
    static const struct {
        const char *about;
        const char *packets;
        const char *rows;
    } cases[] = {
        {"bundles that follow on", "10:1 1{10:0 2{1:5 13{}}}\n10:1 1{10:5 2{1:9 13{}}}", ""},
        {"a bundle is missing", "10:1 1{10:0 2{1:5 13{}}}\n10:1 1{10:7 2{1:9 13{}}}",
         "0,,5,7,Perfetto\n"},
        {"compact columns end a bundle",
         "10:1 1{10:0 2{1:5 13{}} 4{5'a' 1[4 3] 2[0 0] 3[7 7] 4[1 1] 6[0 0]}}\n"
         "10:1 1{10:7 2{1:9 13{}}}",
         ""},
        {"the dropped packet was another CPU's",
         "10:1 1{1:0 10:0 2{1:5 13{}}}\n10:1 1{1:1 10:0 2{1:5 13{}}}\n"
         "10:1 42:1 1{1:0 10:5 2{1:9 13{}}}\n10:1 1{1:1 10:8 2{1:9 13{}}}",
         "1,,5,8,Perfetto\n"},
        {"an old recorder does not say whose it was",
         "10:1 1{1:0 2{1:5 13{}}}\n10:1 1{1:1 2{1:6 13{}}}\n10:1 42:1 1{1:0 2{1:9 13{}}}",
         "0,,5,9,Perfetto\n1,,6,9,Perfetto\n"},
        {"an event that was read may not have been written",
         "10:1 1{9:0 2{1:5 13{}}}\n10:1 1{9:7 2{1:9 13{}}}", ""},
        {"a drop after the last bundle", "10:1 1{2{1:5 13{}}}\n10:1 42:1 34{}", "0,,5,,Perfetto\n"},
        {"one CPU starts late", "10:1 1{1:0 10:4 2{1:5 13{}}}\n10:1 1{1:1 10:50 2{1:60 13{}}}",
         "1,,,50,Perfetto\n"},
        {"likewise, by the buffer's statistics alone",
         "10:1 1{1:0 2{1:5 13{}}}\n10:1 1{1:1 2{1:60 13{}}}\n10:2 35{1{3:9}}",
         ",,,,Perfetto\n1,,,60,Perfetto\n"},
        {"a full buffer ends one CPU early",
         "10:1 1{1:0 2{1:5 13{}}}\n10:1 1{1:1 2{1:60 13{}}}\n10:2 35{1{18:9}}",
         ",,,,Perfetto\n0,,5,,Perfetto\n"},
        {"the kernel's loss waits for an event",
         "10:1 1{2{1:5 13{}}}\n10:1 1{3:1}\n10:1 1{2{1:9 13{}}}", "0,,,9,kernel\n"},
        {"a writer of track events", "8:3 10:1 11{9:3}\n8:8 10:1 42:1 11{9:3}", ",,3,8,Perfetto\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *trace = load_packets(cases[i].packets);
        const char *rows = table_csv(table_of(trace, "_lost"), "cpu,count,since_ns,ts_ns,buffer");
        if (strcmp(rows, cases[i].rows) != 0)
            fail_msg("%s:\n%s", cases[i].about, rows);
        tt_trace_free(trace);
    }
}

static void nothing_spans_a_missing_bundle(void **state)
{
    (void)state;
    for (int previous_end = 20; previous_end <= 21; previous_end++) {
        tt_trace *trace = load_packets(formatted("10:1 1{10:0 %s %s %s}\n10:1 1{10:%d %s %s %s}",
                                                 mark(10, "B|20|mix"), mark(11, "S|20|load|1"),
                                                 wake(20), previous_end, run_mixer(30),
                                                 mark(40, "E|20"), mark(41, "F|20|load|1")));
        const bool whole = previous_end == 20;
        assert_string_equal(table_csv(table_of(trace, "sched_latency"), "latency_ns"),
                            whole ? "10\n" : "");
        assert_string_equal(table_csv(table_of(trace, "slice"), "name,dur_ns"),
                            whole ? "mix,30\nload,30\n" : "mix,\nload,\n");
        tt_trace_free(trace);
    }
}

static void a_thread_that_stays_in_sight_keeps_its_slices(void **state)
{
    (void)state;
    tt_trace *trace = load_packets(
        formatted("10:1 1{1:0 10:0 %s %s %s %s %s %s %s %s}\n10:1 1{1:1 10:50 2{1:60 13{}}}",
                  run_mixer(5), mark(10, "B|20|stays"), mark(12, "E|20"), mark(14, "B|20|leaves"),
                  run_mixer(16), mark(18, "E|20"), mark(70, "B|20|later"), mark(75, "E|20")));
    assert_string_equal(table_csv(table_of(trace, "slice"), "name,dur_ns,depth"),
                        "stays,2,0\nleaves,,0\nlater,5,0\n");
    assert_contains(notes_text(trace), "1 slices left with no end, as events were lost");
    tt_trace_free(trace);
}

static void a_writers_loss_cuts_its_own_slices_alone(void **state)
{
    (void)state;
    tt_trace *trace = load_packets(formatted("8:10 10:1 11{9:1 11:1 23'cut'}\n"
                                             "8:11 10:2 11{9:1 11:2 23'other'}\n"
                                             "8:20 10:1 42:1 11{9:1 11:1 23'next'}\n"
                                             "8:22 10:1 11{9:2 11:1}\n8:25 10:1 11{9:2 11:1}\n"
                                             "8:31 10:2 11{9:2 11:2}\n10:3 1{%s %s}",
                                             wake(15), run_mixer(19)));
    assert_string_equal(table_csv(table_of(trace, "slice"), "name,dur_ns,depth"),
                        "cut,,0\nother,20,0\nnext,2,0\n");
    assert_string_equal(table_csv(table_of(trace, "sched_latency"), "latency_ns"), "4\n");
    tt_trace_free(trace);
}

static void an_earlier_recording_is_in_tables_but_not_in_analyses(void **state)
{
    (void)state;
    const char *packets = formatted("8:100 10:9 69{2:1}\n10:1 1{%s %s %s %s}", mark(10, "B|20|old"),
                                    mark(20, "E|20"), mark(110, "B|20|new"), mark(130, "E|20"));
    tt_trace *trace = load_packets(packets);
    assert_int_equal(tt_table_rows(table_of(trace, "tracing_mark_write")), 4);
    assert_string_equal(table_csv(table_of(trace, "slice"), "name,dur_ns"), "new,20\n");
    assert_contains(notes_text(trace), "1 CPUs with events from before tracing began");
    tt_trace_free(trace);

    trace = load_packets(formatted("%s\n10:1 34{8:1}", packets)); /* preserve_ftrace_buffer */
    assert_string_equal(table_csv(table_of(trace, "slice"), "name"), "old\nnew\n");
    tt_trace_free(trace);
}

static void another_machine_is_counted_and_left_out(void **state)
{
    (void)state;
    tt_trace *trace =
        load_packets(formatted("10:1 1{%s %s}\n10:2 98:4 1{%s}\n10:2 98:4 2{2{1:20 3:99}}",
                               run_mixer(5), mark(6, "I|20|here"), run_mixer(7)));
    assert_string_equal(table_csv(table_of(trace, "sched_switch"), "__ts_ns"), "5\n");
    assert_string_equal(table_csv(table_of(trace, "track"), "pid"), "20\n20\n");
    assert_string_equal(notes_text(trace), "2 packets skipped, as they are of another machine\n");
    tt_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(losses_name_their_cpu_and_their_time),
        cmocka_unit_test(nothing_spans_a_missing_bundle),
        cmocka_unit_test(a_thread_that_stays_in_sight_keeps_its_slices),
        cmocka_unit_test(a_writers_loss_cuts_its_own_slices_alone),
        cmocka_unit_test(an_earlier_recording_is_in_tables_but_not_in_analyses),
        cmocka_unit_test(another_machine_is_counted_and_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
