/* Layouts for people to read and edit, which split a table's payloads as inference did. */
#ifndef TT_CLASSES_OUTLINE_H
#define TT_CLASSES_OUTLINE_H

#include "fields/layout.h"
#include "table/table.h"

enum {
    TT_MAX_OUTLINES = 32
};

typedef struct {
    size_t count;
    tt_str sources[TT_MAX_OUTLINES];
    tt_layout layouts[TT_MAX_OUTLINES];
} tt_outlines;

/*
 * For a table whose rows were all inferred. The layouts are checked against every row, and there
 * are none unless they give each the cells that it has. Their memory is the arena's.
 */
tt_status tt_outline_table(const tt_table *table, tt_arena *arena, tt_outlines *outlines,
                           tt_error *err);

#endif
