/* What the readers of each dialect's events share: the block's lines, and the way to a row. */
#ifndef TT_IMPORT_FTRACE_EVENT_H
#define TT_IMPORT_FTRACE_EVENT_H

#include "import/ftrace/lines.h"

/* An event whose header has been read. */
typedef struct {
    uint32_t line;
    tt_timestamp time;
    const tt_context *context;
    tt_str text;
} tt_text_event;

/* A line of the block, with any prefix still on it. */
static inline tt_str tt_raw_line(const tt_line_reader *reader, uint32_t number)
{
    const uint32_t *ends = (const void *)reader->line_ends.data;
    const uint32_t start = number ? ends[number - 1] + 1 : 0;
    return tt_trim_line_end((tt_str){reader->text.ptr + start, ends[number] - start});
}

static inline tt_str tt_line(const tt_line_reader *reader, uint32_t number)
{
    const tt_str line = tt_raw_line(reader, number);
    return tt_may_have_prefix(line) ? tt_strip_line_prefix(line) : line;
}

/* Adds a row of _unparsed. reason is a constant. */
tt_status tt_report_line(tt_line_reader *reader, uint32_t number, const char *reason,
                         tt_error *err);

/* The end of the line's last run of NUL bytes, as a power cut leaves in a file, or NULL. */
const char *tt_after_nul_run(tt_str line);

/* Whether the line is neither too long nor damaged to be a part of the event above it. */
static inline bool tt_is_sound_line(const tt_line_reader *reader, uint32_t number)
{
    const tt_str line = tt_raw_line(reader, number);
    return line.len <= TT_MAX_LINE && !(reader->has_nul && tt_after_nul_run(line));
}

/*
 * Joins to the event the lines that its layouts declare. text and payload, which is its end, move
 * to reader->composed.
 */
tt_status tt_take_extra_lines(tt_line_reader *reader, const tt_event_kind *kind, tt_str *text,
                              tt_str *payload, tt_error *err);

/* Nanoseconds; ticks stand for them if the options give no rate. */
int64_t tt_event_ns(tt_line_reader *reader, tt_timestamp time);

/* tt_add_row() for ticks, and for an event at time 0 or with none. */
tt_status tt_add_any_row(tt_line_reader *reader, const tt_text_event *event,
                         const tt_record *record, tt_error *err);

static inline tt_status tt_add_timed_row(tt_line_reader *reader, const tt_text_event *event,
                                         int64_t ts_ns, const tt_record *record, tt_error *err)
{
    tt_cpu_runs_add_event(&reader->runs, event->context->cpu, ts_ns);
    return tt_recorder_add(reader->decoder->recorder, ts_ns, event->line, event->context, record,
                           err);
}

static inline tt_status tt_add_row(tt_line_reader *reader, const tt_text_event *event,
                                   const tt_record *record, tt_error *err)
{
    reader->has_rows = true;
    if (event->time.form < TT_TIME_PRECISE || !event->time.value)
        return tt_add_any_row(reader, event, record, err);
    return tt_add_timed_row(reader, event, event->time.value, record, err);
}

/* For an event of the kernel or trace-cmd that decoder->records does not have under hash. */
tt_status tt_read_new_event(tt_line_reader *reader, const tt_text_event *event, uint32_t hash,
                            tt_error *err);

/* Also takes the call chain below the event. */
tt_status tt_read_perf_event(tt_line_reader *reader, const tt_text_event *event, tt_error *err);

/* The same text may mean another thing in each dialect, so the memos have it under another hash. */
static inline uint32_t tt_dialect_hash(tt_dialect dialect, tt_str key)
{
    return tt_memo_hash(key) + (uint32_t)dialect;
}

#endif
