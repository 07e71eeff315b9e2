#include "table/merger.h"

typedef struct {
    int64_t key; /* of next */
    size_t number;
    const char *next;
    const char *end;
    const tt_sorted_run *run;
} cursor;

static bool comes_before(const cursor *a, const cursor *b)
{
    return (a->key < b->key) | ((a->key == b->key) & (a->number < b->number));
}

static int compare_cursors(const void *a, const void *b)
{
    return comes_before(b, a) - comes_before(a, b);
}

void tt_merger_add(tt_merger *merger, const tt_sorted_run *run, size_t first, size_t end)
{
    if (first == end)
        return;
    cursor *added = tt_vector_push(&merger->cursors, merger->spill->alloc, sizeof *added);
    merger->failed |= !added;
    if (!added)
        return;
    const char *items = first ? tt_spill_open(merger->spill, &run->items) : run->items.data;
    const char *next = items + first * merger->item_size;
    *added = (cursor){first ? tt_item_key(next) : run->first_key, merger->cursors.count, next,
                      items + end * merger->item_size, run};
}

static void push(cursor *heap, size_t count, cursor added)
{
    size_t at = count;
    for (; at && comes_before(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static void replace_top(cursor *heap, size_t count, cursor moved)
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

static void put_back_current(tt_merger *merger, cursor *heap)
{
    cursor top = heap[0];
    if (merger->next == merger->end) {
        top = heap[--merger->heap_count];
    } else {
        top.next = merger->next;
        top.key = tt_item_key(top.next);
    }
    replace_top(heap, merger->heap_count, top);
}

const void *tt_merger_switch(tt_merger *merger)
{
    cursor *heap = merger->cursors.items;
    const size_t count = merger->cursors.count;
    if (merger->heap_count)
        put_back_current(merger, heap);
    else if (!merger->first_waiting)
        tt_vector_sort(&merger->cursors, sizeof(cursor), compare_cursors);
    /* A run joins the heap only when the merge reaches it, so runs in order cost no comparing. */
    while (merger->first_waiting < count &&
           (!merger->heap_count || heap[merger->first_waiting].key <= heap[0].key))
        push(heap, merger->heap_count++, heap[merger->first_waiting++]);
    if (merger->failed || !merger->heap_count)
        return NULL;

    merger->limit = merger->first_waiting < count ? heap[merger->first_waiting].key : INT64_MAX;
    for (size_t child = 1; child <= 2 && child < merger->heap_count; child++)
        merger->limit = heap[child].key < merger->limit ? heap[child].key : merger->limit;
    tt_spill_open(merger->spill, &heap[0].run->items);
    merger->tag = heap[0].run->tag;
    merger->next = heap[0].next + merger->item_size;
    merger->end = heap[0].end;
    return heap[0].next;
}

void tt_merger_free(tt_merger *merger)
{
    if (merger->spill)
        tt_vector_free(&merger->cursors, merger->spill->alloc);
}
