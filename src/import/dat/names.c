#include "import/dat/names.h"

#include "base/error.h"
#include "base/number.h"

#include <stdlib.h>

enum {
    MAX_SYMBOL_SIZE = 1 << 20,
    MAX_LAST_SYMBOL_SIZE = 1 << 16,
    MAX_TASK_NAME = 15,
};

typedef struct {
    uint64_t number;
    tt_str name;
} entry;

/* ffffffff81000000 T name, then maybe a tab and [module] */
static bool take_symbol(tt_str *text, entry *taken)
{
    tt_str line = tt_str_take_until(text, '\n');
    if (!tt_take_hex(&line, &taken->number) || line.len < 4)
        return false;
    taken->name = tt_str_from(line, 3);
    /* Hidden addresses are 0, absolute ones are not code, and Arm marks data and code with $. */
    return taken->number && (line.ptr[1] | 0x20) != 'a' && taken->name.ptr[0] != '$';
}

/* 0xffffffff82000000 : "text" */
static bool take_string(tt_str *text, entry *taken)
{
    tt_str line = tt_str_take_until(text, '\n');
    if (!tt_str_take(&line, "0x") || !tt_take_hex(&line, &taken->number) ||
        !tt_str_take(&line, " : "))
        return false;
    if (tt_str_take(&line, "\""))
        line.len -= tt_str_ends(line, "\"");
    taken->name = line;
    return true;
}

static bool take_pid(tt_str *text, uint64_t *pid)
{
    return tt_take_uint(text, pid) && tt_str_take(text, " ");
}

/* 412 name, where the name may hold newlines */
static bool take_task(tt_str *text, entry *taken)
{
    const bool has_pid = take_pid(text, &taken->number);
    taken->name = tt_str_take_until(text, '\n');
    while (text->len) {
        tt_str rest = *text;
        tt_str line = tt_str_take_until(&rest, '\n');
        const tt_str longer = tt_str_span(taken->name.ptr, tt_str_end(line));
        uint64_t pid = 0;
        if (longer.len > MAX_TASK_NAME || take_pid(&line, &pid))
            break;
        taken->name = longer;
        *text = rest;
    }
    return has_pid;
}

/* Of several names for one number, the first in the file comes first. */
static int compare_entries(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return (a->name.ptr > b->name.ptr) - (a->name.ptr < b->name.ptr);
}

/* The kernel's own symbols, which are most, come in order, and lie below those of its modules. */
static size_t count_in_place(const entry *entries, size_t count)
{
    size_t in_place = count > 0;
    while (in_place < count && entries[in_place - 1].number <= entries[in_place].number)
        in_place++;
    for (size_t i = in_place; i < count; i++)
        while (in_place && entries[in_place - 1].number > entries[i].number)
            in_place--;
    return in_place;
}

static void sort_and_drop_aliases(tt_vector *vector)
{
    entry *entries = vector->items;
    const size_t in_place = count_in_place(entries, vector->count);
    if (in_place < vector->count)
        qsort(entries + in_place, vector->count - in_place, sizeof *entries, compare_entries);
    size_t kept = 0;
    for (size_t i = 0; i < vector->count; i++)
        if (!kept || entries[kept - 1].number != entries[i].number)
            entries[kept++] = entries[i];
    vector->count = kept;
}

tt_status tt_dat_names_load(tt_dat_names *names, tt_dat *dat, tt_dat_section_id id, tt_error *err)
{
    static bool (*const takers[])(tt_str *, entry *) = {
        [TT_DAT_SYMBOLS] = take_symbol,
        [TT_DAT_PRINTK_FORMATS] = take_string,
        [TT_DAT_TASK_NAMES] = take_task,
    };
    if (names->loaded)
        return TT_OK;
    tt_bytes section;
    const tt_status status = tt_dat_read_section(dat, id, &section, err);
    if (status != TT_OK)
        return status;
    names->entries.count = 0;
    for (tt_str text = tt_bytes_counted(&section, id == TT_DAT_TASK_NAMES ? 8 : 4); text.len;) {
        entry taken = {0};
        if (!takers[id](&text, &taken))
            continue;
        entry *added = tt_vector_push(&names->entries, dat->alloc, sizeof *added);
        if (!added)
            return tt_fail_memory(err);
        *added = taken;
    }
    sort_and_drop_aliases(&names->entries);
    names->loaded = true;
    return TT_OK;
}

/* How many entries have this number or a lower one. */
static size_t count_up_to(const tt_dat_names *names, uint64_t number)
{
    const entry *entries = names->entries.items;
    size_t low = 0;
    for (size_t high = names->entries.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (entries[middle].number <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool tt_dat_names_find(const tt_dat_names *names, uint64_t number, tt_str *name)
{
    const entry *entries = names->entries.items;
    const size_t count = count_up_to(names, number);
    if (!count || entries[count - 1].number != number)
        return false;
    *name = entries[count - 1].name;
    return true;
}

bool tt_dat_names_find_symbol(const tt_dat_names *names, uint64_t address, tt_dat_symbol *symbol)
{
    const size_t count = count_up_to(names, address);
    if (!count)
        return false;
    const entry *found = (const entry *)names->entries.items + count - 1;
    const uint64_t gap = count < names->entries.count ? found[1].number - found->number : 0;
    symbol->module = found->name;
    symbol->name = tt_str_take_until(&symbol->module, '\t');
    symbol->offset = address - found->number;
    symbol->size = gap <= MAX_SYMBOL_SIZE ? gap : 0;
    return symbol->size || symbol->offset < MAX_LAST_SYMBOL_SIZE;
}
