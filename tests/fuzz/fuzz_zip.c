/* Seeds: testdata/generated/containers/plain.zip */
#include "support/unwrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container("zip", data, size);
}
