/* How one event's records become rows, worked out once from its format. */
#ifndef TT_IMPORT_DAT_PLAN_H
#define TT_IMPORT_DAT_PLAN_H

#include "import/decoder.h"
#include "kernel/format.h"

typedef enum {
    /* From a field. */
    TT_CELL_SIGNED,
    TT_CELL_UNSIGNED,
    TT_CELL_HEX,
    TT_CELL_STRING,
    TT_CELL_BYTES,
    TT_CELL_ELEMENTS,
    TT_CELL_DEVICE,
    TT_CELL_FUNCTION,
    TT_CELL_PROBE_ADDRESS,
    TT_CELL_DURATION,     /* from `other` to the field */
    TT_CELL_KERNEL_STACK, /* no more frames than `other`, if there is one */
    TT_CELL_USER_STACK,
    /* From pieces of the print format. */
    TT_CELL_ARGUMENT, /* the number that one piece would print */
    TT_CELL_PRINTED,
} tt_cell_kind;

typedef struct {
    tt_cell_kind kind;
    tt_str name;
    int element;
    const tt_format_field *field;
    const tt_format_field *other;
    const tt_piece *first;
    const tt_piece *last;
    tt_str prefix; /* the parts of the literals around the pieces that belong to the cell */
    tt_str suffix;
    bool typed_by_look;
    bool starts_payload; /* text cannot tell its leading blanks from padding, so it has none */
} tt_cell;

typedef enum {
    TT_PLAN_CELLS,
    TT_PLAN_PAYLOAD, /* only its class can tell where its fields are, from the kernel's text */
    TT_PLAN_MESSAGE, /* a marker or a trace_printk() */
} tt_plan_kind;

typedef struct {
    tt_format format;
    tt_plan_kind kind;
    const tt_cell *cells;
    size_t cell_count;
    size_t body_offset; /* where the common fields end */
    size_t min_size;
    bool needs_symbols;
    bool needs_strings;
    /* Each of these may be NULL. */
    const tt_format_field *pid;
    const tt_format_field *flags;
    const tt_format_field *preempt_count;
    const tt_format_field *caller;
    const tt_format_field *message;   /* the text, or the address of a string or format */
    const tt_format_field *arguments; /* for that format */
} tt_dat_plan;

/* Fills a plan that has only its format. event_class may be NULL. All memory is the arena's. */
tt_status tt_dat_make_plan(tt_dat_plan *plan, const tt_class *event_class, tt_arena *arena,
                           tt_error *err);

#endif
