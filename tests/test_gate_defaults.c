/*
 * How often the defaults raise a false alarm, and how often they catch a planted fault.
 * `test_gate_defaults ROUNDS MILLISECONDS` measures that on more captures, and prints it.
 */
#include "support/board.h"

#include <stdio.h>
#include <stdlib.h>
#include <tracetab/gate.h>

enum {
    MOST_CAPTURES = 5,
    BASELINES = 3,
    GOOD_PER_ROUND = 8,
};

static const size_t captures_in_baseline[BASELINES] = {1, 3, MOST_CAPTURES};
static const char *const fault_names[FAULT_KINDS] = {
    "none",        "slow wakeups",   "late audio",   "hiccups",   "stall",
    "slow frames", "high frequency", "shallow idle", "slow irqs", "hot",
};

static unsigned rounds = 3;
static unsigned milliseconds = 2000;
static bool verbose;

static void make_gates(uint64_t *seed, tt_gate *gates[BASELINES])
{
    static const char path[] = "simulated-baseline.csv";
    tt_error err;
    tt_metrics *captures[MOST_CAPTURES];
    for (size_t i = 0; i < MOST_CAPTURES; i++) {
        tt_trace *trace = load_board(++*seed, milliseconds, FAULT_NONE, NULL);
        assert_ok(tt_metrics_measure(trace, &captures[i], &err), &err);
        tt_trace_free(trace);
    }
    for (size_t i = 0; i < BASELINES; i++) {
        tt_metrics *combined = NULL;
        const tt_table *table = NULL;
        assert_ok(tt_metrics_combine((const tt_metrics *const *)captures, captures_in_baseline[i],
                                     &combined, &err),
                  &err);
        assert_ok(tt_metrics_table(combined, &table, &err), &err);
        write_text(path, table_csv(table, NULL));
        tt_metrics_free(combined);
        assert_ok(tt_gate_new(NULL, &gates[i], &err), &err);
        assert_ok(tt_gate_load_baseline(gates[i], path, &err), &err);
        assert_int_equal(remove(path), 0);
    }
    for (size_t i = 0; i < MOST_CAPTURES; i++)
        tt_metrics_free(captures[i]);
}

static void judge(tt_gate *const gates[BASELINES], uint64_t seed, board_fault fault,
                  unsigned failures[BASELINES])
{
    tt_trace *trace = load_board(seed, milliseconds, fault, NULL);
    for (size_t i = 0; i < BASELINES; i++) {
        tt_error err;
        tt_verdict *verdict = NULL;
        assert_ok(tt_gate_check(gates[i], trace, &verdict, &err), &err);
        assert_null(verdict->trouble);
        failures[i] += verdict->result == TT_VERDICT_FAILED;
        const tt_finding *worst = verdict->findings;
        if (verbose && fault == FAULT_NONE && verdict->result == TT_VERDICT_FAILED)
            printf("false alarm against %zu: %s %g, limit %g, was %g\n", captures_in_baseline[i],
                   worst->label, worst->metric.value, worst->limit, worst->expected);
        tt_verdict_free(verdict);
    }
    tt_trace_free(trace);
}

static void repeats_pass_and_faults_fail(void **state)
{
    (void)state;
    unsigned failures[FAULT_KINDS][BASELINES] = {{0}};
    uint64_t seed = 0;
    for (unsigned round = 0; round < rounds; round++) {
        tt_gate *gates[BASELINES];
        make_gates(&seed, gates);
        for (board_fault fault = 0; fault < FAULT_KINDS; fault++)
            for (unsigned i = 0; i < (fault == FAULT_NONE ? GOOD_PER_ROUND : 1); i++)
                judge(gates, ++seed, fault, failures[fault]);
        for (size_t i = 0; i < BASELINES; i++)
            tt_gate_free(gates[i]);
    }

    unsigned false_alarms = 0;
    unsigned caught = 0;
    for (board_fault fault = 0; fault < FAULT_KINDS; fault++) {
        const unsigned *own = failures[fault];
        printf("%-15s failed %4u, %4u and %4u of %4u against 1, 3 and 5 captures\n",
               fault_names[fault], own[0], own[1], own[2],
               rounds * (fault == FAULT_NONE ? GOOD_PER_ROUND : 1));
        *(fault == FAULT_NONE ? &false_alarms : &caught) += own[0] + own[1] + own[2];
    }
    assert_true(100 * false_alarms <= 2 * rounds * BASELINES * GOOD_PER_ROUND);
    assert_true(100 * caught >= 95 * rounds * BASELINES * (FAULT_KINDS - 1));
}

int main(int argc, char **argv)
{
    verbose = argc == 3;
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (verbose) {
        rounds = (unsigned)strtoul(argv[1], NULL, 10);
        milliseconds = (unsigned)strtoul(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(repeats_pass_and_faults_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
