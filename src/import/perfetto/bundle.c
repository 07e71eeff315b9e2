/* Outlining a bundle of kernel events, and handing it to the worker whose turn it is. */
#include "import/perfetto/kernel.h"

#include "base/error.h"
#include "kernel/facts.h"

enum {
    BUNDLE_CPU = 1,
    BUNDLE_LOST_EVENTS = 3,
    BUNDLE_COMPACT = 4,
    BUNDLE_CLOCK = 5,
    BUNDLE_FTRACE_NS = 6,
    BUNDLE_BOOT_NS = 7,
    BUNDLE_ERRORS = 8,
    BUNDLE_LAST_READ = 9,
    BUNDLE_PREVIOUS_END = 10,
    BUNDLE_DESCRIPTORS = 11,
    CLOCK_IS_MONOTONIC_RAW = 4,

    DESCRIBED_FIELD_ID = 1,
    DESCRIBED_MESSAGE = 2,
    FIRST_DESCRIBED_ID = 65536,

    INTERNED_SYMBOLS = 26,
    SYMBOL_ID = 1,
    SYMBOL_TEXT = 2,

    INFO_UTSNAME = 1,
    INFO_PAGE_SIZE = 6,
    UTSNAME_RELEASE = 3,
};

/* The first and last timestamps of a bundle. Start from {UINT64_MAX, 0}. */
typedef struct {
    uint64_t first;
    uint64_t last;
} timestamps;

static tt_definition *last_definition(tt_kernel_reader *kernel)
{
    return kernel->last_definition ? kernel->last_definition : &kernel->first_definition;
}

static void define(tt_perfetto *p, tt_definition definition)
{
    const tt_value *text = tt_tracks_text(p->tracks, definition.text);
    tt_definition *kept = tt_tracks_take(p->tracks, sizeof *kept);
    if (!text || !kept)
        return;
    *kept = definition;
    kept->text = tt_value_str(*text);
    last_definition(p->kernel)->next = kept;
    p->kernel->last_definition = kept;
}

void tt_define_kernel_symbols(tt_perfetto *p, const tt_message *interned_data)
{
    tt_message symbol;
    for (tt_repeated each = tt_message_each(interned_data, INTERNED_SYMBOLS);
         tt_next_message(&each, &symbol);) {
        const uint64_t id = tt_message_uint(&symbol, SYMBOL_ID);
        if (id <= UINT32_MAX)
            define(p, (tt_definition){.id = tt_id_pair(p->sequence->id, (int64_t)id),
                                      .epoch = p->sequence->epoch,
                                      .text = tt_message_bytes(&symbol, SYMBOL_TEXT),
                                      .is_symbol = true});
    }
}

static void define_events(tt_perfetto *p, const tt_message *bundle)
{
    tt_message descriptor;
    for (tt_repeated each = tt_message_each(bundle, BUNDLE_DESCRIPTORS);
         tt_next_message(&each, &descriptor);) {
        const uint32_t id = (uint32_t)tt_message_uint(&descriptor, DESCRIBED_FIELD_ID);
        const tt_str proto = tt_message_bytes(&descriptor, DESCRIBED_MESSAGE);
        const tt_definition *known = tt_id_map_find(&p->kernel->descriptions, id);
        if (id < FIRST_DESCRIBED_ID || (known && tt_str_equal(known->text, proto)))
            continue;
        define(p, (tt_definition){.id = id, .text = proto});
        tt_tracks_index(p->tracks, &p->kernel->descriptions, id, p->kernel->last_definition);
    }
}

void tt_decode_system_info(tt_perfetto *p, const tt_message *info)
{
    tt_message utsname;
    tt_message_open(info, INFO_UTSNAME, &utsname);
    const unsigned version = tt_kernel_version(tt_message_bytes(&utsname, UTSNAME_RELEASE));
    if (version)
        p->kernel->machine.version = version;
    if (tt_message_uint(info, INFO_PAGE_SIZE))
        p->kernel->machine.page_size = (uint32_t)tt_message_uint(info, INFO_PAGE_SIZE);
}

static void include_time(timestamps *times, uint64_t timestamp)
{
    times->first = timestamp < times->first ? timestamp : times->first;
    times->last = timestamp > times->last ? timestamp : times->last;
}

static void include_event(timestamps *times, tt_wire_value event)
{
    bool damaged = false; /* the worker will report it */
    tt_repeated each = {.rest = tt_wire_of(tt_wire_bytes(event), &damaged),
                        .field = TT_EVENT_TIMESTAMP};
    tt_wire_value timestamp = {0};
    if (tt_next_value(&each, &timestamp) && !timestamp.bytes)
        include_time(times, timestamp.number);
}

static void include_column(timestamps *times, const tt_message *compact, unsigned field)
{
    tt_repeated deltas = tt_message_each(compact, field);
    uint64_t sum = 0;
    if (!tt_next_number(&deltas, TT_WIRE_VARINT, &sum))
        return;
    include_time(times, sum);
    for (uint64_t delta = 0; tt_next_number(&deltas, TT_WIRE_VARINT, &delta);)
        sum += delta;
    include_time(times, sum);
}

static timestamps find_timestamps(const tt_message *bundle, const tt_message *compact)
{
    timestamps times = {UINT64_MAX, 0};
    tt_repeated events = tt_message_each(bundle, TT_BUNDLE_EVENTS);
    tt_wire_value first = {0};
    if (tt_next_value(&events, &first)) {
        include_event(&times, first);
        include_event(&times, bundle->values[TT_BUNDLE_EVENTS]);
    }
    include_column(&times, compact, tt_compact_switch_fields[TT_COMPACT_DELTA]);
    include_column(&times, compact, tt_compact_waking_fields[TT_COMPACT_DELTA]);
    return times;
}

/* The last number of a column of switches. Only a varint's last byte lacks the top bit. */
static bool last_switch_cell(const tt_message *compact, size_t column, uint64_t *number)
{
    const unsigned field = tt_compact_switch_fields[column];
    if (!tt_message_has(compact, field))
        return false;
    const tt_wire_value value = compact->values[field];
    *number = value.number;
    if (!value.bytes || !value.number)
        return !value.bytes;
    size_t start = value.number - 1;
    while (start && value.bytes[start - 1] & 0x80)
        start--;
    tt_wire wire = tt_wire_of(tt_str_from(tt_wire_bytes(value), start), compact->whole.damaged);
    return tt_wire_varint(&wire, number);
}

static tt_named_task last_to_run(tt_perfetto *p, const tt_message *compact)
{
    uint64_t pid = 0;
    uint64_t prio = 0;
    uint64_t comm = 0;
    if (!last_switch_cell(compact, TT_COMPACT_PID, &pid) ||
        !last_switch_cell(compact, TT_COMPACT_PRIO, &prio) ||
        !last_switch_cell(compact, TT_COMPACT_COMM, &comm))
        return (tt_named_task){0};
    tt_repeated comms = tt_message_each(compact, TT_COMPACT_COMMS);
    for (tt_wire_value text; tt_next_value(&comms, &text);)
        if (comm-- == 0)
            return (tt_named_task){tt_tracks_text(p->tracks, tt_wire_bytes(text)), (int32_t)pid,
                                   (int32_t)prio};
    return (tt_named_task){0};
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

/* TT_UNKNOWN for 0. These are not events' times, so they are not counted if unaligned. */
static int64_t trace_time(tt_perfetto *p, uint32_t clock, uint64_t timestamp)
{
    if (!timestamp || timestamp > INT64_MAX)
        return TT_UNKNOWN;
    if (clock == p->clocks.trace_clock)
        return (int64_t)timestamp;
    const uint64_t unaligned = p->clocks.unaligned;
    const int64_t ns = tt_clocks_convert(&p->clocks, 0, clock, timestamp);
    p->clocks.unaligned = unaligned;
    return ns;
}

static tt_bundle_outline outline_of(tt_perfetto *p, const tt_message *bundle,
                                    const tt_message *compact, uint32_t clock)
{
    const timestamps times = find_timestamps(bundle, compact);
    tt_bundle_outline outline = {
        .cpu = (uint32_t)tt_message_uint(bundle, BUNDLE_CPU),
        .last_timestamp = times.last,
        .first_ns = trace_time(p, clock, times.first),
        .last_ns = trace_time(p, clock, times.last),
        /* An error means that the recorder skipped the rest of a kernel page. */
        .kernel_lost =
            tt_message_uint(bundle, BUNDLE_LOST_EVENTS) || tt_message_has(bundle, BUNDLE_ERRORS),
    };
    if (tt_message_has(bundle, BUNDLE_PREVIOUS_END)) {
        outline.previous = TT_PREVIOUS_WRITTEN;
        outline.previous_timestamp = tt_message_uint(bundle, BUNDLE_PREVIOUS_END);
    } else if (tt_message_has(bundle, BUNDLE_LAST_READ)) {
        outline.previous = TT_PREVIOUS_READ;
        outline.previous_timestamp = tt_message_uint(bundle, BUNDLE_LAST_READ);
    }
    outline.previous_ns = trace_time(p, clock, outline.previous_timestamp);
    return outline;
}

static bool hand_over(tt_perfetto *p, const tt_message *bundle, tt_bundle waiting)
{
    tt_kernel_worker *w = p->kernel->worker;
    const tt_str bytes = tt_str_span(bundle->whole.next, bundle->whole.end);
    const tt_str compact = tt_message_bytes(bundle, BUNDLE_COMPACT);
    waiting.start = w->bytes.len;
    waiting.len = bytes.len;
    waiting.compact_start = waiting.start + (compact.len ? (size_t)(compact.ptr - bytes.ptr) : 0);
    waiting.compact_len = compact.len;
    waiting.place = p->place;
    waiting.sequence = p->sequence->id;
    waiting.epoch = p->sequence->epoch;
    waiting.machine = p->kernel->machine;
    waiting.last_definition = last_definition(p->kernel);
    if (!w->last_definition)
        w->last_definition = &p->kernel->first_definition;

    tt_buffer_add(&w->bytes, bytes);
    w->block_bytes += bytes.len + sizeof waiting;
    tt_bundle *added = tt_vector_push(&w->bundles, w->alloc, sizeof *added);
    if (added)
        *added = waiting;
    return added && !w->bytes.failed;
}

tt_status tt_read_bundle(tt_perfetto *p, const tt_message *bundle, tt_error *err)
{
    tt_message compact;
    tt_message_open(bundle, BUNDLE_COMPACT, &compact);
    tt_kernel_cpu *cpu = tt_kernel_cpu_at(p, tt_message_uint(bundle, BUNDLE_CPU));
    const uint32_t clock = bundle_clock(p, bundle);
    const tt_bundle_outline outline = outline_of(p, bundle, &compact, clock);
    const tt_named_task last_running = last_to_run(p, &compact);
    define_events(p, bundle);
    if (!cpu || p->damaged || p->tracks->failed)
        return TT_OK;

    const tt_status status = tt_follow_cpu(p, cpu, &outline, err);
    if (status != TT_OK)
        return status;
    if (!hand_over(p, bundle,
                   (tt_bundle){.cpu = outline.cpu, .clock = clock, .running = cpu->running}))
        return tt_fail_memory(err);
    if (tt_message_has(&compact, tt_compact_switch_fields[TT_COMPACT_DELTA]))
        cpu->running = last_running;
    /* Later snapshots would change how another clock converts, so such a bundle cannot wait. */
    return clock == p->clocks.trace_clock ? TT_OK
                                          : tt_decode_bundles(p->kernel->worker, &p->clocks, err);
}
