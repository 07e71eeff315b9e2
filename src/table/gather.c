#include "table/gather.h"

#include "base/scan.h"

enum {
    MOST_PAGES = TT_GATHER_PLACES / 2, /* so that a search for a place is short */
    PREFETCH_STEP = 16,
    NO_PAGE = -1,
    SEVERAL_FORMS = -1,
};

static size_t entry_of(int64_t key)
{
    return (size_t)key % TT_PAGE_ENTRIES;
}

static uint32_t page_of(int64_t key)
{
    return (uint32_t)(key >> TT_PAGE_BITS);
}

/* Finds the page's place, or gives it one. False if there is no room. */
static bool find_place(tt_gather *gather, uint32_t page, uint8_t *place)
{
    while (gather->pages[*place] != page && gather->pages[*place] != (uint32_t)NO_PAGE)
        ++*place;
    if (gather->pages[*place] == page)
        return true;
    if (gather->page_count == MOST_PAGES)
        return false;
    gather->pages[*place] = page;
    gather->used_places[gather->page_count++] = *place;
    return true;
}

/* Whether all the keys are of one page, and whether they also follow each other there. */
static inline bool have_one_page(const int64_t *keys, size_t count, bool *is_run)
{
    int64_t differences = keys[count - 1] ^ keys[0];
    int64_t gaps = 0;
    for (size_t i = page_of(differences) ? count : 0; i < count; i++) {
        differences |= keys[i] ^ keys[0];
        gaps |= keys[i] - keys[0] - (int64_t)i;
    }
    *is_run = !page_of(differences) && !gaps;
    return !page_of(differences);
}

TT_HOT_LOOP void tt_gather_start(tt_gather *restrict gather, const tt_dictionary *dictionary,
                                 const int64_t *keys, size_t count)
{
    gather->dictionary = dictionary;
    gather->keys = keys;
    gather->count = gather->placed = count;
    gather->page_count = 0;
    gather->is_run = false;
    if (count && have_one_page(keys, count, &gather->is_run)) {
        gather->pages[0] = page_of(keys[0]);
        gather->used_places[gather->page_count++] = 0;
        memset(gather->places, 0, count);
        return;
    }
    memset(gather->pages, NO_PAGE, sizeof gather->pages);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t page = page_of(keys[i]);
        gather->places[i] = (uint8_t)page;
        if (__builtin_expect(gather->pages[(uint8_t)page] != page, 0) &&
            !find_place(gather, page, &gather->places[i])) {
            gather->placed = i;
            return;
        }
    }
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
    static const uint32_t zeroes[TT_PAGE_ENTRIES / 32];
    const tt_page *page = (const tt_page *)dictionary->pages.items + number;
    const bool of_context = column->source == TT_SOURCE_CONTEXT;
    const size_t slot = of_context ? column->index : slot_of(page->shape, column->index);
    if (of_context || slot < page->shape->field_count) {
        *view = tt_chunk_view(tt_spill_open(dictionary->spill, &page->chunk), slot);
        if (view->form != TT_NULL)
            return;
    }
    *view = (tt_column_view){.numbers = (const void *)zeroes,
                             .validity = (const void *)zeroes,
                             .strings = "",
                             .string_ends = zeroes,
                             .is_uniform = true};
}

/* One column in all the pages of a gather. */
typedef struct {
    int form; /* of every cell that is not null: TT_NULL if there is none, or SEVERAL_FORMS */
    bool has_nulls;
    bool is_constant; /* every cell has the same number */
    tt_column_view views[TT_GATHER_PLACES];
} column_views;

static void open_views(const tt_gather *gather, const tt_column *column, column_views *all)
{
    all->form = TT_NULL;
    all->has_nulls = false;
    all->is_constant = true;
    const tt_column_view *first = &all->views[gather->used_places[0]];
    for (size_t i = 0; i < gather->page_count; i++) {
        const uint8_t place = gather->used_places[i];
        tt_column_view *view = &all->views[place];
        open_view(gather->dictionary, column, gather->pages[place], view);
        all->has_nulls |= view->validity != NULL;
        all->is_constant &= !view->width & (view->base == first->base);
        if (view->form != TT_NULL)
            all->form = !view->forms && (all->form == TT_NULL || all->form == view->form)
                            ? view->form
                            : SEVERAL_FORMS;
    }
    /* Neighbouring cells share a line of the cache, so a loop alone would wait for each in turn. */
    for (size_t i = 0; !all->is_constant && i < gather->placed; i += PREFETCH_STEP) {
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

static inline uint64_t number_at(const tt_gather *gather, const column_views *all, size_t i)
{
    return tt_view_number(view_at(gather, all, i), entry_of(gather->keys[i]));
}

/* All bits unless the cell is null, in a column that has nulls and one form. */
static inline uint64_t mask_at(const tt_gather *gather, const column_views *all, size_t i)
{
    const size_t entry = entry_of(gather->keys[i]);
    return 0 - (uint64_t)(view_at(gather, all, i)->validity[entry / 8] >> entry % 8 & 1);
}

static inline void read_numbers(const tt_gather *gather, const column_views *all,
                                int64_t *restrict numbers)
{
    const tt_column_view *first = view_at(gather, all, 0);
    if (gather->is_run || all->is_constant) {
        tt_view_read_numbers(first, entry_of(gather->keys[0]), gather->placed, numbers);
        return;
    }
#pragma GCC unroll 4
    for (size_t i = 0, count = gather->placed; i < count; i++)
        numbers[i] = (int64_t)number_at(gather, all, i);
}

/* With only_signed, an integer above INT64_MAX counts as none, and none is TT_UNKNOWN. */
TT_HOT_LOOP static void read_integers(const tt_gather *gather, const tt_column *column,
                                      bool only_signed, int64_t *restrict numbers,
                                      bool *restrict valid)
{
    column_views all;
    open_views(gather, column, &all);
    read_numbers(gather, &all, numbers);
    const size_t count = gather->placed;
    const uint64_t none = only_signed ? (uint64_t)TT_UNKNOWN : 0;
    if (all.form == TT_INT && !all.has_nulls) {
        if (valid)
            memset(valid, true, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t mask = 0;
        if (all.form == TT_INT) {
            mask = mask_at(gather, &all, i);
        } else if (all.form != TT_NULL) {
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

/* A cell as the two words that it is made of, which are quicker to write than its members. */
typedef struct {
    uint64_t number;
    uint64_t len_and_kind;
} cell_words;

_Static_assert(sizeof(tt_value) == sizeof(cell_words) && offsetof(tt_value, len) == 8,
               "a cell's length is the low half of its second word");

static inline cell_words words_of(tt_value cell)
{
    cell_words words = {cell.u, cell.len};
    uint8_t *bytes = (uint8_t *)&words;
    bytes[offsetof(tt_value, kind)] = cell.kind;
    bytes[offsetof(tt_value, upper_case)] = cell.upper_case;
    return words;
}

static inline void put_words(tt_value *cell, uint64_t number, uint64_t len_and_kind)
{
    memcpy(cell, &number, sizeof number);
    memcpy((char *)cell + sizeof number, &len_and_kind, sizeof len_and_kind);
}

/* For a column whose cells have one form or are null. Each caller gives constants for the flags. */
static inline void read_one_form(const tt_gather *gather, const column_views *all, bool is_text,
                                 bool has_nulls, tt_value *restrict cells)
{
    const uint64_t kind = words_of(tt_cell_of_form((unsigned)all->form, 0)).len_and_kind;
#pragma GCC unroll 2
    for (size_t i = 0, count = gather->placed; i < count; i++) {
        const tt_column_view *view = view_at(gather, all, i);
        const uint64_t mask = has_nulls ? mask_at(gather, all, i) : UINT64_MAX;
        const uint64_t number = number_at(gather, all, i);
        const uint32_t *ends = &view->string_ends[is_text ? number : 0];
        if (is_text)
            put_words(&cells[i], (uintptr_t)(view->strings + ends[0]) & mask,
                      (kind | (ends[1] - ends[0])) & mask);
        else
            put_words(&cells[i], number & mask, kind & mask);
    }
}

TT_HOT_LOOP static void read_cells(const tt_gather *gather, const tt_column *column,
                                   tt_value *restrict cells)
{
    column_views all;
    open_views(gather, column, &all);
    const bool is_text = all.form == TT_TEXT || all.form == TT_DECIMAL;
    if (all.form == TT_NULL)
        memset(cells, 0, gather->placed * sizeof *cells);
    else if (all.form == SEVERAL_FORMS)
        for (size_t i = 0, count = gather->placed; i < count; i++)
            cells[i] = tt_view_cell(view_at(gather, &all, i), entry_of(gather->keys[i]));
    else if (is_text && all.has_nulls)
        read_one_form(gather, &all, true, true, cells);
    else if (is_text)
        read_one_form(gather, &all, true, false, cells);
    else if (all.has_nulls)
        read_one_form(gather, &all, false, true, cells);
    else
        read_one_form(gather, &all, false, false, cells);
}

void tt_gather_cells(const tt_gather *gather, const tt_column *column, tt_value *cells)
{
    tt_gather rest;
    for (; gather && gather->count; gather = next_part(gather, &rest)) {
        read_cells(gather, column, cells);
        cells += gather->placed;
    }
}

tt_value tt_dictionary_cell(const tt_dictionary *dictionary, const tt_column *column, uint64_t key)
{
    tt_column_view view;
    open_view(dictionary, column, page_of((int64_t)key), &view);
    return tt_view_cell(&view, entry_of((int64_t)key));
}
