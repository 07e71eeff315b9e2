/* Seeds: testdata/written/containers/[a-z]*.html testdata/generated/containers/[a-z]*.html */
#include "support/unwrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container("systrace HTML", data, size);
}
