/* Holding each signal's value until the next, and working out those of clusters. */
#include "analysis/model/player.h"
#include "base/error.h"
#include "base/number.h"

typedef struct tt_held_signal {
    tt_link link; /* among those that one CPU logged last */
    tt_signal signal;
    struct tt_held_signal *next_of_cpu;
    bool known;
    bool inferred; /* it began at an edge, and not at an event */
    tt_value value;
    int64_t since_ns;
    int64_t awake_mark_ns;
} held_signal;

typedef struct {
    const tt_cluster *cluster;
    size_t awake;
    size_t unknown;
    held_signal *awake_signal;
    held_signal *idle_signal;
} cluster_state;

typedef struct tt_membership {
    cluster_state *cluster;
    struct tt_membership *next;
} membership;

enum {
    CLUSTER_SIGNALS = 1U << TT_SIGNAL_CLUSTER_AWAKE | 1U << TT_SIGNAL_CLUSTER_IDLE,
    CPU_SIGNALS = 1U << TT_SIGNAL_CPU_FREQUENCY | 1U << TT_SIGNAL_CPU_IDLE |
                  1U << TT_SIGNAL_CPU_CAPACITY | 1U << TT_SIGNAL_CPU_UTIL |
                  1U << TT_SIGNAL_CPU_LOAD | 1U << TT_SIGNAL_USER,
};

static bool is_wanted(const tt_player *player, tt_signal_kind kind)
{
    return player->listener.signals >> kind & 1;
}

/* How long in the span the CPU has been awake. */
static int64_t awake_clock(const tt_player *player, const tt_cpu_state *cpu, int64_t ts_ns)
{
    const tt_interval open = {cpu->idle_since_ns, ts_ns};
    return cpu->awake_ns + (cpu->idle == TT_AWAKE ? tt_interval_overlap(player->span, open) : 0);
}

static tt_status end_level(const tt_player *player, held_signal *held, int64_t ts_ns, bool clipped,
                           tt_error *err)
{
    if (!held->known)
        return TT_OK;
    held->known = false;
    const tt_signal *signal = &held->signal;
    tt_level level = {
        {held->since_ns, ts_ns}, signal, held->value, clipped || held->inferred, TT_UNKNOWN};
    if (signal->thread && signal->thread->last_ns < ts_ns) {
        level.time.end_ns = signal->thread->last_ns;
        level.clipped = false;
    }
    if (level.time.end_ns < level.time.start_ns || !tt_clip(player, &level.time, &level.clipped) ||
        (!tt_interval_length(level.time) && (held->inferred || signal->cluster)))
        return TT_OK;
    if (signal->cpu != TT_UNKNOWN && player->follows_idle)
        level.awake_ns = awake_clock(player, tt_player_cpu(player, (uint32_t)signal->cpu), ts_ns) -
                         held->awake_mark_ns;
    return player->listener.level(player->listener.user, &level, err);
}

static tt_status set_level(const tt_player *player, held_signal *held, tt_value value,
                           int64_t ts_ns, bool inferred, tt_error *err)
{
    if (held->known && held->value.kind == value.kind && held->value.u == value.u)
        return TT_OK;
    const tt_status status = end_level(player, held, ts_ns, inferred, err);
    held->known = true;
    held->inferred = inferred;
    held->value = value;
    held->since_ns = ts_ns;
    if (held->signal.cpu != TT_UNKNOWN) {
        /* Another CPU may log a change while this one is in a gap. */
        const tt_cpu_state *cpu = tt_player_cpu(player, (uint32_t)held->signal.cpu);
        held->inferred |= !cpu->seen;
        held->since_ns = cpu->seen ? ts_ns : cpu->seen_since_ns;
        held->awake_mark_ns = awake_clock(player, cpu, ts_ns);
    }
    return status;
}

static held_signal *add_signal(tt_player *player, tt_signal signal)
{
    held_signal *held = tt_arena_take(&player->arena, sizeof *held);
    signal.key.ptr = tt_arena_copy(&player->arena, signal.key);
    signal.number = (uint32_t)player->signals.count;
    if (!held || !signal.key.ptr ||
        !tt_vector_push_pointer(&player->signals, player->trace->alloc, held))
        return NULL;
    *held = (held_signal){.signal = signal};
    if (signal.cpu != TT_UNKNOWN) {
        tt_cpu_state *cpu = tt_player_cpu(player, (uint32_t)signal.cpu);
        held->next_of_cpu = cpu->signals;
        cpu->signals = held;
    }
    return held;
}

static tt_str key_text(tt_value key, tt_number_text *scratch)
{
    tt_str text = {0};
    text.ptr = tt_value_text(key, scratch, &text.len);
    return text.ptr ? text : tt_str_of("");
}

/* NULL when out of memory. */
static held_signal *find_signal(tt_player *player, const tt_signal_source *source, tt_value key,
                                int64_t ts_ns)
{
    const tt_keyed_by keyed_by = source->rule.keyed_by;
    tt_number_text scratch;
    const tt_thread *thread = NULL;
    size_t index = keyed_by == TT_KEYED_BY_NOTHING ? 0 : (size_t)key.i;
    if (keyed_by == TT_KEYED_BY_FIELD) {
        index = tt_map_add(&player->keys, key_text(key, &scratch));
        if (index == TT_MAP_NONE)
            return NULL;
    } else if (keyed_by == TT_KEYED_BY_TASK) {
        thread = tt_model_thread(&player->census->model, key.i, ts_ns);
        index = thread ? (size_t)INT32_MAX + 1 + thread->number : index;
    }
    const uint64_t id = tt_id_pair(source->name_number, (int64_t)index);
    held_signal *held = tt_id_map_find(&player->signals_by_key, id);
    if (held)
        return held;
    held = add_signal(player, (tt_signal){
                                  .kind = source->kind,
                                  .name = tt_str_of(source->rule.name),
                                  .key = keyed_by == TT_KEYED_BY_NOTHING ? tt_str_of("")
                                                                         : key_text(key, &scratch),
                                  .cpu = keyed_by == TT_KEYED_BY_CPU ? key.i : TT_UNKNOWN,
                                  .thread = thread,
                              });
    return held && tt_id_map_set(&player->signals_by_key, player->trace->alloc, id, held) ? held
                                                                                          : NULL;
}

/* Of a cluster whose CPUs are all idle. Null if one at an unknown depth might be shallower. */
static tt_value shallowest_state(const tt_player *player, const tt_cluster *cluster)
{
    int64_t least = INT64_MAX;
    bool sure = true;
    for (size_t i = 0; i < cluster->cpu_count && least > 0; i++) {
        const int64_t state = tt_player_cpu(player, cluster->cpus[i])->idle;
        sure &= state != TT_IDLE_AT_SOME_DEPTH;
        least = state >= 0 && state < least ? state : least;
    }
    return sure || least == 0 ? tt_int(least) : tt_null();
}

static tt_status update_cluster(const tt_player *player, cluster_state *state, int64_t ts_ns,
                                bool inferred, tt_error *err)
{
    tt_status status = TT_OK;
    if (state->awake_signal && state->unknown)
        status = end_level(player, state->awake_signal, ts_ns, true, err);
    else if (state->awake_signal)
        status =
            set_level(player, state->awake_signal, tt_uint(state->awake), ts_ns, inferred, err);
    if (status != TT_OK || !state->idle_signal)
        return status;
    if (state->unknown && !state->awake)
        return end_level(player, state->idle_signal, ts_ns, true, err);
    const tt_value idle =
        state->awake ? tt_int(TT_AWAKE) : shallowest_state(player, state->cluster);
    return set_level(player, state->idle_signal, idle, ts_ns, inferred, err);
}

static tt_status set_idle(const tt_player *player, tt_cpu_state *cpu, int64_t idle, int64_t ts_ns,
                          bool inferred, tt_error *err)
{
    const int64_t before = cpu->idle;
    cpu->awake_ns = awake_clock(player, cpu, ts_ns);
    cpu->idle = idle;
    cpu->idle_since_ns = ts_ns;
    tt_status status = TT_OK;
    for (const membership *each = cpu->clusters; each && status == TT_OK; each = each->next) {
        cluster_state *state = each->cluster;
        state->awake = state->awake + (idle == TT_AWAKE) - (before == TT_AWAKE);
        state->unknown = state->unknown + (idle == TT_IDLE_UNKNOWN) - (before == TT_IDLE_UNKNOWN);
        status = update_cluster(player, state, ts_ns, inferred, err);
    }
    return status;
}

static tt_status on_reading(void *user, const tt_signal_reading *reading, tt_error *err)
{
    tt_player *player = user;
    const tt_signal_source *source = reading->source;
    tt_value value = reading->value;
    if (source->kind == TT_SIGNAL_CPU_IDLE) {
        value.i = tt_idle_state_of(value.i);
        const bool own =
            reading->key.i < player->census->model.cpu_count && player->cpus[reading->key.i].seen;
        const tt_status status = own ? set_idle(player, &player->cpus[reading->key.i], value.i,
                                                reading->ts_ns, false, err)
                                     : TT_OK;
        if (status != TT_OK || !is_wanted(player, TT_SIGNAL_CPU_IDLE))
            return status;
    }
    held_signal *held = find_signal(player, source, reading->key, reading->ts_ns);
    if (!held)
        return tt_fail_memory(err);
    if (player->census->losses.count) {
        tt_link_remove(&held->link);
        tt_link_add(&tt_player_cpu(player, reading->logged_on)->logged, &held->link);
    }
    return set_level(player, held, value, reading->ts_ns, false, err);
}

tt_status tt_begin_signal_stretch(tt_player *player, const tt_stretch *stretch, tt_error *err)
{
    static const tt_signal_source idle_source = {
        {"cpu_idle", .keyed_by = TT_KEYED_BY_CPU}, TT_SIGNAL_CPU_IDLE, TT_SIGNAL_CPU_IDLE};
    if (!player->follows_idle)
        return TT_OK;
    const int64_t ts_ns = stretch->time.start_ns;
    const tt_status status =
        set_idle(player, &player->cpus[stretch->cpu], stretch->idle, ts_ns, true, err);
    if (status != TT_OK || stretch->idle != TT_IDLE_AT_SOME_DEPTH ||
        !is_wanted(player, TT_SIGNAL_CPU_IDLE))
        return status;
    held_signal *held = find_signal(player, &idle_source, tt_int(stretch->cpu), ts_ns);
    return held ? set_level(player, held, tt_null(), ts_ns, true, err) : tt_fail_memory(err);
}

/* The next change of a signal would most likely have been logged where its last one was. */
tt_status tt_end_signal_stretch(tt_player *player, const tt_stretch *stretch, tt_error *err)
{
    tt_cpu_state *cpu = &player->cpus[stretch->cpu];
    const int64_t ts_ns = stretch->time.end_ns;
    tt_status status = TT_OK;
    for (held_signal *held = cpu->signals; held && status == TT_OK; held = held->next_of_cpu)
        status = end_level(player, held, ts_ns, true, err);
    while (cpu->logged && status == TT_OK) {
        held_signal *held = (held_signal *)cpu->logged;
        tt_link_remove(&held->link);
        status = end_level(player, held, ts_ns, true, err);
    }
    return status == TT_OK ? set_idle(player, cpu, TT_IDLE_UNKNOWN, ts_ns, true, err) : status;
}

tt_status tt_finish_signals(tt_player *player, tt_error *err)
{
    held_signal *const *all = player->signals.items;
    tt_status status = TT_OK;
    for (size_t i = 0; i < player->signals.count && status == TT_OK; i++)
        status = end_level(player, all[i], player->trace->summary.end_ns, true, err);
    return status;
}

static bool add_cluster_signal(tt_player *player, const tt_cluster *cluster, tt_signal_kind kind,
                               held_signal **held)
{
    if (!is_wanted(player, kind))
        return true;
    *held = add_signal(player, (tt_signal){.kind = kind,
                                           .name = tt_str_of(tt_signal_name(kind)),
                                           .key = cluster->key,
                                           .cpu = TT_UNKNOWN,
                                           .cluster = cluster});
    return *held != NULL;
}

static tt_status add_cluster(tt_player *player, const tt_cluster *cluster, tt_error *err)
{
    cluster_state *state = tt_arena_zeroed(&player->arena, 1, sizeof *state);
    membership *members = tt_arena_take(&player->arena, cluster->cpu_count * sizeof *members);
    if (!state || !members ||
        !add_cluster_signal(player, cluster, TT_SIGNAL_CLUSTER_AWAKE, &state->awake_signal) ||
        !add_cluster_signal(player, cluster, TT_SIGNAL_CLUSTER_IDLE, &state->idle_signal))
        return tt_fail_memory(err);
    state->cluster = cluster;
    for (size_t i = 0; i < cluster->cpu_count; i++) {
        if (cluster->cpus[i] >= player->census->model.cpu_count)
            continue; /* it has no events, so it slept */
        tt_cpu_state *cpu = &player->cpus[cluster->cpus[i]];
        members[i] = (membership){state, cpu->clusters};
        cpu->clusters = &members[i];
        state->unknown++;
    }
    return update_cluster(player, state, player->trace->capture_start_ns, true, err);
}

tt_status tt_follow_signals(tt_player *player, tt_error *err)
{
    static const struct {
        unsigned kinds;
        const char *table;
    } essential[] = {
        {1U << TT_SIGNAL_CPU_FREQUENCY, "cpu_frequency"},
        {1U << TT_SIGNAL_CPU_IDLE | CLUSTER_SIGNALS, "cpu_idle"},
        {1U << TT_SIGNAL_TEMPERATURE, "thermal"},
    };
    unsigned kinds = player->listener.signals;
    tt_status status = TT_OK;
    for (size_t i = 0; i < sizeof essential / sizeof *essential && status == TT_OK; i++)
        if (kinds & essential[i].kinds)
            status = tt_expect_selected(player->trace, essential[i].table, err);

    const tt_table *idle = tt_find_events(player->trace, "cpu_idle");
    player->follows_idle = idle && !idle->skipped && kinds & (CPU_SIGNALS | CLUSTER_SIGNALS);
    const tt_model *model = &player->census->model;
    if (player->follows_idle && kinds & CLUSTER_SIGNALS)
        for (size_t i = 0; i < model->cluster_count && status == TT_OK; i++)
            status = add_cluster(player, &model->clusters[i], err);
    kinds |= player->follows_idle ? 1U << TT_SIGNAL_CPU_IDLE : 0;
    player->reader = (tt_signal_reader){
        on_reading, player, player->census->markers_are_plain && !player->trace->options.no_caches};
    return status == TT_OK ? tt_read_signals(&player->reader, &player->dispatch, kinds, err)
                           : status;
}
