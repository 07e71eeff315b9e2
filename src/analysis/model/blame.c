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

/* These two go through the spells that overlap a time. */
static const spell *if_overlapping(const tt_vector *spells, size_t at, tt_interval time)
{
    const spell *found = at < spells->count ? (const spell *)spells->items + at : NULL;
    return found && found->time.start_ns < time.end_ns ? found : NULL;
}

/* Times mostly come in order, so it searches outwards from *near, and leaves its answer there. */
static size_t first_overlapping(const tt_vector *spells, tt_interval time, size_t *near)
{
    const spell *all = spells->items;
    size_t low = *near;
    size_t high = *near;
    for (size_t step = 1; high < spells->count && all[high].time.end_ns <= time.start_ns;
         step *= 2) {
        low = high + 1;
        high = step < spells->count - high ? high + step : spells->count;
    }
    for (size_t step = 1; low && all[low - 1].time.end_ns > time.start_ns; step *= 2) {
        high = low - 1;
        low = step < low ? low - step : 0;
    }
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (all[middle].time.end_ns <= time.start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return *near = low;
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

struct tt_tally {
    const tt_history *history;
    int64_t *held_ns; /* by thread, for the wait in hand */
    uint32_t *holders;
    size_t *near_run;   /* by CPU */
    size_t *near_queue; /* by thread */
};

tt_tally *tt_tally_new(const tt_history *history)
{
    const tt_allocator *alloc = history->alloc;
    const size_t threads = history->model->thread_count + 1;
    tt_tally *made = tt_alloc(alloc, sizeof *made);
    if (!made)
        return NULL;
    *made = (tt_tally){history, tt_alloc_zeroed(alloc, threads, sizeof *made->held_ns),
                       tt_alloc_zeroed(alloc, threads, sizeof *made->holders),
                       tt_alloc_zeroed(alloc, history->runs.count + 1, sizeof *made->near_run),
                       tt_alloc_zeroed(alloc, threads, sizeof *made->near_queue)};
    if (made->held_ns && made->holders && made->near_run && made->near_queue)
        return made;
    tt_tally_free(made);
    return NULL;
}

void tt_tally_free(tt_tally *tally)
{
    if (!tally)
        return;
    const tt_allocator *alloc = tally->history->alloc;
    tt_free(alloc, tally->held_ns);
    tt_free(alloc, tally->holders);
    tt_free(alloc, tally->near_run);
    tt_free(alloc, tally->near_queue);
    tt_free(alloc, tally);
}

/* Of equals, the one that held the CPU first stays ahead. */
static void rank(const tt_tally *tally, tt_blame *wait, uint32_t holder)
{
    const int64_t time_ns = tally->held_ns[holder];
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
    const tt_model *model = tally->history->model;
    const tt_thread *thread = holder < model->thread_count ? model->threads[holder] : NULL;
    *place = thread ? (tt_occupant){tt_text(thread->name), thread->tid, time_ns}
                    : (tt_occupant){tt_text(tt_str_of("swapper")), TT_IDLE_TID, time_ns};
}

/* Adds the runs of a CPU within a time to count holders, and returns how many there now are. */
static size_t add_runs(tt_tally *tally, uint32_t cpu, tt_interval time, size_t count)
{
    if (cpu >= tally->history->runs.count || !tt_interval_length(time))
        return count;
    const tt_vector *runs = (const tt_vector *)tally->history->runs.items + cpu;
    const spell *run = NULL;
    for (size_t i = first_overlapping(runs, time, &tally->near_run[cpu]);
         (run = if_overlapping(runs, i, time)); i++) {
        const int64_t held_ns = tt_interval_overlap(time, run->time);
        if (held_ns && !tally->held_ns[run->other])
            tally->holders[count++] = run->other;
        tally->held_ns[run->other] += held_ns;
    }
    return count;
}

void tt_tally_blame(tt_tally *tally, tt_blame *wait)
{
    const uint32_t waiter = wait->thread->number;
    wait->occupant_count = wait->omitted = 0;
    if (waiter >= tally->history->queued.count)
        return;
    const tt_vector *queues = (const tt_vector *)tally->history->queued.items + waiter;
    size_t count = 0;
    const spell *queued = NULL;
    for (size_t i = first_overlapping(queues, wait->time, &tally->near_queue[waiter]);
         (queued = if_overlapping(queues, i, wait->time)); i++) {
        const tt_interval time = {tt_interval_clamp(wait->time, queued->time.start_ns),
                                  tt_interval_clamp(wait->time, queued->time.end_ns)};
        count = add_runs(tally, queued->other, time, count);
    }
    for (size_t i = 0; i < count; i++) {
        rank(tally, wait, tally->holders[i]);
        tally->held_ns[tally->holders[i]] = 0;
    }
}

tt_status tt_history_blame(const tt_history *history, tt_blame *waits, size_t count, tt_error *err)
{
    tt_tally *tally = tt_tally_new(history);
    if (!tally)
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        tt_tally_blame(tally, &waits[i]);
    tt_tally_free(tally);
    return TT_OK;
}

typedef struct {
    tt_history *history;
    tt_vector waited; /* spell: the times that any wait covers */
    bool *waits;      /* by thread */
    size_t near;
} inquiry;

static bool is_waited(inquiry *job, tt_interval time)
{
    return if_overlapping(&job->waited, first_overlapping(&job->waited, time, &job->near), time);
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
