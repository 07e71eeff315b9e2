/* Seeds: testdata/written/version1.classes testdata/written/signals.classes */
#include "classes/class_file.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tt_allocator alloc = {0};
    const tt_str text = {size ? (const char *)data : "", size};
    tt_registry registry;
    tt_trace *trace = NULL;
    tt_error err;
    if (tt_registry_init(&registry, &alloc, &err) == TT_OK &&
        tt_trace_new(NULL, &trace, &err) == TT_OK &&
        tt_read_class_file(&registry, trace, text, "input", &err) != TT_OK &&
        !tt_str_starts(tt_str_of(err.message), "input:"))
        abort();
    tt_registry_free(&registry);
    tt_trace_free(trace);
    return 0;
}
