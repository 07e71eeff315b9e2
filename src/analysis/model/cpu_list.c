#include "analysis/model/cpu_list.h"

#include "base/number.h"

bool tt_parse_cpu_list(tt_str text, tt_cpu_set *set)
{
    *set = (tt_cpu_set){0};
    do {
        uint64_t first = 0;
        if (!tt_take_uint(&text, &first))
            return false;
        uint64_t last = first;
        if (tt_str_take(&text, "-") && !tt_take_uint(&text, &last))
            return false;
        if (last < first || last >= TT_MAX_CPUS)
            return false;
        for (uint64_t cpu = first; cpu <= last; cpu++)
            tt_cpu_set_add(set, (uint32_t)cpu);
    } while (tt_str_take(&text, ","));
    return text.len == 0;
}

void tt_buffer_add_cpu_list(tt_buffer *buffer, const tt_cpu_set *set)
{
    const char *separator = "";
    for (uint32_t cpu = 0; cpu < TT_MAX_CPUS; cpu++) {
        if (!tt_cpu_set_has(set, cpu))
            continue;
        const uint32_t first = cpu;
        while (cpu + 1 < TT_MAX_CPUS && tt_cpu_set_has(set, cpu + 1))
            cpu++;
        tt_buffer_printf(buffer, "%s%u", separator, first);
        if (cpu > first)
            tt_buffer_printf(buffer, "-%u", cpu);
        separator = ",";
    }
}
