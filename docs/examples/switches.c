#include <stdio.h>
#include <tracetab/tracetab.h>

int main(int argc, char **argv)
{
    tt_error err = {.message = "usage: switches TRACE"};
    tt_trace *trace = NULL;
    const tt_table *table = NULL;
    size_t next_comm = 0;
    if (argc != 2 || tt_load(argv[1], NULL, &trace, &err) != TT_OK ||
        tt_trace_table(trace, "sched_switch", &table, &err) != TT_OK ||
        tt_table_find_column(table, "next_comm", &next_comm, &err) != TT_OK) {
        fprintf(stderr, "%s\n", err.message);
        tt_trace_free(trace);
        return 1;
    }
    for (size_t row = 0; row < tt_table_rows(table); row++) {
        const tt_value name = tt_table_cell(table, row, next_comm);
        char printable[256];
        tt_printable(name.text, name.len, printable, sizeof printable);
        puts(printable);
    }
    tt_trace_free(trace);
    return 0;
}
