/* Reading the command line. */
#include "options.h"
#include "terminal.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_LONG_CODE = 256
};

typedef struct {
    struct option longs[OPTION_COUNT + 1];
    char letters[2 * OPTION_COUNT + 3];
} getopt_tables;

static void make_tables(getopt_tables *tables)
{
    *tables = (getopt_tables){.letters = "-:"}; /* operands come in order, and errors are ours */
    char *letter = tables->letters + strlen(tables->letters);
    for (int id = 0; id < OPTION_COUNT; id++) {
        const option_spec *spec = &options[id];
        tables->longs[id] = (struct option){spec->name, spec->value_name != NULL, NULL,
                                            spec->letter ? spec->letter : FIRST_LONG_CODE + id};
        if (spec->letter)
            *letter++ = spec->letter;
        if (spec->letter && spec->value_name)
            *letter++ = ':';
    }
}

static bool add_option(invocation *call, const getopt_tables *tables, int code, const char *word)
{
    option_id id = 0;
    while (id < OPTION_COUNT && tables->longs[id].val != code)
        id++;
    if (code == ':')
        complain("%s needs a value", word);
    else if (id == OPTION_COUNT)
        complain("no option %s; see tracetab --help", word);
    else if (options[id].value_name && !options[id].repeats && option_value(call, id))
        complain("--%s is given twice", options[id].name);
    else {
        call->options[call->option_count++] = (given_option){id, optarg ? optarg : ""};
        return true;
    }
    return false;
}

static bool find_command(invocation *call)
{
    const char *name = call->operands[0];
    memmove(call->operands, call->operands + 1, --call->operand_count * sizeof *call->operands);
    for (command_id id = 0; id < COMMAND_COUNT; id++) {
        if (strcmp(name, commands[id].name) == 0) {
            call->command = id;
            return true;
        }
    }
    if (strcmp(name, "help") == 0) {
        call->options[call->option_count++] = (given_option){OPTION_HELP, ""};
        return !call->operand_count || find_command(call);
    }
    complain("no command \"%s\"; try `tracetab info TRACE`, or see tracetab --help", name);
    return false;
}

static bool fits_command(const invocation *call)
{
    const command_spec *command = &commands[call->command];
    for (size_t i = 0; i < call->option_count; i++) {
        if (!command_takes(call->command, call->options[i].id)) {
            complain("%s takes no --%s; see tracetab %s --help", command->name,
                     options[call->options[i].id].name, command->name);
            return false;
        }
    }
    const size_t count =
        call->operand_count + (option_value(call, OPTION_FILE) != NULL); /* -f stands for SQL */
    if (count >= command->min_operands && count <= command->max_operands)
        return true;
    complain("usage: tracetab %s %s, as in: %s", command->name, command->operands,
             command->example);
    return false;
}

/* room is the length of the whole command line. */
static bool join_clusters(invocation *call, size_t room)
{
    if (!option_value(call, OPTION_CLUSTER))
        return true;
    call->clusters = calloc(room, 1);
    if (!call->clusters) {
        complain("out of memory");
        return false;
    }
    char *end = call->clusters;
    for (size_t i = 0; i < call->option_count; i++)
        if (call->options[i].id == OPTION_CLUSTER)
            end = stpcpy(stpcpy(end, end == call->clusters ? "" : " "), call->options[i].value);
    return true;
}

bool invocation_parse(invocation *call, int argc, char **argv)
{
    size_t characters = 1; /* letters may be run together */
    for (int i = 0; i < argc; i++)
        characters += strlen(argv[i]) + 1;
    *call = (invocation){.command = COMMAND_COUNT,
                         .operands = calloc((size_t)argc + 1, sizeof *call->operands),
                         .options = calloc(characters, sizeof *call->options)};
    if (!call->operands || !call->options) {
        complain("out of memory");
        return false;
    }

    getopt_tables tables;
    make_tables(&tables);
    for (int at = optind, code = 0;
         (code = getopt_long(argc, argv, tables.letters, tables.longs, NULL)) != -1; at = optind) {
        if (code == 1)
            call->operands[call->operand_count++] = optarg;
        else if (!add_option(call, &tables, code, argv[at]))
            return false;
    }
    while (optind < argc)
        call->operands[call->operand_count++] = argv[optind++];

    if ((call->operand_count && !find_command(call)) || !join_clusters(call, characters))
        return false;
    return call->command == COMMAND_COUNT || option_value(call, OPTION_HELP) ||
           option_value(call, OPTION_VERSION) || fits_command(call);
}

void invocation_free(invocation *call)
{
    free(call->operands);
    free(call->options);
    free(call->clusters);
}

const char *option_value(const invocation *call, option_id option)
{
    for (size_t i = 0; i < call->option_count; i++)
        if (call->options[i].id == option)
            return call->options[i].value;
    return NULL;
}

bool option_number(const invocation *call, option_id option, unsigned min, unsigned max,
                   unsigned *number)
{
    const char *text = option_value(call, option);
    if (!text)
        return true;
    char *end = NULL;
    errno = 0;
    const long long value = strtoll(text, &end, 10);
    if (errno || end == text || *end || value < min || value > max) {
        complain("--%s takes a whole number from %u to %u, not \"%s\"", options[option].name, min,
                 max, text);
        return false;
    }
    *number = (unsigned)value;
    return true;
}
