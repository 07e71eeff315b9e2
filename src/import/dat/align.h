/*
 * Lining a class's layout up with a print format, to learn which conversions make each column:
 *
 *     format    dev %d,%d     ino %lu
 *     layout    dev {dev:dev} ino {inode:int}
 *
 * It follows the rules by which the layout would match the printed text.
 */
#ifndef TT_IMPORT_DAT_ALIGN_H
#define TT_IMPORT_DAT_ALIGN_H

#include "fields/layout.h"
#include "kernel/format.h"

/* A character of a print format's literals, or one of its conversions. */
typedef struct {
    const char *character; /* NULL for a conversion */
    const tt_piece *piece;
} tt_print_item;

typedef struct {
    const tt_print_item *begin;
    const tt_print_item *end;
} tt_print_span;

/* Lists the format's items in a vector, less the blanks and newlines around them all. */
bool tt_list_print_items(const tt_format *format, tt_vector *items, const tt_allocator *alloc);

/*
 * Sets a span for each of the layout's fields if it fits. With rest, the layout need only fit up to
 * a blank, and *rest is what follows.
 */
bool tt_align_layout(const tt_layout *layout, tt_print_span format, tt_print_span *spans,
                     tt_print_span *rest);

/* Takes " key=%d". *piece is the conversion. */
bool tt_take_print_pair(tt_print_span *rest, tt_str *key, const tt_piece **piece);

#endif
