/* The exported database, which also serves as the oracle for the virtual tables. */
#include "support/support.h"

#include <sqlite3.h>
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

/* The first column of each row, as lines. */
static char *lines_from(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
    blob lines = {0};
    append(&lines, "%s", "");
    while (sqlite3_step(statement) == SQLITE_ROW)
        append(&lines, "%s\n", sqlite3_column_text(statement, 0));
    assert_int_equal(sqlite3_finalize(statement), SQLITE_OK);
    return lines.data;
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

/* One of some choices, each of which ends with "|". */
static char *one_of(uint64_t *seed, const char *choices)
{
    uint64_t count = 0;
    for (const char *at = choices; *at; at++)
        count += *at == '|';
    for (uint64_t skip = count ? random_below(seed, count) : 0; skip > 0; skip--)
        choices += strcspn(choices, "|") + 1;
    return formatted("%.*s", (int)strcspn(choices, "|"), choices);
}

static char *random_trace(uint64_t *seed)
{
    static const char *const fields[] = {
        " i=-1| i=0| i=2| i=7||",
        " r=2| r=2.0| r=-0.5| r=7.25||",
        " t=7| t=007| t=+7| t=2.0| t=2e0| t=a| t=A| t=ab| t=.5| t=7.| t=inf||",
        " h=0x2| h=0x07| h=0xffffffffffffffff||",
        " w=7| w=18446744073709551615| w=18446744073709551614||",
    };
    blob text = {0};
    for (unsigned row = 0; row < 40; row++) {
        append(&text, "app-7 [00%u] .... %u.0: ev: up=%u", row % 3, 1 + row / 4, row / 3);
        for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
            append(&text, "%s", one_of(seed, fields[i]));
        append(&text, "\n");
    }
    return text.data;
}

static char *random_column(uint64_t *seed)
{
    return one_of(seed, "i|r|t|h|w|up|Time|__ts_ns|__cpu|__tgid|");
}

static char *random_test(uint64_t *seed, bool joins)
{
    const char *column = random_column(seed);
    const char *operator= one_of(seed, "=|=|=|is|<|<=|>|>=|");
    const char *literal = one_of(seed, "7|2|2.0|0.5|-1|'7'|' 7 '|'007'|'a'|'A' collate nocase|null|"
                                       "x'37'|3000000000|'18446744073709551615'|");
    if (joins && random_below(seed, 3))
        return formatted("b.%s %s a.%s", column, operator, random_column(seed));
    if (random_below(seed, 8) == 0)
        return formatted("b.%s in (7, '7', %s)", column, literal);
    return formatted("b.%s %s %s", column, operator, literal);
}

/* Each gives one text column v, in a settled order. */
static char *random_query(uint64_t *seed)
{
    const uint64_t form = random_below(seed, 6);
    const char *first = random_test(seed, form < 3);
    const char *joiner = one_of(seed, "and|and|and|or|");
    const char *test = formatted("%s %s %s", first, joiner, random_test(seed, form < 3));
    const char *column = random_column(seed);
    const char *other = random_column(seed);
    const char *direction = one_of(seed, "asc|desc|");
    if (form < 2)
        return formatted(
            "select count(*) || '/' || total(a.rowid * b.rowid) v from ev a %s join ev b "
            "on %s",
            form ? "left" : "", test);
    if (form == 2)
        return formatted("select quote((select %s from ev b where %s order by 1 %s limit 1)) v "
                         "from ev a",
                         column, test, direction);
    if (form == 3)
        return formatted("select quote(%s) v from ev b where %s order by %s %s", column, test,
                         column, direction);
    if (form == 4)
        return formatted("select quote(%s) || '/' || count(*) v from ev b group by %s, %s", column,
                         column, other);
    return formatted("select count(*) v from (select distinct %s, %s from ev b where +(%s))",
                     column, other, test);
}

static void indexes_change_no_answer(void **state)
{
    (void)state;
    uint64_t seed = 1;
    tt_trace *trace = load_text(random_trace(&seed));
    sqlite3 *db = export_and_open(trace, NULL);
    for (unsigned round = 0; round < 3000; round++) {
        const char *sql = random_query(&seed);
        const tt_table *result = NULL;
        tt_error err;
        assert_ok(tt_query(trace, sql, &result, NULL, &err), &err);
        blob lines = {0};
        append(&lines, "%s", "");
        for (size_t row = 0; row < tt_table_rows(result); row++)
            append(&lines, "%s\n", cell_text(result, row, "v"));
        const char *expected = lines_from(db, sql);
        if (strcmp(lines.data, expected) != 0)
            fail_msg("%s gives\n%s\nand not\n%s", sql, lines.data, expected);
    }
    sqlite3_close(db);
    tt_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(database_is_typed),
        cmocka_unit_test(failed_export_keeps_the_earlier_file),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(indexes_change_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
