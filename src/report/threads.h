/* One play of what threads did, which feeds the waits, their statistics and the picks' details. */
#ifndef TT_REPORT_THREADS_H
#define TT_REPORT_THREADS_H

#include "analysis/model/latency.h"
#include "report/details.h"
#include "report/waits.h"

/* Start from zeroes and the first three members. */
typedef struct {
    tt_trace *trace;
    tt_details *details;
    tt_history *history;     /* gets every spell in a queue; or NULL */
    tt_latency_meter *meter; /* NULL if the trace lacks the events */
    tt_waits *waits;
} tt_threads;

/* May add notes to the trace. Whether or not this succeeds, end with tt_threads_free(). */
tt_status tt_threads_play(tt_threads *threads, tt_interval span, tt_error *err);
void tt_threads_free(tt_threads *threads);

/* Fills a history with what explains the waits and the details, from another play. */
tt_status tt_threads_collect_history(const tt_threads *threads, tt_history *history, tt_error *err);

#endif
