/* The kernel's format files as a source of layouts. */
#ifndef TT_CLASSES_FORMATS_H
#define TT_CLASSES_FORMATS_H

#include "base/store.h"

typedef struct tt_formats tt_formats;

/* alloc is borrowed. */
tt_status tt_formats_new(const tt_allocator *alloc, tt_formats **formats, tt_error *err);

/* Copies one format file, or several end to end, and adds how many there were to *count. */
tt_status tt_formats_add(tt_formats *formats, tt_str text, size_t *count, tt_error *err);

/*
 * The source text of the layouts to try for an event, in order; none if it has no usable format.
 * A format is compiled when it is first asked for. Thread-safe. The result is the formats' own.
 */
tt_status tt_formats_layouts(tt_formats *formats, tt_str event, const tt_str **layouts,
                             size_t *count, tt_error *err);

/* NULL is allowed. */
void tt_formats_free(tt_formats *formats);

#endif
