#include "analysis.h"
#include "commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracetab/csv.h>
#include <tracetab/query.h>
#include <unistd.h>

enum {
    WIDEST_COLUMN = 80, /* a longer cell is shown whole, and pushes the rest of its row along */
    CONTEXT_BYTES = 60, /* of SQL on either side of a mistake */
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
    const tt_csv_options settings = {
        .size = sizeof settings,
        .verbatim = option_value(call, OPTION_VERBATIM) != NULL,
    };
    tt_error err;
    return conclude(tt_write_csv(result, &settings, STDOUT_FILENO, &err), &err);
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

static exit_status answer(const invocation *call, tt_trace *trace, const char *sql)
{
    const size_t notes = tt_trace_note_count(trace);
    const tt_table *result = NULL;
    size_t mistake = SIZE_MAX;
    tt_error err;
    const tt_status status = tt_query(trace, sql, &result, &mistake, &err);
    warn_of_notes(trace, call->operands[0], notes);
    if (status == TT_OK)
        return print_result(call, result);
    const exit_status outcome = conclude(status, &err);
    if (mistake != SIZE_MAX)
        point_at(sql, mistake);
    return outcome;
}

exit_status run_query(const invocation *call)
{
    const char *sql = call->operands[1];
    tt_parser *parser = open_parser(call);
    tt_error err;
    if (parser && tt_query_need(parser, sql, &err) != TT_OK) {
        tt_parser_free(parser);
        return complain("%s", err.message);
    }
    tt_trace *trace = read_trace(call, parser, call->operands[0]);
    if (!trace)
        return EXIT_TROUBLE;
    const exit_status outcome = answer(call, trace, sql);
    tt_trace_free(trace);
    return outcome;
}
