/* Seeds: testdata/generated/containers/two-members.gz */
#include "support/unwrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container("gzip", data, size);
}
