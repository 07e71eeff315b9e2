#include "base/relay.h"

#include "base/error.h"

/* Batches are numbered from 0, and go round the ring. */
static tt_relay_batch *batch_at(tt_relay *relay, size_t number)
{
    return &relay->batches[number % TT_RELAY_BATCHES];
}

static char *items_at(const tt_relay *relay, size_t number)
{
    return relay->items + (1 + number % TT_RELAY_BATCHES) * TT_RELAY_BATCH_BYTES;
}

static size_t turn_to_fill(size_t number)
{
    return number / TT_RELAY_BATCHES * 2;
}

/* False if the second stage has failed, now or before. */
static bool take_items(tt_relay *relay, const char *items, size_t len)
{
    if (relay->failure.status == TT_OK && len)
        relay->failure.status =
            relay->take(relay->user, items, len / relay->item_size, &relay->failure);
    return relay->failure.status == TT_OK;
}

static void take_batches(void *argument)
{
    tt_relay *relay = argument;
    for (size_t number = 0;; number++) {
        tt_relay_batch *batch = batch_at(relay, number);
        tt_pool_await_ticket(&relay->pool, &batch->turn, turn_to_fill(number) + 1);
        batch->failed = !take_items(relay, items_at(relay, number), batch->len);
        if (batch->is_last)
            return;
        tt_pool_next_ticket(&relay->pool, &batch->turn);
    }
}

static void start_thread(tt_relay *relay)
{
    relay->pool = (tt_worker_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                                   .ticket_served = PTHREAD_COND_INITIALIZER};
    relay->start = tt_thread_start_of(take_batches, relay);
    relay->has_thread = tt_start_thread(&relay->thread, &relay->start);
}

/* False if the second stage is known to have failed. */
static bool hand_over(tt_relay *relay, bool is_last)
{
    const size_t len = (size_t)(relay->next - relay->items);
    relay->next = relay->items;
    if (!relay->has_thread)
        return take_items(relay, relay->items, len);
    tt_relay_batch *batch = batch_at(relay, relay->sent);
    tt_pool_await_ticket(&relay->pool, &batch->turn, turn_to_fill(relay->sent));
    const bool ok = !batch->failed;
    /* Written one by one, each item would wait for the other CPU's cache to give up its line. */
    memcpy(items_at(relay, relay->sent++), relay->items, len);
    batch->len = len;
    batch->is_last = is_last;
    tt_pool_next_ticket(&relay->pool, &batch->turn);
    return ok;
}

tt_status tt_relay_make_room(tt_relay *relay, tt_error *err)
{
    if (relay->items) {
        if (!relay->has_thread && relay->threads > 1)
            start_thread(relay);
        return hand_over(relay, false) ? TT_OK : tt_fail_as(err, &relay->failure);
    }
    const size_t batches = relay->threads > 1 ? 1 + TT_RELAY_BATCHES : 1;
    relay->items = tt_alloc(relay->alloc, batches * TT_RELAY_BATCH_BYTES);
    if (!relay->items)
        return tt_fail_memory(err);
    relay->next = relay->items;
    relay->end = relay->items + TT_RELAY_BATCH_BYTES / relay->item_size * relay->item_size;
    return TT_OK;
}

tt_status tt_relay_finish(tt_relay *relay, tt_status status, tt_error *err)
{
    if (!relay->items)
        return status;
    if (status != TT_OK)
        relay->next = relay->items;
    hand_over(relay, true);
    if (relay->has_thread) {
        pthread_join(relay->thread, NULL);
        pthread_cond_destroy(&relay->pool.ticket_served);
        pthread_mutex_destroy(&relay->pool.lock);
    }
    tt_free(relay->alloc, relay->items);
    return status == TT_OK && relay->failure.status != TT_OK ? tt_fail_as(err, &relay->failure)
                                                             : status;
}
