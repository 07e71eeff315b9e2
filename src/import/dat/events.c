#include "import/dat/events.h"

#include "base/error.h"
#include "import/dat/pointers.h"
#include "kernel/flags.h"

enum {
    ID_SIZE = 2,
    FIRST_WITH_FIVE_FLAGS = 515,
    MAX_BYTES_SHOWN = 64,
    /* Remembering a record costs memory, so a type that seldom repeats is only sampled. */
    FREE_MISSES = 2048,
    MISSES_PER_HIT = 4,
    SAMPLE_EVERY = 16,
};

typedef struct tt_dat_type {
    bool known;
    const tt_dat_plan *plan;
    tt_event_kind *kind;
    uint64_t hits;
    uint64_t misses;
} event_type;

typedef struct {
    const char *instance;
    int64_t pid;
    uint32_t cpu;
    uint16_t flags;
    uint16_t preempt_count;
} context_key;

tt_status tt_dat_events_new(tt_dat_catalog *catalog, tt_trace *trace, tt_dat_events **events,
                            tt_error *err)
{
    tt_dat_events *made = tt_alloc_zeroed(trace->alloc, 1, sizeof *made);
    *events = made;
    if (!made)
        return tt_fail_memory(err);
    made->catalog = catalog;
    made->scratch.text.alloc = made->scratch.format.alloc = trace->alloc;
    made->types = tt_alloc_zeroed(trace->alloc, catalog->events.count, sizeof *made->types);
    return made->types ? tt_decoder_new(catalog->registry, trace, &made->decoder, err)
                       : tt_fail_memory(err);
}

void tt_dat_events_free(tt_dat_events *events)
{
    if (!events)
        return;
    const tt_allocator *alloc = events->scratch.text.alloc;
    tt_decoder_free(events->decoder);
    tt_buffer_free(&events->scratch.text);
    tt_buffer_free(&events->scratch.format);
    tt_free(alloc, events->types);
    tt_free(alloc, events);
}

static tt_status make_context(tt_dat_events *events, const context_key *key,
                              const tt_context **shared, tt_error *err)
{
    tt_str task = tt_str_of(key->pid ? "<...>" : "<idle>");
    if (key->pid)
        tt_dat_names_find(&events->catalog->tasks, (uint64_t)key->pid, &task);
    char room[TT_FLAGS_ROOM];
    tt_str flags = tt_format_flags(key->flags, key->preempt_count, room);
    if (events->catalog->dat->kernel_version < FIRST_WITH_FIVE_FLAGS && tt_str_ends(flags, "."))
        flags.len--;

    tt_context context = {0};
    context.values[TT_CONTEXT_COMM] = tt_text(task);
    context.values[TT_CONTEXT_PID] = tt_int(key->pid);
    context.values[TT_CONTEXT_CPU] = tt_int(key->cpu);
    context.values[TT_CONTEXT_FLAGS] = tt_text(flags);
    if (events->run->instance.len)
        context.values[TT_CONTEXT_INSTANCE] = tt_text(events->run->instance);
    return tt_decoder_context(events->decoder, &context, shared, err);
}

static tt_status remember(tt_dat_events *events, tt_memo *memo, tt_str key, const void *value,
                          tt_error *err)
{
    tt_arena *arena = &events->decoder->recorder->arena;
    tt_memo_entry *entry = tt_memo_add(memo, arena, key, tt_memo_hash(key));
    if (!entry)
        return tt_arena_failure(arena, err);
    entry->value = value;
    return TT_OK;
}

static uint64_t common_number(const tt_dat_record *record, const tt_format_field *field)
{
    return field ? tt_dat_field_number(record, field).bits : 0;
}

static tt_status find_context(tt_dat_events *events, const tt_dat_plan *plan,
                              const tt_dat_record *record, const tt_context **context,
                              tt_error *err)
{
    const context_key parts = {
        .instance = events->run->instance.ptr,
        .pid = (int32_t)common_number(record, plan->pid),
        .cpu = events->run->cpu,
        .flags = (uint8_t)common_number(record, plan->flags),
        .preempt_count = (uint8_t)common_number(record, plan->preempt_count),
    };
    const tt_str key = tt_bytes_of(&parts, sizeof parts);
    *context = tt_memo_find(&events->contexts, key, tt_memo_hash(key));
    if (*context)
        return TT_OK;
    const tt_status status = make_context(events, &parts, context, err);
    return status == TT_OK ? remember(events, &events->contexts, key, *context, err) : status;
}

static tt_status find_record(tt_dat_events *events, event_type *type, char *bytes, size_t size,
                             const tt_record **decoded, tt_error *err)
{
    /* The key is the ID and the body, which the ID is moved next to. */
    const size_t body = type->plan->body_offset < size ? type->plan->body_offset : size;
    memmove(bytes + body - ID_SIZE, bytes, ID_SIZE);
    const tt_str key = tt_str_span(bytes + body - ID_SIZE, bytes + size);
    const bool wanted = type->kind->needed || type->plan->kind != TT_PLAN_CELLS;
    *decoded = wanted ? tt_memo_find(&events->records, key, tt_memo_hash(key)) : NULL;
    if (*decoded) {
        type->hits++;
        return TT_OK;
    }
    const tt_dat_record record = {&events->catalog->kernel, {bytes, size}};
    const tt_status status = tt_dat_decode(events->decoder, type->kind, type->plan, &record,
                                           &events->scratch, decoded, err);
    const bool repeats = ++type->misses < FREE_MISSES + MISSES_PER_HIT * type->hits;
    if (status != TT_OK || !wanted || (!repeats && type->misses % SAMPLE_EVERY))
        return status;
    return remember(events, &events->records, key, *decoded, err);
}

static tt_status meet_type(tt_dat_events *events, size_t id, tt_error *err)
{
    event_type *type = &events->types[id];
    type->known = true;
    const tt_status status = tt_dat_catalog_plan(events->catalog, id, &type->plan, err);
    if (status != TT_OK || !type->plan)
        return status;
    return tt_decoder_kind(events->decoder, type->plan->format.name, &type->kind, err);
}

static tt_status add_remark(tt_dat_events *events, uint64_t time, tt_diagnostic diagnostic,
                            tt_error *err)
{
    const uint64_t ns = tt_dat_clock_convert(&events->catalog->dat->clock, events->run->cpu, time);
    diagnostic.cpu = tt_int(events->run->cpu);
    diagnostic.ts_ns = ns > INT64_MAX ? tt_null() : tt_uint(ns);
    return tt_recorder_diagnose(events->decoder->recorder, &diagnostic, err);
}

static tt_status add_unreadable(tt_dat_events *events, uint64_t time, tt_str bytes,
                                const char *reason, tt_error *err)
{
    tt_buffer *text = &events->scratch.text;
    text->len = 0;
    tt_buffer_printf(text, "CPU %u: ", events->run->cpu);
    bytes.len = bytes.len < MAX_BYTES_SHOWN ? bytes.len : MAX_BYTES_SHOWN;
    tt_dat_print_bytes(text, bytes, ' ');
    if (text->failed)
        return tt_fail_memory(err);
    return add_remark(events, time, (tt_diagnostic){.reason = reason, .text = tt_buffer_str(text)},
                      err);
}

tt_status tt_dat_add_loss(tt_dat_events *events, uint64_t time, tt_value count, tt_error *err)
{
    return add_remark(events, time, (tt_diagnostic){.text = tt_str_of(""), .count = count}, err);
}

tt_status tt_dat_add_event(tt_dat_events *events, uint64_t time, char *bytes, size_t size,
                           tt_error *err)
{
    const tt_dat_catalog *catalog = events->catalog;
    const tt_dat_record record = {&catalog->kernel, {bytes, size}};
    const size_t id =
        size < ID_SIZE ? SIZE_MAX : tt_load_number(bytes, ID_SIZE, catalog->kernel.big_endian);
    event_type *type = id < catalog->events.count ? &events->types[id] : NULL;
    tt_status status = type && !type->known ? meet_type(events, id, err) : TT_OK;
    if (status != TT_OK)
        return status;

    const uint64_t ns = tt_dat_clock_convert(&catalog->dat->clock, events->run->cpu, time);
    if (!type || !type->plan)
        return add_unreadable(events, time, record.bytes, "the file has no format for it", err);
    if (size < type->plan->min_size)
        return add_unreadable(events, time, record.bytes, "it is shorter than its format", err);
    if (ns > INT64_MAX)
        return add_unreadable(events, time, record.bytes, "its time is out of range", err);

    const tt_context *context = NULL;
    const tt_record *decoded = NULL;
    status = find_context(events, type->plan, &record, &context, err);
    if (status == TT_OK)
        status = find_record(events, type, bytes, size, &decoded, err);
    if (status != TT_OK)
        return status;
    return tt_recorder_add(events->decoder->recorder, (int64_t)ns, 0, context, decoded, err);
}
