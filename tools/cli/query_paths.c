#include "query_paths.h"

#include "terminal.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool add_file(path_list *list, const char *path)
{
    char **grown = reallocarray(list->paths, list->count + 1, sizeof *grown);
    if (!grown)
        return false;
    list->paths = grown;
    grown[list->count] = strdup(path);
    return grown[list->count++] != NULL;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Notes and results that lie beside traces. Any other file that is no trace is reported. */
static bool is_companion(const char *name)
{
    static const char *const endings[] = {".md", ".csv", ".sql", ".db", ".classes", ".rules"};
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < sizeof endings / sizeof *endings; i++)
        if (strcmp(ending, endings[i]) == 0)
            return true;
    return false;
}

static bool add_folder(path_list *list, const char *folder);

/* A link to a folder is not followed: `latest -> run-7` would count those traces twice. */
static bool add_entry(path_list *list, const char *folder, const char *name)
{
    char *path = NULL;
    if (asprintf(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name) < 0)
        return false;
    struct stat about;
    bool ok = true;
    if (lstat(path, &about) == 0 && S_ISDIR(about.st_mode))
        ok = add_folder(list, path);
    else if (!is_companion(name) && (stat(path, &about) != 0 || S_ISREG(about.st_mode)))
        ok = add_file(list, path);
    free(path);
    return ok;
}

static bool add_folder(path_list *list, const char *folder)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_visible, compare_names);
    if (count < 0) {
        complain("cannot read %s: %s", folder, strerror(errno));
        list->has_trouble = true;
    }
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && add_entry(list, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

bool path_list_add(path_list *list, const char *operand)
{
    struct stat about;
    if (strcmp(operand, "-") == 0 || stat(operand, &about) != 0 || !S_ISDIR(about.st_mode))
        return add_file(list, operand);
    list->has_folder = true;
    const size_t before = list->count;
    const bool ok = add_folder(list, operand);
    if (ok && list->count == before) {
        complain("%s has no traces", operand);
        list->has_trouble = true;
    }
    return ok;
}

void path_list_free(path_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free(list->paths);
}
