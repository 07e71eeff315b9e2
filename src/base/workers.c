#include "base/workers.h"

#include "base/error.h"

#include <sched.h>

typedef struct {
    tt_worker_pool pool;
    tt_work work;
    void *job;
} shared_job;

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
    shared_job *shared = argument;
    tt_worker_pool *pool = &shared->pool;
    tt_error failure = {0};
    failure.status = shared->work(pool, shared->job, &failure);
    if (failure.status == TT_OK)
        return NULL;

    pthread_mutex_lock(&pool->lock);
    if (!atomic_exchange(&pool->failed, true))
        pool->failure = failure;
    pthread_cond_broadcast(&pool->ticket_served);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

tt_status tt_run_workers(size_t threads, tt_work work, void *job, tt_error *err)
{
    shared_job shared = {
        .pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .ticket_served = PTHREAD_COND_INITIALIZER},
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

    pthread_cond_destroy(&shared.pool.ticket_served);
    pthread_mutex_destroy(&shared.pool.lock);
    return atomic_load(&shared.pool.failed) ? tt_fail_as(err, &shared.pool.failure) : TT_OK;
}

bool tt_pool_next_task(tt_worker_pool *pool, size_t count, size_t *task)
{
    *task = atomic_fetch_add(&pool->next_task, 1);
    return *task < count && !atomic_load(&pool->failed);
}

bool tt_pool_await_ticket(tt_worker_pool *pool, const atomic_size_t *serving, size_t ticket)
{
    /* Most waits are shorter than going to sleep and waking would be. */
    for (int spins = 0; spins < 200 && atomic_load(serving) != ticket; spins++)
        sched_yield();

    pthread_mutex_lock(&pool->lock);
    while (atomic_load(serving) != ticket && !atomic_load(&pool->failed))
        pthread_cond_wait(&pool->ticket_served, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return !atomic_load(&pool->failed);
}

void tt_pool_next_ticket(tt_worker_pool *pool, atomic_size_t *serving)
{
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(serving, 1);
    pthread_cond_broadcast(&pool->ticket_served);
    pthread_mutex_unlock(&pool->lock);
}
