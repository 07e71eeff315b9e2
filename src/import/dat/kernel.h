/* What one worker needs to know of the traced kernel to make sense of its records. */
#ifndef TT_IMPORT_DAT_KERNEL_H
#define TT_IMPORT_DAT_KERNEL_H

#include "import/dat/last_boot.h"

enum {
    TT_DAT_NAME_CACHE_BITS = 9
};

/* Recent look-ups, which spare the workers from queueing at a list's lock. Start from zeroes. */
typedef struct {
    tt_dat_names *names;
    bool off;
    struct tt_dat_cached_name {
        uint64_t address;
        tt_dat_name found;
    } slots[1 << TT_DAT_NAME_CACHE_BITS];
} tt_dat_name_cache;

typedef struct {
    bool big_endian;
    uint8_t long_size;
    unsigned version; /* see tt_kernel_version() */
    tt_dat_name_cache *symbols;
    tt_dat_name_cache *strings;
    const tt_dat_last_boot *last_boot; /* NULL unless the record is from an earlier boot */
} tt_dat_kernel;

tt_dat_name tt_dat_find_symbol(const tt_dat_kernel *kernel, uint64_t address);

/* As the kernel lists it, with escapes. Its ptr is NULL if it is not listed. */
tt_str tt_dat_find_string(const tt_dat_kernel *kernel, uint64_t address);

#endif
