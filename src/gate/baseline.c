/* Reading a baseline: CSV as `metrics` writes it, or as a spreadsheet saves it again. */
#include "analysis/metrics/units.h"
#include "base/error.h"
#include "gate/gate.h"

#include <csv.h>
#include <math.h>

typedef enum {
    METRIC,
    KEY,
    VALUE,
    UNIT,
    TOLERANCE,
    COLUMNS,
} column;

static const char *const column_names[COLUMNS] = {"metric", "key", "value", "unit", "tolerance"};

enum {
    MAX_CELLS = 32, /* those further right can only be a user's notes */
    NO_CELL = MAX_CELLS,
};

typedef struct {
    tt_gate *gate;
    char separator;
    bool has_percentages;
    bool has_rows;
    size_t cell_of[COLUMNS];
    size_t line;     /* the one being parsed */
    size_t row_line; /* where the row began; 0 between rows */
    tt_buffer row;   /* its cells, end to end */
    size_t cell_ends[MAX_CELLS];
    size_t cell_count;
    size_t header_cells; /* with more, a row has a stray separator */
    tt_status status;
    tt_error *err;
} reader;

static tt_str cell_at(const reader *in, size_t index)
{
    if (index >= in->cell_count)
        return tt_str_of("");
    const size_t start = index ? in->cell_ends[index - 1] : 0;
    return (tt_str){tt_buffer_str(&in->row).ptr + start, in->cell_ends[index] - start};
}

static tt_str trimmed_cell(const reader *in, column wanted)
{
    return tt_str_trim(cell_at(in, in->cell_of[wanted]));
}

static bool is_word(tt_str text, const char *lower_case)
{
    if (text.len != strlen(lower_case))
        return false;
    for (size_t i = 0; i < text.len; i++)
        if ((text.ptr[i] | 0x20) != lower_case[i])
            return false;
    return true;
}

static size_t find_cell(const reader *in, const char *word)
{
    for (size_t i = 0; i < in->cell_count; i++)
        if (is_word(tt_str_trim(cell_at(in, i)), word))
            return i;
    return NO_CELL;
}

static bool is_header(const reader *in)
{
    const size_t metric = find_cell(in, column_names[METRIC]);
    return metric != NO_CELL && (!in->has_rows || metric == in->cell_of[METRIC]) &&
           !memchr(cell_at(in, 0).ptr, '.', cell_at(in, 0).len);
}

static tt_status read_header(reader *in)
{
    for (column i = 0; i < COLUMNS; i++)
        in->cell_of[i] = find_cell(in, column_names[i]);
    in->header_cells = in->cell_count;
    for (column i = KEY; i <= VALUE; i++)
        if (in->cell_of[i] == NO_CELL)
            return tt_fail(in->err, TT_ERR_FORMAT, "the header has no column \"%s\"",
                           column_names[i]);
    return TT_OK;
}

/*
 * A spreadsheet may save "31%" as 0.31 and "200%" as 2. Nobody means a fraction of a nanosecond or
 * of an event, nor 2 ns of a millisecond. In other units only a file with no percentage is suspect.
 */
static bool was_a_percentage(const reader *in, double scale, const tt_expectation *row)
{
    const double bare = row->tolerance / scale;
    if (!tt_unit_is_whole(row->spec->unit) || scale != 1)
        return bare > 0 && bare < 1 && scale == 1 && !in->has_percentages;
    return bare != floor(bare) ||
           (row->spec->unit == TT_UNIT_NS && bare > 0 && bare < 100 && row->value > 1000 * bare);
}

static tt_status read_tolerance(const reader *in, double scale, tt_expectation *row)
{
    const tt_str text = trimmed_cell(in, TOLERANCE);
    row->tolerance = text.len ? INFINITY : NAN;
    if (!text.len || is_word(text, "any"))
        return TT_OK;
    const bool relative = tt_str_ends(text, "%");
    const tt_status status = tt_parse_quantity(text, relative ? TT_UNIT_PERCENT : row->spec->unit,
                                               scale, in->separator, &row->tolerance, in->err);
    if (status != TT_OK || row->tolerance < 0)
        return tt_fail(in->err, TT_ERR_FORMAT,
                       "the tolerance \"%.*s\" is no percentage, amount or \"any\"",
                       tt_str_quoted_len(text), text.ptr);
    if (relative)
        row->tolerance *= fabs(row->value) / 100;
    else if (tt_is_digit(text.ptr[text.len - 1]) && was_a_percentage(in, scale, row))
        return tt_fail(in->err, TT_ERR_FORMAT,
                       "the tolerance %.*s looks like a percentage that a spreadsheet saved as a "
                       "number; write %.0f%%, or an amount with its unit",
                       tt_str_quoted_len(text), text.ptr, 100 * row->tolerance);
    return TT_OK;
}

/* The rules that define a user's metric may be loaded before the baseline or after it. */
static tt_status declare_if_own(const reader *in)
{
    const tt_str name = trimmed_cell(in, METRIC);
    if (!tt_is_own_name(name) || tt_map_find(&in->gate->own_names, name) != TT_MAP_NONE)
        return TT_OK;
    tt_own_metric *own = NULL;
    tt_unit unit = TT_UNIT_NUMBER;
    double scale = 1;
    tt_find_unit(trimmed_cell(in, UNIT), &unit, &scale);
    return tt_declare_own_metric(in->gate, name, unit, in->row_line, &own, in->err);
}

static tt_status read_row(reader *in)
{
    tt_expectation row = {.line = in->row_line};
    tt_status status = declare_if_own(in);
    if (status == TT_OK)
        status = tt_name_expectation(in->gate, trimmed_cell(in, METRIC),
                                     cell_at(in, in->cell_of[KEY]), &row, in->err);
    if (status != TT_OK)
        return status;
    const tt_metric_spec *spec = row.spec;
    if (!trimmed_cell(in, VALUE).len)
        return tt_fail(in->err, TT_ERR_FORMAT, "%s has no value", spec->name);
    for (size_t i = in->header_cells; i < in->cell_count; i++)
        if (tt_str_trim(cell_at(in, i)).len)
            return tt_fail(in->err, TT_ERR_FORMAT, "the row has more cells than there are columns");

    double scale = 1;
    status = tt_unit_scale(trimmed_cell(in, UNIT), spec->unit, &scale, in->err);
    if (status == TT_OK)
        status = tt_parse_quantity(trimmed_cell(in, VALUE), spec->unit, scale, in->separator,
                                   &row.value, in->err);
    if (status == TT_OK)
        status = read_tolerance(in, scale, &row);
    in->has_rows = true;
    return status == TT_OK ? tt_add_baseline_row(in->gate, &row, in->err) : status;
}

static void on_cell(void *text, size_t len, void *user)
{
    reader *in = user;
    if (in->cell_count == MAX_CELLS)
        return;
    tt_buffer_add(&in->row, (tt_str){text, len});
    in->cell_ends[in->cell_count++] = in->row.len;
}

static void on_row_end(int terminator, void *user)
{
    (void)terminator;
    reader *in = user;
    const tt_str all = tt_str_trim(tt_buffer_str(&in->row));
    if (in->row.failed)
        in->status = tt_fail_memory(in->err);
    else if (all.len && all.ptr[0] != '#')
        in->status = is_header(in) ? read_header(in) : read_row(in);
    if (in->status != TT_OK)
        return;
    in->row.len = 0;
    in->cell_count = 0;
    in->row_line = 0;
}

static bool is_remark(tt_str line)
{
    line = tt_str_trim(line);
    return !line.len || line.ptr[0] == '#' || tt_str_starts(line, "sep=");
}

/* The first that the first row has: neither a column's name nor a metric's holds any of them. */
static char find_separator(tt_str text)
{
    while (text.len) {
        const tt_str line = tt_take_file_line(&text);
        for (size_t i = is_remark(line) ? line.len : 0; i < line.len; i++)
            if (line.ptr[i] == ',' || line.ptr[i] == ';' || line.ptr[i] == '\t')
                return line.ptr[i];
    }
    return ',';
}

static bool has_percentages(tt_str text)
{
    for (size_t i = 1; i < text.len; i++)
        if (text.ptr[i] == '%' && tt_is_digit(text.ptr[i - 1]))
            return true;
    return false;
}

/* A task's name may start or end with a space. */
static int is_never_space(unsigned char c)
{
    (void)c;
    return 0;
}

static void parse_lines(reader *in, struct csv_parser *parser, tt_str text)
{
    while (text.len && in->status == TT_OK) {
        const char *start = text.ptr;
        const tt_str line = tt_take_file_line(&text);
        in->line++;
        if (!in->row_line && is_remark(line))
            continue;
        if (!in->row_line)
            in->row_line = in->line;
        const size_t len = (size_t)(text.ptr - start);
        if (csv_parse(parser, start, len, on_cell, on_row_end, in) != len)
            in->status = tt_fail(in->err, TT_ERR_FORMAT, "a quotation mark is out of place");
    }
    if (in->status == TT_OK && csv_fini(parser, on_cell, on_row_end, in) != 0)
        in->status = tt_fail(in->err, TT_ERR_FORMAT, "a quotation mark is never closed");
}

tt_status tt_parse_baseline(tt_gate *gate, tt_str text, tt_error *err)
{
    const char separator = find_separator(text);
    reader in = {
        .gate = gate,
        .separator = separator,
        .has_percentages = has_percentages(text),
        .cell_of = {METRIC, KEY, VALUE, UNIT, TOLERANCE},
        .header_cells = COLUMNS,
        .row = {.alloc = &gate->alloc},
        .err = err,
    };
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_never_space);

    /* libcsv cannot use the caller's allocator, so it gets room that no cell can outgrow. */
    parser.entry_size = text.len + 2;
    parser.entry_buf = tt_alloc(&gate->alloc, parser.entry_size);
    if (!parser.entry_buf)
        return tt_fail_memory(err);
    parse_lines(&in, &parser, text);
    tt_free(&gate->alloc, parser.entry_buf);
    tt_buffer_free(&in.row);
    return in.status == TT_OK ? TT_OK : tt_fail_in(err, in.status, "%zu", in.row_line);
}
