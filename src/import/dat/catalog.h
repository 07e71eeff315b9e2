/* What all workers share of a trace.dat: its events by ID, and its lists of names. */
#ifndef TT_IMPORT_DAT_CATALOG_H
#define TT_IMPORT_DAT_CATALOG_H

#include "import/dat/last_boot.h"
#include "import/dat/plan.h"

typedef struct {
    tt_dat *dat;
    const tt_registry *registry;
    tt_dat_names symbols;
    tt_dat_names strings;
    tt_dat_names tasks;
    const tt_dat_last_boot **last_boots; /* by stream; most are NULL */
    tt_vector events;                    /* by ID */
} tt_dat_catalog;

/* Whether or not this succeeds, end with tt_dat_catalog_free(). */
tt_status tt_dat_catalog_init(tt_dat_catalog *catalog, tt_dat *dat, const tt_registry *registry,
                              tt_error *err);
void tt_dat_catalog_free(tt_dat_catalog *catalog);

/*
 * Thread-safe. A format is parsed when it is first asked for, into the caller's arena, which must
 * be one on dat->store. id is below events.count. *plan is NULL if there is no format that makes
 * sense.
 */
tt_status tt_dat_catalog_plan(tt_dat_catalog *catalog, size_t id, tt_arena *arena,
                              const tt_dat_plan **plan, tt_error *err);

/* Reports what went wrong in look-ups of names. Damage goes to dat->damage. */
tt_status tt_dat_catalog_status(tt_dat_catalog *catalog, tt_error *err);

#endif
