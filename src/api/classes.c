/* A parser's classes, as the public API sees them. */
#include "api/parser.h"
#include "base/error.h"

tt_status tt_parser_add_class(tt_parser *parser, const tt_class_spec *spec, tt_error *err)
{
    tt_class_spec own;
    tt_copy_options(&own, sizeof own, spec);
    const tt_status status = tt_parser_expect_unread(parser, err);
    return status == TT_OK ? tt_registry_add(&parser->registry, &own, NULL, err) : status;
}

tt_status tt_parser_load_formats(tt_parser *parser, const char *path, tt_error *err)
{
    const tt_status status = tt_parser_expect_unread(parser, err);
    if (status != TT_OK)
        return status;
    return tt_read_formats(&parser->options, path, &parser->registry.formats, err);
}

size_t tt_parser_class_count(const tt_parser *parser)
{
    return parser->registry.classes.count;
}

const tt_class_spec *tt_parser_class_at(const tt_parser *parser, size_t index)
{
    return &((tt_class *const *)parser->registry.classes.items)[index]->spec;
}

/* The trace outlives the registry, so it gets copies. */
static bool declare_columns(const tt_class *event_class, tt_table *table, tt_arena *arena)
{
    tt_declared_field *columns =
        tt_arena_take(arena, event_class->declared_count * sizeof *columns);
    table->word = tt_arena_copy(arena, tt_str_of(event_class->spec.word));
    if (!columns || !table->word)
        return false;
    for (size_t i = 0; i < event_class->declared_count; i++) {
        columns[i] = event_class->declared[i];
        columns[i].name = tt_arena_copy(arena, tt_str_of(columns[i].name));
        if (!columns[i].name)
            return false;
    }
    table->declared = columns;
    table->declared_count = event_class->declared_count;
    table->holds_events = true;
    return true;
}

tt_status tt_declare_classes(const tt_registry *registry, tt_trace *trace, tt_error *err)
{
    tt_class *const *classes = registry->classes.items;
    for (size_t i = 0; i < registry->classes.count; i++) {
        tt_table *table = NULL;
        const tt_status status =
            tt_trace_add_table(trace, tt_str_of(classes[i]->spec.name), &table, err);
        if (status != TT_OK)
            return status;
        if (!declare_columns(classes[i], table, &trace->arena))
            return tt_fail_memory(err);
    }
    return TT_OK;
}
