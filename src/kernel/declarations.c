/*
 * libtraceevent reads the declarations. It frees memory twice or follows a null pointer on some
 * that are cut or misspelt, so it is given only a copy in a form that it is known to take.
 */
#include "kernel/declarations.h"

#include "base/error.h"
#include "kernel/integer.h"
#include "kernel/token.h"
#include "table/row.h"

#include <event-parse.h>

enum {
    MAX_DECLARATION = 256,
};

static bool is_name(tt_str token)
{
    /* The library replaces LOCAL_PR_FMT and its like with a string, and then leaks that. */
    return token.len && tt_is_name_char(token.ptr[0]) && !tt_is_digit(token.ptr[0]) &&
           !tt_str_ends(token, "_PR_FMT");
}

static bool is_count(tt_str token)
{
    const size_t digits = tt_str_take_while(&token, tt_is_digit).len;
    return digits > 0 && digits < 8 && !token.len;
}

static void copy_words(tt_str *source, size_t *count, bool *ends_in_name, tt_buffer *out)
{
    for (tt_str rest = *source;; *source = rest) {
        const tt_str token = tt_take_token(&rest);
        if (tt_str_is(token, "__attribute__")) {
            tt_take_this_token(&rest, "(");
            tt_take_argument(&rest);
            tt_take_this_token(&rest, ")");
        } else if (is_name(token) || (*count && tt_str_is(token, "*"))) {
            tt_buffer_add_char(out, ' ');
            tt_buffer_add(out, token);
            *ends_in_name = is_name(token);
            ++*count;
        } else {
            return;
        }
    }
}

/* "char comm[16]" or "__data_loc char[] name". A length that is not one number is left out. */
static bool copy_declarator(tt_str source, tt_buffer *out)
{
    size_t words = 0;
    bool ends_in_name = false;
    copy_words(&source, &words, &ends_in_name, out);
    tt_str length = {NULL, 0};
    for (size_t dimensions = 0; tt_take_this_token(&source, "["); dimensions++) {
        length = tt_str_trim(tt_take_argument(&source));
        length.len = dimensions == 0 && is_count(length) ? length.len : 0;
        tt_take_this_token(&source, "]");
    }
    const tt_str name = tt_take_token(&source);
    if (length.ptr) {
        /* The library takes the word before the brackets for a name at first. */
        tt_buffer_printf(out, "%s[%.*s] ", ends_in_name ? "" : " p", (int)length.len, length.ptr);
        tt_buffer_add(out, name);
        ends_in_name |= name.len > 0;
    }
    return words >= 2 && ends_in_name && (!name.len || (length.ptr && is_name(name))) &&
           !tt_take_token(&source).len;
}

static bool copy_property(tt_str *line, const char *key, tt_buffer *out)
{
    if (!tt_take_this_token(line, key) || !tt_take_this_token(line, ":"))
        return false;
    const tt_str number = tt_take_token(line);
    if (!is_count(number) || !tt_take_this_token(line, ";"))
        return false;
    tt_buffer_printf(out, " %s:%.*s;", key, (int)number.len, number.ptr);
    return true;
}

static bool copy_declaration(tt_str line, tt_buffer *out)
{
    tt_str_take_until(&line, ':');
    const tt_str declarator = tt_str_take_until(&line, ';');
    tt_buffer_add_text(out, "field:");
    if (declarator.len > MAX_DECLARATION || !copy_declarator(declarator, out))
        return false;
    tt_buffer_add_char(out, ';');
    if (!copy_property(&line, "offset", out) || !copy_property(&line, "size", out))
        return false;
    copy_property(&line, "signed", out);
    tt_buffer_add_char(out, '\n');
    return true;
}

/* The copy lists every field as a common one, so that blank lines do not matter. */
static bool copy_declarations(tt_str lines, size_t *count, tt_buffer *out)
{
    tt_buffer_add_text(out, "name: event\nID: 1\nformat:\n");
    while (lines.len) {
        const tt_str line = tt_str_trim_start(tt_str_take_until(&lines, '\n'));
        if (tt_str_starts(line, "field") &&
            (++*count > TT_MAX_FIELDS || !copy_declaration(line, out)))
            return false;
    }
    tt_buffer_add_text(out, "\n\nprint fmt: \"\"\n");
    return *count > 0;
}

static bool is_integer_size(unsigned size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static uint8_t element_size(const struct tep_format_field *declared, tt_str type, uint8_t long_size)
{
    const unsigned size =
        declared->arraylen ? declared->elementsize : tt_integer_type(type, long_size).size;
    return is_integer_size(size) ? (uint8_t)size : 1;
}

static tt_format_field field_of(const struct tep_format_field *declared, uint8_t long_size)
{
    const tt_str type = tt_str_of(declared->type);
    tt_format_field field = {
        .offset = (uint32_t)declared->offset,
        .size = (uint32_t)declared->size,
        .is_signed = (declared->flags & TEP_FIELD_IS_SIGNED) != 0,
        .is_pointer = (declared->flags & TEP_FIELD_IS_POINTER) != 0,
        .is_device = tt_str_is(type, "dev_t"),
    };
    if ((declared->flags & TEP_FIELD_IS_DYNAMIC) && (field.size == 2 || field.size == 4))
        field.storage =
            declared->flags & TEP_FIELD_IS_RELATIVE ? TT_STORED_REL_LOC : TT_STORED_DATA_LOC;
    /* A struct is an array of bytes. Old kernels declare a marker's text as a char of size 0. */
    field.is_array = (declared->flags & TEP_FIELD_IS_ARRAY) ||
                     field.storage != TT_STORED_IN_PLACE || !is_integer_size(field.size);
    field.element_size =
        field.is_array ? element_size(declared, type, long_size) : (uint8_t)field.size;
    field.is_text = field.is_array && field.element_size == 1 && tt_str_find(type, "char") &&
                    !tt_str_find(type, "unsigned");
    return field;
}

static tt_status keep_fields(tt_arena *arena, const struct tep_format_field *declared, size_t count,
                             tt_format *format, tt_error *err)
{
    tt_format_field *fields = tt_arena_zeroed(arena, count, sizeof *fields);
    if (!fields)
        return tt_arena_failure(arena, err);
    size_t common = 0;
    for (size_t i = 0; i < count && declared; i++, declared = declared->next) {
        const char *name = tt_arena_copy(arena, tt_str_of(declared->name));
        if (!name)
            return tt_arena_failure(arena, err);
        fields[i] = field_of(declared, format->long_size);
        fields[i].name = tt_str_of(name);
        common += common == i && tt_str_starts(fields[i].name, "common_");
    }
    format->common = fields;
    format->common_count = common;
    format->fields = fields + common;
    format->field_count = count - common;
    return TT_OK;
}

static tt_status parse_copy(tt_arena *arena, tt_str copy, size_t count, tt_format *format,
                            tt_error *err)
{
    struct tep_handle *handle = tep_alloc();
    if (!handle)
        return tt_fail_memory(err);
    struct tep_event *event = NULL;
    tep_parse_format(handle, &event, copy.ptr, copy.len, "");
    const tt_status status =
        event && event->format.nr_common == (int)count
            ? keep_fields(arena, event->format.common_fields, count, format, err)
            : tt_fail(err, TT_ERR_FORMAT, "its fields cannot be read");
    tep_free(handle);
    return status;
}

tt_status tt_parse_declarations(tt_arena *arena, tt_str lines, tt_format *format, tt_error *err)
{
    tt_buffer copy = {.alloc = arena->store->alloc};
    size_t count = 0;
    tt_status status = TT_OK;
    if (!copy_declarations(lines, &count, &copy))
        status = tt_fail(err, TT_ERR_FORMAT, "field %zu is not declared properly", count);
    else if (copy.failed)
        status = tt_fail_memory(err);
    else
        status = parse_copy(arena, tt_buffer_str(&copy), count, format, err);
    tt_buffer_free(&copy);
    return status;
}
