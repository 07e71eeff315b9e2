/* A gate from the inside. */
#ifndef TT_GATE_GATE_H
#define TT_GATE_GATE_H

#include "analysis/metrics/metrics.h"

#include <tracetab/gate.h>

/* A rule passes if the measured value lies on one of these sides of its bound. */
typedef enum {
    TT_BELOW = 1,
    TT_EQUAL = 2,
    TT_ABOVE = 4,
} tt_side;

/* A rule, or a row of a baseline. */
typedef struct {
    const tt_metric_spec *spec;
    const char *key;
    size_t line;
    double value;
    unsigned sides;    /* of a rule; 0 in a baseline */
    const char *text;  /* of a rule */
    const char *bound; /* the end of that text, after the key: " < 1ms" */
    double tolerance;  /* of a row, in its unit: NaN if it has none, infinite for "any" */
} tt_expectation;

/* A metric that a user defined. */
typedef struct {
    tt_metric_spec spec;
    const char *sql; /* NULL while only the baseline has named it */
    double scale;    /* from the query's unit to the metric's */
    size_t line;
} tt_own_metric;

struct tt_gate {
    tt_allocator alloc;
    tt_store store;
    tt_arena arena;
    double tolerance; /* in percent; NaN if none was given */
    bool allow_lost;
    tt_map keys;
    tt_map row_keys; /* a metric's spec and the number of a key */
    tt_vector rows;  /* tt_expectation, numbered as in row_keys */
    tt_vector rules; /* tt_expectation */
    tt_map own_names;
    tt_vector own_metrics; /* tt_own_metric *, numbered as in own_names */
    size_t statements;     /* rules and definitions */
};

/* Their messages start with the line, as "3: ", and tt_gate_load_*() put the path before it. */
tt_status tt_parse_baseline(tt_gate *gate, tt_str text, tt_error *err);
tt_status tt_parse_rules(tt_gate *gate, tt_str text, tt_error *err);

/* Sets the spec and key of an expectation, or says why no metric has that name and key. */
tt_status tt_name_expectation(tt_gate *gate, tt_str name, tt_str key, tt_expectation *expectation,
                              tt_error *err);

/* Adds a row to the baseline, unless it has one for that metric and key. */
tt_status tt_add_baseline_row(tt_gate *gate, const tt_expectation *row, tt_error *err);

/* Or NULL. */
const tt_expectation *tt_find_baseline_row(const tt_gate *gate, tt_metric_id id, const char *key);

/* Steps over the next line, which ends in LF, CRLF or CR, and returns it without its end. */
tt_str tt_take_file_line(tt_str *text);

static inline bool tt_is_pattern(tt_str key)
{
    return tt_str_find(key, "*") || tt_str_find(key, "?");
}

/* own_metrics.c */

/* Letters, digits and _ alone, while every built-in name has a point. */
bool tt_is_own_name(tt_str name);

/* Finds the metric or adds it, with no SQL yet. TT_ERR_FORMAT if it has another unit. */
tt_status tt_declare_own_metric(tt_gate *gate, tt_str name, tt_unit unit, size_t line,
                                tt_own_metric **own, tt_error *err);

tt_status tt_define_own_metric(tt_gate *gate, tt_own_metric *own, tt_str sql, tt_error *err);

static inline tt_own_metric *tt_own_metric_at(const tt_gate *gate, size_t index)
{
    return ((tt_own_metric *const *)gate->own_metrics.items)[index];
}

#endif
