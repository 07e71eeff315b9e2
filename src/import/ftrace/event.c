#include "import/ftrace/event.h"

#include "base/error.h"
#include "import/ftrace/notice.h"
#include "import/ticks.h"

tt_status tt_report_line(tt_line_reader *reader, uint32_t number, const char *reason, tt_error *err)
{
    const tt_diagnostic diagnostic = {
        .line = number, .reason = reason, .text = tt_line(reader, number)};
    return tt_recorder_diagnose(reader->decoder->recorder, &diagnostic, err);
}

const char *tt_after_nul_run(tt_str line)
{
    /* One NUL is a marker's own, so only several make a run. */
    static const char run[8] = {0};
    if (line.len > TT_LINE_TAIL)
        line = tt_str_from(line, line.len - TT_LINE_TAIL);
    for (const char *last; (last = memrchr(line.ptr, '\0', line.len));) {
        line = tt_str_span(line.ptr, last);
        if (line.len + 1 >= sizeof run && memcmp(last + 1 - sizeof run, run, sizeof run) == 0)
            return last + 1;
    }
    return NULL;
}

static bool continues_event(const tt_event_kind *kind, tt_str line)
{
    tt_header header;
    if (kind->extra_lines == TT_ALL_FRAMES && !tt_str_starts(tt_str_trim_start(line), "=>"))
        return false;
    return !tt_parse_header(line, &header) &&
           (kind->extra_lines == TT_ALL_FRAMES || tt_parse_notice(line).kind != TT_NOTICE_LOST);
}

tt_status tt_take_extra_lines(tt_line_reader *reader, const tt_event_kind *kind, tt_str *text,
                              tt_str *payload, tt_error *err)
{
    tt_buffer *joined = &reader->composed;
    const size_t payload_start = (size_t)(payload->ptr - text->ptr);
    if (text->ptr != joined->data) {
        joined->len = 0;
        tt_buffer_add(joined, *text);
    }
    const char *start = tt_raw_line(reader, reader->next_line - 1).ptr;
    const size_t most = kind->extra_lines == TT_ALL_FRAMES ? SIZE_MAX : kind->extra_lines;
    for (size_t taken = 0; taken < most && reader->next_line < reader->line_count;
         taken++, reader->next_line++) {
        const tt_str line = tt_line(reader, reader->next_line);
        if (!tt_is_sound_line(reader, reader->next_line) ||
            (size_t)(tt_str_end(line) - start) > TT_MAX_LINE || !continues_event(kind, line))
            break;
        tt_buffer_add_char(joined, '\n');
        tt_buffer_add(joined, line);
    }
    /* The newline keeps an event that has no more lines from matching, in the memo, one that has.
     */
    tt_buffer_add_char(joined, '\n');
    if (joined->failed)
        return tt_fail_memory(err);
    *text = tt_buffer_str(joined);
    *payload = tt_str_span(text->ptr + payload_start, tt_str_end(*text) - 1);
    return TT_OK;
}

int64_t tt_event_ns(tt_line_reader *reader, tt_timestamp time)
{
    const double clock_hz = reader->decoder->recorder->trace->options.clock_hz;
    reader->findings.has_ticks |= time.form == TT_TIME_TICKS;
    return time.form == TT_TIME_TICKS ? tt_ns_of_ticks(time.value, clock_hz) : time.value;
}

tt_status tt_add_any_row(tt_line_reader *reader, const tt_text_event *event,
                         const tt_record *record, tt_error *err)
{
    const int64_t ts_ns = tt_event_ns(reader, event->time);
    reader->findings.timeless_events += event->time.form == TT_TIME_NONE;
    if (event->time.form != TT_TIME_NONE && !tt_is_clock_marker(ts_ns, record))
        return tt_add_timed_row(reader, event, ts_ns, record, err);
    /* Neither shows that a CPU's time starts again. */
    return tt_recorder_add(reader->decoder->recorder, 0, event->line, event->context, record, err);
}

static bool is_unprintable(tt_str text)
{
    return !text.len ||
           ((*text.ptr == 'U' || *text.ptr == '[') &&
            (tt_str_starts(text, "UNKNOWN TYPE ") || tt_str_starts(text, "Unknown type ") ||
             tt_str_starts(text, "[UNKNOWN EVENT]")));
}

tt_status tt_read_new_event(tt_line_reader *reader, const tt_text_event *event, uint32_t hash,
                            tt_error *err)
{
    tt_str text = event->text;
    if (is_unprintable(text))
        return tt_report_line(reader, event->line, "the event was not printed", err);
    tt_str payload = {0};
    tt_event_kind *kind = NULL;
    const tt_record *record = NULL;
    tt_status status = tt_decoder_route(reader->decoder, text, &kind, &payload, err);
    if (status == TT_OK && kind->extra_lines) {
        status = tt_take_extra_lines(reader, kind, &text, &payload, err);
        hash = tt_memo_hash(text);
        record = tt_memo_find(&reader->decoder->records, text, hash);
    }
    const bool is_in_block = (uintptr_t)text.ptr - (uintptr_t)reader->text.ptr < reader->text.len;
    const tt_subject subject = {payload, tt_str_end(is_in_block ? reader->text : text),
                                &reader->decoder->fields};
    if (status == TT_OK && !record)
        status = tt_decode_payload_once(reader->decoder, kind, text, hash, &subject, &record, err);
    return status == TT_OK ? tt_add_row(reader, event, record, err) : status;
}
