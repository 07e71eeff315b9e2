#include "analysis/gaps.h"
#include "analysis/schedule/state.h"
#include "base/error.h"

/* Bits for what a listener wants, after those of the levels. */
enum {
    FREQUENCIES = 1U << TT_LEVEL_FREQUENCY,
    IDLE_STATES = 1U << TT_LEVEL_IDLE,
    IRQS = 1U << TT_LEVEL_IRQ,
    SOFTIRQS = 1U << TT_LEVEL_SOFTIRQ,
    TEMPERATURES = 1U << TT_LEVEL_TEMPERATURE,
    RUNS = 1U << TT_LEVEL_KINDS,
    WAITS = RUNS << 1U,
};

typedef struct {
    const char *table;
    unsigned serves;
    tt_handler *handle;
    const char *fields[TT_SOURCE_FIELDS];
    const char *partner; /* an event without which this one tells nothing */
} event_spec;

static const event_spec events[] = {
    {"sched_switch",
     RUNS | WAITS,
     tt_on_switch,
     {"prev_pid", "prev_state", "next_pid", "next_comm", "next_prio"}},
    {"sched_waking", WAITS, tt_on_wakeup, {"pid", "comm", "target_cpu"}},
    {"sched_wakeup", WAITS, tt_on_wakeup, {"pid", "comm", "target_cpu"}},
    {"sched_wakeup_new", WAITS, tt_on_wakeup, {"pid", "comm", "target_cpu"}},
    {"sched_migrate_task", WAITS, tt_on_migration, {"pid", "dest_cpu"}},
    {"cpu_frequency", FREQUENCIES, tt_on_frequency, {"frequency", "cpu"}},
    {"cpu_frequency_devlib", FREQUENCIES, tt_on_frequency, {"state", "cpu_id"}},
    {"tracing_mark_write", FREQUENCIES, tt_on_marker, {"string"}},
    {"print", FREQUENCIES, tt_on_marker, {"string"}},
    {"bprint", FREQUENCIES, tt_on_marker, {"string"}},
    {"bputs", FREQUENCIES, tt_on_marker, {"string"}},
    {"cpu_idle", IDLE_STATES, tt_on_idle, {"state", "cpu_id"}},
    {"thermal", TEMPERATURES, tt_on_temperature, {"temp", "thermal_zone"}},
    {"irq_handler_entry", IRQS, tt_on_irq_entry, {NULL}, "irq_handler_exit"},
    {"irq_handler_exit", IRQS, tt_on_irq_exit, {NULL}, "irq_handler_entry"},
    {"softirq_entry", SOFTIRQS, tt_on_softirq_entry, {NULL}, "softirq_exit"},
    {"softirq_exit", SOFTIRQS, tt_on_softirq_exit, {NULL}, "softirq_entry"},
};

static bool is_text(const char *field)
{
    return strstr("prev_state next_comm string thermal_zone", field) && strcmp(field, "state") != 0;
}

static tt_status add_source(tt_replay *replay, const event_spec *event, tt_error *err)
{
    const tt_trace *trace = replay->trace;
    const tt_table *table = tt_trace_find(trace, tt_str_of(event->table));
    if (!table || !table->event_count ||
        (event->partner && !tt_count_events(trace, event->partner)))
        return TT_OK;
    if (table->skipped && event->fields[0])
        return tt_fail(err, TT_ERR_ARGUMENT, "this analysis reads %s, which was not selected",
                       table->name);
    tt_event_source *source = &replay->sources[table->id];
    source->handle = event->handle;
    tt_binding bindings[TT_SOURCE_FIELDS];
    size_t count = 0;
    for (; count < TT_SOURCE_FIELDS && event->fields[count]; count++)
        bindings[count] = (tt_binding){event->fields[count],
                                       is_text(event->fields[count]) ? TT_AS_VALUE : TT_AS_INT};
    return tt_walk_add(replay->walk, table, bindings, count, NULL, err);
}

tt_status tt_replay_new(tt_trace *trace, const tt_listener *listener, tt_replay **replay,
                        tt_error *err)
{
    tt_replay *made = *replay = tt_alloc(trace->alloc, sizeof *made);
    if (!made)
        return tt_fail_memory(err);
    *made = (tt_replay){
        .trace = trace,
        .listener = *listener,
        .sources = tt_alloc_zeroed(trace->alloc, trace->tables.count, sizeof *made->sources),
        .cpus = tt_alloc_zeroed(trace->alloc, TT_MAX_CPUS, sizeof *made->cpus),
        .names = {.alloc = trace->alloc},
        .tids = {.alloc = trace->alloc},
    };
    if (!made->sources || !made->cpus)
        return tt_fail_memory(err);

    const unsigned wanted =
        listener->level_kinds | (listener->run ? RUNS : 0U) | (listener->wait ? WAITS : 0U);
    tt_status status =
        tt_find_gaps(trace, tt_trace_find(trace, tt_str_of("_lost")), &made->gaps, err);
    if (status == TT_OK)
        status = tt_walk_new(trace, &made->walk, err);
    for (size_t i = 0; i < sizeof events / sizeof *events && status == TT_OK; i++)
        if (events[i].serves & wanted)
            status = add_source(made, &events[i], err);
    if (status == TT_OK)
        status = tt_walk_add_rest(made->walk, NULL, 0, NULL, err);
    if (status == TT_OK)
        made->next_row = tt_walk_next(made->walk);
    return status;
}

void tt_replay_free(tt_replay *replay)
{
    if (!replay)
        return;
    const tt_allocator *alloc = replay->trace->alloc;
    tt_walk_free(replay->walk);
    tt_free(alloc, replay->sources);
    tt_free(alloc, replay->cpus);
    tt_map_free(&replay->names);
    tt_map_free(&replay->tids);
    tt_vector_free(&replay->tasks, alloc);
    tt_vector_free(&replay->zones, alloc);
    tt_vector_free(&replay->gaps, alloc);
    tt_free(alloc, replay);
}

static tt_status enter_gap(tt_replay *replay, const tt_gap *gap, tt_error *err)
{
    tt_cpu_state *cpu = tt_replay_cpu(replay, gap->cpu);
    if (gap->time.end_ns > cpu->blind_until_ns)
        cpu->blind_until_ns = gap->time.end_ns;
    replay->doubts[TT_DOUBT_RUN_IN_GAP] += cpu->has_run;
    const tt_status status = tt_abandon_run(replay, gap->cpu, gap->time.start_ns, err);
    return status == TT_OK ? tt_abandon_levels(replay, gap->cpu, gap->time.start_ns, err) : status;
}

static tt_status play_events(tt_replay *replay, int64_t until_ns, tt_error *err)
{
    const tt_step *row = replay->next_row;
    tt_status status = TT_OK;
    for (; row && row->ts_ns <= until_ns && status == TT_OK; row = tt_walk_next(replay->walk)) {
        tt_event_source *source = &replay->sources[row->source->table->id];
        source->played++;
        if (source->handle)
            status = source->handle(replay, row, err);
    }
    replay->next_row = row;
    return status;
}

tt_status tt_replay_play_until(tt_replay *replay, int64_t until_ns, tt_error *err)
{
    for (; replay->next_gap < replay->gaps.count; replay->next_gap++) {
        const tt_gap *gap = (const tt_gap *)replay->gaps.items + replay->next_gap;
        if (gap->time.start_ns > until_ns)
            break;
        tt_status status = play_events(replay, gap->time.start_ns, err);
        if (status == TT_OK)
            status = enter_gap(replay, gap, err);
        if (status != TT_OK)
            return status;
    }
    return play_events(replay, until_ns, err);
}

uint64_t tt_replay_count(const tt_replay *replay, uint32_t table_id)
{
    return replay->sources[table_id].played;
}

tt_status tt_replay_play(tt_replay *replay, tt_error *err)
{
    tt_status status = tt_replay_play_until(replay, INT64_MAX, err);
    for (uint32_t cpu = 0; cpu < replay->cpu_count && status == TT_OK; cpu++)
        status = tt_abandon_run(replay, cpu, replay->trace->summary.end_ns, err);
    return status == TT_OK ? tt_finish_levels(replay, err) : status;
}

tt_status tt_replay_add_notes(const tt_replay *replay, tt_error *err)
{
    static const char *const notes[TT_DOUBT_KINDS] = {
        [TT_DOUBT_WAIT_IN_GAP] = "waits left out because events were lost meanwhile",
        [TT_DOUBT_RUN_IN_GAP] = "runs on a CPU whose end was lost",
        [TT_DOUBT_WRONG_TASK] = "runs on a CPU whose closing sched_switch is missing",
        [TT_DOUBT_UNREADABLE] = "scheduler or power events passed over for lack of a field",
    };
    tt_status status = TT_OK;
    for (size_t i = 0; i < TT_DOUBT_KINDS && status == TT_OK; i++) {
        const bool noted =
            tt_map_find(&replay->trace->note_texts, tt_str_of(notes[i])) != TT_MAP_NONE;
        if (replay->doubts[i] && !noted)
            status = tt_trace_add_note(replay->trace, notes[i], replay->doubts[i], err);
    }
    return status;
}

const tt_map *tt_replay_names(const tt_replay *replay)
{
    return &replay->names;
}

tt_status tt_replay_trace(tt_trace *trace, const tt_listener *listener, tt_error *err)
{
    tt_replay *replay = NULL;
    tt_status status = tt_replay_new(trace, listener, &replay, err);
    if (status == TT_OK)
        status = tt_replay_play(replay, err);
    if (status == TT_OK)
        status = tt_replay_add_notes(replay, err);
    tt_replay_free(replay);
    return status;
}
