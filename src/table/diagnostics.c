#include "base/error.h"
#include "table/builder.h"
#include "table/finish.h"

enum {
    LOST_LINE,
    LOST_CPU,
    LOST_COUNT,
    LOST_TS,
    LOST_SINCE,
    LOST_BUFFER,
    LOST_COLUMNS,
};

static const tt_column_spec lost_columns[LOST_COLUMNS] = {
    {"line", TT_TYPE_INT},  {"cpu", TT_TYPE_INT},      {"count", TT_TYPE_INT},
    {"ts_ns", TT_TYPE_INT}, {"since_ns", TT_TYPE_INT}, {"buffer", TT_TYPE_TEXT}};

static const tt_column_spec unparsed_columns[] = {
    {"line", TT_TYPE_INT}, {"reason", TT_TYPE_TEXT}, {"text", TT_TYPE_TEXT}};

static tt_value *lost_cells(const tt_builder *lost, size_t row)
{
    return (tt_value *)tt_table_row(&lost->table, row)->record->values;
}

static void note_next_event(uint64_t *next_ns, const tt_row *row)
{
    next_ns[tt_row_cpu(row)] = (uint64_t)row->ts_ns + 1; /* 0 is for a CPU with no later event */
}

/* Reads the input backwards, so that each CPU's next event is known on reaching a notice. */
static void find_next_events(const tt_builder *lost, const tt_placed_block *blocks, size_t count,
                             uint64_t *next_ns)
{
    size_t notices = lost->table.row_count;
    const tt_placed_block *block = blocks + count;
    const tt_segment *segment = NULL;
    size_t segments_left = 0;
    size_t rows_left = 0;
    while (notices) {
        if (!rows_left && segments_left) {
            segment = &block->segments[--segments_left];
            rows_left = segment->count;
            tt_store_relieve(lost->table.store);
        } else if (!rows_left && block != blocks) {
            segments_left = (--block)->block->segment_count;
            continue;
        }
        tt_value *notice = lost_cells(lost, notices - 1);
        const tt_row *row = rows_left ? &segment->rows[rows_left - 1] : NULL;
        if (row && block->first_line + row->line >= notice[LOST_LINE].u) {
            note_next_event(next_ns, row);
            rows_left--;
            continue;
        }
        if (notice[LOST_CPU].kind != TT_NULL && next_ns[notice[LOST_CPU].u])
            notice[LOST_TS] = tt_uint(next_ns[notice[LOST_CPU].u] - 1);
        notices--;
    }
}

static tt_status time_notices(const tt_builder *lost, const tt_placed_block *blocks, size_t count,
                              tt_error *err)
{
    const tt_allocator *alloc = lost->table.trace->alloc;
    uint64_t *next_ns = tt_alloc_zeroed(alloc, TT_MAX_CPUS, sizeof *next_ns);
    if (!next_ns)
        return tt_fail_memory(err);
    find_next_events(lost, blocks, count, next_ns);
    tt_free(alloc, next_ns);
    return TT_OK;
}

static tt_status add_diagnostics(const tt_line_counts *counts, const tt_placed_block *placed,
                                 tt_builder *lost, tt_builder *unparsed, tt_error *err)
{
    tt_status status = TT_OK;
    for (const tt_diagnostic *at = placed->block->diagnostics; at && status == TT_OK;
         at = at->next) {
        const uint64_t line = placed->first_line + at->line;
        const tt_value number = counts->trace->binary ? tt_null() : tt_uint(line + 1);
        if (!at->reason)
            status = tt_builder_add_row(
                lost,
                (const tt_value[]){number, at->cpu, at->count, at->ts_ns, at->since_ns,
                                   tt_text(tt_str_of(at->buffer ? at->buffer : "kernel"))},
                err);
        else if (tt_line_counts_is_unparsed(counts, at, line))
            status = tt_builder_add_row(
                unparsed,
                (const tt_value[]){number, tt_text(tt_str_of(at->reason)), tt_text(at->text)}, err);
    }
    return status;
}

tt_status tt_tabulate_diagnostics(const tt_line_counts *counts, const tt_placed_block *blocks,
                                  size_t count, tt_error *err)
{
    tt_trace *trace = counts->trace;
    tt_builder lost;
    tt_builder unparsed;
    tt_status status = tt_builder_start(&lost, trace, "_lost", lost_columns, LOST_COLUMNS, err);
    if (status == TT_OK)
        status = tt_builder_start(&unparsed, trace, "_unparsed", unparsed_columns,
                                  sizeof unparsed_columns / sizeof *unparsed_columns, err);
    for (size_t b = 0; b < count && status == TT_OK; b++)
        status = add_diagnostics(counts, &blocks[b], &lost, &unparsed, err);
    if (status == TT_OK && lost.table.row_count && !trace->binary)
        status = time_notices(&lost, blocks, count, err);
    if (status == TT_OK)
        status = tt_builder_publish(&lost, NULL, err);
    return status == TT_OK ? tt_builder_publish(&unparsed, NULL, err) : status;
}
