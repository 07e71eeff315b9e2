#include "commands.h"
#include "load.h"
#include "terminal.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 12,
    WIDEST_NAME = 40,
    TERMINAL_ROWS = 40,
};

typedef struct {
    int name;
    int rows;
    int fields;
    size_t most_rows;
} widths;

static void print_text(const char *text)
{
    print_padded(text, strlen(text), 0);
}

static void print_label(const char *label)
{
    printf("  %s%-8s%s", style(STYLE_DIM), label, style(STYLE_PLAIN));
}

static void print_overview(const char *path, const tt_summary *summary)
{
    fputs(style(STYLE_BOLD), stdout);
    print_text(input_name(path));
    printf("%s\n", style(STYLE_PLAIN));
    print_label("Form");
    print_text(summary->form);
    putchar('\n');
    print_label("Events");
    printf("%s", figure_of_count(summary->events).text);
    if (summary->cpus)
        printf(" on %u CPU%s", summary->cpus, summary->cpus == 1 ? "" : "s");
    if (summary->out_of_order)
        printf(", %s of them out of order and now sorted",
               figure_of_count(summary->out_of_order).text);
    putchar('\n');
    if (!summary->events)
        return;
    print_label("Time");
    printf("%s, from %s to %s\n",
           figure_of_duration((double)(summary->end_ns - summary->start_ns)).text,
           figure_of_timestamp(summary->start_ns).text, figure_of_timestamp(summary->end_ns).text);
}

static void print_fault(void *user, tt_fault_kind kind, const char *text)
{
    static const char *const labels[] = {
        [TT_FAULT_LOST] = "Lost",   [TT_FAULT_UNPARSED] = "Unread",
        [TT_FAULT_DAMAGE] = "Cut",  [TT_FAULT_UNRELIABLE] = "Unsound",
        [TT_FAULT_TICKS] = "Clock",
    };
    (void)user;
    print_label(labels[kind]);
    printf("%s%s%s%s\n", style(STYLE_BAD), text, style(STYLE_PLAIN), remedy_for(kind));
}

static void print_health(tt_trace *trace)
{
    if (!tt_trace_faults(trace, print_fault, NULL)) {
        print_label("Health");
        printf("%sno events lost, nothing unreadable%s\n", style(STYLE_GOOD), style(STYLE_PLAIN));
    }
    for (size_t i = 0; i < tt_trace_note_count(trace); i++) {
        const tt_note note = tt_trace_note(trace, i);
        print_label(i ? "" : "Notes");
        print_text(note.what);
        printf("%s%s\n", note.count ? ": " : "",
               note.count ? figure_of_count(note.count).text : "");
    }
}

static void print_fields(const tt_table *table, int room)
{
    const char *separator = "";
    for (size_t i = 0; i < tt_table_columns(table); i++) {
        const char *name = tt_table_column_name(table, i);
        if (strcmp(name, "Time") == 0 || strncmp(name, "__", 2) == 0)
            continue;
        room -= (int)strlen(name) + 1;
        fputs(separator, stdout);
        separator = " ";
        if (room < 2) {
            fputs("…", stdout);
            break;
        }
        print_text(name);
    }
}

static void print_table(const tt_table *table, const widths *width)
{
    const char *name = tt_table_name(table);
    const double share =
        width->most_rows ? (double)tt_table_rows(table) / (double)width->most_rows : 0;
    fputs("  ", stdout);
    print_padded(name, strlen(name), width->name);
    printf("  %*s  ", width->rows, figure_of_count(tt_table_rows(table)).text);
    const unsigned bar = print_bar(share, BAR_WIDTH);
    printf("%*s  %s", BAR_WIDTH - (int)bar, "", style(STYLE_DIM));

    char unsplit[80] = "";
    if (tt_table_unsplit_rows(table))
        snprintf(unsplit, sizeof unsplit, " (%s whole in string)",
                 figure_of_count(tt_table_unsplit_rows(table)).text);
    print_fields(table, width->fields - (int)strlen(unsplit));
    printf("%s%s\n", unsplit, style(STYLE_PLAIN));
}

static widths measure(const tt_table *const *tables, size_t count)
{
    widths width = {.name = (int)strlen("Table"),
                    .rows = (int)strlen("Rows"),
                    .most_rows = tt_table_rows(tables[0])};
    for (size_t i = 0; i < count; i++) {
        const size_t len = strlen(tt_table_name(tables[i]));
        if (len > (size_t)width.name)
            width.name = len < WIDEST_NAME ? (int)len : WIDEST_NAME;
    }
    const int digits = (int)strlen(figure_of_count(width.most_rows).text);
    width.rows = digits > width.rows ? digits : width.rows;

    struct winsize terminal;
    const bool limited = ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col;
    width.fields = limited ? terminal.ws_col - width.name - width.rows - BAR_WIDTH - 8 : INT_MAX;
    return width;
}

static int compare_longest_first(const void *left, const void *right)
{
    const tt_table *a = *(const tt_table *const *)left;
    const tt_table *b = *(const tt_table *const *)right;
    if (tt_table_rows(a) != tt_table_rows(b))
        return tt_table_rows(a) > tt_table_rows(b) ? -1 : 1;
    return strcmp(tt_table_name(a), tt_table_name(b));
}

static exit_status print_tables(const tt_trace *trace, unsigned top)
{
    const size_t count = tt_trace_table_count(trace);
    if (!count)
        return EXIT_OK;
    const tt_table **tables = calloc(count, sizeof(const tt_table *));
    if (!tables)
        return complain("out of memory");
    for (size_t i = 0; i < count; i++)
        tables[i] = tt_trace_table_at(trace, i);
    qsort(tables, count, sizeof(const tt_table *), compare_longest_first);

    const size_t shown = top && top < count ? top : count;
    const widths width = measure(tables, shown);
    printf("\n  %s%-*s  %*s  %*s  Fields%s\n", style(STYLE_BOLD), width.name, "Table", width.rows,
           "Rows", BAR_WIDTH, "", style(STYLE_PLAIN));
    for (size_t i = 0; i < shown; i++)
        print_table(tables[i], &width);
    if (shown < count)
        printf("  and %s more; --top 0 shows all\n", figure_of_count(count - shown).text);
    free(tables);
    return EXIT_OK;
}

static bool write_to_stdout(void *user, const void *data, size_t len)
{
    (void)user;
    (void)fwrite(data, 1, len, stdout); /* main() reports a failure */
    return true;
}

static exit_status print_json(tt_trace *trace)
{
    tt_error err;
    return conclude(tt_write_info_to(trace, &(tt_sink){write_to_stdout}, &err), &err);
}

exit_status run_info(const invocation *call)
{
    unsigned top = isatty(STDOUT_FILENO) ? TERMINAL_ROWS : 0;
    tt_trace *trace = option_number(call, OPTION_TOP, 0, INT_MAX, &top)
                          ? load_trace(call, call->operands[0])
                          : NULL;
    if (!trace)
        return EXIT_TROUBLE;
    exit_status status = EXIT_OK;
    if (option_value(call, OPTION_JSON)) {
        status = print_json(trace);
    } else {
        print_overview(call->operands[0], tt_trace_summary(trace));
        print_health(trace);
        status = print_tables(trace, top);
    }
    tt_trace_free(trace);
    return status;
}
