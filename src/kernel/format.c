#include "kernel/format.h"

#include "base/error.h"
#include "base/number.h"
#include "kernel/declarations.h"
#include "kernel/expr.h"
#include "kernel/token.h"
#include "table/row.h"

enum {
    MAX_QUOTES_TRIED = 32
};

/* A print format while it is read. */
typedef struct {
    tt_arena *arena;
    tt_format *format;
    tt_buffer string;
    tt_buffer literal;
    tt_str arguments; /* each after its comma */
    size_t conversions;
    bool out_of_memory;
} print_reader;

bool tt_format_identify(tt_str text, tt_str *name, uint64_t *id)
{
    if (!tt_take_this_token(&text, "name") || !tt_take_this_token(&text, ":"))
        return false;
    *name = tt_str_trim(tt_str_take_until(&text, '\n'));
    name->len -= tt_str_ends(*name, "\r");
    if (!name->len || !tt_take_this_token(&text, "ID") || !tt_take_this_token(&text, ":"))
        return false;
    text = tt_str_trim_start(text);
    return tt_take_uint(&text, id);
}

const tt_format_field *tt_format_find(const tt_format *format, tt_str name)
{
    for (size_t i = 0; i < format->field_count; i++)
        if (tt_str_equal(format->fields[i].name, name))
            return &format->fields[i];
    return NULL;
}

tt_str tt_format_column(const tt_format_field *field)
{
    tt_str name = field->name;
    if (name.len > 2)
        tt_str_take(&name, "__");
    return name;
}

static size_t count_arguments_wanted(print_reader *reader)
{
    tt_str string = tt_buffer_str(&reader->string);
    tt_conversion conversion;
    size_t stars = 0;
    reader->conversions = 0;
    while (tt_take_conversion(&string, reader->format->long_size, &reader->literal, &conversion)) {
        reader->conversions++;
        stars += conversion.width == TT_FROM_ARGUMENT;
        stars += conversion.precision == TT_FROM_ARGUMENT;
    }
    reader->literal.len = 0;
    return reader->conversions + stars;
}

/* SIZE_MAX if they are not a list of arguments. */
static size_t count_arguments(tt_str arguments)
{
    size_t count = 0;
    while (tt_take_this_token(&arguments, ",")) {
        const tt_str argument = tt_str_trim(tt_take_argument(&arguments));
        if (tt_str_starts(argument, "%"))
            return SIZE_MAX;
        count += argument.len > 0;
    }
    return tt_take_token(&arguments).len ? SIZE_MAX : count;
}

/*
 * The kernel does not escape the quotes in most format strings, so the string ends at the first
 * quote that is followed by as many arguments as it wants.
 */
static bool split_print(print_reader *reader, tt_str text)
{
    tt_str_take_until(&text, '"');
    tt_str rest = text;
    for (size_t tries = 0; tries < MAX_QUOTES_TRIED && tt_str_find(rest, "\""); tries++) {
        const tt_str string = tt_str_span(text.ptr, tt_str_end(tt_str_take_until(&rest, '"')));
        reader->string.len = 0;
        tt_buffer_add_unescaped(&reader->string, string);
        reader->arguments = rest;
        if (count_arguments(rest) == count_arguments_wanted(reader))
            return reader->conversions <= TT_MAX_FIELDS;
    }
    return false;
}

static tt_str take_source(print_reader *reader)
{
    tt_take_this_token(&reader->arguments, ",");
    return tt_take_argument(&reader->arguments);
}

static const tt_expr *parse_argument(print_reader *reader, tt_str source)
{
    const tt_expr *expr = tt_expr_parse(reader->arena, reader->format, source);
    reader->out_of_memory |= !expr;
    return expr;
}

static tt_str keep(print_reader *reader, tt_str text)
{
    text.ptr = tt_arena_copy(reader->arena, text);
    reader->out_of_memory |= !text.ptr;
    return text;
}

static tt_str keep_literal(print_reader *reader)
{
    const tt_str literal = keep(reader, tt_buffer_str(&reader->literal));
    reader->literal.len = 0;
    return literal;
}

static void read_piece(print_reader *reader, tt_piece *piece)
{
    piece->literal = keep_literal(reader);
    piece->conversion.extension = keep(reader, piece->conversion.extension);
    if (piece->conversion.width == TT_FROM_ARGUMENT)
        piece->width = parse_argument(reader, take_source(reader));
    if (piece->conversion.precision == TT_FROM_ARGUMENT)
        piece->precision = parse_argument(reader, take_source(reader));
    tt_str source = take_source(reader);
    piece->value = parse_argument(reader, source);
    if (piece->value && piece->value->has_unknown)
        piece->source = keep(reader, source);
    piece->field = tt_take_mentioned_field(&source, reader->format);
    for (const tt_format_field *other = piece->field; other;
         other = tt_take_mentioned_field(&source, reader->format))
        piece->mixes_fields |= other != piece->field;
}

static void read_pieces(print_reader *reader)
{
    tt_format *format = reader->format;
    tt_piece *pieces = tt_arena_zeroed(reader->arena, reader->conversions + 1, sizeof *pieces);
    reader->out_of_memory |= !pieces;
    if (!pieces)
        return;
    tt_str string = tt_buffer_str(&reader->string);
    size_t count = 0;
    while (
        tt_take_conversion(&string, format->long_size, &reader->literal, &pieces[count].conversion))
        read_piece(reader, &pieces[count++]);
    format->has_print = true;
    format->pieces = pieces;
    format->piece_count = count;
    format->tail = keep_literal(reader);
}

static tt_status parse_print(tt_arena *arena, tt_str text, tt_format *format, tt_error *err)
{
    const tt_allocator *alloc = arena->store->alloc;
    print_reader reader = {arena, format, .string.alloc = alloc, .literal.alloc = alloc};
    if (split_print(&reader, text))
        read_pieces(&reader);
    const bool failed = reader.out_of_memory || reader.string.failed || reader.literal.failed;
    tt_buffer_free(&reader.string);
    tt_buffer_free(&reader.literal);
    return failed ? tt_fail_memory(err) : TT_OK;
}

tt_status tt_format_parse(tt_arena *arena, tt_str text, uint8_t long_size, tt_format *format,
                          tt_error *err)
{
    *format = (tt_format){.long_size = long_size, .tail = tt_str_of("")};
    uint64_t id = 0;
    if (text.len > TT_MAX_FORMAT_SIZE || !tt_format_identify(text, &format->name, &id))
        return tt_fail(err, TT_ERR_FORMAT, "it is not a format file");
    format->name.ptr = tt_arena_copy(arena, format->name);
    if (!format->name.ptr)
        return tt_fail_memory(err);

    const char *print = tt_str_find(text, "\nprint fmt:");
    const tt_str head = print ? tt_str_span(text.ptr, print) : text;
    const tt_status status = tt_parse_declarations(arena, head, format, err);
    return status == TT_OK ? parse_print(arena, tt_str_from(text, head.len), format, err) : status;
}
