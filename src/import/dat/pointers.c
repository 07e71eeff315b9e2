#include "import/dat/pointers.h"

#include "base/number.h"

#include <arpa/inet.h>
#include <inttypes.h>

enum {
    IPV4_SIZE = 4,
    IPV6_SIZE = 16,
    MAC_SIZE = 6,
    UUID_SIZE = 16,
    MAX_DUMP = 64,
};

static const char hex_digits[] = "0123456789abcdef";

void tt_dat_print_hex(tt_buffer *out, const char *before, uint64_t number)
{
    tt_buffer_add_text(out, before);
    char *room = tt_buffer_reserve(out, TT_NUMBER_ROOM);
    if (room)
        tt_buffer_commit(out, tt_put_hex(room, number, 1, false));
}

void tt_dat_print_symbol(tt_buffer *out, const tt_dat_kernel *kernel, uint64_t address,
                         tt_symbol_style style)
{
    const tt_dat_name symbol = tt_dat_find_symbol(kernel, address);
    if (!symbol.name.ptr) {
        tt_dat_print_hex(out, "", address);
        return;
    }
    tt_buffer_add(out, symbol.name);
    if (style == TT_SYMBOL_WITH_OFFSET)
        tt_dat_print_hex(out, "+", symbol.offset);
    if (style == TT_SYMBOL_WITH_OFFSET && symbol.size)
        tt_dat_print_hex(out, "/", symbol.size);
    if (style != TT_SYMBOL_NAME && symbol.module.len) {
        tt_buffer_add_char(out, ' ');
        tt_buffer_add(out, symbol.module);
    }
}

void tt_dat_print_bytes(tt_buffer *out, tt_str bytes, char separator)
{
    char *end = tt_buffer_reserve(out, 3 * bytes.len);
    if (!end)
        return;
    for (size_t i = 0; i < bytes.len; i++) {
        if (i && separator)
            *end++ = separator;
        *end++ = hex_digits[(uint8_t)bytes.ptr[i] >> 4];
        *end++ = hex_digits[bytes.ptr[i] & 0xf];
    }
    tt_buffer_commit(out, end);
}

/* A bitmap is an array of longs. */
static unsigned bit_at(const tt_dat_kernel *kernel, tt_str bytes, size_t bit)
{
    const size_t byte = bit / 8 ^ (kernel->big_endian ? kernel->long_size - 1U : 0);
    return byte < bytes.len ? (uint8_t)bytes.ptr[byte] >> bit % 8 & 1U : 0;
}

void tt_dat_print_bitmask(tt_buffer *out, const tt_dat_kernel *kernel, tt_str bytes, size_t bits)
{
    unsigned digit = 0;
    for (size_t bit = bits; bit-- > 0;) {
        digit = digit << 1 | bit_at(kernel, bytes, bit);
        if (bit % 4 == 0)
            tt_buffer_add_char(out, hex_digits[digit & 0xf]);
        if (bit && bit % 32 == 0)
            tt_buffer_add_char(out, ',');
    }
}

/* 0,4-7 */
static void print_bit_list(tt_buffer *out, const tt_dat_kernel *kernel, tt_str bytes, size_t bits)
{
    const char *separator = "";
    for (size_t bit = 0; bit < bits; bit++) {
        if (!bit_at(kernel, bytes, bit))
            continue;
        const size_t first = bit;
        while (bit + 1 < bits && bit_at(kernel, bytes, bit + 1))
            bit++;
        tt_buffer_printf(out, "%s%zu", separator, first);
        if (bit > first)
            tt_buffer_printf(out, "-%zu", bit);
        separator = ",";
    }
}

static bool print_ip(tt_buffer *out, tt_str extension, bool is_v6, tt_str bytes)
{
    if (bytes.len < (is_v6 ? IPV6_SIZE : IPV4_SIZE))
        return false;
    if (!is_v6 || tt_str_find(extension, "c")) {
        char text[INET6_ADDRSTRLEN] = "";
        inet_ntop(is_v6 ? AF_INET6 : AF_INET, bytes.ptr, text, sizeof text);
        tt_buffer_add_text(out, text);
        return true;
    }
    for (size_t i = 0; i < IPV6_SIZE; i += 2) {
        if (i && extension.ptr[0] == 'I')
            tt_buffer_add_char(out, ':');
        tt_dat_print_bytes(out, (tt_str){bytes.ptr + i, 2}, 0);
    }
    return true;
}

static bool print_socket_address(tt_buffer *out, const tt_dat_kernel *kernel, tt_str extension,
                                 tt_str bytes)
{
    tt_bytes address = {bytes, kernel->big_endian};
    const uint64_t family = tt_bytes_number(&address, 2);
    address.big_endian = true;
    const uint64_t port = tt_bytes_number(&address, 2);
    const bool is_v6 = family == AF_INET6;
    const bool with_port = tt_str_find(extension, "p") != NULL;
    tt_bytes_take(&address, is_v6 ? 4 : 0); /* its flow label */
    if ((!is_v6 && family != AF_INET) || address.rest.len < (is_v6 ? IPV6_SIZE : IPV4_SIZE))
        return false;
    tt_buffer_add_text(out, is_v6 && with_port ? "[" : "");
    print_ip(out, extension, is_v6, address.rest);
    if (with_port)
        tt_buffer_printf(out, "%s:%" PRIu64, is_v6 ? "]" : "", port);
    return true;
}

static bool print_uuid(tt_buffer *out, tt_str extension, tt_str bytes)
{
    static const uint8_t little_endian_order[] = {3, 2, 1, 0, 5, 4, 7, 6};
    if (bytes.len < UUID_SIZE)
        return false;
    const bool swapped = tt_str_is(extension, "Ul") || tt_str_is(extension, "UL");
    const bool upper_case = tt_str_is(extension, "UB") || tt_str_is(extension, "UL");
    const char *digits = upper_case ? "0123456789ABCDEF" : hex_digits;
    for (size_t i = 0; i < UUID_SIZE; i++) {
        const size_t at = swapped && i < sizeof little_endian_order ? little_endian_order[i] : i;
        if (i >= 4 && i <= 10 && i % 2 == 0)
            tt_buffer_add_char(out, '-');
        tt_buffer_add_char(out, digits[(uint8_t)bytes.ptr[at] >> 4]);
        tt_buffer_add_char(out, digits[bytes.ptr[at] & 0xf]);
    }
    return true;
}

static void print_dump(tt_buffer *out, const tt_conversion *conversion, tt_str bytes)
{
    size_t len = conversion->width < 0 ? 1 : (size_t)conversion->width;
    len = len < MAX_DUMP ? len : MAX_DUMP;
    char separator = ' ';
    if (tt_str_is(conversion->extension, "hC"))
        separator = ':';
    else if (tt_str_is(conversion->extension, "hD"))
        separator = '-';
    else if (tt_str_is(conversion->extension, "hN"))
        separator = 0;
    tt_dat_print_bytes(out, (tt_str){bytes.ptr, len < bytes.len ? len : bytes.len}, separator);
}

bool tt_dat_print_pointee(tt_buffer *out, const tt_dat_kernel *kernel,
                          const tt_conversion *conversion, tt_str bytes)
{
    const tt_str extension = conversion->extension;
    const size_t bits = conversion->width < 0 ? 0 : (size_t)conversion->width;
    if (tt_str_is(extension, "I4") || tt_str_starts(extension, "I6") || tt_str_is(extension, "i6"))
        return print_ip(out, extension, extension.ptr[1] == '6', bytes);
    if (tt_str_starts(extension, "IS"))
        return print_socket_address(out, kernel, extension, bytes);
    if (tt_str_starts(extension, "U"))
        return print_uuid(out, extension, bytes);
    if ((tt_str_is(extension, "M") || tt_str_is(extension, "m")) && bytes.len >= MAC_SIZE)
        tt_dat_print_bytes(out, (tt_str){bytes.ptr, MAC_SIZE}, extension.ptr[0] == 'M' ? ':' : 0);
    else if (tt_str_starts(extension, "h"))
        print_dump(out, conversion, bytes);
    else if (tt_str_is(extension, "b"))
        tt_dat_print_bitmask(out, kernel, bytes, bits);
    else if (tt_str_is(extension, "bl"))
        print_bit_list(out, kernel, bytes, bits);
    else
        return false;
    return true;
}
