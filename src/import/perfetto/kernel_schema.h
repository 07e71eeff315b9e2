/* The fields of each kernel event's message: built in, or described by the trace itself. */
#ifndef TT_IMPORT_PERFETTO_KERNEL_SCHEMA_H
#define TT_IMPORT_PERFETTO_KERNEL_SCHEMA_H

#include "import/perfetto/kernel_worker.h"

enum {
    TT_PRINT_FIELD = 3,
    TT_SCHED_SWITCH_FIELD = 4,
    TT_SCHED_WAKING_FIELD = 20,
    TT_FILEMAP_ADD_FIELD = 97,
    TT_FILEMAP_DELETE_FIELD = 98,
    TT_GENERIC_FIELD = 327,
    TT_ZERO_FIELD = 331,
    TT_GRAPH_EXIT_FIELD = 438,
    TT_TIMER_START_FIELD = 555,
};

/*
 * events is a list of NUMBER=NAME, by FtraceEvent's field numbers. fields lists the message's
 * own from number 1 on, each as NAME or NAME:TYPE, or `-` for a number that is not used.
 */
typedef struct {
    const char *events;
    const char *fields;
} tt_kernel_message;

/* A field with no type is unsigned. */
typedef enum {
    TT_KERNEL_ANY = 0, /* one that is not described is text or unsigned, as it comes */
    TT_KERNEL_UNSIGNED = 'u',
    TT_KERNEL_TEXT = 't',
    TT_KERNEL_BYTES = 'b',
    TT_KERNEL_SIGNED = 'i',
    TT_KERNEL_HEX = 'x',
    TT_KERNEL_ARRAY = 'a',  /* repeated, and hex */
    TT_KERNEL_SYMBOL = 'k', /* interned, or else an address */
    TT_KERNEL_DEVICE = 'd',
    TT_KERNEL_MAJOR_MINOR = 'm', /* a device, where a class has it as "8,0" */
    TT_KERNEL_RSS_MEMBER = 'r',
    TT_KERNEL_ENUM = 'e',    /* `e0=end,1=begin` has the words that the kernel prints */
    TT_KERNEL_SOFTIRQ = 'q', /* it brings the field `action` */
    TT_KERNEL_STATE = 's',   /* a task's */
    TT_KERNEL_COMM = 'c',    /* `c2` is the name of the task whose pid is field 2 */
} tt_kernel_type;

/* Ends with a row whose events are NULL. */
extern const tt_kernel_message tt_kernel_messages[];

typedef struct {
    tt_str name; /* may be empty */
    tt_kernel_type type;
    unsigned pid_field;
    tt_str words; /* of an enum */
} tt_kernel_field;

typedef struct tt_kernel_schema {
    tt_str name;
    uint32_t field;      /* its number in an event */
    tt_event_kind *kind; /* set on first use */
    tt_str source;       /* the trace's own description, if it gave one */
    bool has_symbols;
    size_t count;
    tt_kernel_field fields[]; /* from number 1 */
} tt_kernel_schema;

/* NULL if the message is not known, and after a failure. */
tt_kernel_schema *tt_kernel_schema_of(tt_kernel_worker *w, uint32_t field);

/* proto is protobuf's DescriptorProto of the message, and must last. */
void tt_describe_kernel_schema(tt_kernel_worker *w, uint32_t field, tt_str proto);

/* Whether text from the trace may name a table or a column. */
bool tt_is_kernel_name(tt_str name);

#endif
