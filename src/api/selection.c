/*
 * Which payloads are parsed, and which tables the trace lists. The calls only note what is wanted.
 * That is worked out when reading begins, so classes may be added before or after.
 */
#include "analysis/derived.h"
#include "analysis/marker_window.h"
#include "api/parser.h"

static tt_status add_name(tt_map *names, tt_str name, tt_error *err)
{
    return tt_map_add(names, name) == TT_MAP_NONE ? tt_fail_memory(err) : TT_OK;
}

static tt_status request(tt_parser *parser, tt_request kind, const char *name, tt_error *err)
{
    const tt_status status = tt_parser_expect_unread(parser, err);
    if (status != TT_OK)
        return status;
    tt_str wanted = tt_str_of(name);
    wanted.len -= kind == TT_REQUEST_SELECT && tt_str_ends(wanted, ":");
    return add_name(&parser->requests[kind], wanted, err);
}

tt_status tt_parser_select(tt_parser *parser, const char *name, tt_error *err)
{
    return parser && name ? request(parser, TT_REQUEST_SELECT, name, err)
                          : tt_fail_null(err, __func__);
}

tt_status tt_parser_need(tt_parser *parser, const char *name, tt_error *err)
{
    return parser && name ? request(parser, TT_REQUEST_NEED, name, err)
                          : tt_fail_null(err, __func__);
}

tt_status tt_parser_need_event(tt_parser *parser, const char *name, tt_error *err)
{
    return parser && name ? request(parser, TT_REQUEST_EVENT, name, err)
                          : tt_fail_null(err, __func__);
}

tt_status tt_parser_select_scope(tt_parser *parser, tt_scope scope, tt_error *err)
{
    if (!parser)
        return tt_fail_null(err, __func__);
    if (scope == TT_SCOPE_NONE || scope > TT_SCOPE_ALL)
        return tt_fail(err, TT_ERR_ARGUMENT, "no such scope");
    const tt_status status = tt_parser_expect_unread(parser, err);
    parser->scopes |= status == TT_OK ? 1U << scope : 0;
    return status;
}

/* NULL also if a user's class has taken the name. */
static const tt_derived *find_derived(const tt_registry *registry, tt_str name)
{
    return tt_registry_is_reserved(registry, name) ? tt_find_derived(name) : NULL;
}

static tt_status need_tables(tt_registry *registry, const char *names, tt_error *err);

/* Its own events, or those that it is derived from. */
static tt_status need_table(tt_registry *registry, tt_str name, tt_error *err)
{
    const tt_derived *derived = tt_find_derived(name);
    const bool is_new = tt_map_find(&registry->needed, name) == TT_MAP_NONE;
    tt_status status = add_name(&registry->needed, name, err);
    if (status == TT_OK && is_new && derived)
        status = need_tables(registry, derived->needs, err);
    if (status == TT_OK && is_new && derived && derived->uses)
        status = need_tables(registry, derived->uses, err);
    return status;
}

static tt_status need_tables(tt_registry *registry, const char *names, tt_error *err)
{
    tt_status status = TT_OK;
    for (tt_str rest = tt_str_of(names); rest.len && status == TT_OK;)
        status = need_table(registry, tt_str_take_until(&rest, ' '), err);
    return status;
}

/* Turns a unique word into its table's name. A name that nothing has becomes a class. */
static tt_status find_event(tt_registry *registry, tt_str *name, tt_error *err)
{
    const tt_class *known = tt_registry_select(registry, *name);
    if (known)
        *name = tt_str_of(known->spec.name);
    if (known || tt_registry_is_reserved(registry, *name))
        return TT_OK;
    const tt_class_spec spec = {.name = tt_arena_copy(&registry->arena, *name)};
    tt_class *added = NULL;
    const tt_status status =
        spec.name ? tt_registry_add(registry, &spec, &added, err) : tt_fail_memory(err);
    if (status == TT_OK)
        added->implied = true;
    return status;
}

static tt_status grant(tt_parser *parser, tt_request kind, tt_str name, tt_error *err)
{
    tt_registry *registry = &parser->registry;
    tt_status status = kind == TT_REQUEST_NEED ? TT_OK : find_event(registry, &name, err);
    if (status == TT_ERR_ARGUMENT && kind == TT_REQUEST_EVENT)
        status = TT_OK; /* no event can have such a name, so the look-up will say that */
    if (status == TT_OK && kind == TT_REQUEST_SELECT)
        status = add_name(&parser->selected, name, err);
    registry->parses_all = false;
    return status == TT_OK ? need_table(registry, name, err) : status;
}

static bool is_in_scopes(const tt_class *event_class, unsigned scopes)
{
    const tt_scope scope = event_class ? event_class->spec.scope : TT_SCOPE_NONE;
    const unsigned wide = 1U << TT_SCOPE_ALL;
    return scope != TT_SCOPE_NONE && scopes &&
           (scope == TT_SCOPE_ALL || scopes & (1U << scope | wide));
}

tt_status tt_settle_selection(tt_parser *parser, tt_error *err)
{
    tt_registry *registry = &parser->registry;
    tt_status status = TT_OK;
    for (tt_request kind = 0; kind < TT_REQUEST_KINDS; kind++)
        for (size_t i = 0; i < parser->requests[kind].count && status == TT_OK; i++)
            status = grant(parser, kind, tt_map_key(&parser->requests[kind], i), err);
    tt_class *const *classes = registry->classes.items;
    for (size_t i = 0; i < registry->classes.count && status == TT_OK; i++)
        if (is_in_scopes(classes[i], parser->scopes))
            status = grant(parser, TT_REQUEST_NEED, tt_str_of(classes[i]->spec.name), err);
    if (status == TT_OK && (parser->options.start_marker || parser->options.stop_marker))
        status = need_tables(registry, TT_MARKER_TABLES, err);
    for (size_t i = 0; parser->stream && i < parser->selected.count && status == TT_OK; i++) {
        const tt_derived *derived = find_derived(registry, tt_map_key(&parser->selected, i));
        if (derived)
            status = tt_fail(err, TT_ERR_ARGUMENT,
                             "%s is derived from the whole trace, and so cannot be streamed",
                             derived->name);
    }
    parser->trace->has_selection = !registry->parses_all;
    return status;
}

static tt_status place_derived_tables(const tt_parser *parser, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t i = 0; tt_derived_at(i) && status == TT_OK; i++) {
        const tt_str name = tt_str_of(tt_derived_at(i)->name);
        tt_table *table = NULL;
        if (!tt_trace_find(parser->trace, name))
            status = tt_trace_add_table(parser->trace, name, &table, err);
        if (table)
            table->is_pending = table->is_derived = true;
    }
    return status;
}

static tt_listing derived_listing(const tt_parser *parser, const char *name)
{
    if (!parser->is_perfetto || parser->trace->has_selection || parser->stream)
        return TT_UNLISTED;
    const tt_derived *track_table = tt_track_tables;
    while (track_table->name && strcmp(track_table->name, name) != 0)
        track_table++;
    return track_table->name ? TT_LISTED : TT_UNLISTED;
}

static tt_listing listing_of(const tt_parser *parser, const tt_table *table)
{
    const tt_str name = tt_str_of(table->name);
    if (tt_map_find(&parser->selected, name) != TT_MAP_NONE)
        return TT_LISTED;
    if (table->is_derived)
        return derived_listing(parser, table->name);
    bool is_wanted = tt_is_diagnostic_table(table) || !parser->trace->has_selection;
    if (table->has_shapes && (parser->selected.count || parser->scopes))
        is_wanted = is_in_scopes(tt_registry_find(&parser->registry, name), parser->scopes);
    else if (table->holds_events)
        is_wanted = table->has_shapes && !table->skipped;
    return is_wanted ? TT_LISTED_WITH_ROWS : TT_UNLISTED;
}

static tt_status note_mismatches(tt_trace *trace, const tt_table *table, tt_error *err)
{
    const size_t rows = tt_table_mismatched_rows(table);
    if (!rows)
        return TT_OK;
    tt_buffer what = {.alloc = trace->alloc};
    tt_buffer_printf(&what, "rows of %s that its format file does not fit, split by their look",
                     table->name);
    const tt_status status = tt_buffer_terminate(&what)
                                 ? tt_trace_add_note(trace, what.data, rows, err)
                                 : tt_fail_memory(err);
    tt_buffer_free(&what);
    return status;
}

/* The class that a name implied has an empty table, but there is no such event. */
static void mark_absent(const tt_parser *parser)
{
    tt_class *const *classes = parser->registry.classes.items;
    for (size_t i = 0; i < parser->registry.classes.count; i++) {
        tt_table *table = classes[i]->implied
                              ? tt_trace_find(parser->trace, tt_str_of(classes[i]->spec.name))
                              : NULL;
        if (table)
            table->is_absent = !table->has_shapes;
    }
}

tt_status tt_choose_tables(const tt_parser *parser, tt_error *err)
{
    tt_trace *trace = parser->trace;
    tt_status status = place_derived_tables(parser, err);
    mark_absent(parser);
    tt_table *const *tables = trace->tables.items;
    for (size_t i = 0; i < trace->tables.count && status == TT_OK; i++) {
        tables[i]->listing = listing_of(parser, tables[i]);
        status = note_mismatches(trace, tables[i], err);
    }
    trace->notes_of_load = trace->notes.count;
    return status;
}
