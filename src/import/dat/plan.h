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
    TT_CELL_BYTES,    /* 0a ff */
    TT_CELL_BUFFER,   /* 0a:ff, as a system call's is printed */
    TT_CELL_ELEMENTS, /* a column for each */
    TT_CELL_DEVICE,
    TT_CELL_SYMBOL,        /* name */
    TT_CELL_SYMBOL_MODULE, /* name [module] */
    TT_CELL_SYMBOL_OFFSET, /* name+0x10/0x40 [module] */
    /* From a field of a tracer's record; see tracers.h. */
    TT_CELL_DURATION,
    TT_CELL_REGISTERS,
    TT_CELL_RETURN_VALUE,
    TT_CELL_LAST_REPEAT,
    TT_CELL_TASK_STATE,
    TT_CELL_TIMER_CONTEXT,
    TT_CELL_KERNEL_STACK,
    TT_CELL_USER_STACK,
    /* From pieces of the print format. */
    TT_CELL_ARGUMENT, /* the number that one piece would print */
    TT_CELL_PRINTED,  /* the text that they would print, read as `column` if there is one */
} tt_cell_kind;

typedef struct {
    tt_cell_kind kind;
    tt_str name;
    const tt_format_field *field; /* in TT_CELL_PRINTED, what to show if the pieces fail, or NULL */
    const tt_format_field *other; /* a second that some tracers' cells need */
    const tt_layout_field *column;
    const tt_piece *first; /* NULL if the cell is all prefix, as in "success=1" */
    const tt_piece *last;
    tt_str prefix; /* the parts of the literals around the pieces that belong to the cell */
    tt_str suffix;
    bool starts_payload; /* so text loses its leading blanks */
    bool ends_payload;   /* so text loses its last newlines */
} tt_cell;

typedef enum {
    TT_PLAN_CELLS,
    TT_PLAN_PAYLOAD, /* print the record as the kernel would, and read that as text */
    TT_PLAN_MESSAGE, /* the same for a marker or a trace_printk() */
} tt_plan_kind;

typedef struct {
    tt_format format;
    tt_str word; /* of its table: the format's name, or for a few tracers another */
    tt_plan_kind kind;
    tt_cell *cells;
    size_t cell_count;
    size_t body_offset; /* where the common fields end */
    size_t min_size;
    bool has_arrays;       /* so its columns vary */
    bool needs_conforming; /* its class may rename or retype the cells */
    bool may_change_table; /* its text may name another class, as a marker's does */
    bool uses_time;        /* equal records may give different cells */
    /* Each of these may be NULL. */
    const tt_format_field *pid;
    const tt_format_field *flags;
    const tt_format_field *preempt_count;
    const tt_format_field *caller;
    const tt_format_field *message;   /* the text, or the address of a string or format */
    const tt_format_field *arguments; /* for that format */
    struct {
        const tt_format_field *pid;
        const tt_format_field *name;
    } switched[2]; /* a sched_switch's two tasks */
} tt_dat_plan;

/* The cell that shows a field as it is, under the kernel's name. */
tt_cell tt_dat_plan_field(const tt_format *format, const tt_format_field *field);

/* Fills a plan that has only its format. event_class may be NULL. All memory is the arena's. */
tt_status tt_dat_make_plan(tt_dat_plan *plan, const tt_class *event_class, tt_arena *arena,
                           tt_error *err);

#endif
