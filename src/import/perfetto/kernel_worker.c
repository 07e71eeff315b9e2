#include "import/perfetto/kernel_worker.h"

#include "base/error.h"
#include "kernel/flags.h"

enum {
    NO_FLAGS = 256,
    FLAG_LETTERS = 3, /* the trace has no preemption count, so the rest are left off */
};

tt_status tt_kernel_worker_start(tt_kernel_worker *w, const tt_registry *registry, tt_trace *trace,
                                 tt_error *err)
{
    w->alloc = w->bytes.alloc = w->text.alloc = w->name_texts.alloc = trace->alloc;
    w->known.off = trace->options.no_caches;
    return tt_decoder_new(registry, trace, &w->decoder, err);
}

void tt_kernel_worker_free(tt_kernel_worker *w, const tt_allocator *alloc)
{
    tt_decoder_free(w->decoder);
    tt_buffer_free(&w->bytes);
    tt_vector_free(&w->bundles, alloc);
    tt_vector_free(&w->comms, alloc);
    tt_id_map_free(&w->symbols, alloc);
    tt_id_map_free(&w->schemas, alloc);
    tt_id_map_free(&w->contexts, alloc);
    tt_id_map_free(&w->tasks, alloc);
    tt_map_free(&w->name_texts);
    tt_vector_free(&w->names, alloc);
    tt_buffer_free(&w->text);
    tt_free(alloc, w);
}

void tt_kernel_worker_begin(tt_kernel_worker *w, uint32_t block)
{
    tt_decoder_begin_block(w->decoder, block);
    if (w->generation != w->decoder->recorder->generation)
        tt_memo_clear(&w->known);
    w->generation = w->decoder->recorder->generation;
    w->block_bytes = 0;
}

void *tt_kernel_take(tt_kernel_worker *w, size_t size)
{
    void *block = tt_arena_zeroed(&w->decoder->recorder->names, 1, size);
    w->failed |= !block;
    return block;
}

void *tt_kernel_index(tt_kernel_worker *w, tt_id_map *map, uint64_t id, void *value)
{
    if (value && tt_id_map_set(map, w->alloc, id, value))
        return value;
    w->failed = true;
    return NULL;
}

const tt_value *tt_kernel_name(tt_kernel_worker *w, tt_str name)
{
    const size_t number = w->failed ? TT_MAP_NONE : tt_map_add(&w->name_texts, name);
    if (number < w->names.count)
        return ((const tt_value **)w->names.items)[number];
    tt_value *cell = number == TT_MAP_NONE ? NULL : tt_kernel_take(w, sizeof *cell + name.len + 1);
    if (!cell || !tt_vector_push_pointer(&w->names, w->alloc, cell)) {
        w->failed = true;
        return NULL;
    }
    *cell = tt_text((tt_str){memcpy(cell + 1, name.ptr, name.len), name.len});
    return cell;
}

tt_task_name *tt_kernel_task(tt_kernel_worker *w, int64_t pid)
{
    tt_task_name *task = tt_id_map_find(&w->tasks, (uint64_t)pid);
    return task ? task
                : tt_kernel_index(w, &w->tasks, (uint64_t)pid, tt_kernel_take(w, sizeof *task));
}

static tt_value flag_letters(tt_kernel_worker *w, unsigned flags)
{
    char room[TT_FLAGS_ROOM];
    const tt_str letters = tt_format_flags_as(w->machine.version, flags, 0, room);
    return tt_cell_or_null(tt_kernel_name(w, (tt_str){letters.ptr, FLAG_LETTERS}));
}

const tt_context *tt_kernel_context(tt_kernel_worker *w, int64_t pid, int64_t flags)
{
    const uint32_t cpu = w->bundle->cpu;
    const int64_t flag_key = flags == TT_UNKNOWN ? NO_FLAGS : flags;
    const uint64_t key = tt_id_pair((flag_key * 2 + (pid == TT_UNKNOWN)) * TT_MAX_CPUS + cpu, pid);
    tt_context *context = tt_id_map_find(&w->contexts, key);
    if (context)
        return context;
    const tt_context nameless = {
        .values = {
            [TT_CONTEXT_PID] = tt_int_if_known(pid),
            [TT_CONTEXT_CPU] = tt_int(cpu),
            [TT_CONTEXT_FLAGS] = flags == TT_UNKNOWN ? tt_null() : flag_letters(w, (unsigned)flags),
        }};
    if (tt_recorder_pin_context(w->decoder->recorder, &nameless, &context, NULL) != TT_OK)
        context = NULL;
    return tt_kernel_index(w, &w->contexts, key, context);
}

static void merge_names(tt_kernel_worker *into, const tt_kernel_worker *from)
{
    for (size_t i = 0; i < from->tasks.slot_count; i++) {
        const tt_task_name *seen = from->tasks.slots[i].value;
        tt_task_name *task =
            seen && seen->name ? tt_kernel_task(into, (int64_t)from->tasks.slots[i].id) : NULL;
        if (task && (!task->name || seen->ts_ns > task->ts_ns ||
                     (seen->ts_ns == task->ts_ns && seen->block > task->block)))
            *task = *seen;
    }
}

/*
 * As in the kernel's text, a task has the last name that it was known by. A list of processes
 * repeats old names, so one from an event is the better.
 */
static void name_context(const tt_tracks *tracks, const tt_id_map *names, tt_context *context)
{
    tt_value *values = context->values;
    if (values[TT_CONTEXT_PID].kind == TT_NULL)
        return;
    if (values[TT_CONTEXT_PID].i == 0) {
        values[TT_CONTEXT_COMM] = tt_text(tt_str_of("<idle>"));
        return;
    }
    const tt_task_name *seen = tt_id_map_find(names, values[TT_CONTEXT_PID].u);
    const tt_task *listed = tt_id_map_find(&tracks->tasks, values[TT_CONTEXT_PID].u);
    const tt_value *name = listed ? listed->name : NULL;
    if (seen && seen->name)
        name = seen->name;
    values[TT_CONTEXT_COMM] = name ? *name : tt_text(tt_str_of("<...>"));
    values[TT_CONTEXT_TGID] = tt_int_if_known(listed ? listed->tgid : TT_UNKNOWN);
}

tt_status tt_join_kernel_workers(tt_perfetto *p, tt_kernel_worker *const *workers, size_t count,
                                 tt_error *err)
{
    for (size_t i = 1; i < count; i++)
        merge_names(workers[0], workers[i]);
    for (size_t i = 0; i < count; i++) {
        const tt_kernel_worker *w = workers[i];
        for (size_t slot = 0; slot < w->contexts.slot_count; slot++)
            if (w->contexts.slots[slot].value)
                name_context(p->tracks, &workers[0]->tasks, w->contexts.slots[slot].value);
        for (size_t kind = 0; kind < TT_TALLY_KINDS; kind++)
            p->tally.kernel_events[kind] += w->unknown[kind];
        p->tally.reasons[TT_TALLY_NO_TIME] += w->timeless;
    }
    return workers[0]->failed ? tt_fail_memory(err) : TT_OK;
}
