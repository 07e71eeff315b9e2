/* The cells of an event that has a class, which are those that the kernel's text would give it. */
#ifndef TT_IMPORT_DAT_CLASS_PLAN_H
#define TT_IMPORT_DAT_CLASS_PLAN_H

#include "import/dat/plan.h"

/* Improves on a plan that has a cell for each of the format's fields. */
tt_status tt_dat_plan_class(tt_dat_plan *plan, const tt_class *event_class, tt_arena *arena,
                            tt_error *err);

#endif
