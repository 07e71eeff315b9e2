/*
 * A bundle holds one CPU's events in three streams: whole messages, and columns of wakings and of
 * switches. The columns leave out who was running, so the streams are merged by time.
 */
#include "import/perfetto/kernel_schema.h"

enum {
    BUNDLE_CPU = 1,
    BUNDLE_EVENTS = 2,
    BUNDLE_LOST_EVENTS = 3,
    BUNDLE_COMPACT = 4,
    BUNDLE_CLOCK = 5,
    BUNDLE_FTRACE_NS = 6,
    BUNDLE_BOOT_NS = 7,
    BUNDLE_ERRORS = 8,
    BUNDLE_DESCRIPTORS = 11,
    CLOCK_IS_MONOTONIC_RAW = 4,

    EVENT_TIMESTAMP = 1,
    EVENT_PID = 2,
    EVENT_FLAGS = 5,

    COMPACT_COMMS = 5,

    EVENTS_PER_BLOCK = 8192,
};

enum {
    DELTA,
    PID,
    PRIO,
    COMM,
    DETAIL,
    FLAGS, /* the only one that may be missing */
    COLUMNS,
};

static const unsigned switch_fields[COLUMNS] = {1, 3, 4, 6, 2, 0};
static const unsigned waking_fields[COLUMNS] = {7, 8, 10, 11, 9, 12};

/* A stream that has ended has this time. */
static const uint64_t never = UINT64_MAX;

typedef struct {
    uint64_t timestamp;
    uint32_t field;
    bool has_flags;
    tt_repeated columns[COLUMNS];
} compact_stream;

typedef struct {
    uint64_t timestamp;
    int64_t pid;
    int64_t flags;
    uint32_t field; /* 0 if it has no message */
    tt_str key;
    tt_str message;
    tt_repeated events;
} message_stream;

typedef struct {
    tt_perfetto *p;
    uint32_t cpu;
    tt_kernel_cpu *state;
    uint32_t clock;
    int64_t first_ns;
} bundle_reader;

static void advance_compact(compact_stream *stream)
{
    uint64_t delta = 0;
    if (!tt_next_number(&stream->columns[DELTA], TT_WIRE_VARINT, &delta))
        stream->timestamp = never;
    else if (__builtin_add_overflow(stream->timestamp, delta, &stream->timestamp) ||
             stream->timestamp == never)
        *stream->columns[DELTA].rest.damaged = true;
}

static void open_compact(compact_stream *stream, const tt_message *compact, uint32_t field)
{
    const unsigned *fields = field == TT_SCHED_SWITCH_FIELD ? switch_fields : waking_fields;
    stream->timestamp = 0;
    stream->field = field;
    stream->has_flags = fields[FLAGS] && tt_message_has(compact, fields[FLAGS]);
    for (size_t column = 0; column < COLUMNS; column++)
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
    tt_wire wire = tt_wire_of(tt_wire_bytes(value), stream->events.rest.damaged);
    const char *start = wire.next;
    for (uint32_t field; (field = tt_wire_next(&wire, &value)); start = wire.next) {
        if (value.bytes) {
            stream->field = field;
            stream->key = tt_str_span(start, wire.next);
            stream->message = tt_wire_bytes(value);
        } else if (field == EVENT_TIMESTAMP && value.number != never) {
            stream->timestamp = value.number;
        } else if (field == EVENT_PID) {
            stream->pid = (int32_t)value.number;
        } else if (field == EVENT_FLAGS) {
            stream->flags = (uint8_t)value.number;
        }
    }
}

static tt_status record(bundle_reader *b, uint64_t timestamp, int64_t pid, int64_t flags,
                        const tt_kernel_event *event, tt_error *err)
{
    tt_perfetto *p = b->p;
    if (!event->record)
        return TT_OK;
    if (event->next.name)
        b->state->running = event->next;
    const int64_t ts_ns = b->clock == p->clocks.trace_clock
                              ? (int64_t)timestamp
                              : tt_clocks_convert(&p->clocks, 0, b->clock, timestamp);
    if (ts_ns < 0) {
        p->tally.reasons[TT_TALLY_NO_TIME]++;
        return TT_OK;
    }
    if (b->first_ns == TT_UNKNOWN)
        b->first_ns = ts_ns;
    for (size_t i = 0; i < 2 && event->names[i].task; i++)
        tt_task_rename(event->names[i].task, event->names[i].name, ts_ns);
    p->kernel->block_events++;
    const tt_context *context = tt_kernel_context(p, b->cpu, pid, flags);
    return context ? tt_recorder_add(p->decoder->recorder, ts_ns, 0, context, event->record, err)
                   : tt_tracks_status(p->tracks, err);
}

static tt_status take_message(bundle_reader *b, message_stream *stream, tt_error *err)
{
    const tt_kernel_event *event = NULL;
    tt_status status = TT_OK;
    if (stream->field)
        status = tt_decode_kernel_message(b->p, stream->field, stream->key, stream->message, &event,
                                          err);
    else
        tt_tally_kind(b->p->tally.kernel_events, 0);
    if (status == TT_OK && event)
        status = record(b, stream->timestamp, stream->pid, stream->flags, event, err);
    advance_messages(stream);
    return status;
}

static tt_status take_compact(bundle_reader *b, compact_stream *stream, tt_error *err)
{
    tt_perfetto *p = b->p;
    uint64_t cells[COLUMNS] = {0};
    for (size_t column = PID; column < (stream->has_flags ? COLUMNS : FLAGS); column++)
        p->damaged |= !tt_next_number(&stream->columns[column], TT_WIRE_VARINT, &cells[column]);
    p->damaged |= cells[COMM] >= p->kernel->comms.count;
    if (p->damaged)
        return TT_OK;

    const tt_named_task running = b->state->running;
    const tt_value *const *comms = p->kernel->comms.items;
    const tt_compact_event compact = {
        .previous = stream->field == TT_SCHED_SWITCH_FIELD ? running : (tt_named_task){0},
        .task = {comms[cells[COMM]], (int32_t)cells[PID], (int32_t)cells[PRIO]},
        .detail = (int64_t)cells[DETAIL],
        .field = stream->field,
    };
    const tt_kernel_event *event = NULL;
    tt_status status = tt_decode_compact_event(p, &compact, &event, err);
    if (status == TT_OK)
        status = record(b, stream->timestamp, running.name ? running.pid : TT_UNKNOWN,
                        stream->has_flags ? (uint8_t)cells[FLAGS] : TT_UNKNOWN, event, err);
    advance_compact(stream);
    return status;
}

static void read_comms(tt_perfetto *p, const tt_message *compact)
{
    p->kernel->comms.count = 0;
    tt_repeated each = tt_message_each(compact, COMPACT_COMMS);
    for (tt_wire_value text; tt_next_value(&each, &text);)
        p->tracks->failed |= !tt_vector_push_pointer(
            &p->kernel->comms, p->trace->alloc, tt_tracks_text(p->tracks, tt_wire_bytes(text)));
}

/* Between events, as a block's end may free the records that are remembered. */
static tt_status next_block(tt_perfetto *p, tt_error *err)
{
    tt_recorder *recorder = p->decoder->recorder;
    const uint32_t generation = recorder->generation;
    const uint32_t number = recorder->block.number + 1;
    const tt_status status = tt_recorder_end(recorder, err);
    if (status != TT_OK)
        return status;
    tt_decoder_begin_block(p->decoder, number);
    if (recorder->generation != generation)
        tt_map_free(&p->kernel->known_keys);
    p->kernel->block_events = 0;
    return TT_OK;
}

static tt_status merge_streams(bundle_reader *b, const tt_message *bundle, tt_error *err)
{
    tt_message compact;
    tt_message_open(bundle, BUNDLE_COMPACT, &compact);
    read_comms(b->p, &compact);
    compact_stream wakings;
    compact_stream switches;
    message_stream messages = {.events = tt_message_each(bundle, BUNDLE_EVENTS)};
    open_compact(&wakings, &compact, TT_SCHED_WAKING_FIELD);
    open_compact(&switches, &compact, TT_SCHED_SWITCH_FIELD);
    advance_messages(&messages);

    tt_status status = tt_tracks_status(b->p->tracks, err);
    while (status == TT_OK && !b->p->damaged) {
        compact_stream *first = wakings.timestamp <= switches.timestamp ? &wakings : &switches;
        if (b->p->kernel->block_events == EVENTS_PER_BLOCK)
            status = next_block(b->p, err);
        else if (first->timestamp < messages.timestamp)
            status = take_compact(b, first, err);
        else if (messages.timestamp != never)
            status = take_message(b, &messages, err);
        else
            break;
    }
    return status;
}

static uint32_t bundle_clock(tt_perfetto *p, const tt_message *bundle)
{
    const uint64_t clock = tt_message_uint(bundle, BUNDLE_CLOCK);
    if (!clock)
        return TT_CLOCK_BOOTTIME;
    if (clock == CLOCK_IS_MONOTONIC_RAW)
        return TT_CLOCK_MONOTONIC_RAW;
    tt_clocks_align_ftrace(&p->clocks, tt_message_int(bundle, BUNDLE_FTRACE_NS),
                           tt_message_int(bundle, BUNDLE_BOOT_NS));
    return TT_CLOCK_FTRACE;
}

tt_status tt_decode_bundle(tt_perfetto *p, const tt_message *bundle, tt_error *err)
{
    const uint64_t cpu = tt_message_uint(bundle, BUNDLE_CPU);
    bundle_reader b = {p, (uint32_t)cpu, tt_kernel_cpu_at(p, cpu), bundle_clock(p, bundle),
                       TT_UNKNOWN};
    if (!b.state)
        return TT_OK;
    tt_message descriptor;
    for (tt_repeated each = tt_message_each(bundle, BUNDLE_DESCRIPTORS);
         tt_next_message(&each, &descriptor);)
        tt_add_kernel_schema(p, &descriptor);

    /* An error means that the recorder skipped the rest of a kernel page. */
    const bool lost =
        tt_message_uint(bundle, BUNDLE_LOST_EVENTS) || tt_message_has(bundle, BUNDLE_ERRORS);
    if (lost)
        b.state->running = (tt_named_task){0};
    const tt_status status = merge_streams(&b, bundle, err);
    if (p->damaged)
        b.state->running = (tt_named_task){0};
    if (status != TT_OK || !lost)
        return status;
    b.state->loss_recorded = true;
    const tt_diagnostic loss = {.cpu = tt_uint(cpu), .ts_ns = tt_int_if_known(b.first_ns)};
    return tt_recorder_diagnose(p->decoder->recorder, &loss, err);
}
