#ifndef TT_ANALYSIS_SCHEDULE_TABLES_H
#define TT_ANALYSIS_SCHEDULE_TABLES_H

#include "analysis/derived.h"

tt_derived_build tt_build_sched_latency, tt_build_sched_slice;
tt_derived_build tt_build_frequency_residency, tt_build_idle_residency;

#endif
