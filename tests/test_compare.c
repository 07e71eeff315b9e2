/* Comparing two sets of runs. */
#include "gate/permutation.h"
#include "support/script.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tracetab/compare.h>

enum {
    SIDE = 5,
};

static const tt_allocator c_library = {0};

/* t5 waits and then runs for so many microseconds of each millisecond. */
static char *run_text(int wait_us, int work_us, int milliseconds)
{
    blob steps = {0};
    for (int ms = 0; ms < milliseconds; ms++)
        append(&steps, "%d000000 0 wake 5; %d%03d000 0 run 0 5; %d%03d000 0 run 5 0;", ms, ms,
               wait_us, ms, wait_us + work_us);
    return scripted(formatted("%s %d000000 0 tick: n=1", steps.data, milliseconds));
}

static void write_folder(const char *name, size_t runs, int wait_us, int work_us, int milliseconds)
{
    assert_int_equal(mkdir(name, 0700), 0);
    for (size_t i = 0; i < runs; i++)
        write_text(formatted("%s/%zu.txt", name, i),
                   run_text(wait_us + (int)i, work_us + (int)i, milliseconds));
}

static int write_folders(void **state)
{
    (void)state;
    write_folder("old", SIDE, 100, 400, 30);
    write_folder("late", SIDE, 200, 400, 30);
    write_folder("starved", SIDE, 700, 50, 30);
    write_folder("longer", SIDE, 100, 400, 90);
    write_folder("few", 1, 200, 400, 30);
    write_folder("lossy", SIDE, 100, 400, 30);
    write_folder("other", SIDE, 100, 400, 30);
    write_folder("none", 0, 0, 0, 0);
    write_text("old/.hidden", "no trace");
    write_text("lossy/2.txt", formatted("%sCPU:0 [LOST 9 EVENTS]\n", run_text(100, 400, 30)));
    write_text("other/2.txt", scripted("1 0 tick: n=1; 30000000 0 tick: n=2"));
    return 0;
}

static double t_statistic(const double *values, unsigned side, size_t count)
{
    double sums[2] = {0};
    double sizes[2] = {0};
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        sums[side >> i & 1] += values[i];
        sizes[side >> i & 1]++;
    }
    for (size_t i = 0; i < count; i++)
        squares += pow(values[i] - sums[side >> i & 1] / sizes[side >> i & 1], 2);
    return fabs(sums[0] / sizes[0] - sums[1] / sizes[1]) /
           sqrt(squares / ((double)count - 2) * (1 / sizes[0] + 1 / sizes[1]));
}

static void p_is_the_share_of_deals_with_a_larger_statistic(void **state)
{
    enum {
        METRICS = 4,
        COUNT = 9
    };
    (void)state;
    uint64_t seed = 1;
    for (unsigned old_count = 2; old_count < COUNT - 1; old_count++) {
        double values[METRICS][COUNT];
        tt_permutation_test test;
        assert_true(tt_permutation_start(&test, &c_library, old_count, COUNT - old_count));
        for (size_t m = 0; m < METRICS; m++) {
            for (size_t i = 0; i < COUNT; i++)
                values[m][i] = (double)random_below(&seed, 1000) + (i < old_count || m ? 0 : 700);
            tt_permutation_add(&test, values[m], 1e-30);
        }
        tt_permutation_close(&test);
        const double real = t_statistic(values[0], (1U << old_count) - 1, COUNT);
        double deals = 0;
        double larger = 0;
        for (unsigned side = 0; side < 1U << COUNT; side++) {
            if (__builtin_popcount(side) != (int)old_count)
                continue;
            double largest = 0;
            for (size_t m = 0; m < METRICS; m++)
                largest = fmax(largest, t_statistic(values[m], side, COUNT));
            deals++;
            larger += largest >= real - 1e-9;
        }
        assert_true(tt_permutation_p(&test, real) == larger / deals);
        tt_permutation_free(&test);
    }
}

static void many_runs_take_a_sample_of_the_deals(void **state)
{
    (void)state;
    double values[40];
    for (size_t i = 0; i < 40; i++)
        values[i] = (double)i;
    tt_permutation_test test;
    assert_true(tt_permutation_start(&test, &c_library, 20, 20));
    const double error = tt_permutation_add(&test, values, 1e-30);
    tt_permutation_close(&test);
    assert_true(tt_permutation_p(&test, 20 / error) == 1e-4);
    assert_true(fabs(tt_permutation_critical(&test) - 2.024) < 0.08); /* Student's t for 38 */
    tt_permutation_free(&test);
}

static void the_command_tells_what_changed(void **state)
{
    static const struct {
        const char *arguments;
        int status;
        const char *printed;
        const char *junit;
    } cases[] = {
        {"old old", 0, "PASSED: 0 worse and 0 better", "failures=\"0\" errors=\"0\""},
        {"old late", 1, "102 us    202 us      +98%",
         "<failure message=\"worse: from 102 us to 202 us"},
        {"late old", 0, "Better", "better: from 202 us to 102 us"},
        {"old late --csv", 1, "\nsched_latency.p50,t5,ns,102000,202000,100000,0.0079,worse,",
         "<failure"},
        {"old late --markdown --all", 1, "| `sched_latency.p50[t5]` | 102 us | 202 us | +98% |",
         "<failure"},
        {"old starved", 1, "and 0 better", "same: from 12.1 ms to 1.56 ms"},
        {"old longer", 0, "200% longer", "failures=\"0\""},
#if TT_WITH_SQL
        {"old late --csv --rules own", 1, "\nslowest,t5,ns,102000,202000,",
         "name=\"slowest[t5]\"><failure"},
#endif
        {"old few", 2, "too few runs", "errors=\"1\""},
        {"old lossy", 2, "lossy/2.txt: the trace lost 9 events", "errors=\"1\""},
        {"old lossy --allow-lost", 0, "PASSED", "errors=\"0\""},
        {"old lossy --allow-lost --strict", 2, "lossy/2.txt: it was refused", "errors=\"1\""},
        {"old other", 2, "other/2.txt: it lacks events that other runs have", "errors=\"1\""},
        {"old none", 2, "none: the folder has no traces", "errors=\"1\""},
        {"old absent", 2, "absent", "errors=\"1\""},
    };
    (void)state;
    write_text("own",
               "metric slowest ns = select name, max(latency_ns) from sched_latency group by 1\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const command_result result =
            run("tracetab compare %s -j3 --junit out.xml", cases[i].arguments);
        if (result.status != cases[i].status)
            fail_msg("%s: %d\n%s%s", cases[i].arguments, result.status, result.out, result.err);
        assert_contains(formatted("%s%s", result.out, result.err), cases[i].printed);
        assert_contains(read_file("out.xml").data, cases[i].junit);
    }
}

static void a_name_stays_text_in_markdown(void **state)
{
    (void)state;
    if (!TT_WITH_SQL)
        skip();
    write_text("odd",
               "metric odd = select '`|@all<b>' || char(27), max(latency_ns) from sched_latency\n");
    assert_contains(run("tracetab compare old late --markdown --all --rules odd").out,
                    "| `odd[\\x60\\|@all<b>\\x1b]` |");
}

static void the_page_shows_the_runs(void **state)
{
    (void)state;
    assert_int_equal(run("tracetab compare old late --html page.html").status,
                     TT_WITH_REPORT ? 1 : 2);
    if (TT_WITH_REPORT)
        assert_contains(read_file("page.html").data, "sched_latency.p50[t5]");
}

static void each_run_has_its_rows(void **state)
{
    (void)state;
    const command_result result = run("tracetab metrics --each old few/0.txt");
    assert_contains(result.out,
                    "trace,metric,key,value,unit\nold/0.txt,trace.duration,,30000000,ns\n");
    assert_contains(
        result.out,
        "\nold/4.txt,sched_latency.p50,t5,104000,ns\nfew/0.txt,sched_latency.p50,t5,200000,ns\n");
    assert_string_equal(run("tracetab metrics -j1 old").out,
                        run("tracetab metrics -j4 old/*.txt").out);
}

static bool discard(void *user, const void *data, size_t len)
{
    (void)user;
    (void)data;
    return len > 0;
}

/* Passes each call on to another allocator, if it has one. */
static void *forward(void *user, void *block, size_t size)
{
    const tt_allocator *other = user;
    if (other->resize)
        return other->resize(other->user, block, size);
    if (size)
        return realloc(block, size);
    free(block);
    return NULL;
}

typedef struct {
    tt_allocator current;
    tt_metrics *runs[2];
} measured;

static tt_status compare_everything(const tt_options *options, void *user)
{
    measured *all = user;
    const tt_metrics *old_runs[] = {all->runs[0], all->runs[0], all->runs[0], all->runs[0]};
    const tt_metrics *new_runs[] = {all->runs[1], all->runs[1], all->runs[1], all->runs[1]};
    tt_comparison *comparison = NULL;
    const tt_table *table = NULL;
    all->current = options->allocator;
    tt_status status = tt_compare(old_runs, 4, new_runs, 4, NULL, &comparison, NULL);
    if (status == TT_OK) {
        assert_int_equal(comparison->result, TT_VERDICT_FAILED);
        assert_string_equal(comparison->new_names[3], "late/0.txt");
        assert_true(comparison->changes->new_values[3] == 200000);
        status = tt_comparison_table(comparison, &table, NULL);
    }
    if (status == TT_OK)
        status = tt_comparison_write_to(comparison, TT_COMPARISON_JUNIT, true, &(tt_sink){discard},
                                        NULL);
    tt_comparison_free(comparison);
    all->current = c_library;
    return status;
}

static void each_allocation_may_fail(void **state)
{
    static const char *const paths[] = {"old/0.txt", "late/0.txt"};
    (void)state;
    measured all = {0};
    const tt_options load = {sizeof load, {forward, &all.current}};
    const tt_measure_options options = {sizeof options, &load};
    tt_error err;
    assert_ok(tt_measure_files(paths, 2, &options, all.runs, &err), &err);
    fail_each_allocation(compare_everything, &all);
    tt_metrics_free(all.runs[0]);
    tt_metrics_free(all.runs[1]);
}

static void a_null_gets_a_status(void **state)
{
    (void)state;
    tt_comparison *comparison = &(tt_comparison){0};
    tt_verdict *verdict = &(tt_verdict){0};
    tt_metrics *metrics = NULL;
    const tt_table *table = NULL;
    tt_metric metric;
    const tt_status statuses[] = {
        tt_compare(NULL, 1, NULL, 1, NULL, &comparison, NULL),
        tt_comparison_table(NULL, &table, NULL),
        tt_comparison_write(NULL, TT_COMPARISON_TEXT, false, "out", NULL),
        tt_measure_files((const char *[]){NULL}, 1, NULL, &metrics, NULL),
        tt_metrics_measure(NULL, &metrics, NULL),
        tt_metrics_combine((const tt_metrics *[]){NULL}, 1, &metrics, NULL),
        tt_metrics_find(NULL, "cpu.busy", "", &metric, NULL),
        tt_metrics_table(NULL, &table, NULL),
        tt_metrics_table_each(NULL, 1, &table, NULL),
        tt_gate_new(NULL, NULL, NULL),
        tt_gate_load_baseline(NULL, "in", NULL),
        tt_gate_add_rules(NULL, NULL, NULL),
        tt_gate_prepare(NULL, NULL, NULL),
        tt_gate_check(NULL, NULL, &verdict, NULL),
        tt_gate_write_junit(NULL, NULL, "suite", "out", NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        assert_int_equal(statuses[i], TT_ERR_ARGUMENT);
    assert_null(comparison);
    assert_null(verdict);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(p_is_the_share_of_deals_with_a_larger_statistic),
        cmocka_unit_test(many_runs_take_a_sample_of_the_deals),
        cmocka_unit_test(the_command_tells_what_changed),
        cmocka_unit_test(a_name_stays_text_in_markdown),
        cmocka_unit_test(the_page_shows_the_runs),
        cmocka_unit_test(each_run_has_its_rows),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_null_gets_a_status),
    };
    return cmocka_run_group_tests(tests, write_folders, NULL);
}
