/* Quantities to and from text. */
#ifndef TT_ANALYSIS_METRICS_UNITS_H
#define TT_ANALYSIS_METRICS_UNITS_H

#include "analysis/metrics/catalog.h"

/* As the `unit` column spells it. */
const char *tt_unit_name(tt_unit unit);

/* Whether built-in metrics in this unit are whole numbers. */
bool tt_unit_is_whole(tt_unit unit);

/*
 * Keeps three decimals, so that 0.2 ms is exactly 200000 ns and a saved value reads back equal.
 * A plain number may be of any size, and stays as it is.
 */
double tt_round_quantity(double value, tt_unit unit);

/* As a metric's value is kept and printed. */
double tt_round_value(double value, const tt_metric_spec *spec);

/* The unit that is spelled so, such as "ms", and how many of its base it is. False if none is. */
bool tt_find_unit(tt_str spelled, tt_unit *unit, double *scale);

/* How many of unit there are in one of the unit that is spelled, which if empty is the same. */
tt_status tt_unit_scale(tt_str spelled, tt_unit unit, double *scale, tt_error *err);

/*
 * Reads a number and perhaps a unit, such as "0.5 ms", as so many of unit. A number with no unit
 * is multiplied by bare_scale. separator is that of the CSV file it comes from, or 0: in a file, a
 * spreadsheet may have written "77,287" for 77287, or "0,5" for a half.
 */
tt_status tt_parse_quantity(tt_str text, tt_unit unit, double bare_scale, char separator,
                            double *value, tt_error *err);

#endif
