/* The derived tables that come from the model. */
#ifndef TT_ANALYSIS_MODEL_TABLES_H
#define TT_ANALYSIS_MODEL_TABLES_H

#include "analysis/derived.h"
#include "analysis/model/play.h"

/* thread_tables.c */
tt_derived_build tt_build_thread, tt_build_process;
tt_derived_build tt_build_thread_state, tt_build_sched_slice, tt_build_sched_latency;

/* signal_tables.c */
tt_derived_build tt_build_signal, tt_build_frequency_residency, tt_build_idle_residency;

static inline tt_value tt_text_if_any(tt_str text)
{
    return text.len ? tt_text(text) : tt_null();
}

/* lacking is a note for a trace without the events, or NULL. */
static inline tt_status tt_publish_or_note(tt_trace *trace, tt_builder *builder,
                                           const char *lacking, tt_error *err)
{
    const tt_status status = lacking ? tt_trace_add_note(trace, lacking, 0, err) : TT_OK;
    return status == TT_OK ? tt_builder_publish(builder, NULL, err) : status;
}

#endif
