/* From the fields of a binary record to cells, on every kind of machine. */
#include "support/dat_writer.h"

#include <stdlib.h>
#include <string.h>
#include <tracetab/classes.h>

typedef struct {
    const char *event;
    const char *fields;
    const char *print;
    /* SIZE:NUMBER, where L is a long, or SIZE'TEXT padded with zeroes, between semicolons. */
    const char *values;
    const char *cells;
    const char *table; /* if it is not the event's name */
} field_case;

static void add_values(const dat_file *file, blob *record, const char *values)
{
    char *rest = formatted("%s", values);
    while (rest) {
        char *value = strsep(&rest, ";");
        const size_t size = *value == 'L' ? file->long_size : strtoul(value, NULL, 10);
        value += strcspn(value, ":'");
        if (*value == ':')
            dat_number(file, record, strtoull(value + 1, NULL, 0), size);
        else
            dat_text(record, value + 1, size);
    }
}

static tt_trace *load_case(const field_case *c, dat_file file, const char *layout)
{
    file.symbols = "00000000 A hidden\nc0002000 t pump\t[mod]\nc0001000 T start\nc0001000 T alias\n"
                   "c0001004 t $x\nc0001080 t tracing_mark_write\nc0002040 t end\t[mod]\n";
    file.strings = "0xc0009000 : \"said \\\"hi\\\"\\n\"\n0xc0009100 : \"idle\"\n"
                   "0xc0009200 : \"%c%hd %s|%5lld|%-4x|%#lx %*d%% %pS %pI4\\n\"\n";
    blob record = dat_record(&file, dat_format(&file, c->event, c->fields, c->print), 7);
    add_values(&file, &record, c->values);
    dat_event(&file, &file.cpus[0][0], 1, record);
    const blob bytes = dat_finish(&file);
    write_file("input.dat", bytes.data, bytes.len);

    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    tt_error err;
    const tt_class_spec spec = {sizeof spec, c->event, .layouts = &layout, .layout_count = 1};
    assert_ok(tt_parser_new(NULL, &parser, &err), &err);
    if (layout)
        assert_ok(tt_parser_add_class(parser, &spec, &err), &err);
    assert_ok(tt_parser_read_path(parser, "input.dat", &err), &err);
    assert_ok(tt_parser_finish(parser, &trace, &err), &err);
    tt_parser_free(parser);
    return trace;
}

static void check_case(const field_case *c, const char *layout)
{
    static const dat_file machines[] = {{6, false, 8}, {6, true, 4}};
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
        tt_trace *trace = load_case(c, machines[i], layout);
        const tt_table *table = table_of(trace, c->table ? c->table : c->event);
        const char *cells = tt_table_rows(table) == 1 ? fields_text(table, 0) : "no row";
        if (strcmp(cells, c->cells) != 0)
            fail_msg("%s on machine %zu: got %s, want %s", c->print, i, cells, c->cells);
        tt_trace_free(trace);
    }
}

static void other_events_get_the_kernels_fields(void **state)
{
    static const field_case cases[] = {
        {"e", "short a:2;u16 b:2;u64 c:8;u32 d:4", "\"x=%d\", REC->d", "2:-2;2:-2;8:-1;4:-3",
         "a=-2;b=65534;c=18446744073709551615;d=-3"},
        {"e", "void * p:L;u32 mask:4;dev_t dev:4", "\"%x\", REC->mask", "L:4096;4:255;4:0x800001",
         "p=0x1000;mask=0xff;dev=8,1"},
        {"e", "char comm[4]:4;__data_loc char[] a:4;__rel_loc char[] b:4", "\"\"",
         "4'full;4:0x30014;4:0x20003;3'xy;2'z", "comm=full;a=xy;b=z"},
        {"e", "__data_loc char[] a:4", "\"\"", "4:0xffff1000", "a="},
        {"e", "int n[2]:8;__data_loc u16[] m:4;u8 raw[2]:2", "\"\"",
         "4:-1;4:2;4:0x40016;2'ab;2:5;2:6", "n0=-1;n1=2;m0=5;m1=6;raw=61 62"},
        {"e", "u8 ip[sizeof(struct in_addr)]:4;u8 mac[6]:6", "\"%pI4 %pM\", REC->ip, REC->mac",
         "4'abcd;6'abcdef", "ip=97.98.99.100;mac=61:62:63:64:65:66"},
        {"e", "unsigned long a:L;unsigned long b:L;void * c:L",
         "\"%ps %pS %ps\", (void *)REC->a, (void *)REC->b, REC->c",
         "L:0xc0001008;L:0xc0002010;L:16", "a=start;b=pump+0x10/0x40 [mod];c=0x10"},
        {"e", "const char * s:L;const char * t:L", "\"%s %s\", REC->s, REC->t", "L:0xc0009100;L:0",
         "s=idle;t=(null)"},
        {"e", "int s:4;int t:4",
         "\"%s %s\", __print_symbolic(REC->s, {1, \"ON\"}), __print_symbolic(REC->t, {X, \"Y\"})",
         "4:1;4:1", "s=ON;t=1"},
        {"e", "int a:4", "\"%d %d\", REC->a", "4:5", "a=5"},
        {"e", "unsigned long __probe_ip:L", "\"(%lx)\", REC->__probe_ip", "L:0xc0001000",
         "probe_ip=start+0x0/0x80"},
        {"sys_enter_read", "int __syscall_nr:4;int _fd:L", "\"\"", "4:0;L:16", "_fd=0x10"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_case(&cases[i], NULL);
}

static void classes_get_what_the_kernel_would_print(void **state)
{
    static const field_case cases[] = {
        {"cpu_idle", "u32 state:4;u32 cpu_id:4",
         "\"state=%lu cpu_id=%lu\", (unsigned long)REC->state, (unsigned long)REC->cpu_id",
         "4:-1;4:2", "state=-1;cpu_id=2"},
        {"softirq_entry", "unsigned int vec:4",
         "\"vec=%u [action=%s]\", REC->vec, __print_symbolic(REC->vec, { HI_SOFTIRQ, \"HI\" }, "
         "{ RCU_SOFTIRQ, \"RCU\" })",
         "4:9", "vec=9;action=RCU"},
        {"ext4_sync_file_exit", "dev_t dev:4;u32 ino:4;int ret:4;int hidden:4",
         "\"dev %d,%d ino %lu ret %d\", ((unsigned int) ((REC->dev) >> 20)), "
         "((unsigned int) ((REC->dev) & ((1U << 20) - 1))), (unsigned long) REC->ino, REC->ret",
         "4:0x800001;4:12;4:-5;4:0", "dev=8,1;inode=12;ret=-5"},
        {"console", "char msg[8]:8", "\"%s\", REC->msg", "8'  a b", "msg=a b"},
        {"hrtimer_init", "void * h:L;int mode:4",
         "\"hrtimer=%p clockid=%s mode=%s\", REC->h, \"X\", __print_symbolic(REC->mode, { "
         "HRTIMER_MODE_REL, \"REL\" })",
         "L:16;4:1", "hrtimer=0x10;clockid=X;mode=REL"},
        {"sched_load_avg_cpu", "int cpu:4;int x:4", "\"cpu=%d load=%d\", REC->cpu, REC->x",
         "4:1;4:20", "cpu=1;load=20"},
        {"thermal_power_cpu_get_power",
         "__data_loc unsigned long[] m:4;__data_loc u32[] l:4;u32 n:4",
         "\"cpus=%s freq=%u load={%s} dynamic_power=%d\", __get_bitmask(m), REC->n, "
         "__print_array(__get_dynamic_array(l), REC->n, sizeof(u32)), 0",
         "4:0x8001c;4:0x80014;4:2;4:5;4:6;8:0x0f0000000f",
         "cpus=0000000f,0000000f;freq=2;load0=5;load1=6;dynamic_power=0", "cpu_in_power"},
        {"function", "unsigned long ip:L;unsigned long parent_ip:L", "\"\"",
         "L:0xc0002000;L:0xc0001010", "ip=pump;parent_ip=start"},
        {"funcgraph_exit", "unsigned long func:L;int depth:4;u64 calltime:8;u64 rettime:8", "\"\"",
         "L:0xc0001000;4:2;8:100;8:350", "func=start;depth=2;duration_ns=250"},
        {"kernel_stack", "int size:4;unsigned long caller[8]:64", "\"\"",
         "4:2;L:0xc0002000;L:0xc0001000;L:5", "stack=pump\nstart"},
        {"print", "unsigned long ip:L;char buf:0", "\"\"", "L:0x20;8'a\nb\n", "string=a\nb"},
        {"bputs", "unsigned long ip:L;const char * str:L", "\"\"", "L:0x20;L:0xc0009000",
         "string=said \"hi\""},
        {"bprint", "unsigned long ip:L;const char * fmt:L;u32 buf[]:0", "\"\"",
         "L:0x20;L:0xc0009200;1:65;1:0;2:-2;4'ab;8:-7;4:255;L:0;4:3;4:1;L:0xc0001001;8'1.2.3.4",
         "string=A-2 ab|   -7|ff  |0x0   1% start+0x1/0x80 1.2.3.4"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_case(&cases[i], NULL);
}

static void odd_formats_lose_no_field(void **state)
{
    static const struct {
        const char *layout;
        field_case event;
    } cases[] = {
        {"wait={wait:int}",
         {"e", "int wait:4", "\"wait=%u\", jiffies_to_msecs(REC->wait)", "4:5", "wait_raw=5"}},
        {"a={a:int} age={age:int}",
         {"e", "int a:4;int when:4", "\"a=%d age=%d\", REC->a, (jiffies - REC->when) / REC->a",
          "4:1;4:2", "a=1;when=2"}},
        {"a={a:int}",
         {"e", "int a:4;int b:4", "\"a=%d ms=%d\", REC->a, to_ms(REC->b)", "4:1;4:2", "a=1;b=2"}},
        {"a={first:int}",
         {"e", "int a:4;int b:4", "\"%s\", describe(p, REC->a, REC->b)", "4:1;4:2", "first=1;b=2"}},
        {"a={first:int}", {"e", "int a:4;int b:4", "\"%d %d\", REC->a", "4:1;4:2", "first=1;b=2"}},
        {"a={a:int} ok={ok:int}", {"e", "int a:4", "\"a=%d ok=1\", REC->a", "4:1", "a=1;ok=1"}},
        {"{a} {b:int}",
         {"e", "char a[4]:4;int b:4", "\"%-8s %d\", REC->a, REC->b", "4'x;4:2", "a=x;b=2"}},
        {"cpu={cpu:int}",
         {"e", "unsigned long __probe_ip:L;int cpu:4",
          "\"(%lx) cpu=%d\", REC->__probe_ip, REC->cpu", "L:0xc0001000;4:3",
          "cpu=3;ip=start+0x0/0x80"}},
        {NULL,
         {"thermal_power_allocator", "__data_loc u32[] req_power:4;u32 n:4",
          "\"req_power={%s} total_req_power=%u\", "
          "__print_u32_array(__get_dynamic_array(req_power), REC->n), REC->n",
          "4:0x80010;4:2;4:600;4:300", "req_power0=600;req_power1=300;total_req_power=2",
          "thermal_governor"}},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_case(&cases[i].event, cases[i].layout);
}

/* Each record must give what the line that the kernel prints for it gives. */
static void tracers_and_system_calls_give_their_text(void **state)
{
    static const struct {
        field_case event;
        const char *line;
    } cases[] = {
        {{"function", "unsigned long ip:L;unsigned long parent_ip:L;unsigned long args[]:0", "\"\"",
          "L:0xc0001000;L:0xc0001080", "ip=start;parent_ip=tracing_mark_write"},
         "start <-tracing_mark_write"},
        {{"function", "unsigned long ip:L;unsigned long parent_ip:L;unsigned long args[]:0", "\"\"",
          "L:0xc0001000;L:0xc0001000;L:1;L:64", "ip=start;parent_ip=start;args=0x1, 0x40"},
         "start(0x1, 0x40) <-start"},
        {{"func_repeats",
          "unsigned long ip:L;unsigned long parent_ip:L;u16 count:2;u16 top_delta_ts:2;u32 "
          "bottom_delta_ts:4",
          "\"\"", "L:0xc0001000;L:0xc0001000;2:9;2:0;4:1",
          "ip=start;parent_ip=start;count=9;last_ts=0.000000"},
         "start <-start (repeats: 9, last_ts:     0.000000)"},
        {{"fgraph_retaddr_entry", "unsigned long func:L;int depth:4;unsigned long retaddr:L",
          "\"\"", "L:0xc0002000;4:1;L:0xc0001010", "func=pump [mod];caller=start+0x10/0x80;depth=1",
          "funcgraph_entry"},
         "funcgraph_entry:    |    pump [mod]() { /* <-start+0x10/0x80 */"},
        {{"funcgraph_exit",
          "unsigned long func:L;unsigned long retval:L;int depth:4;u64 calltime:8;u64 rettime:8",
          "\"\"", "L:0xc0001000;L:0xfffffff0;4:0;8:100;8:350",
          "func=start;ret=-16;depth=0;duration_ns=250"},
         "funcgraph_exit: 0.250 us |  } /* start ret=-16 */"},
        {{"funcgraph_exit",
          "unsigned long func:L;unsigned long retval:L;int depth:4;u64 calltime:8;u64 rettime:8",
          "\"\"", "L:0xc0001000;L:16;4:0;8:100;8:350",
          "func=start;ret=0x10;depth=0;duration_ns=250"},
         "funcgraph_exit: 0.250 us |  } /* start = 0x10 */"},
        {{"timerlat", "u32 seqnum:4;int context:4;u64 timer_latency:8", "\"\"", "4:7;4:1;8:850",
          "seqnum=7;context=thread;timer_latency=850"},
         "#7     context thread timer_latency       850 ns"},
        {{"osnoise",
          "u64 noise:8;u64 runtime:8;u64 max_sample:8;u32 hw_count:4;u32 nmi_count:4;u32 "
          "irq_count:4;u32 softirq_count:4;u32 thread_count:4",
          "\"\"", "8:190;8:1000000;8:9;4:1;4:2;4:3;4:4;4:5",
          "runtime=1000000;noise=190;max_sample=9;hw_count=1;nmi_count=2;irq_count=3;softirq_count="
          "4;thread_count=5"},
         "1000000        190  99.98100       9      1      2      3      4      5"},
        {{"hwlat",
          "u64 duration:8;u64 outer_duration:8;u64 nmi_total_ts:8;s64 tv_sec:8;long tv_nsec:L;u32 "
          "nmi_count:4;u32 seqnum:4;u32 count:4",
          "\"\"", "8:14;8:13;8:6;8:1500;L:20;4:2;4:1;4:3",
          "seqnum=1;duration=14;outer_duration=13;tv_sec=1500;tv_nsec=20;count=3;nmi_total_ts=6;"
          "nmi_count=2"},
         "#1     inner/outer(us):   14/13    ts:1500.000000020 count:3 nmi-total:6 nmi-count:2"},
        {{"context_switch",
          "u32 prev_pid:4;u32 next_pid:4;u32 next_cpu:4;u8 prev_prio:1;u8 prev_state:1;u8 "
          "next_prio:1;u8 next_state:1",
          "\"\"", "4:7;4:8;4:2;1:120;1:3;1:94;1:0",
          "prev_pid=7;prev_prio=120;prev_state=T;next_cpu=2;next_pid=8;next_prio=94;next_state=R"},
         "context_switch: 7:120:T  ==> 8:94:R [002]"},
        {{"sys_enter_chdir", "int __syscall_nr:4;__data_loc char[] __filename_val:4",
          "\"\\\"%s\\\"\", __get_str(__filename_val)", "4:80;4:0x60010;6'/data",
          "filename_val=/data"}},
        {{"sys_enter_write", "int __syscall_nr:4;u64 buf:8;__data_loc char[] __buf_val:4",
          "\"buf: 0x%08lx (%s)\", REC->buf, __print_dynamic_array(__buf_val, 1)",
          "4:1;8:0x55;4:0x30018;1:0x68;1:0;1:10", "buf=0x55;buf_val=68:00:0a"},
         "sys_write(buf: 0x55 (68:00:0a) \"h..\")"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const field_case *c = &cases[i].event;
        check_case(c, NULL);
        if (!cases[i].line)
            continue;
        tt_trace *text = load_text(event_line("1.0", 0, cases[i].line));
        assert_string_equal(fields_text(table_of(text, c->table ? c->table : c->event), 0),
                            c->cells);
        tt_trace_free(text);
    }
}

static void arguments_are_worked_out_as_in_c(void **state)
{
    static const char *const cases[][3] = {
        {"%d", "REC->a * (REC->a + 1)", "110"},
        {"%d", "REC->a - 2 - 3 + (REC->a - (2 - 3)) * 100", "1105"},
        {"%d", "1 + 2 * 3 << 1 | 1 ^ 3 & 2", "15"},
        {"%d", "-REC->a / 3 * 10 + -REC->a % 3", "-31"},
        {"%d", "(REC->u == -1) + 2 * (REC->u > 0) + 4 * ((int)REC->u < 0) + 8 * (-1 < 0u)", "7"},
        {"%d", "!REC->a || (REC->a >= 10 && REC->a <= 10 && ~REC->a != 0)", "1"},
        {"%lld", "(s8)REC->u + (REC)->u + 010 + 'a' + 1ULL", "104"},
        {"%d", "-REC->a >> 1", "-5"},
        {"%d", "(gfp_t)(( blk_opf_t)1 << 4) + (REC->a ?: 1) + REC->b[1]", "124"},
        {"%s", "REC->a < 5 ? \"low\" : REC->a < 20 ? \"mid\" \"dle\" : \"high\"", "middle"},
        {"%s", "__print_flags(REC->a | 64, \"|\", {2, \"B\"}, {6, \"BC\"}, {8, \"D\"}, {})",
         "B|D|0x40"},
        {"%s", "__print_symbolic(REC->a, {1, \"A\"}, {-1, ((void *)0)})", "0xa"},
        {"%s", "__print_hex(REC->b, 3)", "61 62 63"},
        {"%s", "__print_hex_str(REC->b, 2)", "6162"},
        {"%.*s", "2, REC->b", "ab"},
        {"%+05d", "REC->a", "+0010"},
        {"%#o/%.3X/%hhu", "REC->a, REC->a, REC->u", "012/00A/255"},
        {"%pUl", "REC->b", "64636261-6665-6867-696a-6b6c6d6e6f70"},
        {"%pI6c", "REC->b", "6162:6364:6566:6768:696a:6b6c:6d6e:6f70"},
        {"%*phC", "2, REC->b", "61:62"},
        {"%*pbl", "6, &REC->u", "0-5"},
        {"%llu", "(unsigned long long)(((ktime_t) { .tv64 = REC->a }).tv64)", "10"},
        {"%s", "__print_u8_array(REC->b, 2)", "{0x61,0x62}"},
        {"%s", "({ int x = REC->a, y; \"text\"; })", "10"},
        /* What cannot be worked out is null. */
        {"%d", "REC->a / (REC->a - 10)", NULL},
        {"%d", "REC->a << 40", NULL},
        {"%d", "REC->b[16]", NULL},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const field_case c = {
            "e", "int a:4;u32 u:4;u8 b[16]:16", formatted("\"v=%s\", %s", cases[i][0], cases[i][1]),
            "4:10;4:-1;16'abcdefghijklmnop", cases[i][2] ? formatted("v=%s", cases[i][2]) : ""};
        check_case(&c, "v={v}");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_events_get_the_kernels_fields),
        cmocka_unit_test(classes_get_what_the_kernel_would_print),
        cmocka_unit_test(odd_formats_lose_no_field),
        cmocka_unit_test(tracers_and_system_calls_give_their_text),
        cmocka_unit_test(arguments_are_worked_out_as_in_c),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
