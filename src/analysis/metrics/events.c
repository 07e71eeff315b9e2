/* Counts of events, which a replay yields at no cost, and the length of the trace. */
#include "analysis/metrics/probes.h"

typedef struct {
    const tt_table *table;
    uint64_t played;
    tt_series counts;
} event_counts;

bool tt_list_events(tt_schedule_probe *probe, const tt_trace *trace)
{
    for (size_t i = 0; i < trace->tables.count; i++) {
        const tt_table *table = ((tt_table *const *)trace->tables.items)[i];
        if (!table->holds_events || !table->event_count)
            continue;
        event_counts *events = tt_vector_push(&probe->events, probe->alloc, sizeof *events);
        if (!events)
            return false;
        events->table = table;
    }
    return true;
}

/* Plays up to until_ns, and counts the events for a part, or for none if that is TT_PARTS. */
static tt_status play_part(tt_schedule_probe *probe, int64_t until_ns, size_t part, tt_error *err)
{
    const tt_status status = tt_replay_play_until(probe->replay, until_ns, err);
    for (size_t i = 0; i < probe->events.count; i++) {
        event_counts *events = (event_counts *)probe->events.items + i;
        const uint64_t played = tt_replay_count(probe->replay, events->table->id);
        if (part < TT_PARTS)
            events->counts.parts[part] = (double)(played - events->played);
        events->played = played;
    }
    return status;
}

tt_status tt_play_and_count(tt_schedule_probe *probe, tt_error *err)
{
    const tt_interval span = probe->span;
    tt_status status = play_part(probe, probe->before_window_ns, TT_PARTS, err);
    for (size_t part = 0; part < TT_PARTS && status == TT_OK; part++) {
        const uint64_t last_ns = (uint64_t)probe->ruler.part_ns * (part + 1) - 1;
        const bool inside = last_ns < (uint64_t)tt_interval_length(span);
        status =
            play_part(probe, inside ? span.start_ns + (int64_t)last_ns : span.end_ns, part, err);
    }
    return status == TT_OK ? tt_replay_play(probe->replay, err) : status;
}

void tt_add_events(const tt_schedule_probe *probe, tt_sheet *sheet)
{
    tt_series all = {0};
    for (size_t i = 0; i < probe->events.count; i++) {
        const event_counts *events = (const event_counts *)probe->events.items + i;
        const tt_table *table = events->table;
        const tt_estimate count = tt_estimate_sum(&events->counts);
        if (count.value == 0)
            continue;
        tt_series_add_series(&all, &events->counts);
        tt_reading *reading =
            tt_sheet_add(sheet, TT_METRIC_EVENT_COUNT, tt_str_of(table->name), count);
        if (table->word && strcmp(table->word, table->name) != 0)
            tt_sheet_set_alias(sheet, reading, table->word);
    }
    tt_sheet_add(sheet, TT_METRIC_EVENT_COUNT, tt_str_of(""), tt_estimate_sum(&all));
    tt_sheet_add(sheet, TT_METRIC_DURATION, tt_str_of(""),
                 (tt_estimate){(double)tt_interval_length(probe->span), 0});
}
