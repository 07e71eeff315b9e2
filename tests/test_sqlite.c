/* The exported database. */
#include "support/database.h"

#include <string.h>
#include <tracetab/query.h>

static sqlite3 *export_and_open(const tt_trace *trace, const tt_sqlite_options *options)
{
    tt_error err;
    assert_ok(tt_write_sqlite(trace, options, "trace.db", &err), &err);
    sqlite3 *db = NULL;
    assert_int_equal(sqlite3_open_v2("trace.db", &db, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    return db;
}

static char *awkward_text(void)
{
    return formatted(
        "%s%s%s%s%s", event_line("1.5", 2, "sched_wakeup: comm=007 pid=5 prio=120 target_cpu=001"),
        event_line("2.0", 0, "order: time=1 group=x')-- cut=caf\xc3"),
        event_line("3.0", 0, "order: p=0xffffffffffffffff n=18446744073709551615 r=1.50"),
        event_line("4.0", 0, "Order: a=1"), event_line("5.0", 0, "sqlite_step: a=1"));
}

static void database_is_typed(void **state)
{
    static const char *const cases[][2] = {
        {"pragma integrity_check", "ok\n"},
        {"select name from sqlite_master", "Order\norder_2\nsched_wakeup\n_sqlite_step\n"},
        {"select quote(Time) || quote(comm) || quote(target_cpu) || quote(__tgid) from "
         "sched_wakeup",
         "1.5'007'1NULL\n"},
        {"select name || ' ' || type from pragma_table_info('order_2') where cid > 7",
         "time_2 INTEGER\ngroup TEXT\ncut TEXT\np HEX INTEGER\nn \nr REAL\n"},
        {"select \"group\" || cut from order_2 where time_2 = 1", "x')--caf\xef\xbf\xbd\n"},
        {"select n || ' ' || r from order_2 where p = 0xffffffffffffffff",
         "18446744073709551615 1.5\n"},
    };
    (void)state;
    tt_trace *trace = load_text(awkward_text());
    sqlite3 *db = export_and_open(trace, NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(lines_from(db, cases[i][0]), cases[i][1]);
    sqlite3_close(db);

    db = export_and_open(trace, &(tt_sqlite_options){sizeof(tt_sqlite_options), .verbatim = true});
    assert_string_equal(lines_from(db, "select hex(cut) from order_2 limit 1"), "636166C3\n");
    sqlite3_close(db);
    tt_trace_free(trace);
}

static void failed_export_keeps_the_earlier_file(void **state)
{
    static const char *const cases[][2] = {
        {"trap '' XFSZ; ulimit -f 8; tracetab export trace.txt --to sqlite -o out/old.db",
         "cannot write"},
        {"tracetab export missing.txt --to sqlite -o out/old.db", "missing.txt"},
        {"tracetab export trace.txt --to sqlite -o /dev/null", "regular file"},
        {"tracetab export trace.txt --to sqlite -o busy.db", "busy.db is in use"},
        {"tracetab export trace.txt --to parquet -o out/old.db", "--to chrome or --to sqlite"},
        {"tracetab export trace.txt --to sqlite", "-o FILE"},
    };
    (void)state;
    write_text("trace.txt", awkward_text());
    write_text("busy.db-wal", "pages");
    assert_int_equal(run("mkdir out && echo old > out/old.db").status, 0);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const command_result done = run("%s", cases[i][0]);
        assert_int_equal(done.status, 2);
        assert_contains(done.err, cases[i][1]);
        assert_string_equal(run("ls -A out; cat out/old.db").out, "old.db\nold\n");
    }
}

static tt_status export_job(const tt_options *options, void *user)
{
    (void)user;
    tt_trace *trace = NULL;
    tt_status status = tt_load("trace.txt", options, &trace, NULL);
    if (status == TT_OK)
        status = tt_write_sqlite(trace, NULL, "trace.db", NULL);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    write_text("trace.txt", awkward_text());
    fail_each_allocation(export_job, NULL);
}

static void many_rows_and_tables_survive(void **state)
{
    (void)state;
    blob text = {0};
    for (unsigned i = 0; i < 300; i++)
        append(&text, "a-1 [000] 1.%06u: ev%u: n=%u\n", i, i, i);
    for (unsigned i = 0; i < 1001; i++)
        append(&text, "a-1 [000] 2.%06u: long: n=%u t=%s\n", i, i / 100,
               i % 7 ? formatted("%u", i) : "x");
    for (size_t no_caches = 0; no_caches < 2; no_caches++) {
        const tt_options options = {.size = sizeof options, .no_caches = no_caches};
        tt_trace *trace = load_bytes(text.data, text.len, &options);
        sqlite3 *db = export_and_open(trace, NULL);
        assert_string_equal(lines_from(db, "pragma integrity_check"), "ok\n");
        assert_string_equal(lines_from(db, "select count(*) from sqlite_master"), "301\n");
        assert_string_equal(lines_from(db, "select a.n + b.n from ev1 a, ev299 b"), "300\n");
        assert_string_equal(lines_from(db, "select count(*) from long where n = (rowid - 1) / 100 "
                                           "and t = iif((rowid - 1) % 7, rowid - 1, 'x')"),
                            "1001\n");
        sqlite3_close(db);
        tt_trace_free(trace);
    }
}

static bool collect(void *user, const void *data, size_t len)
{
    append_bytes(user, data, len);
    return true;
}

static void database_goes_to_a_sink(void **state)
{
    (void)state;
    tt_trace *trace = load_text(awkward_text());
    blob bytes = {0};
    tt_error err;
    assert_ok(tt_write_sqlite_to(trace, NULL, &(tt_sink){collect, &bytes}, &err), &err);
    assert_int_equal(tt_write_sqlite_to(trace, NULL, NULL, NULL), TT_ERR_ARGUMENT);
    write_file("sunk.db", bytes.data, bytes.len);
    sqlite3 *db = NULL;
    assert_int_equal(sqlite3_open("sunk.db", &db), SQLITE_OK);
    assert_string_equal(lines_from(db, "select comm from sched_wakeup"), "007\n");
    sqlite3_close(db);
    tt_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(database_is_typed),
        cmocka_unit_test(failed_export_keeps_the_earlier_file),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(many_rows_and_tables_survive),
        cmocka_unit_test(database_goes_to_a_sink),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
