/* A parser from the inside. It ties the inputs, the classes and the analyses together. */
#ifndef TT_API_PARSER_H
#define TT_API_PARSER_H

#include "import/reader.h"
#include "import/stream.h"
#include "io/feed.h"

struct tt_parser {
    tt_options options; /* its own, since the trace may be freed first */
    const tt_allocator *alloc;
    tt_registry registry;
    tt_trace *trace; /* NULL once it has been handed over */
    tt_map selected; /* the names of tables */
    unsigned scopes; /* a bit for each tt_scope */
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

/* Fills trace->listed as the selection says, building the derived tables in it. */
tt_status tt_list_tables(const tt_parser *parser, tt_error *err);

/* An error if what was read is empty, is no trace, or was printed in a form that loses events. */
tt_status tt_judge_input(const tt_parser *parser, tt_error *err);

/* Sets the parser's stream to a zeroed one of this size. */
tt_status tt_parser_new_stream(tt_parser *parser, size_t size, tt_error *err);

#endif
