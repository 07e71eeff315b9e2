#include "sql/percentile.h"

#include "sql/schema.h"

#include <math.h>

typedef struct {
    tt_vector values; /* tt_value */
    double percent;
    bool has_percent;
} sample;

/* Text that spells a number counts as one. */
static tt_value number_in(sqlite3_value *argument)
{
    (void)sqlite3_value_numeric_type(argument);
    return tt_sql_value(argument);
}

static const char *take_percent(sample *self, tt_value argument)
{
    double percent = 0;
    if (!tt_value_real(argument, &percent) || percent < 0 || percent > 100)
        return "the second argument of percentile() must be a number from 0 to 100";
    if (self->has_percent && percent != self->percent)
        return "the second argument of percentile() must be the same for every row";
    self->percent = percent;
    self->has_percent = true;
    return NULL;
}

static void add_value(sqlite3_context *context, int argc, sqlite3_value **arguments)
{
    (void)argc;
    sample *self = sqlite3_aggregate_context(context, sizeof *self);
    if (!self) {
        sqlite3_result_error_nomem(context);
        return;
    }
    const tt_value value = number_in(arguments[0]);
    const char *mistake = value.kind == TT_TEXT ? "percentile() was given text that is no number"
                                                : take_percent(self, number_in(arguments[1]));
    if (mistake) {
        sqlite3_result_error(context, mistake, -1);
    } else if (value.kind != TT_NULL) {
        tt_value *added = tt_vector_push(&self->values, sqlite3_user_data(context), sizeof *added);
        if (added)
            *added = value;
        else
            sqlite3_result_error_nomem(context);
    }
}

static int compare_values(const void *a, const void *b)
{
    return tt_sql_compare(*(const tt_value *)a, *(const tt_value *)b);
}

/* From 1. Whole millionths keep 99.9% of 1000 from rounding up to the last. */
static size_t nearest_rank(double percent, size_t count)
{
    const uint64_t whole = 100000000;
    const uint64_t rank = ((uint64_t)llround(percent * 1e6) * count + whole - 1) / whole;
    return rank ? rank : 1;
}

static void give_percentile(sqlite3_context *context)
{
    sample *self = sqlite3_aggregate_context(context, 0);
    if (!self || self->values.count == 0)
        return;
    tt_vector_sort(&self->values, sizeof(tt_value), compare_values);
    const tt_value *values = self->values.items;
    const tt_value found = values[nearest_rank(self->percent, self->values.count) - 1];
    if (found.kind == TT_INT)
        sqlite3_result_int64(context, found.i);
    else
        sqlite3_result_double(context, found.real);
    tt_vector_free(&self->values, sqlite3_user_data(context));
}

int tt_sql_add_percentile(sqlite3 *db, const tt_allocator *alloc)
{
    return sqlite3_create_function(db, "percentile", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                   (void *)alloc, NULL, add_value, give_percentile);
}
