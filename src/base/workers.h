/* Running one function on several threads. */
#ifndef TT_BASE_WORKERS_H
#define TT_BASE_WORKERS_H

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <tracetab/base.h>

enum {
    TT_MAX_THREADS = 256
};

/* What the workers of one job share. */
typedef struct {
    atomic_size_t next_task;
    atomic_bool failed;
    pthread_mutex_t lock;
    pthread_cond_t ticket_served;
    tt_error failure;
} tt_worker_pool;

typedef tt_status (*tt_work)(tt_worker_pool *pool, void *job, tt_error *err);

/* What new threads are to do. It must last until they have been joined. */
typedef struct {
    void (*run)(void *argument);
    void *argument;
    cpu_set_t allowed;
} tt_thread_start;

/* The CPUs that this process may use. */
unsigned tt_default_threads(void);

tt_thread_start tt_thread_start_of(void (*run)(void *argument), void *argument);

/* pthread_create(), for a thread that is to run beside the caller. False if it could not start. */
bool tt_start_thread(pthread_t *thread, tt_thread_start *start);

/*
 * Runs work on the calling thread and up to threads - 1 others, and returns the first failure.
 * Fewer may start, so workers must share out the job as they go, as with tt_pool_next_task().
 */
tt_status tt_run_workers(size_t threads, tt_work work, void *job, tt_error *err);

/* Hands out 0 to count - 1, each once. False when none is left or a worker has failed. */
bool tt_pool_next_task(tt_worker_pool *pool, size_t count, size_t *task);

/*
 * For steps that must be taken in order: *serving counts those that are done. Waits until it
 * reaches this ticket. False if a worker failed, and so it never will.
 */
bool tt_pool_await_ticket(tt_worker_pool *pool, const atomic_size_t *serving, size_t ticket);
void tt_pool_next_ticket(tt_worker_pool *pool, atomic_size_t *serving);

#endif
