/* Random queries give the same rows here as in SQLite on the exported file. */
#include "support/database.h"

#include <stdlib.h>
#include <string.h>
#include <tracetab/query.h>

enum {
    ROWS = 24,
    ROUNDS = 2500,
};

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

static char *random_row(uint64_t *seed, unsigned row)
{
    static const char *const fields[] = {
        " i=-1| i=0| i=2| i=7| i=9223372036854775807||",
        " d=0| d=1| d=3| d=-2| d=20||",
        " r=2| r=2.0| r=-0.5| r=7.25| r=0.3||",
        " t=7| t=007| t=+7| t=2.0| t=2e0| t=a| t=A| t=ab| t=.5| t=7.| t=inf| t=0.3| t=10||",
        " h=0x2| h=0x07| h=0xffffffffffffffff| h=0x8000000000000000||",
        " w=7| w=18446744073709551615| w=18446744073709551614||",
    };
    blob text = {0};
    append(&text, "app-7 [00%u] .... %u.0: ev: up=%u", row % 3, 1 + row / 4, row / 3);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        append(&text, "%s", one_of(seed, fields[i]));
    return formatted("%s\n", text.data);
}

/* Queries are made from patterns, in which a capital letter stands for one of these. */
static const char *choices_for(char letter)
{
    switch (letter) {
    case 'C':
        return "i|d|r|t|t|h|w|up|\"time\"|__ts_ns|__cpu|__tgid|";
    case 'N': /* mostly numbers */
        return "i|d|d|up|up|r|__cpu|h|t|";
    case 'M': /* given `t = a.i`, SQLite's own tables take '7' and '007' for ties in an order */
        return "i|d|r|h|up|__ts_ns|__cpu|";
    case 'O':
        return "=|=|=|is|<|<=|>|>=|";
    case 'G':
        return "<|<=|";
    case 'L':
        return "7|2|2.0|0.5|-1|'7'|' 7 '|'007'|'a'|'A' collate nocase|'a ' collate rtrim|null|"
               "x'37'|3000000000|'18446744073709551615'|(0.1 + 0.2)|cast(7 as text)|'10'|";
    case 'D':
        return "asc|desc|desc|asc nulls last|desc nulls first|";
    case 'T': /* a test of b */
        return "b.C O L|b.C O L|b.C = L|L O b.C|b.C in (7, '7', L)|b.C between L and L|"
               "b.C in (select C from ev)|b.C collate nocase in (L, L)|b.rowid O L|"
               "(b.C, b.C) in (select C, C from ev)|(b.C, b.C) O (L, L)|b.C not in (L, 2)|";
    case 'J': /* a test of b against a */
        return "b.C O a.C|b.C O a.C|b.C O +a.C|b.C = a.C collate nocase|b.rowid O a.C|T|"
               "b.C in (a.C, a.C)|b.C O a.C + 0|I|I|I|I|";
    case 'I': /* intervals */
        return "b.N G a.N and b.N + b.N > a.N|b.up G a.N and a.N G b.up + b.d|"
               "a.N between b.up and b.up + b.N - 1|b.N G a.N and a.N G b.N|"
               "max(a.N, b.N) G min(a.N + a.N, b.N + b.N)|max(a.N, b.N) G min(a.N, b.N)|"
               "b.up G a.up and not (a.N G (b.up + b.d))|b.up G a.N and b.up + a.d >= a.N|"
               "b.up G a.N and b.d between 0 and a.N G b.up + b.d|"
               "b.up G a.N and b.up + b.d > a.N is null|";
    case 'A':
        return "and|and|and|or|";
    case 'K':
        return "|left|left|full|right|cross|";
    default:
        return NULL;
    }
}

static void expand(uint64_t *seed, const char *pattern, blob *sql)
{
    for (bool quoted = false; *pattern; pattern++) {
        quoted ^= *pattern == '\'';
        if (!quoted && choices_for(*pattern))
            expand(seed, one_of(seed, choices_for(*pattern)), sql);
        else
            append_bytes(sql, pattern, 1);
    }
}

/* Each gives one text column v, in a settled order. */
static char *random_query(uint64_t *seed)
{
    static const char forms[] =
        "select count(*) ~ total(a.__line * b.__line) v from ev a K join ev b on J A J|"
        "select count(*) ~ total(a.__line * b.__line) v from ev a K join ev b on J where T|"
        "with n as (select __line, i, d, r, t, h, up, __cpu from ev where up > 0) "
        "select count(*) ~ total(a.__line * b.__line) v from n a K join n b on I|"
        "select count(*) ~ total(a.__line * b.__line) v from ev a K join kept b on I A "
        "b.N O a.C|"
        "select count(*) ~ total(b.__line) v from ev a K join narrow b on I|"
        "with n as (select __line, i, d + 0 as d, r, t, h, up - 1 as up, __cpu from ev) "
        "select count(*) ~ total(b.__line) v from ev a K join n b on I A b.N O a.N|"
        "select (select count(*) from ev b where J A J) ~ 0 v from ev a|"
        "select quote((select M from ev b where J A J order by 1 D limit 1)) v from ev a|"
        "select quote((select min(M) from ev b where J)) v from ev a|"
        "select quote(x) v from (select C x from ev b where T A T order by 1 D)|"
        "select __line ~ 0 v from ev order by C D limit 5|"
        "select quote(x) ~ n v from (select C x, count(*) n from ev group by 1 order by 1 D)|"
        "select quote(x) ~ quote(y) ~ n v from (select C x, C y, count(*) n from ev b where T "
        "group by 1, 2 order by 1 D, 2 D)|"
        "select quote(x) ~ quote(y) v from (select distinct C x, C y from ev order by 1 D, 2 D)|"
        "select count(*) ~ 0 v from ev group by t collate nocase, C order by min(__line)|"
        "select count(*) ~ total(__line) v from ev a K join ev b using (__line) where "
        "(b.C, b.N) in (select C, N from ev)|"
        "select count(*) ~ total(__line) v from ev b where T A T|";
    blob expanded = {0};
    append(&expanded, "%s", "");
    expand(seed, one_of(seed, forms), &expanded);
    blob sql = {0};
    for (const char *rest = expanded.data; *rest; rest += *rest == '~') {
        const size_t len = strcspn(rest, "~");
        append(&sql, "%.*s%s", (int)len, rest, rest[len] ? "|| '/' ||" : "");
        rest += len;
    }
    return sql.data;
}

static const char setup[] =
    "create temp view narrow as select __line, i, d, r, t, h, up, __cpu from ev where d < 20;"
    "create temp table kept as select __line, i, d + 0 d, r, t, h, up * 1.0 up, __cpu from ev;";

static void assert_rows(const tt_table *result, const char *expected, const char *sql)
{
    blob lines = {0};
    append(&lines, "%s", "");
    for (size_t row = 0; row < tt_table_rows(result); row++)
        append(&lines, "%s\n", cell_text(result, row, "v"));
    tt_query_free(result);
    if (strcmp(lines.data, expected) != 0)
        fail_msg("%s gives\n%s\nand not\n%s", sql, lines.data, expected);
}

static const tt_table *ask(tt_trace *trace, const char *sql)
{
    const tt_table *result = NULL;
    tt_error err;
    if (tt_query_run(trace, sql, NULL, &result, NULL, &err) != TT_OK)
        fail_msg("%s: %s", sql, err.message);
    return result;
}

static const tt_table *ask_as_one_of_many(tt_trace *trace, const char *sql)
{
    tt_multi_query *query = NULL;
    const tt_table *result = NULL;
    tt_error err;
    if (tt_multi_query_new(sql, NULL, &query, &err) != TT_OK ||
        tt_multi_query_add(query, trace, "only", &err) != TT_OK ||
        tt_multi_query_run(query, NULL, &result, NULL, &err) != TT_OK)
        fail_msg("%s: %s", sql, err.message);
    tt_multi_query_free(query);
    return result;
}

static void plans_change_no_answer(void **state)
{
    (void)state;
    const char *chosen = getenv("TRACETAB_SEED");
    uint64_t seed = chosen ? strtoull(chosen, NULL, 10) : 1;
    blob text = {0};
    for (unsigned row = 0; row < ROWS; row++)
        append(&text, "%s", random_row(&seed, row));
    tt_trace *trace = load_text(text.data);
    tt_trace *plain =
        load_bytes(text.data, text.len, &(tt_options){.size = sizeof(tt_options), .no_caches = 1});
    tt_error err;
    assert_ok(tt_write_sqlite(trace, NULL, "trace.db", &err), &err);
    sqlite3 *db = NULL;
    assert_int_equal(sqlite3_open("trace.db", &db), SQLITE_OK);
    /* The automatic indexes of SQLite 3.40 lose rows under COLLATE RTRIM. */
    assert_int_equal(sqlite3_exec(db, "pragma automatic_index = off", NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, setup, NULL, NULL, NULL), SQLITE_OK);

    for (unsigned round = 0; round < ROUNDS; round++) {
        const char *sql = random_query(&seed);
        const char *expected = lines_from(db, sql);
        if (strstr(sql, "narrow") || strstr(sql, "kept"))
            sql = formatted("%s %s", setup, sql);
        assert_rows(ask(trace, sql), expected, sql);
        if (round % 8 == 0)
            assert_rows(ask(plain, sql), expected, formatted("with no caches, %s", sql));
        if (round % 4 == 1)
            assert_rows(ask_as_one_of_many(trace, sql), expected, formatted("of many, %s", sql));
    }
    sqlite3_close(db);
    tt_trace_free(plain);
    tt_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(plans_change_no_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
