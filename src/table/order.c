/*
 * The trace's time is cut into a stretch for each worker, with about as many rows. It merges them
 * from all the blocks, gives each its __line and Time, and deals it out to its table.
 */
#include "base/workers.h"
#include "table/finish.h"
#include "table/merger.h"
#include "table/read.h"

#include <math.h>

enum {
    LEAST_STRETCH_ROWS = 16384,
    FIRST_OPEN_ROWS = 8,           /* grows fourfold, up to TT_CHUNK_ROWS */
    MOST_OPEN_BYTES = 1536 << 10,  /* of all a worker's tables */
    OPEN_REGION_BYTES = 200 << 10, /* so small that it fits in what the parser has freed */
    COLUMN_GAP = 8, /* so that a row's parts do not fall into one set of the CPU's cache */
};

typedef struct {
    uint32_t table_id;
    uint32_t rows;
    tt_sealed chunk;
} table_chunk;

typedef struct {
    int64_t start_ns;   /* it ends where the next starts */
    double time;        /* of the row before it; then of its last row */
    tt_vector chunks;   /* table_chunk */
    tt_vector timeline; /* tt_sealed */
} stretch;

typedef struct {
    tt_trace *trace;
    tt_block_list blocks;
    stretch *stretches;
    size_t count;
} order_job;

/* A table's rows that wait for their chunk to fill. */
typedef struct {
    int64_t *parts; /* each tt_row_part in turn, capacity + COLUMN_GAP apart */
    uint32_t count;
    uint32_t capacity;
} open_chunk;

typedef struct {
    tt_trace *trace;
    stretch *part;
    tt_encoder *encoder;
    open_chunk *open; /* for each table */
    tt_store store;   /* of their parts */
} dealer;

static inline int64_t *part_of(const open_chunk *open, size_t part)
{
    return open->parts + part * (open->capacity + COLUMN_GAP);
}

static tt_status seal_table(const dealer *self, uint32_t table_id, tt_error *err)
{
    tt_trace *trace = self->trace;
    open_chunk *open = &self->open[table_id];
    table_chunk *added = tt_vector_push(&self->part->chunks, trace->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    *added = (table_chunk){table_id, open->count};
    tt_encoder_start(self->encoder, open->count, TT_ROW_PARTS);
    for (size_t part = 0; part < TT_ROW_PARTS; part++)
        tt_encode_numbers(self->encoder, part_of(open, part));
    open->count = 0;
    return tt_encoder_seal(self->encoder, &trace->spill, &trace->store, &added->chunk, err);
}

static tt_status seal_all_tables(dealer *self, tt_error *err)
{
    tt_status status = TT_OK;
    for (uint32_t id = 0; id < self->trace->tables.count && status == TT_OK; id++) {
        if (self->open[id].count)
            status = seal_table(self, id, err);
        self->open[id] = (open_chunk){0};
    }
    tt_store_rewind(&self->store);
    return status;
}

static tt_status make_room(dealer *self, uint32_t table_id, tt_error *err)
{
    open_chunk *open = &self->open[table_id];
    if (open->capacity == TT_CHUNK_ROWS)
        return seal_table(self, table_id, err);
    open_chunk grown = {NULL, open->count, open->capacity ? 4 * open->capacity : FIRST_OPEN_ROWS};
    grown.parts =
        tt_store_take(&self->store, TT_ROW_PARTS * (grown.capacity + COLUMN_GAP) * sizeof(int64_t));
    if (!grown.parts)
        return tt_fail_memory(err);
    for (size_t part = 0; open->count && part < TT_ROW_PARTS; part++)
        memcpy(part_of(&grown, part), part_of(open, part), open->count * sizeof(int64_t));
    *open = grown;
    return TT_OK;
}

static tt_status seal_timeline(const dealer *self, const int64_t *table_ids, size_t count,
                               tt_error *err)
{
    tt_trace *trace = self->trace;
    tt_sealed *added = tt_vector_push(&self->part->timeline, trace->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    tt_encoder_start(self->encoder, count, 1);
    tt_encode_numbers(self->encoder, table_ids);
    return tt_encoder_seal(self->encoder, &trace->spill, &trace->store, added, err);
}

/* Deals out count rows, up to TT_CHUNK_ROWS. index is the first one's place among all events. */
static tt_status deal_rows(dealer *self, tt_merger *merger, size_t index, size_t count,
                           tt_error *err)
{
    const tt_trace *trace = self->trace;
    const tt_page *pages = trace->records.pages.items;
    const int64_t origin_ns = trace->time_origin_ns;
    const bool is_binary = trace->binary;
    double time = self->part->time;
    int64_t table_ids[TT_CHUNK_ROWS];
    for (size_t i = 0; i < count; i++) {
        const tt_staged_row *row = tt_merger_next(merger);
        if (!row)
            return tt_fail_memory(err);
        const uint32_t id = pages[tt_staged_record_key(row) >> TT_PAGE_BITS].shape->table_id;
        open_chunk *open = &self->open[id];
        const tt_status status = open->count == open->capacity ? make_room(self, id, err) : TT_OK;
        if (status != TT_OK)
            return status;
        const size_t at = open->count++;
        part_of(open, TT_ROW_RECORD)[at] = (int64_t)tt_staged_record_key(row);
        part_of(open, TT_ROW_CONTEXT)[at] = row->context_key;
        part_of(open, TT_ROW_TS)[at] = row->ts_ns;
        part_of(open, TT_ROW_LINE)[at] =
            is_binary ? (uint32_t)(index + i) : row->line + merger->tag;
        part_of(open, TT_ROW_CPU)[at] = tt_staged_cpu(row);
        part_of(open, TT_ROW_STEPS)[at] = tt_step_time(row->ts_ns - origin_ns, &time);
        table_ids[i] = id;
    }
    self->part->time = time;
    return seal_timeline(self, table_ids, count, err);
}

/* Adds the stretch's rows to the merger. They are events *first up to, but not including, *end. */
static void select_rows(const order_job *job, size_t number, tt_merger *merger, size_t *first,
                        size_t *end)
{
    const stretch *part = &job->stretches[number];
    for (size_t b = 0; b < job->blocks.count; b++) {
        const tt_sorted_run *run = &job->blocks.items[b].block->rows;
        const size_t size = sizeof(tt_staged_row);
        const size_t from = tt_run_count_below(merger->spill, run, size, part->start_ns);
        const size_t to = number + 1 < job->count
                              ? tt_run_count_below(merger->spill, run, size, part[1].start_ns)
                              : run->count;
        tt_merger_add(merger, run, from, to);
        *first += from;
        *end += to;
    }
}

static tt_status deal_stretch(const order_job *job, size_t number, tt_error *err)
{
    tt_trace *trace = job->trace;
    tt_merger merger = {.spill = &trace->spill, .item_size = sizeof(tt_staged_row)};
    size_t index = 0;
    size_t end = 0;
    select_rows(job, number, &merger, &index, &end);
    dealer self = {trace, &job->stretches[number], tt_encoder_new(trace->alloc),
                   tt_alloc_zeroed(trace->alloc, trace->tables.count, sizeof(open_chunk))};
    tt_store_init(&self.store, trace->alloc);
    self.store.largest_region_len = OPEN_REGION_BYTES;
    tt_status status = self.encoder && self.open ? TT_OK : tt_fail_memory(err);
    for (; index < end && status == TT_OK; index += TT_CHUNK_ROWS) {
        const size_t count = end - index < TT_CHUNK_ROWS ? end - index : TT_CHUNK_ROWS;
        status = deal_rows(&self, &merger, index, count, err);
        if (status == TT_OK && (self.store.taken > MOST_OPEN_BYTES || index + count == end))
            status = seal_all_tables(&self, err);
    }
    tt_store_free(&self.store);
    tt_free(trace->alloc, self.open);
    tt_encoder_free(self.encoder);
    tt_merger_free(&merger);
    return status;
}

static tt_status deal_stretches(tt_worker_pool *pool, void *argument, tt_error *err)
{
    const order_job *job = argument;
    tt_status status = TT_OK;
    for (size_t i = 0; status == TT_OK && tt_pool_next_task(pool, job->count, &i);)
        status = deal_stretch(job, i, err);
    return status;
}

/* Each stretch began afresh, but the steps of a run of ties may reach into it. That is rare. */
static tt_status carry_steps(const order_job *job, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t i = 1; i < job->count && status == TT_OK; i++) {
        stretch *part = &job->stretches[i];
        if (tt_seconds_of(part->start_ns - job->trace->time_origin_ns) > part[-1].time)
            continue;
        part->time = part[-1].time;
        part->chunks.count = part->timeline.count = 0;
        status = deal_stretch(job, i, err);
    }
    return status;
}

static int compare_starts(const void *left, const void *right)
{
    const int64_t a = (*(const tt_sorted_run *const *)left)->first_key;
    const int64_t b = (*(const tt_sorted_run *const *)right)->first_key;
    return (a > b) - (a < b);
}

/* Each stretch starts at the first time of some block. */
static bool cut_stretches(order_job *job, size_t wanted)
{
    tt_vector runs = {0};
    size_t total = 0;
    bool has_memory = true;
    for (size_t b = 0; b < job->blocks.count && has_memory; b++) {
        const tt_sorted_run *run = &job->blocks.items[b].block->rows;
        total += run->count;
        has_memory = !run->count || tt_vector_push_pointer(&runs, job->trace->alloc, run);
    }
    tt_vector_sort(&runs, sizeof(tt_sorted_run *), compare_starts);
    const size_t share = total / wanted < LEAST_STRETCH_ROWS ? LEAST_STRETCH_ROWS : total / wanted;
    const tt_sorted_run *const *sorted = runs.items;
    for (size_t i = 0, rows = 0; i < runs.count && job->count < wanted; rows += sorted[i++]->count)
        if (!job->count || (rows >= job->count * share &&
                            sorted[i]->first_key > job->stretches[job->count - 1].start_ns))
            job->stretches[job->count++] = (stretch){sorted[i]->first_key, -INFINITY};
    tt_vector_free(&runs, job->trace->alloc);
    return has_memory;
}

/* Gives each table room for its chunks, which are all in one array. */
static bool size_tables(const order_job *job)
{
    tt_trace *trace = job->trace;
    tt_table *const *tables = trace->tables.items;
    size_t total = 0;
    for (const stretch *part = job->stretches; part != job->stretches + job->count; part++) {
        total += part->chunks.count;
        for (size_t i = 0; i < part->chunks.count; i++)
            tables[((const table_chunk *)part->chunks.items)[i].table_id]->data.chunk_count++;
    }
    const tt_row_chunk *chunks = tt_store_take(&trace->store, total * sizeof *chunks);
    for (size_t id = 0; chunks && id < trace->tables.count; id++) {
        if (!tables[id]->holds_events)
            continue;
        const size_t count = tables[id]->data.chunk_count;
        tables[id]->data = (tt_table_data){chunks, 0, &trace->records, &trace->contexts};
        chunks += count;
    }
    return chunks != NULL;
}

static bool join_stretch(tt_trace *trace, const stretch *part)
{
    const table_chunk *chunks = part->chunks.items;
    for (size_t i = 0; i < part->chunks.count; i++) {
        tt_table *table = ((tt_table **)trace->tables.items)[chunks[i].table_id];
        ((tt_row_chunk *)table->data.chunks)[table->data.chunk_count++] =
            (tt_row_chunk){table->event_count, chunks[i].chunk};
        table->row_count = table->event_count += chunks[i].rows;
    }
    const size_t start = trace->timeline.count;
    if (!tt_vector_extend(&trace->timeline, trace->alloc, sizeof(tt_sealed),
                          start + part->timeline.count))
        return false;
    memcpy((tt_sealed *)trace->timeline.items + start, part->timeline.items,
           part->timeline.count * sizeof(tt_sealed));
    return true;
}

tt_status tt_order_rows(tt_trace *trace, tt_block_list blocks, tt_error *err)
{
    const size_t threads = trace->options.threads;
    order_job job = {trace, blocks, tt_alloc(trace->alloc, threads * sizeof(stretch))};
    tt_status status = job.stretches && cut_stretches(&job, threads) ? TT_OK : tt_fail_memory(err);
    if (status == TT_OK)
        status = tt_run_workers(job.count, deal_stretches, &job, err);
    if (status == TT_OK)
        status = carry_steps(&job, err);
    if (status == TT_OK && !size_tables(&job))
        status = tt_fail_memory(err);
    for (size_t i = 0; i < job.count; i++) {
        if (status == TT_OK && !join_stretch(trace, &job.stretches[i]))
            status = tt_fail_memory(err);
        tt_vector_free(&job.stretches[i].chunks, trace->alloc);
        tt_vector_free(&job.stretches[i].timeline, trace->alloc);
    }
    tt_free(trace->alloc, job.stretches);
    return status;
}
