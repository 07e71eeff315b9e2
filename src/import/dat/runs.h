/* Finding each CPU's pages in a trace.dat. Damage on the way is left in dat->damage. */
#ifndef TT_IMPORT_DAT_RUNS_H
#define TT_IMPORT_DAT_RUNS_H

#include "import/dat/access.h"

/* Counts bytes as read. Parts that overlap could otherwise make the work grow without bound. */
tt_status tt_dat_claim(tt_dat *dat, uint64_t size, tt_error *err);

/* Splits all the pages of one CPU into dat->runs. */
tt_status tt_dat_add_cpu(tt_dat *dat, tt_dat_run all, tt_error *err);

/*
 * Version 7 lists an instance's CPUs after their pages, so a cut file lacks the list. This finds
 * the pages of the section at offset, if it is compressed and the statistics tell whose they are.
 */
tt_status tt_dat_salvage(tt_dat *dat, uint64_t offset, tt_error *err);

#endif
