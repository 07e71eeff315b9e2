/* Loading a class file, and writing one for a trace. */
#include "classes/class_file.h"

#include "api/parser.h"
#include "base/error.h"
#include "base/output.h"
#include "classes/outline.h"

enum {
    LONGEST_EXAMPLE = 200
};

/* They are parsed whatever is selected, so it does not matter whether that is said before or after.
 */
static tt_status need_signal_events(tt_parser *parser, tt_error *err)
{
    size_t count = 0;
    const tt_signal_rule *rules = tt_user_signals(parser->trace, &count);
    for (size_t i = 0; i < count; i++) {
        const tt_class *known = tt_registry_find(&parser->registry, tt_str_of(rules[i].event));
        const char *table = known ? known->spec.name : rules[i].event;
        if (tt_map_add(&parser->registry.needed, tt_str_of(table)) == TT_MAP_NONE)
            return tt_fail_memory(err);
    }
    return TT_OK;
}

tt_status tt_parser_load_classes(tt_parser *parser, const char *path, tt_error *err)
{
    if (!parser || !path)
        return tt_fail_null(err, __func__);
    tt_buffer text = {.alloc = parser->registry.alloc};
    tt_status status = tt_parser_expect_unread(parser, err);
    if (status == TT_OK)
        status = tt_read_file(path, TT_MAX_CLASS_FILE, &text, err);
    if (status == TT_OK)
        status =
            tt_read_class_file(&parser->registry, parser->trace, tt_buffer_str(&text), path, err);
    if (status == TT_OK)
        status = need_signal_events(parser, err);
    tt_buffer_free(&text);
    return status;
}

/* Whether inference alone made the table, and a class file may have its name. */
static bool was_learned(const tt_table *table, const tt_registry *builtins)
{
    tt_str name = tt_str_of(table->name);
    if (!table->holds_events || table->skipped || !table->row_count || table->declared_count ||
        tt_registry_find(builtins, name))
        return false;
    if (tt_str_ends(name, "_event")) {
        name.len -= strlen("_event");
        if (tt_registry_is_reserved(builtins, name))
            return false;
    }
    tt_record_room room;
    for (size_t row = 0; row < table->row_count; row++) {
        const tt_shape *shape = tt_table_record(table, row, &room)->shape;
        if (shape->origin == TT_ORIGIN_DECLARED || shape->mismatch)
            return false;
    }
    return true;
}

static void add_setting(tt_buffer *out, const char *start, tt_str value)
{
    tt_buffer_add_text(out, start);
    tt_buffer_add_escaped(out, value);
    tt_buffer_add_char(out, '\n');
}

/* Such as load2 after the declared column load0. */
static bool continues_array(const char *first, const char *name)
{
    const size_t stem = strlen(first) - 1;
    return first[stem] == '0' && strncmp(first, name, stem) == 0 && tt_is_digit(name[stem]);
}

/* Lists the columns if the layouts alone would put them in another order. */
static tt_status add_columns(tt_buffer *out, const tt_table *table, const tt_outlines *outlines,
                             tt_arena *arena, tt_error *err)
{
    tt_class model = {.spec.layout_count = outlines->count, .layouts = outlines->layouts};
    const tt_status status = tt_class_describe(&model, arena, err);
    if (status != TT_OK || outlines->count == 0)
        return status;

    const size_t start = out->len;
    size_t agreed = 0;
    bool differs = false;
    tt_buffer_add_text(out, "    columns");
    for (size_t i = 0; i < table->column_count; i++) {
        const tt_column *column = &table->columns[i];
        if (column->source != TT_SOURCE_FIELD)
            continue;
        tt_buffer_printf(out, " %s", column->name);
        if (agreed < model.declared_count && strcmp(column->name, model.declared[agreed].name) == 0)
            agreed++;
        else if (agreed < model.declared_count)
            differs |=
                agreed == 0 || !continues_array(model.declared[agreed - 1].name, column->name);
    }
    tt_buffer_add_char(out, '\n');
    if (!differs)
        out->len = start;
    return TT_OK;
}

static tt_status add_class(tt_buffer *out, const tt_table *table, tt_arena *arena, tt_error *err)
{
    tt_outlines outlines;
    const tt_status status = tt_outline_table(table, arena, &outlines, err);
    if (status != TT_OK)
        return status;

    tt_record_room room;
    tt_str example = tt_str_trim(tt_table_record(table, 0, &room)->payload);
    example.len = example.len < LONGEST_EXAMPLE ? example.len : LONGEST_EXAMPLE;
    add_setting(out, "\nclass ", tt_str_of(table->name));
    if (table->word && strcmp(table->word, table->name) != 0)
        add_setting(out, "    word ", tt_str_of(table->word));
    if (example.len)
        add_setting(out, "    # ", example);
    for (size_t i = 0; i < outlines.count; i++)
        add_setting(out, "    layout ", outlines.sources[i]);
    if (example.len && outlines.count == 0)
        tt_buffer_add_text(out,
                           "    # No layouts fit all of these payloads, so each is inferred.\n");
    return add_columns(out, table, &outlines, arena, err);
}

static tt_status write_classes(const tt_trace *trace, tt_registry *builtins,
                               const tt_output *output, tt_error *err)
{
    tt_buffer out = {.alloc = trace->alloc};
    tt_buffer_printf(&out, "%s %d\n", TT_CLASS_FILE_HEADING, TT_CLASS_FILE_VERSION);
    if (trace->binary)
        tt_buffer_add_text(&out,
                           "\n# A binary trace names its own fields, and needs no layouts.\n");
    tt_status status = TT_OK;
    for (size_t i = 0; i < tt_trace_table_count(trace) && status == TT_OK; i++) {
        const tt_table *table = tt_trace_table_at(trace, i);
        if (!trace->binary && was_learned(table, builtins))
            status = add_class(&out, table, &builtins->arena, err);
    }
    if (status == TT_OK)
        status = tt_output_flush(output, &out, err);
    tt_buffer_free(&out);
    return status;
}

static tt_status write_to(const tt_trace *trace, const tt_output *output, tt_error *err)
{
    if (trace->options.drops_payloads)
        return tt_fail(
            err, TT_ERR_ARGUMENT,
            "classes cannot be learned from a trace that was loaded with drops_payloads");
    const tt_options options = {.size = sizeof options, .allocator = *trace->alloc};
    tt_parser *fresh = NULL;
    tt_status status = tt_parser_new(&options, &fresh, err);
    if (status == TT_OK)
        status = write_classes(trace, &fresh->registry, output, err);
    tt_parser_free(fresh);
    return status;
}

tt_status tt_write_classes(const tt_trace *trace, int fd, tt_error *err)
{
    if (!trace)
        return tt_fail_null(err, __func__);
    return write_to(trace, &(tt_output){"the class file", fd}, err);
}

tt_status tt_write_classes_to(const tt_trace *trace, const tt_sink *sink, tt_error *err)
{
    if (!trace || !sink || !sink->write)
        return tt_fail_null(err, __func__);
    return write_to(trace, &(tt_output){"the class file", .sink = *sink}, err);
}
