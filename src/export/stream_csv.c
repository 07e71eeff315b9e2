#include "base/suggest.h"
#include "export/cell.h"
#include "export/stream_text.h"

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

/* Appends the fields that have no column, as {"a":1,"b":"x"}; nothing if there are none. */
static void add_other_fields(const tt_text_stream *self, const tt_record *record, tt_buffer *out)
{
    tt_json json = {.out = out};
    for (size_t i = 0; i < record->shape->count; i++) {
        const char *name = record->shape->slots[i].name;
        const tt_column *column = find_column(&self->columns, name);
        if (record->values[i].kind == TT_NULL || (column && column->name != other_column))
            continue;
        if (!json.depth)
            tt_json_open(&json, NULL, '{');
        tt_json_cell(&json, name, record->values[i]);
    }
    if (json.depth)
        tt_json_close(&json, '}');
}

static void read_other_cells(const tt_streamed_group *group, const tt_missing_texts *missing,
                             tt_buffer *others, tt_value *cells)
{
    for (size_t i = 0; i < missing->count; i++) {
        const size_t start = others->len;
        add_other_fields(group->stream, group->rows[missing->rows[i]].record, others);
        cells[i] = others->len > start ? tt_text((tt_str){NULL, others->len - start}) : tt_null();
    }
    const char *text = tt_buffer_str(others).ptr; /* now that it has stopped moving */
    for (size_t i = 0; i < missing->count; text += cells[i++].len)
        cells[i].text = text;
}

static void format(tt_row_printer *printer, tt_missing_texts *missing)
{
    const tt_streamed_group *group = printer->user;
    const tt_column *columns = group->stream->columns.items;
    tt_buffer others = {printer->texts.alloc};
    tt_value *cells = tt_missing_cells(printer, missing);
    if (!cells)
        return;
    for (size_t c = missing->piece->first; c < missing->piece->end; c++, cells += missing->count) {
        if (columns[c].name == other_column) {
            others.len = 0; /* if it is picked twice, the same text is written over the first */
            read_other_cells(group, missing, &others, cells);
            continue;
        }
        for (size_t i = 0; i < missing->count; i++) {
            const tt_row *row = &group->rows[missing->rows[i]];
            cells[i] = columns[c].source == TT_SOURCE_CONTEXT
                           ? row->context->values[columns[c].index]
                           : field_named(row->record, columns[c].name);
        }
    }
    printer->texts.failed |= others.failed;
    if (!others.failed)
        tt_format_csv_cells(printer, missing, &group->stream->options, false);
    tt_buffer_free(&others);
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
static bool gather_columns(const tt_text_stream *self, const tt_row *first, tt_vector *columns)
{
    const tt_allocator *alloc = self->stream.counts.trace->alloc;
    const tt_class *event_class = self->event_class;
    bool added = true;
    for (size_t i = 0; i < TT_COMMON_COLUMNS; i++)
        added = added && add_column(columns, alloc, tt_common_columns[i]);
    for (size_t i = 0; i < event_class->declared_count; i++)
        if (event_class->declared[i].always || self->options.column_count)
            added = added && add_new_field(columns, alloc, event_class->declared[i].name);
    for (size_t i = 0; first && i < first->record->shape->count; i++)
        if (strcmp(first->record->shape->slots[i].name, other_column) != 0)
            added = added && add_new_field(columns, alloc, first->record->shape->slots[i].name);
    return added && add_column(columns, alloc, tt_common_columns[TT_COMMON_COLUMNS]) &&
           add_new_field(columns, alloc, other_column);
}

static tt_status pick_columns(tt_text_stream *self, const tt_vector *all, tt_error *err)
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
        if (!add_column(&self->columns, self->stream.counts.trace->alloc, *column))
            return tt_fail_memory(err);
    }
    return TT_OK;
}

static tt_status write_header(tt_stream *stream, const tt_row *first, tt_error *err)
{
    tt_text_stream *self = (tt_text_stream *)stream;
    const tt_allocator *alloc = stream->counts.trace->alloc;
    tt_vector all = {0};
    tt_status status =
        gather_columns(self, first, self->options.column_count ? &all : &self->columns)
            ? pick_columns(self, &all, err)
            : tt_fail_memory(err);
    tt_vector_free(&all, alloc);
    if (status != TT_OK)
        return status;
    if (!tt_plan_csv_line(&self->columns, &self->own_pieces, alloc))
        return tt_fail_memory(err);
    self->pieces = self->own_pieces.items;
    self->piece_count = self->own_pieces.count;

    tt_buffer header = {alloc};
    tt_add_csv_header(&header, &self->columns, &self->options);
    status = tt_output_flush(&self->output, &header, err);
    tt_buffer_free(&header);
    return status;
}

static tt_status find_class(tt_stream *stream, const tt_registry *registry, const tt_map *selected,
                            tt_error *err)
{
    tt_text_stream *self = (tt_text_stream *)stream;
    if (selected && selected->count == 1)
        self->event_class = tt_registry_find(registry, tt_map_key(selected, 0));
    if (!self->event_class)
        return tt_fail(err, TT_ERR_ARGUMENT,
                       "a stream of CSV needs exactly one event to be selected");
    return TT_OK;
}

static void release(tt_stream *stream, const tt_allocator *alloc)
{
    tt_text_stream *self = (tt_text_stream *)stream;
    tt_vector_free(&self->columns, alloc);
    tt_vector_free(&self->own_pieces, alloc);
}

tt_text_stream tt_csv_stream(tt_output output)
{
    return (tt_text_stream){
        {find_class, write_header, tt_print_streamed_rows, release}, output, format};
}
