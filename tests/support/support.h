/* What the tests share. A helper that cannot do its job fails the test. */
#ifndef TT_TESTS_SUPPORT_H
#define TT_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <tracetab/csv.h>
#include <tracetab/parser.h>

/* Bytes with a terminator that len leaves out. */
typedef struct {
    char *data;
    size_t len;
} blob;

/*
 * Tests run in a scratch folder of their own, where "testdata" leads to the project's. Blobs and
 * strings from these helpers last until the program ends, and need no freeing.
 */
__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);
__attribute__((format(printf, 2, 3))) void append(blob *text, const char *format, ...);
void append_bytes(blob *bytes, const void *more, size_t len);
blob read_file(const char *path);
void write_file(const char *path, const void *data, size_t len);
void write_text(const char *path, const char *text);

/* A file in memory to hand to a writer; captured() closes it. */
int capture_fd(void);
blob captured(int fd);

void assert_contains(const char *text, const char *part);

/* Fails with the error's message unless status is TT_OK. */
void assert_ok(tt_status status, const tt_error *err);

/* A line of kernel text for the task app-7 on a CPU, with its newline. */
char *event_line(const char *seconds, unsigned cpu, const char *event);

/* options may be NULL. Free the result with tt_trace_free(). */
tt_trace *load_bytes(const void *data, size_t len, const tt_options *options);
tt_trace *load_text(const char *text);
tt_trace *load_path(const char *path);

const tt_table *table_of(tt_trace *trace, const char *name);

/* A cell as text; a null is "NULL". */
char *cell_text(const tt_table *table, size_t row, const char *column);

/* A row's cells that are not null or common, as "a=1;b=x". */
char *fields_text(const tt_table *table, size_t row);

/* Verbatim CSV. columns is such as "a,b", or NULL for all; with it, the header is left out. */
char *table_csv(const tt_table *table, const char *columns);

/* Every listed table's name and CSV, for comparing two traces. */
char *trace_csv(const tt_trace *trace);

typedef struct {
    int status;
    char *out;
    char *err;
} command_result;

/* Runs a shell command, in which `tracetab` is the command that was built. */
__attribute__((format(printf, 1, 2))) command_result run(const char *format, ...);

/* The same numbers for the same seed, on every machine. Gives 0 to bound - 1. */
uint64_t random_below(uint64_t *seed, uint64_t bound);

/*
 * Runs job with its first allocation failing, then its second, and so on until it succeeds.
 * Each run must give TT_ERR_NOMEM and free all that it took.
 */
void fail_each_allocation(tt_status (*job)(const tt_options *options, void *user), void *user);

#endif
