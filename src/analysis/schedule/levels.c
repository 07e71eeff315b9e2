/* Following what holds until it changes: frequency, idle state, temperature and interrupts. */
#include "analysis/names.h"
#include "analysis/schedule/state.h"
#include "base/error.h"
#include "base/number.h"

static tt_status tell(tt_replay *replay, tt_level level, tt_error *err)
{
    if (level.time.end_ns < level.time.start_ns || !tt_clip(replay->trace, &level.time))
        return TT_OK;
    return replay->listener.level(replay->listener.user, &level, err);
}

static tt_status end_level(tt_replay *replay, tt_held_level *held, tt_level_kind kind,
                           uint32_t owner, int64_t end_ns, tt_error *err)
{
    if (!held->known)
        return TT_OK;
    held->known = false;
    return tell(replay, (tt_level){kind, {held->since_ns, end_ns}, owner, held->value}, err);
}

static tt_status set_cpu_level(tt_replay *replay, const tt_step *row, tt_level_kind kind,
                               uint32_t cpu, int64_t value, tt_error *err)
{
    tt_cpu_state *state = tt_replay_cpu(replay, cpu);
    const tt_status status = end_level(replay, &state->held[kind], kind, cpu, row->ts_ns, err);
    /* Another CPU may log a change while this one is in a gap. */
    const int64_t since_ns =
        row->ts_ns > state->blind_until_ns ? row->ts_ns : state->blind_until_ns;
    state->held[kind] = (tt_held_level){true, row->cpu, since_ns, value};
    return status;
}

enum {
    STATE,
    CPU
};

tt_status tt_on_frequency(tt_replay *replay, const tt_step *row, tt_error *err)
{
    int64_t khz = 0;
    uint32_t cpu = 0;
    if (!tt_field_int(row, STATE, &khz) || !tt_field_cpu(row, CPU, &cpu))
        return tt_skip_unreadable(replay);
    return set_cpu_level(replay, row, TT_LEVEL_FREQUENCY, cpu, khz, err);
}

static bool take_number(tt_str *text, const char *key, int64_t *number)
{
    *text = tt_str_trim_start(*text);
    return tt_str_take(text, key) && tt_take_int(text, number);
}

/* devlib writes "cpu_frequency_devlib:   state=999000 cpu_id=0" as a capture starts and stops. */
tt_status tt_on_marker(tt_replay *replay, const tt_step *row, tt_error *err)
{
    tt_str text = tt_value_str(tt_step_value(row, 0));
    if (!tt_str_take(&text, "cpu_frequency_devlib:"))
        return TT_OK;
    int64_t khz = 0;
    int64_t cpu = 0;
    if (!take_number(&text, "state=", &khz) || !take_number(&text, "cpu_id=", &cpu) || cpu < 0 ||
        cpu >= TT_MAX_CPUS)
        return tt_skip_unreadable(replay);
    return set_cpu_level(replay, row, TT_LEVEL_FREQUENCY, (uint32_t)cpu, khz, err);
}

tt_status tt_on_idle(tt_replay *replay, const tt_step *row, tt_error *err)
{
    int64_t state = 0;
    uint32_t cpu = 0;
    if (!tt_field_int(row, STATE, &state) || !tt_field_cpu(row, CPU, &cpu))
        return tt_skip_unreadable(replay);
    return set_cpu_level(replay, row, TT_LEVEL_IDLE, cpu, state == UINT32_MAX ? TT_AWAKE : state,
                         err);
}

tt_status tt_on_temperature(tt_replay *replay, const tt_step *row, tt_error *err)
{
    enum {
        TEMP,
        ZONE
    };
    int64_t temperature = 0;
    if (!tt_field_int(row, TEMP, &temperature))
        return tt_skip_unreadable(replay);
    const tt_str name = tt_value_str(tt_step_value(row, ZONE));
    const size_t zone = tt_add_name(&replay->names, name);
    if (zone == TT_MAP_NONE ||
        !tt_vector_extend(&replay->zones, replay->trace->alloc, sizeof(tt_held_level), zone + 1))
        return tt_fail_memory(err);

    tt_held_level *held = (tt_held_level *)replay->zones.items + zone;
    const tt_status status =
        end_level(replay, held, TT_LEVEL_TEMPERATURE, (uint32_t)zone, row->ts_ns, err);
    *held = (tt_held_level){true, row->cpu, row->ts_ns, temperature};
    return status;
}

/* Tells of the time since the CPU's last interrupt event, if it is known to be of this kind. */
static tt_status pass_interrupt_time(tt_replay *replay, const tt_step *row, tt_level_kind kind,
                                     bool known, tt_error *err)
{
    tt_cpu_state *cpu = &replay->cpus[row->cpu];
    const tt_level level = {kind, {cpu->interrupted_ns, row->ts_ns}, row->cpu, 0};
    cpu->interrupted_ns = row->ts_ns;
    return known ? tell(replay, level, err) : TT_OK;
}

tt_status tt_on_irq_entry(tt_replay *replay, const tt_step *row, tt_error *err)
{
    tt_cpu_state *cpu = tt_replay_cpu(replay, row->cpu);
    const bool in_softirq = cpu->in_softirq && !cpu->in_irq;
    cpu->in_irq = true;
    return pass_interrupt_time(replay, row, TT_LEVEL_SOFTIRQ, in_softirq, err);
}

tt_status tt_on_irq_exit(tt_replay *replay, const tt_step *row, tt_error *err)
{
    tt_cpu_state *cpu = tt_replay_cpu(replay, row->cpu);
    const bool entered = cpu->in_irq;
    cpu->in_irq = false;
    return pass_interrupt_time(replay, row, TT_LEVEL_IRQ, entered, err);
}

tt_status tt_on_softirq_entry(tt_replay *replay, const tt_step *row, tt_error *err)
{
    tt_cpu_state *cpu = tt_replay_cpu(replay, row->cpu);
    cpu->in_softirq = true;
    cpu->in_irq = false;
    return pass_interrupt_time(replay, row, TT_LEVEL_SOFTIRQ, false, err);
}

tt_status tt_on_softirq_exit(tt_replay *replay, const tt_step *row, tt_error *err)
{
    tt_cpu_state *cpu = tt_replay_cpu(replay, row->cpu);
    const bool entered = cpu->in_softirq && !cpu->in_irq;
    cpu->in_softirq = false;
    cpu->in_irq = false;
    return pass_interrupt_time(replay, row, TT_LEVEL_SOFTIRQ, entered, err);
}

static const uint32_t every_cpu = UINT32_MAX;

static tt_status end_cpu_levels(tt_replay *replay, uint32_t cpu, int64_t end_ns, tt_error *err)
{
    tt_status status = TT_OK;
    for (uint32_t owner = 0; owner < replay->cpu_count; owner++) {
        for (tt_level_kind kind = 0; kind <= TT_LEVEL_IDLE && status == TT_OK; kind++) {
            tt_held_level *held = &replay->cpus[owner].held[kind];
            if (cpu == every_cpu || cpu == owner || cpu == held->logged_on)
                status = end_level(replay, held, kind, owner, end_ns, err);
        }
    }
    return status;
}

tt_status tt_abandon_levels(tt_replay *replay, uint32_t cpu, int64_t end_ns, tt_error *err)
{
    replay->cpus[cpu].in_irq = false;
    replay->cpus[cpu].in_softirq = false;
    return end_cpu_levels(replay, cpu, end_ns, err);
}

tt_status tt_finish_levels(tt_replay *replay, tt_error *err)
{
    const int64_t end_ns = replay->trace->summary.end_ns;
    tt_held_level *zones = replay->zones.items;
    tt_status status = end_cpu_levels(replay, every_cpu, end_ns, err);
    for (uint32_t zone = 0; zone < replay->zones.count && status == TT_OK; zone++)
        status = end_level(replay, &zones[zone], TT_LEVEL_TEMPERATURE, zone, end_ns, err);
    return status;
}
