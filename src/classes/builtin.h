/* The classes that every parser starts with. */
#ifndef TT_CLASSES_BUILTIN_H
#define TT_CLASSES_BUILTIN_H

#include <tracetab/parser.h>

/* Where a class's word counts in a prefix chain such as "bprint: my_function: my_event: a=1". */
typedef enum {
    TT_ROLE_ORDINARY, /* at any link */
    TT_ROLE_TRACER,   /* at the first link only */
    TT_ROLE_FALLBACK, /* at any link, unless an ordinary class follows */
} tt_role;

enum {
    TT_BUILTIN_LAYOUTS = 16,
    TT_BUILTIN_SIBLINGS = 7,
    TT_BUILTIN_ALIASES = 2,
    TT_BUILTIN_NEEDS = 3,
};

/*
 * The first layout's columns are always in the table; the others' appear when a row has them.
 * Fields after the end of a layout are inferred.
 *
 * A layout also teaches its keys: after "state={frequency:int}", a field called `state` is the
 * integer column `frequency`, even if it comes from inference or from a binary record. So a layout
 * in the raw spelling of `trace-cmd report -R` maps the kernel's field names to columns, and `{_}`
 * drops one.
 */
typedef struct {
    const char *name;
    tt_scope scope;
    tt_role role;
    const char *layouts[TT_BUILTIN_LAYOUTS];
    const char *siblings[TT_BUILTIN_SIBLINGS]; /* more classes like it, each with its own table */
    const char *word;                          /* the event's name in a trace, if it is not name */
    const char *aliases[TT_BUILTIN_ALIASES];   /* other kernels' words for the same event */
    /*
     * A user's class of the same name replaces it, and it takes a marker's text only if it is
     * selected. Every new class must set this, so that stored class files still load.
     */
    bool overridable;
    /* Integer columns without which analyses go wrong. A row that lacks one was cut short. */
    const char *needs[TT_BUILTIN_NEEDS];
} tt_builtin;

/* Each list ends with a row whose name is NULL. */
extern const tt_builtin tt_sched_classes[];
extern const tt_builtin tt_energy_classes[];
extern const tt_builtin tt_power_classes[];
extern const tt_builtin tt_tracer_classes[];
extern const tt_builtin tt_filesystem_classes[];
extern const tt_builtin tt_kernel_classes[];
extern const tt_builtin tt_android_classes[];

#endif
