#include "import/reader.h"
#include "base/error.h"
#include "base/workers.h"
#include "import/ftrace/blocks.h"
#include "import/ftrace/process_dump.h"
#include "import/stream.h"

typedef struct {
    const tt_load_job *load;
    tt_block_cutter cutter;
    tt_restarts restarts;
} text_job;

typedef struct {
    tt_line_reader reader;
    tt_text_block block;
} text_worker;

static tt_status read_blocks(tt_worker_pool *pool, text_job *job, text_worker *worker,
                             tt_error *err)
{
    const tt_text_block *block = &worker->block;
    tt_status status = TT_OK;
    while (status == TT_OK && !atomic_load(&pool->failed)) {
        status = tt_next_block(&job->cutter, &worker->reader, &worker->block, err);
        if (status != TT_OK || !block->text.len)
            break;
        status =
            tt_read_block(&worker->reader, block->number, &worker->block.text, block->cut, err);
        if (status == TT_OK && job->load->stream)
            status =
                tt_stream_block(job->load->stream, pool, worker->reader.decoder->recorder, err);
    }
    return status;
}

static tt_status add_findings(tt_trace *trace, const tt_text_findings *found, tt_error *err)
{
    pthread_mutex_lock(&trace->lock);
    trace->summary.counts_ticks |= found->has_ticks && trace->options.clock_hz == 0;
    pthread_mutex_unlock(&trace->lock);

    tt_status status = TT_OK;
    if (found->timeless_events)
        status = tt_trace_add_note(
            trace,
            "events with no time, put at 0 "
            "(the ftrace option funcgraph-abstime prints it, as does `perf record -T`)",
            found->timeless_events, err);
    if (status == TT_OK && found->early_perf_records)
        status = tt_trace_add_detail(trace, "perf records from before the capture, left out",
                                     found->early_perf_records, err);
    if (status == TT_OK && found->has_switch_without_cpu)
        status = tt_trace_set_unreliable(
            trace, "its context switches have no CPU; print them with `perf script -F +cpu`", err);
    return status;
}

static tt_status work(tt_worker_pool *pool, void *argument, tt_error *err)
{
    text_job *job = argument;
    const tt_allocator *alloc = job->load->trace->alloc;
    text_worker worker = {.block = {.text = {alloc}}};
    tt_decoder *decoder = NULL;
    tt_status status = tt_decoder_new(job->load->registry, job->load->trace, &decoder, err);
    if (status != TT_OK)
        return status;
    status = tt_line_reader_init(&worker.reader, decoder, &job->restarts, err);
    if (status == TT_OK)
        status = read_blocks(pool, job, &worker, err);
    if (status == TT_OK)
        status = add_findings(job->load->trace, &worker.reader.findings, err);
    if (status == TT_OK)
        status = tt_recorder_close(decoder->recorder, err);
    tt_decoder_free(decoder);
    tt_line_reader_free(&worker.reader);
    tt_buffer_free(&worker.block.text);
    return status;
}

/* No more threads than there are blocks, as far as that can be told. */
static size_t threads_for(const text_job *job)
{
    const tt_options *options = &job->load->trace->options;
    tt_source *source = job->cutter.source;
    if (job->cutter.live)
        return 1;
    if (source->read_at) {
        const uint64_t blocks = source->size / options->block_size + 1;
        return blocks < options->threads ? (size_t)blocks : options->threads;
    }
    tt_str start = {0};
    /* A failure is kept in the source, and comes again on reading. */
    tt_source_peek(source, options->block_size, &start, NULL);
    return start.len < options->block_size ? 1 : options->threads;
}

tt_status tt_read_text(const tt_load_job *job, tt_source *source, tt_error *err)
{
    text_job shared = {
        .load = job,
        .cutter = {source, job->trace, job->interrupt, job->stream && !source->read_at,
                   .lock = PTHREAD_MUTEX_INITIALIZER, .carry = {job->trace->alloc},
                   .offset = source->position},
        .restarts = {job->trace, PTHREAD_MUTEX_INITIALIZER},
    };
    const size_t threads = threads_for(&shared);
    tt_status status =
        source->ahead.failed ? tt_fail_memory(err) : tt_run_workers(threads, work, &shared, err);
    if (status == TT_OK)
        status = tt_read_process_dump(job->trace, tt_buffer_str(&source->process_dump), err);
    tt_restarts_free(&shared.restarts);
    tt_buffer_free(&shared.cutter.carry);
    pthread_mutex_destroy(&shared.cutter.lock);
    return status;
}
