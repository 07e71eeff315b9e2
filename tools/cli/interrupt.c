#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>

static _Atomic(tt_parser *) reading;
static atomic_bool requested;

static void on_signal(int number)
{
    (void)number;
    atomic_store(&requested, true);
    tt_parser *parser = atomic_load(&reading);
    if (parser)
        tt_parser_interrupt(parser);
}

static void set_handler(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void catch_interrupts(tt_parser *parser)
{
    atomic_store(&requested, false);
    atomic_store(&reading, parser);
    set_handler(on_signal);
}

bool interrupted(void)
{
    return atomic_load(&requested);
}

void release_interrupts(void)
{
    set_handler(SIG_DFL);
    atomic_store(&reading, NULL);
}
