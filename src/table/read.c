#include "table/read.h"

#include "table/trace.h"

#include <math.h>

enum {
    /* The pages that neighbouring rows use were filled together, so their numbers lie close. */
    VIEW_SLOTS = 256,
    BURST_ROWS =
        64, /* where payloads do not repeat, so many in a row are nearly always of one page */
};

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
        first += step;
        numbers += step;
        count -= step;
    }
}

static tt_row_part key_part(const tt_column *column)
{
    return column->source == TT_SOURCE_CONTEXT ? TT_ROW_CONTEXT : TT_ROW_RECORD;
}

/* Past the shape's slots if it lacks the field. */
static size_t slot_of(const tt_shape *shape, size_t field)
{
    if (field < shape->field_count && shape->fields[field] == field)
        return field;
    size_t slot = 0;
    while (slot < shape->field_count && shape->fields[slot] != field)
        slot++;
    return slot;
}

/* The column in the page that holds this key. */
static inline tt_column_view view_of(const tt_table *table, const tt_column *column, uint64_t key)
{
    static const uint8_t zeroes[sizeof(uint64_t)];
    const bool of_context = column->source == TT_SOURCE_CONTEXT;
    const tt_dictionary *dictionary = of_context ? table->data.contexts : table->data.records;
    const tt_page *page = tt_dictionary_page(dictionary, key);
    const size_t slot = of_context ? column->index : slot_of(page->shape, column->index);
    if (!of_context && slot == page->shape->field_count)
        return (tt_column_view){.numbers = zeroes, .form = TT_NULL, .is_uniform = true};
    return tt_chunk_view(tt_spill_open(dictionary->spill, &page->chunk), slot);
}

/* One column in the pages that were met lately. */
typedef struct {
    uint32_t pages[VIEW_SLOTS];
    tt_column_view views[VIEW_SLOTS];
} page_views;

static inline const tt_column_view *find_view(page_views *met, const tt_table *table,
                                              const tt_column *column, uint64_t key)
{
    const uint32_t page = (uint32_t)(key >> TT_PAGE_BITS);
    const size_t slot = page % VIEW_SLOTS;
    if (__builtin_expect(met->pages[slot] != page, 0)) {
        met->pages[slot] = page;
        met->views[slot] = view_of(table, column, key);
    }
    return &met->views[slot];
}

/* For a view whose cells have one form, as nearly all do. */
static void read_uniform_cells(const tt_column_view view, const int64_t *keys, size_t count,
                               tt_value *restrict cells)
{
    const tt_value first = tt_view_cell(&view, (size_t)keys[0] % TT_PAGE_ENTRIES);
    for (size_t i = 0; i < count; i++)
        cells[i] = first;
    if (!view.width || first.kind == TT_NULL)
        return;
    if (!tt_value_has_text(first)) {
        for (size_t i = 0; i < count; i++)
            cells[i].u = tt_view_number(&view, (size_t)keys[i] % TT_PAGE_ENTRIES);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t *ends =
            &view.string_ends[tt_view_number(&view, (size_t)keys[i] % TT_PAGE_ENTRIES)];
        cells[i].text = view.strings + ends[0];
        cells[i].len = ends[1] - ends[0];
    }
}

/* The column in the page of these keys, if they have just one and its cells have one form. */
static const tt_column_view *find_uniform_view(page_views *met, const tt_table *table,
                                               const tt_column *column, const int64_t *keys,
                                               size_t count)
{
    int64_t differences = keys[count - 1] ^ keys[0];
    for (size_t i = differences < TT_PAGE_ENTRIES ? 0 : count; i < count; i++)
        differences |= keys[i] ^ keys[0];
    const tt_column_view *view =
        differences < TT_PAGE_ENTRIES ? find_view(met, table, column, (uint64_t)keys[0]) : NULL;
    return view && view->is_uniform ? view : NULL;
}

static size_t burst_of(size_t rows_left)
{
    return rows_left < BURST_ROWS ? rows_left : BURST_ROWS;
}

void tt_gather_cells(const tt_table *table, const tt_column *column, const int64_t *keys,
                     size_t count, tt_value *restrict cells)
{
    page_views met;
    memset(met.pages, 0xff, sizeof met.pages);
    for (size_t done = 0; done < count; done += BURST_ROWS) {
        const size_t end = done + burst_of(count - done);
        const tt_column_view *uniform =
            find_uniform_view(&met, table, column, keys + done, end - done);
        if (uniform)
            read_uniform_cells(*uniform, keys + done, end - done, cells + done);
        for (size_t i = done; !uniform && i < end; i++) {
            const uint64_t key = (uint64_t)keys[i];
            cells[i] = tt_view_cell(find_view(&met, table, column, key), key % TT_PAGE_ENTRIES);
        }
    }
}

static inline bool is_integer(unsigned form)
{
    return form == TT_INT || form == TT_UINT || form & TT_FORM_HEX;
}

/* With only_signed, an integer above INT64_MAX counts as none. valid starts as all true. */
static inline void read_integer(const tt_column_view *view, uint64_t key, bool only_signed,
                                int64_t *number, bool *valid)
{
    *number = (int64_t)tt_view_number(view, key % TT_PAGE_ENTRIES);
    if (__builtin_expect(view->is_plain_integer, 1))
        return;
    const unsigned form = tt_view_form(view, key % TT_PAGE_ENTRIES);
    const bool counts = is_integer(form) & (!only_signed | (form == TT_INT) | (*number >= 0));
    *number = counts ? *number : only_signed ? TT_UNKNOWN : 0;
    if (valid)
        *valid = counts;
}

/* What the inner loop needs of a page whose cells are all plain integers. */
typedef struct {
    uint32_t page;
    uint32_t width;
    const uint8_t *numbers;
    uint64_t base;
    uint64_t mask;
} integer_view;

static inline void gather_integers(tt_stripe *stripe, const tt_column *column, bool only_signed,
                                   int64_t *restrict numbers, bool *restrict valid)
{
    const int64_t *keys = tt_stripe_keys(stripe, column);
    page_views met;
    integer_view plain[VIEW_SLOTS];
    memset(met.pages, 0xff, sizeof met.pages);
    for (size_t i = 0; i < VIEW_SLOTS; i++)
        plain[i].page = UINT32_MAX;
    for (size_t i = 0, count = stripe->count; i < count; i++) {
        const uint64_t key = (uint64_t)keys[i];
        const uint32_t page = (uint32_t)(key >> TT_PAGE_BITS);
        integer_view *known = &plain[page % VIEW_SLOTS];
        if (__builtin_expect(known->page == page, 1)) {
            uint64_t word = 0;
            memcpy(&word, known->numbers + key % TT_PAGE_ENTRIES * known->width, sizeof word);
            numbers[i] = (int64_t)(known->base + (word & known->mask));
            continue;
        }
        const tt_column_view *view = find_view(&met, stripe->table, column, key);
        if (view->is_plain_integer)
            *known = (integer_view){page, view->width, view->numbers, view->base, view->mask};
        read_integer(view, key, only_signed, &numbers[i], valid ? &valid[i] : NULL);
    }
}

const int64_t *tt_stripe_keys(tt_stripe *stripe, const tt_column *column)
{
    const tt_row_part part = key_part(column);
    if (!stripe->has_keys[part])
        tt_read_row_part(stripe->table, part, stripe->first, stripe->count, stripe->keys[part]);
    stripe->has_keys[part] = true;
    return stripe->keys[part];
}

/* The part of the row chunk that is this very column, or TT_ROW_PARTS. */
static tt_row_part direct_part(const tt_column *column)
{
    return column->source == TT_SOURCE_TS     ? TT_ROW_TS
           : column->source == TT_SOURCE_LINE ? TT_ROW_LINE
                                              : TT_ROW_PARTS;
}

static double time_of(const tt_table *table, int64_t ts_ns, int64_t steps)
{
    return tt_time_of(ts_ns - table->trace->time_origin_ns, (uint32_t)steps);
}

static void read_times(const tt_stripe *stripe, double *times)
{
    int64_t ts_ns[TT_READ_ROWS];
    int64_t steps[TT_READ_ROWS];
    tt_read_row_part(stripe->table, TT_ROW_TS, stripe->first, stripe->count, ts_ns);
    tt_read_row_part(stripe->table, TT_ROW_STEPS, stripe->first, stripe->count, steps);
    for (size_t i = 0; i < stripe->count; i++)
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
    } else if (direct_part(column) != TT_ROW_PARTS) {
        int64_t numbers[TT_READ_ROWS];
        tt_read_row_part(stripe->table, direct_part(column), stripe->first, count, numbers);
        for (size_t i = 0; i < count; i++)
            cells[i] = tt_int(numbers[i]);
    } else {
        tt_gather_cells(stripe->table, column, tt_stripe_keys(stripe, column), count, cells);
    }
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

static bool may_have_integers(const tt_table *table, const tt_column *column)
{
    const bool is_tgid = column->source == TT_SOURCE_CONTEXT && column->index == TT_CONTEXT_TGID;
    return is_tgid ? table->trace->root->has_tgids : column->source != TT_SOURCE_TIME;
}

void tt_stripe_read_bits(tt_stripe *stripe, const tt_column *column, int64_t *numbers, bool *valid)
{
    const bool has_integers = may_have_integers(stripe->table, column);
    if (valid)
        memset(valid, has_integers, stripe->count);
    if (!has_integers)
        memset(numbers, 0, stripe->count * sizeof *numbers);
    else if (direct_part(column) != TT_ROW_PARTS)
        tt_read_row_part(stripe->table, direct_part(column), stripe->first, stripe->count, numbers);
    else
        gather_integers(stripe, column, false, numbers, valid);
}

static void read_ints(tt_stripe *stripe, const tt_column *column, int64_t *numbers)
{
    if (!column || !may_have_integers(stripe->table, column)) {
        for (size_t i = 0; i < stripe->count; i++)
            numbers[i] = TT_UNKNOWN;
    } else if (direct_part(column) != TT_ROW_PARTS) {
        tt_read_row_part(stripe->table, direct_part(column), stripe->first, stripe->count, numbers);
    } else {
        gather_integers(stripe, column, true, numbers, NULL);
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
    if (direct_part(own) != TT_ROW_PARTS)
        return tt_int(tt_row_part_at(table, direct_part(own), row));
    const uint64_t key = (uint64_t)tt_row_part_at(table, key_part(own), row);
    const tt_column_view view = view_of(table, own, key);
    return tt_view_cell(&view, key % TT_PAGE_ENTRIES);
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
