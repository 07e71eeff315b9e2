/* A parser's classes, as the public API sees them. */
#include "api/parser.h"
#include "base/error.h"

tt_status tt_parser_add_class(tt_parser *parser, const tt_class_spec *spec, tt_error *err)
{
    if (!parser || !spec)
        return tt_fail_null(err, __func__);
    tt_class_spec own;
    const size_t first_size = offsetof(tt_class_spec, pattern) + sizeof own.pattern;
    tt_status status = tt_read_options(&own, sizeof own, first_size, spec, err);
    if (status == TT_OK)
        status = tt_parser_expect_unread(parser, err);
    return status == TT_OK ? tt_registry_add(&parser->registry, &own, NULL, err) : status;
}

tt_status tt_parser_load_formats(tt_parser *parser, const char *path, tt_error *err)
{
    if (!parser || !path)
        return tt_fail_null(err, __func__);
    const tt_status status = tt_parser_expect_unread(parser, err);
    if (status != TT_OK)
        return status;
    return tt_read_formats(&parser->options, path, &parser->registry.formats, err);
}

size_t tt_parser_class_count(const tt_parser *parser)
{
    return parser ? parser->registry.classes.count : 0;
}

const tt_class_spec *tt_parser_class_at(const tt_parser *parser, size_t index)
{
    if (index >= tt_parser_class_count(parser))
        return NULL;
    return &((tt_class *const *)parser->registry.classes.items)[index]->spec;
}

/* The trace outlives the registry, so it gets copies. */
static tt_declared_field *copy_columns(const tt_class *event_class, tt_arena *arena, size_t *count)
{
    if (!event_class->compiled)
        return tt_class_empty_columns(event_class, arena, count);
    *count = event_class->declared_count;
    tt_declared_field *columns = tt_arena_take(arena, *count * sizeof *columns);
    for (size_t i = 0; columns && i < *count; i++) {
        columns[i] = event_class->declared[i];
        columns[i].name = tt_arena_copy(arena, tt_str_of(columns[i].name));
        if (!columns[i].name)
            return NULL;
    }
    return columns;
}

static bool are_unused_siblings(const tt_class *a, const tt_class *b)
{
    return a->builtin == b->builtin && !a->compiled && !b->compiled;
}

tt_status tt_declare_classes(const tt_registry *registry, tt_trace *trace, tt_error *err)
{
    if (registry->compile_failed)
        return tt_fail_memory(err);
    tt_class *const *classes = registry->classes.items;
    tt_table *table = NULL;
    for (size_t i = 0; i < registry->classes.count; i++) {
        const tt_table *previous = table;
        const tt_status status =
            tt_trace_add_table(trace, tt_str_of(classes[i]->spec.name), &table, err);
        if (status != TT_OK)
            return status;
        table->word = tt_arena_copy(&trace->arena, tt_str_of(classes[i]->spec.word));
        if (previous && are_unused_siblings(classes[i - 1], classes[i])) {
            table->declared = previous->declared;
            table->declared_count = previous->declared_count;
        } else {
            table->declared = copy_columns(classes[i], &trace->arena, &table->declared_count);
        }
        table->holds_events = true;
        if (!table->word || !table->declared)
            return tt_fail_memory(err);
    }
    return TT_OK;
}
