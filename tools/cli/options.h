/* The command line: every command and option, defined once for parsing, help and the manual. */
#ifndef TT_CLI_OPTIONS_H
#define TT_CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    EXIT_OK = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_TROUBLE = 2,
} exit_status;

typedef enum {
    COMMAND_CSV,
    COMMAND_INFO,
    COMMAND_CLASSES,
    COMMAND_STREAM,
    COMMAND_LATENCY,
    COMMAND_METRICS,
    COMMAND_CHECK,
    COMMAND_COMPARE,
    COMMAND_QUERY,
    COMMAND_EXPORT,
    COMMAND_REPORT,
    COMMAND_COUNT,
} command_id;

typedef enum {
    OPTION_OUTPUT,
    OPTION_COLUMNS,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_MARKDOWN,
    OPTION_FILE,
    OPTION_EACH,
    OPTION_ALL,
    OPTION_TO,
    OPTION_TASK,
    OPTION_CPU,
    OPTION_TOP,
    OPTION_BASELINE,
    OPTION_TOLERANCE,
    OPTION_RULES,
    OPTION_JUNIT,
    OPTION_HTML,
    OPTION_ALLOW_LOST,
    OPTION_EVENT,
    OPTION_SCOPE,
    OPTION_WINDOW,
    OPTION_ABS_WINDOW,
    OPTION_START_MARKER,
    OPTION_STOP_MARKER,
    OPTION_NORMALIZE_TIME,
    OPTION_CLOCK_HZ,
    OPTION_CLUSTER,
    OPTION_PROCESS,
    OPTION_CLASSES,
    OPTION_FORMATS,
    OPTION_JOBS,
    OPTION_MEMORY,
    OPTION_NO_CACHE,
    OPTION_STRICT,
    OPTION_QUIET,
    OPTION_FORCE,
    OPTION_VERBATIM,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
} option_id;

typedef enum {
    VALUE_TEXT,
    VALUE_INPUT,  /* a path that is read */
    VALUE_OUTPUT, /* a path that is written */
    VALUE_CLASS,
    VALUE_CHOICE, /* from value_name, which is then "a|b" */
} value_kind;

typedef struct {
    const char *name;
    char letter;            /* or 0 */
    const char *value_name; /* NULL for a switch */
    value_kind value;
    bool repeats;
    unsigned commands; /* a bit for each command_id that takes it; 0 for all */
    const char *help;
} option_spec;

typedef struct {
    option_id id;
    const char *value;
} given_option;

typedef struct {
    command_id command; /* COMMAND_COUNT with only --help or --version */
    char **operands;
    size_t operand_count;
    given_option *options;
    size_t option_count;
    char *clusters; /* every --cluster, with spaces between, or NULL */
} invocation;

typedef struct {
    const char *name;
    const char *operands; /* as help shows them */
    size_t min_operands;
    size_t max_operands;
    const char *summary;
    const char *example;
    exit_status (*run)(const invocation *call); /* NULL if the build leaves it out */
} command_spec;

extern const command_spec commands[COMMAND_COUNT];
extern const option_spec options[OPTION_COUNT];

bool command_takes(command_id command, option_id option);

/* Prints the reason if the command line is wrong. Either way, end with invocation_free(). */
bool invocation_parse(invocation *call, int argc, char **argv);
void invocation_free(invocation *call);

/* The option's value, "" for a switch, or NULL if it was not given. */
const char *option_value(const invocation *call, option_id option);

/* A whole number from min to max; *number stays if the option is absent. Prints what is wrong. */
bool option_number(const invocation *call, option_id option, unsigned min, unsigned max,
                   unsigned *number);

#endif
