#include "io/containers/filter.h"

tt_status tt_fail_cut(tt_error *err, const char *what)
{
    return tt_fail(err, TT_ERR_DAMAGED, "the %s ends early", what);
}

size_t tt_output_add(tt_output *out, tt_str text)
{
    text = tt_str_head(text, tt_output_room(out));
    if (text.len)
        out->at = mempcpy(out->at, text.ptr, text.len);
    return text.len;
}

size_t tt_filter_copy(tt_filter *filter, tt_output *out, tt_str text)
{
    const size_t len = tt_output_add(out, text);
    tt_source_skip(filter->input, len);
    return len;
}

tt_status tt_filter_peek_piece(tt_filter *filter, tt_str *bytes, tt_error *err)
{
    enum {
        PIECE = 4096
    };
    const size_t len = PIECE - (size_t)(filter->input->position % PIECE);
    const tt_status status = tt_source_peek(filter->input, len, bytes, err);
    if (status == TT_OK)
        *bytes = tt_str_head(*bytes, len);
    return status;
}

/* Steps until there is output, or none will come. */
static size_t produce(tt_filter *filter, tt_output out)
{
    const char *begin = out.at;
    while (out.at == begin && !filter->finished) {
        tt_error cause;
        if (filter->kind->step(filter, &out, &cause) != TT_OK) {
            filter->failure = cause;
            filter->finished = true;
        }
    }
    return (size_t)(out.at - begin);
}

static tt_status fill(tt_source *source, char *out, size_t capacity, size_t *got, tt_error *err)
{
    tt_filter *filter = (tt_filter *)source;
    if (!filter->staged.len && (capacity < TT_FILTER_MIN_ROOM || filter->kind->needs_same_room)) {
        const tt_output stage = {filter->stage, filter->stage + sizeof filter->stage};
        filter->staged = (tt_str){filter->stage, produce(filter, stage)};
    }
    tt_output room;
    room.at = out;
    room.end = out + capacity;
    if (filter->staged.len) {
        *got = tt_output_add(&room, filter->staged);
        filter->staged = tt_str_from(filter->staged, *got);
    } else {
        *got = produce(filter, room);
    }
    return *got || filter->failure.status == TT_OK ? TT_OK : tt_fail_as(err, &filter->failure);
}

tt_status tt_filter_open(const tt_filter_kind *kind, unsigned depth, tt_source **source,
                         tt_error *err)
{
    tt_source *input = *source;
    tt_filter *filter = tt_alloc_zeroed(input->alloc, 1, kind->size);
    if (!filter)
        return tt_fail_memory(err);
    filter->source =
        (tt_source){.fill = fill, .release = kind->release, .alloc = input->alloc, .inner = input};
    filter->kind = kind;
    filter->input = input;
    filter->depth = depth;
    *source = &filter->source;
    return kind->start ? kind->start(filter, err) : TT_OK;
}
