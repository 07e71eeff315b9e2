/* Seeds: testdata/written/gate/baseline*.csv */
#include "fuzz/gate_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    parse_and_judge(tt_parse_baseline, data, size);
    return 0;
}
