/* One page of a ring buffer. */
#ifndef TT_IMPORT_DAT_PAGE_H
#define TT_IMPORT_DAT_PAGE_H

#include "import/dat/events.h"

struct kbuffer;

/* NULL when out of memory. Free it with kbuffer_free(). */
struct kbuffer *tt_dat_page_parser(const tt_dat *dat);

/*
 * Adds the page's events, up to any damage, which is TT_ERR_DAMAGED. size is less than a page's if
 * the file is cut. Eight more bytes must be readable.
 */
tt_status tt_dat_read_page(tt_dat_events *events, struct kbuffer *parser, char *page, size_t size,
                           tt_error *err);

#endif
