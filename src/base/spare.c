#include "base/spare.h"

#include "base/alloc.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    UNITS = TT_SPARE_BYTES / TT_SPARE_UNIT,
    PAGE_UNITS = TT_HUGE_PAGE / TT_SPARE_UNIT,
};

static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    char *start; /* NULL until the first loan */
    size_t holders;
    bool is_lent[UNITS];
} spare;

static void lock(void)
{
    pthread_mutex_lock(&spare_lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&spare_lock);
}

/* Or a child could be born with the lock held by a thread that it does not have. */
static void lock_around_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

void tt_spare_hold(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, lock_around_forks);
    lock();
    spare.holders++;
    unlock();
}

/* Looks at the pages that the units from first up to end lie in. */
static void drop_idle_pages(size_t first, size_t end)
{
    if (spare.holders || !spare.start)
        return;
    for (size_t unit = first - first % PAGE_UNITS; unit < end; unit += PAGE_UNITS)
        if (!memchr(&spare.is_lent[unit], true, PAGE_UNITS))
            madvise(spare.start + unit * TT_SPARE_UNIT, TT_HUGE_PAGE, MADV_DONTNEED);
}

void tt_spare_let_go(void)
{
    lock();
    spare.holders--;
    drop_idle_pages(0, UNITS);
    unlock();
}

/* The first run of so many free units, so that few pages are ever touched. NULL if none. */
static bool *find_room(size_t units)
{
    const bool *const end = spare.is_lent + UNITS;
    bool *first = memchr(spare.is_lent, false, UNITS);
    while (first && units <= (size_t)(end - first)) {
        bool *lent = memrchr(first, true, units);
        if (!lent)
            return first;
        first = memchr(lent, false, (size_t)(end - lent));
    }
    return NULL;
}

char *tt_spare_borrow(size_t len)
{
    lock();
    if (!spare.start)
        spare.start = tt_alloc_huge_pages(TT_SPARE_BYTES);
    bool *room = spare.start ? find_room(len / TT_SPARE_UNIT) : NULL;
    if (room)
        memset(room, true, len / TT_SPARE_UNIT);
    unlock();
    return room ? spare.start + (room - spare.is_lent) * TT_SPARE_UNIT : NULL;
}

void tt_spare_return(const char *start, size_t len)
{
    lock();
    const size_t first = (size_t)(start - spare.start) / TT_SPARE_UNIT;
    memset(&spare.is_lent[first], false, len / TT_SPARE_UNIT);
    drop_idle_pages(first, first + len / TT_SPARE_UNIT);
    unlock();
}
