/* Items cross a relay in order, and a failure on either side comes back to the caller. */
#include "base/error.h"
#include "base/relay.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Its size does not divide a batch's. */
typedef struct {
    size_t number;
    size_t padding[2];
} item;

enum {
    PER_BATCH = TT_RELAY_BATCH_BYTES / sizeof(item),
    PER_ROUND = PER_BATCH * TT_RELAY_BATCHES,
};

typedef struct {
    size_t taken;
    size_t fails_at;
    size_t faults; /* items out of order, and calls after a failure */
    bool has_failed;
} taker;

static tt_status take(void *user, const void *items, size_t count, tt_error *err)
{
    taker *seen = user;
    seen->faults += seen->has_failed;
    for (size_t i = 0; i < count; i++) {
        if (seen->taken == seen->fails_at) {
            seen->has_failed = true;
            return tt_fail(err, TT_ERR_LIMIT, "enough");
        }
        seen->faults += ((const item *)items)[i].number != seen->taken++;
    }
    return TT_OK;
}

/* ending is the first stage's own status. */
static tt_status send_items(taker *seen, size_t threads, size_t count, tt_status ending,
                            tt_error *err)
{
    const tt_allocator alloc = {0};
    tt_relay relay = {&alloc, threads, sizeof(item), take, seen};
    tt_status status = TT_OK;
    for (size_t i = 0; i < count && status == TT_OK; i++)
        status = tt_relay_put(&relay, &(item){i}, sizeof(item), err);
    return tt_relay_finish(&relay, status == TT_OK ? ending : status, err);
}

static const size_t counts[] = {0, 1, PER_BATCH, PER_BATCH + 1, PER_ROUND, 3 * PER_ROUND + 7};

static void every_item_arrives_in_order(void **state)
{
    (void)state;
    for (size_t threads = 1; threads <= 2; threads++) {
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            taker seen = {.fails_at = SIZE_MAX};
            assert_int_equal(send_items(&seen, threads, counts[i], TT_OK, NULL), TT_OK);
            assert_int_equal(seen.taken, counts[i]);
            assert_int_equal(seen.faults, 0);
        }
    }
}

static void a_failure_of_the_second_stage_comes_back(void **state)
{
    (void)state;
    for (size_t threads = 1; threads <= 2; threads++) {
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            taker seen = {.fails_at = counts[i]};
            tt_error err = {0};
            assert_int_equal(send_items(&seen, threads, 3 * PER_ROUND + 8, TT_OK, &err),
                             TT_ERR_LIMIT);
            assert_string_equal(err.message, "enough");
            assert_int_equal(seen.taken, counts[i]);
            assert_int_equal(seen.faults, 0);
        }
    }
}

static void a_failure_of_the_first_stage_ends_the_second(void **state)
{
    (void)state;
    for (size_t threads = 1; threads <= 2; threads++) {
        taker seen = {.fails_at = SIZE_MAX};
        assert_int_equal(send_items(&seen, threads, PER_ROUND + 1, TT_STOPPED, NULL), TT_STOPPED);
        assert_int_equal(seen.taken, PER_ROUND);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_arrives_in_order),
        cmocka_unit_test(a_failure_of_the_second_stage_comes_back),
        cmocka_unit_test(a_failure_of_the_first_stage_ends_the_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
