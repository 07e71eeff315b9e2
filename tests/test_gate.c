/* Baselines, rules and the verdict. */
#include "support/board.h"
#include "support/script.h"

#include <stdlib.h>
#include <string.h>
#include <tracetab/gate.h>

/* t5 waits 100 µs and runs for 400 µs of every millisecond, 30 times over. */
static char *steady_trace(const char *more_steps)
{
    blob steps = {0};
    for (int ms = 0; ms < 30; ms++)
        append(&steps, "%d000000 0 wake 5; %d100000 0 run 0 5; %d500000 0 run 5 0;", ms, ms, ms);
    return scripted(
        formatted("0 1 run 9 0; 0 1 cpu_idle: state=0 cpu_id=1; %s 30000000 0 tick: n=1;"
                  "30000000 0 tracing_mark_write: rtapp_stats: slack=-5; %s",
                  steps.data, more_steps));
}

static int write_traces(void **state)
{
    (void)state;
    write_text("trace.txt", steady_trace(""));
    write_text("lost.txt", steady_trace("0 0 lost"));
    write_text("unreadable.txt", formatted("%sgarbage\n", steady_trace("")));
    write_file("cut.txt", steady_trace(""), strlen(steady_trace("")) - 1);
    write_text("narrow.txt",
               steady_trace("30000000 0 sched_switch: prev_comm=t0 prev_pid=0 prev_pr"));
    write_text("ticks.txt", "a-1 [000] 1000: tick: n=1\na-1 [000] 2000: tick: n=2\n");
    write_text("empty.txt", "# tracer: nop\n#\n");
    return 0;
}

typedef tt_status (*loader)(tt_gate *gate, const char *path, tt_error *err);

static tt_verdict *judge_file(loader load, const char *path, const char *tolerance, tt_trace *trace)
{
    tt_gate *gate = NULL;
    tt_verdict *verdict = NULL;
    tt_error err;
    assert_ok(tt_gate_new(&(tt_gate_options){.tolerance = tolerance}, &gate, &err), &err);
    assert_ok(load(gate, path, &err), &err);
    assert_ok(tt_gate_check(gate, trace, &verdict, &err), &err);
    tt_gate_free(gate);
    tt_trace_free(trace);
    return verdict;
}

typedef struct {
    const char *text;
    tt_outcome outcome; /* of the first finding */
    const char *tolerance;
} outcome_case;

static void check_outcomes(loader load, const outcome_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_text("input", cases[i].text);
        tt_verdict *verdict = judge_file(load, "input", cases[i].tolerance, load_path("trace.txt"));
        if (verdict->findings[0].outcome != cases[i].outcome)
            fail_msg("%s: outcome %d", cases[i].text, verdict->findings[0].outcome);
        assert_int_equal(verdict->result == TT_VERDICT_FAILED,
                         cases[i].outcome <= TT_FINDING_MISSING);
        tt_verdict_free(verdict);
    }
}

static void rules_hold_or_break(void **state)
{
    static const outcome_case cases[] = {
        {"sched_latency.p99 <= 100us", TT_FINDING_PASSED},
        {"sched_latency.p99 < 100us", TT_FINDING_FAILED},
        {"sched_latency.p99[t5]==0.1 ms # [exactly] < this\r\n", TT_FINDING_PASSED},
        {"\xef\xbb\xbf# old Mac\rsched_latency.p99 != 100000\r", TT_FINDING_FAILED},
        {"cpu.busy[0] > 39%", TT_FINDING_PASSED},
        {"cpu.busy[0] >= 41", TT_FINDING_FAILED},
        {"sched_latency.p99[io/net[3]] < 1s", TT_FINDING_MISSING},
        {"temperature.max < 80C", TT_FINDING_MISSING},
        {"event.count[oom_kill] == 0", TT_FINDING_PASSED},
        {"event.count[oom_kill] > 0", TT_FINDING_FAILED},
        {"event.count[sched:sched_switch] == 0", TT_FINDING_FAILED},
        {"event.count[ tick: ] == 0", TT_FINDING_FAILED},
        {"event.count[rtapp_stats] == 1", TT_FINDING_PASSED},
        {"event.count[rtapp_*] == 0", TT_FINDING_FAILED},
        {"sched_latency.max[t?] < 1ms", TT_FINDING_PASSED},
        {"sched_latency.max[*] < 1us", TT_FINDING_FAILED},
        {"sched_latency.max[x*] < 1s", TT_FINDING_MISSING},
        {"sched_latency.max[t[5]*] < 1s", TT_FINDING_MISSING},
        {"preemption.max[t5] == 0", TT_FINDING_PASSED},
        {"cpu.busy[1,0] == 20%", TT_FINDING_PASSED},
        {"cpu.busy[0-3] == 10%", TT_FINDING_PASSED}, /* with no header, more CPUs may have slept */
        {"cpu.busy[4-7] < 100%", TT_FINDING_MISSING},
    };
    (void)state;
    check_outcomes(tt_gate_load_rules, cases, sizeof cases / sizeof *cases);
}

#if TT_WITH_SQL
static void rules_take_metrics_in_sql(void **state)
{
    static const outcome_case cases[] = {
        {"metric ran ns = select sum(dur_ns) from sched_slice where tid = 5\nran == 12ms",
         TT_FINDING_PASSED},
        {"metric ran ms = select name, sum(dur_ns) / 1e6 # by task\n  from sched_slice\n"
         "  where name != '#' group by 1\nran[t5] == 12ms",
         TT_FINDING_PASSED},
        {"  metric tiny = select 0.0004\n  tiny > 0.0003", TT_FINDING_PASSED},
        {"metric n = select name, count(*) from sched_slice group by 1\nn[*] < 2",
         TT_FINDING_FAILED},
        {"metric n = select name, count(*) from sched_slice group by 1\nn[x] < 2",
         TT_FINDING_MISSING},
        {"metric n = select name, count(*) from sched_slice group by 1\nn < 2", TT_FINDING_MISSING},
        {"metric n = select name, count(*) from sched_slice where cpu > 5 group by 1\nn[*] == 0",
         TT_FINDING_PASSED},
        {"metric big = select sum(dur_ns) from sched_slice where cpu > 5\nbig < 1",
         TT_FINDING_PASSED},
        {"metric big = select max(dur_ns) from sched_slice where cpu > 5\nbig < 1",
         TT_FINDING_MISSING},
    };
    static const struct {
        const char *rules;
        int status;
        const char *printed;
    } runs[] = {
        {"metric late = select count(*) from rtapp_stats where slack < 0\nlate == 0", 1,
         "late == 0"},
        {"\nmetric n = select nothing\nn < 1", 2, "the metric n (line 2): "},
        {"metric n = select 'a'\nn < 1", 2, "must hold numbers"},
        {"metric n = select dur_ns from sched_slice\nn < 1", 2, "one value, or rows"},
        {"metric n = select name, dur_ns from sched_slice\nn[*] < 1", 2, "twice; group by it"},
    };
    (void)state;
    check_outcomes(tt_gate_load_rules, cases, sizeof cases / sizeof *cases);
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        write_text("input", runs[i].rules);
        const command_result result = run("tracetab check trace.txt --rules input 2>&1");
        assert_contains(result.out, runs[i].printed);
        assert_int_equal(result.status, runs[i].status);
    }
}

static void a_baseline_holds_a_user_s_metrics(void **state)
{
    (void)state;
    write_text("own", "metric score lower = select 100\n");
    write_text("less", "metric score lower = select 80\n");
    write_text("timed", "metric score ms = select 100\n");
    assert_contains(run("tracetab metrics trace.txt --rules own | tee own.csv").out,
                    "\nscore,,100,,\n");
    assert_int_equal(run("tracetab check trace.txt --baseline own.csv --rules own").status, 0);
    assert_int_equal(run("tracetab check trace.txt --baseline own.csv --rules less").status, 1);
    assert_contains(run("tracetab check trace.txt --baseline own.csv").err,
                    "which no rules define");

    tt_gate *gate = NULL;
    tt_error err;
    assert_ok(tt_gate_new(NULL, &gate, &err), &err);
    assert_ok(tt_gate_load_baseline(gate, "own.csv", &err), &err);
    assert_int_equal(tt_gate_load_rules(gate, "timed", &err), TT_ERR_FORMAT);
    assert_contains(err.message, "two different units");
    tt_gate_free(gate);
}
#endif

static void baselines_allow_their_tolerance(void **state)
{
    static const outcome_case cases[] = {
        {"sched_latency.p50,,91000,ns", TT_FINDING_PASSED},
        {"sched_latency.p50,,90000,ns", TT_FINDING_FAILED},
        {"sched_latency.p50, , 90000, ns", TT_FINDING_FAILED},
        {"sched_latency.p50,,200,us", TT_FINDING_IMPROVED},
        {"sched_latency.p50,,80,us", TT_FINDING_PASSED, "25%"},
        {"sched_latency.p50,,99,us", TT_FINDING_FAILED, "0"},
        {"sched_latency.p50,,99,us,1%", TT_FINDING_FAILED},
        {"sched_latency.p50,,99,us,1%", TT_FINDING_PASSED, "5%"},
        {"sched_latency.p50,,50,us,100%", TT_FINDING_PASSED, "5%"},
        {"sched_latency.p50,,50,us,50", TT_FINDING_PASSED},
        {"sched_latency.p50,,50,us,0.049ms", TT_FINDING_FAILED},
        {"sched_latency.p50,,1,us,any", TT_FINDING_UNJUDGED},
        {"sched_latency.count,,1,count", TT_FINDING_UNJUDGED},
        {"cpu.idle3,1,5,%", TT_FINDING_FAILED},
        {"cpu.idle,1,50,%", TT_FINDING_IMPROVED},
        {"sched_latency.p50,gone,1,us", TT_FINDING_GONE},
        {"slice.p50,draw,1,us", TT_FINDING_MISSING},
        {"cpu.busy,7,50,%", TT_FINDING_MISSING},
        {"cpu.busy,0-1,10,%", TT_FINDING_FAILED},
        {"cpu.busy,0-1,19.6,%,0.5 points", TT_FINDING_PASSED},
        {"event.count,oom_kill,3,count", TT_FINDING_PASSED},
        {"task.switches,t5,20,count", TT_FINDING_FAILED},
        {"task.switches,t5,20,count\ntrace.duration,,20,ms", TT_FINDING_PASSED},
        {"task.switches,t5,30,count\ntrace.duration,,60,ms", TT_FINDING_PASSED},
        {"sched_latency.p50,t5,50,us\ntrace.duration,,10,ms", TT_FINDING_FAILED},
    };
    (void)state;
    check_outcomes(tt_gate_load_baseline, cases, sizeof cases / sizeof *cases);
}

static void a_baseline_reads_the_same_however_it_is_saved(void **state)
{
    static const char *const spellings[] = {
        "metric,key,value,unit\nsched_latency.p50,t5,80500,ns\n",
        "sched_latency.p50,t5,80500",
        "\xef\xbb\xbfmetric;key;value;unit\r\n;;;\r\nsched_latency.p50;t5;80,5;us\r\n\r\n",
        "sep=;\r\n\"metric\";\"key\";\"value\"\r\n\"sched_latency.p50\";\"t5\";\"8,05E+04\"\r\n",
        "Value\tRemark\tKey\tMetric\r80500\tit's \xe9t\xe9\tt5\tsched_latency.p50\r",
        "# a \"remark\nmetric, key, value, unit,,\nsched_latency.p50, t5, 80500.0, ns,,\n",
        "metric\tkey\tvalue\tunit\nsched_latency.p50\tt5\t80,500\tns\n",
        "metric;key;value;unit\nsched_latency.p50;t5;80.500;ns\n",
        "metric,key,value,unit\nsched_latency.p50,t5,\"80,500\",ns\n",
        "metric;key;value;unit\nsched_latency.p50;t5;80,500;us\n",
        "metric,key,value\nsched_latency.p50,'t5,80.5 us\nmetric,key,value\n",
    };
    (void)state;
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        write_text("input", spellings[i]);
        tt_verdict *verdict =
            judge_file(tt_gate_load_baseline, "input", NULL, load_path("trace.txt"));
        assert_int_equal(verdict->finding_count, 1);
        assert_string_equal(verdict->findings->label, "sched_latency.p50[t5]");
        assert_true(verdict->findings->expected == 80500 && verdict->findings->limit == 88550);
        tt_verdict_free(verdict);
    }
}

static void mistakes_get_their_line_and_cause(void **state)
{
    static const struct {
        loader load;
        const char *text;
        const char *message;
    } cases[] = {
        {tt_gate_load_rules, "\n# x\nsched_latncy.max < 1s",
         "input:3: no metric \"sched_latncy.max\"; did you mean \"sched_latency.max\""},
        {tt_gate_load_rules, "cpu.busy[0 < 1", "input:1: the key has no closing ]"},
        {tt_gate_load_rules, "cpu.busy[big] < 1", "a list such as 4-7, not \"big\""},
        {tt_gate_load_rules, "task.new < 1ms", "only in a baseline"},
        {tt_gate_load_rules, "metric a.b = select 1", "letters, digits and _"},
        {tt_gate_load_rules, "metric a parsecs = select 1", "[UNIT] [lower]"},
        {tt_gate_load_rules, "metric a", "expected = and a query"},
        {tt_gate_load_rules, "metric a = select\n 1\nmetric a = select 2",
         "input:3: a is defined already"},
        {tt_gate_load_baseline, "cpu.busy,07-Apr,1", "may have made a date of it"},
        {tt_gate_load_baseline, "sched_latency.mean,,77287,ns,0.31",
         "saved as a number; write 31%"},
        {tt_gate_load_baseline, "sched_latency.mean,,77287,ns,2", "write 200%"},
        {tt_gate_load_baseline, "cpu.busy;;12;%;0,31", "write 31%"},
        {tt_gate_load_baseline, "irq.time\t\t77,287\tus", "thousands or decimals"},
        {tt_gate_load_rules, "trace.duration[a] < 1", "takes no key"},
        {tt_gate_load_rules, "cpu.busy = 1", "expected <, <="},
        {tt_gate_load_rules, "cpu.busy <", "expected a value"},
        {tt_gate_load_rules, "cpu.busy < 5ms", "the unit \"ms\" does not fit a share"},
        {tt_gate_load_rules, "irq.time < 1,000us", "no thousands separator"},
        {tt_gate_load_rules, "irq.time < 1e999", "too large"},
        {tt_gate_load_rules, "< 1", "starts with a metric"},
        {tt_gate_load_rules, "# none\n", "nothing to check"},
        {tt_gate_load_baseline, "metric,key,value\r\n\r\ncpu.bussy,,1",
         "input:3: no metric \"cpu.bussy\"; did you mean \"cpu.busy\""},
        {tt_gate_load_baseline, "metric,key,amount\n",
         "input:1: the header has no column \"value\""},
        {tt_gate_load_baseline, "task.switches,\"a\nb\",1\ncpu.busy,,", "input:3: cpu.busy has no"},
        {tt_gate_load_baseline, "cpu.busy,,nan", "\"nan\" is not a number"},
        {tt_gate_load_baseline, "irq.time;;1.234.56", "no thousands separator"},
        {tt_gate_load_baseline, "metric,key,value\ncpu.busy,,10,5", "more cells"},
        {tt_gate_load_baseline, "cpu.busy,,1,%,-5%", "the tolerance \"-5%\""},
        {tt_gate_load_baseline, "cpu.busy,,1\ncpu.busy,,2", "input:2: line 1 has this metric"},
        {tt_gate_load_baseline, "cpu.busy,,1\ntask.switches,\"a,1\n\n", "input:2: a quotation"},
        {tt_gate_load_baseline, "metric,key,value\n", "nothing to check"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_text("input", cases[i].text);
        tt_gate *gate = NULL;
        tt_error err;
        assert_ok(tt_gate_new(NULL, &gate, &err), &err);
        assert_int_equal(cases[i].load(gate, "input", &err), TT_ERR_FORMAT);
        assert_contains(err.message, cases[i].message);
        tt_gate_free(gate);
    }
}

static void the_stored_samples_still_open(void **state)
{
    static const struct {
        loader load;
        const char *path;
        size_t findings;
    } samples[] = {
        {tt_gate_load_baseline, "testdata/written/gate/baseline.csv", 25},
        {tt_gate_load_baseline, "testdata/written/gate/baseline-spreadsheet.csv", 2},
        {tt_gate_load_rules, "testdata/written/gate/rules.txt", 12},
#if TT_WITH_SQL
        {tt_gate_load_rules, "testdata/written/gate/rules-2.txt", 7},
#endif
    };
    (void)state;
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        tt_verdict *verdict = judge_file(samples[i].load, samples[i].path, NULL,
                                         load_board(1, 2000, FAULT_NONE, NULL));
        assert_int_equal(verdict->finding_count, samples[i].findings);
        /* The simulation runs CPU 4 below the baseline's 1.8 GHz, which counts as throttling. */
        const tt_finding *worst = verdict->findings;
        worst += strcmp(worst->label, "cpu.frequency[4]") == 0;
        if (verdict->trouble || worst->outcome <= TT_FINDING_MISSING)
            fail_msg("%s is %g", worst->label, worst->metric.value);
        tt_verdict_free(verdict);
    }
}

static void the_command_never_passes_by_accident(void **state)
{
    static const struct {
        const char *arguments;
        int status;
        const char *printed;
        const char *junit;
    } cases[] = {
        {"trace.txt --baseline own.csv", 0, "PASSED", "failures=\"0\" errors=\"0\""},
        {"trace.txt --baseline slow.csv", 1, "sched_latency.max      25 us     100 us    +300%",
         "<failure message=\"measured 100 us, baseline 25 us, limit 27.5 us, worst at 0.000000\""},
        {"trace.txt --rules oom", 0, "no such event, which counts 0", "counts 0"},
        {"trace.txt --rules odd", 1, "not in the trace for the task", "[&lt;a&amp;&quot;\\x1b]"},
        {"lost.txt --rules oom", 2,
         "lost 9 events; capture it again with a larger buffer; --allow-lost",
         "<error message=\"the trace lost"},
        {"lost.txt --rules oom --allow-lost", 0, "PASSED", "errors=\"0\""},
        {"unreadable.txt --rules oom", 2, "1 unreadable line", "errors=\"1\""},
        {"cut.txt --rules oom", 2, "copy it again; --allow-lost", "errors=\"1\""},
        {"printk.txt --rules pump", 1, "Broken rules", "<failure"},
        {"narrow.txt --rules oom", 2, "cannot be trusted", "errors=\"1\""},
        {"ticks.txt --rules oom --allow-lost", 2, "--clock-hz", "errors=\"1\""},
        {"ticks.txt --rules oom --clock-hz 1e9", 0, "PASSED", "errors=\"0\""},
        {"empty.txt --rules oom", 2, "has no events", "errors=\"1\""},
        {"empty.txt --baseline own.csv", 1, "enable sched_switch and sched_wakeup", "<failure"},
        {"trace.txt --rules oom --window 9:", 2, "outside the trace", "errors=\"1\""},
        {"trace.txt --baseline gone.csv", 2, "nothing to check", "<skipped"},
        {"trace.txt", 2, "give --baseline", "errors=\"1\""},
        {"absent.txt --rules oom", 2, "absent.txt", "could not be loaded"},
        {"trace.txt --rules absent", 2, "absent", "errors=\"1\""},
        {"trace.txt --baseline own.csv --tolerance 0.1", 2, "such as 10%", "errors=\"1\""},
    };
    (void)state;
    assert_int_equal(run("tracetab metrics trace.txt > own.csv").status, 0);
    write_text("slow.csv", "sched_latency.p50,,50,us\nsched_latency.max,,25,us\n");
    write_text("gone.csv", "sched_latency.p50,gone,50,us\n");
    write_text("printk.txt", event_line("1.0", 0, "pump_tick: pump: id=1"));
    write_text("pump", "event.count[pump] == 0\n");
    write_text("oom", "event.count[oom_kill] == 0\n");
    write_text("odd", "sched_latency.p50[<a&\"\x1b] < 1s\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const command_result result = run("tracetab check %s --junit out.xml", cases[i].arguments);
        if (result.status != cases[i].status)
            fail_msg("%s: %d\n%s%s", cases[i].arguments, result.status, result.out, result.err);
        assert_contains(formatted("%s%s", result.out, result.err), cases[i].printed);
        assert_contains(read_file("out.xml").data, cases[i].junit);
    }
}

static void awkward_names_find_themselves_in_a_baseline(void **state)
{
    static const char trace[] = "testdata/captured/comm-control-chars.txt";
    (void)state;
    for (int verbatim = 0; verbatim < 2; verbatim++) {
        run("tracetab metrics %s %s > own.csv", trace, verbatim ? "--verbatim" : "");
        tt_verdict *verdict = judge_file(tt_gate_load_baseline, "own.csv", NULL, load_path(trace));
        assert_true(verdict->finding_count > 50);
        for (size_t i = 0; i < verdict->finding_count; i++)
            assert_true(verdict->findings[i].metric.value == verdict->findings[i].expected);
        tt_verdict_free(verdict);
    }
}

static void the_worst_comes_first(void **state)
{
    (void)state;
    write_text("input", "cpu.busy,,40\nsched_latency.p50,,50000\nsched_latency.max,,25000\n");
    tt_verdict *verdict = judge_file(tt_gate_load_baseline, "input", NULL, load_path("trace.txt"));
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(verdict->findings[i].line, 3 - i);
    tt_verdict_free(verdict);
}

static void a_task_that_has_become_rare_is_not_judged(void **state)
{
    (void)state;
    write_text("input", "sched_latency.count,t5,500\nsched_latency.p50,t5,1\n");
    tt_verdict *verdict = judge_file(tt_gate_load_baseline, "input", NULL,
                                     load_script("1 0 wake 5; 900 0 run 0 5", NULL));
    assert_string_equal(verdict->findings[1].remark, "too few samples in this trace");
    tt_verdict_free(verdict);
}

static void a_whole_baseline_of_0_1_0_opens(void **state)
{
    (void)state;
    const char *path = "testdata/written/gate/baseline-0.1.0.csv";
    tt_verdict *verdict = judge_file(tt_gate_load_baseline, path, NULL,
                                     load_path("testdata/captured/board/good-1b.txt.xz"));
    assert_int_equal(verdict->finding_count + 1, strtoul(run("wc -l < %s", path).out, NULL, 10));
    for (size_t i = 0; i < verdict->finding_count; i++)
        assert_int_not_equal(verdict->findings[i].outcome, TT_FINDING_MISSING);
    tt_verdict_free(verdict);
}

/* Each of these tasks runs for 100 µs of every millisecond on CPU 1. */
static void write_with_tasks(const char *path, int first, int last)
{
    blob steps = {0};
    for (int ms = 0; ms < 80; ms++)
        for (int task = first; task <= last; task++)
            append(&steps, "%d%d00000 1 run 0 %d; %d%d99000 1 run %d 0;", ms, task, task, ms, task,
                   task);
    write_text(path, scripted(formatted("0 0 tick: n=1; %s 80000000 0 tick: n=2", steps.data)));
}

static void a_task_is_new_unless_its_rows_were_deleted(void **state)
{
    static const struct {
        const char *filter;
        const char *trace;
        int status;
    } cases[] = {
        {"grep -v none", "three.txt", 0},    {"grep -v none", "four.txt", 1},
        {"grep -v ,t2,", "three.txt", 0},    {"grep -v ,t2,", "four.txt", 1},
        {"grep -v ,t[12],", "three.txt", 0}, {"grep -v -e ,t2, -e task.names", "three.txt", 0},
    };
    (void)state;
    write_with_tasks("three.txt", 1, 3);
    write_with_tasks("four.txt", 1, 4);
    run("tracetab metrics three.txt | grep -e run_time,t -e task.n -e durat > tasks.csv");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const command_result result =
            run("%s tasks.csv > part.csv; tracetab check %s --baseline part.csv", cases[i].filter,
                cases[i].trace);
        if (result.status != cases[i].status)
            fail_msg("%s on %s: %s%s", cases[i].filter, cases[i].trace, result.out, result.err);
        assert_int_equal(strstr(result.out, "task.new[t4]") != NULL, cases[i].status);
    }
}

/* t6 holds the CPU but for t5's turns, and after so many of those it gives t5 no more. */
static void write_starved(const char *path, int turns)
{
    blob steps = {0};
    for (int ms = 0; ms < turns; ms++)
        append(&steps, "%d000000 0 wake 5; %d010000 0 run 6 5; %d500000 0 run 5 6;", ms, ms, ms);
    write_text(path, scripted(formatted("%s %d000000 0 wake 5; 100000000 0 tick: n=1", steps.data,
                                        turns)));
}

static void starvation_leads_and_is_no_improvement(void **state)
{
    (void)state;
    write_starved("fed.txt", 100);
    write_starved("starved.txt", 10);
    run("tracetab metrics fed.txt | grep -v run_time > fed.csv");
    tt_verdict *verdict =
        judge_file(tt_gate_load_baseline, "fed.csv", NULL, load_path("starved.txt"));
    assert_int_equal(verdict->cause_count, 1);
    assert_string_equal(verdict->causes->finding->label, "task.contention[t5]");
    assert_int_equal(verdict->causes->finding->metric.worst_at_ns, 10000000);
    assert_string_equal(verdict->causes->in_the_way, "t6");
    assert_true(verdict->causes->related >= 2);
    for (size_t i = 0; i < verdict->finding_count; i++)
        assert_int_not_equal(verdict->findings[i].outcome, TT_FINDING_IMPROVED);
    tt_verdict_free(verdict);
}

static void frequency_fails_both_ways(void **state)
{
    static const char *const rows[] = {"cpu.frequency,0,800,MHz", "cpu.frequency,0,2,GHz"};
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        write_text("input", rows[i]);
        tt_verdict *verdict = judge_file(
            tt_gate_load_baseline, "input", NULL,
            load_script("0 0 cpu_frequency: state=1000000 cpu_id=0; 9 0 tick: n=1", NULL));
        assert_int_equal(verdict->findings->outcome, TT_FINDING_FAILED);
        assert_true(verdict->findings->limit == (i ? 1800000 : 880000));
        tt_verdict_free(verdict);
    }
}

static tt_status check_everything(const tt_options *options, void *user)
{
    (void)user;
    tt_gate *gate = NULL;
    tt_trace *trace = NULL;
    tt_verdict *verdict = NULL;
    tt_status status =
        tt_gate_new(&(tt_gate_options){.allocator = options->allocator}, &gate, NULL);
    if (status == TT_OK)
        status = tt_gate_load_baseline(gate, "testdata/written/gate/baseline.csv", NULL);
    if (status == TT_OK)
        status = tt_gate_load_rules(gate, "testdata/written/gate/rules.txt", NULL);
    if (status == TT_OK)
        status = tt_load("lost.txt", options, &trace, NULL);
    if (status == TT_OK)
        status = tt_gate_check(gate, trace, &verdict, NULL);
    if (status == TT_OK)
        status = tt_gate_write_junit(gate, verdict, "suite", "out.xml", NULL);
    tt_verdict_free(verdict);
    tt_trace_free(trace);
    tt_gate_free(gate);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(check_everything, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_hold_or_break),
#if TT_WITH_SQL
        cmocka_unit_test(rules_take_metrics_in_sql),
        cmocka_unit_test(a_baseline_holds_a_user_s_metrics),
#endif
        cmocka_unit_test(baselines_allow_their_tolerance),
        cmocka_unit_test(a_baseline_reads_the_same_however_it_is_saved),
        cmocka_unit_test(mistakes_get_their_line_and_cause),
        cmocka_unit_test(the_stored_samples_still_open),
        cmocka_unit_test(the_command_never_passes_by_accident),
        cmocka_unit_test(awkward_names_find_themselves_in_a_baseline),
        cmocka_unit_test(the_worst_comes_first),
        cmocka_unit_test(a_task_that_has_become_rare_is_not_judged),
        cmocka_unit_test(a_whole_baseline_of_0_1_0_opens),
        cmocka_unit_test(a_task_is_new_unless_its_rows_were_deleted),
        cmocka_unit_test(starvation_leads_and_is_no_improvement),
        cmocka_unit_test(frequency_fails_both_ways),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, write_traces, NULL);
}
