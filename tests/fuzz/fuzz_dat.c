/* Seeds: testdata/generated/v?-*.dat testdata/captured/over*.dat testdata/captured/cla*.dat */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <tracetab/parser.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void compare_cells(const tt_table *a, const tt_table *b, size_t row, size_t column)
{
    tt_number_text scratch[2];
    size_t len[2] = {0};
    const char *one = tt_value_text(tt_table_cell(a, row, column), &scratch[0], &len[0]);
    const char *other = tt_value_text(tt_table_cell(b, row, column), &scratch[1], &len[1]);
    if (!one != !other || len[0] != len[1] || (one && other && memcmp(one, other, len[0]) != 0))
        abort();
}

static void compare_traces(const tt_trace *cached, const tt_trace *plain)
{
    if (tt_trace_table_count(cached) != tt_trace_table_count(plain))
        abort();
    for (size_t i = 0; i < tt_trace_table_count(cached); i++) {
        const tt_table *a = tt_trace_table_at(cached, i);
        const tt_table *b = tt_trace_table_at(plain, i);
        if (tt_table_rows(a) != tt_table_rows(b) || tt_table_columns(a) != tt_table_columns(b))
            abort();
        for (size_t row = 0; row < tt_table_rows(a); row++)
            for (size_t column = 0; column < tt_table_columns(a); column++)
                compare_cells(a, b, row, column);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int in = memfd_create("input", 0);
    if (pwrite(in, data, size, 0) != (ssize_t)size)
        abort();
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", in);
    tt_trace *traces[2] = {NULL};
    for (size_t i = 0; i < 2; i++) {
        const tt_options options = {.size = sizeof options, .threads = 1, .no_caches = i == 1};
        tt_load(path, &options, &traces[i], NULL);
    }
    if (!traces[0] != !traces[1])
        abort();
    if (traces[0] && traces[1])
        compare_traces(traces[0], traces[1]);
    tt_trace_free(traces[0]);
    tt_trace_free(traces[1]);
    close(in);
    return 0;
}
