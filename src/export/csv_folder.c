/*
 * Publishing a folder of CSVs. All files are written to a hidden staging folder first. If nothing
 * stands at the folder's path, the staging folder takes its name. Otherwise, under a lock that
 * other runs respect, the old files are checked against their manifest, and the new ones are moved
 * in.
 */
#include "base/error.h"
#include "base/map.h"
#include "export/csv_names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAMES_SHOWN = 5
};

static const char manifest_name[] = "datapackage.json";

/* Files to tell the user of. */
typedef struct {
    size_t count;
    const char *first[NAMES_SHOWN];
} name_list;

typedef struct {
    const tt_trace *trace;
    tt_csv_options options;
    char *path; /* with no slash at its end */
    const char *manifest_path;
    const char *staged_manifest_path;
    tt_unfinished staging;
    tt_csv_file *files;
    size_t count;

    tt_old_manifest old;
    tt_vector stale;    /* paths of our old files whose tables this trace lacks */
    name_list removed;  /* the same files */
    name_list edited;   /* old files that stay as the user left them, and leave the manifest */
    name_list blocking; /* the user's files that stand where a table must go */
    const char *manifest_backup_path;

    tt_store store;
    tt_arena arena;
    tt_buffer text;
} folder;

static const char *file_name_of(const char *path)
{
    return strrchr(path, '/') + 1;
}

static void list_name(name_list *list, const char *name)
{
    if (list->count < NAMES_SHOWN)
        list->first[list->count] = name;
    list->count++;
}

typedef struct {
    char text[256];
} joined_names;

/* "a.csv, b.csv and 12 more" */
static joined_names join_names(const name_list *list)
{
    joined_names names = {""};
    const size_t room = sizeof names.text - sizeof " and 18446744073709551615 more";
    size_t len = 0;
    size_t shown = 0;
    for (; shown < list->count && shown < NAMES_SHOWN &&
           (!shown || len + strlen(list->first[shown]) + 2 < room);
         shown++)
        len += (size_t)sprintf(names.text + len, "%s%.200s", shown ? ", " : "", list->first[shown]);
    if (shown < list->count)
        (void)sprintf(names.text + len, " and %zu more", list->count - shown);
    return names;
}

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777); /* a failure that matters shows when the staging folder is made */
        *slash = '/';
    }
}

/* Inside an existing folder, which may be a mount point or the only place that we may write. */
static tt_status make_staging(folder *f, bool exists, tt_error *err)
{
    const char *beside = exists ? tt_join_path(&f->arena, f->path, "tracetab") : f->path;
    if (!exists)
        make_parents(f->path);
    const int failure =
        beside ? tt_unfinished_make(&f->staging, f->trace->alloc, beside, NULL) : ENOMEM;
    if (failure && failure != ENOMEM)
        return tt_fail_system(err, failure, "cannot %s the folder %s", exists ? "write in" : "make",
                              f->path);
    if (failure)
        return tt_fail_memory(err);
    f->manifest_path = tt_join_path(&f->arena, f->path, manifest_name);
    f->staged_manifest_path = tt_join_path(&f->arena, f->staging.path, manifest_name);
    return f->manifest_path && f->staged_manifest_path ? TT_OK : tt_fail_memory(err);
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

static tt_status stage_tables(folder *f, tt_error *err)
{
    if (!tt_name_csv_files(f->files, f->count, f->path, NULL, &f->arena))
        return tt_fail_memory(err);
    for (size_t i = 0; i < f->count; i++) {
        tt_csv_file *file = &f->files[i];
        file->staged_path = tt_join_path(&f->arena, f->staging.path, file_name_of(file->path));
        if (!file->staged_path)
            return tt_fail_memory(err);
    }
    qsort(f->files, f->count, sizeof *f->files, compare_longest_first);
    const tt_status status = tt_write_csv_files(f->trace, f->files, f->count, &f->options, err);
    qsort(f->files, f->count, sizeof *f->files, compare_names);
    return status;
}

static tt_status stage_manifest(folder *f, tt_error *err)
{
    f->text.len = 0;
    tt_add_manifest(&f->text, f->files, f->count, &f->old);
    unlink(
        f->staged_manifest_path); /* from a first try, if another run made the folder meanwhile */
    tt_new_file file;
    tt_status status =
        tt_new_file_stage(&file, f->trace->alloc, f->manifest_path, f->staged_manifest_path, err);
    if (status == TT_OK)
        status = tt_buffer_flush(&f->text, file.fd, f->manifest_path, err);
    if (status == TT_OK)
        status = tt_new_file_close(&file, err);
    tt_new_file_free(&file);
    return status;
}

static bool has_contents(const char *path, const struct stat *about, tt_checksum expected)
{
    tt_checksum found;
    return S_ISREG(about->st_mode) && (uint64_t)about->st_size == expected.size &&
           tt_checksum_of_file(path, &found) && found.hash == expected.hash;
}

/* With no checksum to go by, a file counts as edited if it is newer than its manifest. */
static bool is_unedited(const folder *f, tt_listed_csv *listed, const char *path,
                        const struct stat *about)
{
    if (listed->has_checksum)
        return has_contents(path, about, listed->checksum);
    const struct timespec *file = &about->st_mtim;
    const struct timespec *manifest = &f->old.written;
    const bool is_newer = file->tv_sec != manifest->tv_sec ? file->tv_sec > manifest->tv_sec
                                                           : file->tv_nsec > manifest->tv_nsec;
    return S_ISREG(about->st_mode) && !is_newer && tt_checksum_of_file(path, &listed->checksum);
}

/* Decides what becomes of each listed file, and adds those that may be replaced to replaceable. */
static bool judge_listed_files(folder *f, const tt_map *wanted, tt_map *replaceable)
{
    tt_listed_csv *listed = f->old.listed.items;
    for (size_t i = 0; i < f->old.listed.count; i++) {
        const char *path = tt_join_path(&f->arena, f->path, listed[i].file_name);
        struct stat about;
        if (!path)
            return false;
        if (lstat(path, &about) != 0)
            continue;
        const bool is_wanted = tt_map_find(wanted, tt_str_of(path)) != TT_MAP_NONE;
        if (!is_unedited(f, &listed[i], path, &about)) {
            if (!is_wanted)
                list_name(&f->edited, listed[i].file_name);
        } else if (is_wanted) {
            if (tt_map_add(replaceable, tt_str_of(path)) == TT_MAP_NONE)
                return false;
        } else if (f->trace->has_selection) {
            listed[i].carried_over = true;
        } else {
            list_name(&f->removed, listed[i].file_name);
            if (!tt_vector_push_pointer(&f->stale, f->trace->alloc, path))
                return false;
        }
    }
    return true;
}

static tt_status check_destination(folder *f, const tt_csv_file *file, const tt_map *replaceable,
                                   tt_error *err)
{
    struct stat about;
    if (lstat(file->path, &about) != 0)
        return TT_OK;
    if (S_ISDIR(about.st_mode))
        return tt_fail_system(err, EISDIR, "cannot write %s", file->path);
    if (!f->options.force && tt_map_find(replaceable, tt_str_of(file->path)) == TT_MAP_NONE &&
        !has_contents(file->path, &about, file->file.checksum))
        list_name(&f->blocking, file_name_of(file->path));
    if (S_ISREG(about.st_mode) && chmod(file->staged_path, about.st_mode & 0777) != 0)
        return tt_fail_system(err, errno, "cannot keep the permissions of %s", file->path);
    return TT_OK;
}

static tt_status judge_old_files(folder *f, tt_error *err)
{
    tt_map wanted = {.alloc = f->trace->alloc};
    tt_map replaceable = {.alloc = f->trace->alloc};
    bool ok = !f->trace->has_selection ||
              tt_name_csv_files(f->files, f->count, f->path, &f->old, &f->arena);
    for (size_t i = 0; i < f->count && ok; i++)
        ok = tt_map_add(&wanted, tt_str_of(f->files[i].path)) != TT_MAP_NONE;
    tt_status status =
        ok && judge_listed_files(f, &wanted, &replaceable) ? TT_OK : tt_fail_memory(err);
    for (size_t i = 0; i < f->count && status == TT_OK; i++)
        status = check_destination(f, &f->files[i], &replaceable, err);
    tt_map_free(&wanted);
    tt_map_free(&replaceable);
    if (status != TT_OK || !f->blocking.count)
        return status;
    tt_fail(
        err, TT_ERR_IO,
        "%s: nothing was written, so as not to replace what was edited or is not tracetab's: %s",
        f->path, join_names(&f->blocking).text);
    if (err)
        err->system_error = EEXIST;
    return TT_ERR_IO;
}

static tt_status choose_backup_path(folder *f, tt_error *err)
{
    struct stat about;
    for (unsigned number = 1;
         !f->manifest_backup_path || lstat(f->manifest_backup_path, &about) == 0; number++) {
        char name[sizeof manifest_name + 16];
        (void)snprintf(name, sizeof name, "%s.~%u~", manifest_name, number);
        f->manifest_backup_path = tt_join_path(&f->arena, f->path, name);
        if (!f->manifest_backup_path)
            return tt_fail_memory(err);
    }
    return TT_OK;
}

static tt_status move(const char *from, const char *to, tt_error *err)
{
    return rename(from, to) == 0 ? TT_OK : tt_fail_system(err, errno, "cannot write %s", to);
}

static tt_status move_files_in(const folder *f, tt_error *err)
{
    /* Removals come first: where case is ignored, a stale Foo.csv is the new foo.csv. */
    const char *const *stale = f->stale.items;
    for (size_t i = 0; i < f->stale.count; i++)
        if (unlink(stale[i]) != 0 && errno != ENOENT)
            return tt_fail_system(err, errno, "cannot remove %s", stale[i]);
    tt_status status =
        f->manifest_backup_path ? move(f->manifest_path, f->manifest_backup_path, err) : TT_OK;
    for (size_t i = 0; i < f->count && status == TT_OK; i++)
        status = move(f->files[i].staged_path, f->files[i].path, err);
    return status == TT_OK ? move(f->staged_manifest_path, f->manifest_path, err) : status;
}

static void notify(const folder *f, const char *what, const char *names)
{
    tt_error sentence;
    tt_fail(&sentence, TT_OK, "%s: %s %s", f->path, what, names);
    f->options.notice(f->options.notice_user, sentence.message);
}

static void tell_what_happened(const folder *f)
{
    if (f->removed.count)
        notify(f, "removed earlier tables that this trace lacks:", join_names(&f->removed).text);
    if (f->edited.count)
        notify(f, "kept edited files, which the manifest no longer lists:",
               join_names(&f->edited).text);
    if (f->manifest_backup_path)
        notify(f, "kept the datapackage.json that someone else wrote or edited, as",
               file_name_of(f->manifest_backup_path));
}

static tt_status merge(folder *f, tt_error *err)
{
    const int lock = open(f->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return tt_fail_system(err, errno, "cannot write in the folder %s", f->path);
    (void)TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)); /* a file system with no locks goes without */
    tt_status status = tt_read_manifest(&f->old, f->manifest_path, err);
    if (status == TT_OK)
        status = judge_old_files(f, err);
    if (status == TT_OK && f->old.foreign)
        status = choose_backup_path(f, err);
    if (status == TT_OK)
        status = stage_manifest(f, err);
    if (status == TT_OK) {
        tt_unfinished_lock();
        status = move_files_in(f, err);
        tt_unfinished_unlock();
    }
    close(lock);
    if (status == TT_OK && f->options.notice)
        tell_what_happened(f);
    return status;
}

static tt_status write_folder(folder *f, const char *folder_path, tt_error *err)
{
    tt_str path = tt_str_of(folder_path);
    while (path.len > 1 && tt_str_ends(path, "/"))
        path.len--;
    f->path = tt_arena_copy(&f->arena, path);
    if (!f->path)
        return tt_fail_memory(err);
    struct stat about;
    const bool exists = lstat(f->path, &about) == 0;
    tt_status status = make_staging(f, exists, err);
    if (status == TT_OK)
        status = stage_tables(f, err);
    if (status == TT_OK && !exists) {
        status = stage_manifest(f, err);
        if (status == TT_OK && tt_unfinished_rename(&f->staging, f->path) == 0)
            return TT_OK;
    }
    return status == TT_OK ? merge(f, err) : status;
}

tt_status tt_write_csv_folder(const tt_trace *trace, const tt_csv_options *options,
                              const char *folder_path, tt_error *err)
{
    if (!trace || !folder_path || !*folder_path)
        return tt_fail(err, TT_ERR_ARGUMENT,
                       "writing a CSV folder needs a trace and the folder's name");
    const tt_allocator *alloc = trace->alloc;
    folder f = {trace, .count = tt_trace_table_count(trace), .old = {alloc}, .text = {alloc}};
    tt_status status = tt_read_csv_options(&f.options, options, err);
    if (status != TT_OK)
        return status;
    f.options.size = sizeof f.options;
    f.files = tt_alloc_zeroed(alloc, f.count, sizeof *f.files);
    if (!f.files)
        return tt_fail_memory(err);
    for (size_t i = 0; i < f.count; i++)
        f.files[i].table = tt_trace_table_at(trace, i);
    tt_store_init(&f.store, alloc);
    f.arena.store = &f.store;

    status = write_folder(&f, folder_path, err);
    for (size_t i = 0; i < f.count; i++)
        tt_csv_file_free(&f.files[i]);
    tt_free(alloc, f.files);
    tt_unfinished_remove(&f.staging);
    tt_old_manifest_free(&f.old);
    tt_vector_free(&f.stale, alloc);
    tt_buffer_free(&f.text);
    tt_store_free(&f.store);
    return status;
}
