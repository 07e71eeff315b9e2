/* Finding the names nearest to a misspelt one. */
#ifndef TT_BASE_SUGGEST_H
#define TT_BASE_SUGGEST_H

#include "base/str.h"

enum {
    TT_SUGGESTIONS = 3
};

/* Start from {.wanted = name}. */
typedef struct {
    tt_str wanted;
    const char *names[TT_SUGGESTIONS];
    size_t distances[TT_SUGGESTIONS];
    char text[256];
} tt_suggester;

/* Borrows name until tt_suggestion() has been called. */
void tt_suggester_offer(tt_suggester *suggester, const char *name);

/* The end of a message: `; did you mean "a" or "b"?`, or nothing. */
const char *tt_suggestion(tt_suggester *suggester);

#endif
