/*
 * Runs are listed by CPU, and spells in queues by thread. Each wait is then added up in turn, so
 * memory grows with those runs, and not with waits times threads.
 */
#include "analysis/model/blame.h"

#include "base/error.h"

/* Those of one list are in time order, and do not overlap. */
typedef struct {
    tt_interval time;
    uint32_t other; /* a run's thread, or a queue's CPU; all idle tasks are thread_count */
} spell;

static const tt_vector *list_at(const tt_vector *lists, size_t number)
{
    static const tt_vector empty;
    return number < lists->count ? (const tt_vector *)lists->items + number : &empty;
}

/* These two go through the spells that overlap a time. */
static const spell *if_overlapping(const tt_vector *spells, size_t at, tt_interval time)
{
    const spell *found = at < spells->count ? (const spell *)spells->items + at : NULL;
    return found && found->time.start_ns < time.end_ns ? found : NULL;
}

static size_t first_overlapping(const tt_vector *spells, tt_interval time)
{
    const spell *all = spells->items;
    size_t low = 0;
    size_t count = spells->count;
    for (; count > 1; count -= count / 2) /* with no branch, which would be a guess each time */
        low += (all[low + count / 2 - 1].time.end_ns <= time.start_ns) * (count / 2);
    return low + (count && all[low].time.end_ns <= time.start_ns);
}

static tt_status keep(const tt_allocator *alloc, tt_vector *lists, size_t number, spell found,
                      tt_error *err)
{
    if (!tt_interval_length(found.time))
        return TT_OK;
    spell *added = tt_vector_extend(lists, alloc, sizeof(tt_vector), number + 1)
                       ? tt_vector_push((tt_vector *)lists->items + number, alloc, sizeof *added)
                       : NULL;
    if (!added)
        return tt_fail_memory(err);
    *added = found;
    return TT_OK;
}

tt_status tt_history_add_run(tt_history *history, const tt_run *run, tt_error *err)
{
    const bool idle = run->thread->tid == TT_IDLE_TID;
    const uint32_t thread = idle ? (uint32_t)history->model->thread_count : run->thread->number;
    return keep(history->alloc, &history->runs, run->cpu, (spell){run->time, thread}, err);
}

tt_status tt_history_add_queueing(tt_history *history, const tt_queueing *queueing, tt_error *err)
{
    return keep(history->alloc, &history->queued, queueing->thread->number,
                (spell){queueing->time, queueing->cpu}, err);
}

static void free_lists(tt_vector *lists, const tt_allocator *alloc)
{
    for (size_t i = 0; i < lists->count; i++)
        tt_vector_free((tt_vector *)lists->items + i, alloc);
    tt_vector_free(lists, alloc);
}

void tt_history_free(tt_history *history)
{
    free_lists(&history->runs, history->alloc);
    free_lists(&history->queued, history->alloc);
}

/* For the wait in hand. */
typedef struct {
    const tt_model *model;
    int64_t *held_ns; /* by thread */
    uint32_t *holders;
} tally;

/* Of equals, the one that held the CPU first stays ahead. */
static void rank(const tally *job, tt_blame *wait, uint32_t holder)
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

static void add_up(const tt_history *history, const tally *job, tt_blame *wait)
{
    const tt_vector *queues = list_at(&history->queued, wait->thread->number);
    size_t count = 0;
    const spell *queued = NULL;
    for (size_t i = first_overlapping(queues, wait->time);
         (queued = if_overlapping(queues, i, wait->time)); i++) {
        const tt_interval time = {tt_interval_clamp(wait->time, queued->time.start_ns),
                                  tt_interval_clamp(wait->time, queued->time.end_ns)};
        const tt_vector *runs = list_at(&history->runs, queued->other);
        const spell *run = NULL;
        for (size_t j = first_overlapping(runs, time); (run = if_overlapping(runs, j, time)); j++) {
            const int64_t held_ns = tt_interval_overlap(time, run->time);
            if (held_ns && !job->held_ns[run->other])
                job->holders[count++] = run->other;
            job->held_ns[run->other] += held_ns;
        }
    }
    wait->occupant_count = wait->omitted = 0;
    for (size_t i = 0; i < count; i++) {
        rank(job, wait, job->holders[i]);
        job->held_ns[job->holders[i]] = 0;
    }
}

tt_status tt_history_blame(const tt_history *history, tt_blame *waits, size_t count, tt_error *err)
{
    const size_t threads = history->model->thread_count + 1;
    const tally job = {history->model, tt_alloc_zeroed(history->alloc, threads, sizeof(int64_t)),
                       tt_alloc_zeroed(history->alloc, threads, sizeof(uint32_t))};
    const bool ok = job.held_ns && job.holders;
    for (size_t i = 0; ok && i < count; i++)
        add_up(history, &job, &waits[i]);
    tt_free(history->alloc, job.held_ns);
    tt_free(history->alloc, job.holders);
    return ok ? TT_OK : tt_fail_memory(err);
}

typedef struct {
    tt_history *history;
    tt_vector waited; /* spell: the times that any wait covers */
    bool *waits;      /* by thread */
} inquiry;

static bool is_waited(const inquiry *job, tt_interval time)
{
    return if_overlapping(&job->waited, first_overlapping(&job->waited, time), time);
}

static tt_status on_run(void *user, const tt_run *run, tt_error *err)
{
    inquiry *job = user;
    return is_waited(job, run->time) ? tt_history_add_run(job->history, run, err) : TT_OK;
}

static tt_status on_queueing(void *user, const tt_queueing *queueing, tt_error *err)
{
    inquiry *job = user;
    return job->waits[queueing->thread->number] && is_waited(job, queueing->time)
               ? tt_history_add_queueing(job->history, queueing, err)
               : TT_OK;
}

static int by_start(const void *left, const void *right)
{
    return tt_compare_ints(((const spell *)left)->time.start_ns,
                           ((const spell *)right)->time.start_ns);
}

static bool list_waits(inquiry *job, const tt_waited *waits, size_t count)
{
    if (!tt_vector_extend(&job->waited, job->history->alloc, sizeof(spell), count))
        return false;
    spell *times = job->waited.items;
    for (size_t i = 0; i < count; i++) {
        times[i].time = waits[i].time;
        job->waits[waits[i].thread->number] = true;
    }
    tt_vector_sort(&job->waited, sizeof(spell), by_start);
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

/* A wait may begin before the window. The notes of this play would repeat the caller's. */
static tt_status collect(tt_trace *trace, inquiry *job, tt_error *err)
{
    const tt_listener listener = {job, on_run, .queueing = on_queueing, .ignores_window = true};
    tt_player *player = NULL;
    tt_status status = tt_player_new(trace, &listener, &player, err);
    if (status == TT_OK)
        status = tt_player_play(player, err);
    tt_player_free(player);
    return status;
}

tt_status tt_history_collect(tt_history *history, tt_trace *trace, const tt_waited *waits,
                             size_t count, tt_error *err)
{
    if (!count)
        return TT_OK;
    inquiry job = {history};
    job.waits = tt_alloc_zeroed(history->alloc, history->model->thread_count, sizeof *job.waits);
    const tt_status status = job.waits && list_waits(&job, waits, count) ? collect(trace, &job, err)
                                                                         : tt_fail_memory(err);
    tt_free(history->alloc, job.waits);
    tt_vector_free(&job.waited, history->alloc);
    return status;
}

tt_status tt_find_blame(tt_trace *trace, tt_blame *waits, size_t count, tt_error *err)
{
    tt_history history = {trace->alloc};
    tt_status status = tt_trace_model(trace, &history.model, err);
    if (status != TT_OK || !count)
        return status;
    tt_waited *waited = tt_alloc_zeroed(trace->alloc, count, sizeof *waited);
    if (!waited)
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        waited[i] = (tt_waited){waits[i].thread, waits[i].time};
    status = tt_history_collect(&history, trace, waited, count, err);
    if (status == TT_OK)
        status = tt_history_blame(&history, waits, count, err);
    tt_free(trace->alloc, waited);
    tt_history_free(&history);
    return status;
}
