#include "classes/registry.h"

#include "base/error.h"

typedef struct {
    const tt_class *event_class; /* NULL for a reserved name */
    bool is_word;
} meaning;

static const meaning *meaning_of(const tt_registry *registry, tt_str name)
{
    const size_t number = tt_map_find(&registry->names, name);
    return number == TT_MAP_NONE ? NULL : (const meaning *)registry->named.items + number;
}

const tt_class *tt_registry_find(const tt_registry *registry, tt_str name)
{
    const meaning *found = meaning_of(registry, name);
    return found ? found->event_class : NULL;
}

const tt_class *tt_registry_find_word(const tt_registry *registry, tt_str word)
{
    const meaning *found = meaning_of(registry, word);
    return found && found->is_word ? found->event_class : NULL;
}

bool tt_registry_is_reserved(const tt_registry *registry, tt_str name)
{
    const meaning *found = meaning_of(registry, name);
    return found && !found->event_class;
}

static tt_status add_name(tt_registry *registry, tt_str name, meaning meant, tt_error *err)
{
    if (!tt_vector_extend(&registry->named, registry->alloc, sizeof meant,
                          registry->names.count + 1))
        return tt_fail_memory(err);
    const size_t number = tt_map_add(&registry->names, name);
    if (number == TT_MAP_NONE)
        return tt_fail_memory(err);
    ((meaning *)registry->named.items)[number] = meant;
    return TT_OK;
}

tt_status tt_registry_reserve(tt_registry *registry, const char *name, tt_error *err)
{
    return add_name(registry, tt_str_of(name), (meaning){0}, err);
}

static tt_status check_name(const tt_registry *registry, tt_str name, tt_error *err)
{
    tt_str rest = name;
    tt_str_take_while(&rest, tt_is_not_blank);
    if (!name.len || rest.len)
        return tt_fail(err, TT_ERR_ARGUMENT, "\"%.*s\" is no event name: it must be one word",
                       tt_str_quoted_len(name), name.ptr);
    const meaning *taken = meaning_of(registry, name);
    if (!taken || (taken->event_class && taken->event_class->overridable))
        return TT_OK;
    if (!taken->event_class)
        return tt_fail(err, TT_ERR_ARGUMENT, "\"%.*s\" is the name of a derived table",
                       tt_str_quoted_len(name), name.ptr);
    return tt_fail(err, TT_ERR_ARGUMENT, "\"%.*s\" belongs to the class %s already",
                   tt_str_quoted_len(name), name.ptr, taken->event_class->spec.name);
}

static tt_status compile_layouts(tt_arena *arena, tt_class *made, const tt_class_spec *spec,
                                 tt_error *err)
{
    tt_layout *layouts = tt_arena_take(arena, spec->layout_count * sizeof *layouts);
    const char **sources = tt_arena_take(arena, spec->layout_count * sizeof *sources);
    if (!layouts || !sources)
        return tt_fail_memory(err);
    for (size_t i = 0; i < spec->layout_count; i++) {
        const tt_str source = tt_str_of(spec->layouts[i]);
        sources[i] = tt_arena_copy(arena, source);
        if (!sources[i])
            return tt_fail_memory(err);
        size_t error_at = 0;
        const tt_status status = tt_layout_compile(arena, source, &layouts[i], &error_at, err);
        if (status != TT_OK)
            return tt_fail_in(err, status, "layout %zu, column %zu", i + 1, error_at + 1);
    }
    made->layouts = layouts;
    made->spec.layouts = sources;
    made->spec.layout_count = spec->layout_count;
    return TT_OK;
}

/* Fills in all of a class but its name and word. */
static tt_status compile_class(tt_registry *registry, tt_class *made, const tt_class_spec *spec,
                               tt_error *err)
{
    made->spec.size = sizeof made->spec;
    made->spec.scope = spec->scope;
    tt_status status = compile_layouts(&registry->arena, made, spec, err);
    if (status == TT_OK && spec->pattern) {
        made->spec.pattern = tt_arena_copy(&registry->arena, tt_str_of(spec->pattern));
        status = made->spec.pattern
                     ? tt_pattern_compile(registry->alloc, spec->pattern, &made->pattern, NULL, err)
                     : tt_fail_memory(err);
    }
    return status == TT_OK ? tt_class_describe(made, &registry->arena, err) : status;
}

/* Such a class has one name, which is also its word. */
static void remove_yielding(tt_registry *registry, tt_str name)
{
    const tt_class *old = tt_registry_find(registry, name);
    tt_class **classes = registry->classes.items;
    size_t kept = 0;
    for (size_t i = 0; old && i < registry->classes.count; i++)
        if (classes[i] != old)
            classes[kept++] = classes[i];
    registry->classes.count = old ? kept : registry->classes.count;
}

/* Registers a copy of model. The registry owns its pattern once *added is set. */
static tt_status enter_class(tt_registry *registry, const tt_class *model, tt_str name, tt_str word,
                             tt_class **added, tt_error *err)
{
    tt_status status = check_name(registry, name, err);
    if (status == TT_OK)
        status = check_name(registry, word, err);
    if (status != TT_OK)
        return status;
    tt_class *made = tt_arena_take(&registry->arena, sizeof *made);
    if (!made)
        return tt_fail_memory(err);
    *made = *model;
    made->spec.name = tt_arena_copy(&registry->arena, name);
    made->spec.word = tt_arena_copy(&registry->arena, word);
    if (!made->spec.name || !made->spec.word ||
        !tt_vector_push_pointer(&registry->classes, registry->alloc, made))
        return tt_fail_memory(err);
    *added = made;
    remove_yielding(registry, name);
    remove_yielding(registry, word);
    status = add_name(registry, name, (meaning){made, false}, err);
    return status == TT_OK ? add_name(registry, word, (meaning){made, true}, err) : status;
}

tt_status tt_registry_add(tt_registry *registry, const tt_class_spec *spec, tt_class **added,
                          tt_error *err)
{
    if (!spec->name)
        return tt_fail(err, TT_ERR_ARGUMENT, "a class needs a name");
    tt_str word = tt_str_of(spec->word ? spec->word : spec->name);
    word.len -= tt_str_ends(word, ":");

    tt_class model = {.role = TT_ROLE_ORDINARY};
    tt_class *entered = NULL;
    tt_status status = compile_class(registry, &model, spec, err);
    if (status == TT_OK)
        status = enter_class(registry, &model, tt_str_of(spec->name), word, &entered, err);
    if (!entered)
        tt_pattern_free(model.pattern);
    if (added)
        *added = entered;
    return status;
}

static tt_status add_builtin(tt_registry *registry, const tt_builtin *builtin, bool overridable,
                             tt_error *err)
{
    tt_class_spec spec = {.scope = builtin->scope, .layouts = builtin->layouts};
    while (spec.layout_count < TT_BUILTIN_LAYOUTS && builtin->layouts[spec.layout_count])
        spec.layout_count++;
    tt_class model = {.role = builtin->role, .overridable = overridable};
    tt_status status = compile_class(registry, &model, &spec, err);

    for (tt_str names = tt_str_of(builtin->names); names.len && status == TT_OK;) {
        tt_str words = tt_str_take_until(&names, ' ');
        const tt_str name = tt_str_take_until(&words, '=');
        const tt_str word = words.len ? tt_str_take_until(&words, '=') : name;
        tt_class *added = NULL;
        status = enter_class(registry, &model, name, word, &added, err);
        if (status == TT_OK && words.len)
            status = add_name(registry, words, (meaning){added, true}, err);
    }
    return status;
}

tt_status tt_registry_init(tt_registry *registry, const tt_allocator *alloc, tt_error *err)
{
    static const tt_builtin *const lists[] = {tt_sched_classes, tt_power_classes, tt_tracer_classes,
                                              tt_filesystem_classes, tt_kernel_classes};
    *registry = (tt_registry){
        .alloc = alloc, .names = {.alloc = alloc}, .needed = {.alloc = alloc}, .parses_all = true};
    tt_store_init(&registry->store, alloc);
    registry->arena.store = &registry->store;

    tt_status status = TT_OK;
    for (size_t i = 0; i < sizeof lists / sizeof(const tt_builtin *); i++)
        for (const tt_builtin *builtin = lists[i]; builtin->names && status == TT_OK; builtin++)
            status = add_builtin(registry, builtin, lists[i] == tt_kernel_classes, err);
    return status;
}

void tt_registry_free(tt_registry *registry)
{
    if (!registry->alloc)
        return;
    tt_class *const *classes = registry->classes.items;
    for (size_t i = 0; i < registry->classes.count; i++)
        tt_pattern_free(classes[i]->pattern);
    tt_formats_free(registry->formats);
    tt_vector_free(&registry->classes, registry->alloc);
    tt_vector_free(&registry->named, registry->alloc);
    tt_map_free(&registry->names);
    tt_map_free(&registry->needed);
    tt_store_free(&registry->store);
}
