#include "analysis/marker_window.h"

#include "table/walk.h"

enum {
    STRING,
    EVENT,
    PID,
    FUNC,
    DATA,
    COLUMNS
};

static const tt_binding bindings[COLUMNS] = {{"string", TT_AS_VALUE},
                                             {"event", TT_AS_VALUE},
                                             {"pid", TT_AS_VALUE},
                                             {"func", TT_AS_VALUE},
                                             {"data", TT_AS_VALUE}};

/* An atrace marker was split into columns, which are joined again: "B|42|draw". */
static tt_str marker_text(const tt_step *step, tt_buffer *text)
{
    text->len = 0;
    for (size_t column = 0; column < COLUMNS; column++) {
        tt_number_text scratch;
        tt_str part;
        part.ptr = tt_value_text(tt_step_value(step, column), &scratch, &part.len);
        if (!part.ptr)
            continue;
        if (text->len)
            tt_buffer_add_char(text, '|');
        tt_buffer_add(text, part);
    }
    return tt_buffer_str(text);
}

static tt_status find_markers(const tt_trace *trace, tt_window *found, tt_error *err)
{
    const char *start = trace->options.start_marker;
    const char *stop = trace->options.stop_marker;
    tt_buffer text = {trace->alloc};
    tt_walk *walk = NULL;
    tt_status status = tt_walk_new(trace, &walk, err);
    for (tt_str names = tt_str_of(TT_MARKER_TABLES); names.len && status == TT_OK;)
        status = tt_walk_add(walk, tt_trace_find(trace, tt_str_take_until(&names, ' ')), bindings,
                             COLUMNS, NULL, err);
    for (const tt_step *step; status == TT_OK && (step = tt_walk_next(walk));) {
        const tt_str marker = marker_text(step, &text);
        if (start && !found->has_start && tt_str_find(marker, start)) {
            found->has_start = true;
            found->start_ns = step->ts_ns;
        } else if (stop && (!start || found->has_start) && tt_str_find(marker, stop)) {
            found->has_end = true;
            found->end_ns = step->ts_ns;
        }
    }
    if (text.failed)
        status = tt_fail_memory(err);
    tt_walk_free(walk);
    tt_buffer_free(&text);
    return status;
}

tt_status tt_narrow_to_markers(tt_trace *trace, tt_error *err)
{
    const char *start = trace->options.start_marker;
    const char *stop = trace->options.stop_marker;
    tt_window found = {0};
    const tt_status status = start || stop ? find_markers(trace, &found, err) : TT_OK;
    if (status != TT_OK)
        return status;
    if (start && !found.has_start)
        return tt_fail(err, TT_ERR_NOT_FOUND, "no marker holds \"%s\"", start);
    if (stop && !found.has_end)
        return tt_fail(err, TT_ERR_NOT_FOUND, "no marker %sholds \"%s\"",
                       start ? "after the start " : "", stop);
    tt_trace_narrow_window(trace, &found, 0);
    return TT_OK;
}
