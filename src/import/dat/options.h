/* The options of a trace.dat, which tell of its clock, its instances and its sections. */
#ifndef TT_IMPORT_DAT_OPTIONS_H
#define TT_IMPORT_DAT_OPTIONS_H

#include "import/dat/access.h"

/* Version 6's list, which *offset is moved past. Instances are only listed in dat->instances. */
tt_status tt_dat_read_options(tt_dat *dat, uint64_t *offset, tt_error *err);

/* Version 7's chain of sections, and with it all streams. */
tt_status tt_dat_read_option_sections(tt_dat *dat, uint64_t offset, tt_error *err);

/* From a trace_clock file, "local global [counter] uptime". With no brackets it gives fallback. */
bool tt_dat_chosen_clock_counts_ticks(tt_str clocks, bool fallback);

#endif
