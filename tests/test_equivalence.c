/* The same events give the same tables, however they were printed, saved, cut up or spilled. */
#include "support/reusing_allocator.h"
#include "support/support.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <tracetab/stream.h>

static char *csv_of_bytes(blob bytes, tt_options options)
{
    options.size = sizeof options;
    tt_trace *trace = load_bytes(bytes.data, bytes.len, &options);
    const tt_summary *summary = tt_trace_summary(trace);
    char *csv = formatted("%zu lines, %zu out of order\n%s", (size_t)summary->lines,
                          (size_t)summary->out_of_order, trace_csv(trace));
    tt_trace_free(trace);
    return csv;
}

static char *csv_of_chunks(blob bytes, size_t chunk, size_t block_size)
{
    const tt_options options = {.size = sizeof options, .threads = 2, .block_size = block_size};
    tt_error err;
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    assert_ok(tt_parser_new(&options, &parser, &err), &err);
    for (size_t at = 0; at < bytes.len; at += chunk)
        assert_ok(tt_parser_feed(parser, bytes.data + at,
                                 bytes.len - at < chunk ? bytes.len - at : chunk, &err),
                  &err);
    assert_ok(tt_parser_finish(parser, &trace, &err), &err);
    tt_parser_free(parser);
    char *csv = trace_csv(trace);
    tt_trace_free(trace);
    return csv;
}

static void expect_same(const char *got, const char *want, const char *what)
{
    size_t at = 0;
    while (got[at] && got[at] == want[at])
        at++;
    if (got[at] != want[at])
        fail_msg("%s: \"%.80s\", not \"%.80s\"", what, got + at, want + at);
}

static void no_cell_depends_on_threads_blocks_chunks_or_caches(void **state)
{
    const tt_options ways[] = {{.threads = 1, .block_size = 1},
                               {.threads = 3, .block_size = 333, .allocator = reusing_allocator},
                               {.threads = 5, .block_size = 4096, .no_caches = 1}};
    (void)state;
    glob_t found;
    assert_int_equal(glob("testdata/captured/*.txt", 0, NULL, &found), 0);
    for (size_t f = 0; f < found.gl_pathc; f++) {
        const char *path = found.gl_pathv[f];
        if (strstr(path, "/option-"))
            continue;
        const blob bytes = read_file(path);
        const char *whole = csv_of_bytes(bytes, (tt_options){.threads = 1});
        for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
            expect_same(csv_of_bytes(bytes, ways[i]), whole, path);
        expect_same(csv_of_chunks(bytes, 1, 777), strchr(whole, '\n') + 1, path);
    }
    globfree(&found);
}

static void saved_copies_read_as_the_original(void **state)
{
    static const char *const commands[] = {
        "sed 's/$/\\r/'",
        "sed 's/$/\\r\\r/'",
        "(printf '\\xef\\xbb\\xbf'; cat)",
        "(printf 'Welcome\\nhikey960:/ # cat trace\\n\\n'; cat; printf '\\n \\n')",
        "head -c -1",
        "sed 's/^ *//'",
    };
    (void)state;
    const char *path = "testdata/captured/stacktrace.txt";
    const char *clean = csv_of_bytes(read_file(path), (tt_options){0});
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        assert_int_equal(run("%s < %s > saved", commands[i], path).status, 0);
        expect_same(csv_of_bytes(read_file("saved"), (tt_options){0}), clean, commands[i]);
    }
}

static void one_buffer_printed_every_way_gives_the_same_cells(void **state)
{
    static const char switches[] =
        "__pid,__cpu,prev_comm,prev_pid,prev_prio,next_comm,next_pid,next_prio";
    static const struct {
        const char *reference;
        const char *others;
        const char *table;
        const char *columns;
    } cases[] = {
        {"same-default", "same-*", "sched_switch", switches},
        {"same-default", "same-*", "sched_wakeup", "__pid,comm,pid,prio,target_cpu"},
        {"same-default", "same-*", "sched_process_fork", "comm,pid,child_comm,child_pid"},
        {"same-default", "same-*", "tracing_mark_write", "__line,event,pid,func,data,string"},
        {"same-default", "same-latency-*", "cpu_idle", "__flags,state,cpu_id"},
        {"ftrace-dump-source", "ftrace-dump-*", "sched_switch", switches},
        {"perf-script", "perf-script-*", "sched_switch", switches},
        {"function", "function-report", "function", "__ts_ns,ip"},
        {"function-graph", "function-graph-abstime-proc", "funcgraph_exit", "depth,duration_ns"},
        {"stacktrace", "stacktrace-report", "kernel_stack", "__ts_ns,stack"},
        {"syscalls", "syscalls-report", "sys_enter_openat", "filename,flags,mode"},
        {"raw-syscalls", "raw-syscalls-report", "sys_enter", "nr,arg0,arg1,arg5"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *reference = load_path(formatted("testdata/captured/%s.txt", cases[i].reference));
        const char *want = table_csv(table_of(reference, cases[i].table), cases[i].columns);
        assert_true(strlen(want) > 0);
        glob_t found;
        assert_int_equal(
            glob(formatted("testdata/captured/%s.txt", cases[i].others), 0, NULL, &found), 0);
        for (size_t f = 0; f < found.gl_pathc; f++) {
            tt_trace *trace = load_path(found.gl_pathv[f]);
            expect_same(table_csv(table_of(trace, cases[i].table), cases[i].columns), want,
                        found.gl_pathv[f]);
            assert_int_equal(tt_trace_summary(trace)->unparsed, 0);
            tt_trace_free(trace);
        }
        globfree(&found);
        tt_trace_free(reference);
    }
}

static void spilled_rows_give_the_same_bytes(void **state)
{
    (void)state;
    for (uint64_t disorder = 1; disorder <= 1000; disorder *= 1000) {
        uint64_t seed = 6;
        blob text = {0};
        for (unsigned i = 0; i < 30000; i++)
            append(&text, "t%u-%u [00%u] %u: ev%u: name=new%u\n%s", i % 50, i % 50, i % 4,
                   i / 2 + (unsigned)random_below(&seed, disorder), i % 3, i,
                   i % 1000 ? "" : "noise\n");
        const char *in_memory = csv_of_bytes(text, (tt_options){.threads = 1});
        expect_same(
            csv_of_bytes(text, (tt_options){.threads = 3, .memory_budget = 1, .temp_dir = "."}),
            in_memory, "spilled");
        expect_same(csv_of_chunks(text, 100000, 0), strchr(in_memory, '\n') + 1, "fed");
    }
    assert_string_equal(run("ls | grep tracetab-").out, "");
}

static bool collect(void *user, const void *data, size_t len)
{
    append_bytes(user, data, len);
    return true;
}

static char *json_of_stream(const char *path, tt_options options)
{
    options.size = sizeof options;
    blob text = {0};
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    assert_ok(tt_parser_new(&options, &parser, NULL), NULL);
    assert_ok(tt_parser_stream_json_to(parser, &(tt_sink){collect, &text}, NULL), NULL);
    assert_ok(tt_parser_read_path(parser, path, NULL), NULL);
    assert_ok(tt_parser_finish(parser, &trace, NULL), NULL);
    tt_parser_free(parser);
    tt_trace_free(trace);
    return text.data;
}

/* Long enough that each worker's records are freed, and their memory used again. */
static void reused_memory_changes_no_stream_or_table(void **state)
{
    (void)state;
    blob text = {0};
    for (unsigned i = 0; i < 14000; i++)
        append(&text, "a-%u [000] 100.%06u: ev: n=%u pad=%0300d\n", i % 7, i, i % 3 ? i : i % 50,
               0);
    write_file("in", text.data, text.len);
    const tt_options plain = {.threads = 1, .no_caches = 1};
    const char *json = json_of_stream("in", plain);
    const char *csv = csv_of_bytes(text, plain);
    assert_contains(
        json,
        "\"__line\":13999,\"__ts_ns\":100013999000,\"__tgid\":null,\"__flags\":null,\"n\":13999,");
    for (unsigned threads = 1; threads <= 3; threads++) {
        const tt_options reusing = {.threads = threads, .allocator = reusing_allocator};
        expect_same(json_of_stream("in", reusing), json, "stream");
        expect_same(csv_of_bytes(text, reusing), csv, "table");
    }
}

/* Generated: payloads stop repeating and start again, while the time's column moves or grows. */
static void a_memo_that_steps_aside_changes_no_cell(void **state)
{
    (void)state;
    blob text = {0};
    blob want = {0};
    for (unsigned i = 0; i < 9000; i++) {
        const unsigned seconds = 8 + i / 90;
        const unsigned nanoseconds = i % 90 * 11111000;
        const unsigned load = i / 3000 == 1 ? i : i % 7;
        const int indent = i % 2000 < 1000 ? 16 : 8 + (int)(i % 9);
        append(&text, "%*s-7     [000] d..2 %5u.%0*u: pump: load=%u name=n%u\n", indent, "app",
               seconds, i < 6000 ? 6 : 9, i < 6000 ? nanoseconds / 1000 : nanoseconds, load, load);
        append(&want, "%u%09u,%u,n%u\n", seconds, nanoseconds, load, load);
    }
    for (unsigned no_caches = 0; no_caches < 2; no_caches++) {
        const tt_options options = {.size = sizeof options, .no_caches = no_caches};
        tt_trace *trace = load_bytes(text.data, text.len, &options);
        expect_same(table_csv(table_of(trace, "pump"), "__ts_ns,load,name"), want.data, "pump");
        tt_trace_free(trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_cell_depends_on_threads_blocks_chunks_or_caches),
        cmocka_unit_test(saved_copies_read_as_the_original),
        cmocka_unit_test(one_buffer_printed_every_way_gives_the_same_cells),
        cmocka_unit_test(spilled_rows_give_the_same_bytes),
        cmocka_unit_test(reused_memory_changes_no_stream_or_table),
        cmocka_unit_test(a_memo_that_steps_aside_changes_no_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
