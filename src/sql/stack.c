#include "sql/stack.h"

#include "base/error.h"

enum {
    BATCH_ROWS = 256
};

const char tt_sql_trace_column[] = "__trace";

struct tt_sql_stack {
    tt_trace *holder;
    const char *name;
    tt_map names;     /* of the columns */
    tt_vector specs;  /* tt_column_spec, numbered as in names */
    tt_vector traits; /* uint8_t, likewise */
    /* A builder's columns are fixed, so a trace that brings a new one ends a part. */
    tt_vector parts; /* const tt_table *, each with the first so many columns */
    tt_builder builder;
    size_t width; /* of the builder; 0 before it is started */
};

/* How a column of the table being added gets to the stack. */
typedef struct {
    size_t from;
    size_t to;
    uint8_t traits;
    tt_value cells[BATCH_ROWS];
} route;

/* The column's number, or TT_MAP_NONE when out of memory. */
static size_t add_column(tt_sql_stack *self, const char *name, tt_type type)
{
    const tt_allocator *alloc = self->holder->alloc;
    const size_t number = tt_map_add(&self->names, tt_str_of(name));
    if (number != self->specs.count)
        return number;
    const char *copy = tt_arena_copy(&self->holder->arena, tt_str_of(name));
    tt_column_spec *spec = copy ? tt_vector_push(&self->specs, alloc, sizeof *spec) : NULL;
    if (!spec || !tt_vector_push(&self->traits, alloc, sizeof(uint8_t)))
        return TT_MAP_NONE;
    *spec = (tt_column_spec){copy, type};
    return number;
}

tt_sql_stack *tt_sql_stack_new(tt_trace *holder, const char *name)
{
    tt_sql_stack *self = tt_alloc_zeroed(holder->alloc, 1, sizeof *self);
    if (!self)
        return NULL;
    self->holder = holder;
    self->names.alloc = holder->alloc;
    self->name = tt_arena_copy(&holder->arena, tt_str_of(name));
    if (self->name && add_column(self, tt_sql_trace_column, TT_TYPE_TEXT) == 0)
        return self;
    tt_sql_stack_free(self);
    return NULL;
}

void tt_sql_stack_free(tt_sql_stack *stack)
{
    if (!stack)
        return;
    const tt_allocator *alloc = stack->holder->alloc;
    tt_map_free(&stack->names);
    tt_vector_free(&stack->specs, alloc);
    tt_vector_free(&stack->traits, alloc);
    tt_vector_free(&stack->parts, alloc);
    tt_free(alloc, stack);
}

static tt_status start_part(tt_sql_stack *self, tt_error *err)
{
    if (self->width) {
        const tt_table *part = NULL;
        const tt_status status = tt_builder_finish(&self->builder, &part, err);
        if (status != TT_OK)
            return status;
        if (!tt_vector_push_pointer(&self->parts, self->holder->alloc, part))
            return tt_fail_memory(err);
    }
    self->width = self->specs.count;
    return tt_builder_start(&self->builder, self->holder, self->name, self->specs.items,
                            self->width, err);
}

static bool is_wanted(const tt_sql_layer *layer, const char *name)
{
    char folded[256];
    if (!layer->columns || strlen(name) >= sizeof folded)
        return true;
    memcpy(folded, name, strlen(name) + 1);
    tt_sql_fold(folded);
    return tt_map_find(layer->columns, tt_str_of(folded)) != TT_MAP_NONE;
}

static tt_status find_routes(tt_sql_stack *self, const tt_sql_layer *layer, tt_vector *routes,
                             tt_error *err)
{
    for (size_t i = 0; i < layer->table->column_count; i++) {
        const tt_column *column = &layer->table->columns[i];
        if (!is_wanted(layer, column->name) || strcmp(column->name, tt_sql_trace_column) == 0)
            continue;
        route *added = tt_vector_push(routes, self->holder->alloc, sizeof *added);
        if (!added || (added->to = add_column(self, column->name, column->type)) == TT_MAP_NONE)
            return tt_fail_memory(err);
        added->from = i;
    }
    return self->specs.count > self->width ? start_part(self, err) : TT_OK;
}

/* With no filter every row is copied, and with no trace_name the table has __trace itself. */
static tt_status copy_rows(tt_sql_stack *self, const tt_table *table, const char *trace_name,
                           const tt_sql_filter *filter, const tt_vector *all_routes, tt_error *err)
{
    route *routes = all_routes->items;
    tt_value *row =
        tt_alloc_zeroed(self->holder->alloc, self->width + 1 + table->column_count, sizeof *row);
    if (!row)
        return tt_fail_memory(err);
    tt_value *tested = row + self->width;
    if (trace_name)
        row[0] = tested[0] = tt_text(tt_str_of(trace_name));

    tt_status status = TT_OK;
    for (size_t at = 0; status == TT_OK && at < table->row_count; at++) {
        for (size_t i = 0; i < all_routes->count; i++) {
            route *next = &routes[i];
            if (at % BATCH_ROWS == 0)
                (void)tt_table_read(table, next->from, at, next->cells, BATCH_ROWS);
            row[next->to] = tested[1 + next->from] = next->cells[at % BATCH_ROWS];
            next->traits |= tt_value_traits(row[next->to]);
        }
        if (!filter || tt_sql_filter_keeps(filter, tested))
            status = tt_builder_add_row(&self->builder, row, err);
    }
    tt_free(self->holder->alloc, row);
    return status;
}

/* A class may declare as text or real a column whose cells all look like integers. */
static uint8_t traits_of(const route *copied, tt_type type)
{
    if (!copied->traits)
        return 0;
    if (type == TT_TYPE_TEXT)
        return TT_TRAIT_TEXT;
    return copied->traits | (type == TT_TYPE_REAL ? TT_TRAIT_FRACTION : 0);
}

tt_status tt_sql_stack_add(tt_sql_stack *stack, const tt_sql_layer *layer, tt_error *err)
{
    tt_vector routes = {0};
    tt_status status = find_routes(stack, layer, &routes, err);
    if (status == TT_OK)
        status = copy_rows(stack, layer->table, layer->trace_name, &layer->filter, &routes, err);
    for (size_t i = 0; status == TT_OK && i < routes.count; i++) {
        const route *copied = (const route *)routes.items + i;
        ((uint8_t *)stack->traits.items)[copied->to] |=
            traits_of(copied, layer->table->columns[copied->from].type);
    }
    tt_vector_free(&routes, stack->holder->alloc);
    return status;
}

static tt_status join_parts(tt_sql_stack *self, tt_error *err)
{
    tt_vector routes = {0};
    tt_status status = start_part(self, err);
    for (size_t i = 0; status == TT_OK && i < self->parts.count; i++) {
        const tt_table *part = ((const tt_table **)self->parts.items)[i];
        if (!tt_vector_extend(&routes, self->holder->alloc, sizeof(route), part->column_count))
            status = tt_fail_memory(err);
        for (size_t column = 0; column < routes.count; column++)
            ((route *)routes.items)[column].from = ((route *)routes.items)[column].to = column;
        if (status == TT_OK)
            status = copy_rows(self, part, NULL, NULL, &routes, err);
    }
    tt_vector_free(&routes, self->holder->alloc);
    return status;
}

tt_status tt_sql_stack_publish(tt_sql_stack *stack, tt_error *err)
{
    const tt_status status = stack->parts.count ? join_parts(stack, err) : TT_OK;
    if (status != TT_OK)
        return status;
    const uint8_t *traits = stack->traits.items;
    for (size_t i = 0; i < stack->width; i++)
        if (traits[i])
            tt_builder_set_type(&stack->builder, i, tt_type_of_traits(traits[i]));
    return tt_builder_publish(&stack->builder, NULL, err);
}
