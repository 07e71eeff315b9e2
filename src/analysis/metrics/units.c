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
    {"ns", TT_UNIT_NS, 1, true},
    {"us", TT_UNIT_NS, 1e3, true},
    {"\u00b5s", TT_UNIT_NS, 1e3},
    {"\u03bcs", TT_UNIT_NS, 1e3},
    {"ms", TT_UNIT_NS, 1e6, true},
    {"s", TT_UNIT_NS, 1e9, true},
    {"count", TT_UNIT_COUNT, 1},
    {"%", TT_UNIT_PERCENT, 1, true},
    {"Hz", TT_UNIT_KHZ, 1e-3},
    {"kHz", TT_UNIT_KHZ, 1, true},
    {"MHz", TT_UNIT_KHZ, 1e3, true},
    {"GHz", TT_UNIT_KHZ, 1e6, true},
    {"C", TT_UNIT_CELSIUS, 1, true},
    {"\u00b0C", TT_UNIT_CELSIUS, 1},
    {"mC", TT_UNIT_CELSIUS, 1e-3},
    {"points", TT_UNIT_PERCENT, 1},
    {"B", TT_UNIT_BYTES, 1, true},
    {"KiB", TT_UNIT_BYTES, 1 << 10, true},
    {"MiB", TT_UNIT_BYTES, 1 << 20, true},
    {"GiB", TT_UNIT_BYTES, 1 << 30, true},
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
    [TT_UNIT_BYTES] = {"B", "a size, in B, KiB, MiB or GiB"},
    [TT_UNIT_NUMBER] = {"", "a plain number"},
};

const char *tt_unit_name(tt_unit unit)
{
    return units[unit].name;
}

bool tt_unit_is_whole(tt_unit unit)
{
    return unit != TT_UNIT_PERCENT && unit != TT_UNIT_CELSIUS && unit != TT_UNIT_NUMBER;
}

double tt_round_quantity(double value, tt_unit unit)
{
    if (unit == TT_UNIT_NUMBER)
        return value;
    return fabs(value) < 1e12 ? round(value * 1000) / 1000 : round(value);
}

double tt_round_value(double value, const tt_metric_spec *spec)
{
    if (spec->key == TT_KEY_OWN)
        return tt_round_quantity(value, spec->unit);
    return tt_unit_is_whole(spec->unit) ? round(value) : tt_round_quantity(value, TT_UNIT_COUNT);
}

bool tt_find_unit(tt_str spelled, tt_unit *unit, double *scale)
{
    *unit = TT_UNIT_NUMBER;
    *scale = 1;
    for (size_t i = 0; i < SPELLINGS; i++) {
        if (tt_str_is(spelled, spellings[i].spelling)) {
            *unit = spellings[i].unit;
            *scale = spellings[i].scale;
            return true;
        }
    }
    return !spelled.len;
}

tt_status tt_unit_scale(tt_str spelled, tt_unit unit, double *scale, tt_error *err)
{
    tt_unit found = unit;
    if (tt_find_unit(spelled, &found, scale) && (found == unit || !spelled.len))
        return TT_OK;
    return tt_fail(err, TT_ERR_FORMAT, "the unit \"%.*s\" does not fit %s",
                   tt_str_quoted_len(spelled), spelled.ptr, units[unit].choices);
}

static bool is_number_char(char c)
{
    return tt_is_digit(c) || (c && strchr("+-.,eE", c));
}

static bool has_digit(tt_str text)
{
    while (text.len && !tt_is_digit(text.ptr[text.len - 1]))
        text.len--;
    return text.len > 0;
}

/* How many times mark splits off three digits: 2 for "1,234,567", and 0 for "1,23" or "0,123". */
static size_t count_thousands(tt_str digits, char mark)
{
    const tt_str lead = tt_str_take_while(&digits, tt_is_digit);
    size_t groups = 0;
    for (; digits.len && digits.ptr[0] == mark; groups++) {
        digits = tt_str_from(digits, 1);
        if (tt_str_take_while(&digits, tt_is_digit).len != 3)
            return 0;
    }
    return lead.len && lead.len <= 3 && lead.ptr[0] != '0' && !digits.len ? groups : 0;
}

/* The thousands separator in a file's number, or 0. One group alone could be three decimals. */
static char thousands_mark(tt_str digits, bool is_whole, char separator)
{
    const size_t commas = count_thousands(digits, ',');
    const size_t points = count_thousands(digits, '.');
    if (commas > 1 || (commas && (is_whole || separator == ',')))
        return ',';
    return points > 1 || (points && is_whole && separator != ',') ? '.' : 0;
}

tt_status tt_parse_quantity(tt_str text, tt_unit unit, double bare_scale, char separator,
                            double *value, tt_error *err)
{
    const int shown = tt_str_quoted_len(text);
    tt_str rest = tt_str_trim(text);
    tt_str_take(&rest, "+");
    const tt_str digits = tt_str_take_while(&rest, is_number_char);
    rest = tt_str_trim(rest);
    double scale = bare_scale;
    const tt_status unit_status = rest.len ? tt_unit_scale(rest, unit, &scale, err) : TT_OK;

    const bool is_whole = tt_unit_is_whole(unit) && scale == 1;
    const char mark = (char)(separator ? thousands_mark(digits, is_whole, separator) : 0);
    const bool may_be_thousands = unit != TT_UNIT_PERCENT && unit != TT_UNIT_CELSIUS;
    if (separator == '\t' && !mark && may_be_thousands && count_thousands(digits, ','))
        return tt_fail(err, TT_ERR_FORMAT,
                       "the comma in \"%.*s\" could mark thousands or decimals; leave it out or "
                       "write a point",
                       shown, text.ptr);
    const bool decimal_comma = separator && separator != ',';
    char plain[TT_NUMBER_ROOM];
    size_t len = 0;
    for (size_t i = 0; digits.len < sizeof plain && i < digits.len; i++)
        if (digits.ptr[i] != mark)
            plain[len++] = (char)(decimal_comma && digits.ptr[i] == ',' ? '.' : digits.ptr[i]);
    if (!tt_parse_real((tt_str){plain, len}, value) || has_digit(rest))
        return tt_fail(err, TT_ERR_FORMAT, "\"%.*s\" is not a number%s", shown, text.ptr,
                       digits.len > 1 ? "; write it with no thousands separator" : "");

    *value = tt_round_quantity(*value * scale, unit);
    if (unit_status == TT_OK && !(fabs(*value) < 1e30))
        return tt_fail(err, TT_ERR_FORMAT, "\"%.*s\" is too large", shown, text.ptr);
    return unit_status;
}

const char *tt_quantity_text(double value, tt_unit unit, tt_number_text *scratch)
{
    if (!scratch)
        return "";
    spelling best = {"", unit, 1};
    for (size_t i = 0; i < SPELLINGS; i++)
        if (spellings[i].unit == unit && spellings[i].shown &&
            (!best.spelling[0] || fabs(value) >= spellings[i].scale * 0.9995))
            best = spellings[i];

    /* Three digits, or all of those before the point. */
    const double scaled = value / best.scale;
    double precision = 1;
    while (fabs(scaled) * precision < 100 && precision < (unit == TT_UNIT_NUMBER ? 1e15 : 100))
        precision *= 10;
    char digits[TT_NUMBER_ROOM + 1];
    *tt_put_real(digits, round(scaled * precision) / precision) = '\0';
    const bool spaced = best.spelling[0] && unit != TT_UNIT_PERCENT;
    (void)snprintf(scratch->bytes, sizeof scratch->bytes, "%.40s%s%s", digits, spaced ? " " : "",
                   best.spelling);
    return scratch->bytes;
}
