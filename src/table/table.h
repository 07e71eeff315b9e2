/* A table from the inside: columns that say where their cells are, and a list of rows. */
#ifndef TT_TABLE_TABLE_H
#define TT_TABLE_TABLE_H

#include "base/store.h"
#include "table/row.h"
#include "table/time.h"

#include <tracetab/trace.h>

typedef enum {
    TT_SOURCE_TIME,
    TT_SOURCE_LINE,
    TT_SOURCE_TS,
    TT_SOURCE_CONTEXT, /* index is a tt_context_part */
    TT_SOURCE_FIELD,   /* index is for tt_record_field() */
} tt_column_source;

typedef struct {
    const char *name;
    tt_type type;
    tt_column_source source;
    size_t index;
    bool has_hex;
} tt_column;

enum {
    TT_COMMON_COLUMNS = 8, /* Time to __flags; __instance comes after the fields */
};

/* The common columns, then __instance. */
extern const tt_column tt_common_columns[TT_COMMON_COLUMNS + 1];

bool tt_is_common_column(tt_str name);

/* A column that a class declares. */
typedef struct tt_declared_field {
    const char *name; /* of an array, its first column's */
    tt_type type;     /* if no row has a value */
    bool always;      /* the table has it even then */
} tt_declared_field;

struct tt_table {
    const char *name;
    const char *word; /* its class's unique word, or NULL if it has no class */
    tt_trace *trace;
    tt_store *store;
    uint32_t id;       /* its place in trace->tables */
    bool holds_events; /* it has the common columns, and its rows are on the timeline */
    bool has_shapes;   /* the trace has such events */
    bool skipped;      /* its payloads were not parsed, so its rows have no fields */
    tt_column *columns;
    size_t column_count;
    const tt_row **rows; /* in time order, within the window; NULL if skipped */
    size_t row_count;
    uint64_t event_count; /* whatever the window */
    size_t unsplit_count;
    size_t mismatch_count;
    const tt_declared_field *declared;
    size_t declared_count;
};

/* _lost and _unparsed, which account for the lines that are not events. */
static inline bool tt_is_diagnostic_table(const tt_table *table)
{
    return strcmp(table->name, "_lost") == 0 || strcmp(table->name, "_unparsed") == 0;
}

/* Call before reading rows[row] directly. Returns how many rows from there on need no other call.
 */
size_t tt_table_relieve(const tt_table *table, size_t row, size_t most);

static inline const tt_row *tt_table_row(const tt_table *table, size_t row)
{
    if (tt_store_is_parked(table->store))
        tt_table_relieve(table, row, 1);
    return table->rows[row];
}

/* For tt_record_field(). TT_NO_FIELD if there is no such field, or table is NULL. */
size_t tt_table_field(const tt_table *table, const char *name);

/* origin_ns is the timestamp at which Time is 0. */
static inline tt_value tt_row_cell(const tt_row *row, const tt_column *column, int64_t origin_ns)
{
    switch (column->source) {
    case TT_SOURCE_TIME:
        return tt_real(tt_time_of(row->ts_ns - origin_ns, row->steps));
    case TT_SOURCE_LINE:
        return tt_int(row->line);
    case TT_SOURCE_TS:
        return tt_int(row->ts_ns);
    case TT_SOURCE_CONTEXT:
        return row->context->values[column->index];
    default:
        return tt_record_field(row->record, column->index);
    }
}

#define TT_NO_COLUMN SIZE_MAX

/* The column with this name, or TT_NO_COLUMN. */
size_t tt_table_column(const tt_table *table, const char *name);

/* Room for any record. */
typedef struct {
    _Alignas(tt_record) char bytes[sizeof(tt_record) + TT_MAX_FIELDS * sizeof(tt_value)];
} tt_record_room;

/* An event's own fields as they were decoded. The payload is there only if inference split it. */
const tt_record *tt_table_record(const tt_table *table, size_t row, tt_record_room *room);

#endif
