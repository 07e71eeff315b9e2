#include "analysis/model/player.h"
#include "base/error.h"

tt_status tt_expect_selected(const tt_trace *trace, const char *table, tt_error *err)
{
    const tt_table *found = tt_find_events(trace, table);
    if (found && found->skipped)
        return tt_fail(err, TT_ERR_ARGUMENT, "this analysis reads %s, which was not selected",
                       table);
    return TT_OK;
}

static tt_status add_cpus(tt_player *player, tt_error *err)
{
    const uint32_t count = player->cpu_count = player->census->model.cpu_count;
    player->cpus = tt_arena_zeroed(&player->arena, count + 1, sizeof *player->cpus);
    if (!player->cpus)
        return tt_fail_memory(err);
    for (uint32_t cpu = 0; cpu < count; cpu++) {
        const tt_census_cpu *own = &player->census->cpus[cpu];
        const tt_stretch *all = player->census->stretches.items;
        player->cpus[cpu].idle = TT_IDLE_UNKNOWN;
        player->cpus[cpu].switched_since_ns = INT64_MAX;
        player->cpus[cpu].seen_since_ns = own->first_stretch < own->end_stretch
                                              ? all[own->first_stretch].time.start_ns
                                              : INT64_MAX;
    }
    player->cpus[count] = (tt_cpu_state){.seen = true, .idle = TT_IDLE_AT_SOME_DEPTH};
    for (uint32_t cpu = 0; cpu <= count; cpu++)
        player->cpus[cpu].idle_task = &player->census->cpus[cpu].idle_task.thread;
    return TT_OK;
}

tt_status tt_player_new(tt_trace *trace, const tt_listener *listener, tt_player **player,
                        tt_error *err)
{
    /* Tasks and interrupts subscribe before signals, so that their bindings start at 0. */
    static tt_status (*const steps[])(tt_player *, tt_error *) = {
        add_cpus, tt_follow_tasks, tt_follow_interrupts, tt_follow_signals};
    *player = NULL;
    const tt_model *model = NULL;
    tt_status status = tt_trace_model(trace, &model, err);
    if (status != TT_OK)
        return status;
    tt_player *made = *player = tt_alloc(trace->alloc, sizeof *made);
    if (!made)
        return tt_fail_memory(err);
    const tt_interval whole = {trace->capture_start_ns, trace->summary.end_ns};
    *made = (tt_player){
        .trace = trace,
        .census = tt_census_of(model),
        .listener = *listener,
        .span = listener->ignores_window ? whole : tt_trace_span(trace),
        .arena.store = &made->store,
        .keys.alloc = trace->alloc,
    };
    made->listener.states = listener->state ? listener->states : 0;
    made->listener.signals = listener->level ? listener->signals : 0;
    tt_spill_init_store(&trace->root->spill, &made->store);
    status = tt_dispatch_init(&made->dispatch, trace, &made->arena, err);
    for (size_t i = 0; i < sizeof steps / sizeof *steps && status == TT_OK; i++)
        status = steps[i](made, err);
    return status == TT_OK ? tt_dispatch_start(&made->dispatch, whole.start_ns, err) : status;
}

void tt_player_free(tt_player *player)
{
    if (!player)
        return;
    const tt_allocator *alloc = player->trace->alloc;
    tt_dispatch_free(&player->dispatch);
    tt_id_map_free(&player->signals_by_key, alloc);
    tt_vector_free(&player->signals, alloc);
    tt_map_free(&player->keys);
    tt_store_free(&player->store);
    tt_free(alloc, player);
}

static tt_status begin_stretch(tt_player *player, const tt_stretch *stretch, tt_error *err)
{
    player->cpus[stretch->cpu].seen = true;
    return tt_begin_signal_stretch(player, stretch, err);
}

static tt_status end_stretch(tt_player *player, const tt_stretch *stretch, tt_error *err)
{
    const tt_census *census = player->census;
    const tt_stretch *past_last =
        (const tt_stretch *)census->stretches.items + census->cpus[stretch->cpu].end_stretch;
    tt_cpu_state *cpu = &player->cpus[stretch->cpu];
    cpu->seen = false;
    cpu->seen_since_ns = stretch + 1 < past_last ? stretch[1].time.start_ns : INT64_MAX;
    cpu->handlers = (tt_handlers){0};
    return tt_end_signal_stretch(player, stretch, err);
}

static tt_status cross(tt_player *player, const tt_edge *edge, tt_error *err)
{
    if (edge->of_switches)
        return (edge->ends ? tt_end_task_stretch : tt_begin_task_stretch)(player, edge->stretch,
                                                                          err);
    return (edge->ends ? end_stretch : begin_stretch)(player, edge->stretch, err);
}

tt_status tt_player_play(tt_player *player, tt_error *err)
{
    const tt_edge *edges = player->census->edges.items;
    tt_status status = TT_OK;
    for (size_t i = 0; i < player->census->edges.count && status == TT_OK; i++) {
        status = tt_dispatch_until(&player->dispatch, edges[i].after_ns, err);
        if (status == TT_OK)
            status = cross(player, &edges[i], err);
    }
    if (status == TT_OK)
        status = tt_dispatch_until(&player->dispatch, INT64_MAX, err);
    if (status == TT_OK)
        status = tt_finish_tasks(player, err);
    return status == TT_OK ? tt_finish_signals(player, err) : status;
}

static tt_status note_once(tt_trace *trace, const char *what, uint64_t count, tt_error *err)
{
    tt_trace_lock_builds(trace);
    bool noted = false;
    for (size_t i = 0; i < tt_trace_note_count(trace) && !noted; i++)
        noted = strcmp(tt_trace_note(trace, i).what, what) == 0;
    const tt_status status = noted ? TT_OK : tt_trace_add_note(trace, what, count, err);
    tt_trace_unlock_builds(trace);
    return status;
}

static tt_status note_empty_signals(const tt_player *player, tt_error *err)
{
    tt_status status = TT_OK;
    for (size_t i = 0; i < player->reader.source_count && status == TT_OK; i++) {
        const tt_signal_source *source = &player->reader.sources[i];
        if (!source->is_users || !source->wanted || source->readings)
            continue;
        tt_buffer what = {.alloc = player->trace->alloc};
        tt_buffer_printf(&what, "the signal %s got no value from the field %s of %s",
                         source->rule.name, source->rule.value, source->rule.event);
        status = tt_buffer_terminate(&what) ? note_once(player->trace, what.data, 0, err)
                                            : tt_fail_memory(err);
        tt_buffer_free(&what);
    }
    return status;
}

tt_status tt_player_add_notes(const tt_player *player, tt_error *err)
{
    static const char *const notes[TT_DOUBT_KINDS] = {
        [TT_DOUBT_WAIT_IN_GAP] = "waits left out because events were lost meanwhile",
        [TT_DOUBT_RUN_IN_GAP] = "runs on a CPU whose end was lost",
        [TT_DOUBT_WRONG_TASK] = "runs on a CPU whose closing sched_switch is missing",
        [TT_DOUBT_SWITCHES_OFF] =
            "CPUs whose tasks are unknown for a time, because sched_switch was off",
        [TT_DOUBT_UNREADABLE] = "scheduler events passed over for lack of a field",
    };
    tt_status status = note_empty_signals(player, err);
    if (status == TT_OK && player->listener.states && tt_has_shifted_states(player->census))
        status = note_once(
            player->trace,
            "this kernel prints prev_state R as S, and S as D; thread states allow for it", 0, err);
    if (status == TT_OK && player->tasks && player->census->process_guessed &&
        !player->census->process_found)
        status = note_once(
            player->trace,
            "the trace does not tell that process's other threads: set the option record-tgid", 0,
            err);
    for (size_t i = 0; i < TT_DOUBT_KINDS && status == TT_OK; i++)
        if (player->doubts[i])
            status = note_once(player->trace, notes[i], player->doubts[i], err);
    if (status == TT_OK && player->reader.unreadable)
        status = note_once(player->trace, "events of signals passed over for lack of a field",
                           player->reader.unreadable, err);
    return status;
}

tt_status tt_play(tt_trace *trace, const tt_listener *listener, tt_error *err)
{
    tt_player *player = NULL;
    tt_status status = tt_player_new(trace, listener, &player, err);
    if (status == TT_OK)
        status = tt_player_play(player, err);
    if (status == TT_OK)
        status = tt_player_add_notes(player, err);
    tt_player_free(player);
    return status;
}
