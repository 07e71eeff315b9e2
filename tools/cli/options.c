#include "options.h"

#include "commands.h"

#include <stdint.h>

const command_spec commands[COMMAND_COUNT] = {
    [COMMAND_CSV] = {"csv", "TRACE", 1, 1, "Write each event's table as CSV",
                     "tracetab csv trace.txt -e sched_switch -c Time,next_comm", run_csv},
    [COMMAND_INFO] = {"info", "TRACE", 1, 1, "Show what a trace holds, and what it lost",
                      "tracetab info trace.html", run_info},
    [COMMAND_CLASSES] = {"classes", "[TRACE]", 0, 1,
                         "List the registered classes, or those learned from a trace",
                         "tracetab classes trace.txt > my.classes", run_classes},
    [COMMAND_STREAM] = {"stream", "TRACE", 1, 1,
                        "Print events as they arrive: JSON Lines, or CSV for one -e",
                        "cat /sys/kernel/tracing/trace_pipe | tracetab stream -", run_stream},
    [COMMAND_LATENCY] = {"latency", "TRACE", 1, 1, "Show how long woken tasks waited for a CPU",
                         "tracetab latency trace.dat --task RenderThread", run_latency},
    [COMMAND_METRICS] = {"metrics", "TRACE...", 1, SIZE_MAX,
                         "Print metrics as CSV, to keep as a baseline",
                         "tracetab metrics good1.txt good2.txt good3.txt > baseline.csv",
                         run_metrics},
    [COMMAND_CHECK] = {"check", "TRACE", 1, 1,
                       "Fail if a trace is worse than a baseline or breaks a rule",
                       "tracetab check new.txt --baseline baseline.csv --junit report.xml",
                       run_check},
    [COMMAND_QUERY] =
        {"query", "TRACE SQL", 2, 2, "Run SQL on a trace's tables",
         "tracetab query trace.txt 'select next_comm, count(*) from sched_switch group by 1'",
         run_query},
    [COMMAND_EXPORT] = {"export", "TRACE", 1, 1,
                        "Write a timeline for a trace viewer, or an SQLite database",
                        "tracetab export trace.txt --to chrome -o trace.json", run_export},
    [COMMAND_REPORT] = {"report", "TRACE", 1, 1, "Write one HTML page with latency and CPU plots",
                        "tracetab report trace.txt -o report.html", run_report},
};

enum {
    CSV = 1 << COMMAND_CSV,
    INFO = 1 << COMMAND_INFO,
    STREAM = 1 << COMMAND_STREAM,
    LATENCY = 1 << COMMAND_LATENCY,
    CHECK = 1 << COMMAND_CHECK,
    QUERY = 1 << COMMAND_QUERY,
    EXPORT = 1 << COMMAND_EXPORT,
    REPORT = 1 << COMMAND_REPORT,
};

const option_spec options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", 'o', "PATH", COMPLETE_PATH, .commands = CSV | EXPORT | REPORT,
                       .help = "Where to write: a folder for csv, else a file"},
    [OPTION_COLUMNS] = {"columns", 'c', "A,B", .commands = CSV | STREAM,
                        .help = "Write only these CSV columns, in this order"},
    [OPTION_JSON] = {"json", .commands = INFO | STREAM,
                     .help = "Print JSON; for stream, even with one -e"},
    [OPTION_CSV] = {"csv", .commands = QUERY, .help = "Print CSV on a terminal too"},
    [OPTION_TO] = {"to", 0, "chrome|sqlite", COMPLETE_CHOICE, .commands = EXPORT,
                   .help = "The format to write"},
    [OPTION_TASK] = {"task", 0, "NAME", .commands = LATENCY,
                     .help = "Only the task with this name or id"},
    [OPTION_CPU] = {"cpu", 0, "N", .commands = LATENCY,
                    .help = "Only waits that ended on this CPU"},
    [OPTION_TOP] = {"top", 0, "N", .commands = LATENCY | INFO,
                    .help = "How many rows each list shows; 0 for all"},
    [OPTION_BASELINE] = {"baseline", 0, "FILE", COMPLETE_PATH, .commands = CHECK | REPORT,
                         .help = "Compare with what `tracetab metrics` printed"},
    [OPTION_TOLERANCE] = {"tolerance", 0, "PERCENT", .commands = CHECK | REPORT,
                          .help = "How much worse passes (10%), unless a row allows more"},
    [OPTION_RULES] = {"rules", 0, "FILE", COMPLETE_PATH, .commands = CHECK,
                      .help = "Check rules such as `sched_latency.p99 <= 500us`"},
    [OPTION_JUNIT] = {"junit", 0, "FILE", COMPLETE_PATH, .commands = CHECK,
                      .help = "Also write the result as JUnit XML"},
    [OPTION_ALLOW_LOST] = {"allow-lost", .commands = CHECK,
                           .help = "Judge a trace even if it lost events or is damaged"},

    [OPTION_EVENT] = {"event", 'e', "NAME", COMPLETE_CLASS, true,
                      .help = "Select a table, by name or unique word; repeatable"},
    [OPTION_SCOPE] = {"scope", 0, "sched|thermal", COMPLETE_CHOICE, true,
                      .help = "Select a group of events"},
    [OPTION_WINDOW] = {"window", 0, "A:B", .help = "Keep seconds A to B, from the earliest event"},
    [OPTION_ABS_WINDOW] = {"abs-window", 0, "A:B",
                           .help = "Keep seconds A to B of the trace's own clock"},
    [OPTION_NORMALIZE_TIME] = {"normalize-time", .help = "Count Time from the earliest event"},
    [OPTION_CLASSES] = {"classes", 0, "FILE", COMPLETE_PATH, true,
                        .help = "Add your own event classes"},
    [OPTION_FORMATS] = {"formats", 0, "PATH", COMPLETE_PATH, true,
                        .help = "Split events by the kernel's format files"},
    [OPTION_JOBS] = {"jobs", 'j', "N", .help = "Use N threads (one for each CPU)"},
    [OPTION_MEMORY] = {"memory", 0, "SIZE",
                       .help = "Park rows past this size in $TMPDIR (about 300M)"},
    [OPTION_STRICT] = {"strict", .help = "Fail on lost events, unreadable lines or damage"},
    [OPTION_VERBATIM] = {"verbatim", .help = "Keep invalid UTF-8 and formulas in CSV as they are"},
    [OPTION_HELP] = {"help", 'h', .help = "Show help"},
    [OPTION_VERSION] = {"version", .help = "Show the version"},
};

bool command_takes(command_id command, option_id option)
{
    return !options[option].commands || options[option].commands & 1U << command;
}
