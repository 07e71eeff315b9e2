/* The aggregates percentile(), median() and stddev(). All leave out nulls. */
#include "sql/cells.h"
#include "sql/functions.h"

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
    sample *self = sqlite3_aggregate_context(context, sizeof *self);
    if (!self) {
        sqlite3_result_error_nomem(context);
        return;
    }
    const tt_value value = number_in(arguments[0]);
    const char *mistake = argc > 1 ? take_percent(self, number_in(arguments[1])) : NULL;
    if (value.kind == TT_TEXT)
        mistake = argc > 1 ? "percentile() was given text that is no number"
                           : "median() was given text that is no number";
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

/* NULL if the group has no values. */
static sample *sorted_sample(sqlite3_context *context)
{
    sample *self = sqlite3_aggregate_context(context, 0);
    if (!self || self->values.count == 0)
        return NULL;
    tt_vector_sort(&self->values, sizeof(tt_value), compare_values);
    return self;
}

static void give_percentile(sqlite3_context *context)
{
    sample *self = sorted_sample(context);
    if (!self)
        return;
    const tt_value *values = self->values.items;
    tt_sql_give(context, values[nearest_rank(self->percent, self->values.count) - 1]);
    tt_vector_free(&self->values, sqlite3_user_data(context));
}

/* An integer if it is one, since a double would round a timestamp. */
static tt_value halfway(tt_value low, tt_value high)
{
    if (low.kind == TT_INT && high.kind == TT_INT && (high.u - low.u) % 2 == 0)
        return tt_int(low.i + (int64_t)((high.u - low.u) / 2));
    double reals[2] = {0};
    (void)tt_value_real(low, &reals[0]);
    (void)tt_value_real(high, &reals[1]);
    return tt_real(reals[0] / 2 + reals[1] / 2);
}

static void give_median(sqlite3_context *context)
{
    sample *self = sorted_sample(context);
    if (!self)
        return;
    const tt_value *values = self->values.items;
    const size_t count = self->values.count;
    tt_sql_give(context, halfway(values[(count - 1) / 2], values[count / 2]));
    tt_vector_free(&self->values, sqlite3_user_data(context));
}

/* Welford's sums, over distances from the first value so that large timestamps keep their digits.
 */
typedef struct {
    tt_value first;
    double count;
    double mean;
    double squares;
} spread;

static double distance(tt_value from, tt_value to)
{
    int64_t exact = 0;
    if (from.kind == TT_INT && to.kind == TT_INT && !__builtin_sub_overflow(to.i, from.i, &exact))
        return (double)exact;
    double reals[2] = {0};
    (void)tt_value_real(from, &reals[0]);
    (void)tt_value_real(to, &reals[1]);
    return reals[1] - reals[0];
}

static void add_to_spread(sqlite3_context *context, int argc, sqlite3_value **arguments)
{
    (void)argc;
    spread *self = sqlite3_aggregate_context(context, sizeof *self);
    const tt_value value = number_in(arguments[0]);
    if (!self) {
        sqlite3_result_error_nomem(context);
    } else if (value.kind == TT_TEXT) {
        sqlite3_result_error(context, "stddev() was given text that is no number", -1);
    } else if (value.kind != TT_NULL) {
        if (self->count++ == 0)
            self->first = value;
        const double number = distance(self->first, value);
        const double step = number - self->mean;
        self->mean += step / self->count;
        self->squares += step * (number - self->mean);
    }
}

static void give_stddev(sqlite3_context *context)
{
    const spread *self = sqlite3_aggregate_context(context, 0);
    if (self && self->count > 1)
        sqlite3_result_double(context, sqrt(self->squares / (self->count - 1)));
}

int tt_sql_add_statistics(sqlite3 *db, const tt_allocator *alloc)
{
    static const struct {
        const char *name;
        int arguments;
        void (*add)(sqlite3_context *, int, sqlite3_value **);
        void (*give)(sqlite3_context *);
    } aggregates[] = {
        {"percentile", 2, add_value, give_percentile},
        {"median", 1, add_value, give_median},
        {"stddev", 1, add_to_spread, give_stddev},
    };
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < sizeof aggregates / sizeof *aggregates; i++)
        code = sqlite3_create_function(db, aggregates[i].name, aggregates[i].arguments,
                                       SQLITE_UTF8 | SQLITE_DETERMINISTIC, (void *)alloc, NULL,
                                       aggregates[i].add, aggregates[i].give);
    return code;
}
