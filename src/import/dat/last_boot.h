/*
 * A persistent ring buffer keeps the records of the last boot, when the kernel and its modules lay
 * at other addresses than the file's symbols have. Its last_boot_info file tells where they were:
 *
 *     ffffffffa1000000    [kernel]
 *     ffffffffc0412000    e1000e
 */
#ifndef TT_IMPORT_DAT_LAST_BOOT_H
#define TT_IMPORT_DAT_LAST_BOOT_H

#include "import/dat/names.h"

typedef struct {
    const struct tt_dat_region *regions; /* in order of their old addresses */
    size_t count;
} tt_dat_last_boot;

/* Sets *boot to NULL unless the instance is from the last boot. The memory is dat's. */
tt_status tt_dat_read_last_boot(tt_dat *dat, tt_dat_names *symbols, tt_str instance,
                                const tt_dat_last_boot **boot, tt_error *err);

/* Where the code at an old address lies in this boot, or 0 if it is not loaded. */
uint64_t tt_dat_address_now(const tt_dat_last_boot *boot, uint64_t address);

#endif
