/* The `field:` lines of a format file. */
#ifndef TT_KERNEL_DECLARATIONS_H
#define TT_KERNEL_DECLARATIONS_H

#include "kernel/format.h"

/* Sets the format's fields and common fields, given its long_size. Other lines are ignored. */
tt_status tt_parse_declarations(tt_arena *arena, tt_str lines, tt_format *format, tt_error *err);

#endif
