#include "sql/result.h"

#include "base/error.h"

#include <tracetab/query.h>

typedef struct tt_sql_result_column {
    bool is_hex; /* it comes straight from a hex column, and so is shown as one */
    uint8_t traits;
} result_column;

tt_status tt_sql_new_holder(const tt_options *like, tt_trace **holder, tt_error *err)
{
    const tt_options options = {
        .size = sizeof options,
        .allocator = like->allocator,
        .threads = like->threads,
        .memory_budget = like->memory_budget,
        .temp_dir = like->temp_dir,
        .no_caches = like->no_caches,
    };
    return tt_trace_new(&options, holder, err);
}

tt_status tt_sql_result_start(tt_sql_result *result, tt_sql_session *session,
                              const tt_sql_names *names, sqlite3_stmt *statement, tt_error *err)
{
    const size_t count = result->count = (size_t)sqlite3_column_count(statement);
    tt_column_spec *specs = tt_arena_zeroed(&session->arena, count, sizeof *specs);
    result->columns = tt_arena_zeroed(&session->arena, count, sizeof *result->columns);
    result->cells = tt_arena_zeroed(&session->arena, count, sizeof *result->cells);
    if (!specs || !result->columns || !result->cells)
        return tt_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(statement, (int)i);
        const char *declared = sqlite3_column_decltype(statement, (int)i);
        if (!name)
            return tt_fail_memory(err);
        specs[i] = (tt_column_spec){tt_sql_trace_name(names, name), TT_TYPE_TEXT};
        result->columns[i].is_hex = declared && strcmp(declared, tt_sql_hex_type) == 0;
    }
    const tt_status status = tt_sql_new_holder(&session->trace->options, &result->holder, err);
    if (status != TT_OK)
        return status;
    return tt_builder_start(&result->builder, result->holder, "query", specs, count, err);
}

tt_status tt_sql_result_add(tt_sql_result *result, sqlite3_stmt *statement, tt_error *err)
{
    for (size_t i = 0; i < result->count; i++) {
        tt_value cell = tt_sql_value(sqlite3_column_value(statement, (int)i));
        if (cell.kind == TT_TEXT && !cell.text)
            return tt_fail_memory(err);
        if (cell.kind == TT_INT && result->columns[i].is_hex)
            cell = tt_hex(cell.u);
        result->columns[i].traits |= tt_value_traits(cell);
        result->cells[i] = cell;
    }
    return tt_builder_add_row(&result->builder, result->cells, err);
}

tt_status tt_sql_result_finish(tt_sql_result *result, const tt_table **table, tt_error *err)
{
    for (size_t i = 0; i < result->count; i++)
        tt_builder_set_type(&result->builder, i, tt_type_of_traits(result->columns[i].traits));
    const tt_status status = tt_builder_finish(&result->builder, table, err);
    if (status == TT_OK)
        result->holder = NULL;
    return status;
}

void tt_sql_result_free(tt_sql_result *result)
{
    tt_trace_free(result->holder);
}

/* The results that belong to a trace are a list, linked through their holders' `results`. */
static void free_attached(void *first)
{
    for (tt_trace *holder = first, *next = NULL; holder; holder = next) {
        next = holder->results.state;
        holder->results = (tt_attachment){0};
        tt_trace_free(holder);
    }
}

void tt_sql_result_attach(const tt_table *table, tt_trace *trace)
{
    pthread_mutex_lock(&trace->lock);
    table->trace->results = (tt_attachment){trace->results.state, free_attached};
    trace->results = (tt_attachment){table->trace, free_attached};
    pthread_mutex_unlock(&trace->lock);
}

void tt_query_free(const tt_table *result)
{
    if (result && result->trace->results.destroy != free_attached)
        tt_trace_free(result->trace);
}
