/*
 * The benchmark's client of the C API: `benchmark_api load|cells|chunks|walk|feed|stream TRACE`.
 * The jobs `arrow`, `kept`, `dictionaries` and `sums` time themselves, and print two figures.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <tracetab/tracetab.h>

enum {
    CHUNK_CELLS = 1024,
    SUMMED_CELLS = 2048,
    FEED_BYTES = 1 << 16,
    MOST_KEPT_BATCHES = 1 << 16,
};

static uint64_t count_cells(const tt_table *table, bool in_chunks)
{
    uint64_t filled = 0;
    const size_t columns = tt_table_columns(table);
    const size_t rows = tt_table_rows(table);
    for (size_t row = 0; row < rows; row += in_chunks ? CHUNK_CELLS : 1) {
        for (size_t column = 0; column < columns; column++) {
            tt_value cells[CHUNK_CELLS];
            size_t count = 1;
            if (in_chunks)
                count = tt_table_read(table, column, row, cells, CHUNK_CELLS);
            else
                cells[0] = tt_table_cell(table, row, column);
            for (size_t i = 0; i < count; i++)
                filled += cells[i].kind != TT_NULL;
        }
    }
    return filled;
}

static bool count_row(void *user, const tt_table *table, size_t row)
{
    *(uint64_t *)user += tt_table_cell(table, row, 0).kind != TT_NULL;
    return true;
}

static bool count_event(void *user, const tt_event *event)
{
    *(uint64_t *)user += tt_event_columns(event);
    return true;
}

static tt_status feed_file(tt_parser *parser, const char *path, tt_error *err)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return tt_parser_read_path(parser, path, err); /* for its message */
    char bytes[FEED_BYTES];
    tt_status status = TT_OK;
    for (size_t len = 0; status == TT_OK && (len = fread(bytes, 1, sizeof bytes, file));)
        status = tt_parser_feed(parser, bytes, len, err);
    fclose(file);
    return status;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

typedef tt_status arrow_opener(const tt_table *table, struct ArrowArrayStream *stream,
                               tt_error *err);

/* With `keeps`, no batch is released before the last has come, as in making a data frame. */
static double time_arrow(const tt_trace *trace, arrow_opener *open_stream, bool keeps)
{
    static struct ArrowArray batches[MOST_KEPT_BATCHES];
    size_t kept = 0;
    bool ok = true;
    const double start_ms = now_ms();
    for (size_t i = 0; ok && i < tt_trace_table_count(trace); i++) {
        struct ArrowArrayStream stream;
        if (open_stream(tt_trace_table_at(trace, i), &stream, NULL) != TT_OK)
            return -1;
        while ((ok = kept < MOST_KEPT_BATCHES && !stream.get_next(&stream, &batches[kept])) &&
               batches[kept].release) {
            if (keeps)
                kept++;
            else
                batches[kept].release(&batches[kept]);
        }
        stream.release(&stream);
    }
    const double elapsed_ms = now_ms() - start_ms;
    for (size_t i = 0; i < kept; i++)
        batches[i].release(&batches[i]);
    return ok ? elapsed_ms : -1;
}

/* Sums each integer column in turn. Returns how many cells that was. */
static size_t sum_columns(const tt_table *table, uint64_t *sum)
{
    size_t cells = 0;
    for (size_t column = 0; column < tt_table_columns(table); column++) {
        int64_t numbers[SUMMED_CELLS];
        uint64_t column_sum = 0;
        size_t row = 0;
        for (size_t count = tt_table_column_type(table, column) == TT_TYPE_INT; count;
             row += count) {
            count = tt_table_read_ints(table, column, row, numbers, NULL, SUMMED_CELLS);
            for (size_t n = 0; n < count; n++)
                column_sum += (uint64_t)numbers[n];
        }
        cells += row;
        *sum += column_sum;
    }
    return cells;
}

/* Prints the nanoseconds a cell: over all the tables, and in the longest. */
static void time_sums(const tt_trace *trace, uint64_t *sum)
{
    size_t cells = 0;
    size_t most_rows = 0;
    double total_ns = 0;
    double longest_cell_ns = 0;
    for (size_t i = 0; i < tt_trace_table_count(trace); i++) {
        const tt_table *table = tt_trace_table_at(trace, i);
        const double start_ms = now_ms();
        const size_t own = sum_columns(table, sum);
        const double own_ns = (now_ms() - start_ms) * 1e6;
        cells += own;
        total_ns += own_ns;
        if (tt_table_rows(table) > most_rows) {
            most_rows = tt_table_rows(table);
            longest_cell_ns = own_ns / (double)own;
        }
    }
    printf("%f %f ", total_ns / (double)cells, longest_cell_ns);
}

static tt_status run(const char *job, const char *path, uint64_t *count, tt_error *err)
{
    const double start_ms = now_ms();
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    tt_status status = tt_parser_new(NULL, &parser, err);
    if (status == TT_OK && strcmp(job, "stream") == 0)
        status = tt_parser_stream(parser, count_event, count, err);
    if (status == TT_OK)
        status = strcmp(job, "feed") == 0 ? feed_file(parser, path, err)
                                          : tt_parser_read_path(parser, path, err);
    if (status == TT_OK)
        status = tt_parser_finish(parser, &trace, err);
    if (status == TT_OK && strcmp(job, "walk") == 0)
        status = tt_trace_walk(trace, NULL, 0, count_row, count, err);
    const bool as_dictionaries = strcmp(job, "dictionaries") == 0;
    const bool keeps = strcmp(job, "kept") == 0;
    if (status == TT_OK && (as_dictionaries || keeps || strcmp(job, "arrow") == 0)) {
        arrow_opener *const opener =
            as_dictionaries ? tt_table_to_arrow_dictionaries : tt_table_to_arrow;
        printf("%f ", now_ms() - start_ms);
        printf("%f ", time_arrow(trace, opener, keeps));
    }
    if (status == TT_OK && strcmp(job, "sums") == 0)
        time_sums(trace, count);
    const bool in_chunks = strcmp(job, "chunks") == 0;
    if (status == TT_OK && (in_chunks || strcmp(job, "cells") == 0))
        for (size_t i = 0; i < tt_trace_table_count(trace); i++)
            *count += count_cells(tt_trace_table_at(trace, i), in_chunks);
    tt_trace_free(trace);
    tt_parser_free(parser);
    return status;
}

int main(int argc, char **argv)
{
    tt_error err = {.message = "usage: benchmark_api JOB TRACE"};
    uint64_t count = 0;
    if (argc != 3 || run(argv[1], argv[2], &count, &err) != TT_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 2;
    }
    printf("%" PRIu64 "\n", count);
    return 0;
}
