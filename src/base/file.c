#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

tt_status tt_write_all(int fd, tt_str bytes, const char *name, tt_error *err)
{
    while (bytes.len) {
        const ssize_t written = write(fd, bytes.ptr, bytes.len);
        if (written < 0 && errno == EAGAIN)
            poll(&(struct pollfd){fd, POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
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
