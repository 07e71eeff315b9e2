/* The table of signals, and the time that CPUs spent at each frequency and in each idle state. */
#include "analysis/model/tables.h"
#include "base/error.h"

typedef struct {
    tt_builder builder;
    unsigned traits; /* of the values */
} signal_table;

static tt_status add_level(void *user, const tt_level *level, tt_error *err)
{
    signal_table *table = user;
    const tt_value cells[] = {
        tt_int(level->time.start_ns),
        tt_int(tt_interval_length(level->time)),
        tt_text(level->signal->name),
        tt_text_if_any(level->signal->key),
        level->value,
        tt_int(level->clipped),
    };
    table->traits |= tt_value_traits(level->value);
    return tt_builder_add_keyed(&table->builder, level->time.start_ns, cells, err);
}

tt_status tt_build_signal(tt_trace *trace, tt_error *err)
{
    enum {
        VALUE = 4
    };
    static const tt_column_spec columns[] = {
        {"start_ns", TT_TYPE_INT}, {"dur_ns", TT_TYPE_INT},          {"name", TT_TYPE_TEXT},
        {"key", TT_TYPE_TEXT},     [VALUE] = {"value", TT_TYPE_INT}, {"clipped", TT_TYPE_INT},
    };
    signal_table table = {0};
    tt_status status = tt_builder_start(&table.builder, trace, "signal", columns,
                                        sizeof columns / sizeof *columns, err);
    const tt_listener listener = {&table, .level = add_level, .signals = TT_ALL_SIGNALS};
    if (status == TT_OK)
        status = tt_play(trace, &listener, err);
    if (status != TT_OK)
        return status;
    tt_builder_set_type(&table.builder, VALUE, tt_type_of_traits(table.traits | TT_TRAIT_INTEGER));
    const char *const lacking = "signal is empty: enable cpu_frequency, cpu_idle, "
                                "thermal_temperature or the scheduler's load events";
    return tt_publish_or_note(trace, &table.builder, table.traits ? NULL : lacking, err);
}

typedef struct {
    int64_t cpu;
    int64_t state; /* or TT_UNKNOWN */
    int64_t time_ns;
    int64_t awake_ns; /* or TT_UNKNOWN */
} stay;

typedef struct {
    tt_map states;   /* a CPU and a state */
    tt_vector stays; /* stay, numbered as in states */
} residency;

static tt_status add_stay(void *user, const tt_level *level, tt_error *err)
{
    residency *sums = user;
    const int64_t time_ns = tt_interval_length(level->time);
    if (!time_ns)
        return TT_OK;
    const int64_t key[] = {level->signal->cpu, tt_int_or_unknown(level->value)};
    const size_t number = tt_map_add(&sums->states, tt_bytes_of(key, sizeof key));
    if (number == TT_MAP_NONE ||
        !tt_vector_extend(&sums->stays, sums->states.alloc, sizeof(stay), number + 1))
        return tt_fail_memory(err);
    stay *sum = (stay *)sums->stays.items + number;
    *sum = (stay){key[0], key[1], sum->time_ns + time_ns,
                  level->awake_ns == TT_UNKNOWN ? TT_UNKNOWN : sum->awake_ns + level->awake_ns};
    return TT_OK;
}

static int by_cpu_and_state(const void *left, const void *right)
{
    const stay *a = left;
    const stay *b = right;
    return a->cpu != b->cpu ? tt_compare_ints(a->cpu, b->cpu) : tt_compare_ints(a->state, b->state);
}

/* The builder takes as many of a stay's cells as it has columns. */
static tt_status fill_residency(tt_trace *trace, tt_builder *builder, tt_signal_kind kind,
                                const char *lacking, tt_error *err)
{
    residency sums = {.states = {.alloc = trace->alloc}};
    const tt_listener listener = {&sums, .level = add_stay, .signals = 1U << kind};
    tt_status status = tt_play(trace, &listener, err);
    tt_vector_sort(&sums.stays, sizeof(stay), by_cpu_and_state);
    for (size_t i = 0; i < sums.stays.count && status == TT_OK; i++) {
        const stay *sum = (const stay *)sums.stays.items + i;
        const tt_value cells[] = {tt_int(sum->cpu), tt_int_if_known(sum->state),
                                  tt_int(sum->time_ns), tt_int_if_known(sum->awake_ns)};
        status = tt_builder_add_row(builder, cells, err);
    }
    if (status == TT_OK)
        status = tt_publish_or_note(trace, builder, sums.stays.count ? NULL : lacking, err);
    tt_map_free(&sums.states);
    tt_vector_free(&sums.stays, trace->alloc);
    return status;
}

tt_status tt_build_frequency_residency(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {{"cpu", TT_TYPE_INT},
                                             {"frequency", TT_TYPE_INT},
                                             {"time_ns", TT_TYPE_INT},
                                             {"active_ns", TT_TYPE_INT}};
    tt_builder builder;
    const tt_status status = tt_builder_start(&builder, trace, "cpu_frequency_residency", columns,
                                              sizeof columns / sizeof *columns, err);
    const char *const lacking = "cpu_frequency_residency is empty: enable " TT_ENABLE_FREQUENCY;
    return status == TT_OK ? fill_residency(trace, &builder, TT_SIGNAL_CPU_FREQUENCY, lacking, err)
                           : status;
}

tt_status tt_build_idle_residency(tt_trace *trace, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"cpu", TT_TYPE_INT}, {"state", TT_TYPE_INT}, {"time_ns", TT_TYPE_INT}};
    tt_builder builder;
    const tt_status status = tt_builder_start(&builder, trace, "cpu_idle_residency", columns,
                                              sizeof columns / sizeof *columns, err);
    const char *const lacking = "cpu_idle_residency is empty: enable " TT_ENABLE_IDLE;
    return status == TT_OK ? fill_residency(trace, &builder, TT_SIGNAL_CPU_IDLE, lacking, err)
                           : status;
}
