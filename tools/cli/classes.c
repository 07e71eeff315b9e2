/* `tracetab classes`: the registered classes, or a class file for a trace's other events. */
#include "commands.h"
#include "load.h"
#include "terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracetab/classes.h>
#include <unistd.h>

static int compare_names(const void *left, const void *right)
{
    const tt_class_spec *a = left;
    const tt_class_spec *b = right;
    return strcmp(a->name, b->name);
}

static void print_text(const char *text)
{
    print_padded(text, strlen(text), 0);
}

static void print_detail(const char *kind, const char *text)
{
    printf("    %s%-8s%s", style(STYLE_DIM), kind, style(STYLE_PLAIN));
    print_text(text);
    putchar('\n');
}

static void print_class(const tt_class_spec *spec)
{
    static const char *const scopes[] = {
        [TT_SCOPE_SCHED] = "sched", [TT_SCOPE_THERMAL] = "thermal", [TT_SCOPE_ALL] = "all"};
    printf("%s", style(STYLE_BOLD));
    print_text(spec->name);
    printf("%s\n", style(STYLE_PLAIN));
    if (strcmp(spec->word, spec->name) != 0)
        print_detail("word", spec->word);
    if (spec->scope != TT_SCOPE_NONE)
        print_detail("scope", scopes[spec->scope]);
    if (spec->pattern)
        print_detail("pattern", spec->pattern);
    for (size_t i = 0; i < spec->layout_count; i++)
        print_detail("layout", spec->layouts[i]);
}

/* With -e, only the classes that it names. */
static bool is_wanted(const invocation *call, const tt_class_spec *spec)
{
    for (size_t i = 0; i < call->option_count; i++) {
        const given_option *given = &call->options[i];
        if (given->id == OPTION_EVENT &&
            (strcmp(given->value, spec->name) == 0 || strcmp(given->value, spec->word) == 0))
            return true;
    }
    return !option_value(call, OPTION_EVENT);
}

static exit_status list_classes(const invocation *call, const tt_parser *parser)
{
    const size_t count = tt_parser_class_count(parser);
    tt_class_spec *specs = calloc(count, sizeof *specs);
    if (!specs)
        return complain("out of memory");
    for (size_t i = 0; i < count; i++)
        specs[i] = *tt_parser_class_at(parser, i);
    qsort(specs, count, sizeof *specs, compare_names);
    for (size_t i = 0; i < count; i++) {
        if (is_wanted(call, &specs[i]))
            print_class(&specs[i]);
    }
    free(specs);
    return EXIT_OK;
}

exit_status run_classes(const invocation *call)
{
    if (call->operand_count == 0) {
        tt_parser *parser = open_parser(call);
        const exit_status status = parser ? list_classes(call, parser) : EXIT_TROUBLE;
        tt_parser_free(parser);
        return status;
    }
    tt_trace *trace = load_trace(call, call->operands[0]);
    if (!trace)
        return EXIT_TROUBLE;
    tt_error err;
    const tt_status status = tt_write_classes(trace, STDOUT_FILENO, &err);
    tt_trace_free(trace);
    return conclude(status, &err);
}
