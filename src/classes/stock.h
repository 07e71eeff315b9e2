/*
 * What inference cannot know about the mainline kernel's other events: which values are hex with
 * no 0x, and which first words are names rather than keys. These stand in for format files when
 * text comes without any. They are not classes: nothing is registered, and a row is read only when
 * its event turns up.
 */
#ifndef TT_CLASSES_STOCK_H
#define TT_CLASSES_STOCK_H

#include "base/str.h"

/* Either a layout, or `start` and `hex`. */
typedef struct {
    const char *event; /* a last * stands for any ending */
    const char *layout;
    const char *start; /* how the printed payload starts; may be empty, if not with a key and = */
    const char *hex;   /* the inferred columns that are hex, between blanks */
} tt_stock_event;

/* The first row for this event, or NULL. */
const tt_stock_event *tt_find_stock_event(tt_str word);

/*
 * Whether the payload is in the row's spelling. The raw one, of `trace-cmd report -R` or the
 * `fields` option, has the same numbers in decimal.
 */
bool tt_stock_event_applies(const tt_stock_event *stock, tt_str payload);

bool tt_stock_column_is_hex(const tt_stock_event *stock, tt_str column);

#endif
