/* Finding the pages that a gather's keys lie in, and giving each a place. */
#include "table/gather.h"

#include "base/scan.h"

enum {
    MOST_PAGES = TT_GATHER_PLACES / 2,         /* so that a search for a place is short */
    LEAST_RUN = TT_READ_ROWS / TT_GATHER_RUNS, /* on average */
    NO_PAGE = -1,
    PREFETCHED_BYTES = 8 << 10, /* of a gather's pages together */
};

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

static inline bool starts_run(const int64_t *keys, size_t i)
{
    return ((keys[i] - keys[i - 1] - 1) | (keys[i] ^ keys[i - 1]) >> TT_PAGE_BITS) != 0;
}

/* Each of these three ways gives every key its page's place, the first two only for some keys. */
static inline bool place_runs(tt_gather *gather)
{
    const int64_t *keys = gather->keys;
    const size_t count = gather->count;
    size_t runs = 1;
    for (size_t start = 1; start < count; start += TT_GATHER_RUNS) { /* to give up early */
        const size_t end = count - start < TT_GATHER_RUNS ? count : start + TT_GATHER_RUNS;
        for (size_t i = start; i < end; i++)
            runs += starts_run(keys, i);
        if (runs > (end + LEAST_RUN - 1) / LEAST_RUN)
            return false;
    }
    memset(gather->pages, NO_PAGE, sizeof gather->pages);
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (end = gather->run_count + 1 < runs ? start + 1 : count;
             end < count && !starts_run(keys, end);)
            end++;
        uint8_t place = (uint8_t)tt_page_of(keys[start]);
        find_place(gather, tt_page_of(keys[start]), &place);
        memset(&gather->places[start], place, end - start);
        gather->run_ends[gather->run_count++] = (uint16_t)end;
    }
    return true;
}

/* Pages that were filled together have numbers that lie close, and so cannot collide. */
static inline bool place_near_pages(tt_gather *gather)
{
    const int64_t *keys = gather->keys;
    const size_t count = gather->count;
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t page = (uint32_t)((uint64_t)keys[i] >> TT_PAGE_BITS);
        least = page < least ? page : least;
        most = page > most ? page : most;
        gather->places[i] = (uint8_t)page;
    }
    if (most - least >= TT_GATHER_PLACES)
        return false;
    uint8_t is_used[TT_GATHER_PLACES] = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        is_used[gather->places[i]] = true;
    for (uint32_t page = least; page <= most; page++) {
        gather->pages[(uint8_t)page] = page;
        gather->used_places[gather->page_count] = (uint8_t)page;
        gather->page_count += is_used[(uint8_t)page];
    }
    return true;
}

static inline void place_any_pages(tt_gather *gather)
{
    memset(gather->pages, NO_PAGE, sizeof gather->pages);
#pragma GCC unroll 4
    for (size_t i = 0, count = gather->count; i < count; i++) {
        const uint32_t page = tt_page_of(gather->keys[i]);
        gather->places[i] = (uint8_t)page;
        if (__builtin_expect(gather->pages[(uint8_t)page] != page, 0) &&
            !find_place(gather, page, &gather->places[i])) {
            gather->placed = i;
            return;
        }
    }
}

TT_HOT_LOOP static void place_keys(tt_gather *restrict gather)
{
    if (!place_runs(gather) && !place_near_pages(gather))
        place_any_pages(gather);
}

void tt_gather_start(tt_gather *gather, const tt_dictionary *dictionary, const int64_t *keys,
                     size_t count)
{
    gather->dictionary = dictionary;
    gather->keys = keys;
    gather->count = gather->placed = count;
    gather->page_count = gather->run_count = 0;
    if (count)
        place_keys(gather);
}

void tt_gather_prefetch(const tt_gather *gather)
{
    const tt_page *pages = gather->dictionary->pages.items;
    for (size_t i = 0; i < gather->page_count; i++) {
        const tt_sealed *chunk = &pages[gather->pages[gather->used_places[i]]].chunk;
        const size_t share = PREFETCHED_BYTES / gather->page_count;
        for (size_t at = 0; at < chunk->size && at < share; at += TT_CACHE_LINE)
            __builtin_prefetch((const char *)chunk->data + at);
    }
}
