#include <inttypes.h>
#include <stdio.h>
#include <tracetab/tracetab.h>

int main(int argc, char **argv)
{
    tt_error err = {.message = "usage: switches TRACE"};
    tt_trace *trace = NULL;
    const tt_table *table = NULL;
    size_t next_pid = 0;
    if (argc != 2 || tt_load(argv[1], NULL, &trace, &err) != TT_OK ||
        tt_trace_table(trace, "sched_switch", &table, &err) != TT_OK ||
        tt_table_find_column(table, "next_pid", &next_pid, &err) != TT_OK) {
        fprintf(stderr, "%s\n", err.message);
        tt_trace_free(trace);
        return 1;
    }
    if (tt_trace_faults(trace, NULL, NULL))
        fputs("the trace is not whole; `tracetab info` says why\n", stderr);

    int64_t pids[1024];
    bool valid[1024]; /* false where a line lacks the field */
    for (size_t row = 0, n; (n = tt_table_read_ints(table, next_pid, row, pids, valid, 1024));) {
        for (size_t i = 0; i < n; i++, row++)
            if (valid[i])
                printf("%" PRId64 "\n", pids[i]);
    }
    tt_trace_free(trace);
    return 0;
}
