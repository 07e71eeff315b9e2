/* Seeds: testdata/written/containers/atrace.txt testdata/generated/containers/adb.ctrace */
#include "support/unwrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container("atrace", data, size);
}
