/* The options of a trace.dat, which tell of its clock, its instances and its sections. */
#ifndef TT_IMPORT_DAT_OPTIONS_H
#define TT_IMPORT_DAT_OPTIONS_H

#include "import/dat/access.h"

/* Takes version 6's list of options, and the zero that ends it, without reading them. */
void tt_dat_skip_options(tt_bytes *bytes);

/* Version 6. Instances are only listed in dat->instances. */
tt_status tt_dat_read_options(tt_dat *dat, tt_bytes options, tt_error *err);

/* Version 7's chain of sections, and with it all runs. */
tt_status tt_dat_read_option_sections(tt_dat *dat, uint64_t offset, tt_error *err);

#endif
