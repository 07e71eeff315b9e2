/* One table with the rows of many traces' tables of that name, and the columns of them all. */
#ifndef TT_SQL_STACK_H
#define TT_SQL_STACK_H

#include "sql/filter.h"
#include "table/builder.h"

extern const char tt_sql_trace_column[]; /* "__trace", which is column 0 */

typedef struct tt_sql_stack tt_sql_stack;

/* The rows are kept on holder. NULL when out of memory. */
tt_sql_stack *tt_sql_stack_new(tt_trace *holder, const char *name);

/* NULL is allowed. */
void tt_sql_stack_free(tt_sql_stack *stack);

/* What to take from one trace's table. */
typedef struct {
    const tt_table *table;
    const char *trace_name;
    const tt_map *columns; /* names in lower case; NULL for all */
    tt_sql_filter filter;  /* over __trace and then all of the table's columns */
} tt_sql_layer;

tt_status tt_sql_stack_add(tt_sql_stack *stack, const tt_sql_layer *layer, tt_error *err);

/* Makes it a table of the holder. Nothing more can be added. */
tt_status tt_sql_stack_publish(tt_sql_stack *stack, tt_error *err);

#endif
