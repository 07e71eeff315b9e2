#include "analysis.h"
#include "commands.h"
#include "csv_choice.h"
#include "query_paths.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracetab/query.h>
#include <unistd.h>

enum {
    WIDEST_COLUMN = 80, /* a longer cell is shown whole, and pushes the rest of its row along */
    CONTEXT_BYTES = 60, /* of SQL on either side of a mistake */
    MAX_SQL_BYTES = 16 << 20,
};

static int width_of(const char *text, size_t len)
{
    const int width = printed_width(text, len);
    return width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
}

static const char *cell_text(const tt_table *table, size_t row, size_t column,
                             tt_number_text *scratch, size_t *len)
{
    const char *text = tt_value_text(tt_table_cell(table, row, column), scratch, len);
    if (!text)
        *len = 0;
    return text ? text : "";
}

/* For print_padded(): numbers stand on the right, and nothing trails the last column. */
static int padding_of(const tt_table *table, size_t column)
{
    const bool is_text = tt_table_column_type(table, column) == TT_TYPE_TEXT;
    if (is_text && column + 1 == tt_table_columns(table))
        return 0;
    const char *name = tt_table_column_name(table, column);
    int widest = width_of(name, strlen(name));
    for (size_t row = 0; row < tt_table_rows(table); row++) {
        tt_number_text scratch;
        size_t len = 0;
        const char *text = cell_text(table, row, column, &scratch, &len);
        const int width = width_of(text, len);
        widest = width > widest ? width : widest;
    }
    return is_text ? widest : -widest;
}

static exit_status print_aligned(const tt_table *table)
{
    const size_t columns = tt_table_columns(table);
    const size_t rows = tt_table_rows(table);
    int *padding = calloc(columns, sizeof *padding);
    if (!padding)
        return complain("out of memory");

    printf("%s", style(STYLE_BOLD));
    for (size_t i = 0; i < columns; i++) {
        const char *name = tt_table_column_name(table, i);
        padding[i] = padding_of(table, i);
        printf("%s", i ? "  " : "");
        print_padded(name, strlen(name), padding[i]);
    }
    printf("%s\n", style(STYLE_PLAIN));
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < columns; i++) {
            tt_number_text scratch;
            size_t len = 0;
            const char *text = cell_text(table, row, i, &scratch, &len);
            print_padded(text, len, padding[i]);
            printf("%s", i + 1 < columns ? "  " : "\n");
        }
    }
    printf("%s%s row%s%s\n", style(STYLE_DIM), figure_of_count(rows).text, plural(rows),
           style(STYLE_PLAIN));
    free(padding);
    return EXIT_OK;
}

static exit_status print_result(const invocation *call, const tt_table *result)
{
    if (isatty(STDOUT_FILENO) && !option_value(call, OPTION_CSV))
        return print_aligned(result);
    return print_csv(call, result);
}

/* Shows the SQL around a mistake, with a caret under it. */
static void point_at(const char *sql, size_t offset)
{
    size_t start = offset;
    while (start > 0 && sql[start - 1] != '\n' && offset - start < CONTEXT_BYTES)
        start--;
    const size_t rest = strcspn(sql + offset, "\r\n");
    const size_t len = offset - start + (rest < CONTEXT_BYTES ? rest : CONTEXT_BYTES);

    char line[2 * CONTEXT_BYTES];
    memcpy(line, sql + start, len);
    for (size_t i = 0; i < len; i++)
        if (line[i] == '\t')
            line[i] = ' ';
    char shown[4 * sizeof line + 1];
    tt_printable(line, len, shown, sizeof shown);
    (void)fprintf(stderr, "    %s\n    %*s^\n", shown, printed_width(line, offset - start), "");
}

typedef struct {
    tt_status status;
    const tt_table *result;
    size_t mistake;
    tt_error err;
} answer;

static exit_status give_answer(const invocation *call, const char *sql, const answer *got)
{
    const exit_status outcome =
        got->status == TT_OK ? print_result(call, got->result) : conclude(got->status, &got->err);
    if (got->mistake != SIZE_MAX)
        point_at(sql, got->mistake);
    tt_query_free(got->result);
    return outcome;
}

/* NULL after printing what is wrong with the options. */
static tt_parser *parser_for(const invocation *call, const char *sql)
{
    tt_parser *parser = open_parser(call);
    tt_error err;
    if (!parser || tt_query_need(parser, sql, &err) == TT_OK)
        return parser;
    complain("%s", err.message);
    tt_parser_free(parser);
    return NULL;
}

static exit_status query_one(const invocation *call, const char *sql, const char *path)
{
    tt_trace *trace = read_trace(call, parser_for(call, sql), path);
    if (!trace)
        return EXIT_TROUBLE;
    const size_t notes = tt_trace_note_count(trace);
    answer got;
    got.status = tt_query_run(trace, sql, NULL, &got.result, &got.mistake, &got.err);
    warn_of_notes(trace, path, notes);
    tt_trace_free(trace);
    return give_answer(call, sql, &got);
}

/* Prints why a trace could not be added. Not every message of the library names the file. */
static tt_status add_trace(const invocation *call, tt_parser *parser, const char *path,
                           tt_multi_query *query)
{
    tt_error err;
    tt_trace *trace = NULL;
    tt_status status = read_input(parser, path, &trace, &err);
    clear_progress();
    if (status == TT_OK && !accept_trace(call, trace, path)) {
        tt_trace_free(trace);
        return TT_ERR_DAMAGED;
    }
    if (status == TT_OK) {
        const size_t notes = tt_trace_note_count(trace);
        status = tt_multi_query_add(query, trace, path, &err);
        warn_of_notes(trace, path, notes);
    }
    tt_trace_free(trace);
    if (status != TT_OK && strstr(err.message, input_name(path)))
        complain("%s", err.message);
    else if (status != TT_OK)
        complain("%s: %s", input_name(path), err.message);
    return status;
}

/* A trace that cannot be read loses no other, but the exit status tells that rows are missing. */
static exit_status add_and_run(const invocation *call, const char *sql, const path_list *list,
                               tt_multi_query *query)
{
    size_t added = 0;
    for (size_t i = 0; i < list->count; i++) {
        tt_parser *parser = parser_for(call, sql);
        if (!parser)
            return EXIT_TROUBLE;
        added += add_trace(call, parser, list->paths[i], query) == TT_OK;
        tt_parser_free(parser);
    }
    if (added == 0)
        return EXIT_TROUBLE;
    answer got;
    got.status = tt_multi_query_run(query, NULL, &got.result, &got.mistake, &got.err);
    const exit_status outcome = give_answer(call, sql, &got);
    if (outcome == EXIT_OK && added < list->count)
        return complain("the result leaves out %zu of %zu files", list->count - added, list->count);
    return list->has_trouble ? EXIT_TROUBLE : outcome;
}

static exit_status query_many(const invocation *call, const char *sql, const path_list *list)
{
    tt_options chosen;
    if (!read_options(call, &chosen))
        return EXIT_TROUBLE;
    tt_multi_query *query = NULL;
    tt_error err;
    const tt_status status = tt_multi_query_new(sql, &chosen, &query, &err);
    const exit_status outcome =
        status == TT_OK ? add_and_run(call, sql, list, query) : conclude(status, &err);
    tt_multi_query_free(query);
    return outcome;
}

static exit_status query_operands(const invocation *call, const char *sql, size_t count)
{
    path_list list = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = path_list_add(&list, call->operands[i]);
    /* A query with __trace must also work when a shell's pattern matches only one file. */
    exit_status outcome = EXIT_TROUBLE;
    if (!ok)
        complain("out of memory");
    else if (list.count != 1 || list.has_folder || strcasestr(sql, "__trace"))
        outcome = query_many(call, sql, &list);
    else
        outcome = query_one(call, sql, list.paths[0]);
    path_list_free(&list);
    return outcome;
}

/* The text of a file, or of standard input for "-". NULL after printing what is wrong. */
static char *read_sql(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    char *sql = file ? malloc(MAX_SQL_BYTES + 1) : NULL;
    const size_t len = sql ? fread(sql, 1, MAX_SQL_BYTES + 1, file) : 0;
    const char *problem = NULL;
    if (!sql || ferror(file))
        problem = strerror(errno);
    else if (len > MAX_SQL_BYTES)
        problem = "a file of SQL may have at most 16 MiB";
    else if (memchr(sql, '\0', len))
        problem = "it has NUL bytes, as UTF-16 does; save it as UTF-8";
    else
        sql[len] = '\0';
    if (file && file != stdin)
        (void)fclose(file);
    if (!problem)
        return sql;
    complain("cannot read %s: %s", input_name(path), problem);
    free(sql);
    return NULL;
}

exit_status run_query(const invocation *call)
{
    const char *file = option_value(call, OPTION_FILE);
    if (!file)
        return query_operands(call, call->operands[call->operand_count - 1],
                              call->operand_count - 1);
    char *sql = read_sql(file);
    const exit_status outcome = sql ? query_operands(call, sql, call->operand_count) : EXIT_TROUBLE;
    free(sql);
    return outcome;
}
