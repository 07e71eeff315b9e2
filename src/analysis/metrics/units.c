#include "analysis/metrics/units.h"

#include "base/error.h"
#include "base/number.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    const char *spelling;
    tt_unit unit;
    double scale;
    bool shown; /* to people; these are in rising order */
} spelling;

static const spelling spellings[] = {
    {"ns", TT_UNIT_NS, 1, true},     {"us", TT_UNIT_NS, 1e3, true},
    {"\u00b5s", TT_UNIT_NS, 1e3},    {"\u03bcs", TT_UNIT_NS, 1e3},
    {"ms", TT_UNIT_NS, 1e6, true},   {"s", TT_UNIT_NS, 1e9, true},
    {"count", TT_UNIT_COUNT, 1},     {"%", TT_UNIT_PERCENT, 1, true},
    {"Hz", TT_UNIT_KHZ, 1e-3},       {"kHz", TT_UNIT_KHZ, 1, true},
    {"MHz", TT_UNIT_KHZ, 1e3, true}, {"GHz", TT_UNIT_KHZ, 1e6, true},
    {"C", TT_UNIT_CELSIUS, 1, true}, {"\u00b0C", TT_UNIT_CELSIUS, 1},
    {"mC", TT_UNIT_CELSIUS, 1e-3},
};

enum {
    SPELLINGS = sizeof spellings / sizeof *spellings
};

static const struct {
    const char *name;
    const char *choices;
} units[] = {
    [TT_UNIT_COUNT] = {"count", "a count, which has no unit"},
    [TT_UNIT_NS] = {"ns", "a time, in ns, us, ms or s"},
    [TT_UNIT_PERCENT] = {"%", "a share, in %"},
    [TT_UNIT_KHZ] = {"kHz", "a frequency, in Hz, kHz, MHz or GHz"},
    [TT_UNIT_CELSIUS] = {"C", "a temperature, in C or mC"},
};

const char *tt_unit_name(tt_unit unit)
{
    return units[unit].name;
}

double tt_round_quantity(double value)
{
    return fabs(value) < 1e12 ? round(value * 1000) / 1000 : round(value);
}

tt_status tt_unit_scale(tt_str spelled, tt_unit unit, double *scale, tt_error *err)
{
    *scale = 1;
    for (size_t i = 0; i < SPELLINGS; i++) {
        if (spellings[i].unit == unit && tt_str_is(spelled, spellings[i].spelling)) {
            *scale = spellings[i].scale;
            return TT_OK;
        }
    }
    if (!spelled.len)
        return TT_OK;
    return tt_fail(err, TT_ERR_FORMAT, "the unit \"%.*s\" does not fit %s",
                   tt_str_quoted_len(spelled), spelled.ptr, units[unit].choices);
}

static bool is_number_char(char c)
{
    return tt_is_digit(c) || (c && strchr("+-.,eE", c));
}

tt_status tt_parse_quantity(tt_str text, tt_unit unit, double bare_scale, bool decimal_comma,
                            double *value, tt_error *err)
{
    tt_str rest = tt_str_trim(text);
    tt_str_take(&rest, "+");
    const tt_str digits = tt_str_take_while(&rest, is_number_char);
    char plain[TT_NUMBER_ROOM];
    const size_t len = digits.len < sizeof plain ? digits.len : 0;
    for (size_t i = 0; i < len; i++)
        plain[i] = (char)(decimal_comma && digits.ptr[i] == ',' ? '.' : digits.ptr[i]);
    rest = tt_str_trim(rest);
    if (!tt_parse_real((tt_str){plain, len}, value) || (rest.len && tt_is_digit(rest.ptr[0])))
        return tt_fail(err, TT_ERR_FORMAT, "\"%.*s\" is not a number%s", tt_str_quoted_len(text),
                       text.ptr, digits.len > 1 ? "; write it with no thousands separator" : "");

    double scale = bare_scale;
    const tt_status status = rest.len ? tt_unit_scale(rest, unit, &scale, err) : TT_OK;
    *value = tt_round_quantity(*value * scale);
    if (status == TT_OK && !(fabs(*value) < 1e30))
        return tt_fail(err, TT_ERR_FORMAT, "\"%.*s\" is too large", tt_str_quoted_len(text),
                       text.ptr);
    return status;
}

const char *tt_quantity_text(double value, tt_unit unit, tt_number_text *scratch)
{
    spelling best = {"", unit, 1};
    for (size_t i = 0; i < SPELLINGS; i++)
        if (spellings[i].unit == unit && spellings[i].shown &&
            (!best.spelling[0] || fabs(value) >= spellings[i].scale * 0.9995))
            best = spellings[i];

    /* Three digits, or all of those before the point. */
    const double scaled = value / best.scale;
    const double precision = fabs(scaled) < 10 ? 100 : fabs(scaled) < 100 ? 10 : 1;
    char digits[TT_NUMBER_ROOM + 1];
    *tt_put_real(digits, round(scaled * precision) / precision) = '\0';
    const bool spaced = best.spelling[0] && unit != TT_UNIT_PERCENT;
    (void)snprintf(scratch->bytes, sizeof scratch->bytes, "%.40s%s%s", digits, spaced ? " " : "",
                   best.spelling);
    return scratch->bytes;
}
