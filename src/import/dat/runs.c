#include "import/dat/runs.h"

#include "base/error.h"
#include "import/dat/stats.h"
#include "table/row.h"

enum {
    /* Two runs of every CPU are in memory at once, so with many CPUs they are shorter. */
    RUN_BYTES = 112 << 10,
    SHORT_RUN_BYTES = 32 << 10,
    MANY_CPUS = 32,
    MIN_PAGE = 256,
    MAX_PAGE = 16 << 20,
    PAGES_SECTION = 3,
};

tt_status tt_dat_claim(tt_dat *dat, uint64_t size, tt_error *err)
{
    dat->claimed += size;
    return dat->claimed > dat->source->size
               ? tt_fail(err, TT_ERR_DAMAGED, "parts of the trace.dat overlap")
               : TT_OK;
}

static uint64_t run_bytes(const tt_dat *dat)
{
    return dat->cpus > MANY_CPUS ? SHORT_RUN_BYTES : RUN_BYTES;
}

static tt_status add_run(tt_dat *dat, tt_dat_stream *stream, tt_dat_extent run, uint64_t unpacked,
                         tt_error *err)
{
    if (!run.size)
        return TT_OK;
    tt_dat_extent *added = tt_vector_push(&dat->runs, dat->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    *added = run;
    stream->end_run = dat->runs.count;
    stream->largest_run = unpacked > stream->largest_run ? unpacked : stream->largest_run;
    tt_dat_extend_to(dat, run.offset + run.size);
    return TT_OK;
}

static tt_status add_pages(tt_dat *dat, tt_dat_stream *stream, tt_dat_extent all, tt_error *err)
{
    const uint64_t present = all.offset < dat->source->size ? dat->source->size - all.offset : 0;
    uint64_t left = all.size < present ? all.size : present;
    const uint64_t step = (run_bytes(dat) / stream->page_size + 1) * stream->page_size;
    tt_status status = tt_dat_claim(dat, left, err);
    for (tt_dat_extent run = all; left && status == TT_OK; run.offset += run.size) {
        run.size = left < step ? left : step;
        left -= run.size;
        status = add_run(dat, stream, run, run.size, err);
    }
    return status == TT_OK && all.size > present ? tt_dat_fail_cut(dat, err) : status;
}

/* Lengthens the run by the chunk that follows it. */
static tt_status take_chunk(tt_dat *dat, tt_dat_extent *run, uint64_t *unpacked, tt_error *err)
{
    const uint64_t start = run->offset + run->size;
    char raw[TT_DAT_CHUNK_HEADER] = {0};
    tt_status status = tt_dat_read_exactly(dat, start, raw, sizeof raw, err);
    tt_bytes header = tt_dat_bytes(dat, (tt_str){raw, sizeof raw});
    const uint64_t size = TT_DAT_CHUNK_HEADER + tt_bytes_number(&header, 4);
    if (status == TT_OK && size > dat->source->size - start)
        status = tt_dat_fail_cut(dat, err);
    if (status == TT_OK)
        status = tt_dat_claim(dat, size, err);
    if (status != TT_OK)
        return status;
    run->size += size;
    *unpacked += tt_bytes_number(&header, 4);
    return TT_OK;
}

/* At *offset stands the number of chunks, then the chunks. It is moved past them. */
static tt_status add_chunks(tt_dat *dat, tt_dat_stream *stream, uint64_t *offset, tt_error *err)
{
    uint64_t count = 0;
    tt_status status = tt_dat_take_number(dat, offset, 4, &count, err);
    while (count && status == TT_OK) {
        tt_dat_extent run = {*offset, 0, true};
        uint64_t unpacked = 0;
        for (; count && unpacked < run_bytes(dat) && status == TT_OK; count--)
            status = take_chunk(dat, &run, &unpacked, err);
        if (add_run(dat, stream, run, unpacked, err) != TT_OK)
            return TT_ERR_NOMEM;
        *offset += run.size;
    }
    return status;
}

/* If the pages are compressed, their offset is moved past them. */
static tt_status add_stream(tt_dat *dat, tt_dat_stream stream, tt_dat_extent *pages, tt_error *err)
{
    if (stream.cpu >= TT_MAX_CPUS || stream.page_size < MIN_PAGE || stream.page_size > MAX_PAGE)
        return tt_fail(err, TT_ERR_DAMAGED, "the trace.dat claims a CPU %u with pages of %u bytes",
                       stream.cpu, stream.page_size);
    if (!pages->size)
        return TT_OK;
    if (dat->streams.count == TT_DAT_MAX_STREAMS)
        return tt_fail(err, TT_ERR_LIMIT,
                       "the trace.dat has more than the limit of %d CPUs in all its instances",
                       TT_DAT_MAX_STREAMS);
    tt_dat_stream *added = tt_vector_push(&dat->streams, dat->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    *added = stream;
    added->first_run = added->end_run = dat->runs.count;
    return pages->compressed ? add_chunks(dat, added, &pages->offset, err)
                             : add_pages(dat, added, *pages, err);
}

tt_status tt_dat_add_stream(tt_dat *dat, tt_dat_stream stream, tt_dat_extent pages, tt_error *err)
{
    return tt_dat_forgive(dat, add_stream(dat, stream, &pages, err), err);
}

static bool is_listed(const tt_dat *dat, tt_str name)
{
    const tt_dat_instance *instances = dat->instances.items;
    for (size_t i = 0; i < dat->instances.count; i++)
        if (tt_str_equal(instances[i].name, name))
            return true;
    return false;
}

/*
 * The section holds the first instance that is not listed: each CPU that had events, in order, from
 * a page boundary. A CPU whose events were all still unread may or may not be there, so the
 * search stops at one.
 */
static tt_status find_unlisted_streams(tt_dat *dat, tt_dat_extent section, tt_error *err)
{
    tt_str text = tt_buffer_str(&dat->cpu_stats);
    tt_dat_stats stats = {0};
    bool more = tt_dat_take_stats(&text, &stats);
    while (more && is_listed(dat, stats.instance))
        more = tt_dat_take_stats(&text, &stats);

    tt_dat_stream stream = {stats.instance, 0, dat->page_size, dat->counts_ticks};
    tt_dat_extent pages = {section.offset, dat->source->size, true};
    tt_status status = TT_OK;
    for (; more && status == TT_OK && tt_str_equal(stats.instance, stream.instance);
         more = tt_dat_take_stats(&text, &stats)) {
        if (!stats.read && !stats.unread)
            continue;
        pages.offset = (pages.offset + dat->page_size - 1) / dat->page_size * dat->page_size;
        if (!stats.read || (section.size && pages.offset - section.offset >= section.size))
            break;
        stream.cpu = stats.cpu;
        status = add_stream(dat, stream, &pages, err);
    }
    return status;
}

tt_status tt_dat_salvage(tt_dat *dat, uint64_t offset, tt_error *err)
{
    tt_dat_section section;
    tt_status status = tt_dat_find_section(dat, offset, &section, err);
    if (status == TT_OK && section.id == PAGES_SECTION && section.content.compressed &&
        dat->page_size)
        status = find_unlisted_streams(dat, section.content, err);
    return tt_dat_forgive(dat, status, err);
}
