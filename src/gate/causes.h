/* Telling the few changes that explain the others, for check and compare alike. */
#ifndef TT_GATE_CAUSES_H
#define TT_GATE_CAUSES_H

#include "analysis/metrics/metrics.h"

typedef struct {
    const tt_metric_spec *spec;
    const char *key;
    const char *in_the_way; /* or NULL */
    size_t index;           /* the caller's */
    size_t related;         /* set: how many others it stands for */
    bool leads;             /* set */
    size_t subject;
} tt_suspect;

/* Start from tt_new_causes(). A failed allocation sets `failed` and sticks. */
typedef struct {
    tt_map subjects;    /* what a change is about: a task, a slice, the idle states and so on */
    tt_vector facts;    /* of each subject */
    tt_vector suspects; /* tt_suspect */
    tt_map blockers;    /* the tasks that were in their way */
    tt_buffer scratch;
    bool any_task_waited;
    bool failed;
} tt_causes;

static inline tt_causes tt_new_causes(const tt_allocator *alloc)
{
    return (tt_causes){.subjects.alloc = alloc, .blockers.alloc = alloc, .scratch.alloc = alloc};
}

/* Add the clearest first. Nothing is copied. */
void tt_causes_add(tt_causes *causes, tt_suspect suspect);

/* After the last: marks those that lead, and puts them first, causes before effects. */
void tt_causes_choose(tt_causes *causes);

/* Whether this could only look better because a suspect was kept waiting, and so did less. */
bool tt_causes_explain_gain(tt_causes *causes, const tt_metric_spec *spec, const char *key);

/* Whether this is about a task that kept a suspect waiting, and so had the CPU to itself. */
bool tt_causes_blame(const tt_causes *causes, const tt_metric_spec *spec, const char *key);

void tt_causes_free(tt_causes *causes);

/* "metric[key]" and then more, made printable. NULL when out of memory. */
const char *tt_make_label(tt_arena *arena, const char *name, const char *key, const char *more);

#endif
