#include "table/value.h"

#include "base/number.h"

enum {
    MAX_HEX_DIGITS = 32,
    MAX_DECIMAL_LEN = 40,
};

static tt_value hex_by_look(tt_str text)
{
    const tt_str digits = tt_str_from(text, 2);
    tt_str rest = digits;
    tt_value value = {.len = (uint32_t)digits.len, .kind = TT_HEX};
    if (digits.len > MAX_HEX_DIGITS || !tt_take_hex(&rest, &value.u) || rest.len)
        return tt_text(text);

    bool lower_case = false;
    for (size_t i = 0; i < digits.len; i++) {
        lower_case |= digits.ptr[i] >= 'a';
        value.upper_case |= digits.ptr[i] >= 'A' && digits.ptr[i] < 'a';
    }
    return lower_case && value.upper_case ? tt_text(text) : value;
}

tt_value tt_value_by_look(tt_str text)
{
    if (tt_str_starts(text, "0x"))
        return hex_by_look(text);

    tt_str rest = text;
    const bool negative = tt_str_take(&rest, "-");
    const bool padded = rest.len > 1 && rest.ptr[0] == '0' && tt_is_digit(rest.ptr[1]);
    uint64_t magnitude = 0;
    if (padded || !tt_take_uint(&rest, &magnitude))
        return tt_text(text);
    if (rest.len == 0 && !negative)
        return tt_uint(magnitude);
    if (rest.len == 0 && magnitude - 1 <= INT64_MAX) /* and so not "-0" */
        return tt_int((int64_t)(0 - magnitude));

    tt_value value = tt_text(text);
    if (tt_str_take(&rest, ".") && tt_str_take_while(&rest, tt_is_digit).len && rest.len == 0 &&
        text.len <= MAX_DECIMAL_LEN)
        value.kind = TT_DECIMAL;
    return value;
}

char *tt_put_number(char *out, tt_value value)
{
    switch (value.kind) {
    case TT_INT:
        return tt_put_int(out, value.i);
    case TT_UINT:
        return tt_put_uint(out, value.u);
    case TT_HEX:
        return tt_put_hex(out, value.u, value.len < MAX_HEX_DIGITS ? value.len : MAX_HEX_DIGITS,
                          value.upper_case);
    case TT_REAL:
        return tt_put_real(out, value.real);
    default:
        return out;
    }
}

tt_type tt_type_of_traits(unsigned traits)
{
    const bool huge = traits & TT_TRAIT_HUGE;
    if (traits & TT_TRAIT_TEXT || (huge && traits & (TT_TRAIT_NEGATIVE | TT_TRAIT_FRACTION)))
        return TT_TYPE_TEXT;
    if (traits & TT_TRAIT_FRACTION)
        return traits & TT_TRAIT_HEX ? TT_TYPE_TEXT : TT_TYPE_REAL;
    if (huge || (traits & TT_TRAIT_HEX && !(traits & TT_TRAIT_NEGATIVE)))
        return TT_TYPE_UINT;
    return traits ? TT_TYPE_INT : TT_TYPE_TEXT;
}

static bool is_integer(tt_value value)
{
    return value.kind == TT_INT || value.kind == TT_UINT || value.kind == TT_HEX;
}

bool tt_value_int(tt_value value, int64_t *out)
{
    if (!is_integer(value) || tt_value_traits(value) & TT_TRAIT_HUGE)
        return false;
    *out = value.i;
    return true;
}

bool tt_value_uint(tt_value value, uint64_t *out)
{
    if (!is_integer(value) || tt_value_traits(value) & TT_TRAIT_NEGATIVE)
        return false;
    *out = value.u;
    return true;
}

bool tt_value_real(tt_value value, double *out)
{
    if (value.kind == TT_DECIMAL)
        return tt_parse_real(tt_value_str(value), out);
    if (value.kind == TT_REAL)
        *out = value.real;
    else if (is_integer(value))
        *out = value.kind == TT_INT ? (double)value.i : (double)value.u;
    else
        return false;
    return true;
}

const char *tt_value_text(tt_value value, tt_number_text *scratch, size_t *len)
{
    _Static_assert(sizeof scratch->bytes >= TT_NUMBER_ROOM, "any number must fit");
    if (tt_value_has_text(value)) {
        *len = value.len;
        return value.text ? value.text : "";
    }
    *len = (size_t)(tt_put_number(scratch->bytes, value) - scratch->bytes);
    return value.kind == TT_NULL ? NULL : scratch->bytes;
}
