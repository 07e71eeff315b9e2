#include "base/workers.h"

#include "base/error.h"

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

tt_thread_start tt_thread_start_of(void (*run)(void *argument), void *argument)
{
    tt_thread_start start = {run, argument};
    sched_getaffinity(0, sizeof start.allowed, &start.allowed);
    return start;
}

static void *run_thread(void *argument)
{
    const tt_thread_start *start = argument;
    if (CPU_COUNT(&start->allowed) > 1)
        sched_setaffinity(0, sizeof start->allowed, &start->allowed);
    start->run(start->argument);
    return NULL;
}

bool tt_start_thread(pthread_t *thread, tt_thread_start *start)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    /*
     * Linux often queues a new thread behind its maker, and takes milliseconds to move it. So it is
     * born on another CPU, and then may use them all again.
     */
    cpu_set_t others = start->allowed;
    const int own = sched_getcpu();
    if (own >= 0 && CPU_COUNT(&others) > 1) {
        CPU_CLR((size_t)own, &others);
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    }
    const bool started = pthread_create(thread, &attributes, run_thread, start) == 0 ||
                         pthread_create(thread, NULL, run_thread, start) == 0; /* in a sandbox */
    pthread_attr_destroy(&attributes);
    return started;
}

static void run_worker(void *argument)
{
    shared_job *shared = argument;
    tt_worker_pool *pool = &shared->pool;
    tt_error failure = {0};
    failure.status = shared->work(pool, shared->job, &failure);
    if (failure.status == TT_OK)
        return;

    pthread_mutex_lock(&pool->lock);
    if (!atomic_exchange(&pool->failed, true))
        pool->failure = failure;
    pthread_cond_broadcast(&pool->ticket_served);
    pthread_mutex_unlock(&pool->lock);
}

tt_status tt_run_workers(size_t threads, tt_work work, void *job, tt_error *err)
{
    shared_job shared = {
        .pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .ticket_served = PTHREAD_COND_INITIALIZER},
        .work = work,
        .job = job,
    };
    pthread_t others[TT_MAX_THREADS];
    /* A job for one thread may be tiny, as most Arrow batches are, and so makes no system call. */
    tt_thread_start start =
        threads > 1 ? tt_thread_start_of(run_worker, &shared) : (tt_thread_start){0};
    size_t started = 0;
    while (started + 1 < threads && started < TT_MAX_THREADS &&
           tt_start_thread(&others[started], &start))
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
