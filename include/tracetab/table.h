/**
 * Reading a table. A table belongs to its trace and never changes, so any number of threads may
 * read it. Row and column numbers must be in range.
 */
#ifndef TRACETAB_TABLE_H
#define TRACETAB_TABLE_H

#include <tracetab/base.h>

typedef struct tt_table tt_table;

/** A column's type: the narrowest that holds all of its cells. */
typedef enum {
    TT_TYPE_INT,  /**< int64_t */
    TT_TYPE_UINT, /**< uint64_t */
    TT_TYPE_REAL, /**< double */
    TT_TYPE_TEXT,
} tt_type;

/** How one cell was printed in the trace. */
typedef enum {
    TT_NULL,
    TT_INT,     /**< In `i`. */
    TT_UINT,    /**< In `u`; above INT64_MAX. */
    TT_HEX,     /**< In `u`; printed with `0x` and at least `len` digits. */
    TT_REAL,    /**< In `real`. */
    TT_DECIMAL, /**< In `text` and `len`, such as "1.50". */
    TT_TEXT,    /**< In `text` and `len`; any bytes, with no terminator. */
} tt_kind;

/** One cell. Its text lives as long as the trace. */
typedef struct {
    union {
        int64_t i;
        uint64_t u;
        double real;
        const char *text;
    };
    uint32_t len;
    uint8_t kind;    /**< A tt_kind. */
    bool upper_case; /**< For TT_HEX. */
} tt_value;

/** Room for any number as text. */
typedef struct {
    char bytes[64];
} tt_number_text;

/** @return false if the value is null, is no integer, or does not fit. */
TT_API bool tt_value_int(tt_value value, int64_t *out);

/** @return false if the value is null, is no integer, or is negative. */
TT_API bool tt_value_uint(tt_value value, uint64_t *out);

/** @return false if the value is null or text. */
TT_API bool tt_value_real(tt_value value, double *out);

/**
 * Any value as text, with no terminator. A number is printed into @p scratch.
 *
 * @return NULL for a null value.
 */
TT_API const char *tt_value_text(tt_value value, tt_number_text *scratch, size_t *len);

TT_API const char *tt_table_name(const tt_table *table);
TT_API size_t tt_table_rows(const tt_table *table);
TT_API size_t tt_table_columns(const tt_table *table);

/** How many rows have a payload that could not be split, and so stands whole in `string`. */
TT_API size_t tt_table_unsplit_rows(const tt_table *table);

TT_API const char *tt_table_column_name(const tt_table *table, size_t column);
TT_API tt_type tt_table_column_type(const tt_table *table, size_t column);

/** @return TT_OK, or TT_ERR_NOT_FOUND with near names in the message. */
TT_API tt_status tt_table_find_column(const tt_table *table, const char *name, size_t *column,
                                      tt_error *err);

TT_API tt_value tt_table_cell(const tt_table *table, size_t row, size_t column);

/** The cell of the column with this name, or a null if there is no such column. */
TT_API tt_value tt_table_named_cell(const tt_table *table, size_t row, const char *name);

/**
 * Read a chunk of one column: up to @p capacity cells from row @p first on.
 *
 * @return How many cells were read; 0 past the last row.
 */
TT_API size_t tt_table_read(const tt_table *table, size_t column, size_t first, tt_value *cells,
                            size_t capacity);

/**
 * The same into an array of integers, which is far quicker. A cell that is null or no integer
 * gives 0. A column of TT_TYPE_UINT gives its bits.
 *
 * @param valid  Tells for each cell whether it is an integer; may be NULL.
 */
TT_API size_t tt_table_read_ints(const tt_table *table, size_t column, size_t first,
                                 int64_t *numbers, bool *valid, size_t capacity);

/** The same into an array of doubles. A cell that is null or text gives NaN. */
TT_API size_t tt_table_read_reals(const tt_table *table, size_t column, size_t first, double *reals,
                                  size_t capacity);

#endif
