/*
 * Reading the events of several tables in the trace's time order, whatever the window:
 *
 *     tt_walk_new(trace, &walk, err);
 *     tt_walk_add(walk, switches, bindings, COLUMNS, &switch_handler, err);
 *     for (const tt_step *step; (step = tt_walk_next(walk));)
 *         use(step->source->tag, step->ts_ns, tt_step_int(step, NEXT_PID));
 */
#ifndef TT_TABLE_WALK_H
#define TT_TABLE_WALK_H

#include "table/batch.h"
#include "table/trace.h"

typedef struct {
    const tt_table *table;
    const void *tag; /* the caller's */
    const tt_array *columns;
} tt_walk_source;

/* One event. */
typedef struct {
    int64_t ts_ns;
    const tt_walk_source *source;
    uint32_t cpu; /* 0 if the trace does not tell */
    uint32_t row; /* in source->columns */
} tt_step;

typedef struct {
    const tt_step *next;
    const tt_step *end;
} tt_walk;

tt_status tt_walk_new(const tt_trace *trace, tt_walk **walk, tt_error *err);

/* NULL is allowed. */
void tt_walk_free(tt_walk *walk);

/*
 * Adds an event table, once, before the first step. A NULL table adds nothing. The fields of one
 * that was not selected read as nulls, but it has its common columns, such as __pid.
 */
tt_status tt_walk_add(tt_walk *walk, const tt_table *table, const tt_binding *bindings,
                      size_t count, const void *tag, tt_error *err);

/* Adds every event table that is not added yet. */
tt_status tt_walk_add_rest(tt_walk *walk, const tt_binding *bindings, size_t count, const void *tag,
                           tt_error *err);

bool tt_walk_refill(tt_walk *walk);

/* NULL after the last event. The step lasts until the next call, and its text with the trace. */
static inline const tt_step *tt_walk_next(tt_walk *walk)
{
    return walk->next != walk->end || tt_walk_refill(walk) ? walk->next++ : NULL;
}

/* The event's row in its table, counted whatever the window. */
size_t tt_step_table_row(const tt_step *step);

/* Each takes the index of a binding, which must be of its type. */
static inline int64_t tt_step_int(const tt_step *step, size_t binding)
{
    return step->source->columns[binding].ints[step->row];
}

static inline tt_value tt_step_value(const tt_step *step, size_t binding)
{
    return step->source->columns[binding].values[step->row];
}

#endif
