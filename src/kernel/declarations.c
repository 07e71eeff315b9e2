/*
 * A declaration is one line:
 *
 *     field:__data_loc char[] name;   offset:12;  size:4; signed:1;
 *
 * libtraceevent is not used for these: its parser keeps global state, so that two threads cannot
 * call it, and it crashes on some lines that are cut or misspelt.
 */
#include "kernel/declarations.h"

#include "base/error.h"
#include "base/number.h"
#include "kernel/integer.h"
#include "kernel/token.h"
#include "table/row.h"

enum {
    MAX_OFFSET = 1 << 24, /* and size: the largest page */
};

/* "const char * names[4]" */
typedef struct {
    tt_str type; /* "const char *" */
    tt_str name;
    bool has_brackets;
    uint64_t length; /* 0 unless the brackets hold one plain number */
} declarator;

static bool is_name(tt_str token)
{
    return token.len && tt_is_name_char(token.ptr[0]) && !tt_is_digit(token.ptr[0]);
}

/* Takes what follows an opening bracket. */
static void take_dimension(tt_str *source, declarator *taken)
{
    tt_str inside = tt_str_trim(tt_take_argument(source));
    if (taken->has_brackets || !tt_take_uint(&inside, &taken->length) || inside.len)
        taken->length = 0;
    taken->has_brackets = true;
    tt_take_this_token(source, "]");
}

/* The name is the last word outside brackets, and the type is all before it. */
static bool parse_declarator(tt_str source, declarator *parsed)
{
    const char *start = source.ptr;
    *parsed = (declarator){0};
    for (tt_str token = tt_take_token(&source); token.len; token = tt_take_token(&source)) {
        if (tt_str_is(token, "__attribute__")) {
            tt_take_this_token(&source, "(");
            tt_take_argument(&source);
            tt_take_this_token(&source, ")");
        } else if (tt_str_is(token, "[")) {
            take_dimension(&source, parsed);
        } else if (is_name(token)) {
            parsed->name = token;
            parsed->type = tt_str_trim(tt_str_span(start, token.ptr));
        } else if (tt_str_is(token, "*")) {
            parsed->name.len = 0;
        } else {
            return false;
        }
    }
    return parsed->name.len && parsed->type.len;
}

/* "offset:12;" */
static bool take_property(tt_str *line, const char *key, uint64_t *number)
{
    if (!tt_take_this_token(line, key) || !tt_take_this_token(line, ":"))
        return false;
    *line = tt_str_trim_start(*line);
    return tt_take_uint(line, number) && *number <= MAX_OFFSET && tt_take_this_token(line, ";");
}

static bool is_integer_size(uint64_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static tt_storage storage_of(tt_str type, uint64_t size)
{
    if (size != 2 && size != 4)
        return TT_STORED_IN_PLACE;
    if (tt_str_starts(type, "__data_loc"))
        return TT_STORED_DATA_LOC;
    return tt_str_starts(type, "__rel_loc") ? TT_STORED_REL_LOC : TT_STORED_IN_PLACE;
}

static uint8_t element_size(const tt_format_field *field, const declarator *declared,
                            uint8_t long_size)
{
    const uint64_t size = declared->length && field->size && field->storage == TT_STORED_IN_PLACE
                              ? field->size / declared->length
                              : tt_integer_type(declared->type, long_size).size;
    return is_integer_size(size) ? (uint8_t)size : 1;
}

static bool parse_declaration(tt_str line, uint8_t long_size, tt_format_field *field)
{
    declarator declared;
    uint64_t offset = 0;
    uint64_t size = 0;
    uint64_t is_signed = 0;
    tt_str_take_until(&line, ':');
    if (!parse_declarator(tt_str_take_until(&line, ';'), &declared) ||
        !take_property(&line, "offset", &offset) || !take_property(&line, "size", &size))
        return false;
    take_property(&line, "signed", &is_signed); /* since Linux 2.6.33 */

    *field = (tt_format_field){
        .name = declared.name,
        .offset = (uint32_t)offset,
        .size = (uint32_t)size,
        .storage = storage_of(declared.type, size),
        .is_signed = is_signed != 0,
        .is_pointer = tt_str_find(declared.type, "*") != NULL,
        .is_device = tt_str_is(declared.type, "dev_t"),
    };
    /* A struct is an array of bytes. Old kernels declare a marker's text as a char of size 0. */
    field->is_array =
        declared.has_brackets || field->storage != TT_STORED_IN_PLACE || !is_integer_size(size);
    field->element_size =
        field->is_array ? element_size(field, &declared, long_size) : (uint8_t)size;
    field->is_text = field->is_array && field->element_size == 1 &&
                     tt_str_find(declared.type, "char") && !tt_str_find(declared.type, "unsigned");
    return true;
}

static bool take_field_line(tt_str *lines, tt_str *line)
{
    while (lines->len) {
        *line = tt_str_trim_start(tt_str_take_until(lines, '\n'));
        if (tt_str_starts(*line, "field"))
            return true;
    }
    return false;
}

tt_status tt_parse_declarations(tt_arena *arena, tt_str lines, tt_format *format, tt_error *err)
{
    size_t count = 0;
    tt_str line;
    for (tt_str rest = lines; take_field_line(&rest, &line);)
        count++;
    if (!count || count > TT_MAX_FIELDS)
        return tt_fail(err, TT_ERR_FORMAT, "it must have 1 to %d fields", TT_MAX_FIELDS);
    tt_format_field *fields = tt_arena_zeroed(arena, count, sizeof *fields);
    if (!fields)
        return tt_fail_memory(err);

    size_t common = 0;
    for (size_t i = 0; take_field_line(&lines, &line); i++) {
        if (!parse_declaration(line, format->long_size, &fields[i]))
            return tt_fail(err, TT_ERR_FORMAT, "field %zu is not declared properly", i + 1);
        fields[i].name.ptr = tt_arena_copy(arena, fields[i].name);
        if (!fields[i].name.ptr)
            return tt_fail_memory(err);
        common += common == i && tt_str_starts(fields[i].name, "common_");
    }
    format->common = fields;
    format->common_count = common;
    format->fields = fields + common;
    format->field_count = count - common;
    return TT_OK;
}
