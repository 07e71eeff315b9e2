/*
 * How often the defaults raise a false alarm, and how often they catch a fault. With arguments it
 * measures that on other runs, and prints it:
 *
 *   test_gate_defaults runs ROUNDS FILE...   files named KIND-*, of which good-* have no fault
 *   test_gate_defaults parts FILE...         each trace's equal parts against one another
 *   test_gate_defaults simulated ROUNDS
 */
#include "analysis/model/events.h"
#include "support/board.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracetab/compare.h>
#include <unistd.h>

enum {
    MOST_RUNS = 256,
    MOST_KINDS = 16,
    MOST_PARTS = 4,
    SIDE = 5, /* runs in a baseline, or on one side of a comparison */
};

/* The runs with one fault, or with none. */
typedef struct {
    const char *name;
    tt_metrics *runs[MOST_RUNS];
    size_t count;
} kind;

typedef struct {
    unsigned failed;
    unsigned tried;
} rate;

static bool verbose;

static tt_metrics *measure_and_free(tt_trace *trace)
{
    tt_metrics *metrics = NULL;
    tt_error err;
    assert_ok(tt_metrics_measure(trace, &metrics, &err), &err);
    tt_trace_free(trace);
    return metrics;
}

static tt_gate *gate_from(tt_metrics *const *runs, size_t count)
{
    tt_error err;
    tt_metrics *combined = NULL;
    const tt_table *table = NULL;
    tt_gate *gate = NULL;
    char path[64];
    const int fd = capture_fd();
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fd);
    assert_ok(tt_metrics_combine((const tt_metrics *const *)runs, count, &combined, &err), &err);
    assert_ok(tt_metrics_table(combined, &table, &err), &err);
    assert_ok(tt_write_csv(table, NULL, fd, &err), &err);
    tt_metrics_free(combined);
    const tt_gate_options options = {sizeof options, .allow_lost = true};
    assert_ok(tt_gate_new(&options, &gate, &err), &err);
    assert_ok(tt_gate_load_baseline(gate, path, &err), &err);
    close(fd);
    return gate;
}

static void check(const tt_gate *gate, const tt_metrics *run, bool is_good, rate *so_far)
{
    tt_error err;
    tt_verdict *verdict = NULL;
    assert_ok(tt_gate_judge(gate, run, &verdict, &err), &err);
    so_far->tried++;
    so_far->failed += verdict->result == TT_VERDICT_FAILED;
    for (size_t i = 0; verbose && is_good && i < verdict->finding_count &&
                       verdict->findings[i].outcome <= TT_FINDING_MISSING;
         i++) {
        const tt_finding *f = &verdict->findings[i];
        (void)fprintf(stderr, "false alarm %zu: %s is %g, was %g, limit %g\n", i, f->label,
                      f->metric.value, f->expected, f->limit);
    }
    tt_verdict_free(verdict);
}

static void compare(tt_metrics *const *old_runs, size_t old_count, tt_metrics *const *new_runs,
                    bool is_good, rate *so_far)
{
    tt_error err;
    tt_comparison *comparison = NULL;
    assert_ok(tt_compare((const tt_metrics *const *)old_runs, old_count,
                         (const tt_metrics *const *)new_runs, SIDE, NULL, &comparison, &err),
              &err);
    assert_null(comparison->trouble);
    so_far->tried++;
    so_far->failed += comparison->result == TT_VERDICT_FAILED;
    const tt_change *worst = comparison->changes;
    if (verbose && is_good && comparison->result == TT_VERDICT_FAILED)
        (void)fprintf(stderr, "false alarm: %s is %g, was %g, p %g\n", worst->label,
                      worst->new_mean, worst->old_mean, worst->p);
    tt_comparison_free(comparison);
}

static void shuffle(kind *one, uint64_t *seed)
{
    for (size_t left = one->count; left > 1; left--) {
        const size_t other = random_below(seed, left);
        tt_metrics *last = one->runs[left - 1];
        one->runs[left - 1] = one->runs[other];
        one->runs[other] = last;
    }
}

/* Each round takes some good runs at random, and holds all the others against them. */
static void measure_rates(kind *kinds, size_t count, unsigned rounds, size_t taken, bool compares,
                          rate *rates)
{
    uint64_t seed = 1;
    for (unsigned round = 0; round < rounds; round++) {
        shuffle(kinds, &seed);
        tt_gate *gate = compares ? NULL : gate_from(kinds->runs, taken);
        for (size_t k = 0; k < count; k++) {
            const size_t first = k ? 0 : taken;
            if (compares)
                compare(kinds->runs, taken, kinds[k].runs + first, k == 0, &rates[k]);
            for (size_t i = first; !compares && i < kinds[k].count; i++)
                check(gate, kinds[k].runs[i], k == 0, &rates[k]);
        }
        tt_gate_free(gate);
    }
}

static void print_rates(kind *kinds, size_t count, unsigned rounds)
{
    static const size_t sizes[] = {1, 3, SIDE, SIDE, (size_t)2 * SIDE};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const bool compares = i >= 3;
        rate rates[MOST_KINDS] = {{0}};
        (void)fprintf(stderr, "against %zu\n", sizes[i]);
        measure_rates(kinds, count, rounds, sizes[i], compares, rates);
        printf("%% that fail %s against %zu:", compares ? "compare" : "check", sizes[i]);
        for (size_t k = 0; k < count; k++)
            printf(" %s %.1f", kinds[k].name, 100.0 * rates[k].failed / rates[k].tried);
        putchar('\n');
    }
}

static void free_kinds(kind *kinds, size_t count)
{
    for (size_t k = 0; k < count; k++)
        while (kinds[k].count)
            tt_metrics_free(kinds[k].runs[--kinds[k].count]);
}

/* Returns how many kinds there are. */
static size_t read_kinds(kind *kinds, char *const *paths, size_t count)
{
    size_t known = 1;
    kinds->name = "good";
    for (size_t i = 0; i < count; i++) {
        const char *file = basename(paths[i]);
        const char *name = formatted("%.*s", (int)strcspn(file, "-"), file);
        size_t k = 0;
        while (k < known && strcmp(kinds[k].name, name) != 0)
            k++;
        assert_true(k < MOST_KINDS && kinds[k].count < MOST_RUNS);
        known += k == known;
        kinds[k].name = name;
        kinds[k].runs[kinds[k].count++] = measure_and_free(load_path(paths[i]));
    }
    return known;
}

static size_t simulate_kinds(kind *kinds, size_t good, size_t faulty, unsigned milliseconds)
{
    static const struct {
        const char *name;
        board_fault fault;
    } faults[] = {
        {"good", FAULT_NONE},
        {"fast", FAULT_HIGH_FREQUENCY},
        {"hot", FAULT_HOT},
        {"stall", FAULT_STALL},
    };
    uint64_t seed = 0;
    size_t k = 0;
    for (; k < sizeof faults / sizeof *faults; k++) {
        kinds[k].name = faults[k].name;
        while (kinds[k].count < (k ? faulty : good))
            kinds[k].runs[kinds[k].count++] =
                measure_and_free(load_board(++seed, milliseconds, faults[k].fault, NULL));
    }
    return k;
}

static void check_parts(tt_trace *trace, size_t count, rate *so_far)
{
    tt_metrics *parts[MOST_PARTS];
    const tt_interval span = tt_trace_span(trace);
    const int64_t part_ns = tt_interval_length(span) / (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        const int64_t start_ns = span.start_ns + (int64_t)i * part_ns;
        tt_trace *part = NULL;
        tt_error err;
        assert_ok(tt_trace_window(trace, NULL,
                                  &(tt_window){true, true, start_ns, start_ns + part_ns}, &part,
                                  &err),
                  &err);
        parts[i] = measure_and_free(part);
    }
    for (size_t i = 0; i < count; i++) {
        tt_gate *gate = gate_from(&parts[i], 1);
        for (size_t other = 0; other < count; other++)
            if (other != i)
                check(gate, parts[other], true, so_far);
        tt_gate_free(gate);
    }
    for (size_t i = 0; i < count; i++)
        tt_metrics_free(parts[i]);
}

static void print_part_rates(char *const *paths, size_t count)
{
    rate all = {0};
    for (size_t i = 0; i < count; i++) {
        rate own = {0};
        (void)fprintf(stderr, "%s\n", paths[i]);
        tt_trace *trace = load_path(paths[i]);
        for (size_t parts = 2; parts <= MOST_PARTS; parts++)
            check_parts(trace, parts, &own);
        tt_trace_free(trace);
        printf("%u of %u fail: %s\n", own.failed, own.tried, paths[i]);
        all = (rate){all.failed + own.failed, all.tried + own.tried};
    }
    printf("%.1f%% of %u fail\n", 100.0 * all.failed / all.tried, all.tried);
}

static void assert_good_pass_and_others_fail(kind *kinds, size_t count)
{
    rate rates[MOST_KINDS] = {{0}};
    measure_rates(kinds, count, 6, SIDE, false, rates);
    for (size_t k = 0; k < count; k++)
        if (rates[k].failed != (k ? rates[k].tried : 0) || !rates[k].tried)
            fail_msg("%s: %u of %u fail", kinds[k].name, rates[k].failed, rates[k].tried);
    free_kinds(kinds, count);
}

static void real_runs_are_told_apart(void **state)
{
    (void)state;
    static kind kinds[MOST_KINDS];
    glob_t found;
    assert_int_equal(glob("testdata/captured/board/{.,old,new}/*.xz", GLOB_BRACE, NULL, &found), 0);
    assert_int_equal(read_kinds(kinds, found.gl_pathv, found.gl_pathc), 3);
    globfree(&found);
    assert_good_pass_and_others_fail(kinds, 3);
}

static void simulated_frequency_and_heat_are_caught(void **state)
{
    (void)state;
    static kind kinds[MOST_KINDS];
    assert_good_pass_and_others_fail(kinds, simulate_kinds(kinds, 8, 1, 2000));
}

int main(int argc, char **argv)
{
    static kind kinds[MOST_KINDS];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_runs_are_told_apart),
        cmocka_unit_test(simulated_frequency_and_heat_are_caught),
    };
    if (argc < 3)
        return cmocka_run_group_tests(tests, NULL, NULL);
    verbose = true;
    if (strcmp(argv[1], "parts") == 0) {
        print_part_rates(argv + 2, (size_t)argc - 2);
        return 0;
    }
    const size_t count = strcmp(argv[1], "runs") == 0
                             ? read_kinds(kinds, argv + 3, (size_t)argc - 3)
                             : simulate_kinds(kinds, 40, 10, 4000);
    print_rates(kinds, count, (unsigned)strtoul(argv[2], NULL, 10));
    free_kinds(kinds, count);
    return 0;
}
