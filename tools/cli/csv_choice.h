/* The CSV options of the command line, as the library takes them. */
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

/* A whole table on stdout, with no control codes if that is a terminal. */
exit_status print_csv(const invocation *call, const tt_table *table);

#endif
