/*
 * One play keeps the runs and the spells in queues that fall within the waits. Each wait is then
 * added up in turn, so memory grows with those runs, and not with waits times threads.
 */
#include "analysis/model/blame.h"

#include "analysis/model/play.h"
#include "base/error.h"

/* A run, listed under its CPU, or a spell in a queue, listed under its thread. */
typedef struct {
    tt_interval time;
    uint32_t under;
    uint32_t other; /* the run's thread, or the spell's CPU */
} spell;

typedef struct {
    const tt_model *model;
    const tt_allocator *alloc;
    tt_vector waited; /* spell, all under 0: the times that any wait covers */
    bool *waits;      /* by thread */
    tt_vector runs;   /* spell; all idle tasks have the number thread_count */
    tt_vector queued; /* spell */
    int64_t *held_ns; /* by thread, for the wait in hand */
    uint32_t *holders;
} inquiry;

static int by_list_and_time(const void *left, const void *right)
{
    const spell *a = left;
    const spell *b = right;
    return a->under != b->under ? tt_compare_ints(a->under, b->under)
                                : tt_compare_ints(a->time.start_ns, b->time.start_ns);
}

/* Spells of one list do not overlap. These two go through those that overlap a time. */
static const spell *if_overlapping(const tt_vector *spells, size_t at, uint32_t under,
                                   tt_interval time)
{
    const spell *found = at < spells->count ? (const spell *)spells->items + at : NULL;
    return found && found->under == under && found->time.start_ns < time.end_ns ? found : NULL;
}

static size_t first_overlapping(const tt_vector *spells, uint32_t under, tt_interval time)
{
    const spell *all = spells->items;
    size_t low = 0;
    for (size_t high = spells->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (all[middle].under < under ||
            (all[middle].under == under && all[middle].time.end_ns <= time.start_ns))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static tt_status keep(inquiry *job, tt_vector *spells, spell found, tt_error *err)
{
    if (!tt_interval_length(found.time) ||
        !if_overlapping(&job->waited, first_overlapping(&job->waited, 0, found.time), 0,
                        found.time))
        return TT_OK;
    spell *added = tt_vector_push(spells, job->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    *added = found;
    return TT_OK;
}

static tt_status on_run(void *user, const tt_run *run, tt_error *err)
{
    inquiry *job = user;
    const bool idle = run->thread->tid == TT_IDLE_TID;
    const uint32_t thread = idle ? (uint32_t)job->model->thread_count : run->thread->number;
    return keep(job, &job->runs, (spell){run->time, run->cpu, thread}, err);
}

static tt_status on_queueing(void *user, const tt_queueing *queueing, tt_error *err)
{
    inquiry *job = user;
    const spell found = {queueing->time, queueing->thread->number, queueing->cpu};
    return job->waits[found.under] ? keep(job, &job->queued, found, err) : TT_OK;
}

static bool list_waits(inquiry *job, const tt_blame *waits, size_t count)
{
    if (!tt_vector_extend(&job->waited, job->alloc, sizeof(spell), count))
        return false;
    spell *times = job->waited.items;
    for (size_t i = 0; i < count; i++) {
        times[i].time = waits[i].time;
        job->waits[waits[i].thread->number] = true;
    }
    tt_vector_sort(&job->waited, sizeof(spell), by_list_and_time);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (times[i].time.start_ns > times[last].time.end_ns)
            times[++last] = times[i];
        else if (times[i].time.end_ns > times[last].time.end_ns)
            times[last].time.end_ns = times[i].time.end_ns;
    }
    job->waited.count = last + 1;
    return true;
}

/* Of equals, the one that held the CPU first stays ahead. */
static void rank(const inquiry *job, tt_blame *wait, uint32_t holder)
{
    const int64_t time_ns = job->held_ns[holder];
    size_t at = wait->occupant_count;
    while (at && wait->occupants[at - 1].time_ns < time_ns)
        at--;
    if (wait->occupant_count < TT_MAX_OCCUPANTS)
        wait->occupant_count++;
    else
        wait->omitted++;
    if (at == TT_MAX_OCCUPANTS)
        return;
    tt_occupant *place = &wait->occupants[at];
    memmove(place + 1, place, (wait->occupant_count - 1 - at) * sizeof *place);
    const tt_thread *thread =
        holder < job->model->thread_count ? job->model->threads[holder] : NULL;
    *place = thread ? (tt_occupant){tt_text(thread->name), thread->tid, time_ns}
                    : (tt_occupant){tt_text(tt_str_of("swapper")), TT_IDLE_TID, time_ns};
}

static void add_up(const inquiry *job, tt_blame *wait)
{
    const uint32_t waiter = wait->thread->number;
    size_t count = 0;
    const spell *queued = NULL;
    for (size_t i = first_overlapping(&job->queued, waiter, wait->time);
         (queued = if_overlapping(&job->queued, i, waiter, wait->time)); i++) {
        const tt_interval time = {tt_interval_clamp(wait->time, queued->time.start_ns),
                                  tt_interval_clamp(wait->time, queued->time.end_ns)};
        const spell *run = NULL;
        for (size_t j = first_overlapping(&job->runs, queued->other, time);
             tt_interval_length(time) && (run = if_overlapping(&job->runs, j, queued->other, time));
             j++) {
            if (!job->held_ns[run->other])
                job->holders[count++] = run->other;
            job->held_ns[run->other] += tt_interval_overlap(time, run->time);
        }
    }
    wait->occupant_count = wait->omitted = 0;
    for (size_t i = 0; i < count; i++) {
        rank(job, wait, job->holders[i]);
        job->held_ns[job->holders[i]] = 0;
    }
}

/* A wait may begin before the window. The notes of this play would repeat the caller's. */
static tt_status collect(tt_trace *trace, inquiry *job, tt_error *err)
{
    const tt_listener listener = {job, on_run, .queueing = on_queueing, .ignores_window = true};
    tt_player *player = NULL;
    tt_status status = tt_player_new(trace, &listener, &player, err);
    if (status == TT_OK)
        status = tt_player_play(player, err);
    tt_player_free(player);
    tt_vector_sort(&job->runs, sizeof(spell), by_list_and_time);
    tt_vector_sort(&job->queued, sizeof(spell), by_list_and_time);
    return status;
}

tt_status tt_find_blame(tt_trace *trace, tt_blame *waits, size_t count, tt_error *err)
{
    inquiry job = {.alloc = trace->alloc};
    tt_status status = tt_trace_model(trace, &job.model, err);
    if (status != TT_OK || !count)
        return status;
    const size_t threads = job.model->thread_count + 1;
    job.waits = tt_alloc_zeroed(job.alloc, threads, sizeof *job.waits);
    job.held_ns = tt_alloc_zeroed(job.alloc, threads, sizeof *job.held_ns);
    job.holders = tt_alloc_zeroed(job.alloc, threads, sizeof *job.holders);
    status = job.waits && job.held_ns && job.holders && list_waits(&job, waits, count)
                 ? collect(trace, &job, err)
                 : tt_fail_memory(err);
    for (size_t i = 0; i < count && status == TT_OK; i++)
        add_up(&job, &waits[i]);
    tt_free(job.alloc, job.waits);
    tt_free(job.alloc, job.held_ns);
    tt_free(job.alloc, job.holders);
    tt_vector_free(&job.waited, job.alloc);
    tt_vector_free(&job.runs, job.alloc);
    tt_vector_free(&job.queued, job.alloc);
    return status;
}
