#include "api/stream_text.h"
#include "base/error.h"
#include "base/suggest.h"
#include "export/csv_files.h"

typedef struct {
    tt_text_stream text;
    const tt_parser *parser;
    tt_csv_options options;
    tt_vector columns; /* tt_column; fields are found by name, since no table has them yet */
    tt_vector pieces;
} csv_stream;

static const char other_column[] = "__other";

static const tt_column *find_column(const tt_vector *columns, const char *name)
{
    const tt_column *items = columns->items;
    for (size_t i = 0; i < columns->count; i++)
        if (strcmp(items[i].name, name) == 0)
            return &items[i];
    return NULL;
}

static tt_value field_named(const tt_record *record, const char *name)
{
    for (size_t i = 0; i < record->shape->count; i++)
        if (strcmp(record->shape->slots[i].name, name) == 0)
            return record->values[i];
    return tt_null();
}

static void add_other_fields(const csv_stream *self, const tt_record *record, tt_buffer *out)
{
    tt_buffer others = {.alloc = out->alloc};
    for (size_t i = 0; i < record->shape->count; i++) {
        const char *name = record->shape->slots[i].name;
        tt_number_text scratch;
        tt_str text;
        text.ptr = tt_value_text(record->values[i], &scratch, &text.len);
        if (!text.ptr || find_column(&self->columns, name))
            continue;
        tt_buffer_printf(&others, "%s%s=", others.len ? " " : "", name);
        tt_buffer_add(&others, text);
    }
    if (others.len)
        tt_add_csv_cell(out, tt_text(tt_buffer_str(&others)), self->options.verbatim);
    out->failed |= others.failed;
    tt_buffer_free(&others);
}

static void spell(const tt_row_printer *printer, const tt_piece *piece, const tt_row *row,
                  tt_buffer *out)
{
    const csv_stream *self = printer->format;
    for (size_t i = piece->first; i < piece->end; i++) {
        const tt_column *column = (const tt_column *)self->columns.items + i;
        if (column->name == other_column)
            add_other_fields(self, row->record, out);
        else
            tt_add_csv_cell(out,
                            column->source == TT_SOURCE_FIELD
                                ? field_named(row->record, column->name)
                                : tt_row_cell(row, column, 0),
                            self->options.verbatim);
        tt_buffer_add_char(out, (char)(i + 1 < piece->end ? ',' : piece->after));
    }
}

static bool add_column(tt_vector *columns, const tt_allocator *alloc, tt_column column)
{
    tt_column *added = tt_vector_push(columns, alloc, sizeof column);
    if (added)
        *added = column;
    return added != NULL;
}

static bool add_new_field(tt_vector *columns, const tt_allocator *alloc, const char *name)
{
    return find_column(columns, name) ||
           add_column(columns, alloc, (tt_column){.name = name, .source = TT_SOURCE_FIELD});
}

/* first is NULL if the stream has ended with no event. */
static bool gather_columns(const csv_stream *self, const tt_row *first, tt_vector *columns)
{
    const tt_parser *parser = self->parser;
    const tt_class *event_class =
        tt_registry_find(&parser->registry, tt_map_key(&parser->selected, 0));
    bool fits = true;
    for (size_t i = 0; i < TT_COMMON_COLUMNS; i++)
        fits = fits && add_column(columns, parser->alloc, tt_common_columns[i]);
    for (size_t i = 0; i < event_class->declared_count; i++)
        if (event_class->declared[i].always || self->options.column_count)
            fits = fits && add_new_field(columns, parser->alloc, event_class->declared[i].name);
    for (size_t i = 0; first && i < first->record->shape->count; i++)
        fits = fits && add_new_field(columns, parser->alloc, first->record->shape->slots[i].name);
    return fits && add_column(columns, parser->alloc, tt_common_columns[TT_COMMON_COLUMNS]) &&
           add_new_field(columns, parser->alloc, other_column);
}

static tt_status pick_columns(csv_stream *self, const tt_vector *all, tt_error *err)
{
    for (size_t i = 0; i < self->options.column_count; i++) {
        const char *name = self->options.columns[i];
        const tt_column *column = find_column(all, name);
        if (!column) {
            tt_suggester near = {.wanted = tt_str_of(name)};
            for (size_t c = 0; c < all->count; c++)
                tt_suggester_offer(&near, ((const tt_column *)all->items)[c].name);
            return tt_fail(err, TT_ERR_NOT_FOUND, "no column \"%s\" in the first event%s", name,
                           tt_suggestion(&near));
        }
        if (!add_column(&self->columns, self->parser->alloc, *column))
            return tt_fail_memory(err);
    }
    return TT_OK;
}

static tt_status write_header(csv_stream *self, const tt_row *first, tt_error *err)
{
    const tt_allocator *alloc = self->parser->alloc;
    tt_vector all = {0};
    tt_status status = TT_OK;
    if (!gather_columns(self, first, self->options.column_count ? &all : &self->columns))
        status = tt_fail_memory(err);
    if (status == TT_OK)
        status = pick_columns(self, &all, err);
    tt_vector_free(&all, alloc);
    if (status != TT_OK)
        return status;
    if (!tt_plan_csv_line(self->columns.items, self->columns.count, &self->pieces, alloc))
        return tt_fail_memory(err);

    tt_row_printer *printer = self->text.printer;
    printer->spell = spell;
    printer->pieces = self->pieces.items;
    printer->piece_count = (uint32_t)self->pieces.count;
    tt_add_csv_header(&printer->out, self->columns.items, self->columns.count,
                      self->options.verbatim);
    return TT_OK;
}

static tt_status take(tt_stream *stream, const tt_row *const *rows, size_t count, tt_error *err)
{
    csv_stream *self = (csv_stream *)stream;
    const tt_status status =
        self->pieces.count ? TT_OK : write_header(self, count ? rows[0] : NULL, err);
    return status == TT_OK ? tt_text_stream_take(stream, rows, count, err) : status;
}

static void release(tt_stream *stream)
{
    csv_stream *self = (csv_stream *)stream;
    tt_vector_free(&self->columns, self->parser->alloc);
    tt_vector_free(&self->pieces, self->parser->alloc);
    tt_text_stream_release(stream);
}

tt_status tt_parser_stream_csv(tt_parser *parser, const tt_csv_options *options, int fd,
                               tt_error *err)
{
    if (parser->selected.count != 1 || parser->scopes ||
        !tt_registry_find(&parser->registry, tt_map_key(&parser->selected, 0)))
        return tt_fail(err, TT_ERR_ARGUMENT,
                       "a stream of CSV needs exactly one event to be selected");
    const tt_status status = tt_parser_new_text_stream(parser, sizeof(csv_stream), fd, err);
    if (status != TT_OK)
        return status;
    csv_stream *self = (csv_stream *)parser->stream;
    self->text.stream.take = take;
    self->text.stream.release = release;
    self->parser = parser;
    tt_copy_options(&self->options, sizeof self->options, options);
    return TT_OK;
}
