#include "io/feed.h"

#include "base/error.h"

#include <pthread.h>

enum {
    GATHERED_BYTES = 1 << 20
};

struct tt_feed {
    const tt_allocator *alloc;
    bool live;
    tt_feed_reader reader;
    void *user;
    tt_source *source;
    tt_buffer gathered;
    pthread_t thread;

    pthread_mutex_t lock; /* of what follows */
    pthread_cond_t changed;
    const tt_interrupt *interrupt;
    tt_str chunk;
    bool chunk_is_new; /* the caller still waits on it, so an interrupt may cut it short */
    bool hungry;       /* the reader waits for a chunk */
    bool ended;
    bool abandoned;
    bool reader_done;
    tt_error outcome;
};

typedef struct {
    tt_source source;
    tt_feed *feed;
} fed_source;

static bool is_interrupted(const tt_feed *feed)
{
    return feed->interrupt && atomic_load(&feed->interrupt->requested);
}

static tt_status fill_from_feed(tt_source *source, char *out, size_t capacity, size_t *got,
                                tt_error *err)
{
    tt_feed *feed = ((fed_source *)source)->feed;
    pthread_mutex_lock(&feed->lock);
    if (feed->chunk_is_new && is_interrupted(feed))
        feed->chunk.len = 0;
    while (!feed->chunk.len && !feed->ended) {
        feed->hungry = true;
        pthread_cond_broadcast(&feed->changed);
        pthread_cond_wait(&feed->changed, &feed->lock);
    }
    *got = feed->chunk.len < capacity ? feed->chunk.len : capacity;
    if (*got) {
        memcpy(out, feed->chunk.ptr, *got);
        feed->chunk = tt_str_from(feed->chunk, *got);
    }
    const bool abandoned = feed->abandoned;
    const bool cut = !*got && is_interrupted(feed);
    pthread_mutex_unlock(&feed->lock);
    if (abandoned)
        return tt_fail(err, TT_STOPPED, "the parser was freed");
    return cut ? tt_fail_interrupted(err) : TT_OK;
}

static void *run_reader(void *argument)
{
    tt_feed *feed = argument;
    tt_error outcome = {0};
    outcome.status = feed->reader(feed->user, feed->source, &outcome);
    pthread_mutex_lock(&feed->lock);
    feed->outcome = outcome;
    feed->reader_done = true;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
    return NULL;
}

tt_status tt_feed_start(const tt_allocator *alloc, bool live, tt_feed_reader reader, void *user,
                        tt_feed **feed, tt_error *err)
{
    tt_feed *made = tt_alloc(alloc, sizeof *made);
    fed_source *source = tt_alloc(alloc, sizeof *source);
    int refused = 0;
    if (made && source) {
        *source = (fed_source){{.fill = fill_from_feed, .alloc = alloc}, made};
        *made = (tt_feed){alloc,
                          live,
                          reader,
                          user,
                          &source->source,
                          .gathered = {alloc},
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
        refused = pthread_create(&made->thread, NULL, run_reader, made);
        if (!refused) {
            *feed = made;
            return TT_OK;
        }
    }
    tt_free(alloc, source);
    tt_free(alloc, made);
    return refused ? tt_fail_system(err, refused, "cannot start a thread") : tt_fail_memory(err);
}

void tt_feed_watch(tt_feed *feed, const tt_interrupt *interrupt)
{
    pthread_mutex_lock(&feed->lock);
    feed->interrupt = interrupt;
    pthread_mutex_unlock(&feed->lock);
}

static tt_status hand_over(tt_feed *feed, tt_str bytes, bool is_new, tt_error *err)
{
    if (!bytes.len)
        return TT_OK;
    pthread_mutex_lock(&feed->lock);
    feed->chunk = bytes;
    feed->chunk_is_new = is_new;
    feed->hungry = false;
    pthread_cond_broadcast(&feed->changed);
    while (!feed->hungry && !feed->reader_done)
        pthread_cond_wait(&feed->changed, &feed->lock);
    feed->chunk.len = 0;
    const tt_status status = feed->outcome.status ? tt_fail_as(err, &feed->outcome) : TT_OK;
    pthread_mutex_unlock(&feed->lock);
    return status;
}

static tt_status hand_over_gathered(tt_feed *feed, tt_error *err)
{
    const tt_str bytes = tt_buffer_str(&feed->gathered);
    feed->gathered.len = 0;
    return feed->gathered.failed ? tt_fail_memory(err) : hand_over(feed, bytes, false, err);
}

tt_status tt_feed_give(tt_feed *feed, tt_str bytes, tt_error *err)
{
    if (is_interrupted(feed))
        return TT_OK;
    if (feed->live || bytes.len >= GATHERED_BYTES) {
        const tt_status status = hand_over_gathered(feed, err);
        return status == TT_OK ? hand_over(feed, bytes, true, err) : status;
    }
    tt_buffer_add(&feed->gathered, bytes);
    const bool due = feed->gathered.len >= GATHERED_BYTES || feed->gathered.failed;
    return due ? hand_over_gathered(feed, err) : TT_OK;
}

static tt_status close_feed(tt_feed *feed, bool abandoned, tt_error *err)
{
    pthread_mutex_lock(&feed->lock);
    feed->ended = true;
    feed->abandoned = abandoned;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
    pthread_join(feed->thread, NULL);

    const tt_status status = feed->outcome.status ? tt_fail_as(err, &feed->outcome) : TT_OK;
    pthread_cond_destroy(&feed->changed);
    pthread_mutex_destroy(&feed->lock);
    tt_buffer_free(&feed->gathered);
    tt_free(feed->alloc, feed);
    return status;
}

tt_status tt_feed_end(tt_feed *feed, tt_error *err)
{
    const tt_status status = hand_over_gathered(feed, err);
    if (status == TT_OK)
        return close_feed(feed, false, err);
    tt_feed_abandon(feed);
    return status;
}

void tt_feed_abandon(tt_feed *feed)
{
    if (feed)
        close_feed(feed, true, NULL);
}
