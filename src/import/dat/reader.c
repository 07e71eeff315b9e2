/* Reading a trace.dat: workers take blocks of its records, in time order, and decode them. */
#include "import/reader.h"

#include "base/error.h"
#include "base/workers.h"
#include "import/dat/events.h"
#include "import/dat/losses.h"

typedef struct {
    tt_trace *trace;
    tt_dat_catalog catalog;
    tt_dat_merge merge;
    atomic_size_t started;
    tt_dat_events *workers[TT_MAX_THREADS]; /* kept to the end, for the names that they noted */
} dat_job;

static tt_status record_blocks(dat_job *job, tt_dat_events *events, tt_error *err)
{
    tt_dat_block block = {.loader.dat = job->catalog.dat};
    tt_status status = tt_dat_next_block(&job->merge, &block, err);
    while (status == TT_OK && block.count) {
        status = tt_dat_record_block(events, &block, err);
        if (status == TT_OK)
            status = tt_dat_next_block(&job->merge, &block, err);
    }
    if (status != TT_OK)
        tt_dat_merge_stop(&job->merge);
    tt_dat_block_free(&block);
    return status;
}

static tt_status work(tt_worker_pool *pool, void *shared, tt_error *err)
{
    (void)pool;
    dat_job *job = shared;
    tt_dat_events **events = &job->workers[atomic_fetch_add(&job->started, 1)];
    const tt_status status = tt_dat_events_new(&job->catalog, job->trace, events, err);
    return status == TT_OK ? record_blocks(job, *events, err) : status;
}

static bool counts_ticks(const tt_dat *dat)
{
    const tt_dat_stream *streams = dat->streams.items;
    bool any = false;
    for (size_t i = 0; i < dat->streams.count; i++)
        any |= streams[i].counts_ticks;
    return any && !dat->clock.multiplier && !(dat->clock.hz > 0);
}

/* What can be told only once every page is read. */
static tt_status conclude(dat_job *job, tt_error *err)
{
    tt_dat *dat = job->catalog.dat;
    tt_dat_contexts *contexts[TT_MAX_THREADS];
    for (size_t i = 0; i < job->started; i++)
        contexts[i] = &job->workers[i]->contexts;
    tt_dat_name_tasks(contexts, job->started);
    job->trace->summary.counts_ticks = counts_ticks(dat);
    tt_dat_forgive(dat, job->merge.damage.status, &job->merge.damage);

    tt_decoder *decoder = job->workers[0]->decoder;
    tt_decoder_begin_block(decoder, job->merge.next_block);
    tt_status status = tt_dat_record_losses(&job->merge, decoder->recorder, err);
    if (status == TT_OK)
        status = tt_recorder_end(decoder->recorder, err);
    return status == TT_OK ? tt_dat_catalog_status(&job->catalog, err) : status;
}

static tt_status read_pages(const tt_load_job *load, tt_dat *dat, tt_error *err)
{
    dat_job job = {load->trace};
    const size_t threads = load->trace->options.threads;
    const size_t runs = dat->runs.count ? dat->runs.count : 1;
    tt_status status = tt_dat_merge_init(&job.merge, dat, err);
    if (status == TT_OK) {
        status = tt_dat_catalog_init(&job.catalog, dat, load->registry, err);
        if (status == TT_OK)
            status = tt_run_workers(threads < runs ? threads : runs, work, &job, err);
        if (status == TT_OK)
            status = conclude(&job, err);
        for (size_t i = 0; i < job.started; i++)
            tt_dat_events_free(job.workers[i]);
        tt_dat_catalog_free(&job.catalog);
    }
    tt_dat_merge_free(&job.merge);
    return status;
}

static tt_status load_text(tt_dat *dat, tt_buffer *text, tt_error *err)
{
    if (!dat->text.compressed)
        return tt_dat_read(dat, dat->text.offset, dat->text.size, text, err);
    tt_buffer stored = {.alloc = dat->alloc};
    tt_dat_unpacker unpacker = {0};
    tt_status status = tt_dat_read(dat, dat->text.offset, dat->text.size, &stored, err);
    tt_bytes chunks = tt_dat_bytes(dat, tt_buffer_str(&stored));
    for (uint64_t count = tt_bytes_number(&chunks, 4); count && status == TT_OK; count--)
        status = tt_dat_unpack(dat, &unpacker, &chunks, text, err);
    tt_dat_unpacker_free(&unpacker);
    tt_buffer_free(&stored);
    return status;
}

/* For a latency tracer, trace-cmd saves the kernel's text. */
static tt_status read_text(const tt_load_job *job, tt_dat *dat, tt_error *err)
{
    tt_buffer text = {.alloc = dat->alloc};
    tt_source *source = NULL;
    tt_status status = tt_dat_forgive(dat, load_text(dat, &text, err), err);
    if (status == TT_OK)
        status = tt_source_of_bytes(dat->alloc, tt_buffer_str(&text), &source, err);
    job->trace->binary = false;
    if (status == TT_OK)
        status = tt_read_text(job, source, err);
    tt_source_close(source);
    tt_buffer_free(&text);
    return status;
}

tt_status tt_read_trace_dat(const tt_load_job *job, tt_source *source, tt_error *err)
{
    tt_dat dat;
    tt_error failure = {0}; /* damage is kept from here, and err may be NULL */
    tt_status status = tt_dat_open(&dat, &job->trace->options, source, &failure);
    if (status == TT_OK) {
        job->trace->summary.cpus = dat.cpus;
        dat.clock.hz = job->trace->options.clock_hz;
        status = dat.text.size && !dat.runs.count ? read_text(job, &dat, &failure)
                                                  : read_pages(job, &dat, &failure);
    }
    if (status == TT_OK && dat.damage.status != TT_OK)
        status = tt_trace_set_damage(job->trace, dat.damage.message, &failure);
    tt_dat_close(&dat);
    return status == TT_OK ? TT_OK : tt_fail_as(err, &failure);
}
