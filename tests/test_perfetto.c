/* Perfetto's framing, compression and damage, and its kernel events. */
#include "support/proto.h"

#include "import/perfetto/kernel_schema.h"
#include "io/perfetto_packets.h"

#include <stdlib.h>
#include <string.h>
#include <tracetab/chrome.h>
#include <tracetab/gate.h>
#include <zlib.h>
#include <zstd.h>

static const char phone[] = "testdata/generated/phone.pftrace";

static void kernel_events_match_their_text(void **state)
{
    static const struct {
        const char *message;
        const char *table;
        const char *text;
    } cases[] = {
        {"4{1'a' 2:7 3:120 4:130 5'007' 6:8 7:-1}", "sched_switch",
         "sched_switch: prev_comm=a prev_pid=7 prev_prio=120 prev_state=D|I ==> next_comm=007 "
         "next_pid=8 next_prio=-1"},
        {"20{1'b' 2:8 3:98 5:2}", "sched_waking",
         "sched_waking: comm=b pid=8 prio=98 target_cpu=002"},
        {"239{1'a' 2:7 3'b' 4:8}", "sched_process_fork",
         "sched_process_fork: comm=a pid=7 child_comm=b child_pid=8"},
        {"491{1'b' 2:8 3:98 4:1 5:2}", "sched_migrate_task",
         "sched_migrate_task: comm=b pid=8 prio=98 orig_cpu=1 dest_cpu=2"},
        {"235{1:8 2'b' 3:0x3d0f00 4:-1000}", "task_newtask",
         "task_newtask: pid=8 comm=b clone_flags=3d0f00 oom_score_adj=-1000"},
        {"13{1:4294967295 2:1}", "cpu_idle", "cpu_idle: state=4294967295 cpu_id=1"},
        {"11{1:533000 2:1}", "cpu_frequency", "cpu_frequency: state=533000 cpu_id=1"},
        {"16{1'gpu' 2:5 3:1}", "clock_set_rate", "clock_set_rate: gpu state=5 cpu_id=1"},
        {"341{1:0 2:-5 3:41000 4'soc'}", "thermal",
         "thermal_temperature: thermal_zone=soc id=0 temp_prev=41000 temp=-5"},
        {"37{1:3 2:1}", "irq_handler_exit", "irq_handler_exit: irq=3 ret=handled"},
        {"113{1'dpm' 2:3 3:1}", "suspend_resume", "suspend_resume: dpm[3] begin"},
        {"19{1:2 2:0 3:0}", "sched_cpu_hotplug", "sched_cpu_hotplug: cpu 2 offline error=0"},
        {"313{1:1 2:4096}", "rss_stat", "rss_stat: member=MM_ANONPAGES size=4096B"},
        {"24{1:7}", "softirq_entry", "softirq_entry: vec=7 [action=SCHED]"},
        {"44{1:0x803 2:12 3:-5}", "ext4_sync_file_exit",
         "ext4_sync_file_exit: dev 8,3 ino 12 ret -5"},
        {"329{1:63 2[3 16]  2:0 2:0 2:0 2:1}", "sys_enter", "sys_enter: NR 63 (3, 10, 0, 0, 0, 1)"},
        {"3{1:1 2'B|7|a|b\n'}", "tracing_mark_write", "tracing_mark_write: B|7|a|b"},
        {"3{2'cpu_frequency: state=1 cpu_id=2\n'}", "cpu_frequency",
         "cpu_frequency: state=1 cpu_id=2"},
        {"333{1:7 2'bw' 3:67 4:-3}", "tracing_mark_write", "tracing_mark_write: C|7|bw|-3"},
        {"80{1:7 2'commit' 3:1}", "tracing_mark_write", "tracing_mark_write: B|7|commit"},
        {"349{1:7 4'blit' 5:66}", "tracing_mark_write", "tracing_mark_write: B|7|blit"},
        {"490{1:7 2'cmd' 3:0}", "tracing_mark_write", "tracing_mark_write: E|7|cmd"},
        {"331{1:4 2'bw' 3:7 4:5}", "tracing_mark_write", "tracing_mark_write: C|7|bw|5"},
        {"327{1'tracing_mark_write' 2{1'pid' 4:7} 2{1'trace_name' 3'x'} 2{1'trace_begin' 5:1}}",
         "tracing_mark_write", "tracing_mark_write: B|7|x"},
        {"430{1:1 3:5 4'\x1a\xff'}", "dsi_tx", "dsi_tx: last=1 type=5 tx_buf=1a-ff"},
        {"327{1'boost' 2{1'who' 3'me'} 2{1'by' 4:-2} 2{1'n' 5:3}}", "boost",
         "boost: who=me by=-2 n=3"},
        {"51{1:4 9:5}", "binder_transaction_received",
         "binder_transaction_received: debug_id=4 field_9=5"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *binary = load_packets(formatted("10:1 1{1:0 2{1:5 2:7 %s}}", cases[i].message));
        tt_trace *text = load_text(event_line("1.000000", 0, cases[i].text));
        assert_string_equal(fields_text(table_of(binary, cases[i].table), 0),
                            fields_text(table_of(text, cases[i].table), 0));
        tt_trace_free(binary);
        tt_trace_free(text);
    }
}

static void task_states_follow_the_kernels_version(void **state)
{
    static const struct {
        const char *release;
        unsigned bits;
        const char *letters;
    } cases[] = {
        {"5.10.43-android12", 0, "R"},
        {"4.14.1", 256, "R+"},
        {"4.19.0", 16, "X"},
        {"4.9.0", 4096, "R+"},
        {"4.9.0", 130, "D|K"},
        {"4.4.0", 2048, "R+"},
        {"4.4.0", 1026, "D|N"},
        {"3.18.0", 1024, "R+"},
        {"", 128, "I"},
        {"", 2048, "R+"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *trace = load_packets(formatted("10:1 45{1{3'%s'}}\n10:1 1{2{1:5 4{4:%u}}}",
                                                 cases[i].release, cases[i].bits));
        assert_string_equal(cell_text(table_of(trace, "sched_switch"), 0, "prev_state"),
                            cases[i].letters);
        tt_trace_free(trace);
    }
}

static void compact_events_learn_who_was_running(void **state)
{
    (void)state;
    tt_trace *trace =
        load_packets("10:1 1{1:2 4{5'a' 5'b' 1[100 100] 2[0 1] 3[7 8] 4[120 98] 6[0 1] "
                     "7[50 100] 8[7 8] 9[2 2] 10[120 98] 11[0 1] 12[1 13]}}\n"
                     "10:1 1{1:2 4{5'swapper/2' 1[300] 2[256] 3[0] 4[120] 6[0]}}\n"
                     "10:1 1{1:2 3:1 4{5'a' 1[900] 2[2] 3[7] 4[120] 6[0]}}\n"
                     "10:2 2{2{1:8 3:7} 1{1:7 3'app'}}");
    assert_string_equal(
        table_csv(table_of(trace, "sched_switch"),
                  "__ts_ns,__cpu,__comm,__pid,__tgid,prev_comm,prev_pid,prev_prio,prev_state,next_"
                  "comm,next_pid"),
        "100,2,,,,,,,R,a,7\n200,2,a,7,7,a,7,120,S,b,8\n300,2,b,8,7,b,8,98,R+,swapper/2,0\n"
        "900,2,,,,,,,D,a,7\n");
    assert_string_equal(
        table_csv(table_of(trace, "sched_waking"), "__ts_ns,__pid,__flags,comm,pid,target_cpu"),
        "50,,d..,a,7,2\n150,7,dnh,b,8,2\n");
    assert_string_equal(table_csv(table_of(trace, "sched_latency"), "tid,latency_ns"),
                        "7,50\n8,50\n");
    assert_string_equal(table_csv(table_of(trace, "_lost"), "cpu,count,ts_ns"), "2,,900\n");
    tt_trace_free(trace);
}

static void a_whole_switch_tells_compact_events_who_runs(void **state)
{
    (void)state;
    tt_trace *trace = load_packets("10:1 1{2{1:20 4{5'a' 6:7 7:120}} 4{5'b' 7[10 20] 8[8 8] 9[0 0] "
                                   "10[98 98] 11[0 0]}}");
    assert_string_equal(table_csv(table_of(trace, "sched_waking"), "__ts_ns,__pid"), "10,\n30,7\n");
    tt_trace_free(trace);
}

static void bundles_have_clocks_symbols_and_descriptions(void **state)
{
    (void)state;
    tt_trace *trace = load_packets(
        "10:1 13:1 12{26{1:1 2'io_schedule'}} 1{2{1:5 2:0 18{1:7 2:1 3:1}} 2{1:6 2:9 900{}}}\n"
        "10:2 1{5:3 6:1000 7:4000 2{1:7 2:9 18{1:7 2:1 3:0}}}\n"
        "10:2 1{11{1:65536 2{1'boost' 2{1'by' 3:1 5:3} 2{1'who' 3:2 5:9}}} 2{1:8 65536{1:-2 "
        "2'me'}}}");
    assert_string_equal(table_csv(table_of(trace, "sched_blocked_reason"), "__ts_ns,__comm,caller"),
                        "5,<idle>,io_schedule\n3007,<...>,0x1\n");
    assert_string_equal(fields_text(table_of(trace, "boost"), 0), "by=-2;who=me");
    assert_string_equal(notes_text(trace), "1 kernel events not decoded: field 900\n");
    tt_trace_free(trace);
}

static void every_kind_of_loss_is_recorded(void **state)
{
    static const struct {
        const char *packets;
        uint64_t lost;
    } cases[] = {
        {"10:1 42:1 13:1", 0},
        {"10:1 13:1\n10:1 42:1 87:1 13:1", 0},
        {"10:1 13:1\n10:1 42:1", 1},
        {"10:1 34{2{1:3 3:5}}\n10:1 34{2{1:3 3:5}}", 0},
        {"10:1 34{2{1:3 3:5}}\n10:1 34{2{1:3 3:45 8:2}}", 42},
        {"10:1 35{1{3:0}}", 0},
        {"10:1 35{1{3:9}}\n10:1 35{1{3:12}}", 1},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_trace *trace = load_packets(cases[i].packets);
        if (tt_trace_summary(trace)->lost_events != cases[i].lost)
            fail_msg("%s", cases[i].packets);
        tt_trace_free(trace);
    }
}

static void built_in_messages_have_distinct_numbers(void **state)
{
    (void)state;
    bool seen[TT_TALLY_KINDS] = {0};
    for (const tt_kernel_message *message = tt_kernel_messages; message->events; message++) {
        for (const char *at = message->events; at; at = strchr(at + 1, ' ')) {
            char *end = NULL;
            const unsigned long number = strtoul(at, &end, 10);
            assert_true(*end == '=' && number < TT_TALLY_KINDS && !seen[number]);
            seen[number] = true;
        }
        /* The reader keeps the first seven fields by number, and two names. */
        size_t names = 0;
        for (const char *at = message->fields; (at = strstr(at, ":c")); at++, names++)
            assert_in_range(at[2], '1', '7');
        assert_in_range(names, 0, 2);
    }
}

static void every_built_in_message_gives_a_row(void **state)
{
    (void)state;
    blob bundle = {0};
    size_t count = 0;
    for (const tt_kernel_message *message = tt_kernel_messages; message->events; message++) {
        for (const char *at = message->events; at; at = strchr(at + 1, ' '), count++) {
            const unsigned long number = strtoul(at, NULL, 10);
            append(&bundle, "2{1:5 %lu{%s}} ", number, number == TT_GENERIC_FIELD ? "1'own'" : "");
        }
    }
    assert_int_equal(count, 596);
    tt_trace *trace = load_packets(formatted("10:1 1{%s}", bundle.data));
    assert_int_equal(tt_trace_summary(trace)->events, count);
    assert_null(strstr(notes_text(trace), "not decoded"));
    tt_trace_free(trace);
}

static void a_damaged_event_leaves_the_rest_of_its_bundle(void **state)
{
    (void)state;
    tt_trace *trace = load_packets("10:1 1{2{1:1 11{1:5}} 2{1:2 11{1'x'}} 2{1:3 11{1:7}}}");
    assert_string_equal(table_csv(table_of(trace, "cpu_frequency"), "frequency"), "5\n7\n");
    assert_int_equal(tt_trace_summary(trace)->unparsed, 1);
    tt_trace_free(trace);
}

static void text_is_not_taken_for_packets(void **state)
{
    static const char *const texts[] = {
        "",
        "\n",
        "\n\n\n\n\n\n\n\n\n\n\n\n\n\n",
        "\n# tracer: nop\n",
        "\n\r\n",
        "\n\t\tx\n",
        "\n                                 \n",
        "\n         caf\xc3\xa9-7 [000] 1.000000: ev: a=1\n",
        "\n\033[1m$ cat trace\033[0m\n# tracer: nop\n#\n",
    };
    (void)state;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (tt_starts_with_packet(tt_str_of(texts[i])))
            fail_msg("text %zu", i);
}

static void a_first_packet_may_be_longer_than_what_is_shown(void **state)
{
    (void)state;
    blob line = {0};
    append(&line, "33{1'%9000s'} 10:1\n8:1 10:1 11{9:3}", "");
    tt_trace *trace = load_packets(line.data);
    assert_int_equal(tt_trace_summary(trace)->events, 1);
    tt_trace_free(trace);
}

static blob compressed_packet(blob plain, bool zstd)
{
    char packed[1 << 14];
    uLongf len = sizeof packed;
    if (zstd)
        len = ZSTD_compress(packed, sizeof packed, plain.data, plain.len, 1);
    else
        assert_int_equal(compress((Bytef *)packed, &len, (Bytef *)plain.data, plain.len), Z_OK);
    blob packet = {0};
    blob trace = {0};
    append_field(&packet, zstd ? 133 : 50, (blob){packed, len});
    append_field(&trace, 1, packet);
    return trace;
}

static char *all_tables(blob bytes, const tt_options *options)
{
    tt_trace *trace = load_bytes(bytes.data, bytes.len, options);
    char *csv = trace_csv(trace);
    tt_trace_free(trace);
    return csv;
}

static void compression_and_the_budget_change_nothing(void **state)
{
    (void)state;
    const blob plain = read_file(phone);
    const char *expected = all_tables(plain, NULL);
    assert_contains(expected, "debug.frame.sizes[1]");
    assert_string_equal(all_tables(compressed_packet(plain, false), NULL), expected);
    assert_string_equal(all_tables(compressed_packet(plain, true), NULL), expected);
    const tt_options spilled = {.size = sizeof spilled, .memory_budget = 1, .temp_dir = "."};
    assert_string_equal(all_tables(plain, &spilled), expected);
}

/* Each bundle leans on those before it, for symbols, descriptions, names and who runs. */
static void threads_blocks_and_caches_change_nothing(void **state)
{
    (void)state;
    blob lines = {0};
    uint64_t seed = 1;
    for (unsigned i = 0, ns = 10; i < 300; i++, ns += 10) {
        const unsigned pick = (unsigned)random_below(&seed, 4);
        if (i % 7 == 0)
            append(&lines, "10:1 13:%d 12{26{1:%u 2'wait_%u'}}\n", i % 3 == 0, pick, i);
        if (i % 50 == 0)
            append(&lines, "10:1 1{11{1:65536 2{1'own' 2{1'by_%u' 3:1 5:3}}}}\n", i);
        append(&lines,
               "10:1 1{1:%u 2{1:%u 2:7 18{1:7 2:%u}} 2{1:%u 2:8 65536{1:1}} 2{1:%u 2:7 3{2'%s'}} "
               "4{5'task%u' 1[%u] 2[1] 3[%u] 4[120] 6[0]}}\n",
               i % 3, ns, pick, ns + 1, ns + 2, pick ? "B|7|a" : "E", i % 11, ns + 3, 7 + pick);
    }
    append(&lines, "10:2 2{2{1:8 3:7}}");
    const blob traces[] = {packets(lines.data), read_file(phone)};
    for (size_t i = 0; i < sizeof traces / sizeof *traces; i++) {
        const tt_options plain = {.size = sizeof plain, .threads = 1, .no_caches = true};
        const tt_options split = {.size = sizeof split, .threads = 4, .block_size = 512};
        assert_string_equal(all_tables(traces[i], &split), all_tables(traces[i], &plain));
    }
}

static void a_cut_keeps_the_packets_before_it(void **state)
{
    (void)state;
    const size_t first = packets("8:1 10:1 11{9:3 23'a'}").len;
    const blob whole = packets("8:1 10:1 11{9:3 23'a'}\n8:2 10:1 11{9:3 23'b'}");
    for (size_t len = first + 1; len < whole.len; len++) {
        tt_trace *trace = load_bytes(whole.data, len, NULL);
        assert_string_equal(table_csv(table_of(trace, "slice"), "name"), "a\n");
        assert_contains(tt_trace_summary(trace)->damage, formatted("at byte %zu", first));
        tt_trace_free(trace);
    }
    write_file("cut.pftrace", whole.data, whole.len - 1);
    assert_int_equal(run("tracetab info cut.pftrace").status, 0);
    assert_int_equal(run("tracetab info cut.pftrace --strict").status, 2);
}

static void a_damaged_packet_is_reported_and_passed(void **state)
{
    (void)state;
    const blob good = packets("8:1 10:1 11{9:3}");
    blob cut_stream = compressed_packet(good, false);
    cut_stream.data[cut_stream.len - 12] ^= 0x55;
    const blob damaged[] = {
        packets("10:1 11'\x4a\x7f'"),
        packets("10:1 1{1:99999}"),
        packets("10:1 1{4{5'a' 1[1] 2[0] 3[7] 4[120] 6[1]}}"),
        packets("10:1 1{4{5'a' 1[1] 2[0] 3[7]}}"),
        packets("10:1 1{2{1:1 327{1'../up'}}}"),
        packets("10:1 1{2{1:1 11{1'fast' 2:0}}}"),
        packets("10:1 1{2{1:1 20{1:7}}}"),
        packets("10:1 1{2{1:1 11{1:1.5}}}"),
        packets("10:1 1{2{1:1 11:4}}"),
        packets("10:1 1{2{1'soon' 11{1:1}}}"),
        packets("8:1 10:1 11{9:3 23:7}"),
        packets("8'soon' 10:1 11{9:3}"),
        packets("8:1 10:1 11:3"),
        packets("50'not compressed'"),
        compressed_packet(compressed_packet(good, false), false),
        cut_stream,
    };
    for (size_t i = 0; i < sizeof damaged / sizeof *damaged; i++) {
        blob bytes = {0};
        append_bytes(&bytes, good.data, good.len);
        append_bytes(&bytes, damaged[i].data, damaged[i].len);
        append_bytes(&bytes, good.data, good.len);
        tt_trace *trace = load_bytes(bytes.data, bytes.len, NULL);
        assert_int_equal(tt_table_rows(table_of(trace, "slice")), 2);
        assert_int_equal(tt_trace_summary(trace)->events, 2);
        assert_int_equal(tt_trace_summary(trace)->unparsed, 1);
        assert_contains(cell_text(table_of(trace, "_unparsed"), 0, "text"),
                        formatted("at byte %zu", good.len));
        tt_trace_free(trace);
    }
}

static tt_status load_and_export(const tt_options *options, void *path)
{
    tt_trace *trace = NULL;
    tt_status status = tt_load(path, options, &trace, NULL);
    if (status == TT_OK)
        status = tt_write_chrome_path(trace, "out.json", NULL);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(load_and_export, formatted("testdata/generated/phone-deflated.pftrace"));
}

static void an_event_that_was_not_decoded_does_not_pass_as_absent(void **state)
{
    (void)state;
    tt_trace *trace = load_packets("10:1 1{2{1:5 2:0 11{1:1 2:0}} 2{1:6 2:9 900{}}}");
    write_text("rules", "event.count[ext4_error] == 0\n");
    tt_error err;
    tt_gate *gate = NULL;
    tt_verdict *verdict = NULL;
    assert_ok(tt_gate_new(NULL, &gate, &err), &err);
    assert_ok(tt_gate_load_rules(gate, "rules", &err), &err);
    assert_ok(tt_gate_check(gate, trace, &verdict, &err), &err);
    assert_int_equal(verdict->result, TT_VERDICT_UNUSABLE);
    assert_contains(verdict->trouble, "not decoded");
    tt_verdict_free(verdict);
    tt_gate_free(gate);
    tt_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernel_events_match_their_text),
        cmocka_unit_test(task_states_follow_the_kernels_version),
        cmocka_unit_test(compact_events_learn_who_was_running),
        cmocka_unit_test(a_whole_switch_tells_compact_events_who_runs),
        cmocka_unit_test(bundles_have_clocks_symbols_and_descriptions),
        cmocka_unit_test(every_kind_of_loss_is_recorded),
        cmocka_unit_test(built_in_messages_have_distinct_numbers),
        cmocka_unit_test(every_built_in_message_gives_a_row),
        cmocka_unit_test(a_damaged_event_leaves_the_rest_of_its_bundle),
        cmocka_unit_test(text_is_not_taken_for_packets),
        cmocka_unit_test(a_first_packet_may_be_longer_than_what_is_shown),
        cmocka_unit_test(compression_and_the_budget_change_nothing),
        cmocka_unit_test(threads_blocks_and_caches_change_nothing),
        cmocka_unit_test(a_cut_keeps_the_packets_before_it),
        cmocka_unit_test(a_damaged_packet_is_reported_and_passed),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(an_event_that_was_not_decoded_does_not_pass_as_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
