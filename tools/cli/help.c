#include "help.h"

enum {
    HELP_COLUMN = 28
};

static void print_option(FILE *out, const option_spec *spec)
{
    int width = spec->letter ? fprintf(out, "  -%c, ", spec->letter) : fprintf(out, "      ");
    width += fprintf(out, "--%s %s", spec->name, spec->value_name ? spec->value_name : "");
    fprintf(out, "%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", spec->help);
}

static void print_overview(FILE *out)
{
    fputs("Turn a Linux or Android trace into one typed table per event. For example:\n\n"
          "  tracetab info trace.txt             see what it holds\n"
          "  tracetab csv trace.txt -o tables    write a CSV file for each event\n\n"
          "Usage: tracetab COMMAND [OPTIONS] TRACE\n\n"
          "TRACE is a path, or - for standard input: ftrace text, systrace, trace.dat or\n"
          "Perfetto, compressed or not.\n\n"
          "Commands (each has a --help of its own):\n",
          out);
    for (command_id id = 0; id < COMMAND_COUNT; id++)
        fprintf(out, "  %-9s %s\n", commands[id].name, commands[id].summary);
}

static void print_command(FILE *out, command_id command)
{
    const command_spec *spec = &commands[command];
    fprintf(out, "%s. For example:\n\n  %s\n\nUsage: tracetab %s [OPTIONS] %s\n", spec->summary,
            spec->example, spec->name, spec->operands);
    const char *heading = "\nOptions:\n";
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (options[id].commands && command_takes(command, id)) {
            fputs(heading, out);
            print_option(out, &options[id]);
            heading = "";
        }
    }
}

void print_help(FILE *out, command_id command)
{
    if (command == COMMAND_COUNT)
        print_overview(out);
    else
        print_command(out, command);
    fputs("\nShared options:\n", out);
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (!options[id].commands)
            print_option(out, &options[id]);
    fputs("\nExit status: 0 success, 1 a check failed, 2 anything else.\n", out);
}
