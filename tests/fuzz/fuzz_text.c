/* Seeds: testdata/captured/[c-u]*.txt testdata/cases/[a-z]*[a-z]/input.txt */
/* Longest input: 2048 */
/* The tokenizer, through to CSV. Small blocks with caches must give what one block without does. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "import/reader.h"
#include "table/finish.h"

#include <tracetab/csv.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const tt_allocator alloc = {0};

/* Compiling the classes would take most of each run. */
static const tt_registry *shared_registry(void)
{
    static tt_registry registry;
    if (!registry.alloc && (tt_registry_init(&registry, &alloc, NULL) != TT_OK ||
                            tt_registry_reserve(&registry, "_lost", NULL) != TT_OK ||
                            tt_registry_reserve(&registry, "_unparsed", NULL) != TT_OK))
        abort();
    return &registry;
}

static void add_csv(const tt_trace *trace, tt_buffer *csv)
{
    const int fd = memfd_create("csv", 0);
    tt_table *const *tables = trace->tables.items;
    for (size_t i = 0; i < trace->tables.count; i++)
        if (tables[i]->row_count && tt_write_csv(tables[i], NULL, fd, NULL) != TT_OK)
            abort();
    const size_t len = (size_t)lseek(fd, 0, SEEK_CUR);
    if (pread(fd, tt_buffer_reserve(csv, len), len, 0) != (ssize_t)len)
        abort();
    csv->len += len;
    close(fd);
}

static void convert(tt_str text, size_t block_size, bool no_caches, tt_buffer *csv)
{
    const tt_options options = {
        .size = sizeof options, .threads = 1, .block_size = block_size, .no_caches = no_caches};
    tt_load_job job = {shared_registry()};
    tt_source *source = NULL;
    if (tt_trace_new(&options, &job.trace, NULL) != TT_OK ||
        tt_source_of_bytes(&alloc, text, &source, NULL) != TT_OK)
        abort();
    if (tt_read_text(&job, source, NULL) == TT_OK && tt_trace_finish(job.trace, NULL) == TT_OK)
        add_csv(job.trace, csv);
    tt_buffer_printf(csv, "%d %s", job.trace->summary.counts_ticks,
                     job.trace->summary.unreliable ? job.trace->summary.unreliable : "");
    tt_source_close(source);
    tt_trace_free(job.trace);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tt_str text = {(const char *)data, size};
    tt_buffer whole = {.alloc = &alloc};
    tt_buffer in_blocks = {.alloc = &alloc};
    convert(text, size + 1, true, &whole);
    convert(text, 1 + size % 300, false, &in_blocks);
    if (!tt_str_equal(tt_buffer_str(&whole), tt_buffer_str(&in_blocks)))
        abort();
    tt_buffer_free(&whole);
    tt_buffer_free(&in_blocks);
    return 0;
}
