/* One query over many traces: what it needs of each is copied to a trace that holds nothing else.
 */
#include "analysis/derived.h"
#include "base/error.h"
#include "sql/outline.h"
#include "sql/query.h"
#include "sql/result.h"
#include "sql/stack.h"
#include "sql/tokens.h"

/* A table as the query spells it. */
typedef struct {
    const char *name;
    bool was_found;
    tt_error absence; /* from the last trace that lacked it, with that trace's near names */
} wanted_table;

struct tt_multi_query {
    tt_trace *holder;
    const char *sql;
    tt_map words; /* all that the query has, in lower case */
    bool reads_any_column;
    wanted_table *wanted;
    size_t wanted_count;
    tt_map stack_names;
    tt_vector stacks; /* tt_sql_stack *, numbered as in stack_names */
    tt_map trace_names;
    tt_vector extents; /* tt_sql_extent, numbered as in trace_names */
    bool has_run;
    tt_error failure; /* one that left the stacks half written */
};

/* One trace on its way in. */
typedef struct {
    tt_arena arena;
    tt_sql_layer *layers;
    size_t count;
} intake;

static bool list_words(tt_multi_query *self)
{
    tt_sql_token token;
    for (tt_str rest = tt_str_of(self->sql); tt_sql_take_token(&rest, &token);) {
        tt_sql_fold(token.name);
        if (tt_map_add(&self->words, tt_str_of(token.name)) == TT_MAP_NONE)
            return false;
    }
    return true;
}

static bool list_wanted(tt_multi_query *self)
{
    tt_arena *arena = &self->holder->arena;
    tt_map tables = {.alloc = self->holder->alloc};
    bool ok = tt_sql_list_tables(self->sql, &tables) &&
              (self->wanted = tt_arena_zeroed(arena, tables.count, sizeof *self->wanted));
    for (size_t i = 0; ok && i < tables.count; i++)
        ok = (self->wanted[i].name = tt_arena_copy(arena, tt_map_key(&tables, i))) != NULL;
    self->wanted_count = tables.count;
    tt_map_free(&tables);
    return ok;
}

void tt_multi_query_free(tt_multi_query *query)
{
    if (!query)
        return;
    const tt_allocator *alloc = query->holder->alloc;
    for (size_t i = 0; i < query->stacks.count; i++)
        tt_sql_stack_free(((tt_sql_stack **)query->stacks.items)[i]);
    tt_vector_free(&query->stacks, alloc);
    tt_vector_free(&query->extents, alloc);
    tt_map_free(&query->words);
    tt_map_free(&query->stack_names);
    tt_map_free(&query->trace_names);
    tt_trace_free(query->holder);
}

/* *table stays NULL if the trace has no such event. One that was not parsed is an error. */
static tt_status look_up(tt_trace *trace, const char *name, const tt_table **table, tt_error *err)
{
    const tt_status status = tt_trace_table(trace, name, table, err);
    const tt_table *known = tt_trace_find(trace, tt_str_of(name));
    const bool is_absent = !(known && known->skipped) && !tt_find_derived(tt_str_of(name));
    return status == TT_ERR_NOT_FOUND && is_absent ? TT_OK : status;
}

static tt_sql_layer *layer_named(const intake *in, const char *name)
{
    for (size_t i = 0; i < in->count; i++)
        if (strcmp(in->layers[i].table->name, name) == 0)
            return &in->layers[i];
    return NULL;
}

static tt_status find_layer(intake *in, tt_trace *trace, wanted_table *wanted, tt_error *err)
{
    char *folded = tt_arena_copy(&in->arena, tt_str_of(wanted->name));
    if (!folded)
        return tt_fail_memory(err);
    tt_sql_fold(folded);
    const tt_table *table = NULL;
    tt_status status = look_up(trace, wanted->name, &table, &wanted->absence);
    if (status == TT_OK && !table)
        status = look_up(trace, folded, &table, &wanted->absence);
    if (status != TT_OK)
        return tt_fail_as(err, &wanted->absence);
    wanted->was_found |= table != NULL;
    if (table && !layer_named(in, table->name))
        in->layers[in->count++].table = table;
    return TT_OK;
}

static tt_status add_empty_copy(intake *in, tt_trace *model, const tt_table *table, tt_error *err)
{
    tt_column_spec *specs = tt_arena_zeroed(&in->arena, table->column_count + 1, sizeof *specs);
    if (!specs)
        return tt_fail_memory(err);
    specs[0] = (tt_column_spec){tt_sql_trace_column, TT_TYPE_TEXT};
    for (size_t i = 0; i < table->column_count; i++)
        specs[i + 1] = (tt_column_spec){table->columns[i].name, table->columns[i].type};
    tt_builder builder;
    const tt_status status =
        tt_builder_start(&builder, model, table->name, specs, table->column_count + 1, err);
    return status == TT_OK ? tt_builder_publish(&builder, NULL, err) : status;
}

static bool see_scan(void *user, const tt_table *table, sqlite3_index_info *info)
{
    intake *in = user;
    tt_sql_layer *layer = layer_named(in, table->name);
    return !layer || tt_sql_filter_add_scan(&layer->filter, info, &in->arena);
}

/* Has SQLite plan the query on empty copies of the tables, to learn which rows it may read. */
static tt_status rehearse(const tt_multi_query *self, intake *in, tt_error *err)
{
    tt_trace *model = NULL;
    tt_status status = tt_sql_new_holder(&self->holder->options, &model, err);
    for (size_t i = 0; status == TT_OK && i < in->count; i++)
        status = add_empty_copy(in, model, in->layers[i].table, err);
    const tt_sql_extent extent = {0};
    const tt_sql_request request = {model, self->sql, NULL, {NULL, &extent}, {see_scan, in}};
    if (status == TT_OK)
        status = tt_sql_run(&request, NULL, NULL, err);
    tt_trace_free(model);
    return status;
}

/* So that a slip of the keys shows before a thousand traces are read. */
static tt_status check_syntax(const tt_multi_query *self, tt_error *err)
{
    tt_error found;
    const tt_status status = rehearse(self, &(intake){0}, &found);
    const bool is_final = status == TT_ERR_NOMEM ||
                          (status == TT_ERR_ARGUMENT && strstr(found.message, "syntax error"));
    return is_final ? tt_fail_as(err, &found) : TT_OK;
}

tt_status tt_multi_query_new(const char *sql, const tt_options *options, tt_multi_query **query,
                             tt_error *err)
{
    if (query)
        *query = NULL;
    if (!sql || !query)
        return tt_fail_null(err, __func__);
    tt_trace *holder = NULL;
    tt_status status = tt_trace_new(options, &holder, err);
    if (status != TT_OK)
        return status;
    tt_multi_query *self = tt_arena_zeroed(&holder->arena, 1, sizeof *self);
    if (!self) {
        tt_trace_free(holder);
        return tt_fail_memory(err);
    }
    self->holder = holder;
    self->words.alloc = self->stack_names.alloc = self->trace_names.alloc = holder->alloc;
    self->reads_any_column = tt_sql_reads_any_column(sql);
    self->sql = tt_arena_copy(&holder->arena, tt_str_of(sql));
    status = self->sql && list_words(self) && list_wanted(self) ? check_syntax(self, err)
                                                                : tt_fail_memory(err);
    if (status == TT_OK)
        *query = self;
    else
        tt_multi_query_free(self);
    return status;
}

static tt_status choose_cells(const tt_multi_query *self, intake *in, tt_error *err)
{
    /* It fails where only another trace has a column. A real mistake shows in the run itself. */
    const tt_status rehearsal = rehearse(self, in, NULL);
    if (rehearsal == TT_ERR_NOMEM)
        return tt_fail_memory(err);
    const bool keeps_all = rehearsal != TT_OK || self->holder->options.no_caches;
    const bool numbers_rows = tt_sql_has_word(tt_str_of(self->sql), "rowid _rowid_ oid");
    for (size_t i = 0; i < in->count; i++) {
        in->layers[i].columns = keeps_all || self->reads_any_column ? NULL : &self->words;
        if (!keeps_all && !numbers_rows)
            continue;
        tt_sql_filter_free(&in->layers[i].filter, self->holder->alloc);
        if (!tt_sql_filter_add_scan(&in->layers[i].filter, NULL, &in->arena))
            return tt_fail_memory(err);
    }
    return TT_OK;
}

static tt_status add_layer(tt_multi_query *self, const tt_sql_layer *layer, tt_error *err)
{
    const size_t number = tt_map_add(&self->stack_names, tt_str_of(layer->table->name));
    if (number == TT_MAP_NONE ||
        !tt_vector_extend(&self->stacks, self->holder->alloc, sizeof(tt_sql_stack *), number + 1))
        return tt_fail_memory(err);
    tt_sql_stack **stack = (tt_sql_stack **)self->stacks.items + number;
    if (!*stack)
        *stack = tt_sql_stack_new(self->holder, layer->table->name);
    return *stack ? tt_sql_stack_add(*stack, layer, err) : tt_fail_memory(err);
}

static tt_status copy_trace(tt_multi_query *self, const intake *in, const tt_trace *trace,
                            const char *name, tt_error *err)
{
    tt_sql_extent *extent = tt_vector_push(&self->extents, self->holder->alloc, sizeof *extent);
    if (!extent || tt_map_add(&self->trace_names, tt_str_of(name)) == TT_MAP_NONE)
        return tt_fail_memory(err);
    *extent = tt_sql_extent_of(trace);
    tt_status status = TT_OK;
    for (size_t i = 0; status == TT_OK && i < in->count; i++) {
        in->layers[i].trace_name = name;
        status = add_layer(self, &in->layers[i], err);
    }
    return status;
}

tt_status tt_multi_query_add(tt_multi_query *query, tt_trace *trace, const char *name,
                             tt_error *err)
{
    if (!query || !trace || !name)
        return tt_fail_null(err, __func__);
    if (query->failure.status != TT_OK)
        return tt_fail_as(err, &query->failure);
    if (query->has_run)
        return tt_fail(err, TT_ERR_ARGUMENT, "a trace cannot be added after the query has run");
    if (tt_map_find(&query->trace_names, tt_str_of(name)) != TT_MAP_NONE)
        return tt_fail(err, TT_ERR_ARGUMENT, "a trace of this name was added already");

    tt_store store;
    tt_store_init(&store, query->holder->alloc);
    intake in = {.arena.store = &store};
    in.layers = tt_arena_zeroed(&in.arena, query->wanted_count, sizeof *in.layers);
    tt_status status = in.layers ? TT_OK : tt_fail_memory(err);
    for (size_t i = 0; status == TT_OK && i < query->wanted_count; i++)
        status = find_layer(&in, trace, &query->wanted[i], err);
    if (status == TT_OK)
        status = choose_cells(query, &in, err);
    if (status == TT_OK && copy_trace(query, &in, trace, name, &query->failure) != TT_OK)
        status = tt_fail_as(err, &query->failure);
    for (size_t i = 0; in.layers && i < in.count; i++)
        tt_sql_filter_free(&in.layers[i].filter, query->holder->alloc);
    tt_store_free(&store);
    return status;
}

tt_status tt_multi_query_run(tt_multi_query *query, const tt_query_options *options,
                             const tt_table **result, size_t *mistake, tt_error *err)
{
    tt_status status = tt_sql_begin_call(query != NULL, result, mistake, err);
    if (status != TT_OK)
        return status;
    if (query->trace_names.count == 0)
        return tt_fail(err, TT_ERR_ARGUMENT, "the query has no trace");
    for (size_t i = 0; !query->has_run && i < query->stacks.count; i++)
        if (query->failure.status == TT_OK)
            (void)tt_sql_stack_publish(((tt_sql_stack **)query->stacks.items)[i], &query->failure);
    query->has_run = true;
    if (query->failure.status != TT_OK)
        return tt_fail_as(err, &query->failure);

    const tt_sql_request request = {query->holder, query->sql, options,
                                    .sources = {&query->trace_names, query->extents.items}};
    status = tt_sql_run(&request, result, mistake, err);
    /* The holder has no other tables to suggest for a misspelt one. */
    for (size_t i = 0; status == TT_ERR_NOT_FOUND && i < query->wanted_count; i++)
        if (!query->wanted[i].was_found)
            return tt_fail_as(err, &query->wanted[i].absence);
    return status;
}
