/* Loading a trace as the shared options ask. Each call prints its own messages. */
#ifndef TT_CLI_LOAD_H
#define TT_CLI_LOAD_H

#include "options.h"

#include <tracetab/health.h>
#include <tracetab/parser.h>

/* A parser with the shared options applied, or NULL. */
tt_parser *open_parser(const invocation *call);

/* The steps of open_parser(). The second prints nothing, and any thread may call it. */
bool read_options(const invocation *call, tt_options *chosen);
tt_status apply_options(const invocation *call, tt_parser *parser, tt_error *err);

/*
 * Reads path, or standard input for "-", and frees the parser, which may be NULL. Warns of loss
 * and damage, and under --strict gives NULL for them, as it does for any failure.
 */
tt_trace *read_trace(const invocation *call, tt_parser *parser, const char *path);

/* Both of the above. */
tt_trace *load_trace(const invocation *call, const char *path);

/* Prints the trace's notes from number first on, as after building a derived table. */
void warn_of_notes(const tt_trace *trace, const char *path, size_t first);

/* The steps of read_trace(). The first prints nothing; the second warns, and applies --strict. */
tt_status read_input(tt_parser *parser, const char *path, tt_trace **trace, tt_error *err);
bool accept_trace(const invocation *call, tt_trace *trace, const char *path);

/* What to add to a fault's text, such as the option that mends it, or "". */
const char *remedy_for(tt_fault_kind kind);

/* What messages call a path. */
const char *input_name(const char *path);

#endif
