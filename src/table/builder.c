#include "table/builder.h"

#include "base/error.h"

#include <stdlib.h>

tt_status tt_builder_start(tt_builder *builder, tt_trace *trace, const char *name,
                           const tt_column_spec *columns, size_t count, tt_error *err)
{
    if (count >= TT_NO_SLOT)
        return tt_fail(err, TT_ERR_LIMIT, "%s has too many columns", name);
    tt_arena *names = &trace->arena;
    tt_column *own_columns = tt_arena_take(names, count * sizeof *own_columns);
    uint16_t *slot_of = tt_arena_take(names, count * sizeof *slot_of);
    tt_shape *shape = tt_arena_take(names, sizeof *shape);
    const char *own_name = tt_arena_copy(names, tt_str_of(name));
    if (!own_columns || !slot_of || !shape || !own_name)
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        const char *column_name = tt_arena_copy(names, tt_str_of(columns[i].name));
        if (!column_name)
            return tt_fail_memory(err);
        own_columns[i] = (tt_column){column_name, columns[i].type, TT_SOURCE_FIELD, i};
        slot_of[i] = (uint16_t)i;
    }

    *shape = (tt_shape){.slot_of = slot_of, .count = (uint16_t)count, .event = own_name};
    *builder = (tt_builder){
        .table = {.name = own_name, .trace = trace, .store = &trace->store},
        .arena = {.store = &trace->store},
        .shape = shape,
    };
    builder->table.columns = own_columns;
    builder->table.column_count = count;
    return TT_OK;
}

static bool grow_rows(tt_builder *builder)
{
    tt_table *table = &builder->table;
    const size_t capacity = builder->capacity ? 2 * builder->capacity : 64;
    const tt_row **rows = tt_store_take(table->store, capacity * sizeof(const tt_row *));
    if (!rows)
        return false;
    for (size_t i = 0; i < table->row_count; i++)
        rows[i] = tt_table_row(table, i);
    table->rows = rows;
    builder->capacity = capacity;
    return true;
}

tt_value *tt_builder_add(tt_builder *builder)
{
    tt_table *table = &builder->table;
    if (table->row_count == builder->capacity && !grow_rows(builder))
        return NULL;
    const size_t cell_bytes = table->column_count * sizeof(tt_value);
    tt_row *row = tt_arena_take(&builder->arena, sizeof *row + sizeof(tt_record) + cell_bytes);
    if (!row)
        return NULL;
    tt_record *record = (tt_record *)(row + 1);
    *record = (tt_record){.shape = builder->shape};
    *row = (tt_row){.record = record, .line = (uint32_t)table->row_count};
    table->rows[table->row_count++] = row;
    return memset(record->values, 0, cell_bytes);
}

tt_status tt_builder_add_row(tt_builder *builder, const tt_value *cells, tt_error *err)
{
    tt_value *added = tt_builder_add(builder);
    if (!added)
        return tt_arena_failure(&builder->arena, err);
    memcpy(added, cells, builder->table.column_count * sizeof *cells);
    for (size_t i = 0; i < builder->table.column_count; i++) {
        if (tt_value_has_text(added[i]) &&
            !(added[i].text = tt_arena_copy(&builder->arena, tt_value_str(added[i]))))
            return tt_arena_failure(&builder->arena, err);
    }
    return TT_OK;
}

tt_status tt_builder_add_keyed(tt_builder *builder, int64_t key, const tt_value *cells,
                               tt_error *err)
{
    const tt_status status = tt_builder_add_row(builder, cells, err);
    if (status == TT_OK)
        ((tt_row *)builder->table.rows[builder->table.row_count - 1])->ts_ns = key;
    builder->keyed = true;
    return status;
}

typedef struct {
    size_t column;
    tt_store *store;
    size_t comparisons;
} sort_key;

static int compare_rows(const void *left, const void *right, void *context)
{
    sort_key *key = context;
    if (++key->comparisons % 1024 == 0)
        tt_store_relieve(key->store);
    const tt_row *a = *(const tt_row *const *)left;
    const tt_row *b = *(const tt_row *const *)right;
    const int64_t x = key->column == TT_NO_COLUMN ? a->ts_ns : a->record->values[key->column].i;
    const int64_t y = key->column == TT_NO_COLUMN ? b->ts_ns : b->record->values[key->column].i;
    return x != y ? (x > y) - (x < y) : (a->line > b->line) - (a->line < b->line);
}

void tt_builder_sort(tt_builder *builder, size_t column)
{
    const tt_table *table = &builder->table;
    sort_key key = {column, table->store, 0};
    for (size_t i = 1; i < table->row_count; i++) {
        if (compare_rows(&table->rows[i - 1], &table->rows[i], &key) > 0) {
            qsort_r(table->rows, table->row_count, sizeof(const tt_row *), compare_rows, &key);
            return;
        }
    }
}

tt_status tt_builder_publish(tt_builder *builder, const tt_table **table, tt_error *err)
{
    if (builder->keyed)
        tt_builder_sort(builder, TT_NO_COLUMN);
    tt_table *published = NULL;
    const tt_status status =
        tt_trace_add_table(builder->table.trace, tt_str_of(builder->table.name), &published, err);
    if (status != TT_OK)
        return status;
    if (published->holds_events)
        return tt_fail(err, TT_ERR_ARGUMENT, "the table %s holds events already", published->name);
    builder->table.id = published->id;
    *published = builder->table;
    if (table)
        *table = published;
    return TT_OK;
}

tt_status tt_builder_finish(tt_builder *builder, const tt_table **table, tt_error *err)
{
    if (builder->keyed)
        tt_builder_sort(builder, TT_NO_COLUMN);
    tt_table *finished = tt_arena_take(&builder->table.trace->arena, sizeof *finished);
    if (!finished)
        return tt_fail_memory(err);
    *finished = builder->table;
    *table = finished;
    return TT_OK;
}
