#include "import/dat/names.h"

#include "base/error.h"
#include "fields/plain_number.h"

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
    if (!tt_take_plain_hex(&line, &taken->number) || line.len < 4)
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

void tt_dat_names_init(tt_dat_names *names, const tt_dat *dat, tt_dat_section_id id)
{
    *names = (tt_dat_names){
        dat, id, PTHREAD_MUTEX_INITIALIZER, {dat->sections[id]}, tt_dat_size_width(id)};
}

void tt_dat_names_free(tt_dat_names *names)
{
    tt_dat_gradual_free(&names->text);
    tt_vector_free(&names->ordered, names->dat->alloc);
    tt_vector_free(&names->others, names->dat->alloc);
    pthread_mutex_destroy(&names->lock);
}

static bool is_complete(const tt_dat_names *names)
{
    return names->text.rest.size == 0;
}

static const entry *last_of(const tt_vector *entries)
{
    return entries->count ? (const entry *)entries->items + entries->count - 1 : NULL;
}

static bool add_entry(tt_dat_names *names, entry taken)
{
    const entry *last = last_of(&names->ordered);
    if (last && last->number == taken.number)
        return true; /* an alias */
    const bool in_order = !names->others.count && (!last || last->number < taken.number) &&
                          !memchr(taken.name.ptr, '\t', taken.name.len);
    entry *added = tt_vector_push(in_order ? &names->ordered : &names->others, names->dat->alloc,
                                  sizeof *added);
    if (added)
        *added = taken;
    return added != NULL;
}

static void sort_and_drop_aliases(tt_vector *vector)
{
    tt_vector_sort(vector, sizeof(entry), compare_entries);
    entry *entries = vector->items;
    size_t kept = 0;
    for (size_t i = 0; i < vector->count; i++)
        if (!kept || entries[kept - 1].number != entries[i].number)
            entries[kept++] = entries[i];
    vector->count = kept;
}

/* The whole lines that have been read and not yet parsed. */
static tt_str new_lines(const tt_dat_names *names)
{
    tt_str text = tt_buffer_str(&names->text.bytes);
    text = tt_str_from(text, names->parsed < text.len ? names->parsed : text.len);
    if (!is_complete(names) || names->failure.status != TT_OK) {
        const char *newline = memrchr(text.ptr, '\n', text.len);
        text.len = newline ? (size_t)(newline + 1 - text.ptr) : 0;
    }
    return text;
}

static void read_more(tt_dat_names *names)
{
    static bool (*const takers[])(tt_str *, entry *) = {
        [TT_DAT_SYMBOLS] = take_symbol,
        [TT_DAT_PRINTK_FORMATS] = take_string,
        [TT_DAT_TASK_NAMES] = take_task,
    };
    do /* only symbols are worth reading in part */
        tt_dat_read_step(names->dat, &names->text, &names->failure);
    while (names->id != TT_DAT_SYMBOLS && !is_complete(names));
    names->is_long |= !is_complete(names);

    tt_str text = new_lines(names);
    names->parsed += text.len;
    while (text.len) {
        entry taken = {0};
        if (takers[names->id](&text, &taken) && !add_entry(names, taken)) {
            tt_fail_memory(&names->failure);
            names->text.rest.size = text.len = 0;
        }
    }
    if (is_complete(names))
        sort_and_drop_aliases(&names->others);
}

/* The entries on either side of a number; each may be NULL. */
typedef struct {
    const entry *at_or_below;
    const entry *above;
} neighbours;

/* Replaces each neighbour if these entries have a nearer one. */
static void find_neighbours(const tt_vector *vector, uint64_t number, neighbours *near)
{
    const entry *entries = vector->items;
    size_t low = 0;
    for (size_t high = vector->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (entries[middle].number <= number)
            low = middle + 1;
        else
            high = middle;
    }
    if (low && (!near->at_or_below || entries[low - 1].number > near->at_or_below->number))
        near->at_or_below = &entries[low - 1];
    if (low < vector->count && (!near->above || entries[low].number < near->above->number))
        near->above = &entries[low];
}

/* 0 if they are too far apart to be one function. */
static uint64_t size_between(neighbours near)
{
    const uint64_t gap =
        near.at_or_below && near.above ? near.above->number - near.at_or_below->number : 0;
    return gap <= MAX_SYMBOL_SIZE ? gap : 0;
}

static neighbours read_until_found(tt_dat_names *names, uint64_t number)
{
    for (;; read_more(names)) {
        neighbours near = {0};
        find_neighbours(&names->ordered, number, &near);
        /* A long list is /proc/kallsyms, where no later line falls among the kernel's own. */
        if (names->is_long && size_between(near))
            return near;
        if (is_complete(names)) {
            find_neighbours(&names->others, number, &near);
            return near;
        }
    }
}

tt_dat_name tt_dat_names_find(tt_dat_names *names, uint64_t number)
{
    pthread_mutex_lock(&names->lock);
    const neighbours near = read_until_found(names, number);
    tt_dat_name found = {0};
    if (near.at_or_below)
        found = (tt_dat_name){near.at_or_below->name, .offset = number - near.at_or_below->number,
                              .size = size_between(near)};
    pthread_mutex_unlock(&names->lock);

    if (names->id != TT_DAT_SYMBOLS)
        return found.offset ? (tt_dat_name){0} : found;
    if (!found.name.ptr || (!found.size && found.offset >= MAX_LAST_SYMBOL_SIZE))
        return (tt_dat_name){0};
    found.module = found.name;
    found.name = tt_str_take_until(&found.module, '\t');
    return found;
}

uint64_t tt_dat_names_address(tt_dat_names *names, const char *symbol)
{
    pthread_mutex_lock(&names->lock);
    while (!is_complete(names))
        read_more(names);
    pthread_mutex_unlock(&names->lock);
    /* The entries will not do, as they leave aliases out, and _text is one of _stext. */
    tt_bytes section = tt_dat_bytes(names->dat, tt_buffer_str(&names->text.bytes));
    tt_bytes_take(&section, tt_dat_size_width(names->id));
    for (entry taken; section.rest.len;)
        if (take_symbol(&section.rest, &taken) && tt_str_is(taken.name, symbol))
            return taken.number;
    return 0;
}
