/* Dense numbers for the names of tasks, zones and slices. */
#ifndef TT_ANALYSIS_NAMES_H
#define TT_ANALYSIS_NAMES_H

#include "base/map.h"

/*
 * Adds a name as a metric's key spells it, and returns its number or TT_MAP_NONE. A key is valid
 * UTF-8 with no NUL, so that it survives a file, and is never blank, which means the whole trace.
 */
size_t tt_add_name(tt_map *names, tt_str name);

#endif
