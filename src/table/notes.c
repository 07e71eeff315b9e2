/* What a trace tells that its tables do not show. */
#include "table/trace.h"

static const char *keep_message(tt_trace *trace, const char *message)
{
    char printable[sizeof(tt_error){0}.message];
    tt_printable(message, strlen(message), printable, sizeof printable);
    return tt_arena_copy(&trace->arena, tt_str_of(printable));
}

typedef struct {
    tt_note note;
    bool is_detail;
} kept_note;

static kept_note *find_or_add_note(tt_trace *trace, const char *what)
{
    const size_t known = tt_map_find(&trace->note_texts, tt_str_of(what));
    if (known != TT_MAP_NONE)
        return (kept_note *)trace->notes.items + known;
    const char *kept = keep_message(trace, what);
    kept_note *note = kept ? tt_vector_push(&trace->notes, trace->alloc, sizeof *note) : NULL;
    if (!note)
        return NULL;
    if (tt_map_add(&trace->note_texts, tt_str_of(what)) == TT_MAP_NONE) {
        trace->notes.count--;
        return NULL;
    }
    note->note.what = kept;
    return note;
}

static tt_status add_note(tt_trace *trace, const char *what, uint64_t count, bool is_detail,
                          tt_error *err)
{
    pthread_mutex_lock(&trace->lock);
    kept_note *note = find_or_add_note(trace, what);
    if (note) {
        note->note.count += count;
        note->is_detail = is_detail;
    }
    pthread_mutex_unlock(&trace->lock);
    return note ? TT_OK : tt_fail_memory(err);
}

tt_status tt_trace_add_note(tt_trace *trace, const char *what, uint64_t count, tt_error *err)
{
    return add_note(trace, what, count, false, err);
}

tt_status tt_trace_add_detail(tt_trace *trace, const char *what, uint64_t count, tt_error *err)
{
    return add_note(trace, what, count, true, err);
}

tt_status tt_trace_set_unreliable(tt_trace *trace, const char *why, tt_error *err)
{
    const char **reason = &trace->summary.unreliable;
    pthread_mutex_lock(&trace->lock);
    if (!*reason || strcmp(why, *reason) < 0) /* so that it does not depend on the threads */
        *reason = keep_message(trace, why);
    const bool kept = *reason != NULL;
    pthread_mutex_unlock(&trace->lock);
    return kept ? TT_OK : tt_fail_memory(err);
}

tt_status tt_trace_set_damage(tt_trace *trace, const char *why, tt_error *err)
{
    pthread_mutex_lock(&trace->lock);
    if (!trace->summary.damage)
        trace->summary.damage = keep_message(trace, why);
    const bool kept = trace->summary.damage != NULL;
    pthread_mutex_unlock(&trace->lock);
    return kept ? TT_OK : tt_fail_memory(err);
}

/* Another thread may be adding one, as it builds a derived table. */
static kept_note note_at(const tt_trace *trace, size_t index, size_t *count)
{
    pthread_mutex_t *lock = &((tt_trace *)trace)->lock;
    pthread_mutex_lock(lock);
    *count = trace->notes.count;
    const kept_note found =
        index < *count ? ((const kept_note *)trace->notes.items)[index] : (kept_note){{""}};
    pthread_mutex_unlock(lock);
    return found;
}

size_t tt_trace_note_count(const tt_trace *trace)
{
    size_t count = 0;
    note_at(trace, 0, &count);
    return count;
}

tt_note tt_trace_note(const tt_trace *trace, size_t index)
{
    size_t count = 0;
    return note_at(trace, index, &count).note;
}

bool tt_trace_note_is_detail(const tt_trace *trace, size_t index)
{
    size_t count = 0;
    return note_at(trace, index, &count).is_detail;
}
