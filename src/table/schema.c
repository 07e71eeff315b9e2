/* From the shapes that the workers met, to each event table's columns and their types. */
#include "table/finish.h"

/* A field's column, before its place is known. */
typedef struct {
    const tt_table *table;
    const char *name;
    size_t field; /* in order of first sight */
    size_t rank;  /* declared columns come first, and an array's stay together */
    unsigned traits;
    tt_type default_type;
} draft;

typedef struct {
    tt_trace *trace;
    tt_vector shapes; /* tt_shape * */
    tt_map draft_keys;
    tt_vector drafts; /* numbered as in draft_keys */
    tt_buffer key;
    size_t event_tables;
    bool has_excess;
} schema;

tt_status tt_fail_too_many_tables(tt_error *err)
{
    return tt_fail(err, TT_ERR_LIMIT, "more than the limit of %d kinds of event", TT_MAX_TABLES);
}

static int compare_first_sight(const void *left, const void *right)
{
    const tt_shape *a = *(tt_shape *const *)left;
    const tt_shape *b = *(tt_shape *const *)right;
    return (a->first_seen > b->first_seen) - (a->first_seen < b->first_seen);
}

static tt_status gather_shapes(schema *s, tt_error *err)
{
    tt_recorder *const *recorders = s->trace->recorders.items;
    for (size_t r = 0; r < s->trace->recorders.count; r++) {
        tt_shape *const *shapes = recorders[r]->shapes.items;
        for (size_t i = 0; i < recorders[r]->shapes.count; i++)
            if (!tt_vector_push_pointer(&s->shapes, s->trace->alloc, shapes[i]))
                return tt_fail_memory(err);
    }
    tt_vector_sort(&s->shapes, sizeof(tt_shape *), compare_first_sight);
    return TT_OK;
}

static tt_str draft_key(schema *s, const tt_table *table, const char *name)
{
    s->key.len = 0;
    tt_buffer_add(&s->key, tt_bytes_of(&table->id, sizeof table->id));
    tt_buffer_add_text(&s->key, name);
    return tt_buffer_str(&s->key);
}

static bool has_room_for(schema *s, const tt_table *table, const char *name)
{
    return table->column_count < TT_MAX_FIELDS ||
           tt_map_find(&s->draft_keys, draft_key(s, table, name)) != TT_MAP_NONE;
}

/* Finds or adds the table's column. Until the end, column_count counts the table's drafts. */
static draft *draft_of(schema *s, tt_table *table, const char *name)
{
    const tt_str key = draft_key(s, table, name);
    const size_t number = s->key.failed ? TT_MAP_NONE : tt_map_add(&s->draft_keys, key);
    if (number == TT_MAP_NONE)
        return NULL;
    if (number < s->drafts.count)
        return (draft *)s->drafts.items + number;

    draft *added = tt_vector_push(&s->drafts, s->trace->alloc, sizeof *added);
    if (!added)
        return NULL;
    const size_t field = table->column_count++;
    *added = (draft){table, name, field, table->declared_count + field, 0, TT_TYPE_TEXT};
    for (size_t i = 0; i < table->declared_count; i++) {
        if (strcmp(table->declared[i].name, name) == 0) {
            added->rank = i;
            added->default_type = table->declared[i].type;
        }
    }
    return added;
}

static tt_status draft_declared(schema *s, tt_error *err)
{
    tt_table *const *tables = s->trace->tables.items;
    for (size_t t = 0; t < s->trace->tables.count; t++)
        for (size_t i = 0; i < tables[t]->declared_count; i++)
            if (tables[t]->declared[i].always &&
                !draft_of(s, tables[t], tables[t]->declared[i].name))
                return tt_fail_memory(err);
    return TT_OK;
}

/* The slots that have no column, and the shape's own `string`, give way to one added slot. */
static tt_status draft_excess(schema *s, tt_table *table, tt_shape *shape, uint16_t *fields,
                              tt_error *err)
{
    draft *column = draft_of(s, table, "string");
    if (!column)
        return tt_fail_memory(err);
    column->traits |= TT_TRAIT_TEXT;
    for (size_t i = 0; i < shape->count; i++)
        fields[i] = fields[i] == column->field ? TT_NO_FIELD : fields[i];
    fields[shape->field_count++] = (uint16_t)column->field;
    s->has_excess = true;
    return TT_OK;
}

static tt_status draft_slots(schema *s, tt_table *table, tt_shape *shape, tt_error *err)
{
    uint16_t *fields = tt_arena_take(&s->trace->arena, (shape->count + 1U) * sizeof *fields);
    if (!fields)
        return tt_fail_memory(err);
    shape->fields = fields;
    shape->field_count = shape->count;
    bool has_excess = false;
    size_t previous_rank = 0;
    for (size_t i = 0; i < shape->count; i++) {
        fields[i] = TT_NO_FIELD;
        if (!has_room_for(s, table, shape->slots[i].name)) {
            has_excess = true;
            continue;
        }
        draft *column = draft_of(s, table, shape->slots[i].name);
        if (!column)
            return tt_fail_memory(err);
        fields[i] = (uint16_t)column->field;
        if (shape->slots[i].continues_array)
            column->rank = previous_rank;
        previous_rank = column->rank;
        column->traits |= shape->traits[i];
    }
    return has_excess ? draft_excess(s, table, shape, fields, err) : TT_OK;
}

static tt_status draft_shape(schema *s, tt_shape *shape, tt_error *err)
{
    tt_table *table = NULL;
    const tt_status status = tt_trace_add_table(s->trace, tt_str_of(shape->event), &table, err);
    if (status != TT_OK)
        return status;
    s->event_tables += !table->has_shapes;
    if (s->event_tables > TT_MAX_TABLES)
        return tt_fail_too_many_tables(err);
    table->holds_events = table->has_shapes = true;
    table->skipped = shape->origin == TT_ORIGIN_SKIPPED;
    table->has_unsplit |= shape->origin == TT_ORIGIN_UNSPLIT;
    table->has_mismatches |= shape->mismatch;
    shape->table_id = table->id;
    return draft_slots(s, table, shape, err);
}

static int compare_places(const void *left, const void *right)
{
    const draft *a = left;
    const draft *b = right;
    if (a->table != b->table)
        return a->table->id < b->table->id ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->field > b->field) - (a->field < b->field);
}

static tt_column common_column(const tt_trace *trace, size_t number)
{
    tt_column column = tt_common_columns[number];
    column.is_empty = column.source == TT_SOURCE_CONTEXT && !trace->context_traits[column.index];
    return column;
}

static tt_status make_columns(schema *s, tt_error *err)
{
    tt_vector_sort(&s->drafts, sizeof(draft), compare_places);
    const draft *next = s->drafts.items;
    tt_table *const *tables = s->trace->tables.items;
    for (size_t t = 0; t < s->trace->tables.count; t++) {
        tt_table *table = tables[t];
        if (!table->holds_events)
            continue;
        const size_t fields_end = TT_COMMON_COLUMNS + table->column_count;
        table->columns = tt_arena_take(&s->trace->arena, (fields_end + 1) * sizeof(tt_column));
        if (!table->columns)
            return tt_fail_memory(err);
        for (size_t i = 0; i < TT_COMMON_COLUMNS; i++)
            table->columns[i] = common_column(s->trace, i);
        for (size_t i = TT_COMMON_COLUMNS; i < fields_end; i++, next++) {
            const tt_type type =
                next->traits ? tt_type_of_traits(next->traits) : next->default_type;
            table->columns[i] = (tt_column){.name = next->name,
                                            .type = type,
                                            .source = TT_SOURCE_FIELD,
                                            .index = next->field,
                                            .has_hex = next->traits & TT_TRAIT_HEX,
                                            .is_empty = !next->traits};
        }
        table->columns[fields_end] = tt_common_columns[TT_COMMON_COLUMNS];
        table->column_count = fields_end + s->trace->has_instances;
    }
    return TT_OK;
}

tt_status tt_settle_schema(tt_trace *trace, tt_error *err)
{
    schema s = {trace, .draft_keys = {.alloc = trace->alloc}, .key = {.alloc = trace->alloc}};
    tt_status status = gather_shapes(&s, err);
    tt_shape *const *shapes = s.shapes.items;
    if (status == TT_OK)
        status = draft_declared(&s, err);
    for (size_t i = 0; i < s.shapes.count && status == TT_OK; i++)
        status = draft_shape(&s, shapes[i], err);
    if (status == TT_OK)
        status = make_columns(&s, err);
    if (status == TT_OK && s.has_excess)
        status = tt_gather_excess_keys(trace, err);

    tt_vector_free(&s.shapes, trace->alloc);
    tt_vector_free(&s.drafts, trace->alloc);
    tt_map_free(&s.draft_keys);
    tt_buffer_free(&s.key);
    return status;
}
