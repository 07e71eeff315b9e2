/*
 * Packets depend on earlier ones, so workers take turns to read them. In its turn a worker decodes
 * all but the kernel events, which it gathers into a block and decodes while the next one reads.
 */
#include "import/reader.h"

#include "base/error.h"
#include "base/workers.h"
#include "import/perfetto/android.h"
#include "import/perfetto/kernel.h"
#include "io/container.h"
#include "io/perfetto_packets.h"
#include "tracks/task_facts.h"

enum {
    BLOCK_BYTES = 128 << 10, /* of bundles: some thousands of events */
    USUAL_PAGE_SIZE = 4096,
};

typedef struct {
    const tt_load_job *load;
    pthread_mutex_t turn; /* guards all below */
    tt_packet_run file;
    tt_packet_run compressed; /* what the packet in hand holds; else its source is NULL */
    bool ended;
    uint32_t next_block;
    tt_vector workers; /* tt_kernel_worker * */
    tt_perfetto perfetto;
    tt_kernel_reader kernel;
    tt_android_reader android;
} perfetto_job;

static void close_compressed(perfetto_job *job)
{
    tt_source_close(job->compressed.source);
    job->compressed = (tt_packet_run){0};
}

/* Trouble among compressed packets ends them, but the file's framing is still whole. */
static tt_status leave_compressed(perfetto_job *job, tt_status status, tt_error *failure,
                                  tt_error *err)
{
    tt_perfetto *p = &job->perfetto;
    close_compressed(job);
    if (status == TT_ERR_DAMAGED || status == TT_ERR_FORMAT)
        return tt_report_damaged_packet(p->recorder, p->place.offset, failure->message, err);
    failure->status = status;
    return status == TT_OK ? TT_OK : tt_fail_as(err, failure);
}

static tt_status enter_compressed(perfetto_job *job, tt_str bytes, tt_error *err)
{
    tt_error failure = {0};
    tt_source **source = &job->compressed.source;
    tt_status status = tt_source_of_bytes(job->load->trace->alloc, bytes, source, &failure);
    if (status == TT_OK)
        status = tt_open_compression(source, &failure);
    return status == TT_OK ? TT_OK : leave_compressed(job, status, &failure, err);
}

static tt_status end_file(perfetto_job *job, tt_status status, tt_error *failure, tt_error *err)
{
    job->ended = true;
    if (status == TT_ERR_DAMAGED)
        return tt_trace_set_damage(job->load->trace, failure->message, err);
    failure->status = status;
    return status == TT_OK ? TT_OK : tt_fail_as(err, failure);
}

static tt_status read_packet(perfetto_job *job, tt_error *failure, tt_error *err)
{
    tt_perfetto *p = &job->perfetto;
    const bool inside = p->place.is_compressed = job->compressed.source != NULL;
    tt_str packet = {0};
    uint64_t offset = 0;
    tt_status status =
        tt_take_packet(inside ? &job->compressed : &job->file, &packet, &offset, failure);
    if (!packet.ptr)
        return inside ? leave_compressed(job, status, failure, err)
                      : end_file(job, status, failure, err);
    if (!inside)
        p->place.offset = offset;

    tt_str compressed = {0};
    status = tt_decode_packet(p, packet, &compressed, err);
    if (status != TT_OK)
        return status;
    if (p->damaged || (inside && compressed.len))
        return tt_report_damage_at(p->recorder, p->place, err);
    return compressed.len ? enter_compressed(job, compressed, err) : TT_OK;
}

static tt_status gather_block(perfetto_job *job, tt_kernel_worker *worker, tt_error *err)
{
    const size_t asked = job->load->trace->options.block_size;
    const size_t block_bytes = asked < BLOCK_BYTES ? asked : BLOCK_BYTES;
    job->kernel.worker = worker;
    job->perfetto.recorder = worker->decoder->recorder;
    tt_kernel_worker_begin(worker, job->next_block++);
    tt_error failure = {0};
    tt_status status = TT_OK;
    while (status == TT_OK && !job->ended && worker->block_bytes < block_bytes)
        status = read_packet(job, &failure, err);
    return status;
}

static tt_status add_worker(perfetto_job *job, tt_kernel_worker **worker, tt_error *err)
{
    tt_trace *trace = job->load->trace;
    *worker = tt_alloc_zeroed(trace->alloc, 1, sizeof **worker);
    if (!*worker || !tt_vector_push_pointer(&job->workers, trace->alloc, *worker)) {
        tt_free(trace->alloc, *worker);
        tt_fail_memory(err);
        return TT_ERR_NOMEM;
    }
    return tt_kernel_worker_start(*worker, job->load->registry, trace, err);
}

static tt_status work(tt_worker_pool *pool, void *argument, tt_error *err)
{
    perfetto_job *job = argument;
    tt_kernel_worker *worker = NULL;
    tt_status status = TT_OK;
    for (bool has_block = true; has_block && status == TT_OK;) {
        pthread_mutex_lock(&job->turn);
        has_block = !job->ended && !atomic_load(&pool->failed);
        if (has_block && !worker)
            status = add_worker(job, &worker, err);
        if (has_block && status == TT_OK)
            status = gather_block(job, worker, err);
        job->ended |= status != TT_OK;
        pthread_mutex_unlock(&job->turn);

        if (has_block && status == TT_OK)
            status = tt_decode_bundles(worker, NULL, err);
        if (has_block && status == TT_OK)
            status = tt_recorder_end(worker->decoder->recorder, err);
    }
    return status;
}

/* What only the whole trace tells goes into a block of its own. */
static tt_status finish(perfetto_job *job, tt_error *err)
{
    tt_perfetto *p = &job->perfetto;
    tt_kernel_worker *const *workers = job->workers.items;
    p->recorder = workers[0]->decoder->recorder;
    tt_kernel_worker_begin(workers[0], job->next_block);
    tt_status status = tt_finish_cpus(p, err);
    if (status == TT_OK)
        status = tt_join_kernel_workers(p, workers, job->workers.count, err);
    if (status == TT_OK)
        status = tt_finish_android(p, err);
    if (status == TT_OK)
        status = tt_finish_annotations(p, err);

    /* Logs and frames may be much older than the trace, so they set its bounds only if alone. */
    const bool has_events = p->track_events.count || job->kernel.latest_ns != TT_UNKNOWN;
    const tt_event_span *span = has_events ? &p->track_events : &job->android.events;
    tt_trace_cover(p->trace, span->count, span->first_ns, span->last_ns);
    tt_sort_task_facts(p->trace);
    p->tally.reasons[TT_TALLY_UNALIGNED] = p->clocks.unaligned;
    if (status == TT_OK)
        status = tt_tally_report(&p->tally, p->trace, err);
    return status == TT_OK ? tt_recorder_end(p->recorder, err) : status;
}

static void free_job(perfetto_job *job, const tt_allocator *alloc)
{
    tt_perfetto *p = &job->perfetto;
    close_compressed(job);
    for (size_t i = 0; i < job->workers.count; i++)
        tt_kernel_worker_free(((tt_kernel_worker **)job->workers.items)[i], alloc);
    tt_vector_free(&job->workers, alloc);
    tt_vector_free(&job->kernel.cpus, alloc);
    tt_id_map_free(&job->kernel.descriptions, alloc);
    tt_log_free(&job->android.frame_edges);
    tt_clocks_free(&p->clocks);
    tt_sequences_free(&p->sequences, alloc);
    tt_id_map_free(&p->tracks_by_uuid, alloc);
    tt_buffer_free(&p->text);
    tt_vector_free(&p->annotations, alloc);
    pthread_mutex_destroy(&job->turn);
    tt_free(alloc, job);
}

tt_status tt_read_perfetto(const tt_load_job *job, tt_source *source, tt_error *err)
{
    tt_trace *trace = job->trace;
    tt_tracks *tracks = NULL;
    tt_status status = tt_trace_tracks(trace, &tracks, err);
    if (status != TT_OK)
        return status;
    perfetto_job *shared = tt_alloc_zeroed(trace->alloc, 1, sizeof *shared);
    if (!shared)
        return tt_fail_memory(err);
    shared->load = job;
    shared->file.source = source;
    pthread_mutex_init(&shared->turn, NULL);
    shared->kernel.latest_ns = shared->kernel.tracing_start_ns = TT_UNKNOWN;
    shared->kernel.machine.page_size = USUAL_PAGE_SIZE;
    shared->android.frame_edges = tt_log_of(trace, sizeof(tt_frame_edge));
    tt_perfetto *p = &shared->perfetto;
    p->trace = trace;
    p->tracks = tracks;
    tracks->is_perfetto = true;
    p->kernel = &shared->kernel;
    p->android = &shared->android;
    p->text.alloc = trace->alloc;
    p->clocks = (tt_clocks){.tracks = tracks, .trace_clock = TT_CLOCK_BOOTTIME};

    const uint64_t blocks = source->read_at ? source->size / BLOCK_BYTES + 1 : UINT64_MAX;
    const bool is_small =
        blocks < trace->options.threads && trace->options.block_size >= BLOCK_BYTES;
    status = tt_run_workers(is_small ? (size_t)blocks : trace->options.threads, work, shared, err);
    if (status == TT_OK)
        status = finish(shared, err);
    free_job(shared, trace->alloc);
    return status;
}
