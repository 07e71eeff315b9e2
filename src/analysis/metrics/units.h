/* Quantities to and from text. */
#ifndef TT_ANALYSIS_METRICS_UNITS_H
#define TT_ANALYSIS_METRICS_UNITS_H

#include "base/str.h"

#include <tracetab/metrics.h>

/* As the `unit` column spells it. */
const char *tt_unit_name(tt_unit unit);

/* Keeps three decimals, so that 0.2 ms is exactly 200000 ns and a saved value reads back equal. */
double tt_round_quantity(double value);

/* How many of unit there are in one of the unit that is spelled, which if empty is the same. */
tt_status tt_unit_scale(tt_str spelled, tt_unit unit, double *scale, tt_error *err);

/*
 * Reads a number and perhaps a unit, such as "0.5 ms", as so many of unit. A number with no unit
 * is multiplied by bare_scale. With decimal_comma, "0,5" is a half too.
 */
tt_status tt_parse_quantity(tt_str text, tt_unit unit, double bare_scale, bool decimal_comma,
                            double *value, tt_error *err);

#endif
