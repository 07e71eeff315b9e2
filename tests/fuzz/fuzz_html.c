/* Seeds: testdata/written/containers/*.html testdata/generated/containers/*.html */
#include "support/unwrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container("systrace HTML", data, size);
}
