/* Perfetto's track events. Field numbers are as in its TracePacket and TrackEvent messages. */
#include "support/proto.h"

#include <string.h>

#define THREAD "10:1 13:1 60{1:1 4{1:5 2:6 5'main'}} 59{11{11:1}}\n"

static const char slice_columns[] = "start_ns,dur_ns,track_id,depth,name,category";

typedef struct {
    const char *about;
    const char *packets;
    const char *table;
    const char *columns;
    const char *rows;
    const char *notes;
} example;

static const char resorted[] = "8:3000 10:1 41:1 60{1:1 4{1:5 2:1 5't1'}} 59{11{11:1 31:10}}\n"
                               "8:3000 10:1 60{1:10 5:1 8{1:1 4:1000 5:1}}\n"
                               "8:1000 10:1 13:2 11{22'cat1' 23'ev1' 9:1 12:1000}\n"
                               "8:1100 10:1 11{9:2 12:10}";

static const example slices[] = {
    {"events sort before their descriptors", resorted, "slice",
     "start_ns,dur_ns,name,category,thread_start_ns,thread_dur_ns",
     "1000,100,ev1,cat1,1000000,10000\n"},
    {"sequences interleave by time",
     THREAD "8:10 10:1 11{9:1 23'outer'}\n"
            "8:40 10:1 11{9:2}\n"
            "8:20 10:2 11{9:1 11:1 23'inner'}\n"
            "8:25 10:2 11{9:3 11:1 23'mark'}\n"
            "8:30 10:2 11{9:2 11:1}",
     "slice", slice_columns, "10,30,0,0,outer,\n20,10,0,1,inner,\n25,0,0,2,mark,\n"},
    {"an end closes the slice that it names",
     THREAD "8:10 10:1 11{9:1 23'a'}\n8:20 10:1 11{9:1 23'b'}\n8:30 10:1 11{9:2 23'a'}\n"
            "8:40 10:1 11{9:2 23'c'}",
     "slice", "name,dur_ns", "a,20\nb,\n", "1 slices that never end\n1 slice ends with no begin\n"},
    {"interned texts are a sequence's own, until it is cleared",
     "10:1 13:1 12{1{1:1 2'gfx'} 1{1:2 2'ui'} 2{1:1 2'draw'}}\n"
     "10:2 13:1 12{2{1:1 2'other'}}\n"
     "8:1 10:1 11{9:3 10:1 3:1 3:2 22'x'}\n8:2 10:2 11{9:3 10:1}\n8:3 10:1 11{9:3 10:1 3[2]}\n"
     "8:4 10:1 13:1 11{9:3 10:1}",
     "slice", "name,category", "draw,\"gfx,ui,x\"\nother,\ndraw,ui\n,\n",
     "1 texts left null, as their interned ids are unknown\n"},
    {"packets that need lost state are skipped",
     "8:1 10:1 13:2 11{9:3 23'early'}\n8:2 10:1 13:3 11{9:3 23'a'}\n"
     "8:3 10:1 13:2 42:1 11{9:3 23'lost'}\n8:4 10:1 11{9:3 23'b'}\n8:5 10:1 13:3 11{9:3 23'c'}",
     "slice", "name", "a\nb\nc\n", "2 packets skipped, as the state that they need was lost\n"},
    {"no time or no sequence", "10:1 11{9:3}\n8:1 11{9:3}\n8:-1 10:1 11{9:3}\n8:1 10:1 11{9:3}",
     "slice", "start_ns", "1\n", "3 events skipped, as they have no usable time or sequence\n"},
    {"an incremental clock in microseconds, chained through another",
     "10:9 6{1{1:3 2:1000} 1{1:6 2:5000}}\n"
     "10:1 13:1 59{58:64} 6{1{1:64 2:2 3:1 4:1000} 1{1:3 2:3000}}\n"
     "8:1 10:1 11{9:3}\n8:2 10:1 11{9:3}\n8:7 58:6 10:1 11{9:3}\n8:1 58:64 10:2 11{9:3}",
     "slice", "start_ns", "7\n8000\n10000\n",
     "1 events skipped, as they have no usable time or sequence\n"},
    {"the last snapshot at or before the time, else the first",
     "10:1 6{1{1:3 2:100} 1{1:6 2:1100}}\n10:1 6{1{1:3 2:200} 1{1:6 2:5200}}\n"
     "10:1 6{1{1:3 2:300} 1{1:6 2:9300}}\n"
     "8:50 58:3 10:1 11{9:3}\n8:199 58:3 10:1 11{9:3}\n8:200 58:3 10:1 11{9:3}\n"
     "8:301 58:3 10:1 11{9:3}",
     "slice", "start_ns", "1050\n1199\n5200\n9301\n"},
    {"another primary clock",
     "10:1 6{2:3 1{1:3 2:100} 1{1:6 2:1100}}\n8:150 10:1 11{9:3}\n8:1200 58:6 10:1 11{9:3}",
     "slice", "start_ns", "150\n200\n"},
    {"a clock with no snapshot", "8:5 58:1 10:1 11{9:3}", "slice", "start_ns", "5\n",
     "1 timestamps left on their own clock, as no snapshot aligns it\n"},
    {"legacy deltas and complete slices",
     "10:1 6{1{1:3 2:0} 1{1:6 2:0}}\n10:1 41:1 44{1:5 2:6 6:1000 7:50}\n"
     "10:1 11{1:10 2:1 23'x' 6{2:88 3:20 4:7}}\n10:1 11{1:5 2:2 23'b' 6{2:66}}\n"
     "10:1 11{16:1020 17:60 6{2:69}}\n10:1 11{1:15 23'after' 6{2:73}}",
     "slice", "start_ns,dur_ns,depth,name,thread_start_ns,thread_dur_ns",
     "1010000,20000,0,x,51000,7000\n1015000,5000,1,b,53000,7000\n1030000,0,0,after,,\n"},
    {"legacy async slices nest by id, and overlap on tracks of their own",
     THREAD
     "8:1 10:1 11{23'load' 22'net' 6{2:98 6:7}}\n8:2 10:1 11{23'load' 22'net' 6{2:98 6:8}}\n"
     "8:3 10:1 11{23'dns' 22'net' 6{2:98 6:7}}\n8:4 10:1 11{23'dns' 22'net' 6{2:101 6:7}}\n"
     "8:5 10:1 11{23'load' 22'net' 6{2:101 6:7}}\n8:7 10:1 11{23'load' 22'net' 6{2:101 6:8}}\n"
     "8:8 10:1 11{23'no id' 6{2:98}}",
     "slice", slice_columns, "1,4,1,0,load,net\n2,5,2,0,load,net\n3,1,1,1,dns,net\n",
     "1 async events skipped, as they have no id\n"},
    {"what is not decoded is counted",
     "10:1 38{}\n10:1 79:4 89{}\n10:1 2000{}\n8:1 10:1 11{6{2:79}}\n8:1 10:1 11{9:5}\n"
     "8:1 10:1 11{9:3 47:1 24{}}",
     "slice", "start_ns", "1\n",
     "1 packets not decoded: other\n1 packets not decoded: battery (field 38)\n"
     "1 legacy events not decoded: phase O\n1 packets not decoded: trace_uuid (field 89)\n"
     "1 track events not decoded: states and unknown types\n"
     "1 track events whose typed arguments are not decoded\n"
     "1 track events whose flows are not decoded\n"},
    {"markers and track events share a thread, and each ends its own",
     THREAD "8:10 10:1 11{9:1 23'event'}\n8:30 10:1 11{9:2}\n"
            "10:2 1{1:0 2{1:20 2:6 3{2'B|5|marker\n'}} 2{1:40 2:6 3{2'E|5\n'}}}",
     "slice", slice_columns, "10,20,0,0,event,\n20,20,0,1,marker,\n"},
};

static const example tracks[] = {
    {"a counter takes its thread's ids", resorted, "track", NULL,
     "id,name,kind,pid,tid,parent_id\n0,t1,thread,5,1,\n1,thread_time,counter,5,1,0\n"},
    {"the latest name wins",
     "8:3000 10:1 60{1:7 2'late'}\n8:2000 10:1 60{1:7 2'early'}\n8:4000 10:1 60{1:7}", "track",
     "name", "late\n"},
    {"an event before its descriptor, and a parent after its child",
     "8:1 10:1 11{9:3 11:3}\n10:1 60{1:3 5:2 10'child'}\n10:1 60{1:2 3{1:9 2'/bin/app' 2'-v'}}",
     "track", "name,kind,pid,parent_id", "child,custom,9,1\n/bin/app,process,9,\n"},
    {"undeclared and default tracks", "8:1 10:1 11{9:3 11:3}\n8:1 10:1 11{9:3}", "track",
     "name,kind,pid", ",custom,\nDefault Track,custom,\n"},
    {"a cycle of parents", "10:1 60{1:1 5:2}\n10:1 60{1:2 5:1}\n10:1 60{1:3 5:3}", "track",
     "id,parent_id", "0,\n1,0\n2,\n",
     "2 track parents ignored, as they form a cycle or lie too deep\n"},
    {"a contradicting descriptor", THREAD "10:1 60{1:1 4{1:5 2:7 5'other'}}", "track", "name,tid",
     "main,6\n", "1 track descriptors ignored, as they contradict an earlier one\n"},
    {"two uuids for one thread", THREAD "10:1 60{1:2 4{1:5 2:6}}", "track", "name", "main\n"},
    {"names from the process tree",
     "10:1 60{1:1 4{1:5 2:6}}\n10:1 2{1{1:5 3'com.app'} 2{1:6 2'render' 3:5}}", "track",
     "name,kind,parent_id", "render,thread,1\ncom.app,process,\n"},
    {"names from legacy metadata",
     THREAD "8:9 10:1 11{23'thread_name' 4{10'name' 6'ui'} 6{2:77}}\n"
            "8:9 10:1 11{23'process_name' 4{10'name' 6'app'} 6{2:77}}",
     "track", "name,kind", "ui,thread\napp,process\n"},
    {"a thread's track descriptor gives its sequence a pid, as Chromium expects",
     THREAD "8:9 10:1 11{11:0 23'thread_name' 4{10'name' 6'io'} 6{2:77 19:7}}", "track",
     "name,pid,tid", "main,5,6\nio,5,7\n"},
    {"legacy overrides and scopes",
     "10:1 44{1:5 2:6}\n8:1 10:1 11{6{2:73 19:7}}\n8:1 10:1 11{6{2:73 14:2}}\n"
     "8:1 10:1 11{6{2:73 14:1}}",
     "track", "kind,pid,tid", "thread,5,6\nthread,5,7\nprocess,5,\ncustom,,\n"},
};

static const example counters[] = {
    {"extra values add up", resorted, "counter", "ts_ns,track_id,value",
     "1000,1,1000000\n1100,1,1010000\n"},
    {"each sequence has a total, until it is cleared",
     "10:1 60{1:1 8{5:1}}\n8:1 10:1 11{9:4 11:1 30:5}\n8:2 10:2 11{9:4 11:1 30:7}\n"
     "8:3 10:1 11{9:4 11:1 30:-1}\n8:4 10:1 13:1 11{9:4 11:1 30:2}",
     "counter", "value", "5\n7\n4\n2\n"},
    {"doubles, exact integers, and time order",
     "10:1 60{1:1 8{4:2}}\n10:1 60{1:2 8{}}\n8:9 10:1 11{9:4 11:1 44:1.25}\n"
     "8:1 10:1 11{9:3 31[2 1] 12[9007199254740993 4] 45:2 46:0.5}",
     "counter", "ts_ns,track_id,value", "1,1,9007199254740993\n1,0,8\n1,1,0.5\n9,0,2.5\n"},
    {"no descriptor, no value, or more values than tracks",
     "8:1 10:1 11{9:4 11:1 30:5}\n10:1 60{1:1 8{}}\n8:1 10:1 11{9:4 11:1}\n"
     "8:1 10:1 11{9:3 31:1 12[1 2]}\n8:1 10:1 11{9:3 31[1 1 1 1 1 1 1 1 1] 12[1 1 1 1 1 1 1 1 1]}",
     "counter", "value", "",
     "4 events skipped, as a value or its counter's descriptor is missing\n"},
    {"a legacy counter", THREAD "8:1 10:1 11{23'heap' 4{10'value' 4:3} 4{10'free' 5:0.5} 6{2:67}}",
     "track", "name,kind,pid", "main,thread,5\nheap,counter,5\nheap free,counter,5\n"},
};

static const example annotations[] = {
    {"each kind of value",
     "10:1 13:1 12{3{1:1 2'n'} 29{1:1 2'text'}}\n"
     "8:1 10:1 11{9:3 4{1:1 17:1} 4{10'b' 2:1} 4{10'u' 3:-1} 4{10'i' 4:-1} 4{10'd' 5:0.5} "
     "4{10'p' 7:255} 4{10'none'}}",
     "slice_annotation", "key,value",
     "debug.n,text\ndebug.b,true\ndebug.u,18446744073709551615\ndebug.i,-1\ndebug.d,0.5\n"
     "debug.p,0xff\ndebug.none,\n"},
    {"both kinds of nesting",
     "8:1 10:1 11{9:3 4{10'a' 11{10'b' 12{4:1} 12{6'x'}} 11{10'c' 4:2}} "
     "4{10'old' 8{1:1 2'k' 2'l' 3{5:3} 3{1:2 4{8'y'}}}}}",
     "slice_annotation", "key,value",
     "debug.a.b[0],1\ndebug.a.b[1],x\ndebug.a.c,2\ndebug.old.k,3\ndebug.old.l[0],y\n"},
    {"an end's go to its slice",
     "8:1 10:1 11{9:1}\n8:2 10:1 11{9:3 4{10'b' 4:2}}\n8:3 10:1 11{9:2 4{10'a' 4:1}}",
     "slice_annotation", "slice_row,start_ns,depth,key", "0,1,0,debug.a\n1,2,1,debug.b\n"},
};

static void check(const example *examples, size_t count)
{
    for (const example *e = examples; e < examples + count; e++) {
        tt_trace *trace = load_packets(e->packets);
        const char *rows = table_csv(table_of(trace, e->table), e->columns);
        const char *notes = notes_text(trace);
        tt_trace_free(trace);
        if (strcmp(rows, e->rows) != 0 || strcmp(notes, e->notes ? e->notes : "") != 0)
            fail_msg("%s:\n%s%s", e->about, rows, notes);
    }
}

static void slices_are_paired(void **state)
{
    (void)state;
    check(slices, sizeof slices / sizeof *slices);
}

static void tracks_are_described(void **state)
{
    (void)state;
    check(tracks, sizeof tracks / sizeof *tracks);
}

static void counters_are_scaled_and_summed(void **state)
{
    (void)state;
    check(counters, sizeof counters / sizeof *counters);
}

static void annotations_are_flattened(void **state)
{
    (void)state;
    check(annotations, sizeof annotations / sizeof *annotations);
}

static void nesting_is_bounded(void **state)
{
    (void)state;
    blob line = {0};
    append(&line, "8:1 10:1 11{9:3 4{10'a' ");
    for (int depth = 0; depth < 2 * 200; depth++)
        append(&line, depth < 200 ? "12{" : "}");
    append(&line, "} 4{10'b' 4:1}}");
    tt_trace *trace = load_packets(line.data);
    assert_string_equal(table_csv(table_of(trace, "slice_annotation"), "key"), "debug.b\n");
    assert_contains(notes_text(trace), "1 annotations and categories skipped");
    tt_trace_free(trace);
}

static void track_events_enter_the_summary(void **state)
{
    (void)state;
    tt_trace *trace = load_packets(resorted);
    const tt_summary *summary = tt_trace_summary(trace);
    assert_int_equal(summary->events, 2);
    assert_int_equal(summary->start_ns, 1000);
    assert_int_equal(summary->end_ns, 1100);
    tt_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_are_paired),
        cmocka_unit_test(tracks_are_described),
        cmocka_unit_test(counters_are_scaled_and_summed),
        cmocka_unit_test(annotations_are_flattened),
        cmocka_unit_test(nesting_is_bounded),
        cmocka_unit_test(track_events_enter_the_summary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
