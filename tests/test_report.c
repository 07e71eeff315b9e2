/* The data in the page. test_report_page.sh has a browser draw it. */
#include "support/support.h"

#include <json-c/json.h>
#include <string.h>
#include <tracetab/report.h>

enum {
    PIECE_SIZE = 5,
};

static void add_event(blob *text, uint64_t us, unsigned cpu)
{
    append(text, "app-7 [%03u] .... %u.%06u: ", cpu, (unsigned)(1 + us / 1000000),
           (unsigned)(us % 1000000));
}

static void add_wakeup(blob *text, uint64_t us, unsigned cpu, const char *name, unsigned tid)
{
    add_event(text, us, cpu);
    append(text, "sched_wakeup: comm=%s pid=%u prio=120 target_cpu=%03u\n", name, tid, cpu);
}

static void add_switch(blob *text, uint64_t us, unsigned cpu, const char *prev, unsigned prev_tid,
                       const char *state, const char *next, unsigned next_tid)
{
    add_event(text, us, cpu);
    append(text,
           "sched_switch: prev_comm=%s prev_pid=%u prev_prio=120 prev_state=%s ==> "
           "next_comm=%s next_pid=%u next_prio=120\n",
           prev, prev_tid, state, next, next_tid);
}

static void add_marker(blob *text, uint64_t us, const char *marker)
{
    add_event(text, us, 0);
    append(text, "tracing_mark_write: %s\n", marker);
}

/* The task is woken at us, runs after waiting, and gives way to the idle task 1 µs later. */
static void add_wait_of(blob *text, uint64_t us, unsigned cpu, const char *name, unsigned tid,
                        unsigned wait_us)
{
    add_wakeup(text, us, cpu, name, tid);
    add_switch(text, us + wait_us, cpu, "swapper", 0, "R", name, tid);
    add_switch(text, us + wait_us + 1, cpu, name, tid, "S", "swapper", 0);
}

static void add_wait(blob *text, uint64_t us, unsigned cpu, const char *name, unsigned wait_us)
{
    add_wait_of(text, us, cpu, name, 5, wait_us);
}

static blob page_of(const char *text)
{
    tt_trace *trace = load_text(text);
    tt_error err;
    assert_ok(tt_write_report(trace, NULL, "report.html", &err), &err);
    tt_trace_free(trace);
    return read_file("report.html");
}

/* Free the result with json_object_put(). */
static json_object *data_in(blob page)
{
    const char *start = strstr(page.data, "application/json\">");
    assert_non_null(start);
    start += strlen("application/json\">");
    const size_t len = strcspn(start, "<");
    assert_memory_equal(start + len, "</script>", strlen("</script>"));
    json_object *data = json_tokener_parse(formatted("%.*s", (int)len, start));
    assert_non_null(data);
    return data;
}

static json_object *member(json_object *data, const char *pointer)
{
    json_object *found = NULL;
    if (json_pointer_get(data, pointer, &found) != 0)
        fail_msg("no %s", pointer);
    return found;
}

static const char *member_text(json_object *data, const char *pointer)
{
    return json_object_to_json_string_ext(member(data, pointer), JSON_C_TO_STRING_NOSLASHESCAPE);
}

static int64_t number_at(json_object *list, size_t index)
{
    return json_object_get_int64(json_object_array_get_idx(list, index));
}

static void a_short_trace_is_exact(void **state)
{
    static const char *const cases[][2] = {
        {"/start", "\"1000000000\""},
        {"/length", "1000000"},
        {"/latency/max", "250000"},
        {"/tables/0", "{\"name\":\"sched_switch\",\"rows\":2}"},
        {"/_unparsed/rows/0/text", "\"<!-- \\\\x1b\""},
        {"/_lost/rows/0/count", "\"9\""},
        {"/timeline/names", "[\"</script><b>\"]"},
        {"/wakeups/points", "[[250000,250000,0,5,120,0,0,1,-1,250000]]"},
        {"/timeline/run/0/pieces", "[0,250000,0,-1,0,0,1000,1000,0,5,0,749000,0,-1,0]"},
        {"/timeline/frequency", "[{\"owner\":1,\"pieces\":[300000,700000,533000,533000,533000]}]"},
        {"/timeline/idle/0/pieces", "[400000,600000,1000,2,0]"},
        {"/timeline/lost", "[{\"owner\":2,\"pieces\":[0,1000000,1000,-1,0]}]"},
        {"/timeline/temperature",
         "[{\"owner\":\"cls0\",\"pieces\":[1000000,0,65000,65000,65000]}]"},
    };
    (void)state;
    blob text = {0};
    add_wait(&text, 0, 0, "</script><b>", 250);
    append(&text, "%s%s<!-- \x1b\nCPU:2 [LOST 9 EVENTS]\n%s",
           event_line("1.000300", 0, "cpu_frequency: state=533000 cpu_id=1"),
           event_line("1.000400", 0, "cpu_idle: state=2 cpu_id=0"),
           event_line("1.001000", 2,
                      "thermal_temperature: thermal_zone=cls0 id=0 temp_prev=1 temp=65000"));
    json_object *data = data_in(page_of(text.data));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(member_text(data, cases[i][0]), cases[i][1]);
    json_object_put(data);
}

static void a_window_narrows_the_counts(void **state)
{
    (void)state;
    blob text = {0};
    for (uint64_t us = 0; us < 1000; us += 100) {
        add_wait(&text, us, 0, "app", 5);
        add_event(&text, us + 50, 0);
        append(&text, "my_event: a=1\n");
    }
    write_text("trace.txt", text.data);
    assert_int_equal(run("tracetab report trace.txt --window 0.0002:0.00049 -o part.html").status,
                     0);
    json_object *data = data_in(read_file("part.html"));
    assert_string_equal(member_text(data, "/start"), "\"1000200000\"");
    assert_string_equal(member_text(data, "/tables/1"), "{\"name\":\"my_event\",\"rows\":3}");
    assert_string_equal(member_text(data, "/latency/count"), "3");
    json_object_put(data);
}

static void a_stray_event_does_not_stretch_the_axis(void **state)
{
    (void)state;
    blob text = {0};
    append(&text, "%s",
           event_line("0.000000", 0, "tracing_mark_write: trace_event_clock_sync: parent_ts=0"));
    for (uint64_t us = 0; us < 1000; us += 10)
        add_wait(&text, us, 0, "app", 5);
    append(&text, "%s", event_line("9.000000", 0, "cpu_idle: state=1 cpu_id=0"));
    json_object *data = data_in(page_of(text.data));
    assert_string_equal(member_text(data, "/start"), "\"1000000000\"");
    assert_string_equal(member_text(data, "/length"), "996000");
    assert_string_equal(member_text(data, "/timeline/strays"), "2");
    assert_string_equal(member_text(data, "/tableCount"), "4");
    json_object_put(data);
}

static size_t count_within(json_object *list, size_t first, size_t step, int64_t least,
                           int64_t most)
{
    size_t count = 0;
    for (size_t i = first; i < json_object_array_length(list); i += step)
        count += number_at(list, i) >= least && number_at(list, i) <= most;
    return count;
}

static size_t count_waits(json_object *waits, int64_t least_ns, int64_t most_ns)
{
    size_t count = 0;
    for (size_t i = 0; i < json_object_array_length(waits); i++)
        count +=
            count_within(json_object_array_get_idx(waits, i), 1, SIZE_MAX / 2, least_ns, most_ns);
    return count;
}

static void thinning_keeps_outliers(void **state)
{
    (void)state;
    blob text = {0};
    for (unsigned i = 0; i < 40000; i++) {
        const unsigned usual_us = i % 100 ? 20 + i % 10 : 80;
        add_wait(&text, 100 * (uint64_t)i, 0, "app", i == 23456 ? 1 : usual_us);
        if (i == 30000) /* like thousands of others, but its task's worst */
            add_wait_of(&text, 100 * (uint64_t)i + 1, 1, "rare", 9, 21);
        add_event(&text, 100 * (uint64_t)i + 90, 0);
        append(&text, "cpu_frequency: state=%u cpu_id=0\n", i == 12345 ? 9999 : 1000 + i % 2);
    }
    json_object *data = data_in(page_of(text.data));
    json_object *waits = member(data, "/wakeups/points");
    assert_string_equal(member_text(data, "/latency/count"), "40001");
    assert_contains(member_text(data, "/wakeups/points"), ",21000,1,9,120,1,0,1,-1,21000]");
    assert_in_range(json_object_array_length(waits), 1000, 30000);
    assert_int_equal(count_waits(waits, 80000, 80000), 400);
    assert_int_equal(count_waits(waits, 1000, 1000), 1);

    assert_true(json_object_get_int64(member(data, "/timeline/grain")) > 0);
    json_object *frequency = member(data, "/timeline/frequency/0/pieces");
    assert_int_equal(count_within(frequency, 4, PIECE_SIZE, 9999, 9999), 1);

    json_object *runs = member(data, "/timeline/run/0/pieces");
    int64_t busy_ns = 0;
    for (size_t i = 0; i < json_object_array_length(runs); i += PIECE_SIZE)
        busy_ns += number_at(runs, i + 1) * number_at(runs, i + 2) / 1000;
    assert_in_range(busy_ns, 39000000, 41000000);
    json_object_put(data);
}

static void the_page_stays_under_its_limit(void **state)
{
    (void)state;
    char brackets[91] = "";
    memset(brackets, '<', sizeof brackets - 1); /* each takes six bytes in the page */
    blob text = {0};
    add_marker(&text, 0, "B|7|all");
    for (unsigned i = 0; i < 20000; i++) {
        add_wait_of(&text, 10000 * (uint64_t)i, i % 300, formatted("%u%s", i, brackets), 10 + i,
                    1 + i % 5000);
        add_marker(&text, 10000 * (uint64_t)i + 8000, formatted("B|7|%u%s", i, brackets));
        add_marker(&text, 10000 * (uint64_t)i + 8001, "E");
        add_event(&text, 10000 * (uint64_t)i + 9000, 0);
        append(&text, "event_%u: a=1\n%s\n", i % 2000, brackets);
    }
    add_marker(&text, 200000000, "E");
    const blob page = page_of(text.data);
    assert_in_range(page.len, 1000000, 5000000);
    json_object *data = data_in(page);
    assert_string_equal(member_text(data, "/timeline/lanesLeftOut"), "1");
    assert_string_equal(member_text(data, "/details/thinned"), "true");
    assert_int_equal(count_waits(member(data, "/wakeups/points"), 4751000, INT64_MAX), 1000);
    json_object_put(data);
}

/* Explaining each wait of a crowd would take the square of its size, so the page lists some. */
static void a_crowd_is_explained_in_part(void **state)
{
    (void)state;
    enum {
        CROWD = 1200
    };
    blob text = {0};
    for (unsigned i = 0; i < CROWD; i++)
        add_wakeup(&text, 0, 0, "w", 10 + i);
    for (unsigned i = 0; i < CROWD; i++)
        add_switch(&text, 1 + i, 0, "w", i ? 9 + i : 0, "S", "w", 10 + i);
    json_object *data = data_in(page_of(text.data));
    assert_string_equal(member_text(data, "/wakeups/points/1"),
                        "[1000,2000,0,11,120,0,0,2,-1,1000,0,1000]");
    assert_string_equal(member_text(data, "/wakeups/points/900"), "[1000,901000,0,910,120,0,0]");
    assert_contains(member_text(data, "/wakeups/points/1199"), ",120,0,0,1200,");
    json_object_put(data);
}

static void a_wait_keeps_the_name_that_it_was_woken_under(void **state)
{
    (void)state;
    blob text = {0};
    add_wakeup(&text, 0, 0, "sh", 5);
    add_switch(&text, 1, 0, "swapper", 0, "R", "sh", 5);
    add_switch(&text, 2, 0, "ls", 5, "S", "swapper", 0);
    json_object *data = data_in(page_of(text.data));
    assert_string_equal(member_text(data, "/wakeups/points/0/2"), "[0,1]");
    assert_string_equal(member_text(data, "/wakeups/names"), "[\"ls\",\"sh\"]");
    json_object_put(data);
}

/* In its slice, app runs, gives way to rival, runs, blocks, and is woken by an interrupt. */
static blob trace_with_slices(void)
{
    blob text = {0};
    add_switch(&text, 0, 0, "swapper", 0, "R", "app", 7);
    add_marker(&text, 10, "B|7|draw");
    add_marker(&text, 20, "B|7|layout");
    add_switch(&text, 30, 0, "app", 7, "R", "rival", 8);
    add_switch(&text, 70, 0, "rival", 8, "S", "app", 7);
    add_marker(&text, 80, "E");
    add_marker(&text, 85, "C|7|queue|3");
    add_switch(&text, 90, 0, "app", 7, "D", "swapper", 0);
    append(&text,
           "<idle>-0 [000] d.h. 1.000190: sched_wakeup: comm=app pid=7 prio=120 target_cpu=000\n");
    add_switch(&text, 195, 0, "swapper", 0, "R", "app", 7);
    add_marker(&text, 210, "E");
    for (unsigned i = 0; i < 9; i++) {
        add_marker(&text, 300 + 20 * i, formatted("B|7|frame %u", 5 * i));
        add_marker(&text, 301 + 21 * i, "E");
    }
    return text;
}

static void a_slice_tells_what_its_thread_did(void **state)
{
    static const char *const cases[][2] = {
        {"/picks/sliceCount", "11"},
        {"/picks/slices/0/name", "\"draw\""},
        {"/picks/slices/0/looks/0/states", "[55000,5000,40000,100000,0]"},
        {"/picks/slices/0/looks/0/behind/0", "{\"name\":\"rival\",\"tid\":8,\"time\":40000}"},
        {"/picks/slices/1/looks/0/states", "[20000,0,40000,0,0]"},
        {"/picks/slices/2/name", "\"frame 40\""},
        {"/tables/1", "{\"name\":\"slice\",\"rows\":11}"},
        {"/tables/3", "{\"name\":\"counter\",\"rows\":1}"},
        {"/latency/preemption/max", "40000"},
    };
    (void)state;
    json_object *data = data_in(page_of(trace_with_slices().data));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(member_text(data, cases[i][0]), cases[i][1]);
    assert_int_equal(json_object_array_length(member(data, "/picks/slices")), 2 + 5);
    json_object_put(data);
}

static bool collect(void *text, const void *data, size_t len)
{
    append(text, "%.*s", (int)len, (const char *)data);
    return true;
}

static void a_sink_gets_the_same_page(void **state)
{
    (void)state;
    const blob text = trace_with_slices();
    tt_trace *trace = load_text(text.data);
    blob page = {0};
    const tt_sink sink = {collect, &page};
    tt_error err;
    assert_ok(tt_write_report_to(trace, NULL, &sink, &err), &err);
    assert_string_equal(page.data, page_of(text.data).data);

    /* This plays the trace again for the runs within waits, where the default keeps all runs. */
    write_text("slices.txt", text.data);
    assert_string_equal(run("tracetab report - --no-cache -o - <slices.txt").out, page.data);

    assert_int_equal(tt_write_report(NULL, NULL, "x.html", NULL), TT_ERR_ARGUMENT);
    assert_int_equal(tt_write_report(trace, NULL, NULL, NULL), TT_ERR_ARGUMENT);
    assert_int_equal(tt_write_report_to(trace, NULL, &(tt_sink){0}, NULL), TT_ERR_ARGUMENT);
    assert_int_equal(tt_write_comparison_report_to(NULL, NULL, &sink, NULL), TT_ERR_ARGUMENT);
    tt_trace_free(trace);
}

static tt_status report_job(const tt_options *options, void *user)
{
    (void)user;
    tt_trace *trace = NULL;
    tt_status status = tt_load("trace.txt", options, &trace, NULL);
    if (status == TT_OK)
        status = tt_write_report(trace, NULL, "report.html", NULL);
    tt_trace_free(trace);
    return status;
}

static void write_small_trace(void)
{
    blob text = trace_with_slices();
    append(&text, "CPU:0 [LOST 9 EVENTS]\n");
    add_wait(&text, 1000, 0, "app", 250);
    write_text("trace.txt", text.data);
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    write_small_trace();
    fail_each_allocation(report_job, NULL);
}

static void a_failure_keeps_the_earlier_page(void **state)
{
    static const char *const cases[][2] = {
        {"tracetab report trace.txt", "-o FILE.html"},
        {"tracetab report trace.txt -o old.html --baseline none.csv", "none.csv"},
        {"tracetab report trace.txt -o old.html --tolerance 5%", "needs --baseline"},
        {"tracetab report trace.txt -o old.html --strict", "lost"},
        {"trap '' XFSZ; ulimit -f 8; tracetab report trace.txt -o old.html", "cannot write"},
    };
    (void)state;
    write_small_trace();
    write_text("old.html", "old");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const command_result done = run("%s", cases[i][0]);
        assert_int_equal(done.status, 2);
        assert_contains(done.err, cases[i][1]);
        assert_string_equal(read_file("old.html").data, "old");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_trace_is_exact),
        cmocka_unit_test(a_stray_event_does_not_stretch_the_axis),
        cmocka_unit_test(a_window_narrows_the_counts),
        cmocka_unit_test(thinning_keeps_outliers),
        cmocka_unit_test(the_page_stays_under_its_limit),
        cmocka_unit_test(a_crowd_is_explained_in_part),
        cmocka_unit_test(a_wait_keeps_the_name_that_it_was_woken_under),
        cmocka_unit_test(a_slice_tells_what_its_thread_did),
        cmocka_unit_test(a_sink_gets_the_same_page),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_failure_keeps_the_earlier_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
