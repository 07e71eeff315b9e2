#include "table/run.h"

enum {
    DIGIT_BITS = 9,
    DIGITS = 1 << DIGIT_BITS,
};

typedef struct {
    uint64_t key; /* above the least */
    size_t offset;
} place;

static bool is_sorted(const char *items, size_t count, size_t size)
{
    bool descends = false;
    for (size_t i = 1; i < count; i++)
        descends |= tt_item_key(items + i * size) < tt_item_key(items + (i - 1) * size);
    return !descends;
}

/* One stable pass of a radix sort. */
static void sort_by_digit(const place *from, place *to, size_t count, unsigned shift)
{
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

/* room has space for a copy of the items, then two places for each. The copy is sorted. */
static void sort_items(const char *items, size_t count, size_t size, char *room)
{
    place *from = (void *)(room + count * size);
    place *to = from + count;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        least = tt_item_key(items + i * size) < least ? tt_item_key(items + i * size) : least;
    uint64_t used_bits = 0;
    for (size_t i = 0; i < count; i++) {
        from[i] = (place){(uint64_t)tt_item_key(items + i * size) - (uint64_t)least, i * size};
        used_bits |= from[i].key;
    }
    for (unsigned shift = 0; shift < 64 && used_bits >> shift; shift += DIGIT_BITS) {
        sort_by_digit(from, to, count, shift);
        place *const sorted = to;
        to = from;
        from = sorted;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(room + i * size, items + from[i].offset, size);
}

tt_status tt_seal_run(tt_spill *spill, tt_store *store, tt_buffer *items, size_t item_size,
                      tt_sorted_run *run, tt_error *err)
{
    const size_t count = items->len / item_size;
    tt_str sorted = tt_buffer_str(items);
    if (!is_sorted(sorted.ptr, count, item_size)) {
        char *room = tt_buffer_reserve(items, items->len + 2 * count * sizeof(place));
        if (!room)
            return tt_fail_memory(err);
        sort_items(items->data, count, item_size, room);
        sorted.ptr = room;
    }
    items->len = 0;
    *run = (tt_sorted_run){.count = (uint32_t)count,
                           .first_key = tt_item_key(sorted.ptr),
                           .last_key = tt_item_key(tt_str_end(sorted) - item_size)};
    return tt_spill_keep(spill, store, sorted, &run->items, err);
}

size_t tt_run_count_below(tt_spill *spill, const tt_sorted_run *run, size_t item_size, int64_t key)
{
    if (key <= run->first_key || key > run->last_key)
        return key <= run->first_key ? 0 : run->count;
    const char *items = tt_spill_open(spill, &run->items);
    size_t low = 0;
    for (size_t high = run->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (tt_item_key(items + middle * item_size) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
