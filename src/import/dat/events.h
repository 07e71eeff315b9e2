/* One worker's way from a block of a ring buffer's records to rows. */
#ifndef TT_IMPORT_DAT_EVENTS_H
#define TT_IMPORT_DAT_EVENTS_H

#include "import/dat/cells.h"
#include "import/dat/contexts.h"
#include "import/dat/merge.h"

typedef struct {
    tt_dat_catalog *catalog;
    tt_decoder *decoder;
    tt_dat_contexts contexts;
    struct tt_dat_known_type *types; /* by ID */
    tt_arena plans;                  /* for those that this worker makes */
    tt_dat_kernel kernel;
    tt_dat_name_cache symbols;
    tt_dat_name_cache strings;
    tt_dat_scratch scratch;
    uint32_t generation; /* of the recorder, that the caches belong to */
    tt_memo records;     /* by ID and bytes */
} tt_dat_events;

/* Whether or not this succeeds, end with tt_dat_events_free(). */
tt_status tt_dat_events_new(tt_dat_catalog *catalog, tt_trace *trace, tt_dat_events **events,
                            tt_error *err);

/* NULL is allowed. */
void tt_dat_events_free(tt_dat_events *events);

/* Adds a row for each event, of _unparsed if need be. */
tt_status tt_dat_record_block(tt_dat_events *events, const tt_dat_block *block, tt_error *err);

#endif
