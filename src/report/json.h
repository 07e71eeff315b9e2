/* The page's data is JSON inside a script element. Start from an open object or array. */
#ifndef TT_REPORT_JSON_H
#define TT_REPORT_JSON_H

#include "base/buffer.h"

/* Text is cut at one of these many bytes, which bounds the page's size. */
typedef enum {
    TT_PAGE_NAME = 80,
    TT_PAGE_SENTENCE = 300,
} tt_page_text_limit;

/* Each adds a member, or with a NULL key an element, after any comma that is due. */
void tt_page_int(tt_buffer *json, const char *key, int64_t number);
void tt_page_text(tt_buffer *json, const char *key, tt_str text, tt_page_text_limit limit);
void tt_page_sentence(tt_buffer *json, const char *key, const char *text); /* none for NULL */
void tt_page_open(tt_buffer *json, const char *key, char bracket);

static inline void tt_page_close(tt_buffer *json, char bracket)
{
    tt_buffer_add_char(json, bracket);
}

/* How many of count rows a table of at most limit shows. */
static inline size_t tt_page_rows(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

#endif
