/* What streams of JSON and of CSV share. */
#ifndef TT_API_STREAM_TEXT_H
#define TT_API_STREAM_TEXT_H

#include "api/parser.h"
#include "export/row_printer.h"

#include <tracetab/stream.h>

/* A kind of text stream has this as its first member. */
typedef struct {
    tt_stream stream;
    tt_row_printer *printer;
    int fd;
} tt_text_stream;

/* As tt_parser_new_stream(). The caller then sets the printer's pieces. */
tt_status tt_parser_new_text_stream(tt_parser *parser, size_t size, int fd, tt_error *err);

/* The stream's take and release, for a kind that adds to them. */
tt_status tt_text_stream_take(tt_stream *stream, const tt_row *const *rows, size_t count,
                              tt_error *err);
void tt_text_stream_release(tt_stream *stream);

#endif
