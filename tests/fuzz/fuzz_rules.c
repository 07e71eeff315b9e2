/* Seeds: testdata/written/gate/rules*.txt */
#include "fuzz/gate_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    parse_and_judge(tt_parse_rules, data, size);
    return 0;
}
