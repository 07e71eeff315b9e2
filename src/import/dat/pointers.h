/* The kernel's extensions of %p. Each function appends to out. */
#ifndef TT_IMPORT_DAT_POINTERS_H
#define TT_IMPORT_DAT_POINTERS_H

#include "import/dat/record.h"

typedef enum {
    TT_SYMBOL_NAME,        /* the bare name, as the function tracer prints it */
    TT_SYMBOL_WITH_MODULE, /* %ps */
    TT_SYMBOL_WITH_OFFSET, /* %pS */
} tt_symbol_style;

/* The text `before`, then a number such as 0x1f. */
void tt_dat_print_hex(tt_buffer *out, const char *before, uint64_t number);

/* An address that has no symbol is printed in hex. */
void tt_dat_print_symbol(tt_buffer *out, const tt_dat_kernel *kernel, uint64_t address,
                         tt_symbol_style style);

/* Two digits a byte, with a separator between them unless that is 0. */
void tt_dat_print_bytes(tt_buffer *out, tt_str bytes, char separator);

/* In groups of 32 bits, the highest first. */
void tt_dat_print_bitmask(tt_buffer *out, const tt_dat_kernel *kernel, tt_str bytes, size_t bits);

/* Network addresses, UUIDs, hex dumps and bitmaps. False for other kinds, or too few bytes. */
bool tt_dat_print_pointee(tt_buffer *out, const tt_dat_kernel *kernel,
                          const tt_conversion *conversion, tt_str bytes);

#endif
