/* A table from the inside. Read its cells with table/batch.h or table/walk.h. */
#ifndef TT_TABLE_TABLE_H
#define TT_TABLE_TABLE_H

#include "table/dictionary.h"
#include "table/time.h"

#include <tracetab/trace.h>

typedef enum {
    TT_SOURCE_TIME,
    TT_SOURCE_LINE,
    TT_SOURCE_TS,
    TT_SOURCE_CONTEXT, /* index is a tt_context_part */
    TT_SOURCE_FIELD,   /* index is the field that shapes map their slots to */
} tt_column_source;

typedef struct {
    const char *name;
    tt_type type;
    tt_column_source source;
    size_t index;
    bool has_hex;
    bool is_empty; /* known to hold only nulls, as __tgid mostly does, so readers need not look */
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

/* A chunk of a table's rows; table/read.h has its columns. */
typedef struct {
    size_t first_row;
    tt_sealed chunk;
} tt_row_chunk;

/* Where a table's cells are, whatever the window. */
typedef struct {
    const tt_row_chunk *chunks;
    size_t chunk_count;
    const tt_dictionary *records;
    const tt_dictionary *contexts; /* NULL in a derived table */
} tt_table_data;

/* Whether tt_trace_table_at() gives a table. */
typedef enum {
    TT_UNLISTED,
    TT_LISTED_WITH_ROWS,
    TT_LISTED,
} tt_listing;

struct tt_table {
    const char *name;
    const char *word; /* its class's unique word, or NULL if it has no class */
    tt_trace *trace;
    uint32_t id;            /* its place in trace->tables */
    bool holds_events;      /* it has the common columns, and its rows are on the timeline */
    bool has_shapes;        /* the trace has such events */
    bool skipped;           /* its payloads were not parsed, so its rows have no fields */
    bool is_absent;         /* it was asked for by a name that no class or event has */
    bool has_unsplit;       /* rows whose payload stands whole in `string` */
    bool has_mismatches;    /* rows that its format file did not fit */
    bool is_derived;        /* it is built when it is first looked up */
    atomic_bool is_pending; /* and that has not happened yet */
    tt_listing listing;
    tt_column *columns;
    size_t column_count;
    size_t first_row;     /* of its data, the first in the window */
    size_t row_count;     /* in the window */
    uint64_t event_count; /* whatever the window */
    const tt_declared_field *declared;
    size_t declared_count;
    tt_table_data data;
};

/* _lost and _unparsed, which hold the lines that are not events. */
static inline bool tt_is_diagnostic_table(const tt_table *table)
{
    return strcmp(table->name, "_lost") == 0 || strcmp(table->name, "_unparsed") == 0;
}

/* How many rows in the window its format file did not fit. */
size_t tt_table_mismatched_rows(const tt_table *table);

/* Narrows an event table to the rows in its trace's window. */
void tt_table_apply_window(tt_table *table);

#define TT_NO_COLUMN SIZE_MAX

/* The column with this name, or TT_NO_COLUMN. */
size_t tt_table_column(const tt_table *table, const char *name);

/* Room for any record, and a cell for its excess keys. */
typedef struct {
    _Alignas(tt_record) char bytes[sizeof(tt_record) + (TT_MAX_FIELDS + 1) * sizeof(tt_value)];
} tt_record_room;

/* An event's own fields as they were decoded. The payload is there only if inference split it. */
const tt_record *tt_table_record(const tt_table *table, size_t row, tt_record_room *room);

/* An event, counted whatever the window, as it was recorded. False when out of memory. */
bool tt_table_event(const tt_table *table, size_t event, tt_arena *arena, tt_row *row);

#endif
