/* Android's own packets: the frame timeline, the log, and polled memory. */
#ifndef TT_IMPORT_PERFETTO_ANDROID_H
#define TT_IMPORT_PERFETTO_ANDROID_H

#include "import/perfetto/perfetto.h"

/* The start or the end of a frame, and later the whole of it. */
typedef struct {
    int64_t key;    /* its cookie, and later its token */
    tt_frame frame; /* an end has only start_ns, which is its time */
    enum {
        TT_FRAME_EXPECTED,
        TT_FRAME_ACTUAL,
        TT_FRAME_END,
    } kind;
} tt_frame_edge;

struct tt_android_reader {
    tt_log frame_edges; /* tt_frame_edge */
    tt_builder log;
    bool has_log;
    tt_event_span events;
};

/* android.c */
void tt_decode_process_stats(tt_perfetto *p, const tt_message *stats);
void tt_decode_system_stats(tt_perfetto *p, const tt_message *stats);
tt_status tt_decode_android_log(tt_perfetto *p, const tt_message *log, tt_error *err);
tt_status tt_finish_android(tt_perfetto *p, tt_error *err);

/* frames.c */
void tt_decode_frame_event(tt_perfetto *p, const tt_message *event);
void tt_pair_frames(tt_perfetto *p);

#endif
