#include "support/support.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Stands before a blob's bytes. The list keeps them reachable, so they are not reported as leaks.
 */
typedef struct kept {
    struct kept *next;
    size_t capacity;
} kept;

static kept *all_kept;

static void reserve(blob *bytes, size_t extra)
{
    if (bytes->data && bytes->len + extra < ((const kept *)bytes->data)[-1].capacity)
        return;
    const size_t capacity = 2 * bytes->len + extra + 1;
    kept *grown = malloc(sizeof *grown + capacity);
    if (!grown)
        abort();
    *grown = (kept){all_kept, capacity};
    all_kept = grown;
    bytes->data = bytes->data ? memcpy(grown + 1, bytes->data, bytes->len) : (char *)(grown + 1);
}

void append_bytes(blob *bytes, const void *more, size_t len)
{
    reserve(bytes, len);
    if (len)
        memcpy(bytes->data + bytes->len, more, len);
    bytes->len += len;
    bytes->data[bytes->len] = '\0';
}

__attribute__((format(printf, 2, 0))) static void append_list(blob *text, const char *format,
                                                              va_list args)
{
    char *more = NULL;
    const int len = vasprintf(&more, format, args);
    if (len < 0)
        abort();
    append_bytes(text, more, (size_t)len);
    free(more);
}

void append(blob *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_list(text, format, args);
    va_end(args);
}

char *formatted(const char *format, ...)
{
    blob text = {0};
    va_list args;
    va_start(args, format);
    append_list(&text, format, args);
    va_end(args);
    return text.data;
}

int capture_fd(void)
{
    const int fd = memfd_create("capture", 0);
    assert_true(fd >= 0);
    return fd;
}

blob captured(int fd)
{
    blob bytes = {0};
    char chunk[1 << 16];
    lseek(fd, 0, SEEK_SET);
    ssize_t got = 0;
    do {
        got = read(fd, chunk, sizeof chunk);
        assert_true(got >= 0);
        append_bytes(&bytes, chunk, (size_t)got);
    } while (got > 0);
    close(fd);
    return bytes;
}

blob read_file(const char *path)
{
    const int fd = open(path, O_RDONLY);
    if (fd < 0)
        fail_msg("cannot open %s", path);
    return captured(fd);
}

void write_file(const char *path, const void *data, size_t len)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    assert_true(fd >= 0);
    assert_int_equal(write(fd, data, len), len);
    close(fd);
}

void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in \"%.2000s\"", part, text);
}

void assert_ok(tt_status status, const tt_error *err)
{
    if (status != TT_OK)
        fail_msg("status %d: %s", status, err ? err->message : "");
}

char *event_line(const char *seconds, unsigned cpu, const char *event)
{
    return formatted("             app-7       [%03u] d..2. %12s: %s\n", cpu, seconds, event);
}

tt_trace *load_bytes(const void *data, size_t len, const tt_options *options)
{
    const int fd = capture_fd();
    assert_int_equal(pwrite(fd, data, len, 0), len);
    tt_error err;
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    assert_ok(tt_parser_new(options, &parser, &err), &err);
    assert_ok(tt_parser_read_fd(parser, fd, "test", &err), &err);
    assert_ok(tt_parser_finish(parser, &trace, &err), &err);
    tt_parser_free(parser);
    close(fd);
    return trace;
}

tt_trace *load_text(const char *text)
{
    return load_bytes(text, strlen(text), NULL);
}

tt_trace *load_path(const char *path)
{
    tt_error err;
    tt_trace *trace = NULL;
    assert_ok(tt_load(path, NULL, &trace, &err), &err);
    return trace;
}

const tt_table *table_of(tt_trace *trace, const char *name)
{
    tt_error err;
    const tt_table *table = NULL;
    assert_ok(tt_trace_table(trace, name, &table, &err), &err);
    return table;
}

static char *value_text(tt_value value)
{
    tt_number_text scratch;
    size_t len = 0;
    const char *text = tt_value_text(value, &scratch, &len);
    return text ? formatted("%.*s", (int)len, text) : formatted("NULL");
}

char *cell_text(const tt_table *table, size_t row, const char *column)
{
    tt_error err;
    size_t index = 0;
    assert_ok(tt_table_find_column(table, column, &index, &err), &err);
    if (row >= tt_table_rows(table))
        fail_msg("%s has no row %zu", tt_table_name(table), row);
    return value_text(tt_table_cell(table, row, index));
}

char *fields_text(const tt_table *table, size_t row)
{
    if (row >= tt_table_rows(table))
        fail_msg("%s has no row %zu", tt_table_name(table), row);
    blob text = {0};
    append_bytes(&text, "", 0);
    for (size_t i = 0; i < tt_table_columns(table); i++) {
        const char *name = tt_table_column_name(table, i);
        const tt_value value = tt_table_cell(table, row, i);
        if (value.kind != TT_NULL && strcmp(name, "Time") != 0 && strncmp(name, "__", 2) != 0)
            append(&text, "%s%s=%s", text.len ? ";" : "", name, value_text(value));
    }
    return text.data;
}

char *table_csv(const tt_table *table, const char *columns)
{
    const char *names[64];
    tt_csv_options options = {.size = sizeof options, .verbatim = true, .columns = names};
    for (char *rest = columns ? formatted("%s", columns) : NULL; rest;)
        names[options.column_count++] = strsep(&rest, ",");
    tt_error err;
    const int fd = capture_fd();
    assert_ok(tt_write_csv(table, &options, fd, &err), &err);
    char *text = captured(fd).data;
    return columns ? strchr(text, '\n') + 1 : text;
}

char *trace_csv(const tt_trace *trace)
{
    blob text = {0};
    append_bytes(&text, "", 0);
    for (size_t i = 0; i < tt_trace_table_count(trace); i++) {
        const tt_table *table = tt_trace_table_at(trace, i);
        append(&text, "== %s\n%s", tt_table_name(table), table_csv(table, NULL));
    }
    return text.data;
}

command_result run(const char *format, ...)
{
    blob command = {0};
    va_list args;
    va_start(args, format);
    append_list(&command, format, args);
    va_end(args);

    const int out = capture_fd();
    const int err = capture_fd();
    const pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
        dup2(out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        execlp("bash", "bash", "-c", command.data, (char *)NULL);
        _exit(127);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return (command_result){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            captured(out).data, captured(err).data};
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    const uint64_t mixed = (*seed ^ *seed >> 32) * 0xd6e8feb86659fd93U;
    return (mixed ^ mixed >> 32) % bound;
}

typedef struct {
    atomic_long calls_before_failure;
    atomic_long live_blocks;
} failing_allocator;

static void *resize_or_fail(void *user, void *block, size_t size)
{
    failing_allocator *state = user;
    if (size == 0) {
        atomic_fetch_sub(&state->live_blocks, block != NULL);
        free(block);
        return NULL;
    }
    if (atomic_fetch_sub(&state->calls_before_failure, 1) == 0)
        return NULL;
    atomic_fetch_add(&state->live_blocks, block == NULL);
    return realloc(block, size);
}

void fail_each_allocation(tt_status (*job)(const tt_options *options, void *user), void *user)
{
#ifdef __SANITIZE_THREAD__
    skip(); /* hundreds of runs on one thread show that sanitizer nothing */
#endif
    for (long failing = 0;; failing++) {
        failing_allocator state = {failing, 0};
        const tt_options options = {
            .size = sizeof options, .allocator = {resize_or_fail, &state}, .threads = 1};
        const tt_status status = job(&options, user);
        const bool failed_one = atomic_load(&state.calls_before_failure) < 0;
        if (status != (failed_one ? TT_ERR_NOMEM : TT_OK))
            fail_msg("status %d with allocation %ld %s", status, failing,
                     failed_one ? "failing" : "not reached");
        if (atomic_load(&state.live_blocks) != 0)
            fail_msg("%ld blocks leak when allocation %ld fails", atomic_load(&state.live_blocks),
                     failing);
        if (!failed_one) {
            assert_true(failing > 0);
            return;
        }
    }
}
