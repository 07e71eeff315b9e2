/* The tables _lost and _unparsed. */
#include "table/builder.h"
#include "table/finish.h"

static const tt_column_spec lost_columns[] = {
    {"line", TT_TYPE_INT},  {"cpu", TT_TYPE_INT},      {"count", TT_TYPE_INT},
    {"ts_ns", TT_TYPE_INT}, {"since_ns", TT_TYPE_INT}, {"buffer", TT_TYPE_TEXT},
};

static const tt_column_spec unparsed_columns[] = {
    {"line", TT_TYPE_INT}, {"reason", TT_TYPE_TEXT}, {"text", TT_TYPE_TEXT}};

/* A line such as "CPU:1 [LOST 42 EVENTS]", which takes its time from that CPU's next event. */
typedef struct {
    uint64_t place;      /* its CPU, then its line */
    uint64_t next_place; /* of that event; UINT64_MAX if there is none */
    int64_t next_ns;
} notice;

static uint64_t place_of(uint64_t cpu, uint64_t line)
{
    return cpu << 32 | line;
}

static int compare_places(const void *left, const void *right)
{
    const uint64_t a = ((const notice *)left)->place;
    const uint64_t b = ((const notice *)right)->place;
    return (a > b) - (a < b);
}

/* The last notice of the same CPU at or before this place, or NULL. */
static notice *notice_before(const tt_vector *notices, uint64_t place)
{
    notice *found = notices->items;
    for (size_t count = notices->count; count > 1; count -= count / 2)
        found += found[count / 2].place <= place ? count / 2 : 0;
    return found && found->place <= place && found->place >> 32 == place >> 32 ? found : NULL;
}

static bool list_notices(tt_trace *trace, tt_block_list blocks, tt_vector *notices)
{
    for (size_t b = 0; b < blocks.count; b++) {
        tt_str rest = tt_block_diagnostics(trace, blocks.items[b].block);
        for (tt_diagnostic loss; tt_take_diagnostic(&rest, &loss);) {
            if (loss.reason || loss.cpu.kind == TT_NULL || loss.ts_ns.kind != TT_NULL)
                continue;
            notice *added = tt_vector_push(notices, trace->alloc, sizeof *added);
            if (!added)
                return false;
            *added =
                (notice){place_of(loss.cpu.u, blocks.items[b].first_line + loss.line), UINT64_MAX};
        }
    }
    tt_vector_sort(notices, sizeof(notice), compare_places);
    return true;
}

static void find_next_events(tt_trace *trace, tt_block_list blocks, const tt_vector *notices)
{
    for (size_t b = 0; b < blocks.count; b++) {
        const tt_sorted_run *run = &blocks.items[b].block->rows;
        const tt_staged_row *rows = tt_spill_open(&trace->spill, &run->items);
        for (size_t i = 0; i < run->count; i++) {
            const uint64_t place =
                place_of(tt_staged_cpu(&rows[i]), blocks.items[b].first_line + rows[i].line);
            notice *before = notice_before(notices, place);
            if (before && place < before->next_place)
                *before = (notice){before->place, place, rows[i].ts_ns};
        }
    }
    /* Notices with no event between them share the next one. */
    notice *items = notices->items;
    for (size_t i = notices->count - 1; i > 0; i--)
        if (items[i - 1].next_place == UINT64_MAX &&
            items[i - 1].place >> 32 == items[i].place >> 32)
            items[i - 1] = (notice){items[i - 1].place, items[i].next_place, items[i].next_ns};
}

typedef struct {
    const tt_line_counts *counts;
    tt_vector notices;
    tt_builder lost;
    tt_builder unparsed;
} tabulator;

static tt_status add_row(tabulator *self, const tt_diagnostic *at, uint64_t line, tt_error *err)
{
    const tt_value number = self->counts->trace->binary ? tt_null() : tt_uint(line + 1);
    if (tt_line_counts_is_unparsed(self->counts, at, line)) {
        const tt_value cells[] = {number, tt_text(tt_str_of(at->reason)), tt_text(at->text)};
        return tt_builder_add_row(&self->unparsed, cells, err);
    }
    if (at->reason)
        return TT_OK;
    const bool needs_time = at->cpu.kind != TT_NULL && at->ts_ns.kind == TT_NULL;
    const notice *timed =
        needs_time ? notice_before(&self->notices, place_of(at->cpu.u, line)) : NULL;
    const tt_value ts_ns =
        timed && timed->next_place != UINT64_MAX ? tt_int(timed->next_ns) : at->ts_ns;
    const tt_value buffer = tt_text(tt_str_of(at->buffer ? at->buffer : "kernel"));
    const tt_value cells[] = {number, at->cpu, at->count, ts_ns, at->since_ns, buffer};
    return tt_builder_add_row(&self->lost, cells, err);
}

tt_status tt_tabulate_diagnostics(const tt_line_counts *counts, tt_block_list blocks, tt_error *err)
{
    tt_trace *trace = counts->trace;
    tabulator self = {counts};
    tt_status status = tt_builder_start(&self.lost, trace, "_lost", lost_columns,
                                        sizeof lost_columns / sizeof *lost_columns, err);
    if (status == TT_OK)
        status = tt_builder_start(&self.unparsed, trace, "_unparsed", unparsed_columns,
                                  sizeof unparsed_columns / sizeof *unparsed_columns, err);
    if (status == TT_OK && !trace->binary && !list_notices(trace, blocks, &self.notices))
        status = tt_fail_memory(err);
    if (status == TT_OK && self.notices.count)
        find_next_events(trace, blocks, &self.notices);
    for (size_t b = 0; b < blocks.count && status == TT_OK; b++) {
        tt_str rest = tt_block_diagnostics(trace, blocks.items[b].block);
        for (tt_diagnostic next; status == TT_OK && tt_take_diagnostic(&rest, &next);)
            status = add_row(&self, &next, blocks.items[b].first_line + next.line, err);
    }
    tt_vector_free(&self.notices, trace->alloc);
    if (status == TT_OK)
        status = tt_builder_publish(&self.lost, NULL, err);
    return status == TT_OK ? tt_builder_publish(&self.unparsed, NULL, err) : status;
}
