/* JUnit XML, for verdicts and comparisons. Text is escaped and made printable here. */
#ifndef TT_GATE_JUNIT_H
#define TT_GATE_JUNIT_H

#include "base/buffer.h"

typedef enum {
    TT_JUNIT_PASSED,
    TT_JUNIT_FAILED,
    TT_JUNIT_SKIPPED,
    TT_JUNIT_RESULTS,
} tt_junit_result;

/* counts has how many cases will follow with each result. trouble, unless NULL, is an error. */
void tt_junit_open(tt_buffer *xml, const char *suite, const size_t counts[TT_JUNIT_RESULTS],
                   const char *trouble);
void tt_junit_add_case(tt_buffer *xml, const char *group, const char *name, tt_junit_result result,
                       tt_buffer *message);
void tt_junit_close(tt_buffer *xml);

/* Writes the buffer to a file, whole or not at all, or if path is NULL to the sink. Frees it. */
tt_status tt_deliver(tt_buffer *text, const char *path, const tt_sink *sink, tt_error *err);

#endif
