#include "base/error.h"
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
    tt_vector fields; /* uint16_t: the field of each slot of each shape, in turn */
    tt_buffer key;
    size_t event_tables;
} schema;

tt_status tt_fail_too_many_tables(tt_error *err)
{
    return tt_fail(err, TT_ERR_LIMIT, "more than the limit of %d kinds of event", TT_MAX_TABLES);
}

tt_status tt_fail_too_many_columns(tt_error *err, tt_str table)
{
    return tt_fail(err, TT_ERR_LIMIT,
                   "%.*s has more than the limit of %d columns; give it a class, or select other "
                   "events",
                   tt_str_quoted_len(table), table.ptr, TT_MAX_FIELDS);
}

tt_status tt_fail_too_many_shapes(tt_error *err)
{
    return tt_fail(err, TT_ERR_LIMIT, "more than the limit of %d different lists of columns",
                   TT_MAX_SHAPES);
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
    tt_map distinct = {.alloc = s->trace->alloc};
    bool fits = true;
    size_t total = 0;
    for (size_t r = 0; r < s->trace->recorders.count; r++)
        total += recorders[r]->shapes.count;
    for (size_t r = 0; r < s->trace->recorders.count; r++) {
        tt_shape *const *shapes = recorders[r]->shapes.items;
        for (size_t i = 0; fits && i < recorders[r]->shapes.count; i++) {
            fits = tt_vector_push_pointer(&s->shapes, s->trace->alloc, shapes[i]);
            /* Workers have shapes in common, and the limit may not depend on how many ran. */
            if (fits && total > TT_MAX_SHAPES)
                fits =
                    tt_map_add(&distinct, tt_map_key(&recorders[r]->shape_keys, i)) != TT_MAP_NONE;
        }
    }
    const bool too_many = distinct.count > TT_MAX_SHAPES;
    tt_map_free(&distinct);
    tt_vector_sort(&s->shapes, sizeof(tt_shape *), compare_first_sight);
    if (!fits)
        return tt_fail_memory(err);
    return too_many ? tt_fail_too_many_shapes(err) : TT_OK;
}

/* Finds or adds the table's column. Until the end, column_count counts the table's drafts. */
static draft *draft_of(schema *s, tt_table *table, const char *name)
{
    s->key.len = 0;
    tt_buffer_add(&s->key, tt_bytes_of(&table->id, sizeof table->id));
    tt_buffer_add_text(&s->key, name);
    const size_t number =
        s->key.failed ? TT_MAP_NONE : tt_map_add(&s->draft_keys, tt_buffer_str(&s->key));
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
    shape->table = table;
    shape->table_id = table->id;

    size_t previous_rank = 0;
    for (size_t i = 0; i < shape->count; i++) {
        draft *column = draft_of(s, table, shape->slots[i].name);
        uint16_t *field = tt_vector_push(&s->fields, s->trace->alloc, sizeof *field);
        if (!column || !field)
            return tt_fail_memory(err);
        *field = (uint16_t)column->field;
        if (shape->slots[i].continues_array)
            column->rank = previous_rank;
        previous_rank = column->rank;
        column->traits |= shape->traits[i];
    }
    if (table->column_count > TT_MAX_FIELDS)
        return tt_fail_too_many_columns(err, tt_str_of(table->name));
    return TT_OK;
}

static tt_status map_slots(schema *s, tt_error *err)
{
    tt_shape *const *shapes = s->shapes.items;
    const uint16_t *field = s->fields.items;
    for (size_t i = 0; i < s->shapes.count; i++) {
        const size_t bytes = shapes[i]->table->column_count * sizeof *field;
        uint16_t *slot_of = tt_arena_take(&s->trace->arena, bytes);
        if (!slot_of)
            return tt_fail_memory(err);
        memset(slot_of, 0xff, bytes);
        for (uint16_t slot = 0; slot < shapes[i]->count; slot++)
            slot_of[*field++] = slot;
        shapes[i]->slot_of = slot_of;
    }
    return TT_OK;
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
        memcpy(table->columns, tt_common_columns, TT_COMMON_COLUMNS * sizeof(tt_column));
        for (size_t i = TT_COMMON_COLUMNS; i < fields_end; i++, next++) {
            const tt_type type =
                next->traits ? tt_type_of_traits(next->traits) : next->default_type;
            table->columns[i] = (tt_column){next->name, type, TT_SOURCE_FIELD, next->field,
                                            next->traits & TT_TRAIT_HEX};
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
        status = map_slots(&s, err);
    if (status == TT_OK)
        status = make_columns(&s, err);

    tt_vector_free(&s.shapes, trace->alloc);
    tt_vector_free(&s.drafts, trace->alloc);
    tt_vector_free(&s.fields, trace->alloc);
    tt_map_free(&s.draft_keys);
    tt_buffer_free(&s.key);
    return status;
}
