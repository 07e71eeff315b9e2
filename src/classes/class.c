/* What a class's layouts say about its keys and columns. */
#include "classes/registry.h"

#include "base/error.h"
#include "fields/field_types.h"

typedef struct {
    tt_class_key *keys;
    size_t key_count;
    tt_declared_field *columns;
    size_t column_count;
} description;

static const tt_class_key *find_key(const tt_class_key *keys, size_t count, tt_str name)
{
    for (size_t i = 0; i < count; i++)
        if (tt_str_equal(keys[i].key, name))
            return &keys[i];
    return NULL;
}

const tt_class_key *tt_class_find_key(const tt_class *event_class, tt_str name)
{
    return find_key(event_class->keys, event_class->key_count, name);
}

/* The key that a literal ends with, as in "pid=", "ino = " or "ino ". */
static tt_str key_before(tt_str literal)
{
    size_t end = literal.len;
    while (end && (literal.ptr[end - 1] == ' ' || literal.ptr[end - 1] == '='))
        end--;
    size_t start = end;
    while (end < literal.len && start && tt_is_name_char(literal.ptr[start - 1]))
        start--;
    return (tt_str){literal.ptr + start, end - start};
}

static void add_key(description *d, tt_str key, const tt_layout_field *field)
{
    if (key.len && field->type != TT_FIELD_BLANKS && !find_key(d->keys, d->key_count, key))
        d->keys[d->key_count++] = (tt_class_key){key, field->name, field->type};
}

static void add_keys(description *d, const tt_class *event_class)
{
    const tt_layout *const end = event_class->layouts + event_class->spec.layout_count;
    /* Columns come first, since the word before one field may be the name of another. */
    for (const tt_layout *layout = event_class->layouts; layout != end; layout++)
        for (size_t i = 0; i < layout->count; i++)
            add_key(d, layout->fields[i].name, &layout->fields[i]);
    for (const tt_layout *layout = event_class->layouts; layout != end; layout++)
        for (size_t i = 0; i < layout->count; i++)
            add_key(d, key_before(i ? layout->fields[i - 1].literal : layout->prefix),
                    &layout->fields[i]);
}

static tt_type type_of_field(tt_field_type type)
{
    switch (type) {
    case TT_FIELD_INT:
    case TT_FIELD_INT32:
    case TT_FIELD_SECONDS:
    case TT_FIELD_ARRAY:
    case TT_FIELD_MICROS:
    case TT_FIELD_INDENT:
        return TT_TYPE_INT;
    case TT_FIELD_HEX:
    case TT_FIELD_BITS:
    case TT_FIELD_ARGS:
        return TT_TYPE_UINT;
    default:
        return TT_TYPE_TEXT;
    }
}

/* Adds a column at place unless it is there already, and returns the place after it. */
static size_t declare(description *d, tt_declared_field column, size_t place)
{
    for (size_t i = 0; i < d->column_count; i++)
        if (strcmp(d->columns[i].name, column.name) == 0)
            return i + 1;
    memmove(&d->columns[place + 1], &d->columns[place],
            (d->column_count++ - place) * sizeof column);
    d->columns[place] = column;
    return place + 1;
}

/* An array is declared by its first element, as load0. The name is NULL when out of memory. */
static tt_declared_field column_of(const tt_layout_field *field, bool always, tt_arena *arena)
{
    const bool is_array = tt_field_is_array(field->type);
    char *name = tt_arena_take(arena, field->name.len + 2);
    if (!name)
        return (tt_declared_field){0};
    memcpy(mempcpy(name, field->name.ptr, field->name.len), is_array ? "0" : "\0", 2);
    const bool shown = always && !is_array && !tt_is_common_column(field->name);
    return (tt_declared_field){name, type_of_field(field->type), shown};
}

/* How many of the first layouts have columns that the table has even with no rows. */
static size_t count_shown_layouts(const tt_class *event_class)
{
    const size_t count = event_class->spec.layout_count;
    return event_class->role == TT_ROLE_ORDINARY && count ? 1 : count;
}

static bool declare_layout(description *d, const tt_layout *layout, bool always, tt_arena *arena)
{
    size_t place = d->column_count;
    for (size_t i = 0; i < layout->count; i++) {
        if (!layout->fields[i].name.len)
            continue;
        const tt_declared_field column = column_of(&layout->fields[i], always, arena);
        if (!column.name)
            return false;
        place = declare(d, column, place);
    }
    return true;
}

tt_declared_field *tt_class_empty_columns(const tt_class *event_class, tt_arena *arena,
                                          size_t *count)
{
    const size_t layout_count = count_shown_layouts(event_class);
    size_t most = 0;
    for (size_t i = 0; i < layout_count; i++)
        for (tt_str source = tt_str_of(event_class->spec.layouts[i]); source.len; most++)
            tt_str_take_until(&source, '}');
    description d = {.columns = tt_arena_take(arena, most * sizeof *d.columns)};
    for (size_t i = 0; d.columns && i < layout_count; i++) {
        tt_str source = tt_str_of(event_class->spec.layouts[i]);
        size_t place = d.column_count;
        for (tt_layout_field field; tt_layout_next_field(&source, &field);) {
            const tt_declared_field column = column_of(&field, true, arena);
            if (!column.name)
                return NULL;
            place = field.name.len ? declare(&d, column, place) : place;
        }
    }
    *count = d.column_count;
    return d.columns;
}

tt_status tt_class_describe(tt_class *event_class, tt_arena *arena, tt_error *err)
{
    const size_t groups = event_class->pattern ? tt_pattern_column_count(event_class->pattern) : 0;
    size_t fields = groups;
    for (size_t i = 0; i < event_class->spec.layout_count; i++)
        fields += event_class->layouts[i].count;
    description d = {.keys = tt_arena_take(arena, 2 * fields * sizeof *d.keys),
                     .columns = tt_arena_take(arena, fields * sizeof *d.columns)};
    if (!d.keys || !d.columns)
        return tt_fail_memory(err);

    if (event_class->spec.layout_count)
        add_keys(&d, event_class);
    for (size_t i = 0; i < event_class->spec.layout_count; i++)
        if (!declare_layout(&d, &event_class->layouts[i], i < count_shown_layouts(event_class),
                            arena))
            return tt_fail_memory(err);
    for (size_t i = 0; i < groups; i++) {
        const char *name = tt_pattern_column(event_class->pattern, i);
        const bool shown = !tt_is_common_column(tt_str_of(name));
        declare(&d, (tt_declared_field){name, TT_TYPE_TEXT, shown}, d.column_count);
    }

    event_class->keys = d.keys;
    event_class->key_count = d.key_count;
    event_class->declared = d.columns;
    event_class->declared_count = d.column_count;
    return TT_OK;
}

tt_status tt_class_compile(tt_class *event_class, tt_arena *arena, tt_error *err)
{
    const tt_class_spec *spec = &event_class->spec;
    tt_layout *layouts = tt_arena_take(arena, spec->layout_count * sizeof *layouts);
    if (!layouts)
        return tt_fail_memory(err);
    for (size_t i = 0; i < spec->layout_count; i++) {
        size_t error_at = 0;
        const tt_status status =
            tt_layout_compile(arena, tt_str_of(spec->layouts[i]), &layouts[i], &error_at, err);
        if (status != TT_OK)
            return tt_fail_in(err, status, "layout %zu, column %zu", i + 1, error_at + 1);
    }
    event_class->layouts = layouts;
    return tt_class_describe(event_class, arena, err);
}
