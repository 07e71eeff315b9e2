#include "analysis/names.h"

#include "base/text.h"

size_t tt_add_name(tt_map *names, tt_str name)
{
    const size_t known = tt_map_find(names, name);
    if (known != TT_MAP_NONE)
        return known;
    if (!tt_str_trim(name).len)
        return tt_map_add(names, tt_str_of("(unnamed)"));
    if (tt_is_utf8(name) && !memchr(name.ptr, '\0', name.len))
        return tt_map_add(names, name);

    tt_buffer key = {.alloc = names->alloc};
    tt_buffer_add_utf8(&key, name);
    for (size_t i = 0; i < key.len; i++)
        if (key.data[i] == '\0')
            key.data[i] = '?';
    const size_t number = key.failed ? TT_MAP_NONE : tt_map_add(names, tt_buffer_str(&key));
    tt_buffer_free(&key);
    return number;
}
