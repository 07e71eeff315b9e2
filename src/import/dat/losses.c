#include "import/dat/losses.h"

#include "base/error.h"
#include "base/id_map.h"
#include "import/dat/stats.h"

/* What the pages of one stream told. */
typedef struct {
    uint64_t counted;
    size_t uncounted; /* notices with no number */
    tt_dat_loss *last_uncounted;
} tally;

typedef struct {
    tt_dat_merge *merge;
    tt_recorder *recorder;
    tally *tallies; /* by stream */
    tt_map instances;
    tt_id_map by_cpu; /* tally, by instance number and CPU */
} reconciler;

static int compare_losses(const void *left, const void *right)
{
    const tt_dat_loss *a = left;
    const tt_dat_loss *b = right;
    if (a->stream != b->stream)
        return a->stream < b->stream ? -1 : 1;
    if (a->ns != b->ns)
        return a->ns < b->ns ? -1 : 1;
    return (a->count > b->count) - (a->count < b->count);
}

static tt_status add_row(tt_recorder *recorder, uint32_t cpu, uint64_t count, int64_t ns,
                         tt_error *err)
{
    const tt_diagnostic row = {
        .text = tt_str_of(""),
        .cpu = cpu < TT_MAX_CPUS ? tt_int(cpu) : tt_null(),
        .count = count ? tt_uint(count) : tt_null(),
        .ts_ns = ns < 0 ? tt_null() : tt_int(ns),
    };
    return tt_recorder_diagnose(recorder, &row, err);
}

static bool tally_notices(reconciler *r)
{
    const tt_dat *dat = r->merge->dat;
    const tt_dat_stream *streams = dat->streams.items;
    r->tallies = tt_alloc_zeroed(dat->alloc, dat->streams.count, sizeof *r->tallies);
    if (!r->tallies)
        return false;
    for (size_t i = 0; i < dat->streams.count; i++) {
        const size_t instance = tt_map_add(&r->instances, streams[i].instance);
        if (instance == TT_MAP_NONE ||
            !tt_id_map_set(&r->by_cpu, dat->alloc, tt_id_pair((int64_t)instance, streams[i].cpu),
                           &r->tallies[i]))
            return false;
    }
    tt_dat_loss *losses = r->merge->losses.items;
    for (size_t i = 0; i < r->merge->losses.count; i++) {
        tally *told = &r->tallies[losses[i].stream];
        told->counted += losses[i].count;
        told->uncounted += !losses[i].count;
        told->last_uncounted = losses[i].count ? told->last_uncounted : &losses[i];
    }
    return true;
}

/*
 * A page tells of the events that were overwritten before it, with their number if it has room.
 * Dropped events leave no mark in the pages at all.
 */
static tt_status add_untold(reconciler *r, const tt_dat_stats *stats, tt_error *err)
{
    const size_t instance =
        tt_map_find(&r->instances, stats->instance.len ? stats->instance : tt_str_of(""));
    const tally *told = tt_id_map_find(&r->by_cpu, tt_id_pair((int64_t)instance, stats->cpu));
    tt_status status = TT_OK;
    if (told && stats->overwritten > told->counted) {
        const uint64_t rest = stats->overwritten - told->counted;
        const int64_t ns = told->uncounted ? -1 : r->merge->first_ns[told - r->tallies];
        if (told->uncounted == 1)
            told->last_uncounted->count = rest;
        else
            status = add_row(r->recorder, stats->cpu, rest, ns, err);
    }
    if (status == TT_OK && stats->dropped)
        status = add_row(r->recorder, stats->cpu, stats->dropped, -1, err);
    return status;
}

tt_status tt_dat_record_losses(tt_dat_merge *merge, tt_recorder *recorder, tt_error *err)
{
    const tt_dat *dat = merge->dat;
    tt_vector_sort(&merge->losses, sizeof(tt_dat_loss), compare_losses);
    reconciler r = {merge, recorder, .instances.alloc = dat->alloc};
    tt_status status = tally_notices(&r) ? TT_OK : tt_fail_memory(err);
    tt_dat_stats stats = {0};
    for (tt_str text = tt_buffer_str(&dat->cpu_stats);
         status == TT_OK && tt_dat_take_stats(&text, &stats);)
        status = add_untold(&r, &stats, err);

    const tt_dat_stream *streams = dat->streams.items;
    const tt_dat_loss *losses = merge->losses.items;
    for (size_t i = 0; i < merge->losses.count && status == TT_OK; i++)
        status =
            add_row(recorder, streams[losses[i].stream].cpu, losses[i].count, losses[i].ns, err);
    tt_free(dat->alloc, r.tallies);
    tt_map_free(&r.instances);
    tt_id_map_free(&r.by_cpu, dat->alloc);
    return status;
}
