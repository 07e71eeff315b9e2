/*
 * Pairs the function_graph tracer's entries and exits. The two forms differ in small ways: in text
 * a call with no children is one entry that has a duration, and most exits name no function.
 */
#include "analysis/calls.h"

#include "analysis/gaps.h"
#include "base/error.h"
#include "base/id_map.h"
#include "table/log.h"
#include "table/walk.h"

enum {
    FUNC,
    DEPTH,
    DURATION,
    TID,
    BINDINGS
};

static const tt_binding bindings[] = {
    [FUNC] = {"func", TT_AS_VALUE},
    [DEPTH] = {"depth", TT_AS_INT},
    [DURATION] = {"duration_ns", TT_AS_INT},
    [TID] = {"__pid", TT_AS_INT},
};

/* Any integer but the first two may be TT_UNKNOWN. */
typedef struct {
    int64_t order; /* of its first event, and the log's key */
    int64_t start_ns;
    int64_t dur_ns;
    int64_t children_ns;
    int64_t tid;
    int64_t cpu;
    int64_t depth;
    tt_value func;
} call;

typedef struct {
    tt_trace *trace;
    tt_log calls;
    tt_id_map stacks; /* tt_vector of the open calls, outermost first */
    int64_t events;
    tt_vector gaps;
    size_t gaps_begun;
    int64_t *lost_until; /* by CPU: the end of its last gap that has begun */
    uint64_t unentered;
    uint64_t unfinished;
    bool failed;
} pairer;

/* Each CPU has an idle task of its own. Text that names no tasks can only be told apart by CPU. */
static tt_vector *find_stack(pairer *p, int64_t tid, uint32_t cpu)
{
    const uint64_t id = tid == TT_UNKNOWN || tid == 0 ? tt_id_pair(1, cpu) : tt_id_pair(0, tid);
    tt_vector *stack = tt_id_map_find(&p->stacks, id);
    if (stack)
        return stack;
    stack = tt_alloc_zeroed(p->trace->alloc, 1, sizeof *stack);
    if (stack && tt_id_map_set(&p->stacks, p->trace->alloc, id, stack))
        return stack;
    tt_free(p->trace->alloc, stack);
    return NULL;
}

static call *innermost(const tt_vector *stack)
{
    return stack->count ? (call *)stack->items + stack->count - 1 : NULL;
}

/* Logs a call that is not on the stack, and counts its time in its parent's. */
static void finish(pairer *p, const tt_vector *stack, const call *done)
{
    call *parent = innermost(stack);
    if (parent && parent->children_ns != TT_UNKNOWN &&
        (done->dur_ns == TT_UNKNOWN ||
         __builtin_add_overflow(parent->children_ns, done->dur_ns, &parent->children_ns)))
        parent->children_ns = TT_UNKNOWN;
    if (!tt_trace_in_window(p->trace, done->start_ns))
        return;
    p->unfinished += done->dur_ns == TT_UNKNOWN;
    call *logged = tt_log_add(&p->calls, done->order);
    p->failed |= !logged;
    if (logged)
        *logged = *done;
}

static call pop(tt_vector *stack)
{
    return ((call *)stack->items)[--stack->count];
}

/* The calls at this depth or deeper are over, though their exits were not seen. */
static void abandon_from(pairer *p, tt_vector *stack, int64_t depth)
{
    while (stack->count && innermost(stack)->depth >= depth) {
        const call open = pop(stack);
        finish(p, stack, &open);
    }
}

static void enter(pairer *p, tt_vector *stack, const call *entry)
{
    abandon_from(p, stack, entry->depth);
    if (entry->dur_ns != TT_UNKNOWN) {
        finish(p, stack, entry);
        return;
    }
    call *pushed = tt_vector_push(stack, p->trace->alloc, sizeof *pushed);
    p->failed |= !pushed;
    if (pushed)
        *pushed = *entry;
}

static bool is_exit_of(const pairer *p, const call *open, const call *exit)
{
    return open && open->depth == exit->depth && p->lost_until[open->cpu] <= open->start_ns &&
           p->lost_until[exit->cpu] <= open->start_ns &&
           (exit->func.kind == TT_NULL ||
            tt_str_equal(tt_value_str(open->func), tt_value_str(exit->func)));
}

/* exit->start_ns is the time of the exit itself. */
static void leave(pairer *p, tt_vector *stack, const call *exit)
{
    abandon_from(p, stack, exit->depth + 1);
    call done = *exit;
    if (is_exit_of(p, innermost(stack), exit)) {
        done = pop(stack);
        done.dur_ns = exit->dur_ns;
        if (done.dur_ns == TT_UNKNOWN && exit->start_ns > done.start_ns)
            done.dur_ns = exit->start_ns - done.start_ns;
    } else { /* it began before the trace or in a gap, or tracing_thresh keeps only exits */
        abandon_from(p, stack, exit->depth);
        if (done.dur_ns != TT_UNKNOWN)
            done.start_ns -= done.dur_ns < done.start_ns ? done.dur_ns : done.start_ns;
        done.children_ns = TT_UNKNOWN;
        p->unentered += tt_trace_in_window(p->trace, done.start_ns);
    }
    finish(p, stack, &done);
}

static void note_gaps(pairer *p, int64_t ts_ns)
{
    const tt_gap *gaps = p->gaps.items;
    for (; p->gaps_begun < p->gaps.count && gaps[p->gaps_begun].time.start_ns < ts_ns;
         p->gaps_begun++) {
        const tt_gap *gap = &gaps[p->gaps_begun];
        if (gap->cpu < TT_MAX_CPUS && gap->time.end_ns > p->lost_until[gap->cpu])
            p->lost_until[gap->cpu] = gap->time.end_ns;
    }
}

static void take_step(pairer *p, const tt_step *step, bool is_entry)
{
    const int64_t depth = tt_step_int(step, DEPTH);
    const int64_t dur_ns = tt_step_int(step, DURATION);
    if (depth < INT32_MIN || depth > INT32_MAX)
        return; /* a line that fitted no layout */
    const call event = {
        .order = p->events++,
        .start_ns = step->ts_ns,
        .dur_ns = dur_ns < 0 ? TT_UNKNOWN : dur_ns,
        .tid = tt_step_int(step, TID),
        .cpu = step->cpu,
        .depth = depth,
        .func = tt_step_value(step, FUNC),
    };
    note_gaps(p, step->ts_ns);
    tt_vector *stack = find_stack(p, event.tid, step->cpu);
    if (!stack)
        p->failed = true;
    else if (is_entry)
        enter(p, stack, &event);
    else
        leave(p, stack, &event);
}

static tt_status pair_events(pairer *p, tt_error *err)
{
    const tt_table *entries = tt_trace_find(p->trace, tt_str_of("funcgraph_entry"));
    const tt_table *exits = tt_trace_find(p->trace, tt_str_of("funcgraph_exit"));
    tt_walk *walk = NULL;
    tt_status status = tt_walk_new(p->trace, &walk, err);
    if (status == TT_OK)
        status = tt_walk_add(walk, entries, bindings, BINDINGS, NULL, err);
    if (status == TT_OK)
        status = tt_walk_add(walk, exits, bindings, BINDINGS, NULL, err);
    for (const tt_step *step; status == TT_OK && !p->failed && (step = tt_walk_next(walk));)
        take_step(p, step, step->source->table == entries);
    tt_walk_free(walk);

    for (size_t i = 0; i < p->stacks.slot_count; i++) {
        tt_vector *stack = p->stacks.slots[i].value;
        if (!stack)
            continue;
        abandon_from(p, stack, INT64_MIN);
        tt_vector_free(stack, p->trace->alloc);
        tt_free(p->trace->alloc, stack);
    }
    return status == TT_OK && p->failed ? tt_log_failure(&p->calls, err) : status;
}

static int64_t self_time(const call *done)
{
    if (done->dur_ns == TT_UNKNOWN || done->children_ns == TT_UNKNOWN)
        return TT_UNKNOWN;
    /* Text drops the last digits of a long duration, so children can seem to outlast it. */
    return done->dur_ns > done->children_ns ? done->dur_ns - done->children_ns : 0;
}

/* The log has a parent before its children, which the table keeps when they start together. */
static tt_status tabulate(pairer *p, tt_error *err)
{
    static const tt_column_spec columns[] = {
        {"start_ns", TT_TYPE_INT}, {"dur_ns", TT_TYPE_INT}, {"self_ns", TT_TYPE_INT},
        {"tid", TT_TYPE_INT},      {"cpu", TT_TYPE_INT},    {"depth", TT_TYPE_INT},
        {"func", TT_TYPE_TEXT},
    };
    tt_builder builder;
    tt_status status = tt_builder_start(&builder, p->trace, "function_call", columns,
                                        sizeof columns / sizeof *columns, err);
    tt_merger calls = tt_log_read(&p->calls);
    for (const call *done; status == TT_OK && (done = tt_merger_next(&calls));) {
        const tt_value cells[] = {
            tt_int(done->start_ns),
            tt_int_if_known(done->dur_ns),
            tt_int_if_known(self_time(done)),
            tt_int_if_known(done->tid),
            tt_int(done->cpu),
            tt_int(done->depth),
            done->func,
        };
        status = tt_builder_add_keyed(&builder, done->start_ns, cells, err);
    }
    if (status == TT_OK && calls.failed)
        status = tt_fail_memory(err);
    tt_merger_free(&calls);
    return status == TT_OK ? tt_builder_publish(&builder, NULL, err) : status;
}

tt_status tt_build_function_call(tt_trace *trace, tt_error *err)
{
    pairer p = {trace, tt_log_of(trace, sizeof(call))};
    p.lost_until = tt_alloc_zeroed(trace->alloc, TT_MAX_CPUS, sizeof *p.lost_until);
    tt_status status =
        p.lost_until ? tt_find_gaps(trace, tt_trace_find(trace, tt_str_of("_lost")), &p.gaps, err)
                     : tt_fail_memory(err);
    if (status == TT_OK)
        status = pair_events(&p, err);
    if (status == TT_OK)
        status = tabulate(&p, err);
    if (status == TT_OK && p.unfinished)
        status = tt_trace_add_note(trace, "function calls with no duration", p.unfinished, err);
    if (status == TT_OK && p.unentered)
        status = tt_trace_add_note(trace, "function calls with no entry, and so no self time",
                                   p.unentered, err);
    tt_log_free(&p.calls);
    tt_id_map_free(&p.stacks, trace->alloc);
    tt_vector_free(&p.gaps, trace->alloc);
    tt_free(trace->alloc, p.lost_until);
    return status;
}
