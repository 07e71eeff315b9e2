#include "import/dat/events.h"

#include "base/error.h"
#include "base/scan.h"
#include "import/dat/pointers.h"

enum {
    ID_SIZE = 2,
    USUAL_HEADER = 8, /* the ID, the flags, the preempt count and the pid */
    KEY_PREFIX = 12,
    MAX_BYTES_SHOWN = 64,
    BATCH = 32, /* events whose look-ups in the memo wait for memory together */
};

typedef struct tt_dat_known_type {
    tt_dat_type type;
    bool met;
    bool uses_memo;
    bool has_usual_header; /* in little-endian order */
    tt_memo_score memo;
} known_type;

/* What the memo has for a record's bytes. */
typedef struct {
    uint64_t key;
    bool tells_names; /* it is a switch, of a task that the file has no name for */
} known_record;

/* An event between the passes over its batch. */
typedef struct {
    known_type *known;
    const char *fault; /* why it cannot be read, or NULL */
    uint64_t context_key;
    const tt_context *context; /* NULL until it is found */
    tt_str memo_key;           /* empty if the memo is not used */
    uint32_t hash;
} pending;

tt_status tt_dat_events_new(tt_dat_catalog *catalog, tt_trace *trace, tt_dat_events **events,
                            tt_error *err)
{
    tt_dat_events *made = *events = tt_alloc_zeroed(trace->alloc, 1, sizeof *made);
    if (!made)
        return tt_fail_memory(err);
    const tt_dat *dat = catalog->dat;
    made->catalog = made->contexts.catalog = catalog;
    made->kernel = (tt_dat_kernel){dat->big_endian, dat->long_size, dat->kernel_version,
                                   &made->symbols, &made->strings};
    made->plans.store = &catalog->dat->store;
    made->symbols.names = &catalog->symbols;
    made->strings.names = &catalog->strings;
    made->symbols.off = made->strings.off = made->records.off = trace->options.no_caches;
    made->scratch.text.alloc = made->scratch.format.alloc = trace->alloc;
    made->types = tt_alloc_zeroed(trace->alloc, catalog->events.count, sizeof *made->types);
    if (!made->types)
        return tt_fail_memory(err);
    const tt_status status = tt_decoder_new(catalog->registry, trace, &made->decoder, err);
    made->contexts.decoder = made->decoder;
    return status;
}

void tt_dat_events_free(tt_dat_events *events)
{
    if (!events)
        return;
    const tt_allocator *alloc = events->catalog->dat->alloc;
    tt_dat_contexts_free(&events->contexts);
    tt_decoder_free(events->decoder);
    tt_buffer_free(&events->scratch.text);
    tt_buffer_free(&events->scratch.format);
    tt_free(alloc, events->types);
    tt_free(alloc, events);
}

static bool lies_at(const tt_format_field *field, size_t offset, size_t size)
{
    return field && field->offset == offset && field->size == size;
}

__attribute__((noinline)) static tt_status meet_type(tt_dat_events *events, size_t id,
                                                     tt_error *err)
{
    known_type *known = &events->types[id];
    tt_dat_type *type = &known->type;
    known->met = true;
    tt_status status = tt_dat_catalog_plan(events->catalog, id, &events->plans, &type->plan, err);
    if (status != TT_OK || !type->plan)
        return status;
    status = tt_decoder_kind(events->decoder, type->plan->word, &type->kind, err);
    const tt_dat_plan *plan = type->plan;
    known->uses_memo = status == TT_OK && !plan->uses_time && plan->body_offset >= USUAL_HEADER &&
                       plan->min_size >= USUAL_HEADER &&
                       (type->kind->needed || plan->may_change_table);
    known->has_usual_header = !events->kernel.big_endian && lies_at(plan->flags, 2, 1) &&
                              lies_at(plan->preempt_count, 3, 1) && lies_at(plan->pid, 4, 4);
    return status;
}

static const char *find_fault(const known_type *known, const tt_dat_event *event)
{
    if (!known || !known->type.plan)
        return "the file has no format for it";
    if (event->size < known->type.plan->min_size)
        return "it is shorter than its format";
    return event->ns < 0 ? "its time is out of range" : NULL;
}

/* The record has the plan's min_size, so the field is all there. */
static inline uint64_t common_number(const tt_dat_events *events, const tt_dat_event *event,
                                     const tt_format_field *field)
{
    return field ? tt_load_number(event->bytes + field->offset, field->size,
                                  events->kernel.big_endian)
                 : 0;
}

static inline uint64_t context_key_of(const tt_dat_events *events, const tt_dat_event *event,
                                      const known_type *known)
{
    if (known->has_usual_header) {
        const uint64_t header = tt_load_number(event->bytes, USUAL_HEADER, false);
        return tt_dat_context_key(event->stream, (uint32_t)(header >> 32), (uint8_t)(header >> 16),
                                  (uint8_t)(header >> 24));
    }
    const tt_dat_plan *plan = known->type.plan;
    return tt_dat_context_key(event->stream, (uint32_t)common_number(events, event, plan->pid),
                              (uint8_t)common_number(events, event, plan->flags),
                              (uint8_t)common_number(events, event, plan->preempt_count));
}

/*
 * The key is the ID and the body. To make them one string, the ID is written over the headers,
 * which have been read. It is padded, since the memo is quickest for keys of 16 bytes or more.
 */
static inline tt_str make_memo_key(const tt_dat_event *event, size_t id, size_t body_offset)
{
    const uint32_t prefix[KEY_PREFIX / sizeof(uint32_t)] = {(uint32_t)id};
    char *body = event->bytes + (body_offset < event->size ? body_offset : event->size);
    return tt_str_span(memcpy(body - KEY_PREFIX, prefix, KEY_PREFIX), event->bytes + event->size);
}

__attribute__((always_inline)) static inline tt_status
prepare(tt_dat_events *events, const tt_dat_event *event, pending *out, tt_error *err)
{
    const tt_dat_catalog *catalog = events->catalog;
    const size_t id = event->size < ID_SIZE
                          ? SIZE_MAX
                          : tt_load_number(event->bytes, ID_SIZE, events->kernel.big_endian);
    known_type *known = id < catalog->events.count ? &events->types[id] : NULL;
    const tt_status status = known && !known->met ? meet_type(events, id, err) : TT_OK;
    *out = (pending){known, find_fault(known, event)};
    if (status != TT_OK || out->fault)
        return status;

    out->context_key = context_key_of(events, event, known);
    tt_dat_prefetch_context(&events->contexts, out->context_key);
    const bool repeats = tt_memo_pays(known->memo);
    known->memo.misses += !repeats;
    /* After a reboot the same bytes can mean another function. */
    if (known->uses_memo && repeats && !catalog->last_boots[event->stream])
        out->memo_key = make_memo_key(event, id, known->type.plan->body_offset);
    return TT_OK;
}

static tt_status add_unreadable(tt_dat_events *events, const tt_dat_event *event,
                                const char *reason, tt_error *err)
{
    const tt_dat_stream *streams = events->catalog->dat->streams.items;
    tt_buffer *text = &events->scratch.text;
    text->len = 0;
    tt_buffer_printf(text, "CPU %u: ", streams[event->stream].cpu);
    const size_t shown = event->size < MAX_BYTES_SHOWN ? event->size : MAX_BYTES_SHOWN;
    tt_dat_print_bytes(text, (tt_str){event->bytes, shown}, ' ');
    if (text->failed)
        return tt_fail_memory(err);
    const tt_diagnostic row = {.reason = reason, .text = tt_buffer_str(text)};
    return tt_recorder_diagnose(events->decoder->recorder, &row, err);
}

/* Decodes the record, unless the memo had it, and notes any names that it tells. */
static tt_status read_record(tt_dat_events *events, const tt_dat_event *event,
                             const pending *prepared, bool is_known, uint64_t *key, tt_error *err)
{
    known_type *known = prepared->known;
    const tt_dat_record record = {&events->kernel, {event->bytes, event->size}, event->ns};
    bool tells_names = false;
    tt_status status =
        tt_dat_note_switch(&events->contexts, known->type.plan, &record, &tells_names, err);
    if (status != TT_OK || is_known)
        return status;
    const tt_record *decoded = NULL;
    events->kernel.last_boot = events->catalog->last_boots[event->stream];
    status = tt_dat_decode(events->decoder, &known->type, &record, &events->scratch, &decoded, err);
    *key = status == TT_OK ? decoded->key : 0;
    if (status != TT_OK || !prepared->memo_key.len)
        return status;

    known->memo.misses++;
    tt_arena *arena = &events->decoder->recorder->arena;
    tt_memo_entry *entry = tt_memo_add(&events->records, arena, prepared->memo_key, prepared->hash);
    known_record *kept = tt_arena_take(arena, sizeof *kept);
    if (!entry || !kept)
        return tt_fail_memory(err);
    *kept = (known_record){*key, tells_names};
    entry->value = kept;
    return TT_OK;
}

static inline tt_status add_event(tt_dat_events *events, const tt_dat_event *event,
                                  const pending *prepared, tt_error *err)
{
    if (prepared->fault)
        return add_unreadable(events, event, prepared->fault, err);
    const tt_context *context = prepared->context;
    tt_status status =
        context ? TT_OK
                : tt_dat_find_context(&events->contexts, prepared->context_key, &context, err);
    const known_record *found =
        prepared->memo_key.len ? tt_memo_find(&events->records, prepared->memo_key, prepared->hash)
                               : NULL;
    prepared->known->memo.hits += found != NULL;
    uint64_t key = found ? found->key : 0;
    if (status == TT_OK && (!found || found->tells_names))
        status = read_record(events, event, prepared, found != NULL, &key, err);
    if (status != TT_OK)
        return status;
    return tt_recorder_add_key(events->decoder->recorder, event->ns, 0, context, key, err);
}

TT_HOT_LOOP static tt_status add_batch(tt_dat_events *events, const tt_dat_event *batch,
                                       size_t count, tt_error *err)
{
    pending prepared[BATCH];
    tt_status status = TT_OK;
    for (size_t i = 0; i < count && status == TT_OK; i++)
        status = prepare(events, &batch[i], &prepared[i], err);
    /* Hashing a key as soon as it is written would stall the CPU. */
    for (size_t i = 0; i < count && status == TT_OK; i++) {
        if (prepared[i].memo_key.len)
            prepared[i].hash = tt_memo_hash(prepared[i].memo_key);
        tt_memo_prefetch_slot(&events->records, prepared[i].hash);
    }
    for (size_t i = 0; i < count && status == TT_OK; i++) {
        tt_memo_prefetch_entry(&events->records, prepared[i].hash);
        prepared[i].context = tt_id_map_find(&events->contexts.recent, prepared[i].context_key);
        __builtin_prefetch(prepared[i].context);
    }
    for (size_t i = 0; i < count && status == TT_OK; i++)
        status = add_event(events, &batch[i], &prepared[i], err);
    return status;
}

tt_status tt_dat_record_block(tt_dat_events *events, const tt_dat_block *block, tt_error *err)
{
    tt_recorder *recorder = events->decoder->recorder;
    tt_decoder_begin_block(events->decoder, block->number);
    if (events->generation != recorder->generation) {
        events->generation = recorder->generation;
        tt_memo_clear(&events->records);
        tt_dat_forget_contexts(&events->contexts);
    }
    tt_status status = TT_OK;
    for (size_t at = 0; at < block->count && status == TT_OK; at += BATCH)
        status = add_batch(events, block->events + at,
                           block->count - at < BATCH ? block->count - at : BATCH, err);
    return status == TT_OK ? tt_recorder_end(recorder, err) : status;
}
