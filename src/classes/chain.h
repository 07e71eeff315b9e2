/* Finding an event's name and payload in its text, as in "print: tracing_mark_write: B|1|a". */
#ifndef TT_CLASSES_CHAIN_H
#define TT_CLASSES_CHAIN_H

#include "classes/registry.h"

typedef struct {
    tt_str word;    /* in the text, in `composed`, or a constant */
    tt_str payload; /* in the text */
    char composed[80];
} tt_route;

void tt_route_event(const tt_registry *registry, tt_str text, tt_route *route);

/* The same where the first word is known, and rest is what follows its colon. */
void tt_route_named_event(const tt_registry *registry, tt_str word, tt_str rest, tt_route *route);

#endif
