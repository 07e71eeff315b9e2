/* Following the handlers of hard and soft interrupts. */
#include "analysis/model/player.h"

tt_status tt_change_handlers(tt_player *player, const tt_step *step, tt_handlers handlers,
                             tt_error *err)
{
    tt_cpu_state *cpu = tt_player_cpu(player, step->cpu);
    const tt_handlers before = cpu->handlers;
    tt_interrupt_time passed = {{cpu->interrupted_ns, step->ts_ns}, step->cpu, !before.hard};
    cpu->handlers = handlers;
    cpu->interrupted_ns = step->ts_ns;
    bool clipped = false;
    if (!(before.hard || before.soft) || !tt_clip(player, &passed.time, &clipped))
        return TT_OK;
    return player->listener.interrupt(player->listener.user, &passed, err);
}

/* Hard handlers do not nest, so one that is still open here has lost its exit. */
static tt_handlers *drop_open_hard(const tt_player *player, const tt_step *step)
{
    tt_cpu_state *cpu = tt_player_cpu(player, step->cpu);
    if (cpu->handlers.hard)
        cpu->interrupted_ns = step->ts_ns;
    cpu->handlers.hard = false;
    return &cpu->handlers;
}

static tt_status on_hard_entry(void *player, const tt_step *step, tt_error *err)
{
    const bool soft = drop_open_hard(player, step)->soft;
    return tt_change_handlers(player, step, (tt_handlers){true, soft}, err);
}

static tt_status on_hard_exit(void *player, const tt_step *step, tt_error *err)
{
    const bool soft = tt_player_cpu(player, step->cpu)->handlers.soft;
    return tt_change_handlers(player, step, (tt_handlers){false, soft}, err);
}

static tt_status on_soft_entry(void *player, const tt_step *step, tt_error *err)
{
    drop_open_hard(player, step)->soft = false;
    return tt_change_handlers(player, step, (tt_handlers){.soft = true}, err);
}

static tt_status on_soft_exit(void *player, const tt_step *step, tt_error *err)
{
    drop_open_hard(player, step);
    return tt_change_handlers(player, step, (tt_handlers){0}, err);
}

/* Either event alone tells nothing. */
static tt_status follow_pair(tt_player *player, const char *entry, tt_event_handler *on_entry,
                             const char *exit, tt_event_handler *on_leave, tt_error *err)
{
    const tt_table *entries = tt_find_events(player->trace, entry);
    const tt_table *exits = tt_find_events(player->trace, exit);
    if (!entries || !exits)
        return TT_OK;
    tt_dispatch *dispatch = &player->dispatch;
    const tt_status status =
        tt_dispatch_subscribe(dispatch, entries, NULL, 0, on_entry, player, err);
    return status == TT_OK ? tt_dispatch_subscribe(dispatch, exits, NULL, 0, on_leave, player, err)
                           : status;
}

tt_status tt_follow_interrupts(tt_player *player, tt_error *err)
{
    if (!player->listener.interrupt)
        return TT_OK;
    const tt_status status = follow_pair(player, "irq_handler_entry", on_hard_entry,
                                         "irq_handler_exit", on_hard_exit, err);
    return status == TT_OK ? follow_pair(player, "softirq_entry", on_soft_entry, "softirq_exit",
                                         on_soft_exit, err)
                           : status;
}
