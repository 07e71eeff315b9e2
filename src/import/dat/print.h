/* Printing a record's values as the kernel would. Each function appends to out. */
#ifndef TT_IMPORT_DAT_PRINT_H
#define TT_IMPORT_DAT_PRINT_H

#include "import/dat/record.h"

/* The conversion, without the literal before it. False if only the kernel could work it out. */
bool tt_dat_print_piece(tt_buffer *out, const tt_dat_record *record, const tt_piece *piece);

/* A trace_printk() format, with the arguments as the kernel packs them. */
void tt_dat_print_packed(tt_buffer *out, const tt_dat_kernel *kernel, tt_str format,
                         tt_str arguments);

#endif
