/* trace.dat as a container: its versions and machines, its clock, and damage. */
#include "support/dat_writer.h"

#include <string.h>

enum {
    MARKERS = 40,
    SAMPLE_EVENTS = MARKERS + 3,
    SECOND = 1000000000,
};

static const dat_file machines[] = {
    {6, false, 8},         {6, true, 4},         {6, true, 8},          {6, false, 4},
    {7, false, 8, "none"}, {7, true, 4, "zlib"}, {7, false, 8, "zstd"}, {7, true, 8, "zstd"},
};

static void add_marker(dat_file *file, dat_cpu *cpu, uint64_t time, const char *text)
{
    blob record = dat_record(file, 1, 7);
    dat_number(file, &record, 0xc0001010, file->long_size);
    dat_text(&record, text, strlen(text) + 1);
    dat_event(file, cpu, time, record);
}

static dat_file with_markers(dat_file file)
{
    file.symbols = "c0001000 t tracing_mark_write\nc0001100 T other\n";
    file.tasks = "9 two\nlines\n7 app\n";
    dat_format(&file, "print", "unsigned long ip:L;char buf[]:0", "\"%ps: %s\", REC->ip, REC->buf");
    return file;
}

static void add_switch(dat_file *file, dat_cpu *cpu, uint64_t time, int pid, unsigned state)
{
    blob record = dat_record(file, 2, pid);
    dat_text(&record, "007", 16);
    dat_number(file, &record, (uint32_t)pid, 4);
    dat_number(file, &record, (uint32_t)-1, 4);
    dat_number(file, &record, state, file->long_size);
    dat_text(&record, "a next_pid=1", 16);
    dat_number(file, &record, 8, 4);
    dat_number(file, &record, 120, 4);
    dat_event(file, cpu, time, record);
}

/* CPU 1 has no events. */
static blob sample(dat_file machine)
{
    dat_file file = with_markers(machine);
    dat_format(
        &file, "sched_switch",
        "char prev_comm[16]:16;pid_t prev_pid:4;int prev_prio:4;long prev_state:L;"
        "char next_comm[16]:16;pid_t next_pid:4;int next_prio:4",
        "\"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> next_comm=%s "
        "next_pid=%d next_prio=%d\", REC->prev_comm, REC->prev_pid, REC->prev_prio, "
        "REC->prev_state & (256-1) ? __print_flags(REC->prev_state & (256-1), \"|\", "
        "{ 1, \"S\"} , { 2, \"D\" }, { 128, \"K\" }) : \"R\", "
        "REC->prev_state & 256 ? \"+\" : \"\", REC->next_comm, REC->next_pid, REC->next_prio");
    add_switch(&file, &file.cpus[0][0], 5, 0, 256);
    for (unsigned i = 0; i < MARKERS; i++)
        add_marker(&file, &file.cpus[0][0], 10 + i, formatted("C|7|depth|%u\n", i));
    dat_lose(&file, &file.cpus[0][2], 31);
    add_switch(&file, &file.cpus[0][2], 5, 9, 130);
    add_switch(&file, &file.cpus[1][0], 3ULL * SECOND, 44, 1);
    return dat_finish(&file);
}

static void assert_is_sample(tt_trace *trace)
{
    assert_string_equal(
        table_csv(table_of(trace, "sched_switch"),
                  "__comm,__pid,__cpu,__line,__ts_ns,__flags,prev_comm,prev_prio,prev_state,"
                  "next_comm,next_pid,__instance"),
        "<idle>,0,0,0,5,d.h2,007,-1,R+,a next_pid=1,8,\n"
        "\"two\nlines\",9,2,1,5,d.h2,007,-1,D|K,a next_pid=1,8,\n"
        "007,44,0,42,3000000000,d.h2,007,-1,S,a next_pid=1,8,extra\n");
    assert_string_equal(fields_text(table_of(trace, "tracing_mark_write"), MARKERS - 1),
                        "event=C;pid=7;func=depth;data=39");
    assert_string_equal(table_csv(table_of(trace, "_lost"), "cpu,count,ts_ns"), "2,31,5\n");
    assert_int_equal(tt_trace_summary(trace)->events, SAMPLE_EVENTS);
    assert_int_equal(tt_trace_summary(trace)->cpus, DAT_CPUS);
    assert_null(tt_trace_summary(trace)->damage);
    tt_trace_free(trace);
}

/* As a file, which is read in place. */
static tt_status try_load(blob bytes, const tt_options *options, tt_trace **trace, tt_error *err)
{
    write_file("input.dat", bytes.data, bytes.len);
    *trace = NULL;
    return tt_load("input.dat", options, trace, err);
}

static tt_trace *load(blob bytes)
{
    tt_trace *trace = NULL;
    tt_error err;
    assert_ok(try_load(bytes, NULL, &trace, &err), &err);
    return trace;
}

static void every_machine_gives_the_same_tables(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++)
        assert_is_sample(load(sample(machines[i])));
    assert_is_sample(load_path("testdata/generated/v6-be32.dat"));
    assert_is_sample(load_path("testdata/generated/v7-le64.dat"));
    assert_is_sample(load_path("testdata/generated/v7-zstd.dat"));
}

static void a_pipe_gives_what_the_file_does(void **state)
{
    (void)state;
    const char *path = "testdata/captured/instances.dat";
    const command_result file = run("tracetab csv %s -e sched_waking -e sched_switch -o a", path);
    const command_result pipe =
        run("gzip -c %s | tracetab csv - -e sched_waking -e sched_switch -o b -j 3", path);
    assert_int_equal(file.status | pipe.status, 0);
    assert_true(read_file("a/sched_switch.csv").len > 1000);
    assert_string_equal(read_file("a/sched_switch.csv").data, read_file("b/sched_switch.csv").data);
}

static void captures_agree_with_the_kernels_text(void **state)
{
    static const struct {
        const char *name;
        const char *table;
        const char *columns;
    } cases[] = {
        {"clock-counter", "sched_switch", "__ts_ns,__comm,__flags,prev_comm,prev_state,next_pid"},
        {"marker-raw", "raw_data", "__pid,id,buf"},
        {"raw-syscalls", "sys_enter", "__pid,nr,arg0,arg1,arg5"},
        {"raw-syscalls", "sys_exit", "nr,ret"},
        {"syscalls", "sys_enter_readlink", "path,buf,bufsiz"},
        {"syscalls", "sys_exit_readlink", "ret"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *binary = load_path(formatted("testdata/captured/%s.dat", cases[i].name));
        tt_trace *text = load_path(formatted("testdata/captured/%s.txt", cases[i].name));
        const tt_table *got = table_of(binary, cases[i].table);
        const tt_table *wanted = table_of(text, cases[i].table);
        assert_true(tt_table_rows(got) > 0);
        assert_int_equal(tt_table_columns(got), tt_table_columns(wanted));
        assert_string_equal(table_csv(got, cases[i].columns), table_csv(wanted, cases[i].columns));
        tt_trace_free(binary);
        tt_trace_free(text);
    }
}

static void assert_marker_times(dat_file *file, const char *times)
{
    tt_trace *trace = load(dat_finish(file));
    assert_string_equal(table_csv(table_of(trace, "tracing_mark_write"), "__ts_ns"), times);
    tt_trace_free(trace);
}

static void entries_that_are_no_events_keep_the_time(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        dat_file file = with_markers(machines[i]);
        dat_cpu *cpu = &file.cpus[0][0];
        add_marker(&file, cpu, 100, formatted("%0200d", 1));
        dat_entry(&file, cpu, 29, 7, 4); /* a discarded event */
        add_marker(&file, cpu, 101, "b");
        add_marker(&file, cpu, 101 + 5ULL * SECOND, "c");
        dat_entry(&file, cpu, 31, 1, 64); /* the time is now 2^33 + 1 */
        add_marker(&file, cpu, 102 + 5ULL * SECOND, "d");
        assert_marker_times(&file, "100\n108\n5000000108\n8589934594\n");
    }
}

static blob numbers(const dat_file *file, const char *sizes, const uint64_t *values)
{
    blob data = {0};
    for (size_t i = 0; sizes[i]; i++)
        dat_number(file, &data, values[i], (size_t)(sizes[i] - '0'));
    return data;
}

static void options_correct_the_time(void **state)
{
    static const struct {
        unsigned id;
        const char *text;
        const char *sizes;
        uint64_t values[13];
        const char *times;
    } cases[] = {
        {1, "0x10", .times = "17000\n19000\n"},
        {7, "-500", .times = "500\n2500\n"},
        {7, "-2000", .times = "1000\n"},
        {14, NULL, "448", {3, 1, 99}, "1500\n4500\n"},
        {12, NULL, "8444888", {0, 0, 1, 1, 0, 50, 1}, "1050\n3050\n"},
        {12,
         NULL,
         "8444888888888",
         {0, 1, 1, 3, 0, 2000, 4000, 0, 20, 60, 1, 1, 1},
         "1010\n3040\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        dat_file file = with_markers(machines[i]);
        blob text = {0};
        dat_text(&text, cases[i].text ? cases[i].text : "", 8);
        dat_option(&file, cases[i].id,
                   cases[i].text ? text : numbers(&file, cases[i].sizes, cases[i].values));
        add_marker(&file, &file.cpus[0][0], 1000, "a");
        add_marker(&file, &file.cpus[0][0], 3000, "b");
        assert_marker_times(&file, cases[i].times);
    }
}

static void a_latency_tracers_text_is_read(void **state)
{
    (void)state;
    dat_file file = machines[0];
    file.latency_text = formatted("# tracer: irqsoff\n%s", event_line("1.5", 0, "pump: rate=3"));
    tt_trace *trace = load(dat_finish(&file));
    assert_string_equal(fields_text(table_of(trace, "pump"), 0), "rate=3");
    tt_trace_free(trace);
}

static void no_cut_passes_as_whole(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i += 3) {
        const blob whole = sample(machines[i]);
        uint64_t events = 0;
        for (size_t len = 10; len < whole.len; len += 37) {
            tt_trace *trace = NULL;
            tt_error err;
            if (try_load((blob){whole.data, len}, NULL, &trace, &err) != TT_OK) {
                assert_contains(err.message, "cut short");
                assert_int_equal(events, 0);
                continue;
            }
            assert_contains(tt_trace_summary(trace)->damage, "cut short");
            assert_true(tt_trace_summary(trace)->events >= events);
            events = tt_trace_summary(trace)->events;
            tt_trace_free(trace);
        }
        assert_int_equal(events, SAMPLE_EVENTS);
    }
}

static void a_cut_version_7_keeps_each_event_on_its_cpu(void **state)
{
    (void)state;
    blob bytes = sample(machines[6]);
    bytes.len -= 20;
    tt_trace *trace = load(bytes);
    assert_string_equal(table_csv(table_of(trace, "sched_switch"), "__cpu,__instance"),
                        "0,\n2,\n0,extra\n");
    tt_trace_free(trace);
}

static void damage_costs_only_the_rest_of_its_page(void **state)
{
    static const struct {
        unsigned type;
        uint32_t word;
    } entries[] = {{29, (uint32_t)-4}, {0, 0x7fffffff}, {0, 0}, {28, 0}};
    (void)state;
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        dat_file file = with_markers(machines[0]);
        dat_cpu *cpu = &file.cpus[0][1];
        add_marker(&file, cpu, 1, "kept");
        dat_entry(&file, cpu, entries[i].type, 1, entries[i].word);
        add_marker(&file, cpu, 2, "gone");
        dat_lose(&file, cpu, -1);
        add_marker(&file, cpu, 3, "next");
        tt_trace *trace = load(dat_finish(&file));
        assert_string_equal(table_csv(table_of(trace, "tracing_mark_write"), "string"),
                            "kept\nnext\n");
        assert_string_equal(table_csv(table_of(trace, "_lost"), "cpu,count"), "1,\n");
        assert_contains(tt_trace_summary(trace)->damage, "a page of CPU 1");
        tt_trace_free(trace);
    }
}

static void records_that_fit_no_format_are_listed(void **state)
{
    (void)state;
    dat_file file = with_markers(machines[0]);
    dat_event(&file, &file.cpus[0][0], 1, dat_record(&file, 999, 7));
    dat_event(&file, &file.cpus[0][0], 2, dat_record(&file, 1, 7));
    dat_event(&file, &file.cpus[0][0], 3,
              dat_record(&file, dat_format(&file, "bad", "int:4", ""), 7));
    tt_trace *trace = load(dat_finish(&file));
    assert_string_equal(table_csv(table_of(trace, "_unparsed"), "reason,text"),
                        "the file has no format for it,CPU 0: e7 03 09 02 07 00 00 00\n"
                        "it is shorter than its format,CPU 0: 01 00 09 02 07 00 00 00\n"
                        "the file has no format for it,CPU 0: 02 00 09 02 07 00 00 00\n");
    tt_trace_free(trace);
}

static void what_cannot_be_read_is_named(void **state)
{
    (void)state;
    tt_trace *trace = NULL;
    tt_error err;
    assert_int_equal(try_load(sample((dat_file){8, false, 8, "none"}), NULL, &trace, &err),
                     TT_ERR_FORMAT);
    assert_contains(err.message, "version 8");
    assert_int_equal(try_load(sample((dat_file){7, false, 8, "lz4"}), NULL, &trace, &err),
                     TT_ERR_FORMAT);
    assert_contains(err.message, "\"lz4\"");
}

static tt_status load_and_free(const tt_options *options, void *path)
{
    tt_trace *trace = NULL;
    const tt_status status = tt_load(path, options, &trace, NULL);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(load_and_free, formatted("testdata/generated/v6-be32.dat"));
    assert_int_equal(run("gzip -c testdata/generated/v7-zstd.dat > packed").status, 0);
    fail_each_allocation(load_and_free, formatted("packed"));
}

/* Given a folder, writes the samples that testdata/generated keeps. */
int main(int argc, char **argv)
{
    static const char *const kept[] = {[1] = "v6-be32", [4] = "v7-le64", [6] = "v7-zstd"};
    for (size_t i = 0; argc == 2 && i < sizeof kept / sizeof *kept; i++) {
        const blob bytes = sample(machines[i]);
        if (kept[i])
            write_file(formatted("%s/%s.dat", argv[1], kept[i]), bytes.data, bytes.len);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_machine_gives_the_same_tables),
        cmocka_unit_test(a_pipe_gives_what_the_file_does),
        cmocka_unit_test(captures_agree_with_the_kernels_text),
        cmocka_unit_test(entries_that_are_no_events_keep_the_time),
        cmocka_unit_test(options_correct_the_time),
        cmocka_unit_test(a_latency_tracers_text_is_read),
        cmocka_unit_test(no_cut_passes_as_whole),
        cmocka_unit_test(a_cut_version_7_keeps_each_event_on_its_cpu),
        cmocka_unit_test(damage_costs_only_the_rest_of_its_page),
        cmocka_unit_test(records_that_fit_no_format_are_listed),
        cmocka_unit_test(what_cannot_be_read_is_named),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return argc == 2 ? 0 : cmocka_run_group_tests(tests, NULL, NULL);
}
