/*
 * Cutting text into blocks that parse alone: a block ends only before an event's first line. Any
 * worker may take the next. Of a regular file, only the end of the block is looked at while the
 * others wait. Of a pipe or a decompressor, one worker reads while the others parse.
 */
#ifndef TT_IMPORT_FTRACE_BLOCKS_H
#define TT_IMPORT_FTRACE_BLOCKS_H

#include "import/ftrace/lines.h"
#include "io/file_source.h"

/* Start with the first four members, and the allocator in carry. */
typedef struct {
    tt_source *source;
    tt_trace *trace;
    const tt_interrupt *interrupt;
    bool live; /* gives each line as it arrives, not waiting for a block to fill */
    pthread_mutex_t lock;
    tt_buffer carry; /* read, but not in a block yet */
    uint64_t offset; /* of the next block */
    uint32_t next_number;
    bool saw_event;
    bool ended;
} tt_block_cutter;

typedef struct {
    tt_buffer text; /* the worker's own, reused; empty after the last block */
    uint32_t number;
    bool cut; /* by damage */
} tt_text_block;

tt_status tt_next_block(tt_block_cutter *cutter, tt_line_reader *reader, tt_text_block *block,
                        tt_error *err);

#endif
