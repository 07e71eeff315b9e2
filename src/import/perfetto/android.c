#include "import/perfetto/android.h"

#include "base/number.h"

enum {
    STATS_PROCESSES = 1,
    PROCESS_PID = 1,
    PROCESS_OOM_SCORE = 10,

    STATS_MEMINFO = 1,
    STATS_END_TIME = 9,
    MEMINFO_KEY = 1,
    MEMINFO_VALUE = 2,

    LOG_EVENTS = 1,
    LOG_PID = 2,
    LOG_TID = 3,
    LOG_TIME = 5,
    LOG_TAG = 6,
    LOG_PRIO = 7,
    LOG_MESSAGE = 8,
    LOG_ARGUMENTS = 9,
    ARGUMENT_NAME = 1,
    ARGUMENT_INT = 2,
    ARGUMENT_FLOAT = 3,
    ARGUMENT_TEXT = 4,

    KIB = 1024,
};

/* By field number. The names are those of Perfetto's own tracks. */
static const char *const process_counters[] = {
    [2] = "mem.virt",     [3] = "mem.rss",           [4] = "mem.rss.anon",
    [5] = "mem.rss.file", [6] = "mem.rss.shmem",     [7] = "mem.swap",
    [8] = "mem.locked",   [9] = "mem.rss.watermark", [PROCESS_OOM_SCORE] = "oom_score_adj",
};

/* By key, from 1. The names are those of /proc/meminfo. */
static const char *const meminfo_counters[] = {
    "MemTotal",     "MemFree",        "MemAvailable",  "Buffers",      "Cached",
    "SwapCached",   "Active",         "Inactive",      "Active(anon)", "Inactive(anon)",
    "Active(file)", "Inactive(file)", "Unevictable",   "Mlocked",      "SwapTotal",
    "SwapFree",     "Dirty",          "Writeback",     "AnonPages",    "Mapped",
    "Shmem",        "Slab",           "SReclaimable",  "SUnreclaim",   "KernelStack",
    "PageTables",   "CommitLimit",    "Committed_AS",  "VmallocTotal", "VmallocUsed",
    "VmallocChunk", "CmaTotal",       "CmaFree",       "Gpu",          "Zram",
    "Misc",         "ION_heap",       "ION_heap_pool",
};

static void add_sample(tt_perfetto *p, int64_t pid, tt_str name, int64_t number, int64_t unit)
{
    int64_t value = 0;
    p->damaged |= __builtin_mul_overflow(number, unit, &value);
    p->tally.reasons[TT_TALLY_NO_TIME] += p->ts_ns == TT_UNKNOWN;
    if (p->damaged || p->ts_ns == TT_UNKNOWN)
        return;
    const tt_value cell = tt_text(name);
    tt_tracks_sample(p->tracks, tt_tracks_counter(p->tracks, pid, &cell), p->ts_ns, tt_int(value));
    tt_event_span_add(&p->android->events, p->ts_ns);
}

void tt_decode_process_stats(tt_perfetto *p, const tt_message *stats)
{
    tt_message process;
    for (tt_repeated each = tt_message_each(stats, STATS_PROCESSES);
         tt_next_message(&each, &process);) {
        const int64_t pid = tt_message_int32(&process, PROCESS_PID);
        for (unsigned field = 0; field <= PROCESS_OOM_SCORE; field++)
            if (process_counters[field] && tt_message_has(&process, field))
                add_sample(p, pid, tt_str_of(process_counters[field]),
                           tt_message_int(&process, field), field == PROCESS_OOM_SCORE ? 1 : KIB);
    }
}

void tt_decode_system_stats(tt_perfetto *p, const tt_message *stats)
{
    tt_message entry;
    for (tt_repeated each = tt_message_each(stats, STATS_MEMINFO);
         tt_next_message(&each, &entry);) {
        const uint32_t key = (uint32_t)tt_message_uint(&entry, MEMINFO_KEY);
        p->text.len = 0;
        if (key >= 1 && key <= sizeof meminfo_counters / sizeof *meminfo_counters)
            tt_buffer_add_text(&p->text, meminfo_counters[key - 1]);
        else
            tt_buffer_printf(&p->text, "meminfo_%u", key);
        p->tracks->failed |= p->text.failed;
        add_sample(p, TT_UNKNOWN, tt_buffer_str(&p->text), tt_message_int(&entry, MEMINFO_VALUE),
                   KIB);
    }
    p->tally.reasons[TT_TALLY_OTHER_STATS] +=
        (stats->present & ~(1U << STATS_MEMINFO | 1U << STATS_END_TIME)) != 0;
}

/* A binary log event has arguments for a message: "am_proc_start" has "pid=412 uid=1000". */
static void add_argument(tt_buffer *text, const tt_message *argument)
{
    if (text->len)
        tt_buffer_add_char(text, ' ');
    tt_buffer_add(text, tt_message_bytes(argument, ARGUMENT_NAME));
    tt_buffer_add_char(text, '=');
    if (tt_message_has(argument, ARGUMENT_FLOAT)) {
        const uint32_t bits = (uint32_t)tt_message_uint(argument, ARGUMENT_FLOAT);
        float real = 0;
        memcpy(&real, &bits, sizeof real);
        char digits[TT_NUMBER_ROOM];
        tt_buffer_add(text, tt_str_span(digits, tt_put_number(digits, tt_real((double)real))));
    } else if (tt_message_has(argument, ARGUMENT_INT)) {
        tt_buffer_add_int(text, tt_message_int(argument, ARGUMENT_INT));
    } else {
        tt_buffer_add(text, tt_message_bytes(argument, ARGUMENT_TEXT));
    }
}

static tt_status add_log_event(tt_perfetto *p, const tt_message *event, tt_error *err)
{
    p->text.len = 0;
    tt_buffer_add(&p->text, tt_without_line_end(tt_message_bytes(event, LOG_MESSAGE)));
    tt_message argument;
    for (tt_repeated each = tt_message_each(event, LOG_ARGUMENTS);
         tt_next_message(&each, &argument);)
        add_argument(&p->text, &argument);
    p->tracks->failed |= p->text.failed;

    const int64_t ts_ns =
        tt_message_has(event, LOG_TIME)
            ? tt_clocks_convert(&p->clocks, 0, TT_CLOCK_REALTIME, tt_message_uint(event, LOG_TIME))
            : TT_UNKNOWN;
    const tt_value cells[TT_ANDROID_LOG_COLUMNS] = {
        tt_int(ts_ns),
        tt_int_if_known(tt_field_id(event, LOG_PID)),
        tt_int_if_known(tt_field_id(event, LOG_TID)),
        tt_int_if_known(tt_field_id(event, LOG_PRIO)),
        tt_text(tt_message_bytes(event, LOG_TAG)),
        tt_text(tt_buffer_str(&p->text)),
    };
    p->tally.reasons[TT_TALLY_NO_TIME] += ts_ns == TT_UNKNOWN;
    if (p->damaged || ts_ns == TT_UNKNOWN)
        return TT_OK;
    tt_event_span_add(&p->android->events, ts_ns);
    return tt_builder_add_keyed(&p->android->log, ts_ns, cells, err);
}

tt_status tt_decode_android_log(tt_perfetto *p, const tt_message *log, tt_error *err)
{
    tt_status status = TT_OK;
    if (!p->android->has_log)
        status = tt_builder_start(&p->android->log, p->trace, "android_log", tt_android_log_columns,
                                  TT_ANDROID_LOG_COLUMNS, err);
    p->android->has_log = status == TT_OK;
    tt_message event;
    for (tt_repeated each = tt_message_each(log, LOG_EVENTS);
         status == TT_OK && tt_next_message(&each, &event);)
        status = add_log_event(p, &event, err);
    return status;
}

tt_status tt_finish_android(tt_perfetto *p, tt_error *err)
{
    tt_pair_frames(p);
    const tt_status status = tt_tracks_status(p->tracks, err);
    if (status != TT_OK || !p->android->has_log)
        return status;
    return tt_builder_finish(&p->android->log, &p->tracks->android_log, err);
}
