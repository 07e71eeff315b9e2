/* A trace that went through a log, grep, an archive or a systrace page. */
#include "support/support.h"
#include "tracks/task_facts.h"

#include <string.h>

static const char *const traces[] = {"same-default.txt", "stacktrace.txt", "trace-pipe-lost.txt",
                                     "perf-source-lines.txt", "function-graph-abstime-proc.txt"};

static const char *tables_of(const char *path)
{
    const tt_options options = {.size = sizeof options, .threads = 2, .block_size = 3000};
    tt_trace *trace = NULL;
    tt_error err;
    assert_ok(tt_load(path, &options, &trace, &err), &err);
    const char *tables = trace_csv(trace);
    tt_trace_free(trace);
    return tables;
}

static void saved_copies_give_the_clean_tables(void **state)
{
    static const char *const commands[] = {
        "sed 's/^/2026-05-01T12:00:07.0000004Z /'",
        "sed 's/^/[2026-05-01 12:00:07.125] [  170.292429][   T12] /'",
        "sed 's/^/[Tue Mar  4 09:15:02 2025] /'",
        "sed 's/^/Mar 04 09:15:02 hikey kernel: /'",
        "sed 's/^/12:00:07.125 /'",
        "sed 's/$/\\\\n\\\\/'",
        "sed 's/^/\x1b[32m[    1.500000] \x1b[0m/'",
        "grep -an ''",
        "grep -aHn ''",
        "grep -aH ''",
        "grep -aHn --label=run.1 '' <",
        "grep -aH --label=out.perf '' <",
        "cat -n",
        "grep -aHn --color=always 'pid\\|sched\\|$'",
    };
    (void)state;
    for (size_t t = 0; t < sizeof traces / sizeof *traces; t++) {
        const char *path = formatted("testdata/captured/%s", traces[t]);
        const char *clean = tables_of(path);
        for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
            assert_int_equal(run("LC_ALL=C %s %s > saved", commands[i], path).status, 0);
            if (strcmp(tables_of("saved"), clean) != 0)
                fail_msg("%s differs after %s", traces[t], commands[i]);
        }
    }
}

static void a_prefix_of_any_form_is_no_part_of_the_task(void **state)
{
    (void)state;
    run("LC_ALL=C sed 's/^/board-a | /' testdata/captured/overwritten.txt > saved");
    assert_string_equal(tables_of("saved"), tables_of("testdata/captured/overwritten.txt"));
}

static void names_and_payloads_keep_what_is_their_own(void **state)
{
    (void)state;
    tt_trace *trace = load_text("          12:app-7       [000] ..... 1.000001: print: a\n"
                                "kworker/0:1-7 [000] ..... 1.000002: print: b\n"
                                "12-7 [000] ..... 1.000003: print: \033[31mred\n"
                                "        \033[31mapp-7       [000] ..... 1.000004: print: d\n"
                                "Jit thread pool worker thread 0-7 [000] 1.000005: print: e\n");
    assert_string_equal(table_csv(table_of(trace, "print"), "__comm,string"),
                        "12:app,a\nkworker/0:1,b\n12,\033[31mred\n\033[31mapp,d\n"
                        "Jit thread pool worker thread 0,e\n");
    tt_trace_free(trace);
}

static void a_zip_must_hold_one_trace(void **state)
{
    static const struct {
        const char *command;
        const char *message;
    } cases[] = {
        {"zip -q in.zip a.txt b.dat notes", "2 traces; pipe one through `unzip -p`: a.txt, b.dat"},
        {"zip -q in.zip notes more", "holds no trace, only notes, more"},
        {"zip -q -P secret in.zip a.txt", "encrypted"},
        {"zip -q - a.txt | head -c 900 > in.zip", "its directory is missing"},
        {"zip -q one.zip a.txt; cat one.zip one.zip > in.zip", "several zip archives"},
    };
    (void)state;
    run("cp testdata/captured/same-default.txt a.txt; cp testdata/captured/syscalls.dat b.dat; "
        "echo hello > notes; cp notes more");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(run("rm -f in.zip; %s", cases[i].command).status, 0);
        tt_trace *trace = NULL;
        tt_error err;
        assert_int_not_equal(tt_load("in.zip", NULL, &trace, &err), TT_OK);
        assert_contains(err.message, cases[i].message);
    }
    run("zip -q dat.zip notes b.dat; zip -q0 stored.zip a.txt; zip -q -fz long.zip a.txt");
    assert_string_equal(tables_of("dat.zip"), tables_of("b.dat"));
    assert_string_equal(tables_of("stored.zip"), tables_of("a.txt"));
    assert_string_equal(tables_of("long.zip"), tables_of("a.txt"));
}

static const char *facts_of(const char *path)
{
    tt_trace *trace = load_path(path);
    size_t count = 0;
    const tt_task_fact *facts = tt_task_facts(trace, &count);
    blob text = {0};
    append(&text, "%zu events", (size_t)tt_trace_summary(trace)->events);
    for (const tt_task_fact *fact = facts; fact < facts + count; fact++) {
        append(&text, "; %d/%d %.*s", (int)fact->pid, (int)fact->tid, (int)fact->name.len,
               fact->name.ptr);
        if (fact->is_process)
            append(&text, " of %d, uid %d", (int)fact->parent_pid, (int)fact->uid);
    }
    tt_trace_free(trace);
    return text.data;
}

static void a_process_dump_names_tasks(void **state)
{
    static const char facts[] = "1 events; 4100/4100 org.example.timer of 700, uid 10007; "
                                "9/9 rcu sched of 2, uid 0; 4100/4133 Render Thread";
    (void)state;
    run("sed 's/$/\\r/' testdata/written/process-dump.txt > dump");
    write_text("text", event_line("1.000000", 0, "ev: k=1"));
    run("for part in dump text; do echo '<script class=\"trace-data\">'; cat $part; "
        "echo '  </script>'; done > page");
    assert_string_equal(facts_of("page"), facts);
    run("escape() { tr -d '\\r' < $1 | sed 's/$/\\\\n/' | tr -d '\\n'; }; "
        "printf '{\"systemTraceEvents\": \"%%s\", \"androidProcessDump\": \"%%s\"}' "
        "\"$(escape text)\" \"$(escape dump)\" > json");
    assert_string_equal(facts_of("json"), facts);
    run("pack() { for part; do echo '<script id=\"viewer-data\">'; gzip < $part | base64; "
        "echo '</script>'; done; }; pack json > packed; pack text dump > parts");
    assert_string_equal(facts_of("packed"), facts);
    assert_string_equal(facts_of("parts"), facts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_copies_give_the_clean_tables),
        cmocka_unit_test(a_prefix_of_any_form_is_no_part_of_the_task),
        cmocka_unit_test(names_and_payloads_keep_what_is_their_own),
        cmocka_unit_test(a_zip_must_hold_one_trace),
        cmocka_unit_test(a_process_dump_names_tasks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
