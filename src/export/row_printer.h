/*
 * The loop that turns rows into lines of CSV or JSON, for tables and streams alike. A line is a few
 * pieces: a row's own numbers, and the text of its context and record. Rows share those, so their
 * text is cached by key, and only what is missing is formatted.
 */
#ifndef TT_EXPORT_ROW_PRINTER_H
#define TT_EXPORT_ROW_PRINTER_H

#include "base/buffer.h"
#include "table/table.h"

enum {
    TT_GROUP_ROWS = 128,
    TT_TEXT_SLOTS = 16384,
};

/* Columns first to end of a line, which have one source. A number gets a comma after it. */
typedef struct {
    tt_column_source source;
    size_t first;
    size_t end;
} tt_line_piece;

/* The rows that are printed together. Only what the pieces use need be filled. */
typedef struct {
    size_t count;
    int64_t ts_ns[TT_GROUP_ROWS];
    int64_t steps[TT_GROUP_ROWS];
    int64_t lines[TT_GROUP_ROWS];
    int64_t context_keys[TT_GROUP_ROWS];
    int64_t record_keys[TT_GROUP_ROWS];
} tt_row_group;

/* The rows of the group whose text is wanted for one piece. */
typedef struct {
    const tt_line_piece *piece;
    size_t count;
    uint8_t rows[TT_GROUP_ROWS];
    int64_t keys[TT_GROUP_ROWS];
    size_t ends[TT_GROUP_ROWS]; /* to be set to texts.len after each */
} tt_missing_texts;

/* A part of the printer's texts. */
typedef struct {
    uint32_t start;
    uint32_t len;
} tt_text_span;

typedef struct {
    uint64_t tag; /* the key and the piece, or 0 */
    tt_text_span span;
} tt_cached_text;

typedef struct tt_row_printer tt_row_printer;

struct tt_row_printer {
    /* Appends to texts. The last byte of a line, which is a comma, is made a newline later. */
    void (*format)(tt_row_printer *printer, tt_missing_texts *missing);
    const void *user;
    const tt_line_piece *pieces;
    size_t piece_count;
    int64_t origin_ns;
    bool caches; /* needs equal keys to have equal text in pieces with the same `first` */
    tt_row_group group;
    tt_buffer out;
    tt_buffer texts;
    tt_buffer cells; /* scratch, for format */
    tt_buffer spans;
    tt_cached_text slots[TT_TEXT_SLOTS];
};

/* NULL when out of memory. */
tt_row_printer *tt_row_printer_new(const tt_allocator *alloc);

/* NULL is allowed. */
void tt_row_printer_free(tt_row_printer *printer);

/* Appends the group's lines to out. False when out of memory. */
bool tt_print_group(tt_row_printer *printer);

#endif
