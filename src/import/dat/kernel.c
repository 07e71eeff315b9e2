#include "import/dat/kernel.h"

static tt_dat_name find(const tt_dat_kernel *kernel, tt_dat_name_cache *cache, uint64_t address)
{
    if (kernel->last_boot)
        address = tt_dat_address_now(kernel->last_boot, address);
    if (!address)
        return (tt_dat_name){0};
    struct tt_dat_cached_name *slot =
        &cache->slots[address * 0x9e3779b97f4a7c15 >> (64 - TT_DAT_NAME_CACHE_BITS)];
    if (cache->off || slot->address != address)
        *slot = (struct tt_dat_cached_name){address, tt_dat_names_find(cache->names, address)};
    return slot->found;
}

tt_dat_name tt_dat_find_symbol(const tt_dat_kernel *kernel, uint64_t address)
{
    return find(kernel, kernel->symbols, address);
}

tt_str tt_dat_find_string(const tt_dat_kernel *kernel, uint64_t address)
{
    return find(kernel, kernel->strings, address).name;
}
