/* Seeds: testdata/generated/phone.pftrace testdata/generated/phone-deflated.pftrace */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <tracetab/chrome.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever loads must export too, which builds every track table. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tt_options options = {.size = sizeof options, .threads = 1};
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    const int in = memfd_create("input", 0);
    const int out = open("/dev/null", O_WRONLY);
    if (pwrite(in, data, size, 0) != (ssize_t)size ||
        tt_parser_new(&options, &parser, NULL) != TT_OK)
        abort();
    if (tt_parser_read_fd(parser, in, "input", NULL) == TT_OK &&
        tt_parser_finish(parser, &trace, NULL) == TT_OK &&
        tt_write_chrome(trace, out, NULL) != TT_OK)
        abort();
    tt_trace_free(trace);
    tt_parser_free(parser);
    close(in);
    close(out);
    return 0;
}
