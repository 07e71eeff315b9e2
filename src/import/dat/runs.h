/* Finding each CPU's pages in a trace.dat. Damage on the way is left in dat->damage. */
#ifndef TT_IMPORT_DAT_RUNS_H
#define TT_IMPORT_DAT_RUNS_H

#include "import/dat/access.h"

/*
 * Counts bytes that some part of the file takes up, and fails once they add up to more than the
 * file has. A damaged file could otherwise list the same pages millions of times.
 */
tt_status tt_dat_claim(tt_dat *dat, uint64_t size, tt_error *err);

/* Adds a stream, unless it has no pages, and splits them into runs. */
tt_status tt_dat_add_stream(tt_dat *dat, tt_dat_stream stream, tt_dat_extent pages, tt_error *err);

/*
 * Version 7 lists an instance's CPUs after their pages, so a cut file lacks the list. This finds
 * the pages of the section at offset, if it is compressed and the statistics tell whose they are.
 */
tt_status tt_dat_salvage(tt_dat *dat, uint64_t offset, tt_error *err);

#endif
