/* Vector scans. The portable one defines the answer, and none reads past the end. */
#ifndef TT_BASE_SCAN_H
#define TT_BASE_SCAN_H

#include "base/str.h"

#include <stdint.h>

typedef enum {
    TT_ISA_PORTABLE,
    TT_ISA_AVX2,
    TT_ISA_NEON,
} tt_isa;

/* The best that this CPU has. */
tt_isa tt_best_isa(void);

/* Writes the offset of each newline and returns their count. offsets holds text.len + 2. */
size_t tt_find_newlines(tt_isa isa, tt_str text, uint32_t *offsets);

#endif
