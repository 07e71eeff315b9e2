/* One verdict in the making. */
#ifndef TT_GATE_JUDGE_H
#define TT_GATE_JUDGE_H

#include "gate/gate.h"

typedef struct {
    tt_finding finding;
    const tt_metric_spec *spec;
    const char *in_the_way; /* or NULL */
} tt_judgement;

typedef struct {
    const tt_gate *gate;
    const tt_metrics *metrics;
    tt_arena *arena; /* the verdict's */
    tt_vector judgements;
    double length_ratio;
    bool counted_an_absence;
    bool out_of_memory;
} tt_judge;

/* Adds one or more judgements for each rule and each row of the baseline. */
void tt_judge_all(tt_judge *by);

/* A copy in the verdict. Out of memory, it is "" and sets by->out_of_memory. */
const char *tt_judge_keep(tt_judge *by, const char *text);

#endif
