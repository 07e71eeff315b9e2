/* Dense numbers for the names of tasks, zones and slices. */
#ifndef TT_ANALYSIS_NAMES_H
#define TT_ANALYSIS_NAMES_H

#include "base/map.h"

/*
 * Adds a name as a metric's key spells it, and returns its number or TT_MAP_NONE. A key is valid
 * UTF-8 with no NUL, so that it survives a file, and is never blank, which means the whole trace.
 */
size_t tt_add_name(tt_map *names, tt_str name);

/* Adds a name to a buffer of them, for tt_fail_near(). */
void tt_add_candidate(tt_buffer *candidates, tt_str name);

/* TT_ERR_NOT_FOUND, as in `no task "adio"; did you mean "audio"?`. Frees the candidates. */
tt_status tt_fail_near(tt_buffer *candidates, const char *what, const char *wanted, tt_error *err);

#endif
