#include "csv_choice.h"

#include "terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static tt_csv_options options_of(const invocation *call)
{
    return (tt_csv_options){
        .size = sizeof(tt_csv_options),
        .verbatim = option_value(call, OPTION_VERBATIM) != NULL,
        .printable = isatty(STDOUT_FILENO) != 0,
        .force = option_value(call, OPTION_FORCE) != NULL,
    };
}

exit_status print_csv(const invocation *call, const tt_table *table)
{
    const tt_csv_options chosen = options_of(call);
    tt_error err;
    return conclude(tt_write_csv(table, &chosen, STDOUT_FILENO, &err), &err);
}

bool csv_choice_parse(csv_choice *choice, const invocation *call)
{
    *choice = (csv_choice){.options = options_of(call)};
    const char *list = option_value(call, OPTION_COLUMNS);
    if (!list)
        return true;
    choice->text = strdup(list);
    choice->columns = calloc(strlen(list) + 1, sizeof *choice->columns);
    if (!choice->text || !choice->columns) {
        complain("out of memory");
        return false;
    }
    char *rest = NULL;
    for (char *name = strtok_r(choice->text, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
        choice->columns[choice->options.column_count++] = name;
    choice->options.columns = choice->columns;
    if (!choice->options.column_count)
        complain("-c takes the names of columns, as in -c Time,next_comm");
    return choice->options.column_count > 0;
}

void csv_choice_free(csv_choice *choice)
{
    free(choice->text);
    free(choice->columns);
}
