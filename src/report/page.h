/* A page is a template from page/, with JSON in the script element that it keeps for data. */
#ifndef TT_REPORT_PAGE_H
#define TT_REPORT_PAGE_H

#include "base/json.h"

#include <tracetab/report.h>

/* Text is cut at one of these many bytes, which bounds the page's size. */
typedef enum {
    TT_PAGE_NAME = 80,
    TT_PAGE_SENTENCE = 300,
} tt_page_text_limit;

/* Each adds a member, or with a NULL key an element. */
void tt_page_text(tt_json *json, const char *key, tt_str text, tt_page_text_limit limit);
void tt_page_sentence(tt_json *json, const char *key, const char *text); /* none for NULL */

/* How many of count rows a table of at most limit shows. */
static inline size_t tt_page_rows(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

/* Where a page goes: one of the two is set. */
typedef struct {
    const char *path;
    const tt_sink *sink;
} tt_page_target;

static inline bool tt_page_has_target(tt_page_target target)
{
    return target.path || (target.sink && target.sink->write);
}

tt_status tt_page_read_options(tt_report_options *out, const tt_report_options *options,
                               tt_error *err);

/* Writes the template with the data in it, or reports that making the data ran out of memory. */
tt_status tt_page_write(tt_str template, tt_buffer *data, tt_page_target target, tt_error *err);

#endif
