/* From payloads to rows: cut lines, too many fields, stock events, system calls and the caches. */
#include "support/support.h"

#include "classes/registry.h"

#include <string.h>

static tt_trace *load_event(const char *event)
{
    return load_text(event_line("1.000000", 0, event));
}

static void assert_fields(const char *table, const char *event, const char *expected)
{
    tt_trace *trace = load_event(event);
    const char *found = fields_text(table_of(trace, table), 0);
    if (strcmp(found, expected) != 0)
        fail_msg("\"%s\" gives \"%s\"", event, found);
    tt_trace_free(trace);
}

static void stock_events_have_their_hex_and_names_as_values(void **state)
{
    static const char *const cases[][3] = {
        {"signal_deliver", "sig=17 errno=0 code=1 sa_handler=10 sa_flags=14000000",
         "sig=17;errno=0;code=1;sa_handler=0x10;sa_flags=0x14000000"},
        {"signal_deliver", "sig=0x11 (17) sa_flags=0x10 (16)", "sig=17;sa_flags=16"},
        {"regmap_reg_write", "1-001a reg=10 val=ff", "name=1-001a;reg=0x10;val=0xff"},
        {"regmap_reg_write", "name=1-001a reg=16 val=255", "name=1-001a;reg=16;val=255"},
        {"kvm_eoi", "apicid 10 vector 32", "apicid=0x10;vector=32"},
        {"kvm_eoi", "apicid=16 vector=32", "apicid=16;vector=32"},
        {"write_msr", "6e0, value 1234", "msr=0x6e0;value=0x1234"},
        {"i2c_write", "i2c-1 #0 a=050 f=0000 l=2 [00-10]",
         "adapter_nr=1;msg_nr=0;addr=0x50;flags=0x0;len=2;buf=00-10"},
        {"clk_set_min_rate", "gpu 800000", "name=gpu;rate=800000"},
        {"xfs_trans_alloc", "dev 7:0 trans 00001000 flags 0x24 caller f+0x1/0x2",
         "dev=7:0;trans=0x1000;flags=0x24;caller=f+0x1/0x2"},
        {"xfs_trans_mod_dquot", "dev 7:0 delta 10", "dev=7:0;delta=10"},
        {"mm_filemap_fault", "dev=254:0 ino=51446 ofs=4096", "dev=254:0;ino=0x51446;ofs=4096"},
        {"mm_filemap_fault", "i_ino=332870 s_dev=266338304", "i_ino=332870;s_dev=266338304"},
        {"dma_unmap_page", "virtio0 dir=TO_DEVICE dma_addr=1000 size=16",
         "label=virtio0;dir=TO_DEVICE;dma_addr=0x1000;size=16"},
        {"dma_unmap_page", "device=virtio0 dma_addr=4096", "device=virtio0;dma_addr=4096"},
        {"sched_skip_vma_numa", "numa_scan_offset=10 vm_start=7F00",
         "numa_scan_offset=0x10;vm_start=0x7f00"},
        {"tlb_flush", "pages:-1 reason:flush on task switch (0)",
         "pages=-1;reason=flush on task switch;reason_code=0"},
        {"kvm_vcpu_wakeup", "wait time 812 ns, polling valid", "waited=wait;ns=812;valid=valid"},
        {"vendor_kill", "kettle (4300), adj 900", "label=kettle;label_code=4300;adj=900"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fields(cases[i][0], formatted("%s: %s", cases[i][0], cases[i][1]), cases[i][2]);
}

static void system_calls_keep_user_strings(void **state)
{
    static const char *const cases[][3] = {
        {"openat", "dfd: 4294967196, filename: 4096 \"/a, b\", flags: O_WRONLY|O_CREAT, mode: 0644",
         "dfd=0xffffff9c;filename=0x1000;filename_val=/a, b;flags=O_WRONLY|O_CREAT;mode=0x1a4"},
        {"openat", "dfd: ffffff9c, filename: 1000, flags: 10, mode: 0",
         "dfd=0xffffff9c;filename=0x1000;flags=0x10;mode=0x0"},
        {"write", "fd: 0xc, buf: 0x10 (22:2c:20:61:3a:20) \"\", a: \", count: 6",
         "fd=0xc;buf=0x10;buf_val=22:2c:20:61:3a:20;count=0x6"},
        {"write", "fd: 4, buf: 0x10 (01:61, ...) \".a\"..., count: 0x100",
         "fd=0x4;buf=0x10;buf_val=01:61;count=0x100"},
        {"rename", "oldname: 0x10 \"a\"b\", newname: 0x20 \"c)\"",
         "oldname=0x10;oldname_val=a\"b;newname=0x20;newname_val=c)"},
        {"chdir", "const char * filename: 0x10 \"\"", "filename=0x10;filename_val="},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fields(formatted("sys_enter_%s", cases[i][0]),
                      formatted("sys_%s(%s)", cases[i][0], cases[i][1]), cases[i][2]);
    assert_fields("sys_enter_chdir",
                  "sys_enter_chdir: __syscall_nr=80 filename=0x10 __filename_val=/a b",
                  "filename=0x10;filename_val=/a b");
}

/* With selected, only that table is parsed. The reason is "" if the trace is reliable. */
static const char *why_unreliable(const char *event, const char *selected)
{
    const char *text = formatted("%s%s", event_line("1.000000", 0, event),
                                 event_line("2.000000", 0, "other: a=1"));
    tt_error err;
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    assert_ok(tt_parser_new(NULL, &parser, &err), &err);
    if (selected)
        assert_ok(tt_parser_select(parser, selected, &err), &err);
    assert_ok(tt_parser_feed(parser, text, strlen(text), &err), &err);
    assert_ok(tt_parser_finish(parser, &trace, &err), &err);
    const char *why = tt_trace_summary(trace)->unreliable;
    why = formatted("%s", why ? why : "");
    tt_parser_free(parser);
    tt_trace_free(trace);
    return why;
}

static void a_cut_event_makes_the_trace_unreliable(void **state)
{
    /* Each is cut at every byte between the two bars. Later cuts leave a whole event. */
    static const char *const events[] = {
        ("sched_switch: |prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b "
         "next_pid=22 next_prio=|120"),
        "sched_switch: |a:1 [120] S ==> b:22 [120|]",
        "sched_waking: |comm=a pid=11 prio=120 target_cpu=|003",
        "sched_waking: comm=a pid=11 prio=120 target_cpu=00||3",
        "sched_wakeup: a:11 [120] CPU:01||2",
        "sched_migrate_task: |comm=a pid=1 prio=120 orig_cpu=1 dest_cpu=|2",
        "cpu_frequency: |state=533000 cpu_id=|1",
        "cpu_idle: |state=4294967295 cpu_id=|1",
    };
    (void)state;
    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        const char *from = strchr(events[i], '|');
        const char *to = strrchr(events[i], '|');
        const char *whole = formatted("%.*s%.*s%s", (int)(from - events[i]), events[i],
                                      (int)(to - from - 1), from + 1, to + 1);
        assert_string_equal(why_unreliable(whole, NULL), "");
        for (int len = (int)(from - events[i]); len < to - events[i]; len++) {
            const char *cut = formatted("%.*s", len, whole);
            if (!strstr(why_unreliable(cut, len % 2 ? "other" : NULL), "lack"))
                fail_msg("\"%s\" passes as whole", cut);
        }
    }
    assert_string_equal(why_unreliable("cpu_idle: state=1", NULL),
                        "some cpu_idle events lack cpu_id, as when lines are cut at a terminal's "
                        "width");
}

static void older_and_vendor_events_are_whole(void **state)
{
    static const char *const events[] = {
        "sched_wakeup: task a:5 [120] success=1",
        "sched_wakeup: comm=a pid=5 prio=120 target_cpu=0",
        "sched_wakeup: comm=a pid=5 prio=120 success=1 target_cpu=000 state=W",
        "sched_wakeup: a:5 [120]<CANT FIND FIELD success> CPU:000",
        "sched_migrate_task: comm=a pid=5 prio=120 load=3 orig_cpu=1 dest_cpu=2",
        "sched_migrate_task: task a:5 [120] from: 1  to: 2",
        "cpu_idle: cpu_id=0x1 (1) state=0xffffffff (-1)",
    };
    (void)state;
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        if (*why_unreliable(events[i], NULL))
            fail_msg("\"%s\" is taken for cut", events[i]);
}

static void fields_past_the_limit_stay_in_string(void **state)
{
    (void)state;
    blob keys = {0};
    for (unsigned i = 0; i < 1026; i++)
        append(&keys, " k%u=%u", i, i);
    tt_trace *trace = load_event(formatted("wide:%s", keys.data));
    assert_string_equal(cell_text(table_of(trace, "wide"), 0, "k1022"), "1022");
    assert_string_equal(cell_text(table_of(trace, "wide"), 0, "string"),
                        "k1023=1023 k1024=1024 k1025=1025");
    tt_trace_free(trace);

    trace = load_event(formatted("cpu_idle: state=1 cpu_id=2%s", keys.data));
    assert_string_equal(cell_text(table_of(trace, "cpu_idle"), 0, "cpu_id"), "2");
    assert_contains(cell_text(table_of(trace, "cpu_idle"), 0, "string"), "k1021=1021 k1022=1022");
    tt_trace_free(trace);
}

static void assert_caches_change_nothing(blob text)
{
    tt_options options = {.size = sizeof options, .threads = 1, .block_size = 32 << 10};
    tt_trace *cached = load_bytes(text.data, text.len, &options);
    options.no_caches = true;
    tt_trace *plain = load_bytes(text.data, text.len, &options);
    assert_string_equal(trace_csv(cached), trace_csv(plain));
    const char *why[] = {tt_trace_summary(cached)->unreliable, tt_trace_summary(plain)->unreliable};
    assert_string_equal(why[0] ? why[0] : "", why[1] ? why[1] : "");
    tt_trace_free(cached);
    tt_trace_free(plain);
}

/* Each line is followed by a repeat, by a copy with one more key, and by some with a changed byte.
 */
static void caches_change_no_cell(void **state)
{
    static const char replacements[] = "0019afx-: =[";
    (void)state;
    uint64_t seed = 1;
    blob text = {0};
    char *lines = read_file("testdata/captured/many-events.txt").data;
    for (char *line; (line = strsep(&lines, "\n"));) {
        char *time_end = line[0] == '#' ? NULL : strstr(line, ": ");
        char *payload = time_end ? strchr(time_end + 2, ' ') : NULL;
        if (!payload)
            continue;
        append(&text, "%s\n%s\n%s n=1\n%s n=2\n", line, line, line, line);
        for (unsigned i = 0; i < 4; i++) {
            char *changed = &payload[random_below(&seed, strlen(payload))];
            const char original = *changed;
            *changed = replacements[random_below(&seed, sizeof replacements - 1)];
            append(&text, "%s\n", line);
            *changed = original;
        }
    }
    assert_caches_change_nothing(text);
}

static void a_memo_that_rests_changes_no_cell(void **state)
{
    (void)state;
    blob text = {0};
    for (unsigned i = 0; i < 10000; i++) /* payloads start to repeat while it rests */
        append(&text, "a-1 [000] 1.%06u: ev: n=%u\n", i, i < 3000 ? i : i % 7);
    assert_caches_change_nothing(text);
}

static void a_shortcut_skips_no_rule(void **state)
{
    static const char *const pairs[][2] = {
        {"sched_waking: comm=a pid=1 prio=2 target_cpu=003",
         "sched_waking: comm=a pid=1 prio=2 target_cpu=00"},
        {"cpu_idle: cpu_id=1 state=2", "cpu_idle: cpu_id=1 state=4294967295"},
        {"cpu_idle: cpu_id=1 state=2", "cpu_idle: cpu_id=1.5 state=2"},
        {"signal_deliver: sig=1 sa_flags=10", "signal_deliver: sig=0x1 sa_flags=10"},
        {"my_function: a=1", "my_function: cpu_idle: state=1 cpu_id=2"},
        {"my_function: a=1", "my_function: cpu_idle [module]: state=1 cpu_id=2"},
        {"print: a=1", "print: ip=tracing_mark_write buf=B|1|a"},
        {"cpu_idle: state=1 cpu_id=2", "cpu_idle: [FAILED TO PARSE] state=1 cpu_id=2"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        blob text = {0};
        append(&text, "%s%s", event_line("1.000000", 0, pairs[i][0]),
               event_line("2.000000", 0, pairs[i][1]));
        assert_caches_change_nothing(text);
    }
}

static size_t count_shown(const tt_declared_field *columns, size_t count, blob *names)
{
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        if (columns[i].always)
            append(names, "%s:%d ", columns[i].name, columns[i].type);
        shown += columns[i].always;
    }
    return shown;
}

static void every_built_in_class_compiles_to_the_columns_of_its_empty_table(void **state)
{
    (void)state;
    const tt_allocator alloc = {0};
    tt_error err;
    tt_registry registry;
    assert_ok(tt_registry_init(&registry, &alloc, &err), &err);
    for (size_t i = 0; i < registry.classes.count; i++) {
        const tt_class *unused = ((tt_class **)registry.classes.items)[i];
        size_t count = 0;
        const tt_declared_field *columns = tt_class_empty_columns(unused, &registry.arena, &count);
        if (tt_registry_find(&registry, tt_str_of(unused->spec.name)) != unused)
            fail_msg("%s does not compile, or is there twice", unused->spec.name);
        blob empty = {0};
        blob compiled = {0};
        assert_int_equal(count_shown(columns, count, &empty),
                         count_shown(unused->declared, unused->declared_count, &compiled));
        assert_string_equal(empty.len ? empty.data : "", compiled.len ? compiled.data : "");
    }
    tt_registry_free(&registry);
}

static void a_class_may_take_a_name_that_is_reserved_weakly(void **state)
{
    (void)state;
    const tt_allocator alloc = {0};
    tt_error err;
    tt_registry registry;
    assert_ok(tt_registry_init(&registry, &alloc, &err), &err);
    assert_ok(tt_registry_reserve(&registry, "old", &err), &err);
    assert_ok(tt_registry_reserve_weakly(&registry, "new", &err), &err);
    assert_true(tt_registry_is_reserved(&registry, tt_str_of("new")));
    assert_int_equal(tt_registry_add(&registry, &(tt_class_spec){.name = "old"}, NULL, &err),
                     TT_ERR_ARGUMENT);
    assert_ok(tt_registry_add(&registry, &(tt_class_spec){.name = "new"}, NULL, &err), &err);
    assert_false(tt_registry_is_reserved(&registry, tt_str_of("new")));
    assert_ok(tt_registry_add(&registry, &(tt_class_spec){.name = "irq_noise"}, NULL, &err), &err);
    assert_null(tt_registry_find(&registry, tt_str_of("irq_noise"))->builtin);
    assert_non_null(tt_registry_find(&registry, tt_str_of("softirq_noise"))->builtin);
    tt_registry_free(&registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stock_events_have_their_hex_and_names_as_values),
        cmocka_unit_test(system_calls_keep_user_strings),
        cmocka_unit_test(a_cut_event_makes_the_trace_unreliable),
        cmocka_unit_test(older_and_vendor_events_are_whole),
        cmocka_unit_test(fields_past_the_limit_stay_in_string),
        cmocka_unit_test(caches_change_no_cell),
        cmocka_unit_test(a_memo_that_rests_changes_no_cell),
        cmocka_unit_test(a_shortcut_skips_no_rule),
        cmocka_unit_test(every_built_in_class_compiles_to_the_columns_of_its_empty_table),
        cmocka_unit_test(a_class_may_take_a_name_that_is_reserved_weakly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
