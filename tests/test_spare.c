/* Spare memory is lent once at a time, comes round again, and goes back to the system when idle. */
#include "base/alloc.h"
#include "base/spare.h"
#include "support/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    UNIT = TT_SPARE_UNIT,
    PAGE = TT_HUGE_PAGE,
};

static void what_is_returned_is_lent_again(void **state)
{
    (void)state;
    tt_spare_hold();
    char *all = tt_spare_borrow(TT_SPARE_BYTES);
    assert_non_null(all);
    assert_null(tt_spare_borrow(UNIT));

    char *const last_page = all + TT_SPARE_BYTES - PAGE;
    *last_page = 'x';
    tt_spare_return(all + UNIT, UNIT);
    tt_spare_return(last_page, PAGE);
    assert_null(tt_spare_borrow(PAGE + UNIT));
    assert_ptr_equal(tt_spare_borrow(PAGE), last_page);
    assert_ptr_equal(tt_spare_borrow(UNIT), all + UNIT);
    assert_int_equal(*last_page, 'x');
    tt_spare_return(all, TT_SPARE_BYTES);
    tt_spare_let_go();
}

/* A page that the system has taken back reads as zeroes. */
static void idle_pages_go_back_with_the_last_trace(void **state)
{
    (void)state;
    tt_trace *first = load_text(event_line("1.0", 0, "ev: n=1"));
    tt_trace *second = load_text(event_line("1.0", 0, "ev: n=2"));
    char *returned = tt_spare_borrow(PAGE + UNIT);
    char *kept = tt_spare_borrow(UNIT);
    *returned = *kept = 'x';
    tt_spare_return(returned, PAGE + UNIT);
    tt_trace_free(first);
    assert_int_equal(*returned, 'x');
    tt_trace_free(second);
    assert_int_equal(*returned, 0);
    assert_int_equal(*kept, 'x');
    tt_spare_return(kept, UNIT);
    assert_int_equal(*kept, 0);
}

typedef struct {
    uint64_t seed;
    char mark;
    size_t spoiled; /* units in which the mark did not last */
    size_t granted;
    atomic_bool may_stop;
} borrower;

static void *borrow_at_random(void *argument)
{
    enum {
        LOANS = 8,
        LEAST_TURNS = 2000
    };
    borrower *self = argument;
    char *starts[LOANS] = {0};
    size_t lens[LOANS] = {0};
    for (size_t turn = 0, out = 0; turn < LEAST_TURNS || !self->may_stop || out; turn++) {
        const size_t i = random_below(&self->seed, LOANS);
        if (starts[i]) {
            for (size_t at = 0; at < lens[i]; at += UNIT)
                self->spoiled += starts[i][at] != self->mark + (char)i;
            tt_spare_return(starts[i], lens[i]);
            starts[i] = NULL;
            out--;
        } else if (turn < LEAST_TURNS || !self->may_stop) {
            lens[i] = (1 + random_below(&self->seed, 40)) * UNIT;
            tt_spare_hold();
            starts[i] = tt_spare_borrow(lens[i]);
            tt_spare_let_go();
            for (size_t at = 0; starts[i] && at < lens[i]; at += UNIT)
                starts[i][at] = (char)(self->mark + (char)i);
            out += starts[i] != NULL;
            self->granted += starts[i] != NULL;
        }
    }
    return NULL;
}

static void loans_of_two_threads_never_overlap(void **state)
{
    (void)state;
    borrower one = {.seed = 1, .mark = 'a', .may_stop = true};
    borrower other = {.seed = 2, .mark = 'A', .may_stop = true};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, borrow_at_random, &other), 0);
    borrow_at_random(&one);
    pthread_join(thread, NULL);
    assert_true(one.granted > 500 && other.granted > 500);
    assert_int_equal(one.spoiled + other.spoiled, 0);
}

static void a_child_can_borrow_whatever_other_threads_did(void **state)
{
    (void)state;
    borrower other = {.seed = 3, .mark = 'a'};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, borrow_at_random, &other), 0);
    int status = 0;
    for (int i = 0; i < 50 && status == 0; i++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60); /* ends a child that waits for the lock */
            tt_spare_hold();
            _exit(!tt_spare_borrow(UNIT));
        }
        if (waitpid(child, &status, 0) != child)
            status = -1;
    }
    other.may_stop = true;
    pthread_join(thread, NULL);
    assert_int_equal(status, 0);
    assert_int_equal(other.spoiled, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_returned_is_lent_again),
        cmocka_unit_test(idle_pages_go_back_with_the_last_trace),
        cmocka_unit_test(loans_of_two_threads_never_overlap),
        cmocka_unit_test(a_child_can_borrow_whatever_other_threads_did),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
