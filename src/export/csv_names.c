#include "export/csv_names.h"

#include "base/map.h"

#include <stdio.h>

enum {
    LONGEST_STEM = 120
};

typedef struct {
    const char *folder;
    tt_arena *arena;
    tt_map taken; /* file names in lower case, since some file systems ignore it */
    tt_buffer lower_case;
} namer;

const char *tt_join_path(tt_arena *arena, const char *folder, const char *file_name)
{
    char *path = tt_arena_take(arena, strlen(folder) + strlen(file_name) + 2);
    if (path)
        stpcpy(stpcpy(stpcpy(path, folder), "/"), file_name);
    return path;
}

/* Sets *claimed unless the name is taken. False when out of memory. */
static bool claim(namer *self, const char *file_name, bool *claimed)
{
    self->lower_case.len = 0;
    for (const char *c = file_name; *c; c++)
        tt_buffer_add_char(&self->lower_case, (char)(tt_is_letter(*c) ? *c | 0x20 : *c));
    const size_t count = self->taken.count;
    const size_t number = tt_map_add(&self->taken, tt_buffer_str(&self->lower_case));
    *claimed = number == count;
    return number != TT_MAP_NONE && !self->lower_case.failed;
}

/* An event's name is trace text, so only harmless characters reach the file's. */
static void make_stem(const char *name, char stem[LONGEST_STEM + 1])
{
    size_t len = 0;
    for (; name[len] && len < LONGEST_STEM; len++) {
        const char c = name[len];
        stem[len] = (char)(tt_is_name_char(c) || (len && (c == '.' || c == '-')) ? c : '_');
    }
    stem[len] = '\0';
}

/* Such a table picks first, so that "foo" gets foo.csv and "Foo" gets Foo-2.csv. */
static bool has_plain_name(const tt_table *table)
{
    char stem[LONGEST_STEM + 1];
    make_stem(table->name, stem);
    return strcmp(table->name, stem) == 0 && !strpbrk(stem, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static bool name_file(namer *self, tt_csv_file *file)
{
    char stem[LONGEST_STEM + 1];
    char file_name[LONGEST_STEM + 32];
    make_stem(file->table->name, stem);
    (void)snprintf(file_name, sizeof file_name, "%s.csv", stem);
    bool claimed = false;
    /* Past 9, numbers jump, so that thousands of clashes do not all try the same ones. */
    for (size_t number = 2; claim(self, file_name, &claimed);
         number += number < 9 ? 1 : self->taken.count) {
        if (claimed) {
            file->path = tt_join_path(self->arena, self->folder, file_name);
            break;
        }
        (void)snprintf(file_name, sizeof file_name, "%s-%zu.csv", stem, number);
    }
    return file->path != NULL;
}

static bool keep_old_names(namer *self, tt_csv_file *files, size_t count,
                           const tt_old_manifest *old)
{
    tt_map tables = {.alloc = self->taken.alloc};
    bool ok = true;
    for (size_t i = 0; i < count && ok; i++)
        ok = tt_map_add(&tables, tt_str_of(files[i].table->name)) != TT_MAP_NONE;
    const tt_listed_csv *listed = old->listed.items;
    for (size_t i = 0; i < old->listed.count && ok; i++) {
        const size_t same = tt_map_find(&tables, tt_str_of(listed[i].table));
        bool claimed = false;
        ok = claim(self, listed[i].file_name, &claimed);
        if (ok && claimed && same != TT_MAP_NONE) {
            files[same].path = tt_join_path(self->arena, self->folder, listed[i].file_name);
            ok = files[same].path != NULL;
        }
    }
    tt_map_free(&tables);
    return ok;
}

bool tt_name_csv_files(tt_csv_file *files, size_t count, const char *folder,
                       const tt_old_manifest *merged, tt_arena *arena)
{
    const tt_allocator *alloc = arena->store->alloc;
    namer self = {folder, arena, .taken = {alloc}, .lower_case = {alloc}};
    for (size_t i = 0; i < count; i++)
        files[i].path = NULL;
    bool ok = !merged || keep_old_names(&self, files, count, merged);
    for (size_t i = 0; i < count && ok; i++)
        if (!files[i].path && has_plain_name(files[i].table))
            ok = name_file(&self, &files[i]);
    for (size_t i = 0; i < count && ok; i++)
        if (!files[i].path)
            ok = name_file(&self, &files[i]);
    tt_map_free(&self.taken);
    tt_buffer_free(&self.lower_case);
    return ok;
}
