#include "table/run.h"

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
};

/* An item on its way through a radix sort. */
typedef struct {
    uint32_t digits; /* of its key above the least, those that the current round sorts by */
    uint32_t index;
} place;

size_t tt_count_descents(tt_str items, size_t size)
{
    size_t descents = 0;
#pragma GCC unroll 4
    for (size_t at = size; at < items.len; at += size)
        descents += tt_item_key(items.ptr + at) < tt_item_key(items.ptr + at - size);
    return descents;
}

/* One stable pass. */
static void sort_by_digit(const place *from, place *to, size_t count, unsigned shift)
{
    uint32_t starts[DIGITS] = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        starts[(from[i].digits >> shift) % DIGITS]++;
    for (uint32_t digit = 0, start = 0; start < count; digit++) {
        const uint32_t size = starts[digit];
        starts[digit] = start;
        start += size;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].digits >> shift) % DIGITS]++] = from[i];
}

static inline void copy_item(char *to, const char *from, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(int64_t))
        memcpy(to + done, from + done, sizeof(int64_t));
}

size_t tt_sorting_room(size_t count, size_t size)
{
    return count * (size + 2 * sizeof(place));
}

void tt_sort_items(const char *items, size_t count, size_t size, char *room)
{
    place *from = (void *)(room + count * size);
    place *to = from + count;
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    uint64_t changing_bits = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t key = tt_item_key(items + i * size);
        least = key < least ? key : least;
        most = key > most ? key : most;
        changing_bits |= (uint64_t)(key ^ tt_item_key(items));
        from[i].index = (uint32_t)i;
    }
    const uint64_t range = (uint64_t)most - (uint64_t)least;
    for (unsigned low = (unsigned)__builtin_ctzll(changing_bits | 1ULL << 63);
         low < 64 && range >> low; low += 32) {
        for (size_t i = 0; i < count; i++) {
            const int64_t key = tt_item_key(items + from[i].index * size);
            from[i].digits = (uint32_t)(((uint64_t)key - (uint64_t)least) >> low);
        }
        for (unsigned shift = 0; shift < 32 && range >> low >> shift; shift += DIGIT_BITS) {
            sort_by_digit(from, to, count, shift);
            place *const sorted = to;
            to = from;
            from = sorted;
        }
    }
    for (size_t i = 0; i < count; i++)
        copy_item(room + i * size, items + from[i].index * size, size);
}

tt_status tt_seal_run(tt_spill *spill, tt_store *store, tt_buffer *items, size_t item_size,
                      tt_sorted_run *run, tt_error *err)
{
    const size_t count = items->len / item_size;
    tt_str sorted = tt_buffer_str(items);
    const size_t descents = tt_count_descents(sorted, item_size);
    if (descents) {
        char *room = tt_buffer_reserve(items, tt_sorting_room(count, item_size));
        if (!room)
            return tt_fail_memory(err);
        tt_sort_items(items->data, count, item_size, room);
        sorted.ptr = room;
    }
    items->len = 0;
    *run = (tt_sorted_run){.count = (uint32_t)count,
                           .descents = (uint32_t)descents,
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
