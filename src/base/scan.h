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

typedef struct {
    size_t newlines;
    bool has_nul_or_escape; /* which few traces have, and which need a closer look */
} tt_line_scan;

/* Writes the offset of each newline from start on. offsets holds text.len - start + 2. */
tt_line_scan tt_scan_lines(tt_isa isa, tt_str text, size_t start, uint32_t *offsets);

/*
 * Marks a static function with a hot loop; GCC would export any other. It is compiled a second time
 * for x86-64 CPUs with AVX2 and BMI2, and the loader picks one. Sanitizers cannot run that early,
 * so their builds have only the plain one.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 &&          \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define TT_HOT_LOOP __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define TT_HOT_LOOP
#endif

#endif
