/* A parser's classes, by name and by unique word, and which tables it was asked for. */
#ifndef TT_CLASSES_REGISTRY_H
#define TT_CLASSES_REGISTRY_H

#include "base/map.h"
#include "classes/builtin.h"
#include "classes/formats.h"
#include "fields/layout.h"
#include "fields/pattern.h"
#include "table/table.h"

#include <pthread.h>
#include <stdatomic.h>
#include <tracetab/classes.h>

/* A key that a layout prints or a column that it fills, and what becomes of its value. */
typedef struct {
    tt_str key;
    tt_str column; /* empty if the value is dropped */
    tt_field_type type;
} tt_class_key;

typedef struct {
    tt_class_spec spec;
    tt_role role;
    bool overridable;          /* a user's class with its name or word replaces it */
    bool implied;              /* made by selecting a name that no class has */
    bool selected;             /* by name, so that even an overridable class takes markers' text */
    const tt_builtin *builtin; /* its row, or NULL for a user's class */

    /* A built-in class gets the members below when a look-up first finds it. */
    atomic_bool compiled;
    const tt_layout *layouts;
    tt_pattern *pattern;
    const tt_class_key *keys;
    size_t key_count;
    const tt_declared_field *declared;
    size_t declared_count;
} tt_class;

typedef struct {
    const tt_allocator *alloc;
    tt_store store;
    tt_arena arena;
    tt_vector classes; /* tt_class * */
    tt_map names;      /* every name and word */
    tt_vector named;   /* what each stands for, numbered as in names */
    tt_formats *formats;
    bool parses_all; /* else only the tables in needed */
    tt_map needed;
    pthread_mutex_t compile_lock; /* of arena, while workers look classes up */
    bool compile_failed;          /* a look-up gave NULL for want of memory */
} tt_registry;

/* With the built-in classes. Whether or not this succeeds, end with tt_registry_free(). */
tt_status tt_registry_init(tt_registry *registry, const tt_allocator *alloc, tt_error *err);
void tt_registry_free(tt_registry *registry);

tt_status tt_registry_add(tt_registry *registry, const tt_class_spec *spec, tt_class **added,
                          tt_error *err);

/* Keeps a name for a table that does not hold events. No class may then have it. */
tt_status tt_registry_reserve(tt_registry *registry, const char *name, tt_error *err);
bool tt_registry_is_reserved(const tt_registry *registry, tt_str name);

/*
 * The same for a table that came after 0.1.0, whose name stored class files may use. A user's class
 * with this name or word takes it, after which the name is no longer reserved.
 */
tt_status tt_registry_reserve_weakly(tt_registry *registry, const char *name, tt_error *err);

/* As tt_registry_find(), and marks the class as selected. */
const tt_class *tt_registry_select(tt_registry *registry, tt_str name);

/* By name or unique word, or NULL. Look-ups are thread-safe. */
const tt_class *tt_registry_find(const tt_registry *registry, tt_str name);

/* The class for an event as a trace spells it, or NULL. */
const tt_class *tt_registry_find_word(const tt_registry *registry, tt_str word);

/* Whether the class's word counts after a chain's first link, as in "print: my_event: a=1". */
static inline bool tt_class_takes_markers(const tt_class *event_class)
{
    return event_class->role != TT_ROLE_TRACER &&
           (!event_class->overridable || event_class->selected);
}

/* Compiles spec.layouts into the arena, and describes the class. */
tt_status tt_class_compile(tt_class *event_class, tt_arena *arena, tt_error *err);

/* The columns of the class's table if it has no rows, with no compiling. NULL: out of memory. */
tt_declared_field *tt_class_empty_columns(const tt_class *event_class, tt_arena *arena,
                                          size_t *count);

/* Works out the class's keys and declared columns from its layouts or pattern. */
tt_status tt_class_describe(tt_class *event_class, tt_arena *arena, tt_error *err);

/* What the class makes of a field with this name, or NULL if it does not know it. */
const tt_class_key *tt_class_find_key(const tt_class *event_class, tt_str name);

#endif
