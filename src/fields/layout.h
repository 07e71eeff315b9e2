/*
 * A layout is literal text with typed fields, such as "comm={comm} pid={pid:int}". `{{` and `}}`
 * are braces, and a field named `_` is matched but gives no column. One matcher runs them all.
 */
#ifndef TT_FIELDS_LAYOUT_H
#define TT_FIELDS_LAYOUT_H

#include "fields/fields.h"

typedef enum {
    /* The shortest text that lets the rest match. */
    TT_FIELD_TEXT,     /* {x} or {x:text} */
    TT_FIELD_OPTIONAL, /* text, or null if it is empty */
    TT_FIELD_AUTO,     /* a number if it prints back the same, else text */
    TT_FIELD_TASK,     /* text; raw ARRAY[...] bytes are a C string */
    TT_FIELD_CPUMASK,  /* text; raw ARRAY[...] bytes are a bitmask */
    TT_FIELD_DEV,      /* text such as 254,0; so is 254:0, and the kernel's raw number */
    TT_FIELD_WORD,     /* as auto, but not empty and with no blanks */
    /* The longest text of their own form. */
    TT_FIELD_INT,     /* decimal, padded or not, or 0x hex */
    TT_FIELD_INT32,   /* the same, but 4294967295 is -1 */
    TT_FIELD_SECONDS, /* 12.000000345, as nanoseconds */
    TT_FIELD_BITS,    /* as int, but the cell is hex */
    TT_FIELD_HEX,     /* with or without 0x, or a negative decimal; the cell gets the 0x */
    TT_FIELD_ARRAY,   /* {1 2}, {0x1,0x2} or raw 32-bit ARRAY[...]: the columns x0, x1 and so on */
    TT_FIELD_ARGS,    /* a system call's six, as (1, ff, ...) or raw: hex columns x0 to x5 */
    TT_FIELD_DECIMAL, /* -1.50 or 3, typed as auto */
    TT_FIELD_BLANKS,  /* none or more */
    TT_FIELD_ONE_OF,  /* {x:[ABC]}: one of these characters */
    TT_FIELD_SYMBOL,  /* text: one word, with any " [module]" after it */
    TT_FIELD_MICROS,  /* function_graph's duration column, as nanoseconds; null if blank */
    TT_FIELD_INDENT,  /* function_graph's indentation, as a depth */
    TT_FIELD_FRAMES,  /* the lines of a stack trace, as one function a line */
    TT_FIELD_FORM,    /* in learned layouts: as auto, if the text has the form in `choices` */
} tt_field_type;

/* A field and the literal text after it. */
typedef struct {
    tt_str name; /* empty for `_` */
    tt_field_type type;
    unsigned place; /* of TT_FIELD_FORM: 1 for an array's first element, and so on; else 0 */
    tt_str
        choices; /* of TT_FIELD_ONE_OF; or the form of TT_FIELD_FORM, as tt_match_form() has it */
    tt_str literal;
} tt_layout_field;

enum {
    TT_ALL_FRAMES = UINT16_MAX
};

/*
 * How a payload must end to match a layout whole, which rules most layouts out at a glance: the
 * last eight bytes of "]" or " [ns]", or of " next_prio=" before a last number.
 */
typedef struct {
    uint64_t bytes;
    uint64_t mask; /* 0 if any ending will do */
    bool is_key;   /* the bytes come before a number */
} tt_ending;

/* The matcher reads TT_VECTOR_BYTES bytes of each literal and choice, so that many must be there.
 */
typedef struct {
    tt_str prefix; /* the literal text before the first field */
    const tt_layout_field *fields;
    size_t count;
    size_t value_count; /* of the fields that have a name */
    tt_ending ending;
    bool has_array;
    uint16_t extra_lines; /* newlines in its literals, or TT_ALL_FRAMES */
} tt_layout;

/* All memory is the arena's. On TT_ERR_ARGUMENT, *error_at (may be NULL) is the byte at fault. */
tt_status tt_layout_compile(tt_arena *arena, tt_str source, tt_layout *layout, size_t *error_at,
                            tt_error *err);

/* Takes the next field's name and type off a valid layout's source, without compiling it. */
bool tt_layout_next_field(tt_str *source, tt_layout_field *field);

/*
 * Appends the payload's fields if it fits; blanks at its end do not count. With rest, the layout
 * need only fit up to a blank, and *rest is what follows.
 */
bool tt_layout_match(const tt_layout *layout, tt_str payload, tt_fields *fields, tt_str *rest);

#endif
