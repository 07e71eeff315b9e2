/* Seeds: testdata/written/process-dump.txt */
#include "import/ftrace/process_dump.h"
#include "tracks/task_facts.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tt_trace *trace = NULL;
    if (tt_trace_new(NULL, &trace, NULL) != TT_OK ||
        tt_read_process_dump(trace, (tt_str){(const char *)data, size}, NULL) != TT_OK)
        abort();
    size_t count = 0;
    const tt_task_fact *facts = tt_task_facts(trace, &count);
    for (size_t i = 0; i < count; i++)
        if (facts[i].tid <= 0 || (facts[i].is_process && facts[i].tid != facts[i].pid))
            abort();
    tt_trace_free(trace);
    return 0;
}
