/*
 * A permutation test on the largest t statistic (Westfall and Young's single-step maxT). If the two
 * sides are alike, any way to deal the runs between them is as likely as the real one. So each
 * metric is held against the largest statistic that any metric reaches in each deal.
 */
#ifndef TT_GATE_PERMUTATION_H
#define TT_GATE_PERMUTATION_H

#include "base/alloc.h"

/* The most false alarms that a comparison may raise. Four runs a side can just reach it. */
#define TT_SIGNIFICANCE 0.03

typedef struct {
    const tt_allocator *alloc;
    size_t old_count;
    size_t count;    /* of all runs, the old ones first */
    size_t deals;    /* all there are, or a seeded sample that includes the real one */
    uint32_t *dealt; /* for each deal, the runs on its smaller side */
    double *largest; /* for each deal; in rising order once the test is closed */
} tt_permutation_test;

/* False when out of memory. Either way, end with tt_permutation_free(). */
bool tt_permutation_start(tt_permutation_test *test, const tt_allocator *alloc, size_t old_count,
                          size_t new_count);
void tt_permutation_free(tt_permutation_test *test);

/*
 * Adds a metric with a value for each run, and returns the standard error of the change in its
 * mean. least_error is added in quadrature, so that a change of no account cannot be significant.
 */
double tt_permutation_add(tt_permutation_test *test, const double *values, double least_error);

/* After the last metric, and before the calls below. */
void tt_permutation_close(tt_permutation_test *test);

/* For a change of so many standard errors. */
double tt_permutation_p(const tt_permutation_test *test, double errors);

/* The margin, in standard errors, of intervals that hold together at 95%. */
double tt_permutation_critical(const tt_permutation_test *test);

/* Whether there are so few runs that no change could be significant. */
bool tt_permutation_is_too_small(const tt_permutation_test *test);

#endif
