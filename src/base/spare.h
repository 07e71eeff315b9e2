/*
 * Spare memory: one stretch of huge pages for the process, lent out and taken back. It is for large
 * buffers that the caller frees, such as Arrow's. The kernel clears each new page, which is slow,
 * while one that has been lent before needs no clearing.
 */
#ifndef TT_BASE_SPARE_H
#define TT_BASE_SPARE_H

#include <stddef.h>

enum {
    TT_SPARE_BYTES = 64 << 20,
    TT_SPARE_UNIT = 16 << 10, /* each len below is a multiple of this */
};

/* While nobody holds it, a page with nothing lent goes back to the system. All is thread-safe. */
void tt_spare_hold(void);
void tt_spare_let_go(void);

/* For a holder. The memory is not zeroed. NULL if there is no room. */
char *tt_spare_borrow(size_t len);

/* A loan may come back in parts, and after its borrower has let go. */
void tt_spare_return(const char *start, size_t len);

#endif
