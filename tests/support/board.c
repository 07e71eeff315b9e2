#include "support/board.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Times are in microseconds, and all arithmetic is in integers so that it repeats anywhere. */
enum {
    CPUS = 8,
    CLUSTER_SIZE = 4,
    STEPS = 5,
    GOVERNOR_PERIOD = 20000,
    THERMAL_PERIOD = 100000,
    BOOT_SECONDS = 1200,
};

static const int64_t kilohertz[2][STEPS] = {{533000, 999000, 1402000, 1709000, 1844000},
                                            {903000, 1421000, 1805000, 2112000, 2362000}};

typedef struct {
    const char *name;
    int tid;
    int prio;
    unsigned cluster;
    int64_t period;
    int64_t work; /* at 1 GHz */
    bool periodic;
    const char *slice;
} task_spec;

static const task_spec workload[] = {
    {"audio", 2101, 97, 0, 4000, 250, true},
    {"RenderThread", 2110, 110, 1, 16667, 5000, true, "DrawFrame"},
    {"ui", 2100, 110, 1, 16667, 2500, true},
    {"surfaceflinger", 410, 98, 0, 16667, 900, true},
    {"sensors", 620, 120, 0, 10000, 150},
    {"logd", 300, 130, 0, 25000, 300},
    {"rcu_preempt", 8, 120, 0, 12000, 20},
    {"kworker/u16:1", 91, 120, 0, 30000, 200},
    {"healthd", 520, 120, 0, 700000, 800},
};

enum {
    AUDIO = 0,
    RENDER = 1,
    TASKS = sizeof workload / sizeof *workload
};

typedef struct {
    char name[16];
    int tid;
    int prio;
} task;

typedef struct {
    task last; /* what ran last; its switch out is printed once the successor is known */
    int64_t free_at;
} cpu_state;

typedef struct {
    int64_t time;
    long offset;
    size_t len;
} printed_line;

typedef struct {
    uint64_t seed;
    board_fault fault;
    int64_t pace; /* percent: some boots are slower than others throughout */
    cpu_state cpus[CPUS];
    unsigned step[2];
    int64_t load[2];
    int64_t temperature;
    bool stalled;
    FILE *text;
    printed_line *lines;
    size_t line_count;
} board;

static int64_t between(board *b, int64_t low, int64_t high)
{
    return low + (int64_t)random_below(&b->seed, (uint64_t)(high - low + 1));
}

/* About typical, with a long tail to the right. */
static int64_t noisy(board *b, int64_t typical)
{
    int64_t percent = between(b, 70, 120);
    while (between(b, 0, 5) == 0)
        percent = percent * 4 / 3;
    return typical * percent * b->pace / 10000 + 1;
}

static task idle_task(unsigned cpu)
{
    task idle = {.prio = 120};
    (void)snprintf(idle.name, sizeof idle.name, "swapper/%u", cpu % CPUS);
    return idle;
}

__attribute__((format(printf, 5, 6))) static void emit(board *b, int64_t time, unsigned cpu,
                                                       const task *current, const char *format, ...)
{
    if ((b->line_count & (b->line_count + 1)) == 0) {
        b->lines = realloc(b->lines, (2 * b->line_count + 2) * sizeof *b->lines);
        assert_non_null(b->lines);
    }
    const long offset = ftell(b->text);
    (void)fprintf(b->text, "%16s-%-5d [%03u] %5" PRId64 ".%06" PRId64 ": ",
                  current->tid ? current->name : "<idle>", current->tid, cpu,
                  BOOT_SECONDS + time / 1000000, time % 1000000);
    va_list args;
    va_start(args, format);
    (void)vfprintf(b->text, format, args);
    va_end(args);
    (void)fputc('\n', b->text);
    b->lines[b->line_count++] = (printed_line){time, offset, (size_t)(ftell(b->text) - offset)};
}

static void emit_switch(board *b, int64_t time, unsigned cpu, const task *prev, const task *next)
{
    emit(b, time, cpu, prev,
         "sched_switch: prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s ==> next_comm=%s "
         "next_pid=%d next_prio=%d",
         prev->name, prev->tid, prev->prio, prev->tid ? "S" : "R", next->name, next->tid,
         next->prio);
}

static void emit_wakeup(board *b, int64_t time, unsigned cpu, const task *current,
                        const task *woken)
{
    emit(b, time, cpu, current, "sched_wakeup: comm=%s pid=%d prio=%d target_cpu=%03u", woken->name,
         woken->tid, woken->prio, cpu);
}

/* The CPU sleeps from its last task until now, when a timer wakes another. Returns the wakeup. */
static int64_t sleep_until(board *b, unsigned cpu, int64_t now, const task *woken)
{
    const cpu_state *state = &b->cpus[cpu];
    const task idle = idle_task(cpu);
    const int64_t rest = now - state->free_at;
    const int depth = rest < 500 ? 0 : rest < 3000 ? 1 : 2;
    if (state->last.tid)
        emit_switch(b, state->free_at, cpu, &state->last, &idle);
    emit(b, state->free_at + 2, cpu, &idle, "cpu_idle: state=%d cpu_id=%u", depth, cpu);
    emit(b, now, cpu, &idle, "cpu_idle: state=4294967295 cpu_id=%u", cpu);
    emit(b, now + 1, cpu, &idle, "irq_handler_entry: irq=3 name=arch_timer");
    now += 1 + noisy(b, 15);
    emit_wakeup(b, now, cpu, &idle, woken);
    emit(b, now + 1, cpu, &idle, "irq_handler_exit: irq=3 ret=handled");
    if (between(b, 0, 3) == 0) {
        emit(b, now + 2, cpu, &idle, "softirq_entry: vec=1 [action=TIMER]");
        emit(b, now + between(b, 5, 15), cpu, &idle, "softirq_exit: vec=1 [action=TIMER]");
    }
    return now;
}

static int64_t wakeup_delay(board *b, const task *woken, int64_t now)
{
    const bool audio = woken->tid == workload[AUDIO].tid;
    int64_t delay = 16 + noisy(b, 60);
    if (between(b, 0, 1999) == 0)
        delay += between(b, 1000, 8000);
    if (b->fault == FAULT_STALL && audio && now > 300000 && !b->stalled) {
        b->stalled = true;
        delay = 200000;
    }
    return delay;
}

/* Runs a task on its home CPU, or on a neighbour if that is busy. Returns when it ends. */
static int64_t activate(board *b, const task *woken, unsigned *home, int64_t now, int64_t work,
                        const char *slice)
{
    const unsigned cluster = *home / CLUSTER_SIZE;
    for (int tries = 0; tries < 2 && b->cpus[*home].free_at + 3 > now; tries++)
        *home = cluster * CLUSTER_SIZE + (unsigned)between(b, 0, CLUSTER_SIZE - 1);
    const unsigned cpu = *home;
    cpu_state *state = &b->cpus[cpu];
    int64_t start = state->free_at + 3;
    if (start > now) {
        emit_wakeup(b, now, cpu, &state->last, woken);
    } else {
        start = sleep_until(b, cpu, now, woken);
        start += wakeup_delay(b, woken, now);
        state->last = idle_task(cpu);
    }
    emit_switch(b, start, cpu, &state->last, woken);

    const int64_t end = start + 3 + work * 1000000 / kilohertz[cluster][b->step[cluster]];
    if (slice) {
        emit(b, start + 1, cpu, woken, "print: 0xffffff800819fac8s: B|2100|%s", slice);
        emit(b, end - 1, cpu, woken, "print: 0xffffff800819fac8s: E|2100");
    }
    b->load[cluster] += work;
    *state = (cpu_state){*woken, end};
    return end;
}

static void govern(board *b, int64_t now)
{
    static const task governor = {"sugov:0", 250, 49};
    for (unsigned cluster = 0; cluster < 2; cluster++) {
        const int64_t wanted =
            b->load[cluster] / (cluster ? 5000 : 2500) + (b->fault == FAULT_HIGH_FREQUENCY ? 2 : 0);
        const unsigned step = wanted < STEPS ? (unsigned)wanted : STEPS - 1;
        const unsigned first = cluster * CLUSTER_SIZE;
        for (unsigned cpu = first; step != b->step[cluster] && cpu < first + CLUSTER_SIZE; cpu++)
            emit(b, now, first, &governor, "cpu_frequency: state=%" PRId64 " cpu_id=%u",
                 kilohertz[cluster][step], cpu);
        b->step[cluster] = step;
        b->load[cluster] = 0;
    }
    if (now % THERMAL_PERIOD)
        return;
    static const task sensor = {"kworker/0:1", 45, 120};
    const int64_t before = b->temperature;
    b->temperature += between(b, -250, 350);
    emit(b, now, 0, &sensor,
         "thermal_temperature: thermal_zone=cls0 id=0 temp_prev=%" PRId64 " temp=%" PRId64, before,
         b->temperature);
}

/* Something short-lived, as a shell starts, busy for a few milliseconds. */
static void spawn(board *b, int64_t now)
{
    static const char *const names[] = {"sh", "getprop", "dumpsys", "sleep", "cat", "installd"};
    task child = {.tid = (int)(3000 + now / 100), .prio = 120};
    (void)snprintf(child.name, sizeof child.name, "%s", names[between(b, 0, 5)]);
    unsigned home = (unsigned)between(b, 0, CPUS - 1);
    for (int64_t rounds = between(b, 1, 12); rounds; rounds--) {
        now = activate(b, &child, &home, now, noisy(b, 300), NULL);
        now += between(b, 10, 200);
    }
}

static void run_workload(board *b, int64_t duration)
{
    int64_t due[TASKS];
    int64_t work[TASKS];
    unsigned home[TASKS];
    for (size_t i = 0; i < TASKS; i++) {
        due[i] = between(b, 100, workload[i].period);
        work[i] = workload[i].work * between(b, 97, 103) / 100;
        home[i] = workload[i].cluster * CLUSTER_SIZE + (unsigned)between(b, 0, CLUSTER_SIZE - 1);
    }
    for (int64_t governed = GOVERNOR_PERIOD; governed < duration;) {
        size_t next = 0;
        for (size_t i = 1; i < TASKS; i++)
            next = due[i] < due[next] ? i : next;
        if (governed <= due[next]) {
            govern(b, governed);
            if (between(b, 0, 24) == 0)
                spawn(b, governed);
            governed += GOVERNOR_PERIOD;
            continue;
        }
        const task_spec *spec = &workload[next];
        task woken = {.tid = spec->tid, .prio = spec->prio};
        (void)snprintf(woken.name, sizeof woken.name, "%s", spec->name);
        const int64_t end =
            activate(b, &woken, &home[next], due[next], noisy(b, work[next]), spec->slice);
        while (due[next] <= end + 3)
            due[next] += spec->periodic ? spec->period : between(b, 1, 2 * spec->period);
    }
}

/* devlib logs each CPU's frequency as the capture starts, since the kernel only logs changes. */
static void start_capture(board *b)
{
    static const task shell = {"shutils", 2900, 120};
    for (unsigned cpu = 0; cpu < CPUS; cpu++) {
        const task idle = idle_task(cpu);
        emit(b, 0, 0, &shell,
             "print: 0xffffff800819fac8s: cpu_frequency_devlib:        state=%" PRId64 " cpu_id=%u",
             kilohertz[cpu / CLUSTER_SIZE][0], cpu);
        emit_switch(b, 1, cpu, &shell, &idle);
        b->cpus[cpu] = (cpu_state){idle, 1};
    }
}

static int by_time(const void *left, const void *right)
{
    const printed_line *a = left;
    const printed_line *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Sorts the lines by time, which is not the order that they were worked out in. */
static blob in_time_order(board *b, const char *text)
{
    blob capture = {0};
    FILE *out = open_memstream(&capture.data, &capture.len);
    assert_non_null(out);
    (void)fputs("cpus=8\n", out);
    qsort(b->lines, b->line_count, sizeof *b->lines, by_time);
    for (size_t i = 0; i < b->line_count; i++)
        (void)fwrite(text + b->lines[i].offset, 1, b->lines[i].len, out);
    assert_int_equal(fclose(out), 0);
    return capture;
}

blob capture_board(uint64_t seed, unsigned milliseconds, board_fault fault)
{
    blob unsorted = {0};
    board b = {seed, fault, .text = open_memstream(&unsorted.data, &unsorted.len)};
    assert_non_null(b.text);
    b.pace = between(&b, 96, 104);
    b.temperature = between(&b, 52000, 55000) + (fault == FAULT_HOT ? 12000 : 0);
    start_capture(&b);
    run_workload(&b, milliseconds * between(&b, 1000, 1150));
    for (unsigned cpu = 0; cpu < CPUS; cpu++) {
        const task idle = idle_task(cpu);
        if (b.cpus[cpu].last.tid)
            emit_switch(&b, b.cpus[cpu].free_at, cpu, &b.cpus[cpu].last, &idle);
        emit(&b, b.cpus[cpu].free_at + 2, cpu, &idle, "cpu_idle: state=%d cpu_id=%u", 2, cpu);
    }
    assert_int_equal(fclose(b.text), 0);
    const blob capture = in_time_order(&b, unsorted.data);
    free(unsorted.data);
    free(b.lines);
    return capture;
}

tt_trace *load_board(uint64_t seed, unsigned milliseconds, board_fault fault,
                     const tt_options *options)
{
    const blob capture = capture_board(seed, milliseconds, fault);
    tt_trace *trace = load_bytes(capture.data, capture.len, options);
    free(capture.data);
    return trace;
}
