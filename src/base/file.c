#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

tt_status tt_write_all(int fd, tt_str bytes, const char *name, tt_error *err)
{
    while (bytes.len) {
        const ssize_t written = write(fd, bytes.ptr, bytes.len);
        if (written < 0 && errno != EINTR)
            return tt_fail_system(err, errno, "cannot write %s", name);
        if (written > 0)
            bytes = tt_str_from(bytes, (size_t)written);
    }
    return TT_OK;
}

tt_status tt_buffer_flush(tt_buffer *buffer, int fd, const char *name, tt_error *err)
{
    if (buffer->failed)
        return tt_fail_memory(err);
    const tt_str bytes = tt_buffer_str(buffer);
    buffer->len = 0;
    return tt_write_all(fd, bytes, name, err);
}

static tt_status read_to_end(int fd, const char *path, size_t limit, tt_buffer *contents,
                             tt_error *err)
{
    const size_t step = 64 << 10;
    for (const size_t start = contents->len; contents->len - start <= limit;) {
        char *out = tt_buffer_reserve(contents, step);
        if (!out)
            return tt_fail_memory(err);
        const ssize_t got = read(fd, out, step);
        if (got == 0)
            return TT_OK;
        if (got > 0)
            contents->len += (size_t)got;
        else if (errno != EINTR)
            return tt_fail_system(err, errno, "%s", path);
    }
    return tt_fail(err, TT_ERR_LIMIT, "%s: longer than the limit of %zu bytes", path, limit);
}

tt_status tt_read_file(const char *path, size_t limit, tt_buffer *contents, tt_error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return tt_fail_system(err, errno, "%s", path);
    const tt_status status = read_to_end(fd, path, limit, contents, err);
    close(fd);
    return status;
}

tt_status tt_open_unlinked(const char *folder, int *fd, tt_error *err)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/tracetab-XXXXXX", folder);
    *fd = mkostemp(path, O_CLOEXEC);
    if (*fd < 0)
        return tt_fail_system(err, errno, "cannot make a temporary file in %s", folder);
    unlink(path);
    return TT_OK;
}

static tt_status open_hidden(tt_new_file *file, tt_error *err)
{
    const char *slash = strrchr(file->path, '/');
    const int folder_len = slash ? (int)(slash - file->path) + 1 : 0;
    tt_buffer name = {.alloc = file->alloc};
    for (unsigned attempt = 0; file->fd < 0; attempt++) {
        name.len = 0;
        tt_buffer_printf(&name, "%.*s.%.200s.%d-%u.part", folder_len, file->path,
                         file->path + folder_len, getpid(), attempt);
        if (!tt_buffer_terminate(&name)) {
            tt_buffer_free(&name);
            return tt_fail_memory(err);
        }
        file->fd = open(name.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->fd < 0 && errno != EEXIST) {
            const int cause = errno;
            tt_buffer_free(&name);
            return tt_fail_system(err, cause, "cannot write %s", file->path);
        }
    }
    file->temp_path = name.data;
    return TT_OK;
}

static char *copy_path(const tt_allocator *alloc, const char *path)
{
    char *copy = tt_alloc(alloc, strlen(path) + 1);
    return copy ? memcpy(copy, path, strlen(path) + 1) : NULL;
}

tt_status tt_new_file_stage(tt_new_file *file, const tt_allocator *alloc, const char *path,
                            const char *temp_path, tt_error *err)
{
    *file = (tt_new_file){alloc, -1, copy_path(alloc, path), copy_path(alloc, temp_path)};
    if (!file->path || !file->temp_path)
        return tt_fail_memory(err);
    file->fd = open(temp_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file->fd < 0 ? tt_fail_system(err, errno, "cannot write %s", path) : TT_OK;
}

void tt_new_file_keep(tt_new_file *file)
{
    tt_free(file->alloc, file->temp_path);
    file->temp_path = NULL;
}

tt_status tt_new_file_open(tt_new_file *file, const tt_allocator *alloc, const char *path,
                           tt_error *err)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    const bool replaces = exists && S_ISREG(old.st_mode);
    char target[PATH_MAX];
    if (replaces && realpath(path, target))
        path = target; /* a link, such as /dev/stdout, stays a link */

    *file = (tt_new_file){.alloc = alloc, .fd = -1, .path = copy_path(alloc, path)};
    if (!file->path)
        return tt_fail_memory(err);
    if (exists && !replaces) {
        file->fd = open(path, O_WRONLY | O_CLOEXEC);
        return file->fd < 0 ? tt_fail_system(err, errno, "cannot write %s", path) : TT_OK;
    }
    const tt_status status = open_hidden(file, err);
    if (status == TT_OK && replaces && fchmod(file->fd, old.st_mode & 0777) != 0)
        return tt_fail_system(err, errno, "cannot keep the permissions of %s", path);
    return status;
}

tt_status tt_new_file_close(tt_new_file *file, tt_error *err)
{
    const int fd = file->fd;
    file->fd = -1;
    if (fd >= 0 && close(fd) != 0)
        return tt_fail_system(err, errno, "cannot write %s", file->path);
    return TT_OK;
}

tt_status tt_new_file_commit(tt_new_file *file, tt_error *err)
{
    const tt_status status = tt_new_file_close(file, err);
    if (status != TT_OK || !file->temp_path)
        return status;
    if (rename(file->temp_path, file->path) != 0)
        return tt_fail_system(err, errno, "cannot write %s", file->path);
    tt_new_file_keep(file);
    return TT_OK;
}

void tt_new_file_free(tt_new_file *file)
{
    if (!file->alloc)
        return;
    tt_new_file_close(file, NULL);
    if (file->temp_path)
        unlink(file->temp_path);
    tt_free(file->alloc, file->temp_path);
    tt_free(file->alloc, file->path);
    *file = (tt_new_file){0};
}
