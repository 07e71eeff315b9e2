/*
 * The model against a plain reference. A toy scheduler writes one event each nanosecond, and notes
 * in a grid what every thread and CPU is doing. The tables must paint the same grid.
 */
#include "analysis/model/play.h"
#include "support/script.h"

#include <stdlib.h>
#include <string.h>
#include <tracetab/latency.h>

enum {
    SEEDS = 40,
    CPUS = 3,
    TIDS = 8, /* 0 is the idle task */
    TICKS = 240,
    NONE = -9,
};

/* Besides these, NONE is a thread that has given no sign yet, or has exited. */
static const char *const state_names[] = {"running", "runnable", "preempted", "blocked",
                                          "sleeping"};

typedef struct {
    int state[TIDS];
    int queue[TIDS];
    int running[CPUS];
    int idle[CPUS];
} moment;

typedef struct {
    uint64_t random;
    moment now;
    bool dead[TIDS];
    moment truth[TICKS]; /* from each tick to the next */
    const char *steps[TICKS];
    int logged_on[TICKS];
} history;

static int below(history *run, int bound)
{
    return (int)random_below(&run->random, (uint64_t)bound);
}

static bool is_waiting(int state)
{
    return state == TT_RUNNABLE || state == TT_PREEMPTED;
}

static const char *switch_to(history *run, int cpu, int next)
{
    static const struct {
        const char *step;
        int state;
    } ways[] = {{"preempt", TT_PREEMPTED},
                {"preempt", TT_PREEMPTED},
                {"run", TT_SLEEPING},
                {"block", TT_BLOCKED},
                {"die", NONE}};
    moment *now = &run->now;
    const int prev = now->running[cpu];
    const int way = prev ? below(run, sizeof ways / sizeof *ways) : 0;
    now->state[prev] = ways[way].state;
    now->queue[prev] = cpu;
    run->dead[prev] = ways[way].state == NONE;
    now->state[next] = TT_RUNNING;
    now->running[cpu] = next;
    now->state[0] = NONE;
    return formatted("%s %d %d", ways[way].step, prev, next);
}

/* Does something with a thread on a CPU, and gives the step for it. */
static const char *act(history *run, int cpu, int tid)
{
    moment *now = &run->now;
    const int state = now->state[tid];
    const int target = below(run, CPUS);
    if (now->idle[cpu] != TT_AWAKE || (!now->running[cpu] && below(run, 3) == 0)) {
        now->idle[cpu] = now->idle[cpu] == TT_AWAKE ? below(run, 3) : TT_AWAKE;
        return formatted("idle %d", now->idle[cpu]);
    }
    if (state == TT_RUNNING)
        return now->running[cpu] ? switch_to(run, cpu, 0) : "tick: n=1";
    if (is_waiting(state) && now->queue[tid] != cpu)
        return "tick: n=1";
    if (is_waiting(state) && below(run, 4))
        return switch_to(run, cpu, tid);
    now->queue[tid] = target;
    if (state == TT_PREEMPTED || (state == TT_RUNNABLE && below(run, 2)))
        return formatted("move %d %d", tid, target);
    const char *event = run->dead[tid]         ? "sched_wakeup_new"
                        : state == TT_RUNNABLE ? "sched_wakeup"
                                               : "sched_waking";
    run->dead[tid] = false;
    now->state[tid] = TT_RUNNABLE;
    return formatted("%s: comm=t%d pid=%d prio=120 target_cpu=%03d", event, tid, tid, target);
}

static history *simulate(uint64_t seed)
{
    history *run = calloc(1, sizeof *run);
    assert_non_null(run);
    run->random = seed;
    for (int tid = 0; tid < TIDS; tid++)
        run->now.state[tid] = NONE;
    for (int cpu = 0; cpu < CPUS; cpu++) {
        const int tid = run->now.running[cpu] = below(run, 2) * (cpu + 1);
        run->now.state[tid] = tid ? TT_RUNNING : NONE;
        run->now.idle[cpu] = !tid && below(run, 2) ? 1 : TT_AWAKE;
    }
    for (int tick = 0; tick < TICKS; tick++) {
        const int cpu = run->logged_on[tick] = below(run, CPUS);
        const int writer = run->now.running[cpu];
        const char *step = act(run, cpu, 1 + below(run, TIDS - 1));
        run->steps[tick] = formatted("%d %d @t%d-%d %s;", tick, cpu, writer, writer, step);
        run->truth[tick] = run->now;
    }
    return run;
}

/* The lines of CPU 0 from lost_from up to lost_to give way to a notice. */
static tt_trace *load_history(const history *run, tt_options options, int lost_from, int lost_to)
{
    blob steps = {0};
    bool noticed = false;
    for (int tick = 0; tick < TICKS; tick++) {
        const bool lost = run->logged_on[tick] == 0 && tick >= lost_from && tick < lost_to;
        append(&steps, "%s", !lost ? run->steps[tick] : noticed ? "" : "0 0 lost;");
        noticed |= lost;
    }
    append(&steps, "%d 1 @t%d-%d tick: n=1", TICKS, run->now.running[1], run->now.running[1]);
    options.clusters = "0-2";
    return load_script(steps.data, &options);
}

typedef struct {
    int cells[TIDS][TICKS];
} grid;

static int number_of(const char *text)
{
    for (int state = 0; state <= TT_SLEEPING; state++)
        if (strcmp(text, state_names[state]) == 0)
            return state;
    return (int)strtol(text, NULL, 10);
}

/* Paints each row's value over its time in the lane of its key. No cell may be painted twice. */
static void paint(grid *onto, tt_trace *trace, const char *name, const char *key, const char *value,
                  const char *signal)
{
    const tt_table *table = table_of(trace, name);
    char *rows = table_csv(table, formatted("start_ns,dur_ns,%s,%s,name", key, value));
    for (char *row = NULL; (row = strsep(&rows, "\n")) && row[0];) {
        int cells[4];
        for (size_t i = 0; i < 4; i++)
            cells[i] = number_of(strsep(&row, ","));
        for (int tick = cells[0]; tick < cells[0] + cells[1] && (!signal || !strcmp(row, signal));
             tick++) {
            assert_int_equal(onto->cells[cells[2]][tick], NONE);
            onto->cells[cells[2]][tick] = cells[3];
        }
    }
}

typedef struct {
    grid states;
    grid slices;
    grid awake;
} picture;

static picture *blank_picture(void)
{
    picture *made = malloc(sizeof *made);
    assert_non_null(made);
    for (int lane = 0; lane < TIDS; lane++)
        for (int tick = 0; tick < TICKS; tick++)
            made->states.cells[lane][tick] = made->slices.cells[lane][tick] =
                made->awake.cells[lane][tick] = NONE;
    return made;
}

static void paint_and_free(picture *onto, tt_trace *trace)
{
    paint(&onto->states, trace, "thread_state", "tid", "state", NULL);
    paint(&onto->slices, trace, "sched_slice", "cpu", "tid", NULL);
    paint(&onto->awake, trace, "signal", "key", "value", "cluster_awake");
    tt_trace_free(trace);
}

static void expect_cell(int painted, int truth, bool may_be_blank, const char *what, int tick)
{
    if (painted != truth && !(may_be_blank && painted == NONE))
        fail_msg("%s at %d: %d, and not %d", what, tick, painted, truth);
}

static void expect_truth_and_free(picture *painted, history *run, int blank_from)
{
    for (int tick = 0; tick < TICKS; tick++) {
        const moment *truth = &run->truth[tick];
        const bool lossy = tick >= blank_from;
        int awake = 0;
        for (int tid = 0; tid < TIDS; tid++)
            expect_cell(painted->states.cells[tid][tick], truth->state[tid], lossy, "a state",
                        tick);
        for (int cpu = 0; cpu < CPUS; cpu++) {
            expect_cell(painted->slices.cells[cpu][tick], truth->running[cpu], lossy && cpu == 0,
                        "a slice", tick);
            awake += truth->idle[cpu] == TT_AWAKE;
        }
        expect_cell(painted->awake.cells[0][tick], awake, lossy, "CPUs awake", tick);
    }
    free(painted);
    free(run);
}

static void states_and_slices_tile_the_trace(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        history *run = simulate(seed);
        picture *painted = blank_picture();
        const tt_options options = {sizeof options, .no_caches = seed % 2};
        paint_and_free(painted, load_history(run, options, 0, 0));
        expect_truth_and_free(painted, run, TICKS);
    }
}

static void windows_add_up_to_the_whole(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        history *run = simulate(seed);
        picture *painted = blank_picture();
        for (int start = 0, end = 0; start < TICKS; start = end) {
            end = start + 1 + below(run, TICKS);
            paint_and_free(painted, load_history(run, windowed(start, end), 0, 0));
        }
        expect_truth_and_free(painted, run, TICKS);
    }
}

static void a_loss_leaves_blanks_but_nothing_false(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        history *run = simulate(seed);
        picture *painted = blank_picture();
        const int from = TICKS / 3 + below(run, TICKS / 3);
        int last_seen = from - 1;
        while (run->logged_on[last_seen] != 0)
            last_seen--;
        paint_and_free(painted, load_history(run, (tt_options){sizeof(tt_options)}, from,
                                             from + below(run, TICKS / 4)));
        expect_truth_and_free(painted, run, last_seen);
    }
}

/* Events that no kernel could have written still give each CPU one task at a time. */
static void nonsense_makes_no_overlap(void **state)
{
    static const char *const steps[] = {"run",  "run",  "preempt", "block", "waking",
                                        "wake", "move", "idle",    "lost"};
    (void)state;
    for (uint64_t seed = 1, random = 1; seed <= SEEDS; seed++) {
        blob script = {0};
        for (uint64_t tick = 0; tick < TICKS; tick += random_below(&random, 3)) {
            const char *step =
                steps[random_below(&random, sizeof steps / sizeof *steps - seed % 2)];
            int numbers[4];
            for (size_t i = 0; i < 4; i++)
                numbers[i] = (int)random_below(&random, i ? TIDS : CPUS);
            if (strcmp(step, "lost") == 0)
                append(&script, "0 %d lost;", numbers[0]);
            else
                append(&script, "%d %d @t-%d %s %d %d;", (int)tick, numbers[0], numbers[1], step,
                       numbers[2], numbers[3]);
        }
        picture *painted = blank_picture();
        paint_and_free(painted, load_script(script.data,
                                            &(tt_options){sizeof(tt_options), .clusters = "0-2"}));
        for (int tick = 0; tick < TICKS; tick++) {
            for (int cpu = 0; cpu < CPUS; cpu++) {
                const int tid = painted->slices.cells[cpu][tick];
                if (tid > 0)
                    assert_int_equal(painted->states.cells[tid][tick], TT_RUNNING);
            }
        }
        free(painted);
    }
}

/* How long a thread, or with NONE any but the idle task, held the CPU that another was queued on.
 */
static int64_t time_in_the_way(const history *run, int64_t waiter, tt_interval time, int64_t holder)
{
    int64_t ticks = 0;
    for (int64_t tick = time.start_ns; tick < time.end_ns; tick++) {
        const moment *truth = &run->truth[tick];
        const int held_by = truth->running[truth->queue[waiter]];
        ticks += holder == NONE ? held_by != 0 : held_by == holder;
    }
    return ticks;
}

static tt_status expect_contention(void *run, const tt_state *wait, tt_error *err)
{
    (void)err;
    const int64_t tid = wait->thread->tid;
    assert_int_equal(wait->contention_ns, time_in_the_way(run, tid, wait->time, NONE));
    assert_int_equal(wait->blocker != NULL, wait->contention_ns > 0);
    if (wait->blocker)
        assert_true(time_in_the_way(run, tid, wait->time, wait->blocker->tid) > 0);
    return TT_OK;
}

/* An id may have had several lives in the way, so its entries are added up. */
static void expect_blame(const history *run, const tt_long_wait *waits, size_t count)
{
    for (const tt_long_wait *wait = waits; count--; wait++) {
        int64_t held_ns[TIDS] = {0};
        for (size_t i = 0; i < wait->occupant_count; i++)
            held_ns[wait->occupants[i].tid] += wait->occupants[i].time_ns;
        for (int tid = 0; tid < TIDS && !wait->more_occupants; tid++)
            assert_int_equal(
                held_ns[tid],
                time_in_the_way(run, wait->tid, (tt_interval){wait->start_ns, wait->end_ns}, tid));
    }
}

static void blame_follows_the_queue(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        history *run = simulate(seed);
        const int start = (int)seed % 2 * below(run, TICKS / 2);
        tt_trace *trace = load_history(run, windowed(start, TICKS - start / 2), 0, 0);
        const tt_listener listener = {run, .state = expect_contention, .states = TT_WAITING_STATES};
        tt_latency *latency = NULL;
        tt_error err;
        assert_ok(tt_play(trace, &listener, &err), &err);
        assert_ok(tt_latency_measure(trace, NULL, &latency, &err), &err);
        assert_true(latency->worst_count > 0);
        expect_blame(run, latency->worst, latency->worst_count);
        expect_blame(run, latency->worst_preemptions, latency->worst_preemption_count);
        expect_blame(run, latency->worst_unfinished, latency->worst_unfinished_count);
        tt_latency_free(latency);
        tt_trace_free(trace);
        free(run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states_and_slices_tile_the_trace),
        cmocka_unit_test(windows_add_up_to_the_whole),
        cmocka_unit_test(a_loss_leaves_blanks_but_nothing_false),
        cmocka_unit_test(nonsense_makes_no_overlap),
        cmocka_unit_test(blame_follows_the_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
