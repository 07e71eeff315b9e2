/* Seeds: testdata/generated/phone.pftrace testdata/generated/phone-deflated.pftrace */
/* Whatever loads must export too, and give the same tables with the caches off. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <tracetab/chrome.h>
#include <tracetab/csv.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_tables(tt_trace *trace, int out)
{
    for (size_t i = 0; i < tt_trace_table_count(trace); i++)
        if (tt_write_csv(tt_trace_table_at(trace, i), NULL, out, NULL) != TT_OK)
            abort();
    if (tt_write_chrome(trace, out, NULL) != TT_OK)
        abort();
}

static char *convert(const uint8_t *data, size_t size, bool no_caches, size_t *len)
{
    const tt_options options = {
        .size = sizeof options, .threads = 1, .block_size = 1024, .no_caches = no_caches};
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    const int in = memfd_create("input", 0);
    const int out = memfd_create("output", 0);
    if (pwrite(in, data, size, 0) != (ssize_t)size ||
        tt_parser_new(&options, &parser, NULL) != TT_OK)
        abort();
    if (tt_parser_read_fd(parser, in, "input", NULL) == TT_OK &&
        tt_parser_finish(parser, &trace, NULL) == TT_OK)
        write_tables(trace, out);
    tt_trace_free(trace);
    tt_parser_free(parser);

    *len = (size_t)lseek(out, 0, SEEK_CUR);
    char *written = malloc(*len + 1);
    if (!written || pread(out, written, *len, 0) != (ssize_t)*len)
        abort();
    close(in);
    close(out);
    return written;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t cached_len = 0;
    size_t plain_len = 0;
    char *cached = convert(data, size, false, &cached_len);
    char *plain = convert(data, size, true, &plain_len);
    if (cached_len != plain_len || memcmp(cached, plain, plain_len) != 0)
        abort();
    free(cached);
    free(plain);
    return 0;
}
