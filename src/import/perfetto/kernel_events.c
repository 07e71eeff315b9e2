/*
 * A bundle holds one CPU's events in three streams: whole messages, and columns of wakings and of
 * switches. The columns leave out who was running, so the streams are merged by time.
 */
#include "import/perfetto/kernel_schema.h"

#include "base/error.h"

enum {
    EVENT_PID = 2,
    EVENT_FLAGS = 5,
};

const unsigned tt_compact_switch_fields[TT_COMPACT_COLUMNS] = {1, 3, 4, 6, 2, 0};
const unsigned tt_compact_waking_fields[TT_COMPACT_COLUMNS] = {7, 8, 10, 11, 9, 12};

/* A stream that has ended has this time. */
static const uint64_t never = UINT64_MAX;

typedef struct {
    uint64_t timestamp;
    uint32_t field;
    size_t column_count;
    tt_repeated columns[TT_COMPACT_COLUMNS];
} compact_stream;

typedef struct {
    uint64_t timestamp;
    int64_t pid;
    int64_t flags;
    uint32_t field; /* 0 if it has no message */
    bool damaged;
    tt_str key;
    tt_str message;
    tt_repeated events;
} message_stream;

typedef struct {
    tt_kernel_worker *w;
    tt_clocks *clocks;
    tt_named_task running;
    bool damaged;
} bundle_reader;

static void advance_compact(compact_stream *stream)
{
    uint64_t delta = 0;
    tt_repeated *deltas = &stream->columns[TT_COMPACT_DELTA];
    if (!tt_next_number(deltas, TT_WIRE_VARINT, &delta)) {
        stream->timestamp = never;
    } else if (__builtin_add_overflow(stream->timestamp, delta, &stream->timestamp) ||
               stream->timestamp == never) {
        stream->timestamp = never;
        *deltas->rest.damaged = true;
    }
}

static void open_compact(compact_stream *stream, const tt_message *compact, uint32_t field)
{
    const unsigned *fields =
        field == TT_SCHED_SWITCH_FIELD ? tt_compact_switch_fields : tt_compact_waking_fields;
    const bool has_flags =
        fields[TT_COMPACT_FLAGS] && tt_message_has(compact, fields[TT_COMPACT_FLAGS]);
    stream->timestamp = 0;
    stream->field = field;
    stream->column_count = has_flags ? TT_COMPACT_COLUMNS : TT_COMPACT_FLAGS;
    for (size_t column = 0; column < stream->column_count; column++)
        stream->columns[column] = tt_message_each(compact, fields[column]);
    advance_compact(stream);
}

static void advance_messages(message_stream *stream)
{
    tt_wire_value value = {0};
    stream->timestamp = never;
    if (!tt_next_value(&stream->events, &value))
        return;
    stream->timestamp = never - 1; /* with none, it is counted and skipped */
    stream->pid = stream->flags = TT_UNKNOWN;
    stream->field = 0;
    stream->damaged = !value.bytes;
    tt_wire wire = tt_wire_of(tt_wire_bytes(value), &stream->damaged);
    const char *start = wire.next;
    for (uint32_t field; (field = tt_wire_next(&wire, &value)); start = wire.next) {
        if (field != TT_EVENT_TIMESTAMP && field != EVENT_PID && field != EVENT_FLAGS) {
            if (value.bytes || !stream->field) {
                stream->field = field;
                stream->key = tt_str_span(start, wire.next);
                stream->message = value.bytes ? tt_wire_bytes(value) : (tt_str){0};
            }
        } else if ((*start & 7) != TT_WIRE_VARINT) {
            stream->damaged = true;
        } else if (field == EVENT_PID) {
            stream->pid = (int32_t)value.number;
        } else if (field == EVENT_FLAGS) {
            stream->flags = (uint8_t)value.number;
        } else if (value.number != never) {
            stream->timestamp = value.number;
        }
    }
}

static tt_status record(bundle_reader *b, uint64_t timestamp, int64_t pid, int64_t flags,
                        const tt_kernel_event *event, tt_error *err)
{
    tt_kernel_worker *w = b->w;
    tt_recorder *recorder = w->decoder->recorder;
    if (!event->record)
        return TT_OK;
    if (event->next.name)
        b->running = event->next;
    const int64_t ts_ns = b->clocks && w->bundle->clock != b->clocks->trace_clock
                              ? tt_clocks_convert(b->clocks, 0, w->bundle->clock, timestamp)
                              : (int64_t)timestamp;
    if (ts_ns < 0) {
        w->timeless++;
        return TT_OK;
    }
    for (size_t i = 0; i < 2 && event->names[i].task; i++)
        if (ts_ns >= event->names[i].task->ts_ns)
            *event->names[i].task =
                (tt_task_name){event->names[i].name, ts_ns, recorder->block.number};
    const tt_context *context = tt_kernel_context(w, pid, flags);
    return context ? tt_recorder_add(recorder, ts_ns, 0, context, event->record, err) : TT_OK;
}

/* A damaged event is left out, and the next is read. */
static tt_status take_message(bundle_reader *b, message_stream *stream, tt_error *err)
{
    tt_kernel_worker *w = b->w;
    const tt_kernel_event *event = NULL;
    tt_status status = TT_OK;
    w->damaged = stream->damaged;
    if (!w->damaged)
        status =
            tt_decode_kernel_message(w, stream->field, stream->key, stream->message, &event, err);
    if (status == TT_OK && event)
        status = record(b, stream->timestamp, stream->pid, stream->flags, event, err);
    b->damaged |= w->damaged;
    advance_messages(stream);
    return status;
}

/* Columns that are damaged no longer line up, so their stream ends. */
static tt_status take_compact(bundle_reader *b, compact_stream *stream, tt_error *err)
{
    tt_kernel_worker *w = b->w;
    uint64_t cells[TT_COMPACT_COLUMNS] = {0};
    w->damaged = false;
    for (size_t column = TT_COMPACT_PID; column < stream->column_count; column++)
        w->damaged |= !tt_next_number(&stream->columns[column], TT_WIRE_VARINT, &cells[column]);
    if (w->damaged || cells[TT_COMPACT_COMM] >= w->comms.count) {
        b->damaged = true;
        b->running = (tt_named_task){0};
        stream->timestamp = never;
        return TT_OK;
    }

    const tt_named_task running = b->running;
    const tt_value *const *comms = w->comms.items;
    const tt_compact_event compact = {
        .previous = stream->field == TT_SCHED_SWITCH_FIELD ? running : (tt_named_task){0},
        .task = {comms[cells[TT_COMPACT_COMM]], (int32_t)cells[TT_COMPACT_PID],
                 (int32_t)cells[TT_COMPACT_PRIO]},
        .detail = (int64_t)cells[TT_COMPACT_DETAIL],
        .field = stream->field,
    };
    const bool has_flags = stream->column_count == TT_COMPACT_COLUMNS;
    const tt_kernel_event *event = NULL;
    tt_status status = tt_decode_compact_event(w, &compact, &event, err);
    if (status == TT_OK)
        status = record(b, stream->timestamp, running.name ? running.pid : TT_UNKNOWN,
                        has_flags ? (uint8_t)cells[TT_COMPACT_FLAGS] : TT_UNKNOWN, event, err);
    advance_compact(stream);
    return status;
}

static void read_comms(tt_kernel_worker *w, const tt_message *compact)
{
    w->comms.count = 0;
    tt_repeated each = tt_message_each(compact, TT_COMPACT_COMMS);
    for (tt_wire_value text; tt_next_value(&each, &text);) {
        *compact->whole.damaged |= !text.bytes;
        const tt_value *name = tt_kernel_name(w, tt_wire_bytes(text));
        w->failed |= !tt_vector_push_pointer(&w->comms, w->alloc, name);
    }
}

static tt_status merge_streams(bundle_reader *b, tt_error *err)
{
    tt_kernel_worker *w = b->w;
    const tt_bundle *bundle = w->bundle;
    const char *bytes = tt_buffer_str(&w->bytes).ptr;
    tt_message compact;
    tt_message_read(&compact, (tt_str){bytes + bundle->compact_start, bundle->compact_len},
                    &b->damaged);
    read_comms(w, &compact);
    compact_stream wakings;
    compact_stream switches;
    message_stream messages = {
        .events = {.rest = tt_wire_of((tt_str){bytes + bundle->start, bundle->len}, &b->damaged),
                   .field = TT_BUNDLE_EVENTS}};
    open_compact(&wakings, &compact, TT_SCHED_WAKING_FIELD);
    open_compact(&switches, &compact, TT_SCHED_SWITCH_FIELD);
    advance_messages(&messages);

    tt_status status = TT_OK;
    while (status == TT_OK && !w->failed) {
        compact_stream *first = wakings.timestamp <= switches.timestamp ? &wakings : &switches;
        if (first->timestamp < messages.timestamp)
            status = take_compact(b, first, err);
        else if (messages.timestamp != never)
            status = take_message(b, &messages, err);
        else
            break;
    }
    return status == TT_OK && w->failed ? tt_fail_memory(err) : status;
}

static void catch_up(tt_kernel_worker *w, const tt_bundle *bundle)
{
    w->bundle = bundle;
    if (memcmp(&w->machine, &bundle->machine, sizeof w->machine) != 0)
        tt_memo_clear(&w->known); /* the same bytes now give other cells */
    w->machine = bundle->machine;
    while (w->last_definition != bundle->last_definition) {
        tt_definition *definition = w->last_definition->next;
        if (definition->is_symbol)
            tt_kernel_index(w, &w->symbols, definition->id, definition);
        else
            tt_describe_kernel_schema(w, (uint32_t)definition->id, definition->text);
        w->last_definition = definition;
    }
}

tt_status tt_decode_bundles(tt_kernel_worker *w, tt_clocks *clocks, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t i = 0; i < w->bundles.count && status == TT_OK; i++) {
        const tt_bundle *bundle = (const tt_bundle *)w->bundles.items + i;
        catch_up(w, bundle);
        bundle_reader b = {w, clocks, bundle->running};
        if (b.running.name)
            b.running.name = tt_kernel_name(w, tt_value_str(*b.running.name));
        status = merge_streams(&b, err);
        if (status == TT_OK && b.damaged)
            status = tt_report_damage_at(w->decoder->recorder, bundle->place, err);
    }
    w->bundles.count = w->bytes.len = 0;
    return status;
}
