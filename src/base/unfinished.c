#include "base/unfinished.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tt_unfinished *entries;

void tt_unfinished_lock(void)
{
    pthread_mutex_lock(&lock);
}

void tt_unfinished_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static int create(const char *path, int *fd)
{
    if (!fd)
        return mkdir(path, 0777) == 0 ? 0 : errno;
    *fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return *fd >= 0 ? 0 : errno;
}

int tt_unfinished_make(tt_unfinished *entry, const tt_allocator *alloc, const char *final_path,
                       int *fd)
{
    const char *slash = strrchr(final_path, '/');
    const int folder_len = slash ? (int)(slash - final_path) + 1 : 0;
    tt_buffer path = {.alloc = alloc};
    int failure = EEXIST;
    tt_unfinished_lock();
    for (unsigned attempt = 0; failure == EEXIST; attempt++) {
        path.len = 0;
        tt_buffer_printf(&path, "%.*s.%.200s.%d-%u.part", folder_len, final_path,
                         final_path + folder_len, getpid(), attempt);
        failure = tt_buffer_terminate(&path) ? create(path.data, fd) : ENOMEM;
    }
    if (failure) {
        tt_buffer_free(&path);
    } else {
        *entry = (tt_unfinished){alloc, path.data, entries};
        entries = entry;
    }
    tt_unfinished_unlock();
    return failure;
}

static void forget(tt_unfinished *entry)
{
    tt_unfinished **link = &entries;
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    tt_free(entry->alloc, entry->path);
    *entry = (tt_unfinished){0};
}

int tt_unfinished_rename(tt_unfinished *entry, const char *final_path)
{
    tt_unfinished_lock();
    const int failure = rename(entry->path, final_path) == 0 ? 0 : errno;
    if (!failure)
        forget(entry);
    tt_unfinished_unlock();
    return failure;
}

/* Returns whether it removed any. */
static bool remove_files_in(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool removed = false;
    for (const struct dirent *file = readdir(folder); file; file = readdir(folder))
        removed |= unlinkat(dirfd(folder), file->d_name, 0) == 0;
    closedir(folder);
    return removed;
}

static void remove_path(const char *path)
{
    /* Workers may still be adding files to a folder, until it is gone. */
    while (remove(path) != 0 && remove_files_in(path))
        continue;
}

void tt_unfinished_remove(tt_unfinished *entry)
{
    if (!entry->path)
        return;
    tt_unfinished_lock();
    remove_path(entry->path);
    forget(entry);
    tt_unfinished_unlock();
}

void tt_abandon_writes(void)
{
    tt_unfinished_lock(); /* for good, so that no writer makes another file or reports a failure */
    for (const tt_unfinished *entry = entries; entry; entry = entry->next)
        remove_path(entry->path);
}
