#include "classes/formats.h"

#include "base/error.h"
#include "base/map.h"
#include "classes/format_layouts.h"

enum {
    MAX_NAMESAKES = 8 /* events of different systems may share a name */
};

typedef struct {
    tt_str texts[MAX_NAMESAKES];
    size_t text_count;
    size_t compiled_count;
    tt_vector layouts; /* tt_str */
} event_formats;

struct tt_formats {
    const tt_allocator *alloc;
    pthread_mutex_t lock;
    tt_store store;
    tt_arena arena;
    tt_map names;
    tt_vector events; /* event_formats, numbered as in names */
};

tt_status tt_formats_new(const tt_allocator *alloc, tt_formats **formats, tt_error *err)
{
    tt_formats *made = tt_alloc_zeroed(alloc, 1, sizeof *made);
    if (!made)
        return tt_fail_memory(err);
    made->alloc = made->names.alloc = alloc;
    pthread_mutex_init(&made->lock, NULL);
    tt_store_init(&made->store, alloc);
    made->arena.store = &made->store;
    *formats = made;
    return TT_OK;
}

static tt_status add_one(tt_formats *formats, tt_str name, tt_str text, tt_error *err)
{
    if (!tt_vector_extend(&formats->events, formats->alloc, sizeof(event_formats),
                          formats->names.count + 1))
        return tt_fail_memory(err);
    const size_t number = tt_map_add(&formats->names, name);
    if (number == TT_MAP_NONE)
        return tt_fail_memory(err);
    event_formats *event = (event_formats *)formats->events.items + number;
    if (event->text_count == MAX_NAMESAKES)
        return TT_OK;
    char *copy = tt_arena_take(&formats->arena, text.len);
    if (!copy)
        return tt_fail_memory(err);

    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        copy[len] = text.ptr[i];
        len += text.ptr[i] != '\r';
    }
    event->texts[event->text_count++] = (tt_str){copy, len};
    return TT_OK;
}

tt_status tt_formats_add(tt_formats *formats, tt_str text, size_t *count, tt_error *err)
{
    tt_str_take(&text, "\xef\xbb\xbf");
    tt_status status = TT_OK;
    while (text.len && status == TT_OK) {
        const char *next = tt_str_find(text, "\nname: ");
        const tt_str one = next ? tt_str_span(text.ptr, next + 1) : text;
        text = tt_str_from(text, one.len);
        tt_str name;
        uint64_t id = 0;
        if (tt_format_identify(one, &name, &id)) {
            status = add_one(formats, name, one, err);
            ++*count;
        }
    }
    return status;
}

static tt_status compile(tt_formats *formats, event_formats *event, tt_error *err)
{
    for (; event->compiled_count < event->text_count; event->compiled_count++) {
        /* The size of a long makes no difference to a layout. */
        tt_format format;
        tt_status status =
            tt_format_parse(&formats->arena, event->texts[event->compiled_count], 8, &format, err);
        if (status == TT_OK)
            status = tt_format_layouts(&formats->arena, &format, &event->layouts, err);
        if (status != TT_OK && status != TT_ERR_FORMAT)
            return status;
    }
    return TT_OK;
}

tt_status tt_formats_layouts(tt_formats *formats, tt_str event, const tt_str **layouts,
                             size_t *count, tt_error *err)
{
    *layouts = NULL;
    *count = 0;
    const size_t number = tt_map_find(&formats->names, event);
    if (number == TT_MAP_NONE)
        return TT_OK;
    event_formats *found = (event_formats *)formats->events.items + number;
    pthread_mutex_lock(&formats->lock);
    const tt_status status = compile(formats, found, err);
    if (status == TT_OK) {
        *layouts = found->layouts.items;
        *count = found->layouts.count;
    }
    pthread_mutex_unlock(&formats->lock);
    return status;
}

void tt_formats_free(tt_formats *formats)
{
    if (!formats)
        return;
    event_formats *events = formats->events.items;
    for (size_t i = 0; i < formats->events.count; i++)
        tt_vector_free(&events[i].layouts, formats->alloc);
    tt_vector_free(&formats->events, formats->alloc);
    tt_map_free(&formats->names);
    tt_store_free(&formats->store);
    pthread_mutex_destroy(&formats->lock);
    tt_free(formats->alloc, formats);
}
