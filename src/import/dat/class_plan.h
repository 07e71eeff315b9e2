/* The cells of a registered class, which are those that the kernel's text would give it. */
#ifndef TT_IMPORT_DAT_CLASS_PLAN_H
#define TT_IMPORT_DAT_CLASS_PLAN_H

#include "import/dat/plan.h"

/* Sets the plan's kind and cells. */
tt_status tt_dat_plan_class(tt_dat_plan *plan, const tt_class *event_class, tt_arena *arena,
                            tt_error *err);

#endif
