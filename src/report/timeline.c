#include "report/timeline.h"

#include "analysis/gaps.h"
#include "base/error.h"
#include "base/number.h"
#include "report/span.h"

#include <math.h>

enum {
    LEAST_RATE_BINS = 100,
    RATE_BINS = 1000,
    EVENTS_PER_BIN = 50, /* fewer would plot noise */
};

static tt_status add_piece(tt_timeline *self, tt_lane_kind kind, size_t lane, tt_piece piece,
                           tt_error *err)
{
    if (lane >= TT_LANES_PER_KIND) {
        self->lanes_left_out = true;
        return TT_OK;
    }
    return tt_lanes_add(&self->lanes, kind, lane, piece) ? TT_OK : tt_fail_memory(err);
}

static tt_piece labelled_piece(tt_interval time, int64_t label)
{
    tt_piece piece = tt_piece_of(time, 1);
    piece.label = label;
    piece.label_ns = piece.known_ns;
    return piece;
}

static tt_status on_run(void *user, const tt_run *run, tt_error *err)
{
    tt_timeline *self = user;
    const tt_status status = self->history ? tt_history_add_run(self->history, run, err) : TT_OK;
    if (status != TT_OK || tt_interval_length(run->time) == 0)
        return status;
    if (run->thread->tid == TT_IDLE_TID)
        return add_piece(self, TT_LANE_RUN, run->cpu, tt_piece_of(run->time, 0), err);

    const size_t name = run->thread->name_number;
    if (!tt_vector_extend(&self->run_ns, self->trace->alloc, sizeof(int64_t), name + 1))
        return tt_fail_memory(err);
    int64_t *total_ns = (int64_t *)self->run_ns.items + name;
    if (__builtin_add_overflow(*total_ns, tt_interval_length(run->time), total_ns))
        *total_ns = INT64_MAX;
    tt_piece piece = labelled_piece(run->time, (int64_t)name);
    piece.tid = run->thread->tid;
    return add_piece(self, TT_LANE_RUN, run->cpu, piece, err);
}

static tt_status add_idle(tt_timeline *self, tt_lane_kind kind, size_t lane, const tt_level *level,
                          tt_error *err)
{
    if (tt_interval_length(level->time) == 0)
        return TT_OK;
    const int64_t state = level->value.kind == TT_NULL ? TT_SOME_IDLE_STATE : level->value.i;
    const tt_piece piece =
        state == TT_AWAKE ? tt_piece_of(level->time, 0) : labelled_piece(level->time, state);
    return add_piece(self, kind, lane, piece, err);
}

static tt_status on_level(void *user, const tt_level *level, tt_error *err)
{
    tt_timeline *self = user;
    const tt_signal *signal = level->signal;
    const size_t cpu = (size_t)signal->cpu;
    if (signal->kind == TT_SIGNAL_CPU_IDLE)
        return add_idle(self, TT_LANE_IDLE, cpu, level, err);
    if (signal->kind == TT_SIGNAL_CLUSTER_IDLE)
        return add_idle(self, TT_LANE_CLUSTER_IDLE,
                        (size_t)(signal->cluster - self->model->clusters), level, err);
    double real = 0; /* a class file may feed these signals, with any number */
    if (!tt_value_real(level->value, &real) || !(fabs(real) < 1e15))
        return TT_OK;
    const tt_piece piece = tt_piece_of(level->time, (int64_t)real);
    switch (signal->kind) {
    case TT_SIGNAL_CPU_FREQUENCY:
        return add_piece(self, TT_LANE_FREQUENCY, cpu, piece, err);
    case TT_SIGNAL_CPU_UTIL:
        return add_piece(self, TT_LANE_UTIL, cpu, piece, err);
    case TT_SIGNAL_CPU_CAPACITY:
        return add_piece(self, TT_LANE_CAPACITY, cpu, piece, err);
    case TT_SIGNAL_OVERUTILIZED:
        return add_piece(self, TT_LANE_OVERUTILIZED, 0, tt_piece_of(level->time, piece.max != 0),
                         err);
    default: {
        const size_t zone = tt_map_add(&self->zones, signal->key);
        return zone == TT_MAP_NONE ? tt_fail_memory(err)
                                   : add_piece(self, TT_LANE_TEMPERATURE, zone, piece, err);
    }
    }
}

static tt_status add_gap(tt_timeline *self, const tt_gap *gap, int64_t *covered_ns, tt_error *err)
{
    tt_interval time = gap->time;
    time.start_ns = time.start_ns > *covered_ns ? time.start_ns : *covered_ns;
    time.end_ns = time.end_ns < self->span.end_ns ? time.end_ns : self->span.end_ns;
    if (time.end_ns <= time.start_ns)
        return TT_OK;
    *covered_ns = time.end_ns;
    return add_piece(self, TT_LANE_LOST, gap->cpu, tt_piece_of(time, 1), err);
}

static tt_status add_gaps(tt_timeline *self, tt_error *err)
{
    int64_t covered_ns[TT_LANES_PER_KIND];
    for (size_t cpu = 0; cpu < TT_LANES_PER_KIND; cpu++)
        covered_ns[cpu] = self->span.start_ns;
    tt_vector gaps = {0};
    const tt_table *lost = tt_trace_find(self->trace, tt_str_of("_lost"));
    tt_status status = tt_find_gaps(self->trace, lost, &gaps, err);
    for (size_t i = 0; status == TT_OK && i < gaps.count; i++) {
        const tt_gap *gap = (const tt_gap *)gaps.items + i;
        if (gap->cpu < TT_LANES_PER_KIND)
            status = add_gap(self, gap, &covered_ns[gap->cpu], err);
    }
    tt_vector_free(&gaps, self->trace->alloc);
    return status;
}

typedef struct {
    tt_interval span;
    int64_t bin_ns;
    uint64_t counts[RATE_BINS];
} rate_bins;

static void count_events(void *user, const int64_t *ts_ns, size_t count)
{
    rate_bins *bins = user;
    for (size_t i = 0; i < count && ts_ns[i] <= bins->span.end_ns; i++)
        if (ts_ns[i] >= bins->span.start_ns)
            bins->counts[(ts_ns[i] - bins->span.start_ns) / bins->bin_ns]++;
}

static tt_status add_event_rate(tt_timeline *self, tt_error *err)
{
    const tt_interval span = self->span;
    const uint64_t wanted = self->trace->summary.events / EVENTS_PER_BIN + LEAST_RATE_BINS;
    const int64_t most = wanted < RATE_BINS ? (int64_t)wanted : RATE_BINS;
    rate_bins bins = {span, tt_interval_length(span) / most + 1};
    if (!tt_read_event_times(self->trace, 0, count_events, &bins))
        return TT_OK;

    tt_status status = TT_OK;
    const uint64_t *count = bins.counts;
    for (int64_t start_ns = span.start_ns; status == TT_OK && start_ns < span.end_ns; count++) {
        const int64_t end_ns =
            bins.bin_ns < span.end_ns - start_ns ? start_ns + bins.bin_ns : span.end_ns;
        const int64_t rate = (int64_t)((double)*count * TT_NS_PER_SECOND / (double)bins.bin_ns);
        const tt_piece piece = tt_piece_of((tt_interval){start_ns, end_ns}, rate);
        status = add_piece(self, TT_LANE_EVENT_RATE, 0, piece, err);
        start_ns = end_ns;
    }
    return status;
}

tt_status tt_timeline_new(tt_trace *trace, tt_history *history, tt_timeline **timeline,
                          tt_error *err)
{
    tt_timeline *self = *timeline = tt_alloc_zeroed(trace->alloc, 1, sizeof *self);
    if (!self)
        return tt_fail_memory(err);
    self->trace = trace;
    self->history = history;
    self->span = tt_drawn_span(trace, &self->strays);
    self->zones.alloc = self->lanes.alloc = trace->alloc;
    const tt_listener listener = {
        .user = self,
        .run = on_run,
        .level = on_level,
        .signals = 1U << TT_SIGNAL_CPU_FREQUENCY | 1U << TT_SIGNAL_CPU_IDLE |
                   1U << TT_SIGNAL_CLUSTER_IDLE | 1U << TT_SIGNAL_CPU_UTIL |
                   1U << TT_SIGNAL_CPU_CAPACITY | 1U << TT_SIGNAL_OVERUTILIZED |
                   1U << TT_SIGNAL_TEMPERATURE,
    };
    const tt_status status = tt_trace_model(trace, &self->model, err);
    return status == TT_OK ? tt_player_new(trace, &listener, &self->player, err) : status;
}

tt_status tt_timeline_gather(tt_timeline *timeline, tt_error *err)
{
    tt_status status = tt_player_play(timeline->player, err);
    if (status == TT_OK)
        status = add_gaps(timeline, err);
    return status == TT_OK ? add_event_rate(timeline, err) : status;
}

void tt_timeline_free(tt_timeline *timeline)
{
    if (!timeline)
        return;
    const tt_allocator *alloc = timeline->trace->alloc;
    tt_player_free(timeline->player);
    tt_map_free(&timeline->zones);
    tt_lanes_free(&timeline->lanes);
    tt_vector_free(&timeline->run_ns, alloc);
    tt_free(alloc, timeline);
}
