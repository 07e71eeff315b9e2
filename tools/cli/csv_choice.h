/* -c and --verbatim, as the library takes them. */
#ifndef TT_CLI_CSV_CHOICE_H
#define TT_CLI_CSV_CHOICE_H

#include "options.h"

#include <tracetab/csv.h>

typedef struct {
    tt_csv_options options;
    char *text;
    const char **columns;
} csv_choice;

/* Prints what is wrong. Either way, end with csv_choice_free(). */
bool csv_choice_parse(csv_choice *choice, const invocation *call);
void csv_choice_free(csv_choice *choice);

#endif
