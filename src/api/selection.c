/* Which payloads are parsed, and which tables the trace lists. */
#include "analysis/derived.h"
#include "api/parser.h"
#include "base/error.h"

static tt_status need_table(tt_registry *registry, tt_str name, tt_error *err)
{
    const tt_derived *derived = tt_find_derived(name);
    registry->parses_all = false;
    tt_status status =
        tt_map_add(&registry->needed, name) == TT_MAP_NONE ? tt_fail_memory(err) : TT_OK;
    for (tt_str needs = tt_str_of(derived ? derived->needs : ""); needs.len && status == TT_OK;)
        status = need_table(registry, tt_str_take_until(&needs, ' '), err);
    return status;
}

tt_status tt_parser_need(tt_parser *parser, const char *name, tt_error *err)
{
    const tt_status status = tt_parser_expect_unread(parser, err);
    return status == TT_OK ? need_table(&parser->registry, tt_str_of(name), err) : status;
}

static tt_status imply_class(tt_registry *registry, tt_str word, tt_error *err)
{
    const tt_class_spec spec = {.name = tt_arena_copy(&registry->arena, word)};
    tt_class *added = NULL;
    const tt_status status =
        spec.name ? tt_registry_add(registry, &spec, &added, err) : tt_fail_memory(err);
    if (status == TT_OK)
        added->implied = true;
    return status;
}

tt_status tt_parser_select(tt_parser *parser, const char *name, tt_error *err)
{
    tt_registry *registry = &parser->registry;
    tt_str wanted = tt_str_of(name);
    wanted.len -= tt_str_ends(wanted, ":");
    const tt_class *known = tt_registry_find(registry, wanted);
    tt_status status = tt_parser_expect_unread(parser, err);
    if (known)
        wanted = tt_str_of(known->spec.name);
    else if (status == TT_OK && !tt_registry_is_reserved(registry, wanted))
        status = imply_class(registry, wanted, err);
    if (status == TT_OK && tt_map_add(&parser->selected, wanted) == TT_MAP_NONE)
        status = tt_fail_memory(err);
    return status == TT_OK ? need_table(registry, wanted, err) : status;
}

static bool is_in_scopes(const tt_class *event_class, unsigned scopes)
{
    const tt_scope scope = event_class ? event_class->spec.scope : TT_SCOPE_NONE;
    const unsigned wide = 1U << TT_SCOPE_ALL;
    return scope != TT_SCOPE_NONE && scopes &&
           (scope == TT_SCOPE_ALL || scopes & (1U << scope | wide));
}

tt_status tt_parser_select_scope(tt_parser *parser, tt_scope scope, tt_error *err)
{
    if (scope == TT_SCOPE_NONE || scope > TT_SCOPE_ALL)
        return tt_fail(err, TT_ERR_ARGUMENT, "no such scope");
    tt_status status = tt_parser_expect_unread(parser, err);
    parser->scopes |= status == TT_OK ? 1U << scope : 0;
    tt_class *const *classes = parser->registry.classes.items;
    for (size_t i = 0; i < parser->registry.classes.count && status == TT_OK; i++)
        if (is_in_scopes(classes[i], parser->scopes))
            status = need_table(&parser->registry, tt_str_of(classes[i]->spec.name), err);
    return status;
}

static tt_status build_selected(const tt_parser *parser, tt_error *err)
{
    tt_trace *trace = parser->trace;
    const tt_table *table = NULL;
    tt_status status = TT_OK;
    for (size_t i = 0; i < parser->selected.count && status == TT_OK; i++) {
        const tt_str name = tt_map_key(&parser->selected, i);
        const tt_class *event_class = tt_registry_find(&parser->registry, name);
        const tt_derived *derived = tt_find_derived(name);
        if (derived && parser->stream)
            status = tt_fail(err, TT_ERR_ARGUMENT,
                             "%s is derived from the whole trace, and so cannot be streamed",
                             derived->name);
        else if (derived)
            status = tt_trace_table(trace, derived->name, &table, err);
        else if (event_class && event_class->implied && !tt_trace_find(trace, name)->has_shapes)
            status = tt_fail_no_table(trace, event_class->spec.name, err);
    }
    const bool gives_tracks = parser->is_perfetto && !trace->has_selection && !parser->stream;
    for (const tt_derived *d = tt_track_tables; gives_tracks && d->name && status == TT_OK; d++)
        status = tt_trace_table(trace, d->name, &table, err);
    return status;
}

static bool is_listed(const tt_parser *parser, const tt_table *table)
{
    const tt_str name = tt_str_of(table->name);
    if (tt_map_find(&parser->selected, name) != TT_MAP_NONE)
        return true;
    if (tt_is_diagnostic_table(table))
        return table->row_count > 0;
    if (!table->holds_events)
        return !parser->trace->has_selection;
    if (parser->selected.count || parser->scopes)
        return table->row_count &&
               is_in_scopes(tt_registry_find(&parser->registry, name), parser->scopes);
    return table->row_count && !table->skipped;
}

static tt_status note_mismatches(tt_trace *trace, const tt_table *table, tt_error *err)
{
    tt_buffer what = {.alloc = trace->alloc};
    tt_buffer_printf(&what, "rows of %s that its format file does not fit, split by their look",
                     table->name);
    const tt_status status = tt_buffer_terminate(&what)
                                 ? tt_trace_add_note(trace, what.data, table->mismatch_count, err)
                                 : tt_fail_memory(err);
    tt_buffer_free(&what);
    return status;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(const tt_table *const *)left)->name, (*(const tt_table *const *)right)->name);
}

tt_status tt_list_tables(const tt_parser *parser, tt_error *err)
{
    tt_trace *trace = parser->trace;
    trace->has_selection = !parser->registry.parses_all;
    tt_status status = build_selected(parser, err);
    tt_table *const *tables = trace->tables.items;
    for (size_t i = 0; i < trace->tables.count && status == TT_OK; i++) {
        if (tables[i]->mismatch_count)
            status = note_mismatches(trace, tables[i], err);
        if (is_listed(parser, tables[i]) &&
            !tt_vector_push_pointer(&trace->listed, trace->alloc, tables[i]))
            status = tt_fail_memory(err);
    }
    tt_vector_sort(&trace->listed, sizeof(const tt_table *), compare_names);
    return status;
}
