/* The waits for a CPU that the page plots and lists, and what held the CPU during each. */
#ifndef TT_REPORT_WAITS_H
#define TT_REPORT_WAITS_H

#include "analysis/model/blame.h"
#include "report/page.h"
#include "report/scatter.h"

typedef enum {
    TT_AFTER_WAKEUP,
    TT_AFTER_PREEMPTION,
    TT_WAIT_KINDS,
} tt_wait_kind;

typedef struct {
    const tt_allocator *alloc;
    tt_scatter scatters[TT_WAIT_KINDS];
    tt_vector worst[TT_WAIT_KINDS]; /* tt_point, by the number of a task's name */
} tt_waits;

/* NULL when out of memory. tt_waits_free() allows NULL. */
tt_waits *tt_waits_new(const tt_allocator *alloc, tt_interval span);
void tt_waits_free(tt_waits *waits);

/* False when out of memory. */
bool tt_waits_add(tt_waits *waits, tt_wait_kind kind, const tt_point *point);

/* Call once, after the last wait. False when out of memory. */
bool tt_waits_finish(tt_waits *waits);

/* Adds a tt_waited for each wait that the page explains. False when out of memory. */
bool tt_waits_list(const tt_waits *waits, tt_vector *waited);

/* Adds the member "wakeups" or "preemptions". Two threads may each add one at once. */
void tt_page_add_waits(tt_json *json, tt_waits *waits, tt_wait_kind kind,
                       const tt_history *history);

#endif
