/** Event classes: the registered ones, and your own. Register them before reading. */
#ifndef TRACETAB_CLASSES_H
#define TRACETAB_CLASSES_H

#include <tracetab/parser.h>

/** What makes an event a table. The strings are copied when a class is added. */
typedef struct {
    size_t size;      /**< sizeof(tt_class_spec) */
    const char *name; /**< The table's name. */
    const char *word; /**< The event's name in a trace; NULL if it is the same. */
    tt_scope scope;
    /** Tried in order, such as "id={id:int} owner={owner}". With none, fields are inferred. */
    const char *const *layouts;
    size_t layout_count;
    const char *pattern; /**< Or a PCRE2 pattern, whose named groups are the columns. */
} tt_class_spec;

/** @return TT_ERR_ARGUMENT if a layout or pattern is wrong, or the name or word is taken. */
TT_API tt_status tt_parser_add_class(tt_parser *parser, const tt_class_spec *spec, tt_error *err);

/** Add every class and signal in a class file. An error gives the line and column. */
TT_API tt_status tt_parser_load_classes(tt_parser *parser, const char *path, tt_error *err);

/**
 * Split events that have no class by the kernel's own format files.
 *
 * @param path  A tracefs `events` folder, one `format` file, a tar of them, or a trace.dat.
 */
TT_API tt_status tt_parser_load_formats(tt_parser *parser, const char *path, tt_error *err);

TT_API size_t tt_parser_class_count(const tt_parser *parser);

/** The result lives as long as the parser, and its `word` is never NULL. NULL past the end. */
TT_API const tt_class_spec *tt_parser_class_at(const tt_parser *parser, size_t index);

/** Write the layouts learned from a trace's unregistered events, as a class file. */
TT_API tt_status tt_write_classes(const tt_trace *trace, int fd, tt_error *err);

/** The same to a sink. */
TT_API tt_status tt_write_classes_to(const tt_trace *trace, const tt_sink *sink, tt_error *err);

#endif
