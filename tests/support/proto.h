/* Protobuf for tests, from a short notation. */
#ifndef TT_TESTS_PROTO_H
#define TT_TESTS_PROTO_H

#include "support/support.h"

/*
 * Each field is its number, then `:-3` for a varint, `:1.5` for a double, `'text'`, `{fields}`
 * for a message, or `[1 2 3]` for packed varints.
 */
blob proto(const char *notation);

/* The same, with a Perfetto packet on each line. */
blob packets(const char *lines);

/* Free the result with tt_trace_free(). */
tt_trace *load_packets(const char *lines);

/* A length-delimited field. */
void append_field(blob *message, unsigned number, blob body);

/* A trace's notes, as lines of "COUNT WHAT". */
char *notes_text(const tt_trace *trace);

#endif
