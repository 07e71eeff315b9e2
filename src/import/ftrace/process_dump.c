/*
 * Two lists, each under a heading that names its columns:
 *
 *   USER   PID  PPID  VSZ  RSS WCHAN PC S NAME              COMM
 *   u0_a7 4100   700  500   90 0      0 S org.example.timer [example.timer]
 *   USER   PID   TID CMD
 *   u0_a7 4100  4133 RenderThread
 */
#include "import/ftrace/process_dump.h"

#include "base/number.h"
#include "import/ftrace/saved.h"
#include "tracks/task_facts.h"

/* Where each column is, counted in words from 1; 0 if the list lacks it. */
typedef struct {
    size_t pid;
    size_t parent_pid;
    size_t tid;
    size_t name;
    bool name_is_last;
} heading;

static tt_str take_word(tt_str *line)
{
    const tt_str word = tt_str_take_while(line, tt_is_not_blank);
    *line = tt_str_trim_start(*line);
    return word;
}

static heading read_heading(tt_str line)
{
    heading columns = {0};
    bool has_state = false;
    for (size_t place = 1; line.len && !columns.name; place++) {
        const tt_str word = take_word(&line);
        columns.pid = tt_str_is(word, "PID") ? place : columns.pid;
        columns.parent_pid = tt_str_is(word, "PPID") ? place : columns.parent_pid;
        columns.tid = tt_str_is(word, "TID") ? place : columns.tid;
        has_state |= tt_str_is(word, "S");
        /* Before Android 8, the state before the name had no heading. */
        if (tt_str_is(word, "NAME") || tt_str_is(word, "CMD"))
            columns.name = place + (columns.parent_pid && !has_state);
    }
    columns.name_is_last = !line.len;
    return columns;
}

static int64_t id_of(tt_str word)
{
    uint64_t id = 0;
    return tt_take_uint(&word, &id) && !word.len && id <= UINT32_MAX ? (int64_t)id : TT_UNKNOWN;
}

/* Android's "u10_a7" is app 7 of user 10. Not "root": Perfetto's export calls everyone that. */
static int64_t uid_of(tt_str word)
{
    enum {
        FIRST_APP = 10000,
        PER_USER = 100000
    };
    uint64_t user = 0;
    uint64_t app = 0;
    if (!tt_str_take(&word, "u"))
        return id_of(word);
    const bool is_app = tt_take_uint(&word, &user) && tt_str_take(&word, "_a") &&
                        tt_take_uint(&word, &app) && user < PER_USER && app < FIRST_APP;
    return is_app ? (int64_t)(user * PER_USER + FIRST_APP + app) : TT_UNKNOWN;
}

/* A kernel thread has no command line, so ps shows "[kthreadd]". */
static tt_str process_name(tt_str rest, const heading *columns)
{
    const char *close = tt_str_starts(rest, "[") ? memchr(rest.ptr, ']', rest.len) : NULL;
    if (close)
        return tt_str_span(rest.ptr + 1, close);
    const char *gap = tt_str_find(rest, "  ");
    if (gap)
        return tt_str_span(rest.ptr, gap);
    return columns->name_is_last ? rest : take_word(&rest);
}

static tt_status read_row(tt_trace *trace, const heading *columns, tt_str line, tt_error *err)
{
    tt_task_fact fact = {.tid = TT_UNKNOWN,
                         .pid = TT_UNKNOWN,
                         .parent_pid = TT_UNKNOWN,
                         .uid = TT_UNKNOWN,
                         .is_process = !columns->tid};
    for (size_t place = 1; place < columns->name; place++) {
        const tt_str word = take_word(&line);
        fact.uid = place == 1 ? uid_of(word) : fact.uid;
        fact.pid = place == columns->pid ? id_of(word) : fact.pid;
        fact.tid =
            place == (fact.is_process ? columns->pid : columns->tid) ? id_of(word) : fact.tid;
        fact.parent_pid = place == columns->parent_pid ? id_of(word) : fact.parent_pid;
    }
    fact.name = fact.is_process ? process_name(line, columns) : line;
    /* Perfetto's export writes these for what it does not know. */
    if (tt_str_is(fact.name, "<...>") || tt_str_is(fact.name, "<unknown>"))
        fact.name.len = 0;
    fact.parent_pid = fact.parent_pid ? fact.parent_pid : TT_UNKNOWN;
    return fact.tid > 0 && fact.pid > 0 ? tt_add_task_fact(trace, &fact, err) : TT_OK;
}

tt_status tt_read_process_dump(tt_trace *trace, tt_str dump, tt_error *err)
{
    heading columns = {0};
    tt_status status = TT_OK;
    while (dump.len && status == TT_OK) {
        const tt_str line = tt_str_trim(tt_trim_line_end(tt_str_take_until(&dump, '\n')));
        if (tt_str_starts(line, "USER "))
            columns = read_heading(line);
        else
            status = read_row(trace, &columns, line, err);
    }
    return status;
}
