/* One kernel format file: where an event's fields lie in its record, and how it is printed. */
#ifndef TT_KERNEL_FORMAT_H
#define TT_KERNEL_FORMAT_H

#include "base/store.h"
#include "kernel/conversion.h"

enum {
    TT_MAX_FORMAT_SIZE = 1 << 20, /* the largest real ones have some 30 KB */
};

typedef enum {
    TT_STORED_IN_PLACE,
    TT_STORED_DATA_LOC, /* the field holds a length and an offset in the record */
    TT_STORED_REL_LOC,  /* the same, counted from the field's end */
} tt_storage;

typedef struct {
    tt_str name;
    uint32_t offset;
    uint32_t size;        /* 0 for an array that runs to the record's end */
    uint8_t element_size; /* 1, 2, 4 or 8; a number's own size */
    tt_storage storage;
    bool is_array;
    bool is_text; /* an array of char */
    bool is_signed;
    bool is_pointer;
    bool is_device;
} tt_format_field;

typedef struct tt_expr tt_expr;

/* A conversion of the print format, with the text before it and its arguments. */
typedef struct {
    tt_str literal;
    tt_conversion conversion;
    const tt_expr *width; /* these two are NULL unless the conversion has a `*` */
    const tt_expr *precision;
    const tt_expr *value;
    const tt_format_field *field; /* the first that value mentions, or NULL */
    bool mixes_fields;            /* it mentions others too */
    tt_str source;                /* of value, kept only if some of that is unknown */
} tt_piece;

typedef struct {
    tt_str name;
    uint8_t long_size;
    const tt_format_field *common; /* common_type and the like */
    size_t common_count;
    const tt_format_field *fields;
    size_t field_count;
    bool has_print; /* else the print format is missing or makes no sense */
    const tt_piece *pieces;
    size_t piece_count;
    tt_str tail; /* the text after the last piece */
} tt_format;

/* Reads no more than the first two lines of a format file. False if it is none. */
bool tt_format_identify(tt_str text, tt_str *name, uint64_t *id);

/* All memory is the arena's. TT_ERR_FORMAT means that the fields cannot be read. */
tt_status tt_format_parse(tt_arena *arena, tt_str text, uint8_t long_size, tt_format *format,
                          tt_error *err);

/* Any but a common field, or NULL. */
const tt_format_field *tt_format_find(const tt_format *format, tt_str name);

/* Its name without a leading "__", which is kept for the common columns: __probe_ip is probe_ip. */
tt_str tt_format_column(const tt_format_field *field);

/* Whether it is an address that the kernel prints as a symbol though the format says %lx. */
static inline bool tt_format_is_probe_address(const tt_format_field *field)
{
    return tt_str_starts(field->name, "__probe_");
}

#endif
