/* The benchmark's client of the C API: `benchmark_api load|cells|chunks|walk|feed|stream TRACE`. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <tracetab/tracetab.h>

enum {
    CHUNK_CELLS = 1024,
    FEED_BYTES = 1 << 16,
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

static tt_status run(const char *job, const char *path, uint64_t *count, tt_error *err)
{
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
