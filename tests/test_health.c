/* What the library and the command say of a trace that cannot be trusted. */
#include "support/support.h"

#include <string.h>
#include <tracetab/health.h>

#define EVENT "a-1 [000] 1.000000: ev: n=1\n"

static void add_line(void *text, tt_fault_kind kind, const char *sentence)
{
    (void)kind;
    append(text, "%s\n", sentence);
}

static void a_loss_is_told_with_what_is_known_of_it(void **state)
{
    static const struct {
        const char *notices;
        const char *told;
    } cases[] = {
        {"CPU:0 [LOST 1 EVENTS]\n", "the kernel lost 1 event (the first at line 2;"},
        {"CPU:0 [LOST 1000 EVENTS]\nCPU:1 [LOST 5 EVENTS]\n", "the kernel lost 1,005 events"},
        {"CPU:0 [LOST EVENTS]\n", "the kernel lost an unknown number of events"},
        {"CPU:0 [LOST 7 EVENTS]\nCPU:1 [LOST EVENTS]\n", "the kernel lost more than 7 events"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *trace = load_text(formatted(EVENT "%s" EVENT, cases[i].notices));
        blob told = {0};
        assert_int_equal(tt_trace_faults(trace, add_line, &told), 1);
        assert_contains(told.data, cases[i].told);
        tt_trace_free(trace);
    }
}

static void no_fault_passes_as_health(void **state)
{
    static const struct {
        const char *make;
        const char *told;
    } cases[] = {
        {"printf '" EVENT "CPU:0 [LOST EVENTS]\n" EVENT "'", "unknown number"},
        {"printf '" EVENT "noise\n" EVENT "'", "1 unreadable line"},
        {"cat testdata/captured/clock-counter.dat", "--clock-hz"},
        {"cut -c-135 testdata/captured/same-default.txt", "lack"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run("%s > t", cases[i].make);
        const char *shown = run("tracetab info t").out;
        assert_contains(shown, cases[i].told);
        assert_null(strstr(shown, "Health"));
        const command_result quiet = run("tracetab info t --json --quiet");
        assert_contains(quiet.out, "\"healthy\": false");
        assert_contains(quiet.err, cases[i].told);
        assert_int_equal(run("tracetab csv t -o out --strict").status, 2);
        const command_result streamed = run("tracetab stream t --strict");
        assert_int_equal(streamed.status, 2);
        assert_contains(streamed.err, cases[i].told);
    }
    const command_result rated =
        run("tracetab info testdata/captured/clock-counter.dat --clock-hz 1e9 --strict --json");
    assert_contains(rated.out, "\"healthy\": true");
}

static void quiet_drops_notes(void **state)
{
    (void)state;
    write_text("open", event_line("1.0", 0, "tracing_mark_write: B|7|draw"));
    assert_contains(run("tracetab csv open -e slice").err, "never end");
    assert_string_equal(run("tracetab csv open -e slice --quiet").err, "");
}

static bool keep_bytes(void *text, const void *data, size_t len)
{
    append_bytes(text, data, len);
    return true;
}

static tt_status write_info(const tt_options *options, void *user)
{
    tt_trace *trace = NULL;
    tt_status status = tt_load("lossy", options, &trace, NULL);
    if (status == TT_OK)
        status = tt_write_info_to(trace, &(tt_sink){keep_bytes, user}, NULL);
    tt_trace_free(trace);
    return status;
}

static void the_summary_is_whole_or_not_written(void **state)
{
    (void)state;
    write_text("lossy", EVENT "CPU:0 [LOST 3 EVENTS]\n" EVENT);
    blob text = {0};
    fail_each_allocation(write_info, &text);
    assert_string_equal(text.data, run("tracetab info lossy --json").out);
    assert_int_equal(tt_write_info_to(NULL, NULL, NULL), TT_ERR_ARGUMENT);
}

static void the_version_macros_agree(void **state)
{
    (void)state;
    assert_string_equal(
        tt_version(), formatted("%d.%d.%d", TT_VERSION_MAJOR, TT_VERSION_MINOR, TT_VERSION_PATCH));
    assert_true(TT_VERSION_AT_LEAST(0, 1, 9));
    assert_false(TT_VERSION_AT_LEAST(TT_VERSION_MAJOR, TT_VERSION_MINOR, TT_VERSION_PATCH + 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loss_is_told_with_what_is_known_of_it),
        cmocka_unit_test(no_fault_passes_as_health),
        cmocka_unit_test(quiet_drops_notes),
        cmocka_unit_test(the_summary_is_whole_or_not_written),
        cmocka_unit_test(the_version_macros_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
