/* A print format as layouts for the matcher. */
#ifndef TT_CLASSES_FORMAT_LAYOUTS_H
#define TT_CLASSES_FORMAT_LAYOUTS_H

#include "kernel/format.h"

/* Appends the source of each layout to try, as a tt_str in the arena, to sources. */
tt_status tt_format_layouts(tt_arena *arena, const tt_format *format, tt_vector *sources,
                            tt_error *err);

#endif
