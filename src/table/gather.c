/* Reading a column from the pages that tt_gather_start() has found. */
#include "table/gather.h"

#include "base/scan.h"
#include "table/batch.h"

enum {
    MOST_STRINGS = 8192, /* in the pages of a gather that is indexed */
    PREFETCH_STEP = 16,
    SEVERAL_FORMS = -1,
};

/* The numbers, or the validity mask, of a page that keeps none. */
static const uint32_t zeroes[TT_PAGE_ENTRIES];

static size_t entry_of(int64_t key)
{
    return (size_t)key % TT_PAGE_ENTRIES;
}

/* Goes on to the keys that found no room, which `rest` then holds. NULL if there are none. */
static const tt_gather *next_part(const tt_gather *gather, tt_gather *rest)
{
    if (gather->placed == gather->count)
        return NULL;
    tt_gather_start(rest, gather->dictionary, gather->keys + gather->placed,
                    gather->count - gather->placed);
    return rest;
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

/* The column in one page. A view of nulls can be read as numbers or texts too, all empty. */
static inline void open_view(const tt_dictionary *dictionary, const tt_column *column,
                             uint32_t number, tt_column_view *view)
{
    const tt_page *page = (const tt_page *)dictionary->pages.items + number;
    const bool of_context = column->source == TT_SOURCE_CONTEXT;
    const size_t slot = of_context ? column->index : slot_of(page->shape, column->index);
    if (of_context || slot < page->shape->field_count) {
        *view = tt_chunk_view(tt_spill_open(dictionary->spill, &page->chunk), slot);
        view->numbers = view->width ? view->numbers : (const void *)zeroes;
        if (view->form != TT_NULL)
            return;
    }
    *view = (tt_column_view){.numbers = (const void *)zeroes,
                             .validity = (const void *)zeroes,
                             .string_ends = zeroes,
                             .is_uniform = true};
}

/* One column in all the pages of a gather. */
typedef struct {
    int form; /* of every cell that is not null: TT_NULL if there is none, or SEVERAL_FORMS */
    unsigned widths; /* those of all the pages, joined by bitwise or */
    bool has_nulls;
    bool has_masks;   /* some page has nulls among other cells */
    bool is_constant; /* every cell has the same number */
    tt_column_view views[TT_GATHER_PLACES];
} column_views;

static void open_views(const tt_gather *gather, const tt_column *column, column_views *all)
{
    all->form = TT_NULL;
    all->widths = 0;
    all->has_nulls = all->has_masks = false;
    all->is_constant = true;
    const tt_column_view *first = &all->views[gather->used_places[0]];
    for (size_t i = 0; i < gather->page_count; i++) {
        const uint8_t place = gather->used_places[i];
        tt_column_view *view = &all->views[place];
        open_view(gather->dictionary, column, gather->pages[place], view);
        all->widths |= view->width;
        all->has_nulls |= view->validity != NULL;
        all->has_masks |= !view->is_uniform;
        all->is_constant &= !view->width & (view->base == first->base);
        if (view->form != TT_NULL)
            all->form = !view->forms && (all->form == TT_NULL || all->form == view->form)
                            ? view->form
                            : SEVERAL_FORMS;
    }
    /* Neighbouring cells share a line of the cache, so a loop alone would wait for each in turn. */
    for (size_t i = 0; !all->is_constant && !gather->run_count && i < gather->placed;
         i += PREFETCH_STEP) {
        const tt_column_view *view = &all->views[gather->places[i]];
        __builtin_prefetch(view->numbers + entry_of(gather->keys[i]) * view->width);
    }
    /* So that one loop reads the validity of all. */
    static const uint64_t ones[TT_PAGE_ENTRIES / 64] = {
        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (size_t i = 0; all->has_nulls && i < gather->page_count; i++) {
        tt_column_view *view = &all->views[gather->used_places[i]];
        view->validity = view->validity ? view->validity : (const void *)ones;
    }
}

static inline const tt_column_view *view_at(const tt_gather *gather, const column_views *all,
                                            size_t i)
{
    return &all->views[gather->places[i]];
}

/* All bits unless the cell is null, in a column that has nulls and one form. */
static inline uint64_t mask_at(const tt_gather *gather, const column_views *all, size_t i)
{
    const size_t entry = entry_of(gather->keys[i]);
    return 0 - (uint64_t)(view_at(gather, all, i)->validity[entry / 8] >> entry % 8 & 1);
}

/* width is a constant: that of every page that keeps numbers, or 0 for any widths. */
static inline void read_scattered(const tt_gather *gather, const column_views *all, size_t width,
                                  int64_t *restrict numbers)
{
#pragma GCC unroll 4
    for (size_t i = 0, count = gather->placed; i < count; i++) {
        const tt_column_view *view = view_at(gather, all, i);
        const size_t entry = entry_of(gather->keys[i]);
        const uint16_t *pairs = (const void *)view->numbers;
        numbers[i] = (int64_t)(width == 1   ? view->base + view->numbers[entry]
                               : width == 2 ? view->base + pairs[entry]
                                            : tt_view_number(view, entry));
    }
}

TT_HOT_LOOP static void read_numbers(const tt_gather *gather, const column_views *all,
                                     int64_t *restrict numbers)
{
    if (all->is_constant) {
        tt_view_read_numbers(view_at(gather, all, 0), 0, gather->placed, numbers);
        return;
    }
    for (size_t run = 0, start = 0; run < gather->run_count; start = gather->run_ends[run++])
        tt_view_read_numbers(view_at(gather, all, start), entry_of(gather->keys[start]),
                             gather->run_ends[run] - start, numbers + start);
    if (gather->run_count)
        return;
    if (all->widths == 1)
        read_scattered(gather, all, 1, numbers);
    else if (all->widths == 2)
        read_scattered(gather, all, 2, numbers);
    else
        read_scattered(gather, all, 0, numbers);
}

/* With only_signed, an integer above INT64_MAX counts as none, and none is TT_UNKNOWN. */
TT_HOT_LOOP static void read_integers(const tt_gather *gather, const tt_column *column,
                                      bool only_signed, int64_t *restrict numbers,
                                      bool *restrict valid)
{
    column_views all;
    open_views(gather, column, &all);
    const size_t count = gather->placed;
    const uint64_t none = only_signed ? (uint64_t)TT_UNKNOWN : 0;
    for (size_t i = 0; all.has_nulls && i < gather->page_count; i++) {
        tt_column_view *view = &all.views[gather->used_places[i]];
        view->base = view->form == TT_NULL ? none : view->base;
        all.is_constant &= all.form == TT_NULL;
    }
    read_numbers(gather, &all, numbers);
    const bool is_plain = all.form == TT_NULL || (all.form == TT_INT && !all.has_masks);
    if (is_plain && valid)
        memset(valid, all.form == TT_INT, count);
    if (is_plain && (!valid || !all.has_nulls || all.form == TT_NULL))
        return;
    for (size_t i = 0; i < count; i++) {
        uint64_t mask = 0;
        if (all.form == TT_INT) {
            mask = mask_at(gather, &all, i);
        } else {
            const unsigned form = tt_view_form(view_at(gather, &all, i), entry_of(gather->keys[i]));
            const bool is_unsigned = (form == TT_UINT) | (form >= TT_FORM_HEX);
            const bool fits = !only_signed | (numbers[i] >= 0);
            mask = 0 - (uint64_t)((form == TT_INT) | (is_unsigned & fits));
        }
        numbers[i] = (int64_t)(((uint64_t)numbers[i] & mask) | (none & ~mask));
        if (valid)
            valid[i] = mask;
    }
}

static void gather_integers(const tt_gather *gather, const tt_column *column, bool only_signed,
                            int64_t *numbers, bool *valid)
{
    tt_gather rest;
    for (size_t done = 0; gather && gather->count; gather = next_part(gather, &rest)) {
        read_integers(gather, column, only_signed, numbers + done, valid ? valid + done : NULL);
        done += gather->placed;
    }
}

void tt_gather_bits(const tt_gather *gather, const tt_column *column, int64_t *numbers, bool *valid)
{
    gather_integers(gather, column, false, numbers, valid);
}

void tt_gather_ints(const tt_gather *gather, const tt_column *column, int64_t *numbers)
{
    gather_integers(gather, column, true, numbers, NULL);
}

/* A cell is two words, which are quicker to write than its members. */
_Static_assert(sizeof(tt_value) == 16 && offsetof(tt_value, len) == 8, "len starts the second");

static inline uint64_t second_word(tt_value cell)
{
    return cell.len | (uint64_t)cell.kind << 8 * (offsetof(tt_value, kind) - 8) |
           (uint64_t)cell.upper_case << 8 * (offsetof(tt_value, upper_case) - 8);
}

static inline void put_words(tt_value *cell, uint64_t number, uint64_t len_and_kind)
{
    memcpy(cell, &number, sizeof number);
    memcpy((char *)cell + sizeof number, &len_and_kind, sizeof len_and_kind);
}

static inline void make_numbers(const tt_gather *gather, const column_views *all,
                                const int64_t *numbers, tt_value *restrict cells)
{
    const uint64_t kind = second_word(tt_cell_of_form((unsigned)all->form, 0));
    for (size_t i = 0, count = gather->placed; i < count; i++)
        put_words(&cells[i], (uint64_t)numbers[i], kind);
}

/* A page of nothing but nulls gives nulls. */
static inline void make_texts(const tt_gather *gather, const column_views *all,
                              const int64_t *numbers, tt_value *restrict cells)
{
#pragma GCC unroll 4
    for (size_t i = 0, count = gather->placed; i < count; i++) {
        const tt_column_view *view = view_at(gather, all, i);
        const uint32_t *ends = &view->string_ends[numbers[i]];
        put_words(&cells[i], (uintptr_t)view->strings + ends[0],
                  second_word((tt_value){.len = ends[1] - ends[0], .kind = view->form}));
    }
}

static inline void clear_nulls(const tt_gather *gather, const column_views *all,
                               tt_value *restrict cells)
{
    for (size_t i = 0, count = gather->placed; i < count; i++) {
        uint64_t words[2];
        memcpy(words, &cells[i], sizeof words);
        const uint64_t mask = mask_at(gather, all, i);
        put_words(&cells[i], words[0] & mask, words[1] & mask);
    }
}

TT_HOT_LOOP static void read_cells(const tt_gather *gather, const tt_column *column,
                                   tt_value *restrict cells)
{
    column_views all;
    open_views(gather, column, &all);
    if (all.form == TT_NULL) {
        memset(cells, 0, gather->placed * sizeof *cells);
    } else if (all.form == SEVERAL_FORMS) {
        for (size_t i = 0, count = gather->placed; i < count; i++)
            cells[i] = tt_view_cell(view_at(gather, &all, i), entry_of(gather->keys[i]));
    } else {
        int64_t numbers[TT_READ_ROWS];
        read_numbers(gather, &all, numbers);
        const bool is_text = all.form == TT_TEXT || all.form == TT_DECIMAL;
        if (is_text)
            make_texts(gather, &all, numbers, cells);
        else
            make_numbers(gather, &all, numbers, cells);
        if (is_text ? all.has_masks : all.has_nulls)
            clear_nulls(gather, &all, cells);
    }
}

void tt_gather_cells(const tt_gather *gather, const tt_column *column, tt_value *cells)
{
    tt_gather rest;
    for (; gather && gather->count; gather = next_part(gather, &rest)) {
        read_cells(gather, column, cells);
        cells += gather->placed;
    }
}

/* Numbers all the pages' strings from 1, through the views' bases. Returns the next number. */
static size_t number_strings(const tt_gather *gather, column_views *all, uint32_t *firsts)
{
    size_t next = 1;
    for (size_t i = 0; i < gather->page_count; i++) {
        tt_column_view *view = &all->views[gather->used_places[i]];
        if (view->form == TT_NULL)
            continue;
        firsts[gather->used_places[i]] = (uint32_t)next;
        view->base += next;
        next += (size_t)(view->strings - (const char *)view->string_ends) / sizeof(uint32_t);
    }
    all->is_constant &= gather->page_count == 1;
    return next;
}

/* Returns 0 for a column that is not all text and nulls, or that has too many strings. */
TT_HOT_LOOP static size_t index_texts(const tt_gather *gather, const tt_column *column,
                                      uint16_t *restrict indexes, tt_value *restrict cells)
{
    column_views all;
    open_views(gather, column, &all);
    uint32_t firsts[TT_GATHER_PLACES];
    const size_t strings = all.form == TT_TEXT || all.form == TT_NULL
                               ? number_strings(gather, &all, firsts)
                               : SIZE_MAX;
    if (strings > MOST_STRINGS)
        return 0;
    int64_t numbers[TT_READ_ROWS];
    read_numbers(gather, &all, numbers);
    for (size_t i = 0; all.has_masks && i < gather->count; i++)
        numbers[i] &= (int64_t)mask_at(gather, &all, i);

    uint16_t known[MOST_STRINGS]; /* each string's index, or UINT16_MAX */
    memset(known, UINT8_MAX, strings * sizeof *known);
    uint16_t count = 0;
#pragma GCC unroll 4
    for (size_t i = 0, rows = gather->count; i < rows; i++) {
        if (__builtin_expect(known[numbers[i]] == UINT16_MAX, 0)) {
            cells[count] = numbers[i]
                               ? tt_view_text(view_at(gather, &all, i), TT_TEXT,
                                              (uint64_t)numbers[i] - firsts[gather->places[i]])
                               : tt_null();
            known[numbers[i]] = count++;
        }
        indexes[i] = known[numbers[i]];
    }
    return count;
}

size_t tt_gather_indexed(const tt_gather *gather, const tt_column *column, uint16_t *indexes,
                         tt_value *cells)
{
    const bool is_whole = gather->count && gather->placed == gather->count;
    const size_t count = is_whole ? index_texts(gather, column, indexes, cells) : 0;
    if (count)
        return count;
    tt_gather_cells(gather, column, cells);
    for (size_t i = 0; i < gather->count; i++)
        indexes[i] = (uint16_t)i;
    return gather->count;
}

tt_value tt_dictionary_cell(const tt_dictionary *dictionary, const tt_column *column, uint64_t key)
{
    tt_column_view view;
    open_view(dictionary, column, tt_page_of((int64_t)key), &view);
    return tt_view_cell(&view, entry_of((int64_t)key));
}

bool tt_table_has_cell(const tt_table *table, const char *field,
                       bool (*test)(const void *user, tt_value cell), const void *user)
{
    const size_t column = tt_table_column(table, field);
    const tt_dictionary *records = table->data.records;
    for (uint32_t number = 0; column != TT_NO_COLUMN && number < records->pages.count; number++) {
        const tt_page *page = (const tt_page *)records->pages.items + number;
        if (!page->shape || page->shape->table_id != table->id)
            continue;
        tt_column_view view;
        open_view(records, &table->columns[column], number, &view);
        const tt_chunk *chunk = tt_spill_open(records->spill, &page->chunk);
        const size_t entries = view.form == TT_NULL ? 0 : chunk->rows;
        for (size_t entry = 0; entry < entries; entry++)
            if (test(user, tt_view_cell(&view, entry)))
                return true;
    }
    return false;
}
