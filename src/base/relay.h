/*
 * Two stages of one job, side by side: the caller puts items in, and a second thread takes them in
 * the same order. That thread starts with the first full batch, so a small job runs without it.
 */
#ifndef TT_BASE_RELAY_H
#define TT_BASE_RELAY_H

#include "base/alloc.h"
#include "base/workers.h"

#include <string.h>

enum {
    TT_RELAY_BATCHES = 20, /* so that the first stage goes on while the second has a long job */
    TT_RELAY_BATCH_BYTES = 64 << 10,
};

/* The second stage. After a failure it is not called again. */
typedef tt_status tt_relay_taker(void *user, const void *items, size_t count, tt_error *err);

typedef struct {
    atomic_size_t turn; /* even while it is the caller's, odd while it is the second thread's */
    size_t len;
    bool is_last;
    bool failed;
} tt_relay_batch;

/* Fill in the first five, and leave the rest zero. */
typedef struct {
    const tt_allocator *alloc;
    size_t threads; /* with 1, the caller runs both stages */
    size_t item_size;
    tt_relay_taker *take;
    void *user;

    char *items; /* the batch that is being filled, then room for those handed over */
    tt_relay_batch batches[TT_RELAY_BATCHES];
    size_t sent; /* batches that went to the second thread */
    bool has_thread;
    pthread_t thread;
    tt_thread_start start;
    tt_worker_pool pool; /* for its tickets */
    tt_error failure;
    char *next;
    char *end;
} tt_relay;

/* Hands over a full batch, and gets an empty one. It also reports the second stage's failure. */
tt_status tt_relay_make_room(tt_relay *relay, tt_error *err);

/* Copies an item in. size is item_size, which is quicker as a constant. */
static inline tt_status tt_relay_put(tt_relay *relay, const void *item, size_t size, tt_error *err)
{
    if (relay->next == relay->end) {
        const tt_status status = tt_relay_make_room(relay, err);
        if (status != TT_OK)
            return status;
    }
    memcpy(relay->next, item, size);
    relay->next += size;
    return TT_OK;
}

/*
 * Always call it, with the first stage's status. If that is TT_OK, the rest of the items are taken.
 * Returns the failure of either stage. From here on the caller may use what the second one made.
 */
tt_status tt_relay_finish(tt_relay *relay, tt_status status, tt_error *err);

#endif
