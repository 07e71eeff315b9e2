/* Seeds: testdata/written/containers/system.json */
#include "support/unwrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container("JSON", data, size);
}
