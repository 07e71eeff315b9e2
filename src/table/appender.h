/*
 * One thread's way to add entries to dictionaries. Each shape has an open page, which takes the
 * cells as numbers while they are still in the CPU's cache, and is sealed when it is full.
 */
#ifndef TT_TABLE_APPENDER_H
#define TT_TABLE_APPENDER_H

#include "table/dictionary.h"
#include "table/encoder.h"

typedef struct tt_open_page {
    struct tt_open_page *next; /* of the same appender */
    tt_dictionary *dictionary;
    tt_shape *shape;
    uint64_t first_key;
    uint32_t count;
    uint32_t capacity;
    size_t columns;   /* the shape's slots, then the payload if it keeps one */
    int64_t *numbers; /* entry after entry */
    uint8_t *forms;
} tt_open_page;

/* Start from zeroes. */
typedef struct {
    bool texts_last; /* as in tt_string_pool; set it before the first entry */
    tt_store store;  /* for the open pages */
    tt_arena arena;
    tt_open_page *open_pages;
    tt_string_pool *strings; /* these two, and the store, are made with the first page */
    tt_encoder *encoder;
} tt_appender;

void tt_appender_free(tt_appender *appender);

/* Gives the shape an open page with room for an entry. */
tt_status tt_appender_make_room(tt_appender *appender, tt_dictionary *dictionary, tt_shape *shape,
                                tt_error *err);

/* Adds an entry with a copy of a cell for each slot, and of the payload if the shape keeps one. */
static inline tt_status tt_append(tt_appender *appender, tt_dictionary *dictionary, tt_shape *shape,
                                  const tt_value *cells, tt_str payload, uint64_t *key,
                                  tt_error *err)
{
    if (!shape->open_page || shape->open_page->count == shape->open_page->capacity) {
        const tt_status status = tt_appender_make_room(appender, dictionary, shape, err);
        if (status != TT_OK)
            return status;
    }
    tt_open_page *page = shape->open_page;
    tt_string_pool *strings = appender->strings;
    const size_t slots = shape->count;
    int64_t *numbers = page->numbers + page->count * page->columns;
    uint8_t *forms = page->forms + page->count * page->columns;
    *key = page->first_key + page->count++;
    for (size_t i = 0; i < slots; i++) {
        numbers[i] = tt_value_has_text(cells[i]) ? tt_string_number(strings, tt_value_str(cells[i]))
                                                 : cells[i].i;
        forms[i] = tt_form_of(&cells[i]);
    }
    if (shape->keeps_payload) {
        numbers[slots] = tt_string_pool_add(strings, payload);
        forms[slots] = TT_TEXT;
    }
    return TT_OK;
}

/* Whether the open pages or their texts take so much memory that they should be sealed. */
static inline bool tt_appender_is_full(const tt_appender *appender)
{
    enum {
        MOST_PAGE_BYTES = 4 << 20,
        MOST_TEXT_BYTES = 384 << 10,
    };
    const tt_string_pool *strings = appender->strings;
    return strings && (appender->store.taken > MOST_PAGE_BYTES ||
                       strings->bytes.len + strings->places.len > MOST_TEXT_BYTES);
}

/* Seals every open page, full or not. */
tt_status tt_appender_seal(tt_appender *appender, tt_error *err);

/* Seals, then lets the shape's next entries fill a page that was reserved, or replace one. */
tt_status tt_appender_open_at(tt_appender *appender, tt_dictionary *dictionary, tt_shape *shape,
                              uint64_t first_key, tt_error *err);

#endif
