/* The classes that every parser starts with. */
#ifndef TT_CLASSES_BUILTIN_H
#define TT_CLASSES_BUILTIN_H

#include <tracetab/parser.h>

typedef enum {
    TT_ROLE_ORDINARY, /* matches any link of a prefix chain */
    TT_ROLE_TRACER,   /* matches the first link only */
    TT_ROLE_FALLBACK, /* takes what no ordinary class does */
} tt_role;

enum {
    TT_BUILTIN_LAYOUTS = 6
};

/*
 * The first layout's columns are always in the table; the others' appear when a row has them.
 * A layout also teaches its keys: after "state={frequency:int}", a field called `state` is the
 * integer column `frequency` though it comes from inference or from a binary record. So the raw
 * spelling of `trace-cmd report -R` tells the kernel's field names, and `{_}` drops one.
 * Fields after the end of a layout are inferred.
 */
typedef struct {
    const char *names; /* classes with the same layouts, between spaces; NAME=WORD[=WORD] */
    tt_scope scope;
    tt_role role;
    const char *layouts[TT_BUILTIN_LAYOUTS];
} tt_builtin;

/* Each list ends with a row whose names are NULL. */
extern const tt_builtin tt_sched_classes[];
extern const tt_builtin tt_power_classes[];
extern const tt_builtin tt_tracer_classes[];
extern const tt_builtin tt_filesystem_classes[];

/*
 * These match only a chain's first link, and a user's class replaces them. New classes go here, so
 * that they take no one's markers and stored class files still load.
 */
extern const tt_builtin tt_kernel_classes[];

#endif
