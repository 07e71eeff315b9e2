/* Slices, counters and tracks from atrace markers, and the structures beneath them. */
#include "support/proto.h"

#include "base/id_map.h"
#include "table/log.h"

#include <stdlib.h>
#include <string.h>

/* Each line is a thread id, a blank and a marker. They are a nanosecond apart, from 1. */
static char *marker_trace(const char *lines)
{
    blob text = {0};
    for (int ns = 1; *lines; ns++) {
        char *marker = NULL;
        const long tid = strtol(lines, &marker, 10);
        const int len = (int)strcspn(++marker, "\n");
        append(&text, "  task%ld-%ld [000] 0.%09d: tracing_mark_write: %.*s\n", tid, tid, ns, len,
               marker);
        lines = marker + len + (marker[len] != '\0');
    }
    return text.data;
}

static void markers_become_slices(void **state)
{
    static const struct {
        const char *markers;
        const char *rows;
        const char *notes;
    } cases[] = {
        {"7 B|7|frame\n8 B|7|other\n7 B|7|draw\n7 I|7|tick\n7 E|7\n8 E|7|other\n7 E",
         "1,6,0,0,frame\n2,4,1,0,other\n3,2,0,1,draw\n4,0,0,2,tick\n"},
        {"7 E\n7 B|7|a\n8 E", "2,,0,0,a\n",
         "1 slices that never end\n2 slice ends with no begin\n"},
        {"7 B|7|a|b|c\n7 E|\n7 B|7|007|010\n7 E", "1,1,0,0,a|b|c\n3,1,0,0,007|010\n"},
        {"7 S|7|load|1\n7 S|7|load|2\n8 F|7|load|1\n7 S|7|load|-3\n7 F|7|load|2|extra\n7 "
         "F|7|load|-3",
         "1,2,0,0,load\n2,3,1,0,load\n4,2,0,0,load\n"},
        {"7 S|7|load|1\n7 F|9|load|1\n7 F|7|save|1\n7 F|7|load|2\n7 F|7|load|1", "1,4,0,0,load\n",
         "3 slice ends with no begin\n"},
        {"7 G|7|net|get|1\n7 N|7|net|ping\n7 H|7|net|1\n7 G|7|net|put|2\n7 H|7|net|put|2\n"
         "7 T|7|net|old|3\n7 U|7|net|old|3",
         "1,2,0,0,get\n2,0,1,0,ping\n4,1,0,0,put\n6,1,0,0,old\n"},
        {"7 B|7|H:draw \n7 S|7|H:open app 10\n7 E|7|\n7 F|7|H:open app 10",
         "1,2,0,0,H:draw\n2,2,1,0,H:open app\n"},
        {"7 B|7|H:draw|M62|user=root\n7 S|7|H:a 1|428|M62\n7 E|7|M62\n7 F|7|H:a 1|428|M62",
         "1,2,0,0,H:draw\n2,2,1,0,H:a 1\n"},
        {"7 S|7|load|0\n7 S|7|load|0\n7 F|7|load|0", "1,2,0,0,load\n",
         "1 async begins ignored, as their slice was open\n"},
        {"7 B|7|a|args\n7 B|7|42\n7 E|7|a\n7 E|7|42", "1,2,0,0,a|args\n2,2,0,1,42\n"},
        /* A driver's end with no begin, inside its own slice and inside an app's. */
        {"7 B|7|commit\n7 E|7|power_on\n7 B|7|inner\n7 E|7|inner\n7 E|7|commit",
         "1,4,0,0,commit\n3,1,0,1,inner\n", "1 slice ends with no begin\n"},
        {"7 B|7|ioctl\n7 E|7|power_on\n7 E|7", "1,2,0,0,ioctl\n", "1 slice ends with no begin\n"},
        {"7 B|7|plane_1\n7 E|7|plane_2\n7 E|7", "1,2,0,0,plane_1\n",
         "1 slice ends with no begin\n"},
        /* Misspelt ends, which show by their look, or as the slice begins again or its parent ends.
         */
        {"7 B|7|commit\n7 E|7|comit\n7 B|7|next\n7 E|7|next", "1,1,0,0,commit\n3,1,0,0,next\n",
         "1 slices closed by an end that gives another name\n"},
        {"7 B|7|ioctl\n7 B|7|commit\n7 E|7|comit\n7 E|7", "1,3,0,0,ioctl\n2,1,0,1,commit\n",
         "1 slices closed by an end that gives another name\n"},
        {"7 B|7|flush\n7 E|7|done\n7 B|7|flush\n7 E|7|done\n7 I|7|last",
         "1,1,0,0,flush\n3,,0,0,flush\n5,0,0,0,last\n",
         "1 slices that never end\n1 slice ends with no begin\n"
         "1 slices closed by an end that gives another name\n"},
        {"7 B|7|outer\n7 B|7|flush\n7 E|7|done\n7 I|7|tick\n7 E|7|outer",
         "1,4,0,0,outer\n2,1,0,1,flush\n4,0,0,1,tick\n",
         "1 slices closed by an end that gives another name\n"},
        {"7 S|7|load\n7 C|7|depth|many\n7 B|x|a\n7 Before\n7 End", "",
         "3 markers that lack a part\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *trace = load_text(marker_trace(cases[i].markers));
        assert_string_equal(
            table_csv(table_of(trace, "slice"), "start_ns,dur_ns,track_id,depth,name"),
            cases[i].rows);
        assert_string_equal(notes_text(trace), cases[i].notes ? cases[i].notes : "");
        tt_trace_free(trace);
    }
}

static void counters_and_names_come_from_markers(void **state)
{
    (void)state;
    tt_trace *trace = load_text(marker_trace("8 C|7|depth|-3\n8 C|9|depth|2.5|gfx\n8 C|7|H:used "
                                             "bytes 40\n8 I|7|tick\n7 hello\n8 C|7|depth|4"));
    assert_string_equal(table_csv(table_of(trace, "counter"), "ts_ns,track_id,value"),
                        "1,0,-3\n2,1,2.5\n3,2,40\n6,0,4\n");
    assert_int_equal(tt_table_column_type(table_of(trace, "counter"), 2), TT_TYPE_REAL);
    assert_string_equal(table_csv(table_of(trace, "track"), "name,kind,pid,tid,parent_id"),
                        "depth,counter,7,,4\ndepth,counter,9,,\nH:used bytes,counter,7,,4\n"
                        "task8,thread,7,8,4\ntask7,process,7,,\n");
    tt_trace_free(trace);
}

static void a_window_keeps_whole_slices_that_start_in_it(void **state)
{
    (void)state;
    const char *text =
        marker_trace("7 B|7|a\n7 C|7|n|1\n7 B|7|b\n7 C|7|n|2\n7 E\n7 B|7|c\n7 E\n7 E");
    const tt_options options = {.size = sizeof options, .abs_window = {true, true, 3, 4}};
    tt_trace *trace = load_bytes(text, strlen(text), &options);
    assert_string_equal(table_csv(table_of(trace, "slice"), "name,dur_ns,depth,id,parent_id"),
                        "b,2,1,1,0\n");
    assert_string_equal(table_csv(table_of(trace, "counter"), "value"), "2\n");
    assert_string_equal(notes_text(trace), "");
    tt_trace_free(trace);
}

static void a_loaded_trace_gives_any_window(void **state)
{
    (void)state;
    tt_trace *trace =
        load_text(marker_trace("7 B|7|a\n7 C|7|n|1\n7 B|7|b\n7 C|7|n|2\n7 E\n7 E\n7 E"));
    static const struct {
        tt_window window;
        const char *slices;
        const char *samples;
        const char *notes;
    } cases[] = {
        {{true, true, 3, 4}, "b,2,1\n", "2\n", ""},
        {{true, true, 1, 2}, "a,5,0\n", "1\n", ""},
        {{true, true, 3, 7}, "b,2,1\n", "2\n", "1 slice ends with no begin\n"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *part = NULL;
        tt_error err;
        assert_ok(tt_trace_window(trace, NULL, &cases[i].window, &part, &err), &err);
        assert_string_equal(table_csv(table_of(part, "slice"), "name,dur_ns,depth"),
                            cases[i].slices);
        assert_string_equal(table_csv(table_of(part, "counter"), "value"), cases[i].samples);
        assert_string_equal(table_csv(table_of(part, "track"), "name"), "task7\nn\ntask7\n");
        assert_string_equal(notes_text(part), cases[i].notes);
        tt_trace_free(part);
    }
    assert_string_equal(table_csv(table_of(trace, "slice"), "name"), "a\nb\n");
    tt_trace_free(trace);
}

static void a_new_threads_markers_join_its_track_events(void **state)
{
    (void)state;
    tt_trace *trace = load_packets("10:1 60{1:1 4{1:5 2:6 5'worker'}}\n8:20 10:1 11{9:3 11:1}\n"
                                   "10:2 1{2{1:10 2:5 235{1:6 2'app'}} 2{1:30 2:6 3{2'I|5|a'}}}");
    assert_string_equal(table_csv(table_of(trace, "slice"), "track_id"), "0\n0\n");
    tt_trace_free(trace);
}

static void slices_name_their_parents(void **state)
{
    (void)state;
    tt_trace *trace = load_text(
        marker_trace("7 B|7|a\n8 B|7|b\n7 B|7|c\n7 I|7|d\n7 E\n7 B|7|e\n7 E\n7 E\n7 I|7|f"));
    assert_string_equal(table_csv(table_of(trace, "slice"), "name,id,parent_id"),
                        "a,0,\nb,1,\nc,2,0\nd,3,2\ne,4,0\nf,5,\n");
    tt_trace_free(trace);
}

static void a_reused_id_gets_a_track_of_its_own(void **state)
{
    (void)state;
    tt_trace *trace = load_text(
        "old-8 [000] 1.000000: tracing_mark_write: B|7|a\n"
        "old-8 [000] 2.000000: sched_process_exit: comm=old pid=8 prio=120\n"
        "app-7 [000] 3.000000: sched_process_fork: comm=app pid=7 child_comm=app child_pid=8\n"
        "new-8 [000] 4.000000: tracing_mark_write: B|7|b\n"
        "new-8 [000] 5.000000: tracing_mark_write: E\n");
    assert_string_equal(table_csv(table_of(trace, "slice"), "name,track_id,depth,dur_ns"),
                        "a,0,0,\nb,1,0,1000000000\n");
    tt_trace_free(trace);
}

static void markers_may_be_print_events(void **state)
{
    (void)state;
    write_text("print.txt",
               formatted("%s%s", event_line("1.000000", 0, "print: 0xffffff8008123450s: B|7|a"),
                         event_line("2.000000", 0, "print: tracing_mark_write: E")));
    assert_string_equal(run("tracetab csv print.txt -e slice -c name,dur_ns").out,
                        "name,dur_ns\na,1000000000\n");
}

static tt_status build_tables(const tt_options *options, void *path)
{
    tt_trace *trace = NULL;
    const tt_table *table = NULL;
    tt_status status = tt_load(path, options, &trace, NULL);
    if (status == TT_OK)
        status = tt_trace_table(trace, "counter", &table, NULL);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    write_text("markers.txt", marker_trace("7 B|7|a\n7 S|7|b|1\n7 C|7|c|1\n7 F|7|b|1"));
    fail_each_allocation(build_tables, formatted("markers.txt"));
}

static void an_id_map_agrees_with_an_array(void **state)
{
    (void)state;
    const tt_allocator alloc = {0};
    tt_id_map map = {0};
    bool present[200] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 20000; step++) {
        const uint64_t id = random_below(&seed, 200);
        assert_ptr_equal(tt_id_map_find(&map, id << 40), present[id] ? &present[id] : NULL);
        present[id] = random_below(&seed, 2);
        if (present[id])
            assert_true(tt_id_map_set(&map, &alloc, id << 40, &present[id]));
        else
            tt_id_map_remove(&map, id << 40);
    }
    tt_id_map_free(&map, &alloc);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markers_become_slices),
        cmocka_unit_test(counters_and_names_come_from_markers),
        cmocka_unit_test(a_window_keeps_whole_slices_that_start_in_it),
        cmocka_unit_test(a_loaded_trace_gives_any_window),
        cmocka_unit_test(a_new_threads_markers_join_its_track_events),
        cmocka_unit_test(slices_name_their_parents),
        cmocka_unit_test(a_reused_id_gets_a_track_of_its_own),
        cmocka_unit_test(markers_may_be_print_events),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(an_id_map_agrees_with_an_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
