/* A line of CSV, for tables and streams alike. */
#ifndef TT_EXPORT_CSV_LINE_H
#define TT_EXPORT_CSV_LINE_H

#include "export/row_printer.h"

#include <tracetab/csv.h>

tt_status tt_read_csv_options(tt_csv_options *out, const tt_csv_options *options, tt_error *err);

/* Appends the tt_line_piece of a line with these tt_column. False when out of memory. */
bool tt_plan_csv_line(const tt_vector *columns, tt_vector *pieces, const tt_allocator *alloc);

void tt_add_csv_header(tt_buffer *out, const tt_vector *columns, const tt_csv_options *options);

/* Room for the missing rows' cells: those of the piece's first column, then of the next. */
tt_value *tt_missing_cells(tt_row_printer *printer, const tt_missing_texts *missing);

/* A printer's format, once those cells are filled. A table's texts are padded, as chunks are. */
void tt_format_csv_cells(tt_row_printer *printer, tt_missing_texts *missing,
                         const tt_csv_options *options, bool is_padded);

#endif
