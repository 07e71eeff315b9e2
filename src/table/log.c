#include "table/log.h"

enum {
    LEVELS = 64
};

typedef struct {
    tt_store *store;
    size_t steps;
} sorter;

static tt_log take_ordered_run(sorter *s, tt_log_entry **rest)
{
    tt_log run = {*rest, *rest};
    while (run.last->next && run.last->next->ts_ns >= run.last->ts_ns)
        run.last = tt_log_next(run.last, s->store, &s->steps);
    *rest = run.last->next;
    run.last->next = NULL;
    return run;
}

static tt_log merge(sorter *s, tt_log earlier, tt_log later)
{
    if (!earlier.first || !later.first)
        return earlier.first ? earlier : later;
    tt_log merged = {.last = later.last->ts_ns < earlier.last->ts_ns ? earlier.last : later.last};
    tt_log_entry **link = &merged.first;
    while (earlier.first && later.first) {
        tt_log *from = later.first->ts_ns < earlier.first->ts_ns ? &later : &earlier;
        if (*link != from->first) /* most links stay, and so their pages stay clean */
            *link = from->first;
        link = &from->first->next;
        from->first = tt_log_next(from->first, s->store, &s->steps);
    }
    *link = earlier.first ? earlier.first : later.first;
    return merged;
}

void tt_log_sort(tt_log *log, tt_store *store)
{
    /* Level n holds 2^n runs, merged, and they carry upward like the bits of a counter. */
    sorter s = {.store = store};
    tt_log levels[LEVELS] = {0};
    for (tt_log_entry *rest = log->first; rest;) {
        tt_log run = take_ordered_run(&s, &rest);
        size_t level = 0;
        for (; levels[level].first; level++) {
            run = merge(&s, levels[level], run);
            levels[level] = (tt_log){0};
        }
        levels[level] = run;
    }
    *log = (tt_log){0};
    for (size_t level = 0; level < LEVELS; level++)
        *log = merge(&s, levels[level], *log);
}
