#include "base/suggest.h"

#include <stdint.h>
#include <stdio.h>

enum {
    LONGEST_NAME = 96
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t edit_distance(tt_str a, tt_str b)
{
    if (a.len > LONGEST_NAME || b.len > LONGEST_NAME)
        return SIZE_MAX;
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= b.len; j++)
        row[j] = j;
    for (size_t i = 0; i < a.len; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.len; j++) {
            const size_t replaced = diagonal + ((a.ptr[i] | 0x20) != (b.ptr[j] | 0x20));
            diagonal = row[j + 1];
            row[j + 1] = smaller(replaced, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return row[b.len];
}

void tt_suggester_offer(tt_suggester *suggester, const char *name)
{
    const tt_str wanted = suggester->wanted;
    const size_t distance = edit_distance(wanted, tt_str_of(name));
    const bool contains = wanted.len >= 3 && memmem(name, strlen(name), wanted.ptr, wanted.len);
    if (distance > 1 + wanted.len / 4 && !contains)
        return;

    size_t at = 0;
    for (; at < TT_SUGGESTIONS && suggester->names[at]; at++) {
        if (strcmp(suggester->names[at], name) == 0)
            return;
        if (suggester->distances[at] > distance)
            break;
    }
    if (at == TT_SUGGESTIONS)
        return;
    for (size_t i = TT_SUGGESTIONS - 1; i > at; i--) {
        suggester->names[i] = suggester->names[i - 1];
        suggester->distances[i] = suggester->distances[i - 1];
    }
    suggester->names[at] = name;
    suggester->distances[at] = distance;
}

const char *tt_suggestion(tt_suggester *suggester)
{
    char *const text = suggester->text;
    text[0] = '\0';
    for (size_t i = 0; i < TT_SUGGESTIONS && suggester->names[i]; i++) {
        const bool last = i + 1 == TT_SUGGESTIONS || !suggester->names[i + 1];
        const size_t used = strlen(text);
        (void)snprintf(text + used, sizeof suggester->text - used, "%s \"%.64s\"%s",
                       i ? " or" : "; did you mean", suggester->names[i], last ? "?" : "");
    }
    return text;
}
