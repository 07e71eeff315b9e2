/* Seeds: testdata/generated/containers/utf16.txt */
#include "support/unwrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_container("UTF-16", data, size);
}
