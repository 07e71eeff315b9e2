#include "import/dat/print.h"

#include "base/number.h"
#include "import/dat/pointers.h"

#include <inttypes.h>
#include <stdio.h>

static void repeat(tt_buffer *out, char c, ptrdiff_t count)
{
    for (; count > 0; count--)
        tt_buffer_add_char(out, c);
}

static void print_padded(tt_buffer *out, const tt_conversion *conversion, tt_str prefix,
                         ptrdiff_t zeros, tt_str text)
{
    const ptrdiff_t blanks = conversion->width - (ptrdiff_t)(prefix.len + text.len) - zeros;
    repeat(out, ' ', conversion->left_aligned ? 0 : blanks);
    tt_buffer_add(out, prefix);
    repeat(out, '0', zeros);
    tt_buffer_add(out, text);
    repeat(out, ' ', conversion->left_aligned ? blanks : 0);
}

static const char *prefix_of(const tt_conversion *conversion, bool negative, bool is_zero)
{
    if (negative)
        return "-";
    if (conversion->type == 'd' && conversion->sign)
        return conversion->sign == '+' ? "+" : " ";
    if (!conversion->alternate || tt_conversion_is_decimal(conversion))
        return "";
    if (conversion->type == 'o')
        return is_zero ? "" : "0";
    return conversion->type == 'X' ? "0X" : "0x"; /* even for 0, unlike the C library */
}

static tt_str digits_of(uint64_t number, char type, char room[TT_NUMBER_ROOM])
{
    if (type == 'o')
        return (tt_str){room, (size_t)snprintf(room, TT_NUMBER_ROOM, "%" PRIo64, number)};
    if (type == 'x' || type == 'X')
        return tt_str_span(room + strlen("0x"), tt_put_hex(room, number, 1, type == 'X'));
    return tt_str_span(room, tt_put_uint(room, number));
}

static void print_number(tt_buffer *out, const tt_conversion *conversion, uint64_t bits)
{
    bits = tt_integer_of(bits, conversion->size, conversion->type == 'd').bits;
    const bool negative = conversion->type == 'd' && (int64_t)bits < 0;
    const tt_str prefix = tt_str_of(prefix_of(conversion, negative, bits == 0));
    char room[TT_NUMBER_ROOM];
    const tt_str text = digits_of(negative ? 0 - bits : bits, conversion->type, room);

    ptrdiff_t zeros = conversion->precision - (ptrdiff_t)text.len;
    if (conversion->zero_padded && !conversion->left_aligned && conversion->precision < 0)
        zeros = conversion->width - (ptrdiff_t)(prefix.len + text.len);
    print_padded(out, conversion, prefix, zeros > 0 ? zeros : 0, text);
}

static void print_text(tt_buffer *out, const tt_conversion *conversion, tt_str text)
{
    if (conversion->precision >= 0 && (size_t)conversion->precision < text.len)
        text.len = (size_t)conversion->precision;
    print_padded(out, conversion, tt_str_of(""), 0, tt_str_before_nul(text));
}

/* The record holds only the address, and the file lists the strings that the kernel knew of. */
static void print_string_at(tt_buffer *out, const tt_dat_kernel *kernel, uint64_t address)
{
    const tt_str text = tt_dat_find_string(kernel, address);
    if (text.ptr)
        tt_buffer_add_unescaped(out, text);
    else if (address)
        tt_dat_print_hex(out, "", address);
    else
        tt_buffer_add_text(out, "(null)");
}

static bool print_pointer(tt_buffer *out, const tt_dat_kernel *kernel,
                          const tt_conversion *conversion, tt_operand operand)
{
    if (operand.bytes.ptr && tt_dat_print_pointee(out, kernel, conversion, operand.bytes))
        return true;
    if (!operand.number.size)
        return false;
    const uint64_t address = tt_integer_of(operand.number.bits, kernel->long_size, false).bits;
    if (tt_conversion_is_symbol(conversion)) {
        const bool with_offset = conversion->extension.ptr[0] < 'a';
        tt_dat_print_symbol(out, kernel, address,
                            with_offset ? TT_SYMBOL_WITH_OFFSET : TT_SYMBOL_WITH_MODULE);
    } else if (tt_str_starts(conversion->extension, "a")) {
        tt_buffer_printf(out, "0x%0*" PRIx64, 2 * operand.number.size, operand.number.bits);
    } else {
        const tt_conversion as_hex = {.type = 'x', .size = 8, .precision = 2 * kernel->long_size};
        print_number(out, &as_hex, address);
    }
    return true;
}

static bool print_operand(tt_buffer *out, const tt_dat_kernel *kernel,
                          const tt_conversion *conversion, tt_operand operand)
{
    const char character = (char)operand.number.bits;
    if (conversion->type == 'p')
        return print_pointer(out, kernel, conversion, operand);
    if (!operand.number.size && (conversion->type != 's' || !operand.bytes.ptr))
        return false;
    if (!operand.number.size)
        print_text(out, conversion, operand.bytes);
    else if (conversion->type == 's')
        print_string_at(out, kernel, operand.number.bits);
    else if (conversion->type == 'c')
        print_text(out, conversion, (tt_str){&character, 1});
    else
        print_number(out, conversion, operand.number.bits);
    return true;
}

static void print_flags(tt_buffer *out, const tt_named_value *named, uint64_t bits, tt_str between)
{
    tt_str separator = tt_str_of("");
    for (; named && bits; named = named->next) {
        if ((bits & named->bits) != named->bits)
            continue;
        tt_buffer_add(out, separator);
        tt_buffer_add(out, named->name);
        bits &= ~named->bits;
        separator = between;
    }
    if (bits) {
        tt_buffer_add(out, separator);
        tt_dat_print_hex(out, "", bits);
    }
}

static void print_symbolic(tt_buffer *out, const tt_named_value *named, uint64_t bits)
{
    while (named && named->bits != bits)
        named = named->next;
    if (named)
        tt_buffer_add(out, named->name);
    else
        tt_dat_print_hex(out, "", bits);
}

static bool print_array(tt_buffer *out, const tt_dat_kernel *kernel, tt_str array, uint64_t count,
                        uint64_t size)
{
    if (size != 1 && size != 2 && size != 4 && size != 8)
        return false;
    tt_bytes elements = {array, kernel->big_endian};
    tt_buffer_add_char(out, '{');
    for (uint64_t i = 0; i < count && elements.rest.len >= size; i++)
        tt_dat_print_hex(out, i ? "," : "", tt_bytes_number(&elements, size));
    tt_buffer_add_char(out, '}');
    return true;
}

static bool print_helper(tt_buffer *out, const tt_dat_record *record, const tt_expr *call)
{
    tt_operand arguments[TT_MAX_OPERANDS] = {0};
    for (size_t i = 0; i < TT_MAX_OPERANDS && call->operands[i]; i++)
        arguments[i] = tt_dat_evaluate(record, call->operands[i]);
    const bool takes_number = call->kind == TT_EXPR_FLAGS || call->kind == TT_EXPR_SYMBOLIC;
    tt_str bytes = call->field ? tt_dat_field_bytes(record, call->field) : arguments[0].bytes;
    if (takes_number ? !arguments[0].number.size : !bytes.ptr)
        return false;

    const uint64_t count = arguments[1].number.size ? arguments[1].number.bits : bytes.len;
    if (call->kind == TT_EXPR_ARRAY)
        return print_array(out, record->kernel, bytes, count, arguments[2].number.bits);
    bytes.len = count < bytes.len ? count : bytes.len;
    if (call->kind == TT_EXPR_FLAGS)
        print_flags(out, call->names, arguments[0].number.bits, arguments[1].bytes);
    else if (call->kind == TT_EXPR_SYMBOLIC)
        print_symbolic(out, call->names, arguments[0].number.bits);
    else if (call->kind == TT_EXPR_BITMASK)
        tt_dat_print_bitmask(out, record->kernel, bytes, 8 * bytes.len);
    else
        tt_dat_print_bytes(out, bytes, call->kind == TT_EXPR_HEX ? ' ' : 0);
    return true;
}

/* The width or precision that a `*` takes from an argument. */
static int amount_of(uint64_t bits, int most)
{
    const int32_t amount = (int32_t)bits;
    if (amount < 0)
        return 0;
    return amount < most ? amount : most;
}

bool tt_dat_print_piece(tt_buffer *out, const tt_dat_record *record, const tt_piece *piece)
{
    const tt_expr *value = tt_dat_choose(record, piece->value);
    if (tt_expr_is_helper(value))
        return print_helper(out, record, value);
    tt_conversion conversion = piece->conversion;
    if (piece->width)
        conversion.width =
            amount_of(tt_dat_evaluate(record, piece->width).number.bits, TT_MAX_WIDTH);
    if (piece->precision)
        conversion.precision =
            amount_of(tt_dat_evaluate(record, piece->precision).number.bits, INT32_MAX);
    return print_operand(out, record->kernel, &conversion, tt_dat_evaluate(record, value));
}

/* A packed number is aligned to its size, but to no more than 4. */
static uint64_t take_packed(tt_bytes *arguments, const char *start, size_t size)
{
    const size_t alignment = size < 4 ? size : 4;
    tt_bytes_take(arguments, (0 - (size_t)(arguments->rest.ptr - start)) % alignment);
    return tt_bytes_number(arguments, size);
}

/* Since Linux 4.16, what a pointer leads to is printed at once, and packed as a string. */
static bool is_packed_as_text(const tt_conversion *conversion, tt_str rest)
{
    if (conversion->type != 'p')
        return conversion->type == 's';
    if (tt_conversion_is_address(conversion) || tt_str_starts(conversion->extension, "e") ||
        (tt_conversion_is_symbol(conversion) && !tt_str_starts(conversion->extension, "B")))
        return false;
    const tt_str text = tt_str_before_nul(rest);
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] < ' ' || text.ptr[i] > '~')
            return false;
    return true;
}

void tt_dat_print_packed(tt_buffer *out, const tt_dat_kernel *kernel, tt_str format,
                         tt_str arguments)
{
    tt_bytes packed = {arguments, kernel->big_endian};
    tt_conversion conversion;
    while (tt_take_conversion(&format, kernel->long_size, out, &conversion) && packed.rest.len) {
        if (conversion.width == TT_FROM_ARGUMENT)
            conversion.width = amount_of(take_packed(&packed, arguments.ptr, 4), TT_MAX_WIDTH);
        if (conversion.precision == TT_FROM_ARGUMENT)
            conversion.precision = amount_of(take_packed(&packed, arguments.ptr, 4), INT32_MAX);
        tt_operand operand = {0};
        if (is_packed_as_text(&conversion, packed.rest)) {
            operand.bytes = tt_bytes_string(&packed);
            conversion.width = conversion.type == 'p' ? TT_NOT_GIVEN : conversion.width;
            conversion.type = 's';
        } else {
            const uint64_t bits = take_packed(&packed, arguments.ptr, conversion.size);
            operand.number = tt_integer_of(bits, conversion.size, false);
        }
        print_operand(out, kernel, &conversion, operand);
    }
}
