/*
 * `perf script` prints a call chain below its event, innermost frame first, and then a blank line.
 * With `-F +srcline`, a frame or a lone sample has its place in the source below it:
 *
 * mixer   815 [001]    52.100300: sched:sched_wakeup: comm=logger pid=90 prio=120 target_cpu=001
 *         ffffffff810b2b3c try_to_wake_up+0x1dc ([kernel.kallsyms])
 *             7f20aa41c2d0 post_buffer+0x20 (/usr/lib/libmix.so)
 *   post.c:41
 */
#include "base/error.h"
#include "base/number.h"
#include "import/ftrace/event.h"
#include "import/ftrace/perf_text.h"

enum {
    MAX_SAMPLE_FIELDS = 9
};

typedef struct {
    tt_field items[MAX_SAMPLE_FIELDS];
    size_t count;
} field_list;

/* The lines below an event. */
typedef struct {
    uint32_t first;
    uint32_t end;
    tt_str key; /* the event's text and these lines, as they stand in the block */
} chain;

static void add_field(field_list *fields, const char *name, tt_value value)
{
    fields->items[fields->count++] = (tt_field){tt_str_of(name), value, TT_SCALAR};
}

static void add_any_text(field_list *fields, const char *name, tt_str text)
{
    if (text.len)
        add_field(fields, name, tt_text(text));
}

static bool is_source_line(tt_str line)
{
    return line.len > 2 && tt_str_starts(line, "  ") && !tt_is_blank(line.ptr[2]) &&
           (memchr(line.ptr, ':', line.len) || memchr(line.ptr, '[', line.len));
}

static bool is_below_event(tt_str line)
{
    if (tt_is_perf_frame(line) && line.ptr[0] == '\t')
        return true;
    /* A terminal or an editor may have turned the tab into blanks, which a header starts with. */
    tt_header header;
    return (tt_is_perf_frame(line) || is_source_line(line)) && !tt_parse_header(line, &header);
}

static chain take_chain(tt_line_reader *reader, tt_str text)
{
    chain below = {reader->next_line, reader->next_line, text};
    for (; below.end < reader->line_count; below.end++) {
        const tt_str line = tt_line(reader, below.end);
        const size_t len = (size_t)(tt_str_end(line) - text.ptr);
        if (len > TT_MAX_LINE || !is_below_event(line) || !tt_is_sound_line(reader, below.end))
            break;
        below.key.len = len;
    }
    reader->next_line = below.end;
    return below;
}

/* Takes the first word with the blanks before it, and steps over the one after it. */
static tt_str take_padded_word(tt_str *text)
{
    const char *const end = tt_str_end(*text);
    const char *last = text->ptr;
    for (size_t found = TT_VECTOR_BYTES; found == TT_VECTOR_BYTES && last < end; last += found)
        found = tt_first_hit(~tt_blank_hits(tt_load_before(last, end)) &
                             tt_hits_of(tt_load_before(last + 1, end), ' '));
    const tt_str word = tt_str_span(text->ptr, last < end ? last + 1 : end);
    *text = tt_str_from(*text, word.len + (last < end));
    return word;
}

/* The address stands in for a symbol that perf did not find. */
static void add_frame(tt_buffer *stack, tt_str frame)
{
    const tt_str address = take_padded_word(&frame);
    frame = tt_str_trim_end(frame);
    if (stack->len)
        tt_buffer_add_char(stack, '\n');
    if (!frame.len || frame.ptr[0] == '(' || tt_str_take(&frame, "[unknown]")) {
        tt_buffer_add_text(stack, "0x");
        tt_buffer_add(stack, tt_str_trim(address));
        if (tt_str_starts(frame, "("))
            tt_buffer_add_char(stack, ' ');
    }
    tt_buffer_add(stack, frame);
}

/* Appends to reader->stack a frame a line, each with its source line after it. */
static void add_frames(tt_line_reader *reader, const chain *below)
{
    for (uint32_t number = below->first; number < below->end; number++) {
        const tt_str line = tt_line(reader, number);
        if (tt_is_perf_frame(line)) {
            add_frame(&reader->stack, line);
        } else {
            tt_buffer_add_text(&reader->stack, reader->stack.len ? " " : "");
            tt_buffer_add(&reader->stack, tt_str_trim(line));
        }
    }
}

/* With a call chain, a sample's own line has no location: it is the first frame. */
static void add_sample_fields(tt_line_reader *reader, const tt_perf_event *event,
                              const chain *below, field_list *fields)
{
    const tt_str first = below->first < below->end ? tt_line(reader, below->first) : tt_str_of("");
    const bool has_stack = tt_is_perf_frame(first);
    tt_str payload = event->payload;
    uint64_t address = 0;
    tt_perf_location location;
    if (event->period.kind != TT_NULL)
        add_field(fields, "period", event->period);
    const bool has_address = tt_take_perf_data_address(&payload, has_stack, &address);
    if (tt_parse_perf_location(has_stack ? first : payload, &location)) {
        add_field(fields, "ip", tt_hex(location.address));
        add_any_text(fields, "symbol", location.symbol);
        add_any_text(fields, "module", location.module);
        payload.len = has_stack ? payload.len : 0;
    }
    if (has_address)
        add_field(fields, "addr", tt_hex(address));
    add_any_text(fields, "pmu", event->pmu);
    add_any_text(fields, "modifiers", event->modifiers);
    add_any_text(fields, "string", payload);
    add_any_text(fields, has_stack ? "stack" : "source", tt_buffer_str(&reader->stack));
}

static tt_status decode_sample(tt_line_reader *reader, const tt_perf_event *event,
                               const chain *below, uint32_t hash, const tt_record **record,
                               tt_error *err)
{
    tt_decoder *decoder = reader->decoder;
    const bool is_record = event->kind == TT_PERF_RECORD;
    field_list fields; /* too large to zero for each sample */
    fields.count = 0;
    add_frames(reader, below);
    if (is_record) {
        add_field(&fields, "type", tt_text(event->name));
        add_any_text(&fields, "string", event->payload);
        add_any_text(&fields, "stack", tt_buffer_str(&reader->stack));
    } else {
        add_sample_fields(reader, event, below, &fields);
    }
    tt_event_kind *kind = NULL;
    tt_status status =
        tt_decoder_kind(decoder, is_record ? tt_str_of("perf_record") : event->name, &kind, err);
    if (status == TT_OK)
        status = tt_decode_fields(decoder, kind, fields.items, fields.count, record, err);
    /* A record at time 0 must come here to be left out, so the memo does not get any. */
    if (status != TT_OK || is_record)
        return status;
    tt_arena *arena = &decoder->recorder->arena;
    tt_memo_entry *entry = tt_memo_add(&decoder->records, arena, below->key, hash);
    if (!entry)
        return tt_fail_memory(err);
    entry->value = *record;
    return TT_OK;
}

static tt_status decode_tracepoint(tt_line_reader *reader, const tt_perf_event *event, chain below,
                                   uint32_t hash, const tt_record **record, tt_error *err)
{
    tt_route route;
    tt_event_kind *kind = NULL;
    tt_str payload = event->padded_payload;
    const tt_str location = tt_cut_perf_location(&payload);
    tt_route_named_event(reader->decoder->registry, event->name, payload, &route);
    tt_status status = tt_decoder_kind(reader->decoder, route.word, &kind, err);
    if (status != TT_OK)
        return status;

    tt_str key = below.key;
    if (kind->extra_lines) {
        reader->next_line = below.first;
        key = route.payload;
        status = tt_take_extra_lines(reader, kind, &key, &route.payload, err);
        below = take_chain(reader, tt_line(reader, reader->next_line - 1));
        hash = 0; /* key ends in a newline, so no look-up finds it */
    }
    if (location.len)
        add_frame(&reader->stack, location);
    add_frames(reader, &below);
    const tt_field stack = {tt_str_of("stack"), tt_text(tt_buffer_str(&reader->stack)), TT_SCALAR};
    return status == TT_OK ? tt_decode_payload_with(reader->decoder, kind, key, hash, route.payload,
                                                    &stack, reader->stack.len > 0, record, err)
                           : status;
}

/* "lost 412" */
static tt_status add_loss(tt_line_reader *reader, const tt_text_event *event, tt_str payload,
                          tt_error *err)
{
    tt_diagnostic lost = {
        .line = event->line,
        .cpu = event->context->values[TT_CONTEXT_CPU],
        .ts_ns = tt_int(tt_event_ns(reader, event->time)),
        .buffer = "perf",
    };
    int64_t count = 0;
    if (tt_str_take(&payload, "lost ") && tt_take_int(&payload, &count) && count >= 0)
        lost.count = tt_int(count);
    return tt_recorder_diagnose(reader->decoder->recorder, &lost, err);
}

static tt_status add_row(tt_line_reader *reader, const tt_text_event *event,
                         const tt_record *record, tt_error *err)
{
    if (event->context->values[TT_CONTEXT_CPU].kind == TT_NULL)
        reader->findings.has_switch_without_cpu |=
            strcmp(record->shape->event, "sched_switch") == 0;
    return tt_add_row(reader, event, record, err);
}

static tt_status read_new_perf_event(tt_line_reader *reader, const tt_text_event *event,
                                     const chain *below, uint32_t hash, tt_error *err)
{
    tt_perf_event parts;
    if (!tt_parse_perf_event(event->text, &parts)) {
        reader->next_line = below->first;
        return tt_report_line(reader, event->line, "the event has no name", err);
    }
    if (parts.kind == TT_PERF_RECORD && tt_str_starts(parts.name, "LOST")) {
        reader->next_line = below->first;
        return add_loss(reader, event, parts.payload, err);
    }
    /* perf lists the tasks and maps that were there before it began as records at time 0. */
    if (parts.kind == TT_PERF_RECORD && !event->time.value) {
        reader->next_line = below->first;
        reader->findings.early_perf_records++;
        return TT_OK;
    }
    const tt_record *record = NULL;
    reader->stack.len = 0;
    const tt_status status = parts.kind == TT_PERF_TRACEPOINT
                                 ? decode_tracepoint(reader, &parts, *below, hash, &record, err)
                                 : decode_sample(reader, &parts, below, hash, &record, err);
    if (status != TT_OK)
        return status;
    return reader->stack.failed ? tt_fail_memory(err) : add_row(reader, event, record, err);
}

tt_status tt_read_perf_event(tt_line_reader *reader, const tt_text_event *event, tt_error *err)
{
    const chain below = take_chain(reader, event->text);
    const uint32_t hash = tt_dialect_hash(TT_DIALECT_PERF, below.key);
    const tt_record *record = tt_memo_find(&reader->decoder->records, below.key, hash);
    return record ? add_row(reader, event, record, err)
                  : read_new_perf_event(reader, event, &below, hash, err);
}
