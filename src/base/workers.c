#include "base/workers.h"

#include "base/error.h"

#include <sched.h>

typedef struct {
    tt_crew crew;
    tt_work work;
    void *job;
} assignment;

unsigned tt_default_threads(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    /* Each worker holds a few megabytes, and past this many the disk is what limits us. */
    const int count = CPU_COUNT(&allowed);
    return count < 32 ? (unsigned)count : 32;
}

static void *run_worker(void *argument)
{
    assignment *shared = argument;
    tt_crew *crew = &shared->crew;
    tt_error failure = {0};
    failure.status = shared->work(crew, shared->job, &failure);
    if (failure.status == TT_OK)
        return NULL;

    pthread_mutex_lock(&crew->lock);
    if (!atomic_exchange(&crew->failed, true))
        crew->failure = failure;
    pthread_cond_broadcast(&crew->turn_passed);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

tt_status tt_run_workers(size_t threads, tt_work work, void *job, tt_error *err)
{
    assignment shared = {
        .crew = {.lock = PTHREAD_MUTEX_INITIALIZER, .turn_passed = PTHREAD_COND_INITIALIZER},
        .work = work,
        .job = job,
    };
    pthread_t others[TT_MAX_THREADS];
    size_t started = 0;
    while (started + 1 < threads && started < TT_MAX_THREADS &&
           pthread_create(&others[started], NULL, run_worker, &shared) == 0)
        started++;
    run_worker(&shared);
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], NULL);

    pthread_cond_destroy(&shared.crew.turn_passed);
    pthread_mutex_destroy(&shared.crew.lock);
    return atomic_load(&shared.crew.failed) ? tt_fail_as(err, &shared.crew.failure) : TT_OK;
}

bool tt_crew_next_task(tt_crew *crew, size_t count, size_t *task)
{
    *task = atomic_fetch_add(&crew->next_task, 1);
    return *task < count && !atomic_load(&crew->failed);
}

bool tt_crew_await_turn(tt_crew *crew, const atomic_size_t *turn, size_t mine)
{
    /* Most waits are shorter than going to sleep and waking would be. */
    for (int spins = 0; spins < 200 && atomic_load(turn) != mine; spins++)
        sched_yield();

    pthread_mutex_lock(&crew->lock);
    while (atomic_load(turn) != mine && !atomic_load(&crew->failed))
        pthread_cond_wait(&crew->turn_passed, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    return !atomic_load(&crew->failed);
}

void tt_crew_pass_turn(tt_crew *crew, atomic_size_t *turn)
{
    pthread_mutex_lock(&crew->lock);
    atomic_fetch_add(turn, 1);
    pthread_cond_broadcast(&crew->turn_passed);
    pthread_mutex_unlock(&crew->lock);
}
