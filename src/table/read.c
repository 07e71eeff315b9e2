#include "table/read.h"

#include "base/scan.h"
#include "table/trace.h"

#include <math.h>

static const tt_row_chunk *find_chunk(const tt_table_data *data, size_t row)
{
    const tt_row_chunk *found = data->chunks;
    for (size_t count = data->chunk_count; count > 1; count -= count / 2)
        found += found[count / 2].first_row <= row ? count / 2 : 0;
    return found;
}

int64_t tt_row_part_at(const tt_table *table, tt_row_part part, size_t row)
{
    const tt_row_chunk *found = find_chunk(&table->data, row);
    const tt_column_view view =
        tt_chunk_view(tt_spill_open(table->data.records->spill, &found->chunk), part);
    return (int64_t)tt_view_number(&view, row - found->first_row);
}

void tt_read_row_part(const tt_table *table, tt_row_part part, size_t first, size_t count,
                      int64_t *numbers)
{
    for (const tt_row_chunk *next = count ? find_chunk(&table->data, first) : NULL; count; next++) {
        const tt_chunk *chunk = tt_spill_open(table->data.records->spill, &next->chunk);
        const size_t start = first - next->first_row;
        const size_t step = chunk->rows - start < count ? chunk->rows - start : count;
        tt_chunk_read_numbers(chunk, part, start, step, numbers);
        tt_chunk_prefetch(chunk, part, start + step, step); /* most readers go on from there */
        first += step;
        numbers += step;
        count -= step;
    }
}

static tt_row_part key_part(const tt_column *column)
{
    return column->source == TT_SOURCE_CONTEXT ? TT_ROW_CONTEXT : TT_ROW_RECORD;
}

static const tt_gather *gather_of(tt_stripe *stripe, const tt_column *column)
{
    const tt_row_part part = key_part(column);
    if (!stripe->has_gather[part]) {
        tt_read_row_part(stripe->table, part, stripe->first, stripe->count, stripe->keys[part]);
        tt_gather_start(&stripe->gathers[part], tt_dictionary_of(stripe->table, column->source),
                        stripe->keys[part], stripe->count);
        /* A short table's pages are seldom in the CPU's cache, and each column would wait. */
        if (part == TT_ROW_RECORD && stripe->count == stripe->table->row_count)
            tt_gather_prefetch(&stripe->gathers[part]);
    }
    stripe->has_gather[part] = true;
    return &stripe->gathers[part];
}

/* The part of the row chunk that is this very column, or TT_ROW_PARTS. */
static tt_row_part direct_part(const tt_table *table, const tt_column *column)
{
    if (column->source == TT_SOURCE_CONTEXT && column->index == TT_CONTEXT_CPU)
        return table->trace->root->lacks_cpus ? TT_ROW_PARTS : TT_ROW_CPU;
    return column->source == TT_SOURCE_TS     ? TT_ROW_TS
           : column->source == TT_SOURCE_LINE ? TT_ROW_LINE
                                              : TT_ROW_PARTS;
}

static double time_of(const tt_table *table, int64_t ts_ns, int64_t steps)
{
    return tt_time_of(ts_ns - table->trace->time_origin_ns, (uint32_t)steps);
}

TT_HOT_LOOP static void read_times(const tt_stripe *stripe, double *restrict times)
{
    int64_t ts_ns[TT_READ_ROWS];
    int64_t steps[TT_READ_ROWS];
    const size_t count = stripe->count;
    const int64_t origin_ns = stripe->table->trace->time_origin_ns;
    tt_read_row_part(stripe->table, TT_ROW_TS, stripe->first, count, ts_ns);
    tt_read_row_part(stripe->table, TT_ROW_STEPS, stripe->first, count, steps);
    /* Times rise, so the first and the last tell whether vector code will do for all. */
    if (count && tt_is_usual_time(ts_ns[0] - origin_ns) &&
        tt_is_usual_time(ts_ns[count - 1] - origin_ns))
        for (size_t i = 0; i < count; i++)
            times[i] = tt_usual_time_of(ts_ns[i] - origin_ns, steps[i]);
    else
        for (size_t i = 0; i < count; i++)
            times[i] = time_of(stripe->table, ts_ns[i], steps[i]);
}

void tt_stripe_read_cells(tt_stripe *stripe, const tt_column *column, tt_value *cells)
{
    const size_t count = stripe->count;
    if (column->source == TT_SOURCE_TIME) {
        double times[TT_READ_ROWS];
        read_times(stripe, times);
        for (size_t i = 0; i < count; i++)
            cells[i] = tt_real(times[i]);
    } else if (direct_part(stripe->table, column) != TT_ROW_PARTS) {
        int64_t numbers[TT_READ_ROWS];
        tt_read_row_part(stripe->table, direct_part(stripe->table, column), stripe->first, count,
                         numbers);
        for (size_t i = 0; i < count; i++)
            cells[i] = tt_int(numbers[i]);
    } else {
        tt_gather_cells(gather_of(stripe, column), column, cells);
    }
}

size_t tt_stripe_read_indexed(tt_stripe *stripe, const tt_column *column, uint16_t *indexes,
                              tt_value *cells)
{
    return tt_gather_indexed(gather_of(stripe, column), column, indexes, cells);
}

void tt_stripe_read_reals(tt_stripe *stripe, const tt_column *column, double *reals)
{
    if (column->source == TT_SOURCE_TIME) {
        read_times(stripe, reals);
        return;
    }
    tt_value cells[TT_READ_ROWS];
    tt_stripe_read_cells(stripe, column, cells);
    for (size_t i = 0; i < stripe->count; i++)
        if (!tt_value_real(cells[i], &reals[i]))
            reals[i] = NAN;
}

static bool may_have_integers(const tt_column *column)
{
    return !column->is_empty && column->source != TT_SOURCE_TIME;
}

void tt_stripe_read_bits(tt_stripe *stripe, const tt_column *column, int64_t *numbers, bool *valid)
{
    const bool has_integers = may_have_integers(column);
    if (valid)
        memset(valid, has_integers, stripe->count);
    if (!has_integers)
        memset(numbers, 0, stripe->count * sizeof *numbers);
    else if (direct_part(stripe->table, column) != TT_ROW_PARTS)
        tt_read_row_part(stripe->table, direct_part(stripe->table, column), stripe->first,
                         stripe->count, numbers);
    else
        tt_gather_bits(gather_of(stripe, column), column, numbers, valid);
}

static void read_ints(tt_stripe *stripe, const tt_column *column, int64_t *numbers)
{
    if (!column || !may_have_integers(column)) {
        for (size_t i = 0; i < stripe->count; i++)
            numbers[i] = TT_UNKNOWN;
    } else if (direct_part(stripe->table, column) != TT_ROW_PARTS) {
        tt_read_row_part(stripe->table, direct_part(stripe->table, column), stripe->first,
                         stripe->count, numbers);
    } else {
        tt_gather_ints(gather_of(stripe, column), column, numbers);
    }
}

tt_bound_column tt_bind(const tt_table *table, tt_binding binding)
{
    const size_t column = tt_table_column(table, binding.column);
    return (tt_bound_column){column == TT_NO_COLUMN ? NULL : &table->columns[column], binding.as};
}

char *tt_stripe_read_bound(tt_stripe *stripe, tt_bound_column bound, char *room, tt_array *array)
{
    const size_t size = stripe->count * tt_cell_size(bound.as);
    if (bound.as == TT_AS_INT) {
        read_ints(stripe, bound.column, (void *)room);
        array->ints = (void *)room;
        return room + size;
    }
    if (bound.column)
        tt_stripe_read_cells(stripe, bound.column, (void *)room);
    else
        memset(room, 0, size);
    array->values = (void *)room;
    return room + size;
}

tt_value tt_table_cell(const tt_table *table, size_t row, size_t column)
{
    const tt_column *own = &table->columns[column];
    row += table->first_row;
    if (own->source == TT_SOURCE_TIME)
        return tt_real(time_of(table, tt_row_part_at(table, TT_ROW_TS, row),
                               tt_row_part_at(table, TT_ROW_STEPS, row)));
    if (direct_part(table, own) != TT_ROW_PARTS)
        return tt_int(tt_row_part_at(table, direct_part(table, own), row));
    const uint64_t key = (uint64_t)tt_row_part_at(table, key_part(own), row);
    return tt_dictionary_cell(tt_dictionary_of(table, own->source), own, key);
}

/* Starts the next stripe of a caller's read, of which done rows are done. False after the last. */
static bool next_stripe(tt_stripe *stripe, const tt_table *table, size_t first, size_t capacity,
                        size_t done)
{
    const size_t left = first < table->row_count ? table->row_count - first : 0;
    const size_t count = left < capacity ? left : capacity;
    tt_stripe_start(stripe, table, table->first_row + first + done, tt_read_step(count - done));
    return done < count;
}

size_t tt_table_read(const tt_table *table, size_t column, size_t first, tt_value *cells,
                     size_t capacity)
{
    size_t done = 0;
    for (tt_stripe stripe; next_stripe(&stripe, table, first, capacity, done); done += stripe.count)
        tt_stripe_read_cells(&stripe, &table->columns[column], cells + done);
    return done;
}

size_t tt_table_read_ints(const tt_table *table, size_t column, size_t first, int64_t *numbers,
                          bool *valid, size_t capacity)
{
    size_t done = 0;
    for (tt_stripe stripe; next_stripe(&stripe, table, first, capacity, done); done += stripe.count)
        tt_stripe_read_bits(&stripe, &table->columns[column], numbers + done,
                            valid ? valid + done : NULL);
    return done;
}

size_t tt_table_read_reals(const tt_table *table, size_t column, size_t first, double *reals,
                           size_t capacity)
{
    size_t done = 0;
    for (tt_stripe stripe; next_stripe(&stripe, table, first, capacity, done); done += stripe.count)
        tt_stripe_read_reals(&stripe, &table->columns[column], reals + done);
    return done;
}
