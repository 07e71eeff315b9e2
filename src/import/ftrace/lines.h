/* One worker's way from blocks of text to rows. */
#ifndef TT_IMPORT_FTRACE_LINES_H
#define TT_IMPORT_FTRACE_LINES_H

#include "base/scan.h"
#include "import/decoder.h"
#include "import/ftrace/header.h"
#include "import/ftrace/restarts.h"
#include "import/ftrace/saved.h"

/* What a worker has noticed in all its blocks, for the trace's summary. */
typedef struct {
    bool has_ticks;
    bool has_switch_without_cpu;
    uint64_t timeless_events;
    uint64_t early_perf_records;
} tt_text_findings;

typedef struct {
    tt_decoder *decoder;
    tt_isa isa;
    tt_buffer line_ends; /* uint32_t */
    tt_buffer composed;  /* an event's text, where the line does not have it in one piece */
    tt_buffer stack;
    tt_cpu_runs runs;
    tt_text_findings findings;
    /* These four only guess what the next line is like. */
    tt_last_time last_time;
    bool columns_move;
    bool saw_prefix;
    tt_dialect dialect;

    tt_str text; /* the block being read */
    uint32_t line_count;
    uint32_t next_line;
    bool has_rows;
    bool has_nul;
    bool cut; /* a last line with no newline is known to be incomplete */
    tt_str next_instance;
} tt_line_reader;

/* Whether or not this succeeds, end with tt_line_reader_free(). The decoder stays the caller's. */
tt_status tt_line_reader_init(tt_line_reader *reader, tt_decoder *decoder, tt_restarts *restarts,
                              tt_error *err);
void tt_line_reader_free(tt_line_reader *reader);

/* Records a block, which it may change. Only the input's last one may lack its last newline. */
tt_status tt_read_block(tt_line_reader *reader, uint32_t number, tt_buffer *text, bool cut,
                        tt_error *err);

/* Whether more lines may belong to the event that has this header. */
tt_status tt_event_may_continue(tt_line_reader *reader, const tt_header *header, bool *continues,
                                tt_error *err);

#endif
