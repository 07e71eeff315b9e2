#include "import/ftrace/lines.h"

#include "base/error.h"
#include "import/ftrace/notice.h"

enum {
    BATCH_LINES = 32
};

/* An event on its way to a row. */
typedef struct {
    uint32_t line;
    int64_t ts_ns;
    const tt_context *context;
    tt_str text;
} event;

void tt_line_reader_free(tt_line_reader *reader)
{
    tt_buffer_free(&reader->line_ends);
    tt_buffer_free(&reader->composed);
}

tt_status tt_fail_long_line(tt_error *err, tt_str line)
{
    line = tt_str_trim_start(line);
    return tt_fail(err, TT_ERR_LIMIT,
                   "a line or event is longer than the limit of 1 MiB: \"%.*s...\"",
                   tt_str_quoted_len(line), line.ptr);
}

static inline tt_str line_at(const tt_line_reader *reader, uint32_t number)
{
    const uint32_t *ends = (const void *)reader->line_ends.data;
    const uint32_t start = number ? ends[number - 1] + 1 : 0;
    return tt_trim_line_end((tt_str){reader->text.ptr + start, ends[number] - start});
}

static tt_status report_unreadable(tt_line_reader *reader, uint32_t number, const char *reason,
                                   bool is_prompt, tt_error *err)
{
    const tt_diagnostic diagnostic = {
        .line = number, .reason = reason, .text = line_at(reader, number), .is_prompt = is_prompt};
    return tt_recorder_diagnose(reader->decoder->recorder, &diagnostic, err);
}

static tt_status read_other_line(tt_line_reader *reader, uint32_t number, tt_error *err)
{
    tt_recorder *recorder = reader->decoder->recorder;
    const tt_notice notice = tt_parse_notice(line_at(reader, number));
    if (notice.kind == TT_NOTICE_NONE || notice.kind == TT_NOTICE_PROMPT)
        return report_unreadable(reader, number, "no event header", notice.kind == TT_NOTICE_PROMPT,
                                 err);
    if (notice.kind == TT_NOTICE_HEADER && !reader->has_rows)
        recorder->block.header_end = number + 1;
    if (notice.events && !reader->has_rows)
        recorder->block.declared_events = notice.events;
    if (notice.cpus > recorder->block.declared_cpus)
        recorder->block.declared_cpus = notice.cpus;
    if (notice.kind != TT_NOTICE_LOST && notice.count.kind == TT_NULL)
        return TT_OK;
    reader->next_instance = notice.instance;
    const tt_diagnostic lost = {.line = number, .cpu = notice.cpu, .count = notice.count};
    return tt_recorder_diagnose(recorder, &lost, err);
}

static tt_status find_kind(tt_line_reader *reader, tt_str text, tt_route *route,
                           tt_event_kind **kind, tt_error *err)
{
    tt_route_event(reader->decoder->registry, text, route);
    return tt_decoder_kind(reader->decoder, route->word, kind, err);
}

tt_status tt_event_may_continue(tt_line_reader *reader, tt_str line, bool *continues, tt_error *err)
{
    tt_header header;
    *continues = false;
    if (!tt_parse_header(line, &header) || header.graph_word)
        return TT_OK;
    tt_route route;
    tt_event_kind *kind = NULL;
    const tt_status status = find_kind(reader, header.event, &route, &kind, err);
    *continues = status == TT_OK && kind->extra_lines;
    return status;
}

static bool continues_event(const tt_event_kind *kind, tt_str line)
{
    tt_header header;
    if (tt_parse_header(line, &header))
        return false;
    if (kind->extra_lines == TT_ALL_FRAMES)
        return tt_str_starts(tt_str_trim_start(tt_strip_log_prefix(line)), "=>");
    return tt_parse_notice(line).kind != TT_NOTICE_LOST;
}

/* Joins to the event the lines that its layouts declare. */
static tt_status take_extra_lines(tt_line_reader *reader, const tt_event_kind *kind, tt_str *text,
                                  tt_str *payload, tt_error *err)
{
    tt_buffer *joined = &reader->composed;
    const size_t payload_start = (size_t)(payload->ptr - text->ptr);
    if (text->ptr != joined->data) {
        joined->len = 0;
        tt_buffer_add(joined, *text);
    }
    const size_t most = kind->extra_lines == TT_ALL_FRAMES ? SIZE_MAX : kind->extra_lines;
    for (size_t taken = 0; taken < most && reader->next_line < reader->line_count;
         taken++, reader->next_line++) {
        const tt_str line = line_at(reader, reader->next_line);
        if (!continues_event(kind, line))
            break;
        tt_buffer_add_char(joined, '\n');
        tt_buffer_add(joined, tt_strip_log_prefix(line));
        if (joined->len > TT_MAX_LINE)
            return tt_fail_long_line(err, tt_buffer_str(joined));
    }
    /* A first line alone, if it were remembered, would end later events too soon. */
    tt_buffer_add_char(joined, '\n');
    if (joined->failed)
        return tt_fail_memory(err);
    *text = tt_buffer_str(joined);
    *payload = tt_str_span(text->ptr + payload_start, tt_str_end(*text) - 1);
    return TT_OK;
}

static inline tt_status add_row(tt_line_reader *reader, const event *e, const tt_record *record,
                                tt_error *err)
{
    reader->has_rows = true;
    return tt_recorder_add(reader->decoder->recorder, e->ts_ns, e->line, e->context, record, err);
}

static bool is_unprintable(tt_str text)
{
    return tt_str_starts(text, "UNKNOWN TYPE ") || tt_str_starts(text, "Unknown type ") ||
           tt_str_starts(text, "[UNKNOWN EVENT]");
}

static tt_status read_new_event(tt_line_reader *reader, event e, uint32_t hash, tt_error *err)
{
    if (is_unprintable(e.text) || !e.text.len)
        return report_unreadable(reader, e.line, "the event was not printed", false, err);
    tt_route route;
    tt_event_kind *kind = NULL;
    const tt_record *record = NULL;
    tt_status status = find_kind(reader, e.text, &route, &kind, err);
    if (status == TT_OK && kind->extra_lines) {
        status = take_extra_lines(reader, kind, &e.text, &route.payload, err);
        hash = tt_memo_hash(e.text);
        record = tt_memo_find(&reader->decoder->records, e.text, hash);
    }
    if (status == TT_OK && !record)
        status =
            tt_decode_payload(reader->decoder, kind, e.text, hash, route.payload, &record, err);
    return status == TT_OK ? add_row(reader, &e, record, err) : status;
}

static inline tt_status read_event(tt_line_reader *reader, const event *e, uint32_t hash,
                                   tt_error *err)
{
    const tt_record *record = tt_memo_find(&reader->decoder->records, e->text, hash);
    return record ? add_row(reader, e, record, err) : read_new_event(reader, *e, hash, err);
}

static tt_status keep_context(tt_line_reader *reader, tt_header *header, event *e, tt_error *err)
{
    tt_decoder *decoder = reader->decoder;
    tt_value *instance = &header->context.values[TT_CONTEXT_INSTANCE];
    if (reader->next_instance.len && instance->kind == TT_NULL) {
        *instance = tt_text(reader->next_instance);
        header->prefix.len = 0;
    }
    reader->next_instance.len = 0;
    if (!header->prefix.len)
        return tt_decoder_context(decoder, &header->context, &e->context, err);

    tt_arena *arena = &decoder->recorder->arena;
    tt_memo_entry *entry =
        tt_memo_add(&decoder->contexts, arena, header->prefix, tt_memo_hash(header->prefix));
    if (!entry)
        return tt_arena_failure(arena, err);
    const tt_status status =
        tt_recorder_context(decoder->recorder, &header->context, &e->context, err);
    entry->value = e->context;
    return status;
}

static tt_status name_graph_event(tt_line_reader *reader, tt_header *header, tt_error *err)
{
    tt_buffer *named = &reader->composed;
    reader->decoder->recorder->block.has_graph_lines = true;
    named->len = 0;
    tt_buffer_add_text(named, header->graph_word);
    tt_buffer_add_text(named, ": ");
    tt_buffer_add(named, header->event);
    header->event = tt_buffer_str(named);
    return named->failed ? tt_fail_memory(err) : TT_OK;
}

/* A last line with no newline is an event only if nothing shows that it was cut. */
static tt_status check_last_line(tt_line_reader *reader, tt_str text, bool *whole, tt_error *err)
{
    tt_route route;
    tt_event_kind *kind = NULL;
    const tt_status status = find_kind(reader, text, &route, &kind, err);
    if (status != TT_OK)
        return status;
    const bool lone_word = route.payload.ptr == text.ptr && !memchr(text.ptr, ' ', text.len);
    *whole = !reader->cut && !lone_word && tt_payload_fits(reader->decoder, kind, route.payload);
    reader->decoder->recorder->block.ends_open = *whole;
    return TT_OK;
}

static tt_status read_any_line(tt_line_reader *reader, uint32_t number, bool ended, tt_error *err)
{
    const tt_str line = line_at(reader, number);
    if (line.len > TT_MAX_LINE)
        return tt_fail_long_line(err, line);
    tt_header header;
    if (!tt_parse_header(line, &header))
        return read_other_line(reader, number, err);
    tt_status status = header.graph_word ? name_graph_event(reader, &header, err) : TT_OK;
    bool whole = ended;
    if (status == TT_OK && !ended)
        status = check_last_line(reader, header.event, &whole, err);
    if (status != TT_OK)
        return status;
    if (!whole)
        return report_unreadable(reader, number, "the line is cut short", false, err);

    reader->timeless_lines += !header.has_time;
    event e = {number, header.ts_ns, NULL, header.event};
    status = keep_context(reader, &header, &e, err);
    return status == TT_OK ? read_event(reader, &e, tt_memo_hash(e.text), err) : status;
}

/* A line, split on the guess that its header was seen before. */
typedef struct {
    tt_str prefix; /* empty if it cannot have been */
    tt_str event;
    int64_t ts_ns;
    uint32_t prefix_hash;
    uint32_t event_hash;
} guess;

static inline void make_guess(tt_line_reader *reader, tt_str line, guess *g)
{
    g->prefix = tt_find_time(&reader->last_time, line, &g->ts_ns);
    g->prefix_hash = g->event_hash = 0;
    if (!g->prefix.len || line.len > TT_MAX_LINE) {
        g->prefix.len = 0;
        return;
    }
    g->event = tt_event_after_time(tt_str_from(line, reader->last_time.colon + 1));
    g->prefix_hash = tt_memo_hash(g->prefix);
    g->event_hash = tt_memo_hash(g->event);
    tt_memo_prefetch_slot(&reader->decoder->contexts, g->prefix_hash);
    tt_memo_prefetch_slot(&reader->decoder->records, g->event_hash);
}

/* Most of a line's time would go in waiting for the memos, so lines wait for them together. */
static tt_status read_batch(tt_line_reader *reader, uint32_t count, tt_error *err)
{
    const tt_decoder *decoder = reader->decoder;
    const uint32_t first = reader->next_line;
    guess guesses[BATCH_LINES];
    for (uint32_t i = 0; i < count; i++)
        make_guess(reader, line_at(reader, first + i), &guesses[i]);
    for (uint32_t i = 0; i < count; i++) {
        tt_memo_prefetch_entry(&decoder->contexts, guesses[i].prefix_hash);
        tt_memo_prefetch_entry(&decoder->records, guesses[i].event_hash);
    }

    tt_status status = TT_OK;
    while (status == TT_OK && reader->next_line < first + count) {
        const guess *g = &guesses[reader->next_line - first];
        event e = {.line = reader->next_line++};
        if (g->prefix.len && !reader->next_instance.len)
            e.context = tt_memo_find(&decoder->contexts, g->prefix, g->prefix_hash);
        if (e.context) {
            e.ts_ns = g->ts_ns;
            e.text = g->event;
            status = read_event(reader, &e, g->event_hash, err);
        } else {
            status = read_any_line(reader, e.line, true, err);
        }
    }
    return status;
}

static tt_status read_lines(tt_line_reader *reader, uint32_t ended_lines, tt_error *err)
{
    tt_status status = TT_OK;
    while (status == TT_OK && reader->next_line < ended_lines) {
        const uint32_t left = ended_lines - reader->next_line;
        status = read_batch(reader, left < BATCH_LINES ? left : BATCH_LINES, err);
    }
    if (reader->next_line > ended_lines) /* the line with no newline was part of an event */
        reader->decoder->recorder->block.ends_open = true;
    if (status == TT_OK && reader->next_line < reader->line_count)
        status = read_any_line(reader, reader->next_line++, false, err);
    return status;
}

tt_status tt_read_block(tt_line_reader *reader, uint32_t number, tt_str text, bool cut,
                        tt_error *err)
{
    uint32_t *ends = (void *)tt_buffer_reserve(&reader->line_ends, (text.len + 2) * sizeof *ends);
    if (!ends)
        return tt_fail_memory(err);
    const uint32_t ended_lines = (uint32_t)tt_find_newlines(reader->isa, text, ends);
    ends[ended_lines] = (uint32_t)text.len;
    reader->text = text;
    reader->line_count = ended_lines + (text.len && !tt_str_ends(text, "\n"));
    reader->next_line = 0;
    reader->has_rows = false;
    reader->cut = cut;
    reader->timeless_lines = 0;
    reader->next_instance.len = 0;

    tt_recorder *recorder = reader->decoder->recorder;
    tt_decoder_begin_block(reader->decoder, number);
    tt_status status = read_lines(reader, ended_lines, err);
    uint32_t to_last_text = reader->line_count;
    while (to_last_text && !tt_str_trim_start(line_at(reader, to_last_text - 1)).len)
        to_last_text--;
    recorder->block.lines = reader->line_count;
    recorder->block.lines_to_last_text = to_last_text;
    if (status == TT_OK && reader->timeless_lines)
        status = tt_trace_add_note(recorder->trace,
                                   "events with no time, put at 0 (the ftrace option "
                                   "funcgraph-abstime prints it)",
                                   reader->timeless_lines, err);
    return status == TT_OK ? tt_recorder_end(recorder, err) : status;
}
