/* Perfetto's frame timeline, Android's log and polled memory. */
#include "support/proto.h"

static const char frames[] = "8:10 10:1 76{3{1:1 2:70 4:5 5'main'}}\n8:26 10:1 76{5{1:1}}\n"
                             "8:10 10:1 76{3{1:2 2:70 4:6 5'bar'}}\n8:18 10:1 76{5{1:2}}\n"
                             "8:11 10:1 76{4{1:3 2:70 4:5 5'main' 9:192}}\n8:41 10:1 76{5{1:3}}\n"
                             "8:19 10:1 76{5{1:4}}\n8:12 10:1 76{4{1:4 2:70 4:6 5'bar' 9:1}}\n"
                             "8:13 10:1 76{2{1:5 2:71 3:2 7:64}}\n8:20 10:1 76{5{1:5}}\n"
                             "8:50 10:1 76{4{1:6 2:72 4:5 5'main' 9:1048576}}";

static const char log_lines[] =
    "10:1 6{1{1:1 2:5000} 1{1:6 2:100}}\n"
    "10:2 39{1{2:5 3:6 5:5030 6'Input' 7:6 8'late, \"very\"\n'} 1{2:5 3:5 5:5010 6'gc' 7:4 "
    "8'007'}}\n"
    "10:2 39{1{2:9 3:9 5:5020 6'am_kill' 9{1'pid' 2:-7} 9{1'why' 4'idle'}} 1{5:1 8'before boot'}}";

static const char memory[] = "8:10 10:1 9{1{1:5 2:100 3:4 10:-900} 1{1:6 3:8}}\n"
                             "8:20 10:2 7{1{1:3 2:2} 1{1:99 2:1} 2{1:1 2:1}}\n"
                             "8:30 10:1 9{1{1:5 3:6}}";

static void frames_pair_by_cookie_and_token(void **state)
{
    (void)state;
    tt_trace *trace = load_packets(frames);
    assert_string_equal(table_csv(table_of(trace, "frame"), NULL),
                        "start_ns,dur_ns,expected_dur_ns,pid,layer,token,jank,app_missed\n"
                        "11,30,16,5,main,70,\"app missed deadline, buffer stuffing\",1\n"
                        "12,7,8,6,bar,70,none,0\n50,,,5,main,72,cause 1048576,0\n");
    tt_trace_free(trace);
}

static void the_log_is_on_the_traces_clock(void **state)
{
    (void)state;
    tt_trace *trace = load_packets(log_lines);
    assert_string_equal(
        table_csv(table_of(trace, "android_log"), NULL),
        "ts_ns,pid,tid,prio,tag,message\n110,5,5,4,gc,007\n"
        "120,9,9,,am_kill,pid=-7 why=idle\n130,5,6,6,Input,\"late, \"\"very\"\"\"\n");
    assert_contains(notes_text(trace), "1 events skipped, as they have no usable time");
    tt_trace_free(trace);
}

static void memory_is_counted_in_bytes(void **state)
{
    (void)state;
    tt_trace *trace = load_packets(memory);
    assert_string_equal(table_csv(table_of(trace, "counter"), "ts_ns,track_id,value"),
                        "10,0,102400\n10,1,4096\n10,2,-900\n10,3,8192\n20,4,2048\n20,5,1024\n"
                        "30,1,6144\n");
    assert_string_equal(table_csv(table_of(trace, "track"), "name,pid"),
                        "mem.virt,5\nmem.rss,5\noom_score_adj,5\nmem.rss,6\nMemAvailable,\n"
                        "meminfo_99,\n");
    assert_int_equal(tt_trace_summary(trace)->end_ns, 30);
    tt_trace_free(trace);
}

static void they_neither_stretch_a_trace_nor_escape_its_window(void **state)
{
    (void)state;
    const blob bytes =
        packets(formatted("%s\n%s\n10:3 1{2{1:40 13{}} 2{1:125 13{}}}", frames, log_lines));
    const tt_options options = {.size = sizeof options, .abs_window = {true, true, 45, 115}};
    tt_trace *trace = load_bytes(bytes.data, bytes.len, &options);
    assert_int_equal(tt_trace_summary(trace)->start_ns, 40);
    assert_int_equal(tt_trace_summary(trace)->end_ns, 125);
    assert_string_equal(table_csv(table_of(trace, "frame"), "token"), "72\n");
    assert_string_equal(table_csv(table_of(trace, "android_log"), "tag"), "gc\n");
    tt_trace_free(trace);
}

static void only_info_tells_of_packets_that_no_table_needs(void **state)
{
    (void)state;
    const blob bytes = packets(formatted("%s\n10:1 38{}", frames));
    write_file("frames.pftrace", bytes.data, bytes.len);
    assert_string_equal(run("tracetab csv frames.pftrace -e frame").err, "");
    assert_contains(run("tracetab info frames.pftrace").out, "battery");
}

static tt_status load(const tt_options *options, void *path)
{
    tt_trace *trace = NULL;
    const tt_status status = tt_load(path, options, &trace, NULL);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    const blob bytes = packets(formatted("%s\n%s\n%s", frames, log_lines, memory));
    write_file("android.pftrace", bytes.data, bytes.len);
    fail_each_allocation(load, formatted("android.pftrace"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_pair_by_cookie_and_token),
        cmocka_unit_test(the_log_is_on_the_traces_clock),
        cmocka_unit_test(memory_is_counted_in_bytes),
        cmocka_unit_test(they_neither_stretch_a_trace_nor_escape_its_window),
        cmocka_unit_test(only_info_tells_of_packets_that_no_table_needs),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
