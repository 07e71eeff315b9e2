/* Streams of JSON Lines and of CSV. */
#ifndef TT_EXPORT_STREAM_TEXT_H
#define TT_EXPORT_STREAM_TEXT_H

#include "base/output.h"
#include "export/csv_line.h"
#include "import/stream.h"

typedef struct {
    tt_stream stream;
    tt_output output;
    void (*format)(tt_row_printer *printer, tt_missing_texts *missing);
    const tt_line_piece *pieces;
    size_t piece_count;

    /* For CSV. */
    tt_csv_options options;
    const tt_class *event_class;
    tt_vector columns; /* tt_column; fields are found by name, since no table has them yet */
    tt_vector own_pieces;
} tt_text_stream;

/* What a text stream's printer has as its `user`. */
typedef struct {
    const tt_text_stream *stream;
    const tt_row *rows; /* of the group */
} tt_streamed_group;

tt_text_stream tt_json_stream(tt_output output);

/* The caller then sets its options. */
tt_text_stream tt_csv_stream(tt_output output);

/* The `take` of both. */
tt_status tt_print_streamed_rows(tt_stream *stream, const tt_stream_rows *rows, tt_error *err);

#endif
