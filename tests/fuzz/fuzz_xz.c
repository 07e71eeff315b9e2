/* Seeds: testdata/generated/containers/plain.xz */
#include "support/unwrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container("xz", data, size);
}
