/* Seeds: testdata/generated/v?-*.dat testdata/captured/overwritten.dat */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <tracetab/parser.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tt_options options = {.size = sizeof options, .threads = 1};
    const int in = memfd_create("input", 0);
    if (pwrite(in, data, size, 0) != (ssize_t)size)
        abort();
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", in);
    tt_trace *trace = NULL;
    tt_load(path, &options, &trace, NULL);
    tt_trace_free(trace);
    close(in);
    return 0;
}
