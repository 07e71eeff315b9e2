#include "table/merger.h"

typedef struct {
    tt_span span;
    uint64_t number;
} waiting_span;

typedef struct {
    int64_t ts_ns;  /* of next */
    uint64_t place; /* its span's number, and where in that it starts */
    const char *next;
    uint32_t left;
    uint32_t tag;
} run;

static int64_t time_of(const char *item)
{
    int64_t ts_ns = 0;
    memcpy(&ts_ns, item, sizeof ts_ns);
    return ts_ns;
}

static bool comes_before(const run *a, const run *b)
{
    return (a->ts_ns < b->ts_ns) | ((a->ts_ns == b->ts_ns) & (a->place < b->place));
}

static void add_run(tt_merger *merger, run added)
{
    merger->failed |= !tt_vector_push(&merger->heap, merger->store->alloc, sizeof added);
    if (merger->failed)
        return;
    run *heap = merger->heap.items;
    size_t at = merger->heap.count - 1;
    for (; at && comes_before(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static void replace_earliest(run *heap, size_t count, run moved)
{
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &moved))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = moved;
}

static void admit(tt_merger *merger, const waiting_span *waiting)
{
    const tt_span *span = &waiting->span;
    const char *items = span->items;
    const size_t size = merger->item_size;
    tt_store_relieve(merger->store);
    for (uint32_t start = 0, end = 1; start < span->count; start = end++) {
        while (end < span->count &&
               time_of(items + end * size) >= time_of(items + (end - 1) * size))
            end++;
        const char *first = items + start * size;
        add_run(merger, (run){time_of(first), waiting->number << 32 | start, first, end - start,
                              span->tag});
    }
}

static int compare_starts(const void *left, const void *right)
{
    const int64_t a = ((const waiting_span *)left)->span.min_ns;
    const int64_t b = ((const waiting_span *)right)->span.min_ns;
    return (a > b) - (a < b);
}

void tt_merger_add(tt_merger *merger, tt_span span)
{
    waiting_span *added = tt_vector_push(&merger->waiting, merger->store->alloc, sizeof *added);
    if (added)
        *added = (waiting_span){span, merger->waiting.count};
    merger->failed |= !added;
}

const void *tt_merger_next(tt_merger *merger)
{
    if (merger->steps++ == 0)
        tt_vector_sort(&merger->waiting, sizeof(waiting_span), compare_starts);
    /* A span's runs join only when the merge reaches their earliest time. */
    const waiting_span *waiting = merger->waiting.items;
    while (merger->admitted < merger->waiting.count &&
           (!merger->heap.count ||
            waiting[merger->admitted].span.min_ns <= ((run *)merger->heap.items)->ts_ns))
        admit(merger, &waiting[merger->admitted++]);
    if (merger->failed || !merger->heap.count)
        return NULL;
    if (merger->heap.count > 256 && merger->steps % 256 == 0)
        tt_store_relieve(merger->store); /* each run may be on a page of its own */

    run *heap = merger->heap.items;
    run earliest = heap[0];
    const char *item = earliest.next;
    merger->tag = earliest.tag;
    if (--earliest.left) {
        earliest.next += merger->item_size;
        earliest.ts_ns = time_of(earliest.next);
    } else {
        earliest = heap[--merger->heap.count];
    }
    replace_earliest(heap, merger->heap.count, earliest);
    return item;
}

void tt_merger_free(tt_merger *merger)
{
    tt_vector_free(&merger->waiting, merger->store->alloc);
    tt_vector_free(&merger->heap, merger->store->alloc);
}
