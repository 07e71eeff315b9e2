/* Seeds: testdata/captured/[c-u]*.txt testdata/cases/[a-z]*[a-z]/input.txt */
/* Longest input: 2048 */
/* The tokenizer, through to CSV. Small blocks must give what one large block does. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "parser/parser.h"

#include <tracetab/csv.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void convert(tt_str text, size_t block_size, tt_buffer *csv)
{
    const tt_options options = {.size = sizeof options, .threads = 1, .block_size = block_size};
    tt_parser *parser = NULL;
    tt_source *source = NULL;
    if (tt_parser_new(&options, &parser, NULL) != TT_OK ||
        tt_source_of_bytes(parser->alloc, text, &source, NULL) != TT_OK)
        abort();
    const tt_load_job job = {&parser->registry, parser->trace};
    const tt_status status = tt_read_text(&job, source, NULL);
    tt_source_close(source);
    tt_trace *trace = NULL;
    if (status == TT_OK && tt_parser_finish(parser, &trace, NULL) == TT_OK) {
        const int fd = memfd_create("csv", 0);
        for (size_t i = 0; i < tt_trace_table_count(trace); i++)
            if (tt_write_csv(tt_trace_table_at(trace, i), NULL, fd, NULL) != TT_OK)
                abort();
        const size_t len = (size_t)lseek(fd, 0, SEEK_CUR);
        if (pread(fd, tt_buffer_reserve(csv, len), len, 0) != (ssize_t)len)
            abort();
        csv->len = len;
        close(fd);
    }
    tt_trace_free(trace);
    tt_parser_free(parser);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tt_allocator alloc = {0};
    const tt_str text = {(const char *)data, size};
    tt_buffer whole = {.alloc = &alloc};
    tt_buffer in_blocks = {.alloc = &alloc};
    convert(text, size + 1, &whole);
    convert(text, 1 + size % 300, &in_blocks);
    if (!tt_str_equal(tt_buffer_str(&whole), tt_buffer_str(&in_blocks)))
        abort();
    tt_buffer_free(&whole);
    tt_buffer_free(&in_blocks);
    return 0;
}
