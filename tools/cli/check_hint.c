#include "check_hint.h"

#include "terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *metric; /* how its name starts */
    command_id command;
    const char *option; /* or NULL */
    const char *text;   /* the option's value or the SQL; NULL for the key */
    const char *column; /* of the SQL, to match the key */
    const char *order;
} hint;

static const hint hints[] = {
    {"sched_latency.", COMMAND_LATENCY, "--task"},
    {"preemption.", COMMAND_LATENCY, "--task"},
    {"task.contention", COMMAND_LATENCY, "--task"},
    {"task.", COMMAND_QUERY, NULL, "select * from sched_slice where tid > 0", "name", "dur_ns"},
    {"slice.", COMMAND_QUERY, NULL, "select * from slice where dur_ns > 0", "name", "dur_ns"},
    {"frame.", COMMAND_QUERY, NULL,
     "select * from frame left join process using (pid) where app_missed", "name", "dur_ns"},
    {"cpu.frequency", COMMAND_CSV, "-e", "cpu_frequency_residency"},
    {"cpu.idle", COMMAND_CSV, "-e", "cpu_idle_residency"},
    {"event.", COMMAND_CSV, "-e"},
    {"cpu.", COMMAND_REPORT, "-o", "report.html"},
    {"cluster.", COMMAND_REPORT, "-o", "report.html"},
    {"sched.", COMMAND_REPORT, "-o", "report.html"},
    {"temperature.", COMMAND_CSV, "-e", "thermal"},
    {"irq.", COMMAND_QUERY, NULL, "select name, count(*) from irq_handler_entry group by 1"},
    {"softirq.", COMMAND_QUERY, NULL, "select vec, count(*) from softirq_entry group by 1"},
};

/* Double quotes read best around SQL, but only single ones keep every character as it is. */
static void print_word(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/=";
    const char *quote = strchr(word, '\'') && !strpbrk(word, "\"$`\\!") ? "\"" : "'";
    if (word[0] && !word[strspn(word, plain)])
        quote = "";
    printf(" %s", quote);
    for (size_t len = 0; *word; word += len + (word[len] != '\0')) {
        len = strcspn(word, quote);
        print_padded(word, len, 0);
        printf("%s", word[len] ? "'\\''" : "");
    }
    printf("%s", quote);
}

/* A key that ends in * is a pool of numbered slices. */
static void print_query(const hint *wanted, const char *key)
{
    char *sql = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&sql, &len);
    if (!out)
        return;
    fputs(wanted->text, out);
    if (wanted->column && key[0]) {
        const bool is_pool = key[strlen(key) - 1] == '*';
        fprintf(out, " and %s %s '", wanted->column, is_pool ? "glob" : "=");
        for (const char *at = key; *at; at++)
            fprintf(out, *at == '\'' ? "%c'" : is_pool && *at == '[' ? "%c[]" : "%c", *at);
        fputc('\'', out);
    }
    if (wanted->order)
        fprintf(out, " order by %s desc limit 10", wanted->order);
    if (fclose(out) == 0)
        print_word(sql);
    free(sql);
}

/* Those that decide what the trace holds, so that the command sees what the check saw. */
static void print_loading_options(const invocation *call)
{
    static const option_id kept[] = {OPTION_WINDOW,      OPTION_ABS_WINDOW, OPTION_START_MARKER,
                                     OPTION_STOP_MARKER, OPTION_CLOCK_HZ,   OPTION_CLUSTER,
                                     OPTION_PROCESS,     OPTION_CLASSES,    OPTION_FORMATS};
    for (size_t i = 0; i < call->option_count; i++)
        for (size_t k = 0; k < sizeof kept / sizeof *kept; k++)
            if (call->options[i].id == kept[k]) {
                printf(" --%s", options[kept[k]].name);
                print_word(call->options[i].value);
            }
}

static const hint *find_hint(const char *metric)
{
    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++)
        if (strncmp(metric, hints[i].metric, strlen(hints[i].metric)) == 0)
            return &hints[i];
    return NULL;
}

void print_hint(const invocation *call, const tt_metric *metric)
{
    static const hint whole_trace = {"", COMMAND_INFO};
    const hint *wanted = find_hint(metric->name);
    if (wanted && wanted->command == COMMAND_CSV && !wanted->text && !metric->key[0])
        wanted = &whole_trace;
    if (!wanted || !commands[wanted->command].run)
        return;
    printf("    see: tracetab %s", commands[wanted->command].name);
    print_word(call->operands[0]);
    print_loading_options(call);
    const char *value = wanted->text ? wanted->text : metric->key;
    if (wanted->command == COMMAND_QUERY) {
        print_query(wanted, metric->key);
    } else if (value[0]) {
        print_word(wanted->option);
        print_word(value);
    }
    putchar('\n');
}
