/* Users' PCRE2 patterns, whose named groups are columns. */
#ifndef TT_FIELDS_PATTERN_H
#define TT_FIELDS_PATTERN_H

#include "fields/fields.h"

typedef struct tt_pattern tt_pattern;

/* One thread's memory for matching. Start from {0}, and free it before the patterns. */
typedef struct {
    void *match_data;
} tt_pattern_scratch;

/* On TT_ERR_ARGUMENT, *error_at (may be NULL) is the byte at fault. */
tt_status tt_pattern_compile(const tt_allocator *alloc, const char *source, tt_pattern **pattern,
                             size_t *error_at, tt_error *err);

/* NULL is allowed. */
void tt_pattern_free(tt_pattern *pattern);

/* The named groups, from left to right. */
size_t tt_pattern_column_count(const tt_pattern *pattern);
const char *tt_pattern_column(const tt_pattern *pattern, size_t index);

/* Appends the groups, typed as {x:auto}, if it matches within the match limit. */
tt_status tt_pattern_match(const tt_pattern *pattern, tt_pattern_scratch *scratch, tt_str payload,
                           tt_fields *fields, bool *matched, tt_error *err);

void tt_pattern_scratch_free(tt_pattern_scratch *scratch);

#endif
