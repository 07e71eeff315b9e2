/* Statistics of the waits. */
#include "analysis/samples.h"
#include "analysis/schedule/occupants.h"
#include "analysis/schedule/replay.h"
#include "base/error.h"
#include "base/number.h"
#include "base/suggest.h"

enum {
    DEFAULT_WORST = 10,
    MAX_WORST = 1000,
    FIRST_EDGE_NS = 1000,
};

/* The public part comes first, so that tt_latency_free() finds the rest. */
typedef struct {
    tt_latency latency;
    tt_allocator alloc;
    tt_vector tasks;      /* tt_latency_group, at first by the number of the name */
    tt_vector priorities; /* likewise, numbered as in measuring.priorities */
    tt_vector histogram;
    tt_vector worst;
    tt_vector occupants;
} report;

typedef struct {
    report *out;
    tt_latency_options options;
    int64_t wanted_tid; /* -1 unless options.task is a number */
    bool task_seen;
    tt_map priorities;
    tt_samples by_task;
    tt_samples by_priority;
} measuring;

const char tt_latency_needs[] = TT_WAIT_EVENTS;

static bool keep_if_long(measuring *job, const tt_wait *wait)
{
    tt_vector *worst = &job->out->worst;
    const int64_t ns = tt_interval_length(wait->time);
    size_t at = worst->count;
    for (const tt_long_wait *kept = worst->items; at; at--)
        if (kept[at - 1].end_ns - kept[at - 1].start_ns >= ns)
            break;
    if (at == job->options.worst)
        return true;
    if (worst->count < job->options.worst &&
        !tt_vector_push(worst, &job->out->alloc, sizeof(tt_long_wait)))
        return false;
    tt_long_wait *place = (tt_long_wait *)worst->items + at;
    memmove(place + 1, place, (worst->count - 1 - at) * sizeof *place);
    *place = (tt_long_wait){
        wait->time.start_ns, wait->time.end_ns, tt_text(wait->name.text),
        wait->tid,           wait->prio,        wait->cpu,
    };
    return true;
}

static bool add_to_group(const report *out, tt_vector *groups, tt_samples *samples, size_t number,
                         tt_value key, const tt_wait *wait)
{
    if (number == TT_MAP_NONE ||
        !tt_vector_extend(groups, &out->alloc, sizeof(tt_latency_group), number + 1))
        return false;
    ((tt_latency_group *)groups->items)[number].key = key;
    tt_samples_add(samples, (tt_sample){tt_interval_length(wait->time), wait->time.start_ns,
                                        (uint32_t)number});
    return true;
}

static tt_status add_wait(void *user, const tt_wait *wait, tt_error *err)
{
    measuring *job = user;
    report *out = job->out;
    const char *task = job->options.task;
    if (task && wait->tid != job->wanted_tid && !tt_str_is(wait->name.text, task))
        return TT_OK;
    job->task_seen = true;
    if (job->options.has_cpu && wait->cpu != job->options.cpu)
        return TT_OK;
    if (wait->was_running) {
        out->latency.already_running++;
        return TT_OK;
    }
    const size_t priority =
        tt_map_add(&job->priorities, tt_bytes_of(&wait->prio, sizeof wait->prio));
    const bool added = add_to_group(out, &out->tasks, &job->by_task, wait->name.number,
                                    tt_text(wait->name.text), wait) &&
                       add_to_group(out, &out->priorities, &job->by_priority, priority,
                                    tt_int(wait->prio), wait) &&
                       keep_if_long(job, wait);
    return added ? TT_OK : tt_fail_memory(err);
}

static tt_status fail_unknown_task(const tt_trace *trace, const char *task, const tt_map *names,
                                   tt_error *err)
{
    tt_buffer all = {.alloc = trace->alloc};
    for (size_t i = 0; i < names->count; i++) {
        tt_buffer_add(&all, tt_map_key(names, i));
        tt_buffer_add_char(&all, '\0');
    }
    tt_suggester near = {.wanted = tt_str_of(task)};
    for (size_t at = 0; !all.failed && at < all.len; at += strlen(all.data + at) + 1)
        if (strcmp(all.data + at, task) != 0)
            tt_suggester_offer(&near, all.data + at);
    const tt_status status = all.failed
                                 ? tt_fail_memory(err)
                                 : tt_fail(err, TT_ERR_NOT_FOUND, "no task \"%.80s\" was woken%s",
                                           task, tt_suggestion(&near));
    tt_buffer_free(&all);
    return status;
}

static tt_status collect_waits(tt_trace *trace, measuring *job, tt_error *err)
{
    const size_t most = tt_count_events(trace, "sched_switch");
    tt_replay *replay = NULL;
    tt_status status = tt_samples_start(&job->by_task, trace, most, err);
    if (status == TT_OK)
        status = tt_samples_start(&job->by_priority, trace, most, err);
    if (status == TT_OK)
        status = tt_replay_new(trace, &(tt_listener){job, .wait = add_wait}, &replay, err);
    if (status == TT_OK)
        status = tt_replay_play(replay, err);
    if (status == TT_OK)
        status = tt_replay_add_notes(replay, err);
    if (status == TT_OK && job->options.task && !job->task_seen)
        status = fail_unknown_task(trace, job->options.task, tt_replay_names(replay), err);
    tt_replay_free(replay);
    return status;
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
        waits.items += bucket.count;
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

static tt_status fill_report(tt_trace *trace, measuring *job, tt_error *err)
{
    report *out = job->out;
    tt_status status = collect_waits(trace, job, err);
    if (status == TT_OK)
        status = summarize_groups(&out->tasks, &job->by_task, by_longest_wait, err);
    if (status == TT_OK)
        status = summarize_groups(&out->priorities, &job->by_priority, by_priority, err);
    if (status == TT_OK)
        status = tt_find_occupants(trace, out->worst.items, out->worst.count, &out->occupants, err);
    if (status != TT_OK)
        return status;
    if (!fill_histogram(out, tt_samples_all(&job->by_task)))
        return tt_fail_memory(err);
    out->latency = (tt_latency){
        .overall = tt_summarize(tt_samples_all(&job->by_task)),
        .tasks = out->tasks.items,
        .task_count = out->tasks.count,
        .priorities = out->priorities.items,
        .priority_count = out->priorities.count,
        .histogram = out->histogram.items,
        .bucket_count = out->histogram.count,
        .worst = out->worst.items,
        .worst_count = out->worst.count,
        .already_running = out->latency.already_running,
    };
    return TT_OK;
}

static tt_status read_options(measuring *job, const tt_trace *trace,
                              const tt_latency_options *options, tt_error *err)
{
    tt_latency_options *own = &job->options;
    tt_copy_options(own, sizeof *own, options);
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

tt_status tt_latency_measure(tt_trace *trace, const tt_latency_options *options,
                             tt_latency **latency, tt_error *err)
{
    measuring job = {.priorities = {.alloc = trace->alloc}};
    tt_status status = read_options(&job, trace, options, err);
    if (status != TT_OK)
        return status;
    job.out = tt_alloc_zeroed(trace->alloc, 1, sizeof *job.out);
    if (!job.out)
        return tt_fail_memory(err);
    job.out->alloc = *trace->alloc;

    status = fill_report(trace, &job, err);
    tt_map_free(&job.priorities);
    tt_samples_free(&job.by_task);
    tt_samples_free(&job.by_priority);
    if (status == TT_OK)
        *latency = &job.out->latency;
    else
        tt_latency_free(&job.out->latency);
    return status;
}

void tt_latency_free(tt_latency *latency)
{
    if (!latency)
        return;
    report *out = (report *)latency;
    const tt_allocator alloc = out->alloc;
    tt_vector_free(&out->tasks, &alloc);
    tt_vector_free(&out->priorities, &alloc);
    tt_vector_free(&out->histogram, &alloc);
    tt_vector_free(&out->worst, &alloc);
    tt_vector_free(&out->occupants, &alloc);
    tt_free(&alloc, out);
}
