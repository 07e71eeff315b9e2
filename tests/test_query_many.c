/* One query over several traces. */
#include "support/support.h"

#include <string.h>
#include <tracetab/query.h>

static void write_traces(void)
{
    assert_int_equal(run("rm -rf lab; mkdir -p lab/new lab/.git").status, 0);
    write_text("lab/a.txt", "a-1 [000] 1.0: ev: n=1 v=7\na-1 [000] 3.0: ev: n=2 v=8\n");
    write_text("lab/new/b.txt", "a-1 [000] 5.0: ev: v=word extra=1.5 n=3\n"
                                "a-1 [000] 6.0: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 "
                                "prev_state=S ==> next_comm=b next_pid=9 next_prio=120\n"
                                "a-1 [000] 9.0: only_b: x=1\n");
    write_text("lab/README.md", "no trace\n");
    write_text("lab/.git/HEAD", "no trace\n");
}

static void tables_are_joined_by_name(void **state)
{
    static const char *const cases[][2] = {
        {"select __trace, n, typeof(v) t, extra from ev",
         "__trace,n,t,extra\nlab/a.txt,1,text,\nlab/a.txt,2,text,\nlab/new/b.txt,3,text,1.5\n"},
        {"select __trace, x from only_b", "__trace,x\nlab/new/b.txt,1\n"},
        {"select count(*) c from EV", "c\n3\n"},
        {"select n from ev where v = 7 or v = 'word'", "n\n1\n3\n"},
        {"select n from ev where extra is null and __trace = 'lab/a.txt' and n = 2", "n\n2\n"},
        {"select a.n, b.n from ev a join ev b using (__trace) where a.n = 1 and b.n = 2",
         "n,n\n1,2\n"},
        {"select rowid r from ev where n = 3", "r\n3\n"},
        {"select trace_end(__trace) - trace_start(__trace) d from ev group by __trace",
         "d\n2000000000\n4000000000\n"},
        {"select __trace from sched_slice where tid = 9", "__trace\nlab/new/b.txt\n"},
    };
    (void)state;
    write_traces();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const command_result done = run("tracetab query lab \"%s\"", cases[i][0]);
        assert_string_equal(done.out, cases[i][1]);
        assert_int_equal(done.status, 0);
    }
    assert_string_equal(run("tracetab query lab/a.txt 'select max(__trace) t from ev'").out,
                        "t\nlab/a.txt\n");
    assert_contains(run("tracetab query lab 'select * from onlyb'").err, "mean \"only_b\"");
    assert_contains(run("tracetab query lab 'select extr from ev'").err, "mean \"extra\"");
    assert_contains(run("tracetab query gone lost 'selec 1'").err, "syntax error");
    assert_contains(run("tracetab query lab 'select trace_end()'").err, "trace_end(__trace)");
}

static void a_bad_file_is_named_and_loses_no_other(void **state)
{
    (void)state;
    write_traces();
    write_text("lab/broken.txt", "no trace\n");
    const command_result done = run("tracetab query lab missing.txt 'select sum(n) s from ev'");
    assert_string_equal(done.out, "s\n6\n");
    assert_contains(done.err, "lab/broken.txt");
    assert_contains(done.err, "missing.txt");
    assert_contains(done.err, "leaves out 2 of 4 files");
    assert_int_equal(done.status, 2);
}

static tt_status many_job(const tt_options *options, void *user)
{
    tt_trace *const *traces = user;
    tt_multi_query *query = NULL;
    const tt_table *result = NULL;
    tt_status status =
        tt_multi_query_new("select * from ev where __comm = 'a'", options, &query, NULL);
    for (size_t i = 0; status == TT_OK && i < 2; i++)
        status = tt_multi_query_add(query, traces[i], i ? "b" : "a", NULL);
    if (status == TT_OK)
        status = tt_multi_query_run(query, NULL, &result, NULL, NULL);
    tt_multi_query_free(query);
    if (status == TT_OK)
        assert_string_equal(cell_text(result, 2, "extra"), "1.5");
    tt_query_free(result);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    write_traces();
    tt_trace *traces[] = {load_path("lab/a.txt"), load_path("lab/new/b.txt")};
    fail_each_allocation(many_job, traces);
    tt_trace_free(traces[0]);
    tt_trace_free(traces[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_are_joined_by_name),
        cmocka_unit_test(a_bad_file_is_named_and_loses_no_other),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
