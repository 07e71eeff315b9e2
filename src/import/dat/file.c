#include "import/dat/file.h"

#include "base/error.h"
#include "base/number.h"
#include "import/dat/options.h"
#include "import/dat/runs.h"
#include "table/row.h"

#include <unistd.h>

enum {
    MAGIC_SIZE = 10,
    LABEL_SIZE = 10,
    FIRST_READ = 256,
    FIRST_V6_READ = 1 << 20,
    CPU_ENTRY_SIZE = 16,
};

/* What follows the sections in version 6. */
typedef struct {
    tt_bytes options;
    tt_str label;
    uint64_t end;
} v6_header;

bool tt_is_trace_dat(tt_str start)
{
    return tt_str_starts(start, "\x17\x08\x44tracing");
}

static tt_status read_start(tt_dat *dat, uint64_t size, tt_bytes *start, tt_error *err)
{
    size = size < dat->source->size ? size : dat->source->size;
    const tt_status status = tt_dat_read(dat, 0, size, &dat->header, err);
    *start = tt_dat_bytes(dat, tt_buffer_str(&dat->header));
    return status;
}

static tt_str take_header_page(tt_bytes *bytes)
{
    tt_bytes_string(bytes);
    const tt_str header_page = tt_bytes_counted(bytes, 8);
    tt_bytes_string(bytes);
    tt_bytes_counted(bytes, 8); /* header_event */
    return header_page;
}

/* visit may be NULL. */
static tt_status take_formats(tt_bytes *bytes, tt_dat_section_id id, tt_dat_format_visitor visit,
                              void *user, tt_error *err)
{
    const bool has_systems = id == TT_DAT_EVENT_FORMATS;
    tt_status status = TT_OK;
    for (uint64_t systems = has_systems ? tt_bytes_number(bytes, 4) : 1;
         systems && !bytes->ran_short && status == TT_OK; systems--) {
        if (has_systems)
            tt_bytes_string(bytes);
        for (uint64_t events = tt_bytes_number(bytes, 4);
             events && !bytes->ran_short && status == TT_OK; events--) {
            const tt_str text = tt_bytes_counted(bytes, 8);
            status = visit ? visit(user, text, err) : TT_OK;
        }
    }
    return status;
}

static void take_v6_header(tt_dat *dat, tt_bytes *bytes, v6_header *header)
{
    for (tt_dat_section_id id = 0; id < TT_DAT_SECTION_COUNT; id++) {
        const char *start = bytes->rest.ptr;
        if (id == TT_DAT_HEADERS)
            take_header_page(bytes);
        else if (id == TT_DAT_FTRACE_FORMATS || id == TT_DAT_EVENT_FORMATS)
            take_formats(bytes, id, NULL, NULL, NULL);
        else
            tt_bytes_counted(bytes, id == TT_DAT_TASK_NAMES ? 8 : 4);
        dat->sections[id].bytes = tt_str_span(start, bytes->rest.ptr);
    }
    dat->cpus = (uint32_t)tt_bytes_number(bytes, 4);
    header->options = tt_dat_bytes(dat, tt_str_of(""));
    header->label = tt_bytes_take(bytes, LABEL_SIZE);
    if (tt_str_starts(header->label, "options")) {
        header->options = *bytes;
        tt_dat_skip_options(bytes);
        header->label = tt_bytes_take(bytes, LABEL_SIZE);
    }
    header->end = dat->header.len - bytes->rest.len;
}

/* Nothing gives the header's size, so read more of the file until it is all there. */
static tt_status read_v6_header(tt_dat *dat, size_t offset, v6_header *header, tt_error *err)
{
    for (uint64_t size = FIRST_V6_READ;; size *= 4) {
        tt_bytes bytes;
        const tt_status status = read_start(dat, size, &bytes, err);
        if (status != TT_OK)
            return status;
        tt_bytes_take(&bytes, offset);
        take_v6_header(dat, &bytes, header);
        if (!bytes.ran_short)
            return TT_OK;
        if (size >= dat->source->size)
            return tt_dat_fail_cut(dat, err);
    }
}

static tt_status add_v6_instance(tt_dat *dat, tt_dat_instance instance, tt_error *err)
{
    tt_buffer table = {.alloc = dat->alloc};
    tt_status status = tt_dat_read(dat, instance.offset,
                                   LABEL_SIZE + (uint64_t)CPU_ENTRY_SIZE * dat->cpus, &table, err);
    tt_bytes bytes = tt_dat_bytes(dat, tt_buffer_str(&table));
    if (status == TT_OK && !tt_str_starts(tt_bytes_take(&bytes, LABEL_SIZE), "flyrecord"))
        status = tt_fail(err, TT_ERR_DAMAGED, "a list of CPUs in the trace.dat is damaged");
    for (uint32_t cpu = 0; cpu < dat->cpus && status == TT_OK; cpu++) {
        tt_dat_run run = {.instance = instance.name, .cpu = cpu, .page_size = dat->page_size};
        run.offset = tt_bytes_number(&bytes, 8);
        run.size = tt_bytes_number(&bytes, 8);
        status = tt_dat_add_cpu(dat, run, err);
    }
    tt_buffer_free(&table);
    return status;
}

static tt_status open_v6(tt_dat *dat, size_t offset, tt_error *err)
{
    v6_header header = {0};
    tt_status status = read_v6_header(dat, offset, &header, err);
    if (status == TT_OK)
        status = tt_dat_read_options(dat, header.options, err);
    if (status != TT_OK || dat->cpus > TT_MAX_CPUS)
        return status;
    if (tt_str_starts(header.label, "latency")) {
        dat->text = (tt_dat_run){.offset = header.end, .size = dat->source->size - header.end};
        return TT_OK;
    }
    status = add_v6_instance(dat, (tt_dat_instance){tt_str_of(""), header.end - LABEL_SIZE}, err);
    const tt_dat_instance *instances = dat->instances.items;
    for (size_t i = 0; i < dat->instances.count && status == TT_OK; i++)
        status = tt_dat_forgive(dat, add_v6_instance(dat, instances[i], err), err);
    return status;
}

static tt_status open_v7(tt_dat *dat, tt_bytes *bytes, tt_error *err)
{
    const tt_str codec = tt_bytes_string(bytes);
    tt_bytes_string(bytes); /* its version */
    const uint64_t options = tt_bytes_number(bytes, 8);
    if (bytes->ran_short)
        return tt_dat_fail_cut(dat, err);
    if (tt_str_is(codec, "zstd"))
        dat->codec = TT_DAT_ZSTD;
    else if (tt_str_is(codec, "zlib"))
        dat->codec = TT_DAT_ZLIB;
    else if (!tt_str_is(codec, "none"))
        return tt_fail(err, TT_ERR_FORMAT,
                       "the trace.dat is compressed with \"%.*s\"; only zstd and zlib can be read",
                       tt_str_quoted_len(codec), codec.ptr);
    return tt_dat_read_option_sections(dat, options, err);
}

static tt_status open_any_version(tt_dat *dat, tt_error *err)
{
    tt_bytes bytes;
    const tt_status status = read_start(dat, FIRST_READ, &bytes, err);
    if (status != TT_OK)
        return status;
    if (!tt_is_trace_dat(tt_bytes_take(&bytes, MAGIC_SIZE)))
        return tt_fail(err, TT_ERR_FORMAT, "this is not a trace.dat");
    const tt_str version = tt_bytes_string(&bytes);
    dat->big_endian = bytes.big_endian = tt_bytes_number(&bytes, 1) != 0;
    dat->long_size = tt_bytes_number(&bytes, 1) == 4 ? 4 : 8;
    dat->page_size = (uint32_t)tt_bytes_number(&bytes, 4);
    if (bytes.ran_short)
        return tt_dat_fail_cut(dat, err);
    if (tt_str_is(version, "6"))
        return open_v6(dat, dat->header.len - bytes.rest.len, err);
    if (tt_str_is(version, "7"))
        return open_v7(dat, &bytes, err);
    return tt_fail(err, TT_ERR_FORMAT, "the trace.dat has version %.*s; only 6 and 7 can be read",
                   tt_str_quoted_len(version), version.ptr);
}

/* The file's own figure is trace-cmd's, which may be a 32-bit program on a 64-bit kernel. */
static tt_status find_long_size(tt_dat *dat, tt_error *err)
{
    tt_bytes headers;
    const tt_status status = tt_dat_read_section(dat, TT_DAT_HEADERS, &headers, err);
    const tt_str page = take_header_page(&headers);
    const char *commit = tt_str_find(page, " commit;");
    if (commit) {
        tt_str rest = tt_str_span(commit, tt_str_end(page));
        dat->long_size = tt_str_find(tt_str_take_until(&rest, '\n'), "size:4;") ? 4 : 8;
    }
    return status;
}

tt_status tt_dat_open(tt_dat *dat, const tt_options *options, tt_source *source, tt_error *err)
{
    const tt_allocator *alloc = &options->allocator;
    *dat = (tt_dat){.alloc = alloc, .header.alloc = alloc, .cpu_stats.alloc = alloc, .copy_fd = -1};
    tt_store_init(&dat->store, alloc);
    dat->arena.store = &dat->store;

    tt_error failure = {0};
    tt_status status = tt_dat_attach(dat, options, source, &failure);
    if (status == TT_OK)
        status = open_any_version(dat, &failure);
    if (status == TT_OK && dat->cpus > TT_MAX_CPUS)
        status = tt_fail(&failure, TT_ERR_LIMIT, "the trace.dat has more than the limit of %d CPUs",
                         TT_MAX_CPUS);
    if (status == TT_OK)
        status = find_long_size(dat, &failure);
    if (status == TT_ERR_DAMAGED)
        return tt_fail(err, TT_ERR_FORMAT, "%s, before any event", failure.message);
    return status == TT_OK ? TT_OK : tt_fail_as(err, &failure);
}

void tt_dat_close(tt_dat *dat)
{
    for (size_t i = 0; i < TT_DAT_SECTION_COUNT; i++)
        if (dat->sections[i].memory.alloc)
            tt_buffer_free(&dat->sections[i].memory);
    tt_dat_clock_free(&dat->clock, dat->alloc);
    tt_vector_free(&dat->runs, dat->alloc);
    tt_vector_free(&dat->instances, dat->alloc);
    tt_buffer_free(&dat->header);
    tt_buffer_free(&dat->cpu_stats);
    tt_store_free(&dat->store);
    tt_source_close(dat->copy);
    if (dat->copy_fd >= 0)
        close(dat->copy_fd);
}

tt_status tt_dat_read_section(tt_dat *dat, tt_dat_section_id id, tt_bytes *bytes, tt_error *err)
{
    tt_dat_section *section = &dat->sections[id];
    tt_error failure = {0};
    tt_status status = TT_OK;
    if (section->offset) {
        tt_dat_section_header header;
        section->memory.alloc = dat->alloc;
        status = tt_dat_read_section_header(dat, section->offset, &header, &failure);
        if (status == TT_OK)
            status = tt_dat_read_content(dat, &header, &section->memory, &failure);
        section->bytes = tt_buffer_str(&section->memory);
        section->offset = 0;
    }
    *bytes = tt_dat_bytes(dat, section->bytes);
    return tt_dat_forgive(dat, status, &failure) == TT_OK ? TT_OK : tt_fail_as(err, &failure);
}

tt_status tt_dat_each_format(tt_dat *dat, tt_dat_format_visitor visit, void *user, tt_error *err)
{
    tt_status status = TT_OK;
    for (tt_dat_section_id id = TT_DAT_FTRACE_FORMATS;
         id <= TT_DAT_EVENT_FORMATS && status == TT_OK; id++) {
        tt_bytes bytes;
        status = tt_dat_read_section(dat, id, &bytes, err);
        if (status == TT_OK)
            status = take_formats(&bytes, id, visit, user, err);
    }
    return status;
}
