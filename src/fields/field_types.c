#include "fields/field_types.h"

#include "base/number.h"
#include "fields/plain_number.h"
#include "kernel/facts.h"

enum {
    MAX_RAW_BYTES = 4 * TT_MAX_ARRAY,
    SYSCALL_ARGS = 6,
};

typedef struct {
    uint8_t bytes[MAX_RAW_BYTES];
    size_t len;
} raw_bytes;

static void add(tt_fields *fields, const tt_layout_field *field, tt_value value, int element)
{
    if (field->name.len)
        tt_fields_add(fields, field->name, value, element);
}

/* ARRAY[0f, 00, 7d], as trace-cmd prints a field that it has no format for. */
static bool take_raw_bytes(tt_str *text, raw_bytes *raw)
{
    tt_str rest = *text;
    if (!tt_str_take(&rest, "ARRAY["))
        return false;
    for (raw->len = 0; !tt_str_take(&rest, "]"); tt_str_take(&rest, ", ")) {
        uint64_t byte = 0;
        if (raw->len == MAX_RAW_BYTES || !tt_take_hex(&rest, &byte) || byte > UINT8_MAX)
            return false;
        raw->bytes[raw->len++] = (uint8_t)byte;
    }
    *text = rest;
    return true;
}

static uint64_t raw_element(const raw_bytes *raw, size_t index, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, raw->bytes + index * size, size);
    return value;
}

static tt_value task_of_bytes(const raw_bytes *raw, tt_fields *fields)
{
    const size_t len = strnlen((const char *)raw->bytes, raw->len);
    char *name = tt_fields_room(fields, len);
    return name ? tt_text((tt_str){memcpy(name, raw->bytes, len), len}) : tt_null();
}

/* As the kernel prints one: groups of 32 bits, the highest first. */
static tt_value cpumask_of_bytes(const raw_bytes *raw, tt_fields *fields)
{
    char *start = tt_fields_room(fields, 3 * raw->len);
    if (!start)
        return tt_null();
    char *out = start;
    for (size_t i = raw->len; i-- > 0;) {
        *out++ = "0123456789abcdef"[raw->bytes[i] >> 4];
        *out++ = "0123456789abcdef"[raw->bytes[i] & 0xf];
        if (i && i % 4 == 0)
            *out++ = ',';
    }
    return tt_text(tt_str_span(start, out));
}

static tt_value text_or_raw(tt_field_type type, tt_str text, tt_fields *fields)
{
    raw_bytes raw;
    tt_str rest = text;
    if (!take_raw_bytes(&rest, &raw) || rest.len)
        return tt_text(text);
    return type == TT_FIELD_TASK ? task_of_bytes(&raw, fields) : cpumask_of_bytes(&raw, fields);
}

/* "254:0", and the kernel's raw 266338304, become "254,0". */
static tt_value device_value(tt_str text, tt_fields *fields)
{
    tt_str rest = text;
    uint64_t device = 0;
    uint64_t minor = 0;
    if (!tt_take_uint(&rest, &device))
        return tt_text(text);
    if (rest.len) {
        if (!tt_str_take(&rest, ":") || !tt_take_uint(&rest, &minor) || rest.len ||
            device > UINT32_MAX || minor >> TT_MINOR_BITS)
            return tt_text(text);
        device = tt_device_number(device, minor);
    }
    char room[TT_DEVICE_ROOM];
    const tt_str printed = tt_format_device(device, room);
    char *kept = tt_fields_room(fields, printed.len);
    return kept ? tt_text((tt_str){memcpy(kept, printed.ptr, printed.len), printed.len})
                : tt_null();
}

static tt_value open_value(tt_field_type type, tt_str text, tt_fields *fields)
{
    if (type == TT_FIELD_AUTO || type == TT_FIELD_WORD)
        return tt_value_by_look(tt_str_trim_end(text));
    if (type == TT_FIELD_OPTIONAL)
        return text.len ? tt_text(text) : tt_null();
    if (type == TT_FIELD_DEV)
        return device_value(text, fields);
    if (type != TT_FIELD_TEXT && tt_str_starts(text, "ARRAY["))
        return text_or_raw(type, text, fields);
    return tt_text(text);
}

static bool take_integer(tt_str *text, tt_value *value)
{
    *text = tt_str_trim_start(*text);
    if (tt_str_starts(*text, "-")) {
        *value = tt_int(0);
        return tt_take_int(text, &value->i);
    }
    uint64_t number = 0;
    const bool taken =
        tt_str_take(text, "0x") ? tt_take_hex(text, &number) : tt_take_uint(text, &number);
    *value = tt_uint(number);
    return taken;
}

/* With the `fields` option the kernel prints each number twice: 0xffffffff (-1). */
static void take_decimal_twin(tt_str *text, tt_value *value)
{
    tt_str rest = *text;
    tt_value twin;
    if (tt_str_take(&rest, " (") && take_integer(&rest, &twin) && tt_str_take(&rest, ")") &&
        (uint16_t)twin.u == (uint16_t)value->u) {
        *value = twin;
        *text = rest;
    }
}

static bool take_int_field(const tt_layout_field *field, tt_str *text, tt_value *value)
{
    const bool hex = tt_str_starts(*text, "0x");
    if (!take_integer(text, value))
        return false;
    if (hex && !tt_str_starts(field->literal, " ("))
        take_decimal_twin(text, value);
    if (field->type == TT_FIELD_INT32 && value->u == UINT32_MAX)
        *value = tt_int(-1);
    return true;
}

__attribute__((always_inline)) static inline bool take_hex_field(tt_str *text, tt_value *value)
{
    *text = tt_str_trim_start(*text);
    if (tt_str_starts(*text, "-"))
        return take_integer(text, value);
    tt_str_take(text, "0x");
    *value = tt_hex(0);
    return tt_take_plain_hex(text, &value->u);
}

static bool take_bits(tt_str *text, tt_value *value)
{
    if (!take_integer(text, value))
        return false;
    uint64_t bits = 0;
    if (tt_value_uint(*value, &bits))
        *value = tt_hex(bits);
    return true;
}

/* "ext4_sync_file+0x1c/0x90 [ext4]" */
static tt_value take_symbol(tt_str *text)
{
    const tt_str name = tt_str_take_while(text, tt_is_not_blank);
    tt_str rest = *text;
    if (tt_str_take(&rest, " [")) {
        tt_str_take_while(&rest, tt_is_name_char);
        if (tt_str_take(&rest, "]"))
            *text = rest;
    }
    return tt_text(tt_str_span(name.ptr, text->ptr));
}

static bool take_decimal(tt_str *text, tt_value *value)
{
    const tt_str start = *text = tt_str_trim_start(*text);
    tt_str_take(text, "-");
    if (!tt_str_take_while(text, tt_is_digit).len)
        return false;
    tt_str fraction = *text;
    if (tt_str_take(&fraction, ".") && tt_str_take_while(&fraction, tt_is_digit).len)
        *text = fraction;
    *value = tt_value_by_look(tt_str_span(start.ptr, text->ptr));
    return true;
}

static bool take_raw_array(const tt_layout_field *field, tt_str *text, tt_fields *fields)
{
    raw_bytes raw;
    if (!take_raw_bytes(text, &raw))
        return false;
    const bool args = field->type == TT_FIELD_ARGS;
    const size_t size = args && raw.len == SYSCALL_ARGS * sizeof(uint64_t) ? 8 : 4;
    for (size_t i = 0; i < raw.len / size; i++) {
        const uint64_t element = raw_element(&raw, i, size);
        add(fields, field, args ? tt_hex(element) : tt_uint(element), (int)i);
    }
    return raw.len % size == 0;
}

static bool take_array(const tt_layout_field *field, tt_str *text, tt_fields *fields)
{
    const bool args = field->type == TT_FIELD_ARGS;
    if (!tt_str_take(text, args ? "(" : "{"))
        return take_raw_array(field, text, fields);
    const bool doubled = !args && tt_str_take(text, "{"); /* a format's braces, and the kernel's */

    const char *end = args ? ")" : "}";
    for (int i = 0; !tt_str_take(text, end); i++) {
        tt_value value;
        if (i == TT_MAX_ARRAY ||
            !(args ? take_hex_field(text, &value) : take_integer(text, &value)))
            return false;
        /* Member by member, as it was written: a copy of the whole would wait for those writes. */
        add(fields, field, (tt_value){.u = value.u, .kind = value.kind}, i);
        tt_str_take(text, ",");
        *text = tt_str_trim_start(*text);
    }
    return !doubled || tt_str_take(text, "}");
}

static bool is_delay_mark(char c)
{
    return c == '+' || c == '!' || c == '#' || c == '*' || c == '@' || c == '$' || c == ' ';
}

static bool take_micros(tt_str *text, tt_value *value)
{
    tt_str_take_while(text, is_delay_mark);
    int64_t ns = 0;
    if (!tt_take_fixed(text, 3, &ns))
        return true;
    *value = tt_int(ns);
    const bool has_unit = tt_str_take(text, " us");
    *text = tt_str_trim_start(*text);
    return has_unit;
}

/* Each line is " => function", and trace-cmd adds " (address)". */
static tt_value take_frames(tt_str *text, tt_fields *fields)
{
    char *start = tt_fields_room(fields, text->len);
    if (!start)
        return tt_null();
    char *out = start;
    while (text->len) {
        tt_str frame = tt_str_trim(tt_str_take_until(text, '\n'));
        tt_str_take(&frame, "=>");
        frame = tt_str_trim_start(frame);
        const char *address = tt_str_find(frame, " (");
        if (address && tt_str_ends(frame, ")"))
            frame = tt_str_span(frame.ptr, address);
        frame.len -= tt_str_ends(frame, "\r");
        if (frame.len && out != start)
            *out++ = '\n';
        out = mempcpy(out, frame.ptr, frame.len);
    }
    return tt_text(tt_str_span(start, out));
}

bool tt_take_scalar(const tt_layout_field *field, tt_str *text, tt_fields *fields, tt_value *value)
{
    *value = tt_null();
    switch (field->type) {
    case TT_FIELD_INT:
    case TT_FIELD_INT32:
        return take_int_field(field, text, value);
    case TT_FIELD_SECONDS:
        *value = tt_int(0);
        return tt_take_fixed(text, 9, &value->i);
    case TT_FIELD_BITS:
        return take_bits(text, value);
    case TT_FIELD_SYMBOL:
        *value = take_symbol(text);
        return true;
    case TT_FIELD_HEX:
        return take_hex_field(text, value);
    case TT_FIELD_DECIMAL:
        return take_decimal(text, value);
    case TT_FIELD_BLANKS:
        *value = tt_text(tt_str_take_while(text, tt_is_blank));
        return true;
    case TT_FIELD_ONE_OF:
        if (!text->len || !memchr(field->choices.ptr, text->ptr[0], field->choices.len))
            return false;
        *value = tt_text((tt_str){text->ptr, 1});
        *text = tt_str_from(*text, 1);
        return true;
    case TT_FIELD_MICROS:
        return take_micros(text, value);
    case TT_FIELD_INDENT: {
        const size_t levels = tt_str_take_while(text, tt_is_blank).len / 2;
        *value = tt_uint(levels ? levels - 1 : 0);
        return true;
    }
    case TT_FIELD_FRAMES:
        *value = take_frames(text, fields);
        return true;
    default:
        *value = open_value(field->type, *text, fields);
        *text = tt_str_from(*text, text->len);
        return true;
    }
}

bool tt_take_field(const tt_layout_field *field, tt_str *text, tt_fields *fields)
{
    if (tt_field_is_array(field->type))
        return take_array(field, text, fields);
    tt_value value;
    if (!tt_take_scalar(field, text, fields, &value))
        return false;
    add(fields, field, value, TT_SCALAR);
    return true;
}
