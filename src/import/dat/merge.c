#include "import/dat/merge.h"

#include "base/error.h"

enum {
    /* Streams whose runs take more than this are merged in groups, and the store sorts those. */
    MAX_GROUP_BYTES = 64 << 20,
};

/* The memory of one run. */
typedef struct tt_dat_buffer {
    struct tt_dat_buffer *next; /* in `unused` or `to_load` */
    size_t stream;
    size_t run;
    size_t users; /* its stream's cursor, and the blocks that have a part of it */
    bool loaded;
    tt_dat_pages pages;
} buffer;

typedef struct tt_dat_cursor {
    buffer *current; /* NULL once the stream has ended */
    buffer *ahead;
    size_t taken; /* entries of current that are in blocks */
    size_t next_run;
} cursor;

/* A block's entries from one stream. */
typedef struct {
    int64_t ns; /* of next */
    uint32_t stream;
    const tt_dat_entry *next;
    const tt_dat_entry *end;
    buffer *source;
} part;

tt_status tt_dat_merge_init(tt_dat_merge *merge, const tt_dat *dat, tt_error *err)
{
    *merge = (tt_dat_merge){dat, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                            .damaged_run = SIZE_MAX};
    merge->cursors = tt_alloc_zeroed(dat->alloc, dat->streams.count, sizeof *merge->cursors);
    merge->first_ns = tt_alloc_zeroed(dat->alloc, dat->streams.count, sizeof *merge->first_ns);
    if (!merge->cursors || !merge->first_ns)
        return tt_fail_memory(err);
    for (size_t i = 0; i < dat->streams.count; i++)
        merge->first_ns[i] = -1;
    return TT_OK;
}

void tt_dat_merge_free(tt_dat_merge *merge)
{
    const tt_allocator *alloc = merge->dat->alloc;
    buffer **buffers = merge->buffers.items;
    for (size_t i = 0; i < merge->buffers.count; i++) {
        tt_dat_pages_free(&buffers[i]->pages, alloc);
        tt_free(alloc, buffers[i]);
    }
    tt_vector_free(&merge->buffers, alloc);
    tt_vector_free(&merge->losses, alloc);
    tt_free(alloc, merge->cursors);
    tt_free(alloc, merge->first_ns);
    pthread_mutex_destroy(&merge->lock);
    pthread_cond_destroy(&merge->changed);
}

static const tt_dat_stream *stream_at(const tt_dat_merge *merge, size_t stream)
{
    return (const tt_dat_stream *)merge->dat->streams.items + stream;
}

static void release(tt_dat_merge *merge, buffer *used)
{
    if (used && --used->users == 0) {
        used->next = merge->unused;
        merge->unused = used;
    }
}

static buffer *take_buffer(tt_dat_merge *merge)
{
    buffer *taken = merge->unused;
    if (taken) {
        merge->unused = taken->next;
        return taken;
    }
    taken = tt_alloc_zeroed(merge->dat->alloc, 1, sizeof *taken);
    if (taken && tt_vector_push_pointer(&merge->buffers, merge->dat->alloc, taken))
        return taken;
    tt_free(merge->dat->alloc, taken);
    return NULL;
}

/* Goes on to the run that was loaded ahead, and asks for the one after it. */
static bool advance(tt_dat_merge *merge, size_t stream)
{
    cursor *at = &merge->cursors[stream];
    release(merge, at->current);
    *at = (cursor){.current = at->ahead, .next_run = at->next_run};
    if (at->next_run == stream_at(merge, stream)->end_run)
        return true;
    at->ahead = take_buffer(merge);
    if (!at->ahead)
        return false;
    *at->ahead = (buffer){merge->to_load, stream, at->next_run++, 1, false, at->ahead->pages};
    merge->to_load = at->ahead;
    return true;
}

static bool start_group(tt_dat_merge *merge)
{
    merge->first_stream = merge->end_stream;
    for (uint64_t bytes = 0;
         merge->end_stream < merge->dat->streams.count && bytes < MAX_GROUP_BYTES;) {
        const size_t stream = merge->end_stream++;
        bytes += stream_at(merge, stream)->largest_run;
        merge->cursors[stream].next_run = stream_at(merge, stream)->first_run;
        for (int fill = 0; fill < 2; fill++)
            if (!advance(merge, stream))
                return false;
    }
    return true;
}

static bool note_findings(tt_dat_merge *merge, const buffer *loaded)
{
    const tt_dat_pages *pages = &loaded->pages;
    if (loaded->run == stream_at(merge, loaded->stream)->first_run && pages->entries.count)
        merge->first_ns[loaded->stream] = ((const tt_dat_entry *)pages->entries.items)->ns;
    if (pages->damage.status != TT_OK && loaded->run < merge->damaged_run) {
        merge->damaged_run = loaded->run;
        merge->damage = pages->damage;
    }
    for (size_t i = 0; i < pages->losses.count; i++) {
        tt_dat_loss *loss = tt_vector_push(&merge->losses, merge->dat->alloc, sizeof *loss);
        if (!loss)
            return false;
        *loss = ((const tt_dat_loss *)pages->losses.items)[i];
    }
    return true;
}

/* Lets go of the lock while it loads. */
static tt_status load_one(tt_dat_merge *merge, tt_dat_loader *loader, tt_error *err)
{
    buffer *wanted = merge->to_load;
    merge->to_load = wanted->next;
    pthread_mutex_unlock(&merge->lock);
    tt_status status = tt_dat_load(loader, wanted->stream, wanted->run, &wanted->pages, err);
    pthread_mutex_lock(&merge->lock);
    if (status == TT_OK && !note_findings(merge, wanted))
        status = tt_fail_memory(err);
    wanted->loaded = status == TT_OK;
    pthread_cond_broadcast(&merge->changed);
    return status;
}

static int64_t last_ns(const buffer *run)
{
    const tt_vector *entries = &run->pages.entries;
    return entries->count ? ((const tt_dat_entry *)entries->items)[entries->count - 1].ns
                          : INT64_MIN;
}

/* The current run that ends first, or NULL if none is left. False if one is still loading. */
static bool find_first_to_end(const tt_dat_merge *merge, const buffer **first)
{
    *first = NULL;
    for (size_t stream = merge->first_stream; stream < merge->end_stream; stream++) {
        const buffer *run = merge->cursors[stream].current;
        if (run && !run->loaded)
            return false;
        if (run && (!*first || last_ns(run) < last_ns(*first)))
            *first = run;
    }
    return true;
}

/* Events at the same time are in the order of their streams, as in the kernel's text. */
static inline bool is_before(int64_t ns, size_t stream, int64_t other_ns, size_t other_stream)
{
    return ns < other_ns || (ns == other_ns && stream < other_stream);
}

/* How many of the cursor's entries come before the end of the run `first`. */
static size_t count_before(const cursor *at, const buffer *first)
{
    const tt_dat_entry *entries = at->current->pages.entries.items;
    size_t low = at->taken;
    for (size_t high = at->current->pages.entries.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (is_before(entries[middle].ns, at->current->stream, last_ns(first), first->stream))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool cut_block(tt_dat_merge *merge, const buffer *first, tt_dat_block *block)
{
    for (size_t stream = merge->first_stream; stream < merge->end_stream; stream++) {
        cursor *at = &merge->cursors[stream];
        if (!at->current)
            continue;
        const tt_vector *entries = &at->current->pages.entries;
        const size_t end = at->current == first ? entries->count : count_before(at, first);
        if (end == at->taken)
            continue;
        part *added = tt_vector_push(&block->parts, merge->dat->alloc, sizeof *added);
        if (!added)
            return false;
        const tt_dat_entry *all = entries->items;
        *added =
            (part){all[at->taken].ns, (uint32_t)stream, all + at->taken, all + end, at->current};
        at->current->users++;
        block->count += end - at->taken;
        at->taken = end;
    }
    block->number = merge->next_block;
    merge->next_block += block->count > 0;
    return advance(merge, first->stream);
}

/* With the lock held. Loading comes before all else, so that no other worker waits for long. */
static tt_status choose_block(tt_dat_merge *merge, tt_dat_block *block, tt_error *err)
{
    tt_status status = TT_OK;
    while (status == TT_OK && !merge->stopped && (merge->to_load || !block->count)) {
        const buffer *first = NULL;
        if (merge->to_load)
            status = load_one(merge, &block->loader, err);
        else if (!find_first_to_end(merge, &first))
            pthread_cond_wait(&merge->changed, &merge->lock);
        else if (!first && merge->end_stream == merge->dat->streams.count)
            break;
        else if (first ? !cut_block(merge, first, block) : !start_group(merge))
            status = tt_fail_memory(err);
    }
    return status;
}

static inline void sift_down(part *heap, size_t count, size_t at)
{
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && is_before(heap[child + 1].ns, heap[child + 1].stream,
                                                heap[child].ns, heap[child].stream);
        if (!is_before(heap[child].ns, heap[child].stream, heap[at].ns, heap[at].stream))
            return;
        const part earlier = heap[child];
        heap[child] = heap[at];
        heap[at] = earlier;
    }
}

/* The parts are a heap, with those that are used up kept after it. */
static void merge_parts(part *heap, size_t count, tt_dat_event *out)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i);
    while (count) {
        const tt_dat_entry *entry = heap->next++;
        *out++ = (tt_dat_event){entry->ns, heap->source->pages.bytes.data + entry->offset,
                                entry->size, heap->stream};
        if (heap->next != heap->end) {
            heap->ns = heap->next->ns;
        } else {
            const part used_up = *heap;
            *heap = heap[--count];
            heap[count] = used_up;
        }
        sift_down(heap, count, 0);
    }
}

tt_status tt_dat_next_block(tt_dat_merge *merge, tt_dat_block *block, tt_error *err)
{
    pthread_mutex_lock(&merge->lock);
    for (size_t i = 0; i < block->parts.count; i++)
        release(merge, ((part *)block->parts.items)[i].source);
    block->parts.count = block->count = 0;
    const tt_status status = choose_block(merge, block, err);
    merge->stopped |= status != TT_OK;
    pthread_mutex_unlock(&merge->lock);
    if (status != TT_OK || !block->count)
        return status;

    if (!tt_vector_extend(&block->room, merge->dat->alloc, sizeof *block->events, block->count))
        return tt_fail_memory(err);
    block->events = block->room.items;
    merge_parts(block->parts.items, block->parts.count, block->events);
    return TT_OK;
}

void tt_dat_merge_stop(tt_dat_merge *merge)
{
    pthread_mutex_lock(&merge->lock);
    merge->stopped = true;
    pthread_cond_broadcast(&merge->changed);
    pthread_mutex_unlock(&merge->lock);
}

void tt_dat_block_free(tt_dat_block *block)
{
    tt_vector_free(&block->parts, block->loader.dat->alloc);
    tt_vector_free(&block->room, block->loader.dat->alloc);
    tt_dat_loader_free(&block->loader);
}
