#include "manual.h"

#include <tracetab/base.h>

/* Writes text so that roff takes none of it as a request, and an example can be pasted. */
static void put_text(const char *text)
{
    printf("\\&");
    for (; *text; text++) {
        if (*text == '\\')
            printf("\\e");
        else if (*text == '-')
            printf("\\-");
        else if (*text == '\'')
            printf("\\(aq");
        else if (*text == '\n')
            printf("\n\\&");
        else
            putchar(*text);
    }
}

static void put_in_font(char font, const char *before, const char *text)
{
    printf("\\f%c%s", font, before);
    put_text(text);
    printf("\\fR");
}

static void put_command(const command_spec *command)
{
    printf(".TP\n");
    put_in_font('B', "tracetab ", command->name);
    put_in_font('I', " ", command->operands);
    putchar('\n');
    put_text(command->summary);
    printf("\n.IP\n.EX\n");
    put_text(command->example);
    printf("\n.EE\n");
}

static void put_commands_taking(option_id option)
{
    const char *separator = ".br\nFor ";
    for (command_id command = 0; command < COMMAND_COUNT; command++) {
        if (command_takes(command, option)) {
            printf("%s\\fB%s\\fR", separator, commands[command].name);
            separator = ", ";
        }
    }
    printf(".\n");
}

static void put_option(option_id id)
{
    const option_spec *option = &options[id];
    printf(".TP\n");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    put_in_font('B', "\\-\\-", option->name);
    if (option->value_name)
        put_in_font('I', " ", option->value_name);
    putchar('\n');
    put_text(option->help);
    putchar('\n');
    if (option->commands)
        put_commands_taking(id);
}

void write_man_page(void)
{
    printf(".TH TRACETAB 1 \"\" \"tracetab %s\"\n", tt_version());
    puts(".nh\n.ad l\n"
         ".SH NAME\n"
         "tracetab \\- turn Linux and Android traces into typed tables\n"
         ".SH SYNOPSIS\n"
         "\\fBtracetab\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]... \\fITRACE\\fR\n"
         ".SH DESCRIPTION\n"
         "\\fBtracetab\\fR makes one table for each kind of event in a trace, and writes the\n"
         "tables as CSV or answers questions about them.\n"
         ".PP\n"
         "\\fITRACE\\fR is a path, or \\fB\\-\\fR for standard input. Its form is told from its\n"
         "content: ftrace text, the output of trace\\-cmd report, perf script or atrace, systrace\n"
         "HTML or JSON, trace.dat, or a Perfetto trace. Any may be compressed with gzip, xz or\n"
         "zstd.\n"
         ".SH COMMANDS");
    for (command_id command = 0; command < COMMAND_COUNT; command++)
        put_command(&commands[command]);
    puts(".SH OPTIONS");
    for (option_id option = 0; option < OPTION_COUNT; option++)
        put_option(option);
    puts(".SH EXIT STATUS\n"
         ".TP\n0\nSuccess.\n"
         ".TP\n1\nA check failed.\n"
         ".TP\n2\nAnything else. A message on standard error names the cause.\n"
         ".SH ENVIRONMENT\n"
         ".TP\n.B TMPDIR\nWhere rows spill once a trace is past the memory budget. The default is\n"
         "\\fI/var/tmp\\fR.\n"
         ".SH SEE ALSO\n"
         "\\fBtrace\\-cmd\\fR(1), \\fBperf\\-script\\fR(1)\n"
         ".PP\n"
         "The full manual is in \\fIshare/doc/tracetab\\fR under the installation prefix.");
}
