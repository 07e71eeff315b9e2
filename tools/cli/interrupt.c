#include "interrupt.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static _Atomic(tt_parser *) reading;
static atomic_int running_handlers;

/* Removing files is not safe in a handler, so a thread waits to do it. */
static atomic_bool has_cleaner;
static atomic_int ending_signal;
static sem_t cleaner_wanted;

static void die_of(int number)
{
    signal(number, SIG_DFL);
    kill(getpid(), number);
}

static void on_signal(int number)
{
    const int saved_errno = errno;
    running_handlers++;
    tt_parser *parser =
        number == SIGINT || number == SIGTERM ? atomic_exchange(&reading, NULL) : NULL;
    if (parser)
        tt_parser_interrupt(parser);
    else if (has_cleaner && !atomic_exchange(&ending_signal, number))
        sem_post(&cleaner_wanted);
    else if (!has_cleaner)
        die_of(number);
    running_handlers--;
    errno = saved_errno;
}

static void install_handlers(void)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction old;
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
    }
}

static void *clean_up(void *unused)
{
    while (sem_wait(&cleaner_wanted) != 0)
        continue;
    tt_abandon_writes();
    die_of(ending_signal);
    return unused;
}

void clean_up_on_signals(void)
{
    pthread_t cleaner;
    if (sem_init(&cleaner_wanted, 0, 0) != 0 || pthread_create(&cleaner, NULL, clean_up, NULL) != 0)
        return;
    pthread_detach(cleaner);
    has_cleaner = true;
    install_handlers();
}

void catch_interrupts(tt_parser *parser)
{
    reading = parser;
    install_handlers();
}

void release_interrupts(void)
{
    reading = NULL;
    while (running_handlers) /* on another thread, one may still be using the parser */
        sched_yield();
}
