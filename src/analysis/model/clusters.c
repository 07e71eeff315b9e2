/* Clusters as the options give them, or else as frequencies and capacities show them. */
#include "analysis/model/census.h"
#include "analysis/model/cpu_list.h"
#include "analysis/model/readings.h"
#include "base/error.h"

enum {
    CHANGES_KEPT = 64, /* of each CPU */
    /* The kernel logs a cluster's CPUs within microseconds, but devlib does so from a shell. */
    TOGETHER_NS = 10000000,
    MATCHES_PER_MISS = 10,
    CAPACITY_PARTS = 16, /* interrupts take a varying bit off a CPU's capacity */
};

typedef struct {
    int64_t ts_ns;
    int64_t khz;
} change;

typedef struct {
    change *changes; /* of frequency */
    size_t count;
    int64_t capacity; /* the highest, or 0 */
    size_t leader;    /* the first CPU of its cluster */
} evidence;

typedef struct {
    tt_census *census;
    tt_arena *arena;
    tt_vector cpus; /* evidence */
} survey;

static bool is_listed(const tt_census *census, tt_str key)
{
    for (size_t i = 0; i < census->clusters.count; i++)
        if (tt_str_equal(((const tt_cluster *)census->clusters.items)[i].key, key))
            return true;
    return false;
}

static bool add_keyed_cluster(tt_census *census, const tt_cpu_set *set, tt_str key)
{
    size_t count = 0;
    for (size_t i = 0; i < sizeof set->bits / sizeof *set->bits; i++)
        count += (size_t)__builtin_popcountll(set->bits[i]);
    uint32_t *cpus = tt_arena_take(&census->cluster_arena, count * sizeof *cpus);
    const char *own_key = tt_arena_copy(&census->cluster_arena, key);
    tt_cluster *cluster = tt_vector_push(&census->clusters, census->trace->alloc, sizeof *cluster);
    if (!cpus || !own_key || !cluster)
        return false;
    *cluster = (tt_cluster){tt_str_of(own_key), cpus};
    for (uint32_t cpu = 0; cluster->cpu_count < count; cpu++)
        if (tt_cpu_set_has(set, cpu))
            cpus[cluster->cpu_count++] = cpu;
    return true;
}

static tt_status add_cluster(tt_census *census, const tt_cpu_set *set, tt_error *err)
{
    tt_buffer key = {.alloc = census->trace->alloc};
    tt_buffer_add_cpu_list(&key, set);
    const bool ok = !key.failed && (is_listed(census, tt_buffer_str(&key)) ||
                                    add_keyed_cluster(census, set, tt_buffer_str(&key)));
    tt_buffer_free(&key);
    return ok ? TT_OK : tt_fail_memory(err);
}

static tt_status read_given(tt_census *census, tt_str lists, tt_error *err)
{
    tt_status status = TT_OK;
    while (status == TT_OK && (lists = tt_str_trim_start(lists)).len) {
        const tt_str list = tt_str_take_while(&lists, tt_is_not_blank);
        tt_cpu_set set;
        if (!tt_parse_cpu_list(list, &set))
            return tt_fail(err, TT_ERR_ARGUMENT,
                           "a cluster is a list of CPUs such as 0,3-5, not \"%.*s\"",
                           tt_str_quoted_len(list), list.ptr);
        status = add_cluster(census, &set, err);
    }
    return status;
}

static tt_status on_reading(void *user, const tt_signal_reading *reading, tt_error *err)
{
    survey *found = user;
    const size_t cpu = (size_t)reading->key.i;
    if (!tt_vector_extend(&found->cpus, found->census->trace->alloc, sizeof(evidence), cpu + 1))
        return tt_fail_memory(err);
    evidence *own = (evidence *)found->cpus.items + cpu;
    const int64_t value = reading->value.i;
    if (reading->source->kind == TT_SIGNAL_CPU_CAPACITY) {
        own->capacity = value > own->capacity ? value : own->capacity;
        return TT_OK;
    }
    if (!own->changes)
        own->changes = tt_arena_take(found->arena, CHANGES_KEPT * sizeof *own->changes);
    if (!own->changes)
        return tt_fail_memory(err);
    if (own->count < CHANGES_KEPT && (!own->count || own->changes[own->count - 1].khz != value))
        own->changes[own->count++] = (change){reading->ts_ns, value};
    return TT_OK;
}

/* Whether the other CPUs' events of the same change would surely be in the trace. */
static bool is_well_seen(const tt_census *census, int64_t ts_ns)
{
    enum {
        BURST_NS = 100000
    };
    const tt_trace *trace = census->trace;
    return ts_ns - trace->summary.start_ns > BURST_NS && trace->summary.end_ns - ts_ns > BURST_NS &&
           tt_first_loss(census, (tt_interval){ts_ns - BURST_NS, ts_ns + BURST_NS}) == TT_UNKNOWN;
}

static bool change_together(const tt_census *census, const evidence *a, const evidence *b)
{
    size_t matches = 0;
    size_t misses = 0;
    size_t i = 0;
    size_t j = 0;
    while ((i < a->count || j < b->count) && i < CHANGES_KEPT && j < CHANGES_KEPT &&
           misses * MATCHES_PER_MISS <= CHANGES_KEPT) {
        const bool both = i < a->count && j < b->count;
        const int64_t later_ns = both ? b->changes[j].ts_ns - a->changes[i].ts_ns : 0;
        if (both && a->changes[i].khz == b->changes[j].khz && later_ns <= TOGETHER_NS &&
            later_ns >= -TOGETHER_NS) {
            matches++;
            i++;
            j++;
        } else {
            const bool a_first = both ? later_ns >= 0 : i < a->count;
            misses += is_well_seen(census, (a_first ? a->changes[i++] : b->changes[j++]).ts_ns);
        }
    }
    return matches && misses * MATCHES_PER_MISS <= matches;
}

static bool belong_together(const tt_census *census, const evidence *a, const evidence *b)
{
    if (a->count || b->count)
        return change_together(census, a, b);
    const int64_t apart =
        a->capacity > b->capacity ? a->capacity - b->capacity : b->capacity - a->capacity;
    return a->capacity && b->capacity && apart <= a->capacity / CAPACITY_PARTS;
}

/* If every CPU goes its own way, as on most x86 machines, there are no clusters. */
static tt_status group_cpus(tt_census *census, evidence *cpus, size_t count, tt_error *err)
{
    bool any_shared = false;
    for (size_t cpu = 0; cpu < count; cpu++) {
        size_t first = 0;
        while (first < cpu &&
               !(cpus[first].leader == first && belong_together(census, &cpus[first], &cpus[cpu])))
            first++;
        cpus[cpu].leader = first;
        any_shared |= first < cpu;
    }
    tt_status status = TT_OK;
    for (size_t first = 0; first < count && any_shared && status == TT_OK; first++) {
        if (cpus[first].leader != first || !(cpus[first].count || cpus[first].capacity))
            continue;
        tt_cpu_set set = {0};
        for (size_t cpu = first; cpu < count; cpu++)
            if (cpus[cpu].leader == first)
                tt_cpu_set_add(&set, (uint32_t)cpu);
        status = add_cluster(census, &set, err);
    }
    return status;
}

static tt_status infer(tt_census *census, tt_error *err)
{
    tt_store store;
    tt_store_init(&store, census->trace->alloc);
    tt_arena arena = {.store = &store};
    survey found = {census, &arena};
    tt_signal_reader reader = {on_reading, &found};
    tt_dispatch dispatch;
    tt_status status = tt_dispatch_init(&dispatch, census->trace, &arena, err);
    if (status == TT_OK)
        status = tt_read_signals(&reader, &dispatch,
                                 1U << TT_SIGNAL_CPU_FREQUENCY | 1U << TT_SIGNAL_CPU_CAPACITY, err);
    if (status == TT_OK)
        status = tt_dispatch_start(&dispatch, INT64_MIN, err);
    if (status == TT_OK)
        status = tt_dispatch_until(&dispatch, INT64_MAX, err);
    if (status == TT_OK)
        status = group_cpus(census, found.cpus.items, found.cpus.count, err);
    census->markers_are_plain = !reader.met_markers;
    tt_dispatch_free(&dispatch);
    tt_vector_free(&found.cpus, census->trace->alloc);
    tt_store_free(&store);
    return status;
}

tt_status tt_find_clusters(tt_census *census, tt_error *err)
{
    const char *given = census->trace->options.clusters;
    const tt_status status =
        given && given[0] ? read_given(census, tt_str_of(given), err) : infer(census, err);
    census->model.clusters = census->clusters.items;
    census->model.cluster_count = census->clusters.count;
    return status;
}
