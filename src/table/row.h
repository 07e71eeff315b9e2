/*
 * An event as an importer hands it over. Traces repeat themselves, so a row is only its time and
 * line, plus a context and a record that it may share with other rows.
 */
#ifndef TT_TABLE_ROW_H
#define TT_TABLE_ROW_H

#include "base/memo_score.h"
#include "table/value.h"

enum {
    TT_MAX_CPUS = 8192,    /* the kernel's largest NR_CPUS */
    TT_MAX_FIELDS = 1024,  /* columns per table, besides the common ones */
    TT_MAX_TABLES = 16384, /* per trace */
    TT_NO_FIELD = UINT16_MAX,
};

typedef enum {
    TT_CONTEXT_COMM,
    TT_CONTEXT_PID,
    TT_CONTEXT_CPU, /* null, or an integer below TT_MAX_CPUS */
    TT_CONTEXT_TGID,
    TT_CONTEXT_FLAGS,
    TT_CONTEXT_INSTANCE,
    TT_CONTEXT_COUNT,
} tt_context_part;

/* Where an event happened: its line header, less the time. Unknown parts are null. */
typedef struct {
    uint32_t key; /* the recorder sets these two */
    uint16_t cpu;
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
    const char *event; /* the table's name */
    const tt_slot *slots;
    uint16_t count;
    uint8_t origin;     /* a tt_origin */
    bool mismatch;      /* the event's format file did not fit the payload */
    bool keeps_payload; /* so that `tracetab classes` can work out layouts for it */

    tt_memo_score memo; /* of the worker that made it */

    /* The rest belongs to the store. */
    uint64_t first_seen;
    struct tt_open_page *open_page;
    uint8_t *traits;        /* of the values in each slot */
    const uint16_t *fields; /* for each slot, its field of the table, or TT_NO_FIELD */
    uint16_t field_count;   /* one more than count, if a slot was added for excess keys */
    uint32_t table_id;
} tt_shape;

/* One distinct payload, split into values. */
typedef struct {
    const tt_shape *shape;
    uint64_t key;      /* the recorder sets it; no two records of a trace have the same */
    tt_str payload;    /* the text that was split; empty for binary fields */
    tt_value values[]; /* once recorded, an importer's record keeps them only if it is streamed */
} tt_record;

typedef struct {
    int64_t ts_ns; /* never negative */
    const tt_context *context;
    const tt_record *record;
    uint32_t line;
} tt_row;

#define TT_CLOCK_SYNC "trace_event_clock_sync"

/*
 * Whether this is the clock marker that old systrace and Perfetto's text export put at time 0,
 * which is boot and not the start of the capture.
 */
bool tt_is_clock_marker(int64_t ts_ns, const tt_record *record);

#endif
