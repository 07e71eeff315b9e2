/* Colour codes that grep, dmesg or a terminal added to a trace's lines. */
#ifndef TT_IMPORT_FTRACE_COLOURS_H
#define TT_IMPORT_FTRACE_COLOURS_H

#include "base/buffer.h"

/* Copies text without its colour codes, and returns the copy's end. out may be text's start. */
char *tt_copy_uncoloured(char *out, tt_str text);

/* Removes them from the lines of text, but not those that a task's name or a payload holds. */
void tt_remove_added_colours(tt_buffer *text);

#endif
