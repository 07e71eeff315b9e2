/* The loop that turns rows into lines of CSV or JSON. */
#ifndef TT_EXPORT_ROW_PRINTER_H
#define TT_EXPORT_ROW_PRINTER_H

#include "export/cell.h"
#include "export/text_cache.h"
#include "table/table.h"

/*
 * A stretch of a line with one source. For a context or record it is all the text of columns
 * first to end. For a number it is the digits, and then `after` unless that is 0.
 */
typedef struct {
    tt_column_source source;
    char after;
    size_t first;
    size_t end;
} tt_piece;

typedef struct tt_row_printer tt_row_printer;

struct tt_row_printer {
    /* Appends a context's or record's piece. It may depend on nothing else in the row. */
    void (*spell)(const tt_row_printer *printer, const tt_piece *piece, const tt_row *row,
                  tt_buffer *out);
    const void *format; /* for spell */
    const tt_piece *pieces;
    uint32_t piece_count;
    uint32_t first_part; /* numbers the pieces in the cache; other pieces need other numbers */
    int64_t origin_ns;
    tt_buffer out;
    tt_buffer spans; /* scratch */
    tt_text_cache cache;
};

/* False when out of memory. */
bool tt_print_rows(tt_row_printer *printer, const tt_row *const *rows, size_t count);

tt_row_printer *tt_row_printer_new(const tt_allocator *alloc);

/* NULL is allowed. */
void tt_row_printer_free(tt_row_printer *printer);

#endif
