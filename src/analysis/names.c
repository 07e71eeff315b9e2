#include "analysis/names.h"

#include "base/error.h"
#include "base/suggest.h"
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

void tt_add_candidate(tt_buffer *candidates, tt_str name)
{
    tt_buffer_add(candidates, name);
    tt_buffer_add_char(candidates, '\0');
}

tt_status tt_fail_near(tt_buffer *candidates, const char *what, const char *wanted, tt_error *err)
{
    tt_suggester near = {.wanted = tt_str_of(wanted)};
    for (size_t at = 0; !candidates->failed && at < candidates->len;) {
        const char *name = candidates->data + at;
        bool offered = !name[0] || strcmp(name, wanted) == 0;
        for (size_t i = 0; i < TT_SUGGESTIONS && near.names[i]; i++)
            offered |= strcmp(name, near.names[i]) == 0;
        if (!offered)
            tt_suggester_offer(&near, name);
        at += strlen(name) + 1;
    }
    const tt_status status = candidates->failed ? tt_fail_memory(err)
                                                : tt_fail(err, TT_ERR_NOT_FOUND, "%s \"%.80s\"%s",
                                                          what, wanted, tt_suggestion(&near));
    tt_buffer_free(candidates);
    return status;
}
