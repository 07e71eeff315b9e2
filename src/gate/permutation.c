#include "gate/permutation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEALS = 10000
};

/* Sums in another order may differ in their last bits. */
static const double rounding = 1e-9;

static size_t smaller_side(const tt_permutation_test *test)
{
    const size_t new_count = test->count - test->old_count;
    return new_count < test->old_count ? new_count : test->old_count;
}

/* How many ways there are to choose, or more than MOST_DEALS. */
static size_t count_deals(size_t runs, size_t chosen)
{
    size_t ways = 1;
    for (size_t i = 1; i <= chosen && ways <= MOST_DEALS; i++)
        ways = ways * (runs - chosen + i) / i;
    return ways;
}

static void list_every_deal(tt_permutation_test *test, size_t side)
{
    uint32_t *deal = test->dealt;
    for (size_t i = 0; i < side; i++)
        deal[i] = (uint32_t)i;
    for (size_t made = 1; made < test->deals; made++) {
        deal = memcpy(deal + side, deal, side * sizeof *deal);
        size_t place = side - 1;
        while (deal[place] == test->count - side + place)
            place--;
        for (deal[place]++; place + 1 < side; place++)
            deal[place + 1] = deal[place] + 1;
    }
}

static uint32_t first_of_real_side(const tt_permutation_test *test)
{
    return smaller_side(test) == test->old_count ? 0 : (uint32_t)test->old_count;
}

static void draw_deals(tt_permutation_test *test, size_t side)
{
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < side; i++)
        test->dealt[i] = first_of_real_side(test) + (uint32_t)i;
    uint32_t *next = test->dealt + side;
    for (size_t deal = 1; deal < test->deals; deal++)
        for (size_t run = 0, wanted = side; wanted; run++)
            if ((size_t)nrand48(seed) % (test->count - run) < wanted) {
                *next++ = (uint32_t)run;
                wanted--;
            }
}

bool tt_permutation_start(tt_permutation_test *test, const tt_allocator *alloc, size_t old_count,
                          size_t new_count)
{
    *test = (tt_permutation_test){alloc, old_count, old_count + new_count};
    const size_t side = smaller_side(test);
    const size_t ways = count_deals(test->count, side);
    test->deals = ways < MOST_DEALS ? ways : MOST_DEALS;
    test->dealt = tt_alloc_zeroed(alloc, test->deals, side * sizeof *test->dealt);
    test->largest = tt_alloc_zeroed(alloc, test->deals, sizeof *test->largest);
    if (!test->dealt || !test->largest)
        return false;
    if (ways <= MOST_DEALS)
        list_every_deal(test, side);
    else
        draw_deals(test, side);
    return true;
}

void tt_permutation_free(tt_permutation_test *test)
{
    if (!test->alloc)
        return;
    tt_free(test->alloc, test->dealt);
    tt_free(test->alloc, test->largest);
}

/* What a deal's statistic needs besides the sum of one side's distances from the common mean. */
typedef struct {
    double squares;
    double spread; /* 1/n + 1/m */
    double freedom;
    double least_error;
} metric_terms;

static double squared_error(const metric_terms *terms, double side_sum)
{
    const double within = fmax(terms->squares - side_sum * side_sum * terms->spread, 0);
    return within / terms->freedom * terms->spread + terms->least_error * terms->least_error;
}

double tt_permutation_add(tt_permutation_test *test, const double *values, double least_error)
{
    const size_t side = smaller_side(test);
    double mean = 0;
    for (size_t i = 0; i < test->count; i++)
        mean += values[i] / (double)test->count;
    metric_terms terms = {0, 1 / (double)side + 1 / (double)(test->count - side),
                          fmax((double)test->count - 2, 1), least_error};
    double real_sum = 0;
    double farthest = 0;
    for (size_t i = 0; i < test->count; i++) {
        terms.squares += (values[i] - mean) * (values[i] - mean);
        real_sum += i < test->old_count ? values[i] - mean : 0;
        farthest = fmax(farthest, fabs(values[i] - mean));
    }
    /* No deal gives such a metric a statistic of even 1, and most metrics of small tasks are so. */
    const bool is_flat = 2 * farthest <= least_error;
    const uint32_t *runs = test->dealt;
    for (size_t deal = 0; !is_flat && deal < test->deals; deal++) {
        double sum = 0;
        for (size_t i = 0; i < side; i++)
            sum += values[*runs++] - mean;
        const double change = sum * terms.spread;
        const double squared = change * change / squared_error(&terms, sum);
        if (squared > test->largest[deal])
            test->largest[deal] = squared;
    }
    return sqrt(squared_error(&terms, real_sum));
}

static int rising(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

void tt_permutation_close(tt_permutation_test *test)
{
    for (size_t deal = 0; deal < test->deals; deal++)
        test->largest[deal] = fmax(sqrt(test->largest[deal]), 1);
    qsort(test->largest, test->deals, sizeof *test->largest, rising);
}

double tt_permutation_p(const tt_permutation_test *test, double errors)
{
    size_t below = 0;
    for (size_t high = test->deals - 1; below < high;) {
        const size_t middle = below + (high - below) / 2;
        if (test->largest[middle] < errors * (1 - rounding))
            below = middle + 1;
        else
            high = middle;
    }
    return (double)(test->deals - below) / (double)test->deals;
}

double tt_permutation_critical(const tt_permutation_test *test)
{
    return test->largest[test->deals - 1 - test->deals / 20];
}

bool tt_permutation_is_too_small(const tt_permutation_test *test)
{
    /* With equal sides, each deal has a mirror image with the same statistic. */
    const double ties = 2 * test->old_count == test->count ? 2 : 1;
    return smaller_side(test) < 2 || ties / (double)test->deals > TT_SIGNIFICANCE;
}
