#include "import/ftrace/event.h"

#include "base/error.h"
#include "import/ftrace/colours.h"
#include "import/ftrace/notice.h"
#include "import/ftrace/perf_text.h"

enum {
    BATCH_LINES = 32,
    COLON_VECTORS = 3,
    SCANNED_BYTES = 8 << 10,
    QUOTED_BYTES = 256, /* of a line that is too long to keep */
};

tt_status tt_line_reader_init(tt_line_reader *reader, tt_decoder *decoder, tt_restarts *restarts,
                              tt_error *err)
{
    const tt_trace *trace = restarts->trace;
    *reader = (tt_line_reader){
        .decoder = decoder,
        .isa = tt_best_isa(),
        .line_ends = {trace->alloc},
        .composed = {trace->alloc},
        .stack = {trace->alloc},
    };
    return tt_cpu_runs_init(&reader->runs, restarts, err);
}

void tt_line_reader_free(tt_line_reader *reader)
{
    tt_buffer_free(&reader->line_ends);
    tt_buffer_free(&reader->composed);
    tt_buffer_free(&reader->stack);
    tt_cpu_runs_free(&reader->runs);
}

static tt_status read_other_line(tt_line_reader *reader, uint32_t number, tt_str line,
                                 tt_error *err)
{
    tt_recorder *recorder = reader->decoder->recorder;
    const tt_notice notice = tt_parse_notice(line);
    if (tt_str_trim(line).len)
        reader->next_instance = notice.instance;
    if (notice.kind == TT_NOTICE_NONE || notice.kind == TT_NOTICE_PROMPT) {
        const tt_diagnostic unreadable = {.line = number,
                                          .reason = "no event header",
                                          .text = line,
                                          .is_prompt = notice.kind == TT_NOTICE_PROMPT};
        return tt_recorder_diagnose(recorder, &unreadable, err);
    }
    if (notice.kind == TT_NOTICE_HEADER)
        tt_cpu_runs_add_header(&reader->runs);
    if (notice.kind == TT_NOTICE_HEADER && !reader->has_rows)
        recorder->block.header_end = number + 1;
    if (notice.events && !reader->has_rows)
        recorder->block.declared_events = notice.events;
    if (notice.cpus > recorder->block.declared_cpus)
        recorder->block.declared_cpus = notice.cpus;
    if (notice.kind != TT_NOTICE_LOST && notice.count.kind == TT_NULL)
        return TT_OK;
    const tt_diagnostic lost = {.line = number, .cpu = notice.cpu, .count = notice.count};
    return tt_recorder_diagnose(recorder, &lost, err);
}

tt_status tt_event_may_continue(tt_line_reader *reader, const tt_header *header, bool *continues,
                                tt_error *err)
{
    *continues = header->dialect == TT_DIALECT_PERF;
    if (*continues || header->graph_start.len)
        return TT_OK;
    tt_str payload;
    tt_event_kind *kind = NULL;
    const tt_status status = tt_decoder_route(reader->decoder, header->event, &kind, &payload, err);
    *continues = status == TT_OK && kind->extra_lines;
    return status;
}

static inline tt_status read_event(tt_line_reader *reader, const tt_text_event *event,
                                   uint32_t hash, tt_error *err)
{
    const tt_record *record = tt_memo_find(&reader->decoder->records, event->text, hash);
    if (!record)
        return tt_read_new_event(reader, event, hash, err);
    ((tt_shape *)record->shape)->memo.hits++;
    return tt_add_row(reader, event, record, err);
}

/* Gives the event its context, and remembers that for later lines that start the same. */
static tt_status keep_context(tt_line_reader *reader, tt_header *header, tt_text_event *event,
                              tt_error *err)
{
    tt_decoder *decoder = reader->decoder;
    tt_value *instance = &header->context.values[TT_CONTEXT_INSTANCE];
    if (reader->next_instance.len && instance->kind == TT_NULL) {
        *instance = tt_text(reader->next_instance);
        header->prefix.len = 0;
    }
    reader->next_instance.len = 0;
    if (!header->prefix.len || reader->has_nul || decoder->no_caches)
        return tt_decoder_context(decoder, &header->context, &event->context, err);

    tt_arena *arena = &decoder->recorder->arena;
    const uint32_t hash = tt_dialect_hash(header->dialect, header->prefix);
    if (header->dialect ==
        TT_DIALECT_GRAPH) /* other lines were looked up before they were parsed */
        event->context = tt_memo_find(&decoder->contexts, header->prefix, hash);
    if (event->context)
        return TT_OK;
    tt_memo_entry *entry = tt_memo_add(&decoder->contexts, arena, header->prefix, hash);
    if (!entry)
        return tt_fail_memory(err);
    const tt_status status =
        tt_recorder_context(decoder->recorder, &header->context, &event->context, err);
    entry->value = event->context;
    return status;
}

static tt_status name_graph_event(tt_line_reader *reader, tt_header *header, tt_error *err)
{
    tt_buffer *named = &reader->composed;
    reader->decoder->recorder->block.has_graph_lines = true;
    named->len = 0;
    tt_buffer_add(named, header->graph_start);
    tt_buffer_add(named, header->event);
    header->event = tt_buffer_str(named);
    return named->failed ? tt_fail_memory(err) : TT_OK;
}

/* A last line with no newline is an event only if nothing shows that it was cut. */
static tt_status check_last_line(tt_line_reader *reader, const tt_header *header, bool *whole,
                                 tt_error *err)
{
    tt_decoder *decoder = reader->decoder;
    const tt_str text = header->event;
    tt_perf_event perf;
    tt_route route;
    if (header->dialect == TT_DIALECT_PERF && tt_parse_perf_event(text, &perf))
        tt_route_named_event(decoder->registry, perf.name, perf.payload, &route);
    else
        tt_route_event(decoder->registry, text, &route);
    tt_event_kind *kind = NULL;
    const tt_status status = tt_decoder_kind(decoder, route.word, &kind, err);
    if (status != TT_OK)
        return status;
    const bool lone_word = route.payload.ptr == text.ptr && !memchr(text.ptr, ' ', text.len);
    /* Kernels order the graph's raw fields in too many ways for layouts to vouch for them. */
    const bool is_raw_call =
        tt_str_starts(kind->name, "funcgraph_") && tt_str_find(route.payload, " depth=");
    *whole = !reader->cut && !lone_word &&
             (is_raw_call || tt_payload_fits(decoder, kind, route.payload));
    decoder->recorder->block.ends_open = *whole;
    return TT_OK;
}

static tt_status read_line(tt_line_reader *reader, uint32_t number, tt_str line, bool ended,
                           tt_error *err)
{
    tt_header header;
    if (!tt_parse_header(line, &header))
        return read_other_line(reader, number, line, err);
    reader->dialect = header.dialect;
    tt_status status =
        header.dialect == TT_DIALECT_GRAPH ? name_graph_event(reader, &header, err) : TT_OK;
    bool whole = ended;
    if (status == TT_OK && !ended)
        status = check_last_line(reader, &header, &whole, err);
    if (status != TT_OK)
        return status;
    if (!whole)
        return tt_report_line(reader, number, "the line is cut short", err);

    tt_text_event event = {number, header.time, NULL, header.event};
    status = keep_context(reader, &header, &event, err);
    if (status != TT_OK)
        return status;
    return header.dialect == TT_DIALECT_PERF
               ? tt_read_perf_event(reader, &event, err)
               : read_event(reader, &event, tt_memo_hash(event.text), err);
}

/* After a power cut, the next boot's first line may follow a run of NUL bytes with no newline. */
static tt_status read_unsound_line(tt_line_reader *reader, uint32_t number, bool ended,
                                   tt_error *err)
{
    const tt_str line = tt_raw_line(reader, number);
    const char *after = tt_after_nul_run(line);
    reader->next_instance.len = 0;
    const tt_diagnostic diagnostic = {
        .line = number,
        .reason = after ? "a run of NUL bytes" : "the line is longer than 1 MiB",
        .text = {line.ptr, strnlen(line.ptr, line.len < QUOTED_BYTES ? line.len : QUOTED_BYTES)},
    };
    const tt_status status = tt_recorder_diagnose(reader->decoder->recorder, &diagnostic, err);
    if (status != TT_OK || !after)
        return status;
    return read_line(reader, number, tt_strip_line_prefix(tt_str_span(after, tt_str_end(line))),
                     ended, err);
}

static tt_status read_any_line(tt_line_reader *reader, uint32_t number, bool ended, tt_error *err)
{
    if (!tt_is_sound_line(reader, number))
        return read_unsound_line(reader, number, ended, err);
    const tt_str line = tt_line(reader, number);
    reader->saw_prefix |= line.len < tt_raw_line(reader, number).len;
    return line.len ? read_line(reader, number, line, ended, err) : TT_OK;
}

/* A line, split on the guess that its header was seen before. */
typedef struct {
    tt_str prefix; /* empty if it cannot have been */
    tt_text_event event;
    uint32_t prefix_hash;
    uint32_t event_hash;
} guess;

static bool split_line(tt_line_reader *reader, tt_str line, guess *g)
{
    g->event.text = (tt_str){line.ptr, 0};
    g->prefix = (tt_str){line.ptr, 0};
    if (line.len > TT_MAX_LINE)
        return false;
    line = reader->saw_prefix ? tt_strip_line_prefix(line) : line;
    const tt_time_place place = tt_find_time(&reader->last_time, line, &g->event.time);
    if (!place.start)
        return false;
    g->prefix = (tt_str){line.ptr, place.start};
    g->event.text = tt_event_after_time(tt_str_from(line, place.colon + 1));
    return true;
}

/* The same at a glance, if the timestamp is like the last one and ends at this colon. */
static inline bool split_at(const tt_last_time *last, tt_str line, size_t colon, guess *g)
{
    /* More blanks, or the "(+12)" of trace-cmd report --ts-diff, may come before the event. */
    if (colon < TT_WINDOW_COLON || colon + 2 >= line.len || line.len > TT_MAX_LINE ||
        line.ptr[colon + 2] <= '(' ||
        !tt_read_like_last(last, line.ptr + colon, &g->event.time.value))
        return false;
    g->prefix = (tt_str){line.ptr, colon - last->len};
    g->event.time.form = TT_TIME_PRECISE;
    g->event.text = tt_str_from(line, colon + 2);
    return true;
}

/* Where the first colon after the task name is, if that is soon. */
static inline size_t first_colon(tt_str line)
{
    size_t colon = 0;
    if (line.len < TT_EARLIEST_COLON + COLON_VECTORS * TT_VECTOR_BYTES)
        return 0;
    for (size_t i = COLON_VECTORS; i-- > 0;) {
        const size_t at = TT_EARLIEST_COLON + i * TT_VECTOR_BYTES;
        const size_t found = tt_first_hit(tt_hits_of(tt_load16(line.ptr + at), ':'));
        colon = at + found + (colon - at - found) * (found / TT_VECTOR_BYTES);
    }
    return colon;
}

/* Most of a line's time would go in waiting for the memos, so lines wait for them together. */
TT_HOT_LOOP static void guess_lines(tt_line_reader *reader, guess *restrict guesses, uint32_t count)
{
    const tt_decoder *decoder = reader->decoder;
    const tt_last_time *last = &reader->last_time;
    const uint32_t *ends = (const uint32_t *)(void *)reader->line_ends.data + reader->next_line;
    const char *const text = reader->text.ptr;
    const char *start = tt_raw_line(reader, reader->next_line).ptr;
    const bool may_glance = last->colon && !reader->saw_prefix;
    /* The kernel's columns are fixed, but systrace's move with the task's name. */
    const bool columns_move = reader->columns_move;
    size_t colon_moves = 0;
    for (guess *g = guesses; g != guesses + count; g++, start = text + *ends++ + 1) {
        const tt_str line = tt_trim_line_end(tt_str_span(start, text + *ends));
        const size_t expected = last->colon;
        const size_t colon = columns_move ? first_colon(line) : expected;
        if (may_glance && split_at(last, line, colon, g)) {
            colon_moves += colon != expected;
        } else {
            split_line(reader, line, g);
            colon_moves += last->colon != expected;
        }
    }
    reader->columns_move = colon_moves > 2;
    for (guess *g = guesses; g != guesses + count; g++) {
        g->prefix_hash = tt_memo_hash(g->prefix);
        g->event_hash = tt_memo_hash_for(&decoder->records, g->event.text);
        tt_memo_prefetch_slot(&decoder->contexts, g->prefix_hash);
        tt_memo_prefetch_slot(&decoder->records, g->event_hash);
    }
    for (const guess *g = guesses; g != guesses + count; g++) {
        tt_memo_prefetch_entry(&decoder->contexts, g->prefix_hash);
        tt_memo_prefetch_entry(&decoder->records, g->event_hash);
    }
}

TT_HOT_LOOP static tt_status read_batch(tt_line_reader *reader, uint32_t count, tt_error *err)
{
    const tt_decoder *decoder = reader->decoder;
    const uint32_t first = reader->next_line;
    guess guesses[BATCH_LINES];
    guess_lines(reader, guesses, count);
    tt_status status = TT_OK;
    while (status == TT_OK && reader->next_line < first + count &&
           reader->dialect == TT_DIALECT_FTRACE) {
        const uint32_t number = reader->next_line++;
        guess *g = &guesses[number - first];
        g->event.line = number;
        g->event.context = g->prefix.len && !reader->next_instance.len
                               ? tt_memo_find(&decoder->contexts, g->prefix, g->prefix_hash)
                               : NULL;
        status = g->event.context ? read_event(reader, &g->event, g->event_hash, err)
                                  : read_any_line(reader, number, true, err);
    }
    return status;
}

/* Most of perf's lines may be frames, which a batch would split for nothing. */
static tt_status read_perf_line(tt_line_reader *reader, tt_error *err)
{
    const uint32_t number = reader->next_line++;
    guess g;
    g.event.line = number;
    g.event.context = NULL;
    if (split_line(reader, tt_raw_line(reader, number), &g) &&
        g.event.time.form == TT_TIME_PRECISE && !reader->next_instance.len)
        g.event.context = tt_memo_find(&reader->decoder->contexts, g.prefix,
                                       tt_dialect_hash(TT_DIALECT_PERF, g.prefix));
    return g.event.context ? tt_read_perf_event(reader, &g.event, err)
                           : read_any_line(reader, number, true, err);
}

static tt_status read_lines(tt_line_reader *reader, uint32_t ended_lines, tt_error *err)
{
    const bool may_guess = !reader->has_nul && !reader->decoder->no_caches;
    tt_status status = TT_OK;
    while (status == TT_OK && reader->next_line < ended_lines) {
        const uint32_t left = ended_lines - reader->next_line;
        if (!may_guess || reader->dialect == TT_DIALECT_GRAPH)
            status = read_any_line(reader, reader->next_line++, true, err);
        else if (reader->dialect == TT_DIALECT_PERF)
            status = read_perf_line(reader, err);
        else
            status = read_batch(reader, left < BATCH_LINES ? left : BATCH_LINES, err);
    }
    if (reader->next_line > ended_lines) /* the line with no newline was part of an event */
        reader->decoder->recorder->block.ends_open = true;
    if (status == TT_OK && reader->next_line < reader->line_count)
        status = read_any_line(reader, reader->next_line++, false, err);
    return status;
}

/* Fills reader->line_ends a piece at a time, so that it needs no room for a line in each byte. */
static tt_line_scan scan_lines(tt_line_reader *reader, tt_str text)
{
    tt_buffer *ends = &reader->line_ends;
    tt_line_scan all = {0};
    ends->len = 0;
    for (size_t start = 0; start < text.len; start += SCANNED_BYTES) {
        const size_t end = text.len - start < SCANNED_BYTES ? text.len : start + SCANNED_BYTES;
        uint32_t *room = (void *)tt_buffer_reserve(ends, (end - start + 2) * sizeof *room);
        if (!room)
            break;
        const tt_line_scan piece = tt_scan_lines(reader->isa, (tt_str){text.ptr, end}, start, room);
        ends->len += piece.newlines * sizeof *room;
        all.newlines += piece.newlines;
        all.has_nul_or_escape |= piece.has_nul_or_escape;
    }
    const uint32_t last_end = (uint32_t)text.len;
    tt_buffer_add(ends, tt_bytes_of(&last_end, sizeof last_end));
    return all;
}

static tt_status find_lines(tt_line_reader *reader, tt_buffer *block, uint32_t *ended_lines,
                            tt_error *err)
{
    tt_line_scan scan = scan_lines(reader, tt_buffer_str(block));
    if (scan.has_nul_or_escape && memchr(block->data, '\033', block->len)) {
        tt_remove_added_colours(block);
        scan = scan_lines(reader, tt_buffer_str(block));
    }
    if (reader->line_ends.failed)
        return tt_fail_memory(err);
    const tt_str text = tt_buffer_str(block);
    *ended_lines = (uint32_t)scan.newlines;
    reader->text = text;
    reader->has_nul = scan.has_nul_or_escape && memchr(text.ptr, '\0', text.len);
    reader->line_count = *ended_lines + (text.len && !tt_str_ends(text, "\n"));
    return TT_OK;
}

tt_status tt_read_block(tt_line_reader *reader, uint32_t number, tt_buffer *text, bool cut,
                        tt_error *err)
{
    uint32_t ended_lines = 0;
    tt_status status = find_lines(reader, text, &ended_lines, err);
    if (status != TT_OK)
        return status;
    reader->next_line = 0;
    reader->has_rows = false;
    reader->cut = cut;
    reader->next_instance.len = 0;

    tt_recorder *recorder = reader->decoder->recorder;
    tt_decoder_begin_block(reader->decoder, number);
    status = read_lines(reader, ended_lines, err);
    uint32_t to_last_text = reader->line_count;
    while (to_last_text && !tt_str_trim_start(tt_line(reader, to_last_text - 1)).len)
        to_last_text--;
    recorder->block.lines = reader->line_count;
    recorder->block.lines_to_last_text = to_last_text;
    if (status == TT_OK)
        status = tt_cpu_runs_end_block(&reader->runs, number, err);
    return status == TT_OK ? tt_recorder_end(recorder, err) : status;
}
