#include "import/dat/stats.h"

#include "base/number.h"
#include "table/row.h"

static void add_count(tt_str line, const char *label, uint64_t *sum)
{
    uint64_t count = 0;
    if (tt_str_take(&line, label) && tt_take_uint(&line, &count) && count <= INT64_MAX - *sum)
        *sum += count;
}

bool tt_dat_take_stats(tt_str *text, tt_dat_stats *stats)
{
    uint64_t cpu = 0;
    for (bool found = false; !found;) {
        if (!text->len)
            return false;
        tt_str line = tt_str_take_until(text, '\n');
        if (tt_str_take(&line, "Buffer: "))
            stats->instance = line;
        else
            found = tt_str_take(&line, "CPU: ") && tt_take_uint(&line, &cpu);
    }
    *stats = (tt_dat_stats){stats->instance, cpu < TT_MAX_CPUS ? (uint32_t)cpu : TT_MAX_CPUS};
    while (text->len && !tt_str_starts(*text, "CPU: ") && !tt_str_starts(*text, "Buffer: ")) {
        const tt_str line = tt_str_take_until(text, '\n');
        add_count(line, "entries: ", &stats->unread);
        add_count(line, "read events: ", &stats->read);
        add_count(line, "overrun: ", &stats->overwritten);
        add_count(line, "commit overrun: ", &stats->dropped);
        add_count(line, "dropped events: ", &stats->dropped);
    }
    return true;
}
