/* A comparison from the inside. */
#ifndef TT_GATE_COMPARE_H
#define TT_GATE_COMPARE_H

#include "analysis/metrics/metrics.h"

#include <tracetab/compare.h>

/* The public part comes first, so that a tt_comparison leads to the rest. */
typedef struct {
    tt_comparison comparison;
    tt_trace *holder; /* has no events: it owns this struct, the changes and the table */
} tt_owned_comparison;

#endif
