/*
 * Joins the four events of a binder call:
 *
 *     client  binder_transaction: transaction=1 reply=0
 *     server  binder_transaction_received: transaction=1
 *     server  binder_transaction: transaction=2 reply=1 dest_thread=CLIENT
 *     client  binder_transaction_received: transaction=2
 *
 * A reply has an id of its own, and answers the innermost call that its thread waits in. Calls
 * nest because a server may call back into a client that is waiting.
 */
#include "analysis/calls.h"

#include "analysis/gaps.h"
#include "base/error.h"
#include "base/id_map.h"
#include "table/log.h"
#include "table/walk.h"

enum {
    TF_ONE_WAY = 1,
    BR_DEAD_REPLY = 0x7205,
    BR_FAILED_REPLY = 0x7211,
    BR_FROZEN_REPLY = 0x7212,
};

enum {
    TID,
    ID,
    DEST_THREAD,
    IS_REPLY,
    FLAGS,
    CODE,
    COMMAND,
    BINDINGS
};

static const tt_binding bindings[] = {
    [TID] = {"__pid", TT_AS_INT},
    [ID] = {"transaction", TT_AS_INT},
    [DEST_THREAD] = {"dest_thread", TT_AS_INT},
    [IS_REPLY] = {"reply", TT_AS_INT},
    [FLAGS] = {"flags", TT_AS_INT},
    [CODE] = {"code", TT_AS_INT},
    [COMMAND] = {"cmd", TT_AS_INT},
};

/* What was not seen is TT_UNKNOWN. */
typedef struct {
    int64_t order; /* in which it was sent, and the log's key */
    int64_t start_ns;
    int64_t dur_ns;
    int64_t client_tid;
    int64_t server_tid;
    int64_t server_start_ns;
    int64_t server_dur_ns;
    int64_t code;
    bool one_way;
    bool failed;
} call_row;

typedef struct call {
    call_row row;
    int64_t id;         /* of its transaction or reply while that is on the way */
    bool answered;      /* so the id is the reply's */
    unsigned callbacks; /* calls that the client is serving meanwhile */
    struct call *outer; /* the one that the client was waiting in already; or the next unused */
} call;

typedef struct {
    call *waiting;        /* the innermost */
    int64_t last_one_way; /* its id, if that is what the thread sent last */
} client;

typedef struct {
    tt_trace *trace;
    tt_store store;
    tt_arena arena;
    call *unused;
    tt_id_map clients;   /* by tid */
    tt_id_map in_flight; /* call, by id */
    tt_log rows;
    int64_t sent;
    tt_vector gaps;
    size_t gaps_begun;
    int64_t lost_until; /* the last end of the gaps that have begun, on any CPU */
    bool failed;
} joiner;

static client *find_client(joiner *j, int64_t tid)
{
    client *found = tt_id_map_find(&j->clients, (uint64_t)tid);
    if (found)
        return found;
    found = tt_arena_take(&j->arena, sizeof *found);
    if (!found || !tt_id_map_set(&j->clients, j->trace->alloc, (uint64_t)tid, found))
        return NULL;
    *found = (client){NULL, TT_UNKNOWN};
    return found;
}

static void log_row(joiner *j, const call_row *row)
{
    if (!tt_trace_in_window(j->trace, row->start_ns))
        return;
    call_row *logged = tt_log_add(&j->rows, row->order);
    j->failed |= !logged;
    if (logged)
        *logged = *row;
}

static void clear_id(joiner *j, call *c)
{
    if (c->id != TT_UNKNOWN)
        tt_id_map_remove(&j->in_flight, (uint64_t)c->id);
    c->id = TT_UNKNOWN;
}

/* The call must be in no client's chain. */
static void finish(joiner *j, call *c)
{
    clear_id(j, c);
    log_row(j, &c->row);
    c->outer = j->unused;
    j->unused = c;
}

static void finish_innermost(joiner *j, client *waiter)
{
    call *c = waiter->waiting;
    waiter->waiting = c->outer;
    finish(j, c);
}

static void set_id(joiner *j, call *c, int64_t id)
{
    call *same_id = tt_id_map_find(&j->in_flight, (uint64_t)id);
    if (same_id && same_id->row.one_way)
        finish(j, same_id);
    else if (same_id)
        clear_id(j, same_id);
    c->id = id;
    j->failed |= !tt_id_map_set(&j->in_flight, j->trace->alloc, (uint64_t)id, c);
}

/* Across lost events a reply could belong to a later call, so none is paired there. */
static call *innermost(joiner *j, client *waiter)
{
    while (waiter->waiting && waiter->waiting->row.start_ns < j->lost_until)
        finish_innermost(j, waiter);
    return waiter->waiting;
}

/* A thread that sends while it serves no callback is not waiting, though no event said so. */
static void end_unseen_waits(joiner *j, client *sender)
{
    while (innermost(j, sender) && !sender->waiting->callbacks)
        finish_innermost(j, sender);
}

static void on_call(joiner *j, client *sender, const tt_step *step)
{
    end_unseen_waits(j, sender);
    call *c = j->unused ? j->unused : tt_arena_take(&j->arena, sizeof *c);
    if (!c) {
        j->failed = true;
        return;
    }
    j->unused = j->unused ? c->outer : NULL;
    const int64_t flags = tt_step_int(step, FLAGS);
    *c = (call){.row = {
                    .order = j->sent++,
                    .start_ns = step->ts_ns,
                    .dur_ns = TT_UNKNOWN,
                    .client_tid = tt_step_int(step, TID),
                    .server_tid = TT_UNKNOWN,
                    .server_start_ns = TT_UNKNOWN,
                    .server_dur_ns = TT_UNKNOWN,
                    .code = tt_step_int(step, CODE),
                    .one_way = flags != TT_UNKNOWN && flags & TF_ONE_WAY,
                }};
    set_id(j, c, tt_step_int(step, ID));
    sender->last_one_way = c->row.one_way ? c->id : TT_UNKNOWN;
    if (!c->row.one_way) {
        c->outer = sender->waiting;
        sender->waiting = c;
    }
}

static void on_reply(joiner *j, client *server, const tt_step *step)
{
    const int64_t tid = tt_step_int(step, TID);
    server->last_one_way = TT_UNKNOWN;
    end_unseen_waits(j, server);
    if (server->waiting)
        server->waiting->callbacks--;

    client *waiter = tt_id_map_find(&j->clients, (uint64_t)tt_step_int(step, DEST_THREAD));
    call *c = waiter ? innermost(j, waiter) : NULL;
    if (!c || c->answered || (c->row.server_tid != TT_UNKNOWN && c->row.server_tid != tid))
        return;
    c->row.server_tid = tid;
    if (c->row.server_start_ns != TT_UNKNOWN)
        c->row.server_dur_ns = step->ts_ns - c->row.server_start_ns;
    c->answered = true;
    clear_id(j, c);
    set_id(j, c, tt_step_int(step, ID));
}

static void on_received(joiner *j, client *receiver, const tt_step *step)
{
    call *c = tt_id_map_find(&j->in_flight, (uint64_t)tt_step_int(step, ID));
    if (!c)
        return;
    clear_id(j, c);
    if (c->answered) {
        if (c == receiver->waiting) {
            c->row.dur_ns = step->ts_ns - c->row.start_ns;
            finish_innermost(j, receiver);
        }
        return;
    }
    c->row.server_tid = tt_step_int(step, TID);
    c->row.server_start_ns = step->ts_ns;
    if (c->row.one_way)
        finish(j, c);
    else if (receiver->waiting)
        receiver->waiting->callbacks++;
}

static void on_return(joiner *j, client *sender, const tt_step *step)
{
    const int64_t command = tt_step_int(step, COMMAND);
    if (command != BR_FAILED_REPLY && command != BR_DEAD_REPLY && command != BR_FROZEN_REPLY)
        return;
    call *one_way = tt_id_map_find(&j->in_flight, (uint64_t)sender->last_one_way);
    sender->last_one_way = TT_UNKNOWN;
    if (one_way && one_way->row.one_way) {
        one_way->row.failed = true;
        finish(j, one_way);
    } else if (innermost(j, sender) && !sender->waiting->callbacks) {
        sender->waiting->row.failed = true;
        sender->waiting->row.dur_ns = step->ts_ns - sender->waiting->row.start_ns;
        finish_innermost(j, sender);
    }
}

static void on_transaction(joiner *j, client *sender, const tt_step *step)
{
    if (tt_step_int(step, ID) == TT_UNKNOWN)
        return;
    if (tt_step_int(step, IS_REPLY) > 0)
        on_reply(j, sender, step);
    else
        on_call(j, sender, step);
}

typedef struct {
    const char *event;
    void (*handle)(joiner *j, client *thread, const tt_step *step);
} handler;

static void take_step(joiner *j, const tt_step *step)
{
    const tt_gap *gaps = j->gaps.items;
    for (; j->gaps_begun < j->gaps.count && gaps[j->gaps_begun].time.start_ns < step->ts_ns;
         j->gaps_begun++)
        if (gaps[j->gaps_begun].time.end_ns > j->lost_until)
            j->lost_until = gaps[j->gaps_begun].time.end_ns;
    client *thread = find_client(j, tt_step_int(step, TID));
    if (thread)
        ((const handler *)step->source->tag)->handle(j, thread, step);
    else
        j->failed = true;
}

static void log_unfinished(joiner *j)
{
    for (size_t i = 0; i < j->in_flight.slot_count; i++) {
        const call *c = j->in_flight.slots[i].value;
        if (c && c->row.one_way)
            log_row(j, &c->row);
    }
    for (size_t i = 0; i < j->clients.slot_count; i++) {
        const client *waiter = j->clients.slots[i].value;
        for (const call *c = waiter ? waiter->waiting : NULL; c; c = c->outer)
            log_row(j, &c->row);
    }
}

static tt_status join_events(joiner *j, tt_error *err)
{
    static const handler handlers[] = {
        {"binder_transaction", on_transaction},
        {"binder_transaction_received", on_received},
        {"binder_return", on_return},
    };
    tt_walk *walk = NULL;
    tt_status status = tt_walk_new(j->trace, &walk, err);
    for (size_t i = 0; i < sizeof handlers / sizeof *handlers && status == TT_OK; i++)
        status = tt_walk_add(walk, tt_trace_find(j->trace, tt_str_of(handlers[i].event)), bindings,
                             BINDINGS, &handlers[i], err);
    for (const tt_step *step; status == TT_OK && !j->failed && (step = tt_walk_next(walk));)
        take_step(j, step);
    tt_walk_free(walk);
    log_unfinished(j);
    return status == TT_OK && j->failed ? tt_log_failure(&j->rows, err) : status;
}

static tt_status tabulate(joiner *j, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"start_ns", TT_TYPE_INT},
        {"dur_ns", TT_TYPE_INT},
        {"client_tid", TT_TYPE_INT},
        {"server_tid", TT_TYPE_INT},
        {"server_start_ns", TT_TYPE_INT},
        {"server_dur_ns", TT_TYPE_INT},
        {"one_way", TT_TYPE_INT},
        {"failed", TT_TYPE_INT},
        {"code", TT_TYPE_INT},
    };
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, j->trace, "binder_call", columns,
                                        sizeof columns / sizeof *columns, err);
    tt_merger rows = tt_log_read(&j->rows);
    for (const call_row *row; status == TT_OK && (row = tt_merger_next(&rows));) {
        const tt_value cells[] = {
            tt_int(row->start_ns),
            tt_int_if_known(row->dur_ns),
            tt_int_if_known(row->client_tid),
            tt_int_if_known(row->server_tid),
            tt_int_if_known(row->server_start_ns),
            tt_int_if_known(row->server_dur_ns),
            tt_int(row->one_way),
            tt_int(row->failed),
            tt_int_if_known(row->code),
        };
        status = tt_builder_add_row(&builder, cells, err);
    }
    if (status == TT_OK && rows.failed)
        status = tt_fail_memory(err);
    tt_merger_free(&rows);
    return status == TT_OK ? tt_builder_publish(&builder, NULL, err) : status;
}

tt_status tt_build_binder_call(tt_trace *trace, tt_error *err)
{
    joiner j = {trace, .rows = tt_log_of(trace, sizeof(call_row))};
    tt_store_init(&j.store, trace->alloc);
    j.arena.store = &j.store;
    tt_status status = tt_find_gaps(trace, tt_trace_find(trace, tt_str_of("_lost")), &j.gaps, err);
    if (status == TT_OK)
        status = join_events(&j, err);
    if (status == TT_OK)
        status = tabulate(&j, err);
    tt_log_free(&j.rows);
    tt_id_map_free(&j.clients, trace->alloc);
    tt_id_map_free(&j.in_flight, trace->alloc);
    tt_vector_free(&j.gaps, trace->alloc);
    tt_store_free(&j.store);
    return status;
}
