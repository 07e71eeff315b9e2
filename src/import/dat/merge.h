/*
 * Handing out the records of all CPUs as blocks in time order, so that the store need not sort.
 *
 * Each stream has a current run and, loaded ahead, its next. A block is the rest of the current run
 * that ends first, with the records of the other streams up to that time. Only choosing it takes
 * the lock: workers load, merge and decode side by side. Blocks do not depend on how many do so.
 */
#ifndef TT_IMPORT_DAT_MERGE_H
#define TT_IMPORT_DAT_MERGE_H

#include "import/dat/page.h"

typedef struct {
    int64_t ns;  /* negative if it is out of range */
    char *bytes; /* the worker's to overwrite, with the 4 bytes of the entry's header before */
    uint32_t size;
    uint32_t stream;
} tt_dat_event;

typedef struct {
    const tt_dat *dat;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopped;
    struct tt_dat_cursor *cursors; /* by stream */
    size_t first_stream;           /* the streams that are being merged */
    size_t end_stream;
    tt_vector buffers;             /* struct tt_dat_buffer *: all of them */
    struct tt_dat_buffer *unused;  /* a list */
    struct tt_dat_buffer *to_load; /* a list */
    uint32_t next_block;

    /* What the pages told, complete once every worker has had its last block. */
    tt_vector losses;  /* tt_dat_loss, in no order */
    int64_t *first_ns; /* of each stream's first record, or -1 */
    tt_error damage;   /* in the earliest run that has any, whichever worker came first */
    size_t damaged_run;
} tt_dat_merge;

/* One worker's block. Start from {.loader.dat = dat}. */
typedef struct {
    uint32_t number;
    tt_dat_event *events;
    size_t count;
    tt_dat_loader loader;
    tt_vector parts;
    tt_vector room;
} tt_dat_block;

/* Whether or not this succeeds, end with tt_dat_merge_free(). */
tt_status tt_dat_merge_init(tt_dat_merge *merge, const tt_dat *dat, tt_error *err);
void tt_dat_merge_free(tt_dat_merge *merge);

/* Thread-safe. Replaces the block with the next, which has no events at the end. */
tt_status tt_dat_next_block(tt_dat_merge *merge, tt_dat_block *block, tt_error *err);

/* Thread-safe. After a worker's failure, gives the others no more blocks. */
void tt_dat_merge_stop(tt_dat_merge *merge);

void tt_dat_block_free(tt_dat_block *block);

#endif
