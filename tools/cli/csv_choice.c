#include "csv_choice.h"

#include "terminal.h"

#include <stdlib.h>
#include <string.h>

bool csv_choice_parse(csv_choice *choice, const invocation *call)
{
    *choice = (csv_choice){.options = {.size = sizeof choice->options,
                                       .verbatim = option_value(call, OPTION_VERBATIM) != NULL}};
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
