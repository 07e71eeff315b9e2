/* A Perfetto trace is a run of packets, each a 0x0a, a length and a message. */
#ifndef TT_IO_PERFETTO_PACKETS_H
#define TT_IO_PERFETTO_PACKETS_H

#include "io/source.h"

/* Whether these first bytes are packets. They are 4096 or more, or the whole input. */
bool tt_starts_with_packet(tt_str start);

/* Start from {.source = source}. */
typedef struct {
    tt_source *source;
    tt_str shown; /* by the last peek */
    size_t used;
} tt_packet_run;

/*
 * The next packet, which lasts until the next call, and where its frame starts. After the last,
 * packet->ptr is NULL. TT_ERR_DAMAGED if the packets end early.
 */
tt_status tt_take_packet(tt_packet_run *run, tt_str *packet, uint64_t *offset, tt_error *err);

#endif
