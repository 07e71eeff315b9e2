/*
 * One worker's contexts: the task, CPU and flags of each record.
 *
 * The kernel saves only so many task names (128 by default). A task that lacks one is named, once
 * all records are read, from the last sched_switch that mentions it.
 */
#ifndef TT_IMPORT_DAT_CONTEXTS_H
#define TT_IMPORT_DAT_CONTEXTS_H

#include "base/id_map.h"
#include "import/dat/catalog.h"
#include "import/dat/record.h"

/* Start with the first two set. */
typedef struct {
    tt_dat_catalog *catalog;
    tt_decoder *decoder;
    tt_id_map tasks;   /* by pid */
    tt_id_map recent;  /* const tt_context, by key: a cache for this generation */
    tt_id_map unnamed; /* tt_context, by key: pinned, and waiting for its task's name */
} tt_dat_contexts;

/* All that a record's context depends on, as one number. */
static inline uint64_t tt_dat_context_key(uint32_t stream, uint32_t pid, uint8_t flags,
                                          uint8_t preempt_count)
{
    return (uint64_t)stream << 48 | (uint64_t)preempt_count << 40 | (uint64_t)flags << 32 | pid;
}

tt_status tt_dat_make_context(tt_dat_contexts *contexts, uint64_t key, const tt_context **context,
                              tt_error *err);

static inline void tt_dat_prefetch_context(const tt_dat_contexts *contexts, uint64_t key)
{
    if (contexts->recent.count)
        __builtin_prefetch(&contexts->recent.slots[tt_id_map_home(&contexts->recent, key)]);
}

static inline tt_status tt_dat_find_context(tt_dat_contexts *contexts, uint64_t key,
                                            const tt_context **context, tt_error *err)
{
    *context = tt_id_map_find(&contexts->recent, key);
    return *context ? TT_OK : tt_dat_make_context(contexts, key, context, err);
}

/* Call when the recorder's generation has changed. */
void tt_dat_forget_contexts(tt_dat_contexts *contexts);

/* Notes the names in a sched_switch, and sets *tells_names if the file lacks one of them. */
tt_status tt_dat_note_switch(tt_dat_contexts *contexts, const tt_dat_plan *plan,
                             const tt_dat_record *record, bool *tells_names, tt_error *err);

/* Once all workers are done, names their unnamed tasks from what any of them noted. */
void tt_dat_name_tasks(tt_dat_contexts *const *all, size_t count);

void tt_dat_contexts_free(tt_dat_contexts *contexts);

#endif
