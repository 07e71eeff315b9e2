/* The traces that a command line names, with each folder replaced by the files under it. */
#ifndef TT_CLI_QUERY_PATHS_H
#define TT_CLI_QUERY_PATHS_H

#include <stdbool.h>
#include <stddef.h>

/* Start from zeroes. */
typedef struct {
    char **paths;
    size_t count;
    bool has_folder;
    bool has_trouble; /* a folder was empty or could not be read, which has been printed */
} path_list;

/* Adds a file, or a folder's files in order of name, except hidden ones. False if out of memory. */
bool path_list_add(path_list *list, const char *operand);
void path_list_free(path_list *list);

#endif
