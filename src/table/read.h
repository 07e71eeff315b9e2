/*
 * Reading a table's chunks. A row chunk has the parts below as its columns, and the other cells are
 * gathered from dictionaries by key. Rows count from the table's first, whatever the window.
 */
#ifndef TT_TABLE_READ_H
#define TT_TABLE_READ_H

#include "table/batch.h"
#include "table/gather.h"

/* A derived table has only the first. */
typedef enum {
    TT_ROW_RECORD,
    TT_ROW_CONTEXT,
    TT_ROW_TS,
    TT_ROW_LINE,
    TT_ROW_STEPS, /* how many doubles Time lies above the timestamp, to keep it rising */
    TT_ROW_CPU,
    TT_ROW_PARTS,
} tt_row_part;

static inline size_t tt_read_step(size_t rows_left)
{
    return rows_left < TT_READ_ROWS ? rows_left : TT_READ_ROWS;
}

int64_t tt_row_part_at(const tt_table *table, tt_row_part part, size_t row);
void tt_read_row_part(const tt_table *table, tt_row_part part, size_t first, size_t count,
                      int64_t *numbers);

/* Some rows, with the keys that their columns share. Start with tt_stripe_start(). */
typedef struct {
    const tt_table *table;
    size_t first;
    size_t count; /* up to TT_READ_ROWS */
    /* These are by tt_row_part, and are filled on first use. */
    bool has_gather[2];
    int64_t keys[2][TT_READ_ROWS];
    tt_gather gathers[2];
} tt_stripe;

static inline void tt_stripe_start(tt_stripe *stripe, const tt_table *table, size_t first,
                                   size_t count)
{
    stripe->table = table;
    stripe->first = first;
    stripe->count = count;
    stripe->has_gather[TT_ROW_RECORD] = stripe->has_gather[TT_ROW_CONTEXT] = false;
}

void tt_stripe_read_cells(tt_stripe *stripe, const tt_column *column, tt_value *cells);

/* As tt_gather_indexed(), for a context's column or a field. */
size_t tt_stripe_read_indexed(tt_stripe *stripe, const tt_column *column, uint16_t *indexes,
                              tt_value *cells);

/* Gives NaN for a cell that is no number. */
void tt_stripe_read_reals(tt_stripe *stripe, const tt_column *column, double *reals);

/* Gives each integer's bits, and 0 for any other cell. valid may be NULL. */
void tt_stripe_read_bits(tt_stripe *stripe, const tt_column *column, int64_t *numbers, bool *valid);

/* A binding whose name has been looked up. */
typedef struct {
    const tt_column *column; /* NULL if the table lacks it */
    tt_read_as as;
} tt_bound_column;

tt_bound_column tt_bind(const tt_table *table, tt_binding binding);

static inline size_t tt_cell_size(tt_read_as as)
{
    return as == TT_AS_INT ? sizeof(int64_t) : sizeof(tt_value);
}

/* Reads the column into room, and returns the room that follows it. */
char *tt_stripe_read_bound(tt_stripe *stripe, tt_bound_column bound, char *room, tt_array *array);

#endif
