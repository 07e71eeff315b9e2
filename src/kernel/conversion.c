#include "kernel/conversion.h"

#include "base/number.h"

static bool is_flag(char c)
{
    return c == '-' || c == '0' || c == '#' || c == '+' || c == ' ';
}

static bool is_alphanumeric(char c)
{
    return tt_is_letter(c) || tt_is_digit(c);
}

static void take_flags(tt_str *format, tt_conversion *conversion)
{
    const tt_str flags = tt_str_take_while(format, is_flag);
    conversion->left_aligned = tt_str_find(flags, "-") != NULL;
    conversion->zero_padded = tt_str_find(flags, "0") != NULL;
    conversion->alternate = tt_str_find(flags, "#") != NULL;
    if (tt_str_find(flags, "+"))
        conversion->sign = '+';
    else if (tt_str_find(flags, " "))
        conversion->sign = ' ';
}

static int take_amount(tt_str *format)
{
    if (tt_str_take(format, "*"))
        return TT_FROM_ARGUMENT;
    uint64_t amount = 0;
    if (!tt_take_uint(format, &amount))
        return TT_NOT_GIVEN;
    return amount < TT_MAX_WIDTH ? (int)amount : TT_MAX_WIDTH;
}

static uint8_t take_size(tt_str *format, uint8_t long_size)
{
    if (tt_str_take(format, "ll") || tt_str_take(format, "L"))
        return 8;
    if (tt_str_take(format, "l") || tt_str_take(format, "z") || tt_str_take(format, "Z") ||
        tt_str_take(format, "t"))
        return long_size;
    if (tt_str_take(format, "hh"))
        return 1;
    return tt_str_take(format, "h") ? 2 : 4;
}

static bool take_type(tt_str *format, uint8_t long_size, tt_conversion *conversion)
{
    static const char types[] = "cdiopsuxX";
    if (!format->len || !memchr(types, format->ptr[0], sizeof types - 1))
        return false;
    conversion->type = format->ptr[0];
    *format = tt_str_from(*format, 1);
    conversion->extension = (tt_str){format->ptr, 0};
    if (conversion->type == 'i')
        conversion->type = 'd';
    if (conversion->type == 'c')
        conversion->size = 1;
    if (conversion->type == 'p' || conversion->type == 's')
        conversion->size = long_size;
    if (conversion->type == 'p')
        conversion->extension = tt_str_take_while(format, is_alphanumeric);
    return true;
}

bool tt_take_conversion(tt_str *format, uint8_t long_size, tt_buffer *literal,
                        tt_conversion *conversion)
{
    tt_buffer_add(literal, tt_str_take_until(format, '%'));
    while (tt_str_take(format, "%")) {
        tt_buffer_add_char(literal, '%');
        tt_buffer_add(literal, tt_str_take_until(format, '%'));
    }
    *conversion = (tt_conversion){0};
    take_flags(format, conversion);
    conversion->width = take_amount(format);
    conversion->precision = tt_str_take(format, ".") ? take_amount(format) : TT_NOT_GIVEN;
    conversion->size = take_size(format, long_size);
    return take_type(format, long_size, conversion);
}

void tt_buffer_add_unescaped(tt_buffer *buffer, tt_str text)
{
    while (text.len) {
        tt_buffer_add(buffer, tt_str_take_until(&text, '\\'));
        if (!text.len)
            break;
        char c = text.ptr[0];
        if (c == 'n')
            c = '\n';
        else if (c == 't')
            c = '\t';
        else if (c == '0')
            c = '\0';
        else if (c != '"' && c != '\'' && c != '\\')
            tt_buffer_add_char(buffer, '\\');
        tt_buffer_add_char(buffer, c);
        text = tt_str_from(text, 1);
    }
}

bool tt_conversion_is_address(const tt_conversion *conversion)
{
    const tt_str extension = conversion->extension;
    return conversion->type == 'p' &&
           (!extension.len || extension.ptr[0] == 'K' || extension.ptr[0] == 'x');
}

bool tt_conversion_is_hex(const tt_conversion *conversion)
{
    return conversion->type == 'x' || conversion->type == 'X' ||
           tt_conversion_is_address(conversion);
}

bool tt_conversion_is_symbol(const tt_conversion *conversion)
{
    const tt_str extension = conversion->extension;
    /* %pf and %pF are the spellings before Linux 5.5; %pfw, since then, is something else. */
    return extension.len && strchr("sSfFB", extension.ptr[0]) && !tt_str_starts(extension, "fw");
}
