#include "support/support.h"

#include <pthread.h>
#include <string.h>
#include <tracetab/query.h>

static char *sample_text(void)
{
    static const char *const events[][2] = {
        {"1.000000", "sched_wakeup: comm=007 pid=5 prio=120 target_cpu=000"},
        {"1.000250", "sched_switch: prev_comm=app prev_pid=7 prev_prio=120 prev_state=S ==> "
                     "next_comm=007 next_pid=5 next_prio=120"},
        {"2.000000", "order: time=10 group=x')-- ratio=1.50"},
        {"3.000000", "order: time=20 group=b ratio=2"},
        {"4.000000", "Order: time_2=1 time=2"},
        {"5.000000", "alloc: ptr=0xffffffc012345678 size=18446744073709551615"},
        {"6.000000", "alloc: ptr=0x10 size=64"},
        {"7.000000", "sqlite_step: n=1"},
    };
    blob text = {0};
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        append(&text, "%s", event_line(events[i][0], 0, events[i][1]));
    return text.data;
}

static const tt_table *ask(tt_trace *trace, const char *sql)
{
    const tt_table *result = NULL;
    tt_error err;
    if (tt_query(trace, sql, &result, NULL, &err) != TT_OK)
        fail_msg("%s: %s", sql, err.message);
    return result;
}

static void answers_are_right(void **state)
{
    static const char *const cases[][2] = {
        {"select comm, typeof(comm) t, pid, __tgid from sched_wakeup",
         "comm,t,pid,__tgid\n007,text,5,\n"},
        {"SELECT PID FROM SCHED_WAKEUP; -- sqlite_master", "pid\n5\n"},
        {"select latency_ns, name from sched_latency", "latency_ns,name\n250000,007\n"},
        {"select count(*) n from cpu_idle", "n\n0\n"},
        {"select \"group\" from \"order\" where ratio < 2", "group\nx')--\n"},
        {"select sum(ratio) s from [order]", "s\n3.5\n"},
        {"select Time > 2.5 late, time, o.\"time\" from `order` o where time > 10",
         "late,time,time\n1,20,20\n"},
        {"select time('12:00') t, 'time' s from \"order\" limit 1", "t,s\n12:00:00,time\n"},
        {"select time, time_2 from \"Order\"", "time,time_2\n2,1\n"},
        {"select count(*) n from \"order\" union all select count(*) from \"Order\"", "n\n2\n1\n"},
        {"select ptr from alloc where ptr = 0xffffffc012345678", "ptr\n0xffffffc012345678\n"},
        {"select size from alloc where size > 100", "size\n18446744073709551615\n"},
        {"select max(size) m from alloc", "m\n18446744073709551615\n"},
        {"select n from sqlite_step", "n\n1\n"},
        {"select name from pragma_table_info('alloc') where cid > 7", "name\nptr\nsize\n"},
        {"select '' a, null b, x'41' c", "a,b,c\n\"\",,A\n"},
        {"with recursive n(i) as (select 1 union all select i + 1 from n where i < 1000) "
         "select percentile(i, 0) a, percentile(i, 50) b, percentile(i, 99.9) c, "
         "percentile(-i, 100) d, percentile(null, 5) e, percentile(i / 8.0, 0.1) f from n",
         "a,b,c,d,e,f\n1,500,999,-1,,0.125\n"},
        {"select median(time) a, median(ratio) b, round(stddev(time), 3) c, median(null) d, "
         "stddev(1700000000000000000 + time) = stddev(time) e from \"order\"",
         "a,b,c,d,e\n15,1.75,7.071,,1\n"},
        {"select count(b.n) n from sched_wakeup a left join (select pid, 10 + 0 * pid as n "
         "from sched_wakeup) b on b.pid <= a.pid and b.n > a.comm",
         "n\n1\n"}, /* '10' is above '007', though no number is above text */
        {"select stddev(pid) s, median(pid) m from sched_wakeup", "s,m\n,5\n"},
        {"select trace_start() s, trace_end() e", "s,e\n1000000000,7000000000\n"},
        {"select has_cpu('00000001,00000006', 1) a, has_cpu('00000001,00000006', 0) b, "
         "has_cpu('1,00000006', 32) c, has_cpu('f0', 64) d, has_cpu(0x10, 4) e, "
         "has_cpu('0,3-5', 4) f, has_cpu('0,3', 1) g, has_cpu(null, 1) h",
         "a,b,c,d,e,f,g,h\n1,0,1,0,1,1,0,\n"},
        {"select has_cpu(cast(time as text), 4) h, has_cpu(time + 0, 4) d from `order`",
         "h,d\n1,0\n0,1\n"},
        {"select has_cpu(ptr, 4) h from alloc where size = 64", "h\n1\n"},
        {"with v as (select ptr, __ts_ns + 1 as stop from alloc) select has_cpu(v.ptr, 4) h "
         "from sqlite_step s join v on v.stop < s.__ts_ns and v.stop > s.__ts_ns - 1000000000",
         "h\n1\n"},
        {"select 'audio' regexp '^au' a, 'x' regexp '\\d' b, null regexp 'x' c, "
         "'caf\xc3\xa9' regexp '^caf.$' d, 'ab\xc3' regexp '^ab' e",
         "a,b,c,d,e\n1,0,,1,1\n"},
        {"create temp view big as select * from \"order\" where time > 10;; "
         "create temp table t as select time + 1 as n from big; select n from t; -- end",
         "n\n21\n"},
        {"select (select 1 from alloc where size + __cpu > __line)",
         "(select 1 from alloc where size + __cpu > __line)\n1\n"},
    };
    (void)state;
    tt_trace *trace = load_text(sample_text());
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(table_csv(ask(trace, cases[i][0]), NULL), cases[i][1]);
    tt_trace_free(trace);
}

static void results_are_typed(void **state)
{
    (void)state;
    tt_trace *trace = load_text(sample_text());
    const tt_table *result = ask(trace, "select 1, 1.5, 'a', ptr from alloc");
    const tt_type types[] = {TT_TYPE_INT, TT_TYPE_REAL, TT_TYPE_TEXT, TT_TYPE_UINT};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        assert_int_equal(tt_table_column_type(result, i), types[i]);
    tt_trace_free(trace);
}

static void mistakes_are_placed_and_explained(void **state)
{
    static const struct {
        const char *sql;
        const char *at; /* the rest of the text from the mistake on, or NULL */
        const char *message;
    } cases[] = {
        {"select\n  nxt_comm from sched_switch", "nxt_comm from sched_switch",
         "SQL line 2, column 3: no column \"nxt_comm\"; did you mean \"next_comm\""},
        {"select * from sched_swich", "sched_swich", "did you mean \"sched_switch\""},
        {"select * from sched_contrib_scale_f", "sched_contrib_scale_f",
         "unique word of \"sched_contrib_scale_factor\""},
        {"select 1 from alloc where ptr = \"nothing\"", "\"nothing\"", "single quotes"},
        {"select group from \"order\"", "group from \"order\"", "SQL reserves group"},
        {"select time, time, rato from \"order\"", "rato from \"order\"", "\"ratio\""},
        {"select 1 +", "", "column 11: incomplete input"},
        {"selec 1", "selec 1", "syntax error"},
        {"select 1; select 2", "select 2", "one statement"},
        {" -- nothing", NULL, "empty"},
        {"select ?", NULL, "no value was given for the parameter ?"},
        {"select * from sqlite_master", NULL, "tracetab info"},
        {"select percentile(1, 101)", NULL, "from 0 to 100"},
        {"select percentile(1, __line) from alloc", NULL, "the same for every row"},
        {"select percentile(prev_comm, 50) from sched_switch", NULL, "text"},
        {"select 'a' regexp '('", NULL, "regexp: missing closing"},
        {"select has_cpu(time, 4) from `order`", NULL, "cast(COLUMN as text)"},
        {"select has_cpu('big', 1)", NULL, "takes a mask"},
        {"create temp view v as select 1; select nope from v", "nope from v", "column 40"},
        {"create temp view v as select 1", NULL, "use SELECT"},
        {"create table t (a)", NULL, "only read"},
        {"attach 'other.db' as other", NULL, "only read"},
        {"vacuum into 'other.db'", NULL, "only read"},
        {"pragma soft_heap_limit = 1", NULL, "only read"},
        {"delete from alloc", NULL, "may not be modified"},
    };
    (void)state;
    tt_trace *trace = load_text(sample_text());
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const tt_table *result = NULL;
        size_t mistake = 0;
        tt_error err;
        if (tt_query(trace, cases[i].sql, &result, &mistake, &err) == TT_OK)
            fail_msg("%s: accepted", cases[i].sql);
        assert_contains(err.message, cases[i].message);
        assert_string_equal(mistake == SIZE_MAX ? "none" : cases[i].sql + mistake,
                            cases[i].at ? cases[i].at : "none");
    }
    assert_int_not_equal(run("test -e other.db").status, 0);
    tt_trace_free(trace);
}

/* Were any of these quadratic, it would compare over 10^9 pairs and take minutes. */
static void joins_use_indexes(void **state)
{
    static const char *const cases[] = {
        "ev a join ev b on a.id = b.id",
        "ev a join ev b on a.name = b.name",
        "ev a join ev b on a.id = b.mixed",
        "ev a left join ev b on b.id is a.id",
        "ev a join ev b on a.__cpu = b.__cpu and b.Time = a.Time where a.one = 1 and b.one = 1",
        "ev a join ev b on b.__ts_ns between a.__ts_ns - 10 and a.__ts_ns + 10",
        "ev a join ev b on a.__cpu = b.__cpu and b.id >= a.id and b.id < a.id + 1",
        "ev a join ev b on a.id = b.id join ev c on c.name = b.name",
        "ev a join (select id from ev group by id) b using (id)",
        "ev a join ev b on b.rowid = a.rowid",
        "ev a join ev b on a.id < b.id + b.one and b.id < a.id + a.one",
        "ev a left join ev b on a.id between b.id and b.id + b.one - 1",
        "ev a left join ev b on b.id <= a.id and b.next > a.id",
        "ev a left join ev b on max(a.id, b.id) < min(a.next, b.id + b.one)",
        "ev a left join (select id, one from ev) b on b.id <= a.id and a.id < b.id + b.one",
        "ev a left join (select id, id + 1 as stop from ev) b on b.id <= a.id and a.id < b.stop",
        "ev a where a.Time = (select max(Time) from ev where __cpu = a.__cpu and Time <= a.Time)",
        "ev a where a.id = (select id from ev where Time <= a.Time order by Time desc limit 1)",
        "ev a where a.__ts_ns = (select min(__ts_ns) from ev where __ts_ns >= a.__ts_ns)",
    };
    (void)state;
    const unsigned rows = 40000;
    blob text = {0};
    append(&text, "%s", event_line("1.000000", 0, "ev: id=-1 name=none mixed=word one=0"));
    for (unsigned i = 0; i < rows; i++) {
        const unsigned id = i * 7919 % rows;
        append(&text, "app-7 [%03u] .... 2.%06u: ev: id=%u name=n%u mixed=%u one=1 next=%u\n",
               i % 2, i, id, id, id, id + 1);
    }
    tt_trace *trace = load_text(text.data);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const tt_table *result = ask(trace, formatted("select sum(a.one) n from %s", cases[i]));
        assert_string_equal(cell_text(result, 0, "n"), "40000");
    }
    tt_trace_free(trace);
}

static void parameters_are_values_and_results_outlive_the_trace(void **state)
{
    (void)state;
    const tt_query_parameter given[] = {
        {NULL, {.i = 10, .kind = TT_INT}},
        {"group", {.text = "x')--junk", .len = 5, .kind = TT_TEXT}},
        {NULL, {.u = UINT64_MAX, .kind = TT_UINT}},
    };
    const tt_query_options options = {sizeof options, given, 3};
    tt_trace *trace = load_text(sample_text());
    const tt_table *result = NULL;
    tt_error err;
    assert_int_equal(tt_query_run(trace, "select ?", &options, &result, NULL, &err),
                     TT_ERR_ARGUMENT);
    assert_contains(err.message, "too many values");
    assert_int_equal(tt_query_run(trace, "select ?, ?, :x", &options, &result, NULL, &err),
                     TT_ERR_ARGUMENT);
    assert_contains(err.message, "parameter :x");
    assert_int_equal(tt_query_run(NULL, "select 1", NULL, &result, NULL, NULL), TT_ERR_ARGUMENT);
    assert_ok(tt_query_run(trace,
                           "select \"group\", size from [order], alloc "
                           "where time = ? and \"group\" = :group and size = ?",
                           &options, &result, NULL, &err),
              &err);
    tt_trace_free(trace);
    assert_string_equal(table_csv(result, NULL), "group,size\nx')--,18446744073709551615\n");
    tt_query_free(result);
}

static void bounds_follow_the_window(void **state)
{
    (void)state;
    const tt_options options = {.size = sizeof options,
                                .window = {true, true, 1500000000, 60000000000}};
    const char *text = sample_text();
    tt_trace *trace = load_bytes(text, strlen(text), &options);
    assert_string_equal(table_csv(ask(trace, "select trace_start() s, trace_end() e"), "s,e"),
                        "2500000000,7000000000\n");
    tt_trace_free(trace);
}

static void *ask_for_latency(void *trace)
{
    const tt_table *result = NULL;
    const bool ok = tt_query(trace, "select max(latency_ns) from sched_latency, sched_slice",
                             &result, NULL, NULL) == TT_OK;
    return ok && tt_table_cell(result, 0, 0).i == 250000 ? trace : NULL;
}

static void threads_share_a_trace(void **state)
{
    (void)state;
    tt_trace *trace = load_text(sample_text());
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, ask_for_latency, trace), 0);
    for (size_t i = 0; i < 4; i++) {
        void *outcome = NULL;
        pthread_join(threads[i], &outcome);
        assert_ptr_equal(outcome, trace);
    }
    tt_trace_free(trace);
}

static void command_runs_a_file_and_finds_events_in_markers(void **state)
{
    (void)state;
    write_text("marks.txt",
               formatted("%s%s", event_line("1.0", 0, "tracing_mark_write: stats: slack=-5"),
                         event_line("2.0", 0, "tracing_mark_write: late: slack=9")));
    write_text("late.sql",
               "\xef\xbb\xbf-- late runs\r\ncreate temp view late as select * from stats;\r\n"
               "select slack, (select count(*) from tracing_mark_write) n from late;\r\n");
    assert_string_equal(run("tracetab query marks.txt -f late.sql").out, "slack,n\n-5,1\n");
    assert_contains(run("tracetab query marks.txt 'select * from stat'").err, "no table \"stat\"");
    assert_contains(run("tracetab query marks.txt -f none.sql").err, "cannot read none.sql");
}

static tt_status query_job(const tt_options *options, void *user)
{
    static const char sql[] = "select time, percentile(ratio, 50), name from \"order\" a join "
                              "(select * from sched_latency) on a.__cpu = cpu and "
                              "start_ns < __ts_ns and start_ns + end_ns > a.ratio group by 1";
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    const tt_table *result = NULL;
    tt_status status = tt_parser_new(options, &parser, NULL);
    if (status == TT_OK)
        status = tt_query_need(parser, sql, NULL);
    if (status == TT_OK)
        status = tt_parser_feed(parser, user, strlen(user), NULL);
    if (status == TT_OK)
        status = tt_parser_finish(parser, &trace, NULL);
    if (status == TT_OK)
        status = tt_query(trace, sql, &result, NULL, NULL);
    if (status == TT_OK)
        assert_int_equal(tt_table_rows(result), 2);
    tt_trace_free(trace);
    tt_parser_free(parser);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(query_job, sample_text());
}

static void command_pipes_csv_and_points_at_mistakes(void **state)
{
    (void)state;
    write_text("trace.txt", sample_text());
    command_result done =
        run("tracetab query trace.txt \"select name, '=1+1' f from sched_latency\"");
    assert_int_equal(done.status, 0);
    assert_string_equal(done.out, "name,f\n007,'=1+1\n");

    done = run("tracetab query trace.txt 'select siz from alloc'");
    assert_int_equal(done.status, 2);
    assert_string_equal(done.out, "");
    assert_contains(done.err, "\n    select siz from alloc\n           ^\n");
}

static void command_aligns_on_a_terminal(void **state)
{
    (void)state;
    write_text("trace.txt", sample_text());
    write_text("ask", "tracetab query trace.txt \"select \\\"group\\\", time, char(27) e "
                      "from [order]\" \"$@\"");
    assert_string_equal(run("NO_COLOR=1 script -qec 'sh ask' /dev/null | tr -d '\\r'").out,
                        "group  time  e\n"
                        "x')--    10  \\x1b\n"
                        "b        20  \\x1b\n"
                        "2 rows\n");
    assert_contains(run("script -qec 'sh ask --csv' /dev/null").out,
                    "group,time,e\r\nx')--,10,\\x1b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_are_right),
        cmocka_unit_test(results_are_typed),
        cmocka_unit_test(mistakes_are_placed_and_explained),
        cmocka_unit_test(joins_use_indexes),
        cmocka_unit_test(parameters_are_values_and_results_outlive_the_trace),
        cmocka_unit_test(bounds_follow_the_window),
        cmocka_unit_test(threads_share_a_trace),
        cmocka_unit_test(command_runs_a_file_and_finds_events_in_markers),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(command_pipes_csv_and_points_at_mistakes),
        cmocka_unit_test(command_aligns_on_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
