/* One worker's way from a ring buffer's records to rows. */
#ifndef TT_IMPORT_DAT_EVENTS_H
#define TT_IMPORT_DAT_EVENTS_H

#include "import/dat/catalog.h"
#include "import/dat/cells.h"

typedef struct {
    tt_dat_catalog *catalog;
    tt_decoder *decoder;
    const tt_dat_run *run;     /* the caller sets this */
    struct tt_dat_type *types; /* by ID */
    tt_memo records;
    tt_memo contexts;
    tt_dat_scratch scratch;
} tt_dat_events;

tt_status tt_dat_events_new(tt_dat_catalog *catalog, tt_trace *trace, tt_dat_events **events,
                            tt_error *err);

/* NULL is allowed. */
void tt_dat_events_free(tt_dat_events *events);

/* Adds a row, of _unparsed if need be. The record's common fields are overwritten. */
tt_status tt_dat_add_event(tt_dat_events *events, uint64_t time, char *bytes, size_t size,
                           tt_error *err);

/* Adds a row of _lost; count may be null. time is that of the next event. */
tt_status tt_dat_add_loss(tt_dat_events *events, uint64_t time, tt_value count, tt_error *err);

#endif
