/*
 * Readers pull their bytes, but a caller of tt_parser_feed() pushes them. So the reader runs on a
 * thread of its own, over a source that waits for each chunk.
 */
#ifndef TT_IO_FEED_H
#define TT_IO_FEED_H

#include "io/file_source.h"

typedef struct tt_feed tt_feed;

/* It must close the source. */
typedef tt_status (*tt_feed_reader)(void *user, tt_source *source, tt_error *err);

/* With live, each chunk is handed over at once; otherwise small ones are gathered first. */
tt_status tt_feed_start(const tt_allocator *alloc, bool live, tt_feed_reader reader, void *user,
                        tt_feed **feed, tt_error *err);

/* After an interrupt, further bytes are dropped, and the reader finds its input cut there. */
void tt_feed_watch(tt_feed *feed, const tt_interrupt *interrupt);

/* Returns when the reader has taken the bytes and asks for more, or has ended. */
tt_status tt_feed_give(tt_feed *feed, tt_str bytes, tt_error *err);

/* Ends the input, waits for the reader, and frees the feed. */
tt_status tt_feed_end(tt_feed *feed, tt_error *err);

/* The same, but the reader is made to fail. NULL is allowed. */
void tt_feed_abandon(tt_feed *feed);

#endif
