/* The rows of `_lost`: what the pages tell, and what only the CPUs' statistics show. */
#ifndef TT_IMPORT_DAT_LOSSES_H
#define TT_IMPORT_DAT_LOSSES_H

#include "import/dat/merge.h"
#include "table/recorder.h"

/* Call once all pages are read. The rows go in the recorder's current block. */
tt_status tt_dat_record_losses(tt_dat_merge *merge, tt_recorder *recorder, tt_error *err);

#endif
