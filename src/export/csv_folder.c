#include "base/error.h"
#include "export/manifest.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_STEM = 120
};

static const char manifest_name[] = "datapackage.json";

typedef struct {
    const tt_trace *trace;
    const char *path;
    const char *staging; /* a hidden folder that will become path, if that does not exist */
    tt_csv_file *files;
    size_t count;
    tt_old_manifest old;
    tt_map taken; /* file names in lower case, since some file systems ignore it */
    tt_store store;
    tt_arena arena;
    tt_buffer text;
} folder;

static const char *join_path(folder *f, const char *parent, const char *file_name)
{
    char *path = tt_arena_take(&f->arena, strlen(parent) + strlen(file_name) + 2);
    if (path)
        stpcpy(stpcpy(stpcpy(path, parent), "/"), file_name);
    return path;
}

static const char *path_of(folder *f, const char *file_name)
{
    return join_path(f, f->path, file_name);
}

/* A new folder is filled under a hidden name, so that one rename does for all of its files. */
static tt_status make_folders(folder *f, tt_error *err)
{
    tt_str whole = tt_str_of(f->path);
    while (whole.len > 1 && tt_str_ends(whole, "/"))
        whole.len--;
    char *path = tt_arena_copy(&f->arena, whole);
    char *staging = tt_arena_take(&f->arena, whole.len + 64);
    if (!path || !staging)
        return tt_fail_memory(err);
    int parent_len = 0;
    for (char *slash = path; *path && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777); /* any failure that matters comes again below */
        *slash = '/';
        parent_len = (int)(slash - path) + 1;
    }
    struct stat about;
    if (lstat(path, &about) == 0)
        return TT_OK;
    parent_len += !parent_len && *path == '/';
    for (unsigned attempt = 0; *path && (attempt == 0 || errno == EEXIST); attempt++) {
        (void)sprintf(staging, "%.*s.tracetab.%d-%u.part", parent_len, path, getpid(), attempt);
        if (mkdir(staging, 0777) == 0) {
            f->staging = staging;
            return TT_OK;
        }
    }
    return tt_fail_system(err, errno, "cannot make the folder %s", path);
}

/* Sets *claimed unless the name is taken. False when out of memory. */
static bool claim(folder *f, const char *file_name, bool *claimed)
{
    f->text.len = 0;
    for (const char *c = file_name; *c; c++)
        tt_buffer_add_char(&f->text, (char)(tt_is_letter(*c) ? *c | 0x20 : *c));
    const size_t count = f->taken.count;
    const size_t number = tt_map_add(&f->taken, tt_buffer_str(&f->text));
    *claimed = number == count;
    return number != TT_MAP_NONE && !f->text.failed;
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

static bool is_own_stem(const char *name)
{
    char stem[LONGEST_STEM + 1];
    make_stem(name, stem);
    return strcmp(name, stem) == 0 && !strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static bool name_file(folder *f, tt_csv_file *file)
{
    char stem[LONGEST_STEM + 1];
    char file_name[LONGEST_STEM + 32];
    make_stem(file->table->name, stem);
    (void)snprintf(file_name, sizeof file_name, "%s.csv", stem);
    bool claimed = false;
    /* Starting from the count keeps thousands of clashes from trying the same numbers. */
    for (size_t number = 2; claim(f, file_name, &claimed);
         number += number < 9 ? 1 : f->taken.count) {
        if (claimed) {
            file->path = path_of(f, file_name);
            break;
        }
        (void)snprintf(file_name, sizeof file_name, "%s-%zu.csv", stem, number);
    }
    return file->path != NULL;
}

/* When merging, a table keeps the file that it had, and no other table takes that name. */
static bool keep_old_names(folder *f)
{
    tt_map tables = {.alloc = f->trace->alloc};
    bool fits = true;
    for (size_t i = 0; i < f->count && fits; i++)
        fits = tt_map_add(&tables, tt_str_of(f->files[i].table->name)) != TT_MAP_NONE;
    tt_listed_csv *listed = f->old.listed.items;
    for (size_t i = 0; i < f->old.listed.count && fits; i++) {
        const size_t same = tt_map_find(&tables, tt_str_of(listed[i].table));
        bool claimed = false;
        fits = claim(f, listed[i].file_name, &claimed);
        listed[i].replaced = same != TT_MAP_NONE;
        if (fits && claimed && listed[i].replaced) {
            f->files[same].path = path_of(f, listed[i].file_name);
            fits = f->files[same].path != NULL;
        }
    }
    tt_map_free(&tables);
    return fits;
}

static tt_status name_files(folder *f, tt_error *err)
{
    bool fits = !f->trace->has_selection || keep_old_names(f);
    for (size_t i = 0; i < f->count && fits; i++)
        if (!f->files[i].path && is_own_stem(f->files[i].table->name))
            fits = name_file(f, &f->files[i]);
    for (size_t i = 0; i < f->count && fits; i++)
        if (!f->files[i].path)
            fits = name_file(f, &f->files[i]);
    for (size_t i = 0; f->staging && i < f->count && fits; i++) {
        f->files[i].staged_path = join_path(f, f->staging, strrchr(f->files[i].path, '/') + 1);
        fits = f->files[i].staged_path != NULL;
    }
    return fits ? TT_OK : tt_fail_memory(err);
}

static tt_status remove_stale(folder *f, tt_error *err)
{
    tt_map written = {.alloc = f->trace->alloc};
    bool fits = true;
    for (size_t i = 0; f->old.listed.count && i < f->count && fits; i++)
        fits = tt_map_add(&written, tt_str_of(f->files[i].path)) != TT_MAP_NONE;
    tt_status status = fits ? TT_OK : tt_fail_memory(err);
    const tt_listed_csv *listed = f->old.listed.items;
    for (size_t i = 0; i < f->old.listed.count && status == TT_OK; i++) {
        const char *path = path_of(f, listed[i].file_name);
        if (!path)
            status = tt_fail_memory(err);
        else if (tt_map_find(&written, tt_str_of(path)) == TT_MAP_NONE && unlink(path) != 0 &&
                 errno != ENOENT)
            status = tt_fail_system(err, errno, "cannot remove %s", path);
    }
    tt_map_free(&written);
    return status;
}

/* Someone else's data package names files that are not ours to remove, and is not lost either. */
static tt_status set_aside(folder *f, const char *manifest_path, tt_error *err)
{
    for (unsigned number = 1;; number++) {
        f->text.len = 0;
        tt_buffer_printf(&f->text, "%s.~%u~", manifest_path, number);
        if (!tt_buffer_terminate(&f->text))
            return tt_fail_memory(err);
        if (access(f->text.data, F_OK) == 0)
            continue;
        if (rename(manifest_path, f->text.data) != 0)
            return tt_fail_system(err, errno, "cannot rename %s", manifest_path);
        return TT_OK;
    }
}

/* False if another run has made the folder meanwhile, and so the files must join its own. */
static bool publish_staging(folder *f, tt_new_file *manifest)
{
    if (!f->staging || rename(f->staging, f->path) != 0)
        return false;
    f->staging = NULL;
    tt_new_file_keep(manifest);
    for (size_t i = 0; i < f->count; i++)
        tt_new_file_keep(&f->files[i].file);
    return true;
}

static tt_status publish_each(folder *f, tt_new_file *manifest, const char *manifest_path,
                              tt_error *err)
{
    tt_status status = f->trace->has_selection ? TT_OK : remove_stale(f, err);
    for (size_t i = 0; i < f->count && status == TT_OK; i++)
        status = tt_new_file_commit(&f->files[i].file, err);
    if (status == TT_OK && f->old.foreign)
        status = set_aside(f, manifest_path, err);
    return status == TT_OK ? tt_new_file_commit(manifest, err) : status;
}

static tt_status publish(folder *f, const char *manifest_path, tt_error *err)
{
    const tt_allocator *alloc = f->trace->alloc;
    const char *staged_path = f->staging ? join_path(f, f->staging, manifest_name) : "";
    if (!staged_path)
        return tt_fail_memory(err);
    tt_new_file manifest;
    tt_status status = f->staging
                           ? tt_new_file_stage(&manifest, alloc, manifest_path, staged_path, err)
                           : tt_new_file_open(&manifest, alloc, manifest_path, err);
    f->text.len = 0;
    tt_add_manifest(&f->text, f->files, f->count, f->trace->has_selection ? &f->old : NULL);
    if (status == TT_OK)
        status = tt_buffer_flush(&f->text, manifest.fd, manifest_path, err);
    if (status == TT_OK)
        status = tt_new_file_close(&manifest, err);
    if (status == TT_OK && !publish_staging(f, &manifest))
        status = publish_each(f, &manifest, manifest_path, err);
    tt_new_file_free(&manifest);
    return status;
}

static int compare_longest_first(const void *left, const void *right)
{
    const tt_table *a = ((const tt_csv_file *)left)->table;
    const tt_table *b = ((const tt_csv_file *)right)->table;
    if (a->row_count != b->row_count)
        return a->row_count > b->row_count ? -1 : 1;
    return strcmp(a->name, b->name);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const tt_csv_file *)left)->table->name,
                  ((const tt_csv_file *)right)->table->name);
}

static tt_status write_folder(folder *f, const tt_csv_options *options, tt_error *err)
{
    const char *manifest_path = path_of(f, manifest_name);
    tt_status status = manifest_path ? make_folders(f, err) : tt_fail_memory(err);
    if (status == TT_OK)
        status = tt_read_manifest(&f->old, manifest_path, err);
    if (status == TT_OK)
        status = name_files(f, err);
    qsort(f->files, f->count, sizeof *f->files, compare_longest_first);
    if (status == TT_OK)
        status = tt_write_csv_files(f->trace, f->files, f->count, options, err);
    qsort(f->files, f->count, sizeof *f->files, compare_names);
    return status == TT_OK ? publish(f, manifest_path, err) : status;
}

tt_status tt_write_csv_folder(const tt_trace *trace, const tt_csv_options *options,
                              const char *folder_path, tt_error *err)
{
    const tt_allocator *alloc = trace->alloc;
    folder f = {trace,          folder_path,      .count = trace->listed.count,
                .old = {alloc}, .taken = {alloc}, .text = {alloc}};
    f.files = tt_alloc_zeroed(alloc, f.count, sizeof *f.files);
    if (!f.files)
        return tt_fail_memory(err);
    for (size_t i = 0; i < f.count; i++)
        f.files[i].table = tt_trace_table_at(trace, i);
    tt_store_init(&f.store, alloc);
    f.arena.store = &f.store;

    const tt_status status = write_folder(&f, options, err);
    for (size_t i = 0; i < f.count; i++)
        tt_csv_file_free(&f.files[i]);
    tt_free(alloc, f.files);
    if (f.staging)
        rmdir(f.staging);
    tt_old_manifest_free(&f.old);
    tt_map_free(&f.taken);
    tt_buffer_free(&f.text);
    tt_store_free(&f.store);
    return status;
}
