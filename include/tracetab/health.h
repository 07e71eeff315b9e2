/** Whether a trace can be trusted, and a summary of it for scripts. */
#ifndef TRACETAB_HEALTH_H
#define TRACETAB_HEALTH_H

#include <tracetab/trace.h>

typedef enum {
    TT_FAULT_LOST,       /**< A buffer lost events. There is one fault for each buffer. */
    TT_FAULT_UNPARSED,   /**< Some lines could not be read. */
    TT_FAULT_DAMAGE,     /**< The input ended early. */
    TT_FAULT_UNRELIABLE, /**< The events are not one sound recording. */
    TT_FAULT_TICKS,      /**< The clock counts ticks at an unknown rate. */
} tt_fault_kind;

/** @p text is a sentence such as "the kernel lost 2,108 events", safe to print on a terminal. */
typedef void (*tt_fault_callback)(void *user, tt_fault_kind kind, const char *text);

/**
 * Call @p callback for each thing that is wrong with the trace.
 *
 * @param callback  May be NULL.
 * @return How many faults there are: 0 for a healthy trace.
 */
TT_API size_t tt_trace_faults(tt_trace *trace, tt_fault_callback callback, void *user);

/** Write the JSON object that `tracetab info --json` prints. */
TT_API tt_status tt_write_info_to(tt_trace *trace, const tt_sink *sink, tt_error *err);

#endif
