/* A page is a template from page/, with JSON in the script element that it keeps for data. */
#ifndef TT_REPORT_PAGE_H
#define TT_REPORT_PAGE_H

#include "base/json.h"
#include "base/map.h"

#include <tracetab/report.h>

/* Text is cut at one of these many bytes, which bounds the page's size. */
typedef enum {
    TT_PAGE_NAME = 80,
    TT_PAGE_SENTENCE = 300,
} tt_page_text_limit;

enum {
    TT_PAGE_TASKS = 300,   /* in a table of statistics */
    TT_PAGE_OCCUPANTS = 3, /* of a CPU that a thread waited for */
    TT_PAGE_NONE = -1,     /* in place of a name's number */
};

/* Each adds a member, or with a NULL key an element. */
void tt_page_text(tt_json *json, const char *key, tt_str text, tt_page_text_limit limit);
void tt_page_sentence(tt_json *json, const char *key, const char *text); /* none for NULL */
void tt_page_known(tt_json *json, const char *key, int64_t number);      /* null for TT_UNKNOWN */
void tt_page_quantity(tt_json *json, const char *key, double value, tt_unit unit); /* if finite */

/* A name that recurs is written as its number in a list, which comes last. */
void tt_page_name(tt_json *json, const char *key, tt_map *names, tt_str name);

/* Adds that list as the member "names", and frees the map. */
void tt_page_add_names(tt_json *json, tt_map *names);

/* A place in the data, to go back to if a part comes out too long. */
typedef struct {
    tt_json json;
    size_t len;
} tt_page_mark;

static inline tt_page_mark tt_page_here(const tt_json *json)
{
    return (tt_page_mark){*json, json->out->len};
}

/* Takes back all that was added since the mark if that is over room bytes, and says if it did. */
bool tt_page_undo_if_over(tt_json *json, tt_page_mark mark, size_t room);

/* A derived table, or NULL if its events were not selected or a user's class has its name. */
tt_status tt_page_table(tt_trace *trace, const char *name, const tt_table **table, tt_error *err);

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

/* Writes the template with the parts of the data in it, unless filling one ran out of memory. */
tt_status tt_page_write(tt_str template, tt_buffer *parts, size_t count, tt_page_target target,
                        tt_error *err);

#endif
