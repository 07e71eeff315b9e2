/* Statistics of waits for a CPU, and the longest of them. */
#include "analysis/model/latency.h"

#include "analysis/model/blame.h"
#include "analysis/names.h"
#include "analysis/samples.h"
#include "base/error.h"
#include "base/number.h"

enum {
    DEFAULT_WORST = 10,
    MAX_WORST = 1000,
    FIRST_EDGE_NS = 1000,
};

_Static_assert(sizeof(void *) != 8 || sizeof(tt_long_wait) == 72, "programs index arrays of it");

typedef enum {
    BY_TASK,
    BY_PRIORITY,
    PREEMPTED_BY_TASK,
    GROUPINGS
} grouping;

typedef enum {
    WAKEUPS,
    PREEMPTIONS,
    UNFINISHED,
    LISTS
} wait_list;

/* The public part comes first, so that tt_latency_free() finds the rest. */
typedef struct {
    tt_latency latency;
    tt_allocator alloc;
    tt_vector groups[GROUPINGS]; /* tt_latency_group, at first by the number of the key */
    tt_vector histogram;
    tt_vector longest; /* tt_long_wait, list after list */
    tt_vector blame;   /* tt_blame, likewise */
} report;

typedef struct {
    tt_interval time;
    const tt_thread *thread;
    int64_t prio;
    uint32_t cpu;
    bool preempted;
} candidate;

typedef struct {
    tt_vector waits;  /* candidate */
    int64_t least_ns; /* that can still be among the longest */
} shortlist;

struct tt_latency_meter {
    tt_trace *trace;
    report *out;
    tt_latency_options options; /* with a worst of 0, no waits are listed */
    int64_t wanted_tid;         /* -1 unless options.task is a number */
    bool task_seen;
    tt_map priorities;
    tt_samples samples[GROUPINGS];
    shortlist lists[LISTS];
};

static int by_length(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    const int order = tt_compare_ints(tt_interval_length(b->time), tt_interval_length(a->time));
    if (order || a->time.start_ns != b->time.start_ns)
        return order ? order : tt_compare_ints(a->time.start_ns, b->time.start_ns);
    return tt_compare_ints(a->thread->number, b->thread->number);
}

static void keep_longest(shortlist *list, size_t count)
{
    tt_vector_sort(&list->waits, sizeof(candidate), by_length);
    if (list->waits.count <= count)
        return;
    list->waits.count = count;
    list->least_ns = tt_interval_length(((const candidate *)list->waits.items)[count - 1].time);
}

static bool offer(tt_latency_meter *job, wait_list which, const candidate *wait)
{
    shortlist *list = &job->lists[which];
    if (!job->options.worst || tt_interval_length(wait->time) < list->least_ns)
        return true;
    candidate *added = tt_vector_push(&list->waits, &job->out->alloc, sizeof *added);
    if (!added)
        return false;
    *added = *wait;
    if (list->waits.count > 2 * job->options.worst)
        keep_longest(list, job->options.worst);
    return true;
}

static bool add_to_group(tt_latency_meter *job, grouping by, size_t number, tt_value key,
                         tt_interval time)
{
    tt_vector *groups = &job->out->groups[by];
    if (number == TT_MAP_NONE ||
        !tt_vector_extend(groups, &job->out->alloc, sizeof(tt_latency_group), number + 1))
        return false;
    ((tt_latency_group *)groups->items)[number].key = key;
    tt_samples_add(&job->samples[by],
                   (tt_sample){tt_interval_length(time), time.start_ns, (uint32_t)number});
    return true;
}

static bool is_wanted(tt_latency_meter *job, const tt_thread *thread, int64_t cpu)
{
    const char *task = job->options.task;
    if (!thread->chosen ||
        (task && thread->tid != job->wanted_tid && !tt_str_is(thread->name, task)))
        return false;
    job->task_seen = true;
    return !job->options.has_cpu || cpu == job->options.cpu;
}

static int64_t known_prio(int64_t prio)
{
    return prio == TT_UNKNOWN ? 0 : prio;
}

tt_status tt_latency_meter_wait(void *meter, const tt_wait *wait, tt_error *err)
{
    tt_latency_meter *job = meter;
    const tt_thread *thread = wait->thread;
    if (wait->unfinished || !is_wanted(job, thread, wait->cpu))
        return TT_OK;
    if (wait->was_running) {
        job->out->latency.already_running++;
        return TT_OK;
    }
    const int64_t prio = known_prio(wait->prio);
    const size_t priority = tt_map_add(&job->priorities, tt_bytes_of(&prio, sizeof prio));
    const bool added =
        add_to_group(job, BY_TASK, thread->name_number, tt_text(thread->name), wait->time) &&
        add_to_group(job, BY_PRIORITY, priority, tt_int(prio), wait->time) &&
        offer(job, WAKEUPS, &(candidate){wait->time, thread, prio, wait->cpu});
    return added ? TT_OK : tt_fail_memory(err);
}

tt_status tt_latency_meter_state(void *meter, const tt_state *state, tt_error *err)
{
    tt_latency_meter *job = meter;
    const tt_thread *thread = state->thread;
    const bool preempted = state->kind == TT_PREEMPTED;
    if (!(preempted || state->unfinished) || !is_wanted(job, thread, state->cpu))
        return TT_OK;
    const candidate wait = {state->time, thread, known_prio(state->prio), (uint32_t)state->cpu,
                            preempted};
    job->out->latency.unfinished += state->unfinished;
    const bool added = offer(job, state->unfinished ? UNFINISHED : PREEMPTIONS, &wait) &&
                       (!preempted || add_to_group(job, PREEMPTED_BY_TASK, thread->name_number,
                                                   tt_text(thread->name), state->time));
    return added ? TT_OK : tt_fail_memory(err);
}

static tt_status collect_waits(tt_trace *trace, tt_latency_meter *job, tt_error *err)
{
    const tt_model *model = NULL;
    tt_status status = tt_trace_model(trace, &model, err);
    if (status == TT_OK)
        status = tt_model_expect_process(model, err);
    const tt_listener listener = {job, .state = tt_latency_meter_state,
                                  .wait = tt_latency_meter_wait, .states = TT_WAITING_STATES};
    if (status == TT_OK)
        status = tt_play(trace, &listener, err);
    if (status != TT_OK || !job->options.task || job->task_seen)
        return status;

    tt_buffer names = {.alloc = trace->alloc};
    for (size_t i = 0; i < model->names.count; i++)
        tt_add_candidate(&names, tt_map_key(&model->names, i));
    return tt_fail_near(&names, "no wait belongs to a task", job->options.task, err);
}

static int by_longest_wait(const void *left, const void *right)
{
    const tt_statistics *a = &((const tt_latency_group *)left)->statistics;
    const tt_statistics *b = &((const tt_latency_group *)right)->statistics;
    return a->max_ns != b->max_ns ? tt_compare_ints(b->max_ns, a->max_ns)
                                  : tt_compare_ints(a->max_at_ns, b->max_at_ns);
}

static int by_priority(const void *left, const void *right)
{
    return tt_compare_ints(((const tt_latency_group *)left)->key.i,
                           ((const tt_latency_group *)right)->key.i);
}

/* Fills in the groups' statistics, drops those with no waits, and sorts the rest. */
static tt_status summarize_groups(tt_vector *groups, tt_samples *samples,
                                  int (*compare)(const void *, const void *), tt_error *err)
{
    const tt_status status = tt_samples_sort(samples, err);
    if (status != TT_OK)
        return status;
    tt_latency_group *list = groups->items;
    size_t kept = 0;
    for (size_t i = 0; i < groups->count; i++) {
        const tt_sorted waits = tt_samples_of(samples, i);
        if (waits.count)
            list[kept++] = (tt_latency_group){list[i].key, tt_summarize(waits)};
    }
    groups->count = kept;
    tt_vector_sort(groups, sizeof *list, compare);
    return TT_OK;
}

/* The edge after one of 0, 1000, 2000, 5000, 10000 and so on. */
static int64_t next_edge(int64_t edge)
{
    if (edge > INT64_MAX / 3)
        return INT64_MAX;
    int64_t leading = edge;
    while (leading >= 10)
        leading /= 10;
    return !edge ? FIRST_EDGE_NS : edge * 2 + (leading == 2 ? edge / 2 : 0);
}

static bool fill_histogram(report *out, tt_sorted waits)
{
    for (tt_latency_bucket bucket = {0}; waits.count; bucket.from_ns = bucket.to_ns) {
        bucket.to_ns = next_edge(bucket.from_ns);
        for (bucket.count = 0; bucket.count < waits.count; bucket.count++)
            if (tt_sorted_at(waits, bucket.count)->ns >= bucket.to_ns && bucket.to_ns < INT64_MAX)
                break;
        waits.first += bucket.count;
        waits.count -= bucket.count;
        if (!bucket.count && !out->histogram.count)
            continue;
        tt_latency_bucket *added = tt_vector_push(&out->histogram, &out->alloc, sizeof *added);
        if (!added)
            return false;
        *added = bucket;
    }
    return true;
}

static tt_status explain_longest(tt_trace *trace, tt_latency_meter *job, tt_error *err)
{
    report *out = job->out;
    for (wait_list which = 0; which < LISTS; which++) {
        shortlist *list = &job->lists[which];
        keep_longest(list, job->options.worst);
        for (size_t i = 0; i < list->waits.count; i++) {
            const candidate *wait = (const candidate *)list->waits.items + i;
            tt_long_wait *listed = tt_vector_push(&out->longest, &out->alloc, sizeof *listed);
            tt_blame *blame = tt_vector_push(&out->blame, &out->alloc, sizeof *blame);
            if (!listed || !blame)
                return tt_fail_memory(err);
            *listed = (tt_long_wait){
                wait->time.start_ns,         wait->time.end_ns, tt_text(wait->thread->name),
                wait->thread->tid,           wait->prio,        wait->cpu,
                .preempted = wait->preempted};
            *blame = (tt_blame){wait->thread, wait->time};
        }
    }
    tt_blame *blame = out->blame.items;
    const tt_status status = tt_find_blame(trace, blame, out->blame.count, err);
    for (size_t i = 0; i < out->blame.count; i++) {
        tt_long_wait *listed = (tt_long_wait *)out->longest.items + i;
        listed->occupants = blame[i].occupants;
        listed->occupant_count = blame[i].occupant_count;
        listed->more_occupants =
            blame[i].omitted < UINT16_MAX ? (uint16_t)blame[i].omitted : UINT16_MAX;
    }
    return status;
}

static const tt_long_wait *listed_waits(const tt_latency_meter *job, wait_list which)
{
    size_t first = 0;
    for (wait_list before = 0; before < which; before++)
        first += job->lists[before].waits.count;
    return job->lists[which].waits.count ? (const tt_long_wait *)job->out->longest.items + first
                                         : NULL;
}

tt_status tt_latency_meter_finish(tt_latency_meter *meter, tt_latency **latency, tt_error *err)
{
    report *out = meter->out;
    tt_status status = TT_OK;
    for (grouping by = 0; by < GROUPINGS && status == TT_OK; by++)
        status = summarize_groups(&out->groups[by], &meter->samples[by],
                                  by == BY_PRIORITY ? by_priority : by_longest_wait, err);
    if (status == TT_OK && meter->options.worst)
        status = explain_longest(meter->trace, meter, err);
    if (status != TT_OK)
        return status;
    if (!fill_histogram(out, tt_samples_all(&meter->samples[BY_TASK])))
        return tt_fail_memory(err);
    out->latency = (tt_latency){
        .overall = tt_summarize(tt_samples_all(&meter->samples[BY_TASK])),
        .tasks = out->groups[BY_TASK].items,
        .task_count = out->groups[BY_TASK].count,
        .priorities = out->groups[BY_PRIORITY].items,
        .priority_count = out->groups[BY_PRIORITY].count,
        .histogram = out->histogram.items,
        .bucket_count = out->histogram.count,
        .worst = listed_waits(meter, WAKEUPS),
        .worst_count = meter->lists[WAKEUPS].waits.count,
        .already_running = out->latency.already_running,
        .preemption = tt_summarize(tt_samples_all(&meter->samples[PREEMPTED_BY_TASK])),
        .preempted_tasks = out->groups[PREEMPTED_BY_TASK].items,
        .preempted_task_count = out->groups[PREEMPTED_BY_TASK].count,
        .worst_preemptions = listed_waits(meter, PREEMPTIONS),
        .worst_preemption_count = meter->lists[PREEMPTIONS].waits.count,
        .unfinished = out->latency.unfinished,
        .worst_unfinished = listed_waits(meter, UNFINISHED),
        .worst_unfinished_count = meter->lists[UNFINISHED].waits.count,
    };
    *latency = &out->latency;
    meter->out = NULL;
    return TT_OK;
}

static tt_status read_options(tt_latency_meter *job, const tt_trace *trace,
                              const tt_latency_options *options, tt_error *err)
{
    tt_latency_options *own = &job->options;
    const tt_status status = tt_read_options(own, sizeof *own, sizeof *own, options, err);
    if (status != TT_OK)
        return status;
    if (!own->worst)
        own->worst = DEFAULT_WORST;
    if (own->worst > MAX_WORST)
        return tt_fail(err, TT_ERR_LIMIT, "at most %d waits can be listed", MAX_WORST);
    if (!tt_has_wait_events(trace))
        return tt_fail(err, TT_ERR_NOT_FOUND, "the trace has no %s events: enable " TT_ENABLE_WAITS,
                       tt_count_events(trace, "sched_switch") ? "wakeup" : "sched_switch");
    if (own->has_cpu && own->cpu >= trace->summary.cpus)
        return tt_fail(err, TT_ERR_NOT_FOUND, "the trace has no CPU %u: its last is %u", own->cpu,
                       trace->summary.cpus - 1);
    tt_str digits = tt_str_of(own->task ? own->task : "");
    if (!tt_take_int(&digits, &job->wanted_tid) || digits.len)
        job->wanted_tid = -1;
    return TT_OK;
}

tt_status tt_latency_meter_new(tt_trace *trace, tt_latency_meter **meter, tt_error *err)
{
    tt_latency_meter *job = *meter = tt_alloc(trace->alloc, sizeof *job);
    if (!job)
        return tt_fail_memory(err);
    *job = (tt_latency_meter){trace, tt_alloc_zeroed(trace->alloc, 1, sizeof *job->out),
                              .priorities.alloc = trace->alloc};
    if (!job->out)
        return tt_fail_memory(err);
    job->out->alloc = *trace->alloc;
    const size_t most = tt_count_events(trace, "sched_switch");
    tt_status status = TT_OK;
    for (grouping by = 0; by < GROUPINGS && status == TT_OK; by++)
        status = tt_samples_start(&job->samples[by], trace, most, err);
    return status;
}

void tt_latency_meter_free(tt_latency_meter *meter)
{
    if (!meter)
        return;
    tt_map_free(&meter->priorities);
    for (grouping by = 0; by < GROUPINGS; by++)
        tt_samples_free(&meter->samples[by]);
    for (wait_list which = 0; which < LISTS; which++)
        tt_vector_free(&meter->lists[which].waits, meter->trace->alloc);
    tt_latency_free((tt_latency *)meter->out);
    tt_free(meter->trace->alloc, meter);
}

tt_status tt_latency_measure(tt_trace *trace, const tt_latency_options *options,
                             tt_latency **latency, tt_error *err)
{
    if (latency)
        *latency = NULL;
    if (!trace || !latency)
        return tt_fail_null(err, __func__);
    tt_latency_meter *meter = NULL;
    tt_status status = tt_latency_meter_new(trace, &meter, err);
    if (status == TT_OK)
        status = read_options(meter, trace, options, err);
    if (status == TT_OK)
        status = collect_waits(trace, meter, err);
    if (status == TT_OK)
        status = tt_latency_meter_finish(meter, latency, err);
    tt_latency_meter_free(meter);
    return status;
}

void tt_latency_free(tt_latency *latency)
{
    if (!latency)
        return;
    report *out = (report *)latency;
    const tt_allocator alloc = out->alloc;
    for (grouping by = 0; by < GROUPINGS; by++)
        tt_vector_free(&out->groups[by], &alloc);
    tt_vector_free(&out->histogram, &alloc);
    tt_vector_free(&out->longest, &alloc);
    tt_vector_free(&out->blame, &alloc);
    tt_free(&alloc, out);
}
