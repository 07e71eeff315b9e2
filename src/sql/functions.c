#include "sql/functions.h"

#include "analysis/model/cpu_list.h"
#include "base/number.h"
#include "sql/cells.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

tt_sql_extent tt_sql_extent_of(const tt_trace *trace)
{
    int64_t start = trace->summary.start_ns;
    start = trace->capture_start_ns > start ? trace->capture_start_ns : start;
    start = trace->window_start_ns > start ? trace->window_start_ns : start;
    const int64_t end =
        trace->window_end_ns < trace->summary.end_ns ? trace->window_end_ns : trace->summary.end_ns;
    return (tt_sql_extent){start, end > start ? end : start};
}

/* NULL if the call has failed, or if its argument is null. */
static const tt_sql_extent *find_extent(sqlite3_context *context, int argc,
                                        sqlite3_value **arguments)
{
    const tt_sql_sources *sources = sqlite3_user_data(context);
    if (argc == 0 && (!sources->names || sources->names->count == 1))
        return sources->extents;
    const tt_value name = argc ? tt_sql_value(arguments[0]) : tt_int(0);
    const size_t number = sources->names && name.kind == TT_TEXT && name.text
                              ? tt_map_find(sources->names, tt_value_str(name))
                              : TT_MAP_NONE;
    if (number != TT_MAP_NONE)
        return &sources->extents[number];
    if (name.kind != TT_NULL)
        sqlite3_result_error(
            context, "say which trace is meant: trace_start(__trace), trace_end(__trace)", -1);
    return NULL;
}

static void give_start(sqlite3_context *context, int argc, sqlite3_value **arguments)
{
    const tt_sql_extent *extent = find_extent(context, argc, arguments);
    if (extent)
        sqlite3_result_int64(context, extent->start_ns);
}

static void give_end(sqlite3_context *context, int argc, sqlite3_value **arguments)
{
    const tt_sql_extent *extent = find_extent(context, argc, arguments);
    if (extent)
        sqlite3_result_int64(context, extent->end_ns);
}

/* The kernel's %*pb: hex, in words of eight digits after the first, as in "f,00000006". */
static bool test_mask(tt_str text, uint64_t cpu, bool *has)
{
    tt_str_take(&text, "0x");
    uint64_t digits = 0;
    size_t in_word = 0;
    for (size_t i = text.len; i-- > 0;) {
        if (text.ptr[i] == ',' && in_word == 8) {
            in_word = 0;
            continue;
        }
        uint64_t digit = 0;
        if (!tt_take_hex(&(tt_str){text.ptr + i, 1}, &digit))
            return false;
        if (digits++ == cpu / 4)
            *has = digit >> cpu % 4 & 1;
        in_word++;
    }
    return true;
}

/* The kernel's %*pbl, which is also a cluster's key: "0,3-5". */
static bool test_list(tt_str text, uint64_t cpu, bool *has)
{
    tt_cpu_set set;
    if (!tt_parse_cpu_list(text, &set))
        return false;
    *has = cpu < TT_MAX_CPUS && tt_cpu_set_has(&set, (uint32_t)cpu);
    return true;
}

static void has_cpu(sqlite3_context *context, int argc, sqlite3_value **arguments)
{
    (void)argc;
    const tt_value mask = tt_sql_value(arguments[0]);
    const int cpu_type = sqlite3_value_numeric_type(arguments[1]);
    const uint64_t cpu = (uint64_t)sqlite3_value_int64(arguments[1]);
    bool has = false;
    if (mask.kind == TT_NULL || cpu_type == SQLITE_NULL)
        return;
    if (cpu_type != SQLITE_INTEGER)
        sqlite3_result_error(context, "the second argument of has_cpu() is a CPU's number", -1);
    else if (mask.kind == TT_INT && mask.i >= 10 &&
             sqlite3_value_subtype(arguments[0]) == TT_SQL_DECIMAL_CELL)
        sqlite3_result_error(context,
                             "has_cpu() cannot tell whether a mask such as 10 is hex: give it "
                             "cast(COLUMN as text) if it is, or COLUMN + 0 if it is decimal",
                             -1);
    else if (mask.kind == TT_INT)
        sqlite3_result_int(context, cpu < 64 && mask.u >> cpu & 1);
    else if (mask.kind == TT_TEXT && !mask.text)
        sqlite3_result_error_nomem(context);
    else if (mask.kind == TT_TEXT &&
             (test_mask(tt_value_str(mask), cpu, &has) || test_list(tt_value_str(mask), cpu, &has)))
        sqlite3_result_int(context, has);
    else
        sqlite3_result_error(context, "has_cpu() takes a mask such as '00000000,0000000f'", -1);
}

typedef struct {
    pcre2_code *code;
    pcre2_match_data *match;
} pattern;

static void free_pattern(void *compiled)
{
    pattern *self = compiled;
    pcre2_match_data_free(self->match);
    pcre2_code_free(self->code);
    sqlite3_free(self);
}

static void fail_regexp(sqlite3_context *context, int problem)
{
    char message[256] = "regexp: ";
    const size_t used = strlen(message);
    pcre2_get_error_message(problem, (PCRE2_UCHAR *)message + used, sizeof message - used);
    sqlite3_result_error(context, message, -1);
}

/* NULL if the call has failed. */
static pattern *compile(sqlite3_context *context, PCRE2_SPTR source, size_t len)
{
    int problem = 0;
    PCRE2_SIZE offset = 0;
    /* The kernel cuts names in the middle of a character, and the rest must still match. */
    const uint32_t flags = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
    pcre2_code *code = pcre2_compile(source, len, flags, &problem, &offset, NULL);
    if (!code) {
        fail_regexp(context, problem);
        return NULL;
    }
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    pattern *self = match ? sqlite3_malloc(sizeof *self) : NULL;
    if (self) {
        *self = (pattern){code, match};
        return self;
    }
    pcre2_match_data_free(match);
    pcre2_code_free(code);
    sqlite3_result_error_nomem(context);
    return NULL;
}

/* SQLite turns `text REGEXP pattern` into regexp(pattern, text). */
static void regexp(sqlite3_context *context, int argc, sqlite3_value **arguments)
{
    (void)argc;
    const unsigned char *source = sqlite3_value_text(arguments[0]);
    const unsigned char *text = sqlite3_value_text(arguments[1]);
    if (!source || !text)
        return;
    pattern *kept = sqlite3_get_auxdata(context, 0);
    pattern *self =
        kept ? kept : compile(context, source, (size_t)sqlite3_value_bytes(arguments[0]));
    if (!self)
        return;
    const int outcome = pcre2_match(self->code, text, (size_t)sqlite3_value_bytes(arguments[1]), 0,
                                    0, self->match, NULL);
    if (outcome >= 0 || outcome == PCRE2_ERROR_NOMATCH)
        sqlite3_result_int(context, outcome >= 0);
    else
        fail_regexp(context, outcome);
    if (!kept)
        sqlite3_set_auxdata(context, 0, self, free_pattern);
}

int tt_sql_add_functions(sqlite3 *db, const tt_sql_sources *sources)
{
    static const struct {
        const char *name;
        int arguments;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {
        {"trace_start", 0, give_start}, {"trace_start", 1, give_start}, {"trace_end", 0, give_end},
        {"trace_end", 1, give_end},     {"has_cpu", 2, has_cpu},        {"regexp", 2, regexp},
    };
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < sizeof functions / sizeof *functions; i++)
        code = sqlite3_create_function(db, functions[i].name, functions[i].arguments,
                                       SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_SUBTYPE,
                                       (void *)sources, functions[i].call, NULL, NULL);
    return code;
}
