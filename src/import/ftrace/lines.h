/* One worker's way from blocks of text to rows. */
#ifndef TT_IMPORT_FTRACE_LINES_H
#define TT_IMPORT_FTRACE_LINES_H

#include "base/scan.h"
#include "import/decoder.h"
#include "import/ftrace/known_header.h"

enum {
    TT_MAX_LINE = 1 << 20 /* also for an event of several lines */
};

/* Start from {decoder, isa}, with the allocator in both buffers. */
typedef struct {
    tt_decoder *decoder;
    tt_isa isa;
    tt_buffer line_ends; /* uint32_t */
    tt_buffer composed;  /* an event's text, where the line does not have it in one piece */
    tt_last_time last_time;

    tt_str text; /* the block being read */
    uint32_t line_count;
    uint32_t next_line;
    bool has_rows;
    bool cut; /* a last line with no newline is known to be incomplete */
    uint64_t timeless_lines;
    tt_str next_instance;
} tt_line_reader;

void tt_line_reader_free(tt_line_reader *reader);

/* Records a block. Only the input's last one may lack its last newline. */
tt_status tt_read_block(tt_line_reader *reader, uint32_t number, tt_str text, bool cut,
                        tt_error *err);

/* Whether more lines may belong to the event that starts on this one. */
tt_status tt_event_may_continue(tt_line_reader *reader, tt_str line, bool *continues,
                                tt_error *err);

/* Without the carriage returns that adb or Windows added. */
static inline tt_str tt_trim_line_end(tt_str line)
{
    while (line.len && line.ptr[line.len - 1] == '\r')
        line.len--;
    return line;
}

tt_status tt_fail_long_line(tt_error *err, tt_str line);

#endif
