#include "import/dat/file.h"

#include "base/error.h"
#include "import/dat/options.h"
#include "import/dat/runs.h"
#include "table/row.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    MAGIC_SIZE = 10,
    LABEL_SIZE = 10,
    CPU_ENTRY_SIZE = 16,
    MAX_CLOCKS_SIZE = 256,
    FIRST_READ = 256,
    READ_BYTES = 512 << 10,
};

static const char magic[MAGIC_SIZE + 1] = "\x17\x08\x44tracing";

bool tt_is_trace_dat(tt_str start)
{
    return tt_str_starts(start, magic);
}

/* How many of size bytes at offset the file has. */
static uint64_t bytes_present(const tt_dat *dat, uint64_t offset, uint64_t size)
{
    const uint64_t left = offset < dat->source->size ? dat->source->size - offset : 0;
    return size < left ? size : left;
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

/* Nothing gives the size of the formats, so read more of the file until they are all there. */
static tt_status read_v6_formats(tt_dat *dat, uint64_t *offset, tt_error *err)
{
    tt_buffer *memory = &dat->start_memory[TT_DAT_HEADERS];
    for (;;) {
        const uint64_t from = *offset + memory->len;
        const uint64_t more = bytes_present(dat, from, READ_BYTES + memory->len / 4);
        const tt_status status =
            more ? tt_dat_append(dat, from, more, memory, err) : tt_dat_fail_cut(dat, err);
        if (status != TT_OK)
            return status;
        tt_bytes bytes = tt_dat_bytes(dat, tt_buffer_str(memory));
        for (tt_dat_section_id id = 0; id < TT_DAT_SYMBOLS; id++) {
            const char *start = bytes.rest.ptr;
            if (id == TT_DAT_HEADERS)
                take_header_page(&bytes);
            else
                take_formats(&bytes, id, NULL, NULL, NULL);
            dat->start_sections[id] = tt_str_span(start, bytes.rest.ptr);
        }
        if (!bytes.ran_short) {
            *offset += memory->len - bytes.rest.len;
            return TT_OK;
        }
    }
}

/* The symbols, strings and task names each follow their size, so they are only stepped over. */
static tt_status locate_v6_names(tt_dat *dat, uint64_t *offset, tt_error *err)
{
    for (tt_dat_section_id id = TT_DAT_SYMBOLS; id <= TT_DAT_TASK_NAMES; id++) {
        const uint64_t start = *offset;
        uint64_t size = 0;
        const tt_status status = tt_dat_take_number(dat, offset, tt_dat_size_width(id), &size, err);
        if (status != TT_OK)
            return status;
        if (bytes_present(dat, *offset, size) < size)
            return tt_dat_fail_cut(dat, err);
        *offset += size;
        dat->sections[id] = (tt_dat_extent){start, *offset - start};
    }
    return TT_OK;
}

/* "flyrecord", an offset and a size for each CPU, then maybe the trace_clock file and its size. */
static tt_status add_v6_instance(tt_dat *dat, tt_dat_instance instance, tt_error *err)
{
    const uint64_t list_size = (uint64_t)CPU_ENTRY_SIZE * dat->cpus;
    const uint64_t size =
        bytes_present(dat, instance.offset, LABEL_SIZE + list_size + MAX_CLOCKS_SIZE);
    tt_buffer memory = {.alloc = dat->alloc};
    tt_status status = size < LABEL_SIZE + list_size
                           ? tt_dat_fail_cut(dat, err)
                           : tt_dat_read(dat, instance.offset, size, &memory, err);
    tt_bytes bytes = tt_dat_bytes(dat, tt_buffer_str(&memory));
    if (status == TT_OK && !tt_str_starts(tt_bytes_take(&bytes, LABEL_SIZE), "flyrecord"))
        status = tt_fail(err, TT_ERR_DAMAGED, "a list of CPUs in the trace.dat is damaged");

    tt_bytes list = tt_dat_bytes(dat, tt_bytes_take(&bytes, list_size));
    tt_dat_stream stream = {.instance = instance.name, .page_size = dat->page_size};
    stream.counts_ticks =
        tt_dat_chosen_clock_counts_ticks(tt_bytes_counted(&bytes, 8), dat->counts_ticks);
    for (; stream.cpu < dat->cpus && status == TT_OK; stream.cpu++) {
        tt_dat_extent pages = {.offset = tt_bytes_number(&list, 8)};
        pages.size = tt_bytes_number(&list, 8);
        status = tt_dat_add_stream(dat, stream, pages, err);
    }
    tt_buffer_free(&memory);
    return status;
}

/* Leaves *offset at the label that tells what the data is: "flyrecord" or "latency  ". */
static tt_status read_v6_header(tt_dat *dat, uint64_t *offset, char *label, tt_error *err)
{
    uint64_t cpus = 0;
    tt_status status = read_v6_formats(dat, offset, err);
    if (status == TT_OK)
        status = locate_v6_names(dat, offset, err);
    if (status == TT_OK)
        status = tt_dat_take_number(dat, offset, 4, &cpus, err);
    dat->cpus = (uint32_t)cpus;
    if (status == TT_OK)
        status = tt_dat_read_exactly(dat, *offset, label, LABEL_SIZE, err);
    if (status != TT_OK || !tt_str_starts((tt_str){label, LABEL_SIZE}, "options"))
        return status;
    *offset += LABEL_SIZE;
    status = tt_dat_read_options(dat, offset, err);
    return status == TT_OK ? tt_dat_read_exactly(dat, *offset, label, LABEL_SIZE, err) : status;
}

static tt_status open_v6(tt_dat *dat, uint64_t offset, tt_error *err)
{
    char label[LABEL_SIZE] = {0};
    tt_status status = read_v6_header(dat, &offset, label, err);
    if (status != TT_OK || dat->cpus > TT_MAX_CPUS)
        return status;
    tt_dat_extend_to(dat, offset + LABEL_SIZE);
    if (tt_str_starts((tt_str){label, LABEL_SIZE}, "latency")) {
        dat->text = (tt_dat_extent){dat->end, dat->source->size - dat->end};
        return TT_OK;
    }
    status = add_v6_instance(dat, (tt_dat_instance){tt_str_of(""), offset}, err);
    const tt_dat_instance *instances = dat->instances.items;
    for (size_t i = 0; i < dat->instances.count && status == TT_OK; i++)
        status = tt_dat_forgive(dat, add_v6_instance(dat, instances[i], err), err);
    return status;
}

static tt_status read_v7_formats(tt_dat *dat, tt_error *err)
{
    tt_status status = TT_OK;
    for (tt_dat_section_id id = 0; id < TT_DAT_SYMBOLS && status == TT_OK; id++) {
        status = tt_dat_forgive(
            dat, tt_dat_read_content(dat, dat->sections[id], &dat->start_memory[id], err), err);
        dat->start_sections[id] = tt_buffer_str(&dat->start_memory[id]);
    }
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
    const tt_status status = tt_dat_read_option_sections(dat, options, err);
    return status == TT_OK ? read_v7_formats(dat, err) : status;
}

static tt_status open_any_version(tt_dat *dat, tt_error *err)
{
    char start[FIRST_READ];
    const size_t size = bytes_present(dat, 0, sizeof start);
    tt_bytes bytes = {{start, size}};
    const tt_status status = tt_dat_read_exactly(dat, 0, start, size, err);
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
        return open_v6(dat, size - bytes.rest.len, err);
    if (tt_str_is(version, "7"))
        return open_v7(dat, &bytes, err);
    return tt_fail(err, TT_ERR_FORMAT, "the trace.dat has version %.*s; only 6 and 7 can be read",
                   tt_str_quoted_len(version), version.ptr);
}

/*
 * The size of a long at the file's start is trace-cmd's own, and that may be a 32-bit program on a
 * 64-bit kernel. The page header's `commit` field has the kernel's.
 */
static void find_long_size(tt_dat *dat)
{
    tt_bytes headers = tt_dat_bytes(dat, dat->start_sections[TT_DAT_HEADERS]);
    const tt_str page = take_header_page(&headers);
    const char *commit = tt_str_find(page, " commit;");
    if (commit) {
        tt_str rest = tt_str_span(commit, tt_str_end(page));
        dat->long_size = tt_str_find(tt_str_take_until(&rest, '\n'), "size:4;") ? 4 : 8;
    }
}

/* `cat a.dat b.dat` is a valid a.dat, so b's events would vanish with no word. */
static tt_status look_for_second_file(tt_dat *dat, tt_error *err)
{
    tt_buffer piece = {.alloc = dat->alloc};
    tt_status status = TT_OK;
    const char *found = NULL;
    for (uint64_t at = dat->end; at < dat->source->size && !found && status == TT_OK;
         at += READ_BYTES) {
        status = tt_dat_read(dat, at, bytes_present(dat, at, READ_BYTES + MAGIC_SIZE), &piece, err);
        found = tt_str_find(tt_buffer_str(&piece), magic);
        if (!found)
            continue;
        const uint64_t second = at + (uint64_t)(found - piece.data);
        if (dat->text.size && dat->text.offset == dat->end)
            dat->text.size = second - dat->text.offset;
        tt_fail(&dat->damage, TT_ERR_DAMAGED,
                "a second trace.dat starts at byte %" PRIu64 ", and only the first was read",
                second);
    }
    tt_buffer_free(&piece);
    return status;
}

tt_status tt_dat_open(tt_dat *dat, const tt_options *options, tt_source *source, tt_error *err)
{
    const tt_allocator *alloc = &options->allocator;
    *dat = (tt_dat){.alloc = alloc, .cpu_stats.alloc = alloc, .copy_fd = -1};
    for (size_t i = 0; i < TT_DAT_SYMBOLS; i++)
        dat->start_memory[i].alloc = alloc;
    tt_store_init(&dat->store, alloc);
    dat->arena.store = &dat->store;

    tt_error failure = {0};
    tt_status status = tt_dat_attach(dat, options, source, &failure);
    if (status == TT_OK)
        status = open_any_version(dat, &failure);
    if (status == TT_OK && dat->cpus > TT_MAX_CPUS)
        status = tt_fail(&failure, TT_ERR_LIMIT, "the trace.dat has more than the limit of %d CPUs",
                         TT_MAX_CPUS);
    if (status == TT_OK) {
        find_long_size(dat);
        status = look_for_second_file(dat, &failure);
    }
    if (status == TT_ERR_DAMAGED)
        return tt_fail(err, TT_ERR_FORMAT, "%s, before any event", failure.message);
    return status == TT_OK ? TT_OK : tt_fail_as(err, &failure);
}

void tt_dat_close(tt_dat *dat)
{
    for (size_t i = 0; i < TT_DAT_SYMBOLS; i++)
        tt_buffer_free(&dat->start_memory[i]);
    tt_dat_clock_free(&dat->clock, dat->alloc);
    tt_vector_free(&dat->runs, dat->alloc);
    tt_vector_free(&dat->instances, dat->alloc);
    tt_vector_free(&dat->streams, dat->alloc);
    tt_vector_free(&dat->last_boots, dat->alloc);
    tt_buffer_free(&dat->cpu_stats);
    tt_store_free(&dat->store);
    tt_source_close(dat->copy);
    if (dat->copy_fd >= 0)
        close(dat->copy_fd);
}

tt_status tt_dat_each_format(const tt_dat *dat, tt_dat_format_visitor visit, void *user,
                             tt_error *err)
{
    tt_status status = TT_OK;
    for (tt_dat_section_id id = TT_DAT_FTRACE_FORMATS;
         id <= TT_DAT_EVENT_FORMATS && status == TT_OK; id++) {
        tt_bytes bytes = tt_dat_bytes(dat, dat->start_sections[id]);
        status = take_formats(&bytes, id, visit, user, err);
    }
    return status;
}
