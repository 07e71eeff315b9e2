/* Following a plan: from a binary record to a record of its table. */
#ifndef TT_IMPORT_DAT_CELLS_H
#define TT_IMPORT_DAT_CELLS_H

#include "import/dat/plan.h"
#include "import/dat/record.h"

/* What one worker knows of one event ID. */
typedef struct {
    const tt_dat_plan *plan; /* NULL if its format makes no sense */
    tt_event_kind *kind;
    tt_shape *shape; /* of the last record, which had this many cells */
    size_t shape_cells;
} tt_dat_type;

/* One worker's room for printing. Start with the allocator in each buffer. */
typedef struct {
    tt_buffer text;
    tt_buffer format;
} tt_dat_scratch;

/* The record must have the plan's min_size. */
tt_status tt_dat_decode(tt_decoder *decoder, tt_dat_type *type, const tt_dat_record *record,
                        tt_dat_scratch *scratch, const tt_record **decoded, tt_error *err);

#endif
