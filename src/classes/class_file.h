/* The text of class files, which docs/classes.md describes. */
#ifndef TT_CLASSES_CLASS_FILE_H
#define TT_CLASSES_CLASS_FILE_H

#include "classes/registry.h"
#include "table/trace.h"

#define TT_CLASS_FILE_HEADING "tracetab classes"

enum {
    TT_CLASS_FILE_VERSION = 1,
    TT_MAX_CLASS_FILE = 16 << 20,
    TT_MAX_CLASS_LAYOUTS = 256,
    TT_MAX_SIGNAL_RULES = 1024,
    TT_MAX_FILTER_VALUES = 16,
};

typedef enum {
    TT_KEYED_BY_NOTHING,
    TT_KEYED_BY_FIELD,
    TT_KEYED_BY_CPU,
    TT_KEYED_BY_TASK,
} tt_keyed_by;

/* How a field may compare with a filter's value. `<=` is two of them. */
enum {
    TT_PASS_BELOW = 1,
    TT_PASS_EQUAL = 2,
    TT_PASS_ABOVE = 4,
    TT_PASS_UNEQUAL = TT_PASS_BELOW | TT_PASS_ABOVE,
};

/* A field that is missing has the text "". */
typedef struct {
    const char *field; /* NULL lets every event pass */
    unsigned passes;
    const char *values[TT_MAX_FILTER_VALUES]; /* equal to any counts as equal */
} tt_signal_filter;

/* How an event's fields become a signal: a value that holds until the next with the same key. */
typedef struct {
    const char *name;
    const char *event; /* a table's name or unique word, or the word that starts a marker */
    const char *key;   /* a field, or NULL */
    const char *value; /* a field */
    const tt_signal_filter *filter; /* or NULL */
    tt_keyed_by keyed_by;
} tt_signal_rule;

/* The rules that class files gave. */
const tt_signal_rule *tt_user_signals(const tt_trace *trace, size_t *count);

/* Adds classes to the registry and signals to the trace, up to the first error in the file `name`.
 */
tt_status tt_read_class_file(tt_registry *registry, tt_trace *trace, tt_str text, const char *name,
                             tt_error *err);

/* Appends a name or a layout as a class file spells it: printable ASCII on one line. */
void tt_buffer_add_escaped(tt_buffer *buffer, tt_str text);

#endif
