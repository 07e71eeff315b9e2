#include "import/dat/contexts.h"

#include "base/error.h"
#include "kernel/flags.h"

enum {
    MAX_NAME = 32 /* twice the kernel's limit */
};

static const char unknown_name[] = "<...>";

typedef struct {
    tt_str saved;     /* its ptr is NULL if the file has no name for the task */
    int64_t named_ns; /* of the last switch that named it, or -1 */
    char switch_name[MAX_NAME + 1];
} task;

/* NULL when out of memory. The task lasts as long as the trace. */
static task *find_task(tt_dat_contexts *contexts, uint32_t pid)
{
    task *found = tt_id_map_find(&contexts->tasks, pid);
    if (found)
        return found;
    found = tt_arena_take(&contexts->decoder->recorder->names, sizeof *found);
    if (!found || !tt_id_map_set(&contexts->tasks, contexts->catalog->dat->alloc, pid, found))
        return NULL;
    const tt_str saved =
        pid ? tt_dat_names_find(&contexts->catalog->tasks, pid).name : tt_str_of("<idle>");
    *found = (task){tt_str_is(saved, unknown_name) ? (tt_str){0} : saved, -1};
    return found;
}

static tt_status pin(tt_dat_contexts *contexts, uint64_t key, const tt_context *model,
                     const tt_context **context, tt_error *err)
{
    tt_context *pinned = tt_id_map_find(&contexts->unnamed, key);
    if (!pinned) {
        const tt_status status =
            tt_recorder_pin_context(contexts->decoder->recorder, model, &pinned, err);
        if (status != TT_OK)
            return status;
        if (!tt_id_map_set(&contexts->unnamed, contexts->catalog->dat->alloc, key, pinned))
            return tt_fail_memory(err);
    }
    *context = pinned;
    return TT_OK;
}

tt_status tt_dat_make_context(tt_dat_contexts *contexts, uint64_t key, const tt_context **context,
                              tt_error *err)
{
    const tt_dat *dat = contexts->catalog->dat;
    const tt_dat_stream *stream = (const tt_dat_stream *)dat->streams.items + (key >> 48);
    const task *running = find_task(contexts, (uint32_t)key);
    if (!running)
        return tt_fail_memory(err);
    char room[TT_FLAGS_ROOM];
    tt_context model = {0};
    model.values[TT_CONTEXT_COMM] =
        tt_text(running->saved.ptr ? running->saved : tt_str_of(unknown_name));
    model.values[TT_CONTEXT_PID] = tt_int((int32_t)key);
    model.values[TT_CONTEXT_CPU] = tt_int(stream->cpu);
    model.values[TT_CONTEXT_FLAGS] = tt_text(
        tt_format_flags_as(dat->kernel_version, (uint8_t)(key >> 32), (uint8_t)(key >> 40), room));
    if (stream->instance.len)
        model.values[TT_CONTEXT_INSTANCE] = tt_text(stream->instance);

    const tt_status status =
        running->saved.ptr ? tt_recorder_context(contexts->decoder->recorder, &model, context, err)
                           : pin(contexts, key, &model, context, err);
    if (status != TT_OK || contexts->decoder->no_caches)
        return status;
    return tt_id_map_set(&contexts->recent, dat->alloc, key, (void *)*context)
               ? TT_OK
               : tt_fail_memory(err);
}

void tt_dat_forget_contexts(tt_dat_contexts *contexts)
{
    tt_id_map_free(&contexts->recent, contexts->catalog->dat->alloc);
}

/* Of two names at the same time the greater wins, so that the order of workers does not matter. */
static void offer_name(task *named, int64_t ns, tt_str name)
{
    char padded[MAX_NAME + 1] = {0};
    memcpy(padded, name.ptr, name.len < MAX_NAME ? name.len : MAX_NAME);
    if (ns < named->named_ns || (ns == named->named_ns && strcmp(padded, named->switch_name) < 0))
        return;
    named->named_ns = ns;
    memcpy(named->switch_name, padded, sizeof padded);
}

tt_status tt_dat_note_switch(tt_dat_contexts *contexts, const tt_dat_plan *plan,
                             const tt_dat_record *record, bool *tells_names, tt_error *err)
{
    for (size_t i = 0; i < 2 && plan->switched[i].pid; i++) {
        task *named =
            find_task(contexts, (uint32_t)tt_dat_field_number(record, plan->switched[i].pid).bits);
        if (!named)
            return tt_fail_memory(err);
        *tells_names |= !named->saved.ptr;
        if (!named->saved.ptr)
            offer_name(named, record->ns,
                       tt_str_before_nul(tt_dat_field_bytes(record, plan->switched[i].name)));
    }
    return TT_OK;
}

void tt_dat_name_tasks(tt_dat_contexts *const *all, size_t count)
{
    for (size_t worker = 0; worker < count; worker++) {
        const tt_id_map *unnamed = &all[worker]->unnamed;
        for (size_t slot = 0; slot < unnamed->slot_count; slot++) {
            tt_context *context = unnamed->slots[slot].value;
            if (!context)
                continue;
            const uint32_t pid = (uint32_t)unnamed->slots[slot].id;
            task *own = tt_id_map_find(&all[worker]->tasks, pid);
            for (size_t i = 0; i < count; i++) {
                const task *other = tt_id_map_find(&all[i]->tasks, pid);
                if (other)
                    offer_name(own, other->named_ns, tt_str_of(other->switch_name));
            }
            if (own->named_ns >= 0)
                context->values[TT_CONTEXT_COMM] = tt_text(tt_str_of(own->switch_name));
        }
    }
}

void tt_dat_contexts_free(tt_dat_contexts *contexts)
{
    const tt_allocator *alloc = contexts->catalog->dat->alloc;
    tt_id_map_free(&contexts->tasks, alloc);
    tt_id_map_free(&contexts->recent, alloc);
    tt_id_map_free(&contexts->unnamed, alloc);
}
