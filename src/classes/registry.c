#include "classes/registry.h"

#include "base/error.h"

typedef enum {
    NAME_FREE, /* its class was replaced by a user's that has other names */
    NAME_RESERVED,
    NAME_RESERVED_WEAKLY,
    NAME_OF_TABLE, /* of a class whose event has another name in traces */
    NAME_OF_EVENT,
} name_use;

typedef struct {
    name_use use;
    tt_class *event_class; /* NULL for a name that is free or reserved */
} meaning;

static meaning meaning_of(const tt_registry *registry, tt_str name)
{
    const size_t number = tt_map_find(&registry->names, name);
    return number == TT_MAP_NONE ? (meaning){NAME_FREE}
                                 : ((const meaning *)registry->named.items)[number];
}

/* A trace uses few of the built-in classes, so each is compiled when it is first found. */
static const tt_class *compiled(const tt_registry *shared, tt_class *found)
{
    if (!found || atomic_load_explicit(&found->compiled, memory_order_acquire))
        return found;
    tt_registry *registry = (tt_registry *)shared;
    pthread_mutex_lock(&registry->compile_lock);
    const bool ready = found->compiled || tt_class_compile(found, &registry->arena, NULL) == TT_OK;
    found->compiled = ready;
    registry->compile_failed |= !ready;
    pthread_mutex_unlock(&registry->compile_lock);
    return ready ? found : NULL;
}

const tt_class *tt_registry_find(const tt_registry *registry, tt_str name)
{
    return compiled(registry, meaning_of(registry, name).event_class);
}

const tt_class *tt_registry_find_word(const tt_registry *registry, tt_str word)
{
    const meaning found = meaning_of(registry, word);
    return found.use == NAME_OF_EVENT ? compiled(registry, found.event_class) : NULL;
}

const tt_class *tt_registry_select(tt_registry *registry, tt_str name)
{
    tt_class *found = meaning_of(registry, name).event_class;
    if (found)
        found->selected = true;
    return compiled(registry, found);
}

bool tt_registry_is_reserved(const tt_registry *registry, tt_str name)
{
    const name_use use = meaning_of(registry, name).use;
    return use == NAME_RESERVED || use == NAME_RESERVED_WEAKLY;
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
    return add_name(registry, tt_str_of(name), (meaning){NAME_RESERVED}, err);
}

tt_status tt_registry_reserve_weakly(tt_registry *registry, const char *name, tt_error *err)
{
    return meaning_of(registry, tt_str_of(name)).use == NAME_FREE
               ? add_name(registry, tt_str_of(name), (meaning){NAME_RESERVED_WEAKLY}, err)
               : TT_OK;
}

/* Registers a copy of model, whose strings must last. Its pattern is the registry's once *added. */
static tt_status enter_class(tt_registry *registry, const tt_class *model, tt_class **added,
                             tt_error *err)
{
    tt_class *made = tt_arena_take(&registry->arena, sizeof *made);
    if (!made || !tt_vector_push_pointer(&registry->classes, registry->alloc, made))
        return tt_fail_memory(err);
    memcpy(made, model, sizeof *made);
    *added = made;
    tt_status status = TT_OK;
    if (made->spec.name != made->spec.word)
        status =
            add_name(registry, tt_str_of(made->spec.name), (meaning){NAME_OF_TABLE, made}, err);
    if (status == TT_OK)
        status =
            add_name(registry, tt_str_of(made->spec.word), (meaning){NAME_OF_EVENT, made}, err);
    return status;
}

static tt_status check_name(const tt_registry *registry, tt_str name, tt_error *err)
{
    tt_str rest = name;
    tt_str_take_while(&rest, tt_is_not_blank);
    if (!name.len || rest.len)
        return tt_fail(err, TT_ERR_ARGUMENT, "\"%.*s\" is no event name: it must be one word",
                       tt_str_quoted_len(name), name.ptr);
    const meaning taken = meaning_of(registry, name);
    if (taken.use == NAME_RESERVED)
        return tt_fail(err, TT_ERR_ARGUMENT, "\"%.*s\" is the name of a derived table",
                       tt_str_quoted_len(name), name.ptr);
    if (taken.event_class && !taken.event_class->overridable)
        return tt_fail(err, TT_ERR_ARGUMENT, "\"%.*s\" belongs to the class %s already",
                       tt_str_quoted_len(name), name.ptr, taken.event_class->spec.name);
    return TT_OK;
}

/* Removes the overridable class that has this name, if there is one, and frees all its names. */
static void remove_class(tt_registry *registry, tt_str name)
{
    const tt_class *old = meaning_of(registry, name).event_class;
    if (!old)
        return;
    meaning *named = registry->named.items;
    for (size_t i = 0; i < registry->names.count; i++)
        if (named[i].event_class == old)
            named[i] = (meaning){NAME_FREE};
    tt_class **classes = registry->classes.items;
    size_t kept = 0;
    for (size_t i = 0; i < registry->classes.count; i++)
        if (classes[i] != old)
            classes[kept++] = classes[i];
    registry->classes.count = kept;
}

static bool copy_spec(tt_arena *arena, const tt_class_spec *spec, tt_str word, tt_class_spec *copy)
{
    const char **layouts = tt_arena_take(arena, spec->layout_count * sizeof *layouts);
    *copy = (tt_class_spec){
        .size = sizeof *copy,
        .name = tt_arena_copy(arena, tt_str_of(spec->name)),
        .word = tt_arena_copy(arena, word),
        .scope = spec->scope,
        .layouts = layouts,
        .layout_count = spec->layout_count,
        .pattern = spec->pattern ? tt_arena_copy(arena, tt_str_of(spec->pattern)) : NULL,
    };
    bool copied = layouts && copy->name && copy->word && (copy->pattern || !spec->pattern);
    for (size_t i = 0; copied && i < spec->layout_count; i++) {
        layouts[i] = tt_arena_copy(arena, tt_str_of(spec->layouts[i]));
        copied = layouts[i] != NULL;
    }
    return copied;
}

static tt_status check_spec(const tt_class_spec *spec, tt_error *err)
{
    if (!spec->name)
        return tt_fail(err, TT_ERR_ARGUMENT, "a class needs a name");
    if ((unsigned)spec->scope > TT_SCOPE_ALL)
        return tt_fail(err, TT_ERR_ARGUMENT, "no such scope");
    for (size_t i = 0; i < spec->layout_count; i++)
        if (!spec->layouts || !spec->layouts[i])
            return tt_fail(err, TT_ERR_ARGUMENT, "layout %zu is NULL", i + 1);
    return TT_OK;
}

tt_status tt_registry_add(tt_registry *registry, const tt_class_spec *spec, tt_class **added,
                          tt_error *err)
{
    tt_class *entered = NULL;
    added = added ? added : &entered;
    *added = NULL;
    tt_status status = check_spec(spec, err);
    if (status != TT_OK)
        return status;
    const tt_str name = tt_str_of(spec->name);
    tt_str word = spec->word ? tt_str_of(spec->word) : name;
    word.len -= tt_str_ends(word, ":");

    tt_class model = {.role = TT_ROLE_ORDINARY, .compiled = true};
    if (!copy_spec(&registry->arena, spec, word, &model.spec))
        return tt_fail_memory(err);
    if (spec->pattern)
        status = tt_pattern_compile(registry->alloc, spec->pattern, &model.pattern, NULL, err);
    if (status == TT_OK)
        status = tt_class_compile(&model, &registry->arena, err);
    if (status == TT_OK)
        status = check_name(registry, name, err);
    if (status == TT_OK)
        status = check_name(registry, word, err);
    if (status == TT_OK) {
        remove_class(registry, name);
        remove_class(registry, word);
        status = enter_class(registry, &model, added, err);
    }
    if (!*added)
        tt_pattern_free(model.pattern);
    return status;
}

static size_t count_given(const char *const *list, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && list[count])
        count++;
    return count;
}

static tt_status add_builtin(tt_registry *registry, const tt_builtin *row, tt_error *err)
{
    tt_class model = {
        .spec = {.size = sizeof model.spec,
                 .name = row->name,
                 .word = row->word ? row->word : row->name,
                 .scope = row->scope,
                 .layouts = row->layouts,
                 .layout_count = count_given(row->layouts, TT_BUILTIN_LAYOUTS)},
        .role = row->role,
        .overridable = row->overridable,
        .builtin = row,
    };
    tt_class *added = NULL;
    tt_status status = enter_class(registry, &model, &added, err);
    for (size_t i = 0; i < TT_BUILTIN_ALIASES && row->aliases[i] && status == TT_OK; i++)
        status =
            add_name(registry, tt_str_of(row->aliases[i]), (meaning){NAME_OF_EVENT, added}, err);
    for (size_t i = 0; i < TT_BUILTIN_SIBLINGS && row->siblings[i] && status == TT_OK; i++) {
        model.spec.name = model.spec.word = row->siblings[i];
        status = enter_class(registry, &model, &added, err);
    }
    return status;
}

tt_status tt_registry_init(tt_registry *registry, const tt_allocator *alloc, tt_error *err)
{
    static const tt_builtin *const lists[] = {
        tt_sched_classes,      tt_energy_classes, tt_power_classes,   tt_tracer_classes,
        tt_filesystem_classes, tt_kernel_classes, tt_android_classes, NULL,
    };
    *registry = (tt_registry){
        .alloc = alloc,
        .names = {.alloc = alloc},
        .needed = {.alloc = alloc},
        .parses_all = true,
        .compile_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    tt_store_init(&registry->store, alloc);
    registry->arena.store = &registry->store;

    tt_status status = TT_OK;
    for (const tt_builtin *const *list = lists; *list; list++)
        for (const tt_builtin *row = *list; row->name && status == TT_OK; row++)
            status = add_builtin(registry, row, err);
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
    pthread_mutex_destroy(&registry->compile_lock);
}
