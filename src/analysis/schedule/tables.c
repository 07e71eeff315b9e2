/* The derived tables of the scheduler and of power. */
#include "analysis/schedule/tables.h"

#include "analysis/schedule/replay.h"
#include "base/error.h"
#include "table/builder.h"

static tt_status add_wait(void *builder, const tt_wait *wait, tt_error *err)
{
    const tt_value cells[] = {
        tt_int(wait->time.start_ns),
        tt_int(wait->time.end_ns),
        tt_int(tt_interval_length(wait->time)),
        tt_text(wait->name.text),
        tt_int(wait->tid),
        tt_int(wait->prio),
        tt_int(wait->cpu),
        tt_int(wait->was_running),
    };
    return tt_builder_add_keyed(builder, wait->time.start_ns, cells, err);
}

/* Raw reports give a number. Those that mean one thing on every kernel get their letters. */
static tt_value state_letters(tt_value state)
{
    static const struct {
        int64_t number;
        const char *letters;
    } states[] = {{0, "R"},   {1, "S"},    {2, "D"},     {4, "T"},     {8, "t"},
                  {128, "I"}, {256, "R+"}, {1024, "R+"}, {2048, "R+"}, {4096, "R+"}};
    if (state.kind != TT_INT)
        return state;
    for (size_t i = 0; i < sizeof states / sizeof *states; i++)
        if (states[i].number == state.i)
            return tt_text(tt_str_of(states[i].letters));
    return state;
}

static tt_status add_run(void *builder, const tt_run *run, tt_error *err)
{
    const tt_value cells[] = {
        tt_int(run->time.start_ns),
        run->measured ? tt_int(tt_interval_length(run->time)) : tt_null(),
        tt_int(run->cpu),
        tt_int(run->tid),
        tt_text(run->name.text),
        tt_int(run->prio),
        state_letters(run->end_state),
    };
    return tt_builder_add_keyed(builder, run->time.start_ns, cells, err);
}

/* lacking is a note for a trace without the events, or NULL. */
static tt_status publish(tt_trace *trace, tt_builder *builder, const char *lacking, tt_error *err)
{
    const tt_status status = lacking ? tt_trace_add_note(trace, lacking, 0, err) : TT_OK;
    if (status != TT_OK)
        return status;
    return tt_builder_publish(builder, NULL, err);
}

tt_status tt_build_sched_latency(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"start_ns", TT_TYPE_INT}, {"end_ns", TT_TYPE_INT},      {"latency_ns", TT_TYPE_INT},
        {"name", TT_TYPE_TEXT},    {"tid", TT_TYPE_INT},         {"prio", TT_TYPE_INT},
        {"cpu", TT_TYPE_INT},      {"was_running", TT_TYPE_INT},
    };
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, trace, "sched_latency", columns,
                                        sizeof columns / sizeof *columns, err);
    if (status == TT_OK)
        status = tt_replay_trace(trace, &(tt_listener){&builder, .wait = add_wait}, err);
    if (status != TT_OK)
        return status;
    const char *const lacking = "sched_latency is empty: enable " TT_ENABLE_WAITS;
    return publish(trace, &builder, tt_has_wait_events(trace) ? NULL : lacking, err);
}

tt_status tt_build_sched_slice(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"start_ns", TT_TYPE_INT},   {"dur_ns", TT_TYPE_INT}, {"cpu", TT_TYPE_INT},
        {"tid", TT_TYPE_INT},        {"name", TT_TYPE_TEXT},  {"prio", TT_TYPE_INT},
        {"end_state", TT_TYPE_TEXT},
    };
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, trace, "sched_slice", columns,
                                        sizeof columns / sizeof *columns, err);
    const tt_listener listener = {&builder, .run = add_run};
    if (status == TT_OK)
        status = tt_replay_trace(trace, &listener, err);
    if (status != TT_OK)
        return status;
    const char *const lacking = "sched_slice is empty: enable " TT_ENABLE_RUNS;
    return publish(trace, &builder, tt_count_events(trace, "sched_switch") ? NULL : lacking, err);
}

typedef struct {
    int64_t cpu;
    int64_t state;
    int64_t time_ns;
} stay;

typedef struct {
    tt_map states;   /* a CPU and a state */
    tt_vector stays; /* stay, numbered as in states */
} residency;

static tt_status add_level(void *user, const tt_level *level, tt_error *err)
{
    residency *sums = user;
    const int64_t time_ns = tt_interval_length(level->time);
    if (!time_ns)
        return TT_OK;
    const int64_t key[] = {level->owner, level->value};
    const size_t number = tt_map_add(&sums->states, tt_bytes_of(key, sizeof key));
    if (number == TT_MAP_NONE ||
        !tt_vector_extend(&sums->stays, sums->states.alloc, sizeof(stay), number + 1))
        return tt_fail_memory(err);
    stay *sum = (stay *)sums->stays.items + number;
    *sum = (stay){level->owner, level->value, sum->time_ns + time_ns};
    return TT_OK;
}

static int by_cpu_and_state(const void *left, const void *right)
{
    const stay *a = left;
    const stay *b = right;
    return a->cpu != b->cpu ? tt_compare_ints(a->cpu, b->cpu) : tt_compare_ints(a->state, b->state);
}

static tt_status build_residency(tt_trace *trace, tt_level_kind kind, const char *name,
                                 const char *state_column, const char *lacking, tt_error *err)
{
    const tt_column_spec columns[] = {
        {"cpu", TT_TYPE_INT}, {state_column, TT_TYPE_INT}, {"time_ns", TT_TYPE_INT}};
    residency sums = {.states = {.alloc = trace->alloc}};
    const tt_listener listener = {&sums, .level = add_level, .level_kinds = 1U << kind};
    tt_builder builder;
    tt_status status =
        tt_builder_start(&builder, trace, name, columns, sizeof columns / sizeof *columns, err);
    if (status == TT_OK)
        status = tt_replay_trace(trace, &listener, err);

    tt_vector_sort(&sums.stays, sizeof(stay), by_cpu_and_state);
    for (size_t i = 0; i < sums.stays.count && status == TT_OK; i++) {
        const stay *sum = (const stay *)sums.stays.items + i;
        const tt_value cells[] = {tt_int(sum->cpu), tt_int(sum->state), tt_int(sum->time_ns)};
        status = tt_builder_add_row(&builder, cells, err);
    }
    const bool empty = !sums.stays.count;
    tt_map_free(&sums.states);
    tt_vector_free(&sums.stays, trace->alloc);
    if (status != TT_OK)
        return status;
    return publish(trace, &builder, empty ? lacking : NULL, err);
}

tt_status tt_build_frequency_residency(tt_trace *trace, tt_error *err)
{
    return build_residency(trace, TT_LEVEL_FREQUENCY, "cpu_frequency_residency", "frequency",
                           "cpu_frequency_residency is empty: enable " TT_ENABLE_FREQUENCY, err);
}

tt_status tt_build_idle_residency(tt_trace *trace, tt_error *err)
{
    return build_residency(trace, TT_LEVEL_IDLE, "cpu_idle_residency", "state",
                           "cpu_idle_residency is empty: enable " TT_ENABLE_IDLE, err);
}
