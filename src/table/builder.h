/* Building a table that does not hold events, such as an analysis gives. */
#ifndef TT_TABLE_BUILDER_H
#define TT_TABLE_BUILDER_H

#include "table/trace.h"

typedef struct {
    const char *name;
    tt_type type;
} tt_column_spec;

/* All of its memory is the trace's, so a builder that is given up needs no freeing. */
typedef struct {
    struct tt_builder_state *state;
} tt_builder;

/* name and the columns' names are copied. Builders of one trace may run on different threads. */
tt_status tt_builder_start(tt_builder *builder, tt_trace *trace, const char *name,
                           const tt_column_spec *columns, size_t count, tt_error *err);

/* Call before the first row, if every text stays as it is until the end. Rows are then quicker. */
void tt_builder_texts_last(tt_builder *builder);

/* Appends a row with a copy of these cells and of their text. */
tt_status tt_builder_add_row(tt_builder *builder, const tt_value *cells, tt_error *err);

/*
 * The same for rows that come out of order, such as intervals that are added as they end. The
 * table has them in order of key, and equal keys as they were added. Use one call or the other.
 */
tt_status tt_builder_add_keyed(tt_builder *builder, int64_t key, const tt_value *cells,
                               tt_error *err);

/* For a column whose type only its rows tell. */
void tt_builder_set_type(tt_builder *builder, size_t column, tt_type type);

/* Gives the table to the caller alone. It lives as long as the trace. */
tt_status tt_builder_finish(tt_builder *builder, const tt_table **table, tt_error *err);

/* Or also lets it be found by name, unless a user's class has that name. table may be NULL. */
tt_status tt_builder_publish(tt_builder *builder, const tt_table **table, tt_error *err);

#endif
