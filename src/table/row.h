/*
 * How rows are kept. Traces repeat themselves, so a row is only its time and place, plus
 * pointers to a context and a record that it shares with other rows. All live in the trace's
 * store.
 */
#ifndef TT_TABLE_ROW_H
#define TT_TABLE_ROW_H

#include "table/value.h"

enum {
    TT_MAX_CPUS = 8192,     /* the kernel's largest NR_CPUS */
    TT_MAX_FIELDS = 1024,   /* columns per table, besides the common ones */
    TT_MAX_TABLES = 16384,  /* per trace */
    TT_MAX_SHAPES = 100000, /* per trace */
    TT_NO_SLOT = UINT16_MAX,
};

typedef enum {
    TT_CONTEXT_COMM,
    TT_CONTEXT_PID,
    TT_CONTEXT_CPU, /* always an integer below TT_MAX_CPUS */
    TT_CONTEXT_TGID,
    TT_CONTEXT_FLAGS,
    TT_CONTEXT_INSTANCE,
    TT_CONTEXT_COUNT,
} tt_context_part;

/* Where an event happened: its line header, less the time. Unknown parts are null. */
typedef struct {
    tt_value values[TT_CONTEXT_COUNT];
} tt_context;

/* How a payload became fields. */
typedef enum {
    TT_ORIGIN_DECLARED, /* by a layout or pattern, or from binary fields */
    TT_ORIGIN_INFERRED,
    TT_ORIGIN_UNSPLIT, /* it stands whole in `string` */
    TT_ORIGIN_SKIPPED, /* nobody asked for its table */
} tt_origin;

typedef struct {
    const char *name;
    bool continues_array; /* load1 does; load0 does not */
} tt_slot;

/* An event name with one list of fields. A table's rows may have many shapes. */
typedef struct {
    tt_table *table;         /* set when the trace is finished */
    const uint16_t *slot_of; /* likewise: for each of the table's fields, a slot or TT_NO_SLOT */
    uint32_t table_id;       /* likewise */
    uint16_t count;
    uint8_t origin;  /* a tt_origin */
    bool mismatch;   /* the event's format file did not fit the payload */
    uint8_t *traits; /* of the values seen in each slot */
    const tt_slot *slots;
    const char *event; /* the table's name */
    uint64_t first_seen;
} tt_shape;

/* One distinct payload, split into values. */
typedef struct {
    const tt_shape *shape;
    tt_str payload; /* the text that was split; empty for binary fields */
    tt_value values[];
} tt_record;

typedef struct {
    int64_t ts_ns;             /* never negative */
    const tt_context *context; /* NULL in a derived table */
    const tt_record *record;
    uint32_t line;
    uint32_t steps; /* how many doubles Time lies above ts_ns, to keep it rising */
} tt_row;

static inline uint32_t tt_row_cpu(const tt_row *row)
{
    return (uint32_t)row->context->values[TT_CONTEXT_CPU].u;
}

static inline const tt_table *tt_row_table(const tt_row *row)
{
    return row->record->shape->table;
}

#define TT_NO_FIELD SIZE_MAX

/* field is from tt_table_field(). One that the table or this record lacks gives null. */
static inline tt_value tt_record_field(const tt_record *record, size_t field)
{
    const uint16_t slot = field == TT_NO_FIELD ? TT_NO_SLOT : record->shape->slot_of[field];
    return slot == TT_NO_SLOT ? tt_null() : record->values[slot];
}

#endif
