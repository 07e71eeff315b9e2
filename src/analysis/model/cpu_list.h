/* Sets of CPUs as the kernel writes them, such as "0,3-5". */
#ifndef TT_ANALYSIS_MODEL_CPU_LIST_H
#define TT_ANALYSIS_MODEL_CPU_LIST_H

#include "base/buffer.h"
#include "table/table.h"

typedef struct {
    uint64_t bits[TT_MAX_CPUS / 64];
} tt_cpu_set;

static inline bool tt_cpu_set_has(const tt_cpu_set *set, uint32_t cpu)
{
    return set->bits[cpu / 64] >> cpu % 64 & 1;
}

static inline void tt_cpu_set_add(tt_cpu_set *set, uint32_t cpu)
{
    set->bits[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

/* False unless the whole text is a list of at least one CPU. */
bool tt_parse_cpu_list(tt_str text, tt_cpu_set *set);

/* Writes the list with its runs joined, as in "1-2". */
void tt_buffer_add_cpu_list(tt_buffer *buffer, const tt_cpu_set *set);

#endif
