/* A trace.dat's events by ID. A format is parsed when the first of its records is met. */
#ifndef TT_IMPORT_DAT_CATALOG_H
#define TT_IMPORT_DAT_CATALOG_H

#include "import/dat/plan.h"
#include "import/dat/record.h"

typedef struct {
    tt_dat *dat;
    const tt_registry *registry;
    tt_dat_kernel kernel; /* what a plan needs of it is loaded along with the plan */
    tt_dat_names tasks;
    tt_vector events; /* by ID */
    pthread_mutex_t lock;
} tt_dat_catalog;

/* Whether or not this succeeds, end with tt_dat_catalog_free(). */
tt_status tt_dat_catalog_init(tt_dat_catalog *catalog, tt_dat *dat, const tt_registry *registry,
                              tt_error *err);
void tt_dat_catalog_free(tt_dat_catalog *catalog);

/* Thread-safe. id is below events.count. *plan is NULL if there is no format that makes sense. */
tt_status tt_dat_catalog_plan(tt_dat_catalog *catalog, size_t id, const tt_dat_plan **plan,
                              tt_error *err);

#endif
