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
    /* The rest is the walk's: some rows of the table, read ahead. */
    tt_array *columns;
    int64_t *ts_ns;
    int64_t *cpus;
    size_t first_row;
    uint32_t rows;
    uint32_t next_row;
} tt_walk_source;

/* One event. */
typedef struct {
    int64_t ts_ns;
    const tt_walk_source *source;
    uint32_t cpu; /* 0 if the trace does not tell */
    uint32_t row; /* in source->columns */
} tt_step;

typedef struct {
    tt_walk_source *const *next; /* the source of each coming event */
    tt_walk_source *const *end;
    tt_step step;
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
void tt_walk_read_ahead(tt_walk_source *source);

/* NULL after the last event. The step lasts until the next call, and its text with the trace. */
static inline const tt_step *tt_walk_next(tt_walk *walk)
{
    if (walk->next == walk->end && !tt_walk_refill(walk))
        return NULL;
    tt_walk_source *source = *walk->next++;
    if (source->next_row == source->rows)
        tt_walk_read_ahead(source);
    const uint32_t row = source->next_row++;
    walk->step = (tt_step){source->ts_ns[row], source, (uint32_t)source->cpus[row], row};
    return &walk->step;
}

/* The event's row in its table, counted whatever the window. */
static inline size_t tt_step_table_row(const tt_step *step)
{
    return step->source->first_row + step->row;
}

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
