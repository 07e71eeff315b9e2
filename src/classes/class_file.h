/* The text of class files, which docs/classes.md describes. */
#ifndef TT_CLASSES_CLASS_FILE_H
#define TT_CLASSES_CLASS_FILE_H

#include "classes/registry.h"

#define TT_CLASS_FILE_HEADING "tracetab classes"

enum {
    TT_CLASS_FILE_VERSION = 1,
    TT_MAX_CLASS_FILE = 16 << 20,
    TT_MAX_CLASS_LAYOUTS = 256,
};

/* Adds each class in turn, up to the first error. Messages call the file `name`. */
tt_status tt_read_class_file(tt_registry *registry, tt_str text, const char *name, tt_error *err);

/* Appends a name or a layout as a class file spells it: printable ASCII on one line. */
void tt_buffer_add_escaped(tt_buffer *buffer, tt_str text);

#endif
