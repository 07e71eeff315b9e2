#include "import/dat/last_boot.h"

#include "base/error.h"
#include "base/number.h"

#include <stdlib.h>

enum {
    MAX_REGIONS = 4096,
    MODULE_ADDRESS_WORD = 5,
};

/* The kernel or one module. */
typedef struct tt_dat_region {
    uint64_t old_start;
    uint64_t shift; /* to add to an old address; it wraps */
    bool is_loaded;
} region;

static int compare_regions(const void *left, const void *right)
{
    const region *a = left;
    const region *b = right;
    return (a->old_start > b->old_start) - (a->old_start < b->old_start);
}

/* From a line of /proc/modules: "e1000e 286720 0 - Live 0xffffffffc0412000". 0 if it has none. */
static uint64_t module_address(tt_str modules, tt_str name)
{
    while (modules.len) {
        tt_str line = tt_str_take_until(&modules, '\n');
        if (!tt_str_equal(tt_str_take_until(&line, ' '), name))
            continue;
        for (size_t word = 1; word < MODULE_ADDRESS_WORD; word++)
            tt_str_take_until(&line, ' ');
        uint64_t address = 0;
        return tt_str_take(&line, "0x") && tt_take_hex(&line, &address) ? address : 0;
    }
    return 0;
}

static bool parse_region(tt_str line, uint64_t text_address, tt_str modules, region *parsed)
{
    *parsed = (region){.is_loaded = true};
    if (tt_str_take(&line, "text delta:")) { /* Linux 6.12 to 6.14 tell only this */
        int64_t delta = 0;
        line = tt_str_trim(line);
        const bool is_number = tt_take_int(&line, &delta);
        parsed->shift = (uint64_t)delta;
        return is_number;
    }
    if (!tt_take_hex(&line, &parsed->old_start) || !tt_str_take_while(&line, tt_is_blank).len)
        return false;
    line = tt_str_trim_end(line);
    const uint64_t now = tt_str_is(line, "[kernel]") ? text_address : module_address(modules, line);
    parsed->shift = now - parsed->old_start;
    parsed->is_loaded = now != 0;
    return true;
}

static tt_status parse_regions(tt_dat *dat, tt_str info, uint64_t text_address, tt_str modules,
                               const tt_dat_last_boot **boot, tt_error *err)
{
    size_t lines = 0;
    for (tt_str rest = info; rest.len && lines < MAX_REGIONS; lines++)
        tt_str_take_until(&rest, '\n');
    tt_dat_last_boot *made = tt_arena_take(&dat->arena, sizeof *made);
    region *regions = tt_arena_zeroed(&dat->arena, lines + 1, sizeof *regions);
    if (!made || !regions)
        return tt_fail_memory(err);
    *made = (tt_dat_last_boot){regions, 0};
    for (size_t i = 0; i < lines; i++)
        made->count += parse_region(tt_str_take_until(&info, '\n'), text_address, modules,
                                    &regions[made->count]);
    qsort(regions, made->count, sizeof *regions, compare_regions);
    *boot = made->count ? made : NULL; /* else it says "# Current" */
    return TT_OK;
}

tt_status tt_dat_read_last_boot(tt_dat *dat, tt_dat_names *symbols, tt_str instance,
                                const tt_dat_last_boot **boot, tt_error *err)
{
    *boot = NULL;
    const tt_str *options = dat->last_boots.items;
    tt_str info = {0};
    for (size_t i = 0; i < dat->last_boots.count && !info.len; i++) {
        info = options[i];
        if (!tt_str_equal(tt_str_take_until(&info, ':'), instance))
            info.len = 0;
    }
    if (!info.len)
        return TT_OK;

    tt_buffer modules = {.alloc = dat->alloc};
    tt_status status = tt_dat_forgive(
        dat, tt_dat_read_content(dat, dat->sections[TT_DAT_MODULES], &modules, err), err);
    if (status == TT_OK)
        status = parse_regions(dat, info, tt_dat_names_address(symbols, "_text"),
                               tt_buffer_str(&modules), boot, err);
    tt_buffer_free(&modules);
    return status;
}

uint64_t tt_dat_address_now(const tt_dat_last_boot *boot, uint64_t address)
{
    size_t above = boot->count;
    while (above && boot->regions[above - 1].old_start > address)
        above--;
    return above && boot->regions[above - 1].is_loaded ? address + boot->regions[above - 1].shift
                                                       : 0;
}
