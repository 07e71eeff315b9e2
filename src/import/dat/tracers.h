/*
 * The tracers' records. The kernel prints these with code of their own, and not as their format
 * files say, so each is described here to give the cells that its text gives.
 */
#ifndef TT_IMPORT_DAT_TRACERS_H
#define TT_IMPORT_DAT_TRACERS_H

#include "import/dat/plan.h"
#include "import/dat/record.h"

/* Leaves the plan with no cells unless its format is a tracer's. */
tt_status tt_dat_plan_tracer(tt_dat_plan *plan, tt_arena *arena, tt_error *err);

/* For the kinds of cell that only tracers have. Text is left in scratch. */
tt_value tt_dat_tracer_value(const tt_dat_record *record, const tt_cell *cell, tt_buffer *scratch);

#endif
