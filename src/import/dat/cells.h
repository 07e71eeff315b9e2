/* Following a plan: from a binary record to a record of its table. */
#ifndef TT_IMPORT_DAT_CELLS_H
#define TT_IMPORT_DAT_CELLS_H

#include "import/dat/plan.h"
#include "import/dat/record.h"

/* One worker's room for a row. Start from zeroes, with the allocator in the two buffers. */
typedef struct {
    tt_buffer text; /* of the cells that are printed, end to end */
    tt_buffer format;
    tt_fields fields;
} tt_dat_scratch;

/* The record must have the plan's min_size. */
tt_status tt_dat_decode(tt_decoder *decoder, tt_event_kind *kind, const tt_dat_plan *plan,
                        const tt_dat_record *record, tt_dat_scratch *scratch,
                        const tt_record **decoded, tt_error *err);

#endif
