/* What a trace.dat tells besides its records: losses, clocks, names, and their order. */
#include "support/dat_writer.h"

#include <pthread.h>
#include <string.h>

enum {
    OPTION_STATS = 2,
    OPTION_CLOCK = 4,
    OPTION_UNAME = 5,
    OPTION_LAST_BOOT = 24,
};

static const dat_file v6 = {6, false, 8};
static const dat_file v7 = {7, false, 8, "zstd"};

static void add_text_option(dat_file *file, unsigned id, const char *text)
{
    blob data = {0};
    dat_text(&data, text, strlen(text) + 1);
    dat_option(file, id, data);
}

static tt_trace *finish_and_load(dat_file *file, const tt_options *options)
{
    const blob bytes = dat_finish(file);
    return load_bytes(bytes.data, bytes.len, options);
}

/* Its format 1 is an event `demo` with one number. */
static dat_file with_demo(dat_file file)
{
    dat_format(&file, "demo", "int n:4", "\"n=%d\", REC->n");
    return file;
}

static void add_demo(dat_file *file, dat_cpu *cpu, uint64_t time, int pid, unsigned n)
{
    blob record = dat_record(file, 1, pid);
    dat_number(file, &record, n, 4);
    dat_event(file, cpu, time, record);
}

static void assert_csv(tt_trace *trace, const char *table, const char *columns, const char *csv)
{
    assert_string_equal(table_csv(table_of(trace, table), columns), csv);
}

static void statistics_tell_the_losses_that_pages_do_not(void **state)
{
    static const struct {
        int64_t notices[2]; /* before the second and third events; -1 has no number */
        const char *stats;
        const char *rows;
    } cases[] = {
        {{0}, "CPU: 1\noverrun: 0\ncommit overrun: 2\ndropped events: 5000\n", "1,5002,\n"},
        {{0}, "CPU: 1\noverrun: 9\n", "1,9,10\n"},
        {{4, 5}, "CPU: 1\noverrun: 9\n", "1,4,20\n1,5,30\n"},
        {{4, -1}, "CPU: 1\noverrun: 9\n", "1,4,20\n1,5,30\n"},
        {{-1, -1}, "CPU: 1\noverrun: 9\n", "1,9,\n1,,20\n1,,30\n"},
        {{4},
         "CPU: 1\noverrun: 4\n\nBuffer: extra\n\nCPU: 2\ndropped events: 3\n",
         "2,3,\n1,4,20\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        dat_file file = with_demo(i % 2 ? v6 : v7);
        dat_cpu *cpu = &file.cpus[0][1];
        add_text_option(&file, OPTION_STATS, cases[i].stats);
        add_demo(&file, cpu, 10, 7, 0);
        for (size_t k = 0; k < 2; k++) {
            dat_lose(&file, cpu, cases[i].notices[k]);
            add_demo(&file, cpu, 20 + 10 * k, 7, 0);
        }
        tt_trace *trace = finish_and_load(&file, NULL);
        assert_csv(trace, "_lost", "cpu,count,ts_ns", cases[i].rows);
        tt_trace_free(trace);
    }
}

static void ticks_need_a_rate(void **state)
{
    static const struct {
        const char *clocks;
        double hz;
        bool counts_ticks;
        const char *time;
    } cases[] = {
        {"local [x86-tsc]\n", 0, true, "3000\n"},
        {"local [x86-tsc]\n", 2e9, false, "1500\n"},
        {"[uptime] mono\n", 100, false, "30000000000\n"},
        {"[local] x86-tsc\n", 2e9, false, "3000\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        dat_file file = with_demo(v6);
        add_text_option(&file, OPTION_CLOCK, cases[i].clocks);
        add_demo(&file, &file.cpus[0][0], 3000, 7, 0);
        const tt_options options = {.size = sizeof options, .clock_hz = cases[i].hz};
        tt_trace *trace = finish_and_load(&file, &options);
        assert_int_equal(tt_trace_summary(trace)->counts_ticks, cases[i].counts_ticks);
        assert_csv(trace, "demo", "__ts_ns", cases[i].time);
        tt_trace_free(trace);
    }
    tt_trace *captured_v7 = load_path("testdata/captured/clock-counter.dat");
    assert_true(tt_trace_summary(captured_v7)->counts_ticks);
    tt_trace_free(captured_v7);
}

static void a_second_file_is_reported(void **state)
{
    (void)state;
    dat_file files[] = {with_demo(v6), with_demo(v7), v6};
    files[2].latency_text = event_line("1.5", 0, "demo: n=1");
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        add_demo(&files[i], &files[i].cpus[0][0], 1, 7, 1);
        const blob one = dat_finish(&files[i]);
        blob two = {0};
        append_bytes(&two, one.data, one.len);
        append_bytes(&two, one.data, one.len);
        tt_trace *trace = load_bytes(two.data, two.len, NULL);
        assert_contains(tt_trace_summary(trace)->damage,
                        formatted("a second trace.dat starts at byte %zu", one.len));
        assert_csv(trace, "demo", "n", "1\n");
        assert_int_equal(tt_table_rows(table_of(trace, "_unparsed")), 0);
        tt_trace_free(trace);
    }
}

static void add_switch_format(dat_file *file)
{
    dat_format(file, "sched_switch",
               "char prev_comm[16]:16;int prev_pid:4;char next_comm[16]:16;int next_pid:4", "\"\"");
}

static void add_switch(dat_file *file, dat_cpu *cpu, uint64_t time, const char *prev, int prev_pid,
                       const char *next, int next_pid)
{
    blob record = dat_record(file, 2, prev_pid);
    dat_text(&record, prev, 16);
    dat_number(file, &record, (uint32_t)prev_pid, 4);
    dat_text(&record, next, 16);
    dat_number(file, &record, (uint32_t)next_pid, 4);
    dat_event(file, cpu, time, record);
}

static void switches_name_the_tasks_that_were_not_saved(void **state)
{
    (void)state;
    dat_file file = with_demo(v6);
    add_switch_format(&file);
    file.tasks = "5 saved\n6 <...>\n";
    for (int pid = 5; pid <= 8; pid++)
        add_demo(&file, &file.cpus[0][0], (uint64_t)pid, pid, 0);
    add_switch(&file, &file.cpus[0][1], 10, "other", 5, "sh", 6);
    add_switch(&file, &file.cpus[0][2], 11, "ls", 6, "last", 7);
    const blob bytes = dat_finish(&file);
    write_file("input.dat", bytes.data, bytes.len);
    assert_string_equal(run("tracetab csv input.dat -e demo | cut -d, -f2").out,
                        "__comm\nsaved\nls\nlast\n<...>\n");
}

static void the_flag_0x02_depends_on_the_version(void **state)
{
    static const char *const cases[][2] = {
        {"Linux box 6.13.0 x86_64", ".l.2.\n.B.2.\n"},
        {"Linux box 4.4.88 sh4", "X..2\nXN.2\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        dat_file file = with_demo(v6);
        add_text_option(&file, OPTION_UNAME, cases[i][0]);
        for (unsigned k = 0; k < 2; k++) {
            blob record = dat_record(&file, 1, 7);
            record.data[2] = k ? 0x26 : 0x02;
            dat_number(&file, &record, 0, 4);
            dat_event(&file, &file.cpus[0][0], k, record);
        }
        tt_trace *trace = finish_and_load(&file, NULL);
        assert_csv(trace, "demo", "__flags", cases[i][1]);
        tt_trace_free(trace);
    }
}

static void add_call(dat_file *file, dat_cpu *cpu, uint64_t time, uint64_t address)
{
    blob record = dat_record(file, 1, 7);
    dat_number(file, &record, address, 8);
    dat_event(file, cpu, time, record);
}

static void the_last_boots_addresses_are_moved(void **state)
{
    /* The first call is in the top instance, which is always from this boot. */
    static const char *const cases[][2] = {
        {"extra:a0000000\t[kernel]\nf0000000\tnic\nf8000000\tgone\n",
         "0xa0000100\nread\npoll\n0xf8000010\n"},
        {"extra:text delta:\t-536870912\ndata delta:\t0\n",
         "0xa0000100\nread\n0xf0000010\n0xf8000010\n"},
        {"extra:# Current\n", "0xa0000100\n0xa0000100\n0xf0000010\n0xf8000010\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        dat_file file = v7;
        file.symbols =
            "80000000 T _stext\n80000000 T _text\n80000100 T read\nc0000000 t poll\t[nic]\n";
        file.modules = "other 4096 0 - Live 0xc1000000\nnic 8192 1 other, Live 0xc0000000 (O)\n";
        dat_format(&file, "function", "unsigned long ip:L", "\"\"");
        add_text_option(&file, OPTION_LAST_BOOT, cases[i][0]);
        add_call(&file, &file.cpus[0][0], 1, 0xa0000100);
        add_call(&file, &file.cpus[1][0], 2, 0xa0000100);
        add_call(&file, &file.cpus[1][0], 3, 0xf0000010);
        add_call(&file, &file.cpus[1][0], 4, 0xf8000010);
        tt_trace *trace = finish_and_load(&file, NULL);
        assert_csv(trace, "function", "ip", cases[i][1]);
        tt_trace_free(trace);
    }
}

static void a_long_list_of_symbols_is_read_as_far_as_needed(void **state)
{
    enum {
        SYMBOLS = 20000,
        START = 0x8000000,
    };
    (void)state;
    blob symbols = {0};
    uint64_t seed = 1;
    for (unsigned i = 0; i < SYMBOLS;
         i++) /* random names, so that they do not pack into one step */
        append(&symbols, "%x T f%u\n%x t $%x\n", START + 16 * i, i, START + 16 * i + 8,
               (unsigned)random_below(&seed, UINT32_MAX));
    append(&symbols, "1100 t late\t[mod]\n1000 t early\t[mod]\n");
    const dat_file machines[] = {v6, v7, {7, true, 8, "zlib"}};
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
        dat_file file = machines[i];
        file.symbols = symbols.data;
        dat_format(&file, "function", "unsigned long ip:L", "\"\"");
        const uint64_t addresses[] = {START + 20, START + 16 * 15000, START, 0x1004, 0x10};
        for (size_t k = 0; k < sizeof addresses / sizeof *addresses; k++)
            add_call(&file, &file.cpus[0][0], k, addresses[k]);
        tt_trace *trace = finish_and_load(&file, NULL);
        assert_csv(trace, "function", "ip", "f1\nf15000\nf0\nearly\n0x10\n");
        tt_trace_free(trace);
    }
}

/* CPUs at different rates, with many ties. n counts the events in the order that they must have. */
static void blocks_are_in_order_whatever_the_threads_and_caches(void **state)
{
    (void)state;
    dat_file file = with_demo(v6);
    add_switch_format(&file);
    blob order = {0};
    uint64_t seed = 3;
    unsigned n = 0;
    for (uint64_t time = 1; time < 15000; time++) {
        for (unsigned stream = 0; stream < DAT_INSTANCES * DAT_CPUS; stream++) {
            dat_cpu *cpu = &file.cpus[stream / DAT_CPUS][stream % DAT_CPUS];
            const int pid = (int)random_below(&seed, 50);
            if (random_below(&seed, 1 + stream * stream))
                continue;
            add_demo(&file, cpu, time, pid, n % 1000);
            append(&order, "%u\n", n++ % 1000);
            if (random_below(&seed, 20) == 0)
                add_switch(&file, cpu, time, n % 2 ? "a" : "b", pid, "c", pid + 1);
        }
    }
    const blob bytes = dat_finish(&file);
    const tt_options plain = {.size = sizeof plain, .threads = 1, .no_caches = true};
    const tt_options quick = {.size = sizeof quick, .threads = 4};
    tt_trace *reference = load_bytes(bytes.data, bytes.len, &plain);
    tt_trace *trace = load_bytes(bytes.data, bytes.len, &quick);
    assert_csv(trace, "demo", "n", order.data);
    assert_int_equal(tt_trace_summary(trace)->out_of_order, 0);
    assert_string_equal(trace_csv(trace), trace_csv(reference));
    tt_trace_free(trace);
    tt_trace_free(reference);
}

static void *load_classes(void *trace)
{
    tt_load("testdata/captured/classes.dat", NULL, trace, NULL);
    return NULL;
}

static void two_parsers_read_formats_at_once(void **state)
{
    (void)state;
    tt_trace *traces[2] = {NULL};
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, load_classes, &traces[1]), 0);
    load_classes(&traces[0]);
    pthread_join(other, NULL);
    assert_true(traces[0] && traces[1]);
    assert_string_equal(trace_csv(traces[0]), trace_csv(traces[1]));
    tt_trace_free(traces[0]);
    tt_trace_free(traces[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_tell_the_losses_that_pages_do_not),
        cmocka_unit_test(ticks_need_a_rate),
        cmocka_unit_test(a_second_file_is_reported),
        cmocka_unit_test(switches_name_the_tasks_that_were_not_saved),
        cmocka_unit_test(the_flag_0x02_depends_on_the_version),
        cmocka_unit_test(the_last_boots_addresses_are_moved),
        cmocka_unit_test(a_long_list_of_symbols_is_read_as_far_as_needed),
        cmocka_unit_test(blocks_are_in_order_whatever_the_threads_and_caches),
        cmocka_unit_test(two_parsers_read_formats_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
