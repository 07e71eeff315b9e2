/** A trace or a comparison as one HTML page, which needs no network and is always under 5 MB. */
#ifndef TRACETAB_REPORT_H
#define TRACETAB_REPORT_H

#include <tracetab/compare.h>

/** Zero means the default throughout. NULL options are all defaults. */
typedef struct {
    size_t size;               /**< sizeof(tt_report_options) */
    const char *title;         /**< The trace's name will do. */
    const tt_verdict *verdict; /**< From tt_gate_check(), to show what changed. */
    const char *baseline_name; /**< What the verdict compares with. */
} tt_report_options;

/**
 * Say that only a report will be written, so that other payloads need no parsing. For a verdict,
 * call tt_metrics_prepare() too.
 */
TT_API tt_status tt_report_prepare(tt_parser *parser, tt_error *err);

/**
 * Write the page for the trace's window. The file appears whole or not at all. Like
 * tt_trace_table(), this may add notes.
 */
TT_API tt_status tt_write_report(tt_trace *trace, const tt_report_options *options,
                                 const char *path, tt_error *err);

/** The same to a sink. */
TT_API tt_status tt_write_report_to(tt_trace *trace, const tt_report_options *options,
                                    const tt_sink *sink, tt_error *err);

/**
 * Write a page that shows each run as a dot, old beside new, for each metric that changed. Of the
 * options, only the title counts. The file appears whole or not at all.
 */
TT_API tt_status tt_write_comparison_report(const tt_comparison *comparison,
                                            const tt_report_options *options, const char *path,
                                            tt_error *err);

/** The same to a sink. */
TT_API tt_status tt_write_comparison_report_to(const tt_comparison *comparison,
                                               const tt_report_options *options,
                                               const tt_sink *sink, tt_error *err);

#endif
