#include "import/dat/runs.h"

#include "base/error.h"
#include "base/number.h"
#include "table/row.h"

enum {
    RUN_BYTES = 256 << 10,
    PACKED_RUN_BYTES = 64 << 10,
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

static tt_status add_run(tt_dat *dat, tt_dat_run run, tt_error *err)
{
    if (!run.size)
        return TT_OK;
    tt_dat_run *added = tt_vector_push(&dat->runs, dat->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    *added = run;
    return TT_OK;
}

static tt_status add_pages(tt_dat *dat, tt_dat_run all, tt_error *err)
{
    const uint64_t present = all.offset < dat->source->size ? dat->source->size - all.offset : 0;
    uint64_t left = all.size < present ? all.size : present;
    const uint64_t step = (uint64_t)(RUN_BYTES / all.page_size + 1) * all.page_size;
    tt_status status = tt_dat_claim(dat, left, err);
    for (tt_dat_run run = all; left && status == TT_OK; run.offset += run.size) {
        run.size = left < step ? left : step;
        left -= run.size;
        status = add_run(dat, run, err);
    }
    return status == TT_OK && all.size > present ? tt_dat_fail_cut(dat, err) : status;
}

/* Adds the chunk at the run's end to it. */
static tt_status take_chunk(tt_dat *dat, tt_dat_run *run, tt_error *err)
{
    const uint64_t start = run->offset + run->size;
    uint64_t size = 0;
    tt_status status = tt_dat_read_number(dat, start, 4, &size, err);
    size += TT_DAT_CHUNK_HEADER;
    if (status == TT_OK && size > dat->source->size - start)
        status = tt_dat_fail_cut(dat, err);
    if (status == TT_OK)
        status = tt_dat_claim(dat, size, err);
    run->size += status == TT_OK ? size : 0;
    return status;
}

/* The chunks follow their count. *end is set to where the last one ends. */
static tt_status add_chunks(tt_dat *dat, tt_dat_run run, uint64_t *end, tt_error *err)
{
    uint64_t count = 0;
    tt_status status = tt_dat_read_number(dat, run.offset, 4, &count, err);
    run.offset += 4;
    for (run.size = 0; count && status == TT_OK; count--) {
        status = take_chunk(dat, &run, err);
        if (status != TT_OK || count == 1 || run.size >= PACKED_RUN_BYTES) {
            if (add_run(dat, run, err) != TT_OK)
                return TT_ERR_NOMEM;
            run.offset += run.size;
            run.size = 0;
        }
    }
    *end = run.offset;
    return status;
}

static tt_status check_run(const tt_dat_run *run, tt_error *err)
{
    if (run->cpu >= TT_MAX_CPUS || run->page_size < MIN_PAGE || run->page_size > MAX_PAGE)
        return tt_fail(err, TT_ERR_DAMAGED, "the trace.dat claims a CPU %u with pages of %u bytes",
                       run->cpu, run->page_size);
    return TT_OK;
}

tt_status tt_dat_add_cpu(tt_dat *dat, tt_dat_run all, tt_error *err)
{
    uint64_t end = 0;
    tt_status status = check_run(&all, err);
    if (status == TT_OK && all.size)
        status = all.compressed ? add_chunks(dat, all, &end, err) : add_pages(dat, all, err);
    return tt_dat_forgive(dat, status, err);
}

static bool is_listed(const tt_dat *dat, tt_str name)
{
    const tt_dat_instance *instances = dat->instances.items;
    for (size_t i = 0; i < dat->instances.count; i++)
        if (tt_str_equal(instances[i].name, name))
            return true;
    return false;
}

/* The statistics of the first instance whose pages are not listed. The top one's have no title. */
static tt_str find_unlisted_stats(const tt_dat *dat, tt_str *name)
{
    static const char title[] = "\nBuffer: ";
    *name = tt_str_of("");
    tt_str rest = tt_buffer_str(&dat->cpu_stats);
    for (size_t i = 0; i < TT_DAT_MAX_INSTANCES; i++) {
        const char *next = tt_str_find(rest, title);
        const tt_str stats = next ? tt_str_span(rest.ptr, next) : rest;
        if (stats.len && !is_listed(dat, *name))
            return stats;
        if (!next)
            break;
        rest = tt_str_from(rest, stats.len + sizeof title - 1);
        *name = tt_str_take_until(&rest, '\n');
    }
    return tt_str_of("");
}

/* A CPU from which nothing was read takes no room, unless its entries were read afterwards. */
static bool take_busy_cpu(tt_str *stats, uint32_t *cpu)
{
    uint64_t unread = 0;
    while (stats->len) {
        tt_str line = tt_str_take_until(stats, '\n');
        uint64_t number = 0;
        if (tt_str_take(&line, "CPU: ") && tt_take_uint(&line, &number))
            *cpu = number < TT_MAX_CPUS ? (uint32_t)number : TT_MAX_CPUS;
        else if (tt_str_take(&line, "entries: "))
            tt_take_uint(&line, &unread);
        else if (tt_str_take(&line, "read events: ") && tt_take_uint(&line, &number) &&
                 (number || unread))
            return number > 0;
    }
    return false;
}

tt_status tt_dat_salvage(tt_dat *dat, uint64_t offset, tt_error *err)
{
    tt_dat_section_header section;
    tt_status status = tt_dat_read_section_header(dat, offset, &section, err);
    if (status != TT_OK || section.id != PAGES_SECTION || !section.compressed)
        return tt_dat_forgive(dat, status, err);

    tt_dat_run run = {.page_size = dat->page_size, .compressed = true, .cpu = TT_MAX_CPUS};
    tt_str stats = find_unlisted_stats(dat, &run.instance);
    uint64_t end = section.offset;
    while (status == TT_OK && take_busy_cpu(&stats, &run.cpu)) {
        status = check_run(&run, err);
        if (status != TT_OK)
            break;
        run.offset = (end + run.page_size - 1) / run.page_size * run.page_size;
        if (section.size && run.offset - section.offset >= section.size)
            break;
        status = add_chunks(dat, run, &end, err);
    }
    return tt_dat_forgive(dat, status, err);
}
