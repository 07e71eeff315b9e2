/* A parser from the inside. It ties the inputs, the classes and the analyses together. */
#ifndef TT_API_PARSER_H
#define TT_API_PARSER_H

#include "import/reader.h"
#include "import/stream.h"
#include "io/feed.h"

/* How a table was asked for. */
typedef enum {
    TT_REQUEST_SELECT,
    TT_REQUEST_EVENT,
    TT_REQUEST_NEED,
    TT_REQUEST_KINDS,
} tt_request;

struct tt_parser {
    tt_options options; /* its own, since the trace may be freed first */
    const tt_allocator *alloc;
    tt_registry registry;
    tt_trace *trace;                   /* NULL once it has been handed over */
    tt_map requests[TT_REQUEST_KINDS]; /* names as they were given */
    tt_map selected;                   /* the names of tables, once reading has begun */
    unsigned scopes;                   /* a bit for each tt_scope */
    tt_interrupt interrupt;
    tt_stream *stream;
    tt_feed *feed;
    const char *input_name; /* NULL until reading begins */
    bool is_perfetto;
    bool was_empty;
    tt_error failure; /* after one, the parser can only be freed */
};

/* An error once reading has begun. */
tt_status tt_parser_expect_unread(const tt_parser *parser, tt_error *err);

/* Gives the trace a table for each class. */
tt_status tt_declare_classes(const tt_registry *registry, tt_trace *trace, tt_error *err);

/* Tells the registry which payloads to parse, as reading begins. */
tt_status tt_settle_selection(tt_parser *parser, tt_error *err);

/* Gives each derived table its place in the trace, and each table its `listing`. */
tt_status tt_choose_tables(const tt_parser *parser, tt_error *err);

/* Applies the window, builds the derived tables that are listed, and fills trace->listed. */
tt_status tt_list_in_window(tt_trace *trace, tt_error *err);

/* An error if what was read is empty, is no trace, or was printed in a form that loses events. */
tt_status tt_judge_input(const tt_parser *parser, tt_error *err);

#endif
