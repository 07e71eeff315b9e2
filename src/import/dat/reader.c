/* Sharing a trace.dat's pages out among workers. Each run of pages is one block. */
#include "import/reader.h"

#include "base/error.h"
#include "base/workers.h"
#include "import/dat/access.h"
#include "import/dat/page.h"

#include <kbuffer.h>

typedef struct {
    const tt_load_job *job;
    const tt_dat *dat;
    tt_dat_catalog catalog;
    tt_error damage; /* in the earliest block that has any, whichever worker came first */
    size_t damaged_block;
} dat_job;

typedef struct {
    dat_job *shared;
    size_t block;
    tt_dat_events *events;
    struct kbuffer *parser;
    tt_dat_unpacker unpacker;
    tt_buffer stored;
    tt_buffer unpacked;
} worker;

/* Damage ends a page or a chunk. The others stand alone, so they are still read. */
static tt_status forgive(worker *w, tt_status status, const tt_error *err)
{
    if (status != TT_ERR_DAMAGED)
        return status;
    dat_job *shared = w->shared;
    pthread_mutex_lock(&shared->catalog.lock);
    if (w->block < shared->damaged_block) {
        shared->damaged_block = w->block;
        shared->damage = *err;
    }
    pthread_mutex_unlock(&shared->catalog.lock);
    return TT_OK;
}

static tt_status read_pages(worker *w, const tt_buffer *pages, tt_error *err)
{
    const size_t page_size = w->events->run->page_size;
    tt_status status = TT_OK;
    for (size_t at = 0; at < pages->len && status == TT_OK; at += page_size) {
        const size_t size = pages->len - at < page_size ? pages->len - at : page_size;
        status =
            forgive(w, tt_dat_read_page(w->events, w->parser, pages->data + at, size, err), err);
    }
    return status;
}

static tt_status read_run(worker *w, const tt_dat_run *run, tt_error *err)
{
    const tt_dat *dat = w->shared->dat;
    w->events->run = run;
    tt_status status = forgive(w, tt_dat_read(dat, run->offset, run->size, &w->stored, err), err);
    if (status == TT_OK && !run->compressed)
        return read_pages(w, &w->stored, err);
    tt_bytes chunks = tt_dat_bytes(dat, tt_buffer_str(&w->stored));
    while (chunks.rest.len && status == TT_OK) {
        w->unpacked.len = 0;
        status = forgive(w, tt_dat_unpack(dat, &w->unpacker, &chunks, &w->unpacked, err), err);
        if (status == TT_OK)
            status = read_pages(w, &w->unpacked, err);
    }
    return status;
}

static tt_status work(tt_worker_pool *pool, void *job, tt_error *err)
{
    dat_job *shared = job;
    const tt_dat *dat = shared->dat;
    worker w = {shared, .stored.alloc = dat->alloc, .unpacked.alloc = dat->alloc};
    w.parser = tt_dat_page_parser(dat);
    tt_status status = w.parser
                           ? tt_dat_events_new(&shared->catalog, shared->job->trace, &w.events, err)
                           : tt_fail_memory(err);
    while (status == TT_OK && tt_pool_next_task(pool, dat->runs.count, &w.block)) {
        tt_recorder *recorder = w.events->decoder->recorder;
        tt_decoder_begin_block(w.events->decoder, (uint32_t)w.block);
        status = read_run(&w, (const tt_dat_run *)dat->runs.items + w.block, err);
        if (status == TT_OK)
            status = tt_recorder_end(recorder, err);
    }
    tt_dat_events_free(w.events);
    kbuffer_free(w.parser);
    tt_dat_unpacker_free(&w.unpacker);
    tt_buffer_free(&w.stored);
    tt_buffer_free(&w.unpacked);
    return status;
}

static tt_status read_all_runs(const tt_load_job *job, tt_dat *dat, tt_error *err)
{
    dat_job shared = {job, dat, .damaged_block = SIZE_MAX};
    const size_t threads = job->trace->options.threads;
    tt_status status = tt_dat_catalog_init(&shared.catalog, dat, job->registry, err);
    if (status == TT_OK)
        status = tt_run_workers(threads < dat->runs.count ? threads : dat->runs.count, work,
                                &shared, err);
    tt_dat_catalog_free(&shared.catalog);
    tt_dat_forgive(dat, shared.damage.status, &shared.damage);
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
    tt_error failure = {0};
    tt_status status = tt_dat_forgive(dat, load_text(dat, &text, &failure), &failure);
    if (status != TT_OK)
        tt_fail_as(err, &failure);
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
    tt_status status = tt_dat_open(&dat, &job->trace->options, source, err);
    if (status == TT_OK) {
        job->trace->summary.cpus = dat.cpus;
        status = dat.text.size && !dat.runs.count ? read_text(job, &dat, err)
                                                  : read_all_runs(job, &dat, err);
    }
    if (status == TT_OK && dat.damage.status != TT_OK)
        status = tt_trace_set_damage(job->trace, dat.damage.message, err);
    tt_dat_close(&dat);
    return status;
}
