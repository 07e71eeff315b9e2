/* The `field:` lines of a format file. */
#ifndef TT_CLASSES_FORMAT_DECLARATIONS_H
#define TT_CLASSES_FORMAT_DECLARATIONS_H

#include "classes/format/format.h"

/* Sets the format's fields and common fields, given its long_size. Other lines are ignored. */
tt_status tt_parse_declarations(tt_arena *arena, tt_str lines, tt_format *format, tt_error *err);

#endif
