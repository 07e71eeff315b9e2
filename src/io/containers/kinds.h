/* The reader of each container. */
#ifndef TT_IO_CONTAINERS_KINDS_H
#define TT_IO_CONTAINERS_KINDS_H

#include "io/container.h"
#include "io/containers/filter.h"

enum {
    TT_MAX_NESTING = 8,
    TT_MAX_WINDOW_MIB = 128, /* of past output that xz or zstd data may refer back to */
};

extern const tt_filter_kind tt_deflate_filter; /* gzip and zlib */
extern const tt_filter_kind tt_xz_filter;
extern const tt_filter_kind tt_zstd_filter;
extern const tt_filter_kind tt_zip_filter;
extern const tt_filter_kind tt_utf16_filter;
extern const tt_filter_kind tt_byte_order_mark_filter;
extern const tt_filter_kind tt_atrace_filter;
extern const tt_filter_kind tt_json_filter;
extern const tt_filter_kind tt_html_filter;

/* Decodes up to the next HTML tag. It only borrows its input, which goes on after that. */
extern const tt_filter_kind tt_base64_filter;

/* tt_open_containers() for a source that is inside depth others already. names may be NULL. */
tt_status tt_open_nested(tt_source **source, unsigned depth, tt_form *form, tt_buffer *names,
                         tt_error *err);

/* Whether a file that starts with these TT_SNIFF_WINDOW bytes is a trace, or a container. */
bool tt_may_hold_trace(tt_str start);

#endif
