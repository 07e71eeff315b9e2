/* Run by the build: tracetab-manual MAN_PAGE BASH_COMPLETION ZSH_COMPLETION */
#include "manual.h"

#include <stdlib.h>
#include <tracetab/classes.h>

/* The built-in classes, with a space between. NULL when out of memory. */
static char *list_classes(void)
{
    tt_parser *parser = NULL;
    if (tt_parser_new(NULL, &parser, NULL) != TT_OK)
        return NULL;
    char *names = NULL;
    size_t len = 0;
    FILE *list = open_memstream(&names, &len);
    for (size_t i = 0; list && i < tt_parser_class_count(parser); i++)
        (void)fprintf(list, "%s%s", i ? " " : "", tt_parser_class_at(parser, i)->name);
    tt_parser_free(parser);
    return list && fclose(list) == 0 ? names : NULL;
}

static bool flushed(void)
{
    return fflush(stdout) == 0 && !ferror(stdout);
}

static bool write_all(char *const paths[3], const char *class_names)
{
    if (!freopen(paths[0], "w", stdout))
        return false;
    write_man_page();
    if (!flushed() || !freopen(paths[1], "w", stdout))
        return false;
    write_bash_completion(class_names);
    if (!flushed() || !freopen(paths[2], "w", stdout))
        return false;
    write_zsh_completion(class_names);
    return flushed();
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        (void)fputs("usage: tracetab-manual MAN_PAGE BASH_COMPLETION ZSH_COMPLETION\n", stderr);
        return EXIT_FAILURE;
    }
    char *class_names = list_classes();
    const bool written = class_names && write_all(argv + 1, class_names);
    if (!written)
        perror("tracetab-manual");
    free(class_names);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
