#include "fields/layout.h"

#include "base/bytes16.h"
#include "base/error.h"
#include "fields/field_types.h"
#include "fields/match.h"

static const char *const type_names[] = {
    [TT_FIELD_TEXT] = "text",       [TT_FIELD_AUTO] = "auto",
    [TT_FIELD_TASK] = "task",       [TT_FIELD_CPUMASK] = "cpumask",
    [TT_FIELD_WORD] = "word",       [TT_FIELD_INT] = "int",
    [TT_FIELD_INT32] = "int32",     [TT_FIELD_HEX] = "hex",
    [TT_FIELD_ARRAY] = "array",     [TT_FIELD_ARGS] = "args",
    [TT_FIELD_BLANKS] = "blanks",   [TT_FIELD_MICROS] = "micros",
    [TT_FIELD_INDENT] = "indent",   [TT_FIELD_FRAMES] = "frames",
    [TT_FIELD_DEV] = "dev",         [TT_FIELD_DECIMAL] = "decimal",
    [TT_FIELD_SECONDS] = "seconds", [TT_FIELD_OPTIONAL] = "optional",
    [TT_FIELD_BITS] = "bits",       [TT_FIELD_SYMBOL] = "symbol",
};

/* Copies text up to the next field, with doubled braces made single. False at a lone `}`. */
static bool take_literal(tt_str *source, char **out, tt_str *literal)
{
    const char *start = *out;
    while (source->len) {
        const char c = source->ptr[0];
        const bool brace = c == '{' || c == '}';
        if (brace && (source->len < 2 || source->ptr[1] != c))
            break;
        *(*out)++ = c;
        *source = tt_str_from(*source, brace ? 2 : 1);
    }
    *literal = tt_str_span(start, *out);
    return !tt_str_starts(*source, "}");
}

static tt_status take_type(tt_str *source, tt_layout_field *field, tt_error *err)
{
    if (tt_str_take(source, "[")) {
        field->type = TT_FIELD_ONE_OF;
        field->choices = tt_str_take_until(source, ']');
        return TT_OK;
    }
    tt_str rest = *source;
    const tt_str name = tt_str_take_while(&rest, tt_is_name_char);
    for (size_t type = 0; type < sizeof type_names / sizeof *type_names; type++) {
        if (type_names[type] && name.len && *name.ptr == *type_names[type] &&
            tt_str_is(name, type_names[type])) {
            field->type = (tt_field_type)type;
            *source = rest;
            return TT_OK;
        }
    }
    return tt_fail(
        err, TT_ERR_ARGUMENT,
        "no field type \"%.*s\"; the usual ones are text, word, auto, int, hex and array",
        tt_str_quoted_len(name), name.ptr);
}

/* Takes "pid:int}", which follows an opening brace. */
static tt_status take_field(tt_str *source, tt_layout_field *field, tt_error *err)
{
    *field = (tt_layout_field){.name = tt_str_take_while(source, tt_is_name_char)};
    if (!field->name.len)
        return tt_fail(err, TT_ERR_ARGUMENT, "a field needs a name; write {{ for a brace");
    if (tt_str_is(field->name, "_"))
        field->name.len = 0;
    const tt_status status = tt_str_take(source, ":") ? take_type(source, field, err) : TT_OK;
    if (status == TT_OK && !tt_str_take(source, "}"))
        return tt_fail(err, TT_ERR_ARGUMENT, "expected } to end the field");
    return status;
}

bool tt_layout_next_field(tt_str *source, tt_layout_field *field)
{
    do
        tt_str_take_until(source, '{');
    while (tt_str_take(source, "{"));
    return source->len && take_field(source, field, NULL) == TT_OK;
}

static size_t count_of(tt_str text, char wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.ptr[i] == wanted;
    return count;
}

static tt_status take_parts(tt_str *source, char *literals, tt_layout_field *fields,
                            tt_layout *layout, tt_error *err)
{
    for (tt_str *literal = &layout->prefix;; literal = &fields[layout->count++].literal) {
        if (!take_literal(source, &literals, literal))
            return tt_fail(err, TT_ERR_ARGUMENT, "} closes no field; write }} for a brace");
        if (!source->len)
            return TT_OK;
        if (layout->count == TT_MAX_FIELDS)
            return tt_fail(err, TT_ERR_ARGUMENT, "more than the limit of %d fields", TT_MAX_FIELDS);
        tt_layout_field *field = &fields[layout->count];
        tt_str_take(source, "{");
        const tt_status status = take_field(source, field, err);
        if (status != TT_OK)
            return status;
        layout->value_count += field->name.len != 0;
        layout->has_array |= tt_field_is_array(field->type);
        if (field->type == TT_FIELD_FRAMES)
            layout->extra_lines = TT_ALL_FRAMES;
    }
}

tt_status tt_layout_compile(tt_arena *arena, tt_str source, tt_layout *layout, size_t *error_at,
                            tt_error *err)
{
    char *own = tt_arena_zeroed(arena, source.len + TT_VECTOR_BYTES, 1);
    char *literals = tt_arena_zeroed(arena, source.len + TT_VECTOR_BYTES, 1);
    tt_layout_field *fields = tt_arena_take(arena, count_of(source, '{') * sizeof *fields);
    if (!own || !literals || !fields)
        return tt_fail_memory(err);
    memcpy(own, source.ptr, source.len);

    const size_t newlines = count_of(source, '\n');
    *layout = (tt_layout){.fields = fields};
    layout->extra_lines = (uint16_t)(newlines < TT_ALL_FRAMES ? newlines : TT_ALL_FRAMES - 1);
    tt_str rest = tt_str_trim_start((tt_str){own, source.len}); /* as payloads are */
    const tt_status status = take_parts(&rest, literals, fields, layout, err);
    if (status == TT_OK)
        tt_layout_set_ending(layout);
    if (error_at)
        *error_at = source.len - rest.len;
    return status;
}
