#include "io/file_source.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 1 << 20
};

typedef struct {
    tt_source source;
    int fd;
    uint64_t start; /* where a regular file stood when we were given it */
    uint64_t filled;
    const tt_interrupt *interrupt;
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *progress_user;
    pthread_mutex_t progress_lock;
    uint64_t done;
} file_source;

static void report_progress(file_source *file, size_t bytes)
{
    if (!file->progress)
        return;
    const uint64_t size = file->source.size;
    pthread_mutex_lock(&file->progress_lock);
    file->done += bytes;
    file->progress(file->progress_user, size && file->done > size ? size : file->done, size);
    pthread_mutex_unlock(&file->progress_lock);
}

tt_status tt_fail_interrupted(tt_error *err)
{
    return tt_fail(err, TT_ERR_DAMAGED, "reading was interrupted");
}

static tt_status check_interrupt(const file_source *file, tt_error *err)
{
    if (file->interrupt && atomic_load(&file->interrupt->requested))
        return tt_fail_interrupted(err);
    return TT_OK;
}

static tt_status read_file_at(tt_source *source, uint64_t offset, char *out, size_t len,
                              tt_error *err)
{
    file_source *file = (file_source *)source;
    if (offset > source->size || len > source->size - offset)
        return tt_fail(err, TT_ERR_DAMAGED, "the file ends early");
    for (size_t done = 0; done < len;) {
        const ssize_t got =
            pread(file->fd, out + done, len - done, (off_t)(file->start + offset + done));
        if (got == 0)
            return tt_fail(err, TT_ERR_IO, "the file shrank while it was being read");
        if (got < 0 && errno != EINTR)
            return tt_fail_system(err, errno, "cannot read");
        done += got > 0 ? (size_t)got : 0;
    }
    report_progress(file, len);
    return TT_OK;
}

static tt_status fill_from_file(tt_source *source, char *out, size_t capacity, size_t *got,
                                tt_error *err)
{
    file_source *file = (file_source *)source;
    const uint64_t left = source->size - file->filled;
    const size_t len = left < capacity ? (size_t)left : capacity;
    tt_status status = check_interrupt(file, err);
    if (status == TT_OK)
        status = read_file_at(source, file->filled, out, len, err);
    *got = status == TT_OK ? len : 0;
    file->filled += *got;
    return status;
}

static tt_status fill_from_pipe(tt_source *source, char *out, size_t capacity, size_t *got,
                                tt_error *err)
{
    file_source *file = (file_source *)source;
    struct pollfd waits[] = {{file->fd, POLLIN, 0},
                             {file->interrupt ? file->interrupt->wake_fd : -1, POLLIN, 0}};
    for (;;) {
        const int ready = poll(waits, sizeof waits / sizeof *waits, -1);
        const tt_status status = check_interrupt(file, err);
        if (status != TT_OK)
            return status;
        const ssize_t len = ready > 0 ? read(file->fd, out, capacity) : -1;
        if (len >= 0) {
            *got = (size_t)len;
            report_progress(file, *got);
            return TT_OK;
        }
        if (errno != EINTR && errno != EAGAIN)
            return tt_fail_system(err, errno, "cannot read");
    }
}

static void release_file(tt_source *source)
{
    pthread_mutex_destroy(&((file_source *)source)->progress_lock);
}

tt_status tt_source_of_fd(int fd, const tt_options *options, const tt_interrupt *interrupt,
                          tt_source **source, tt_error *err)
{
    struct stat about;
    if (fstat(fd, &about) != 0)
        return tt_fail_system(err, errno, "cannot read");
    if (S_ISDIR(about.st_mode))
        return tt_fail_system(err, EISDIR, "cannot read");
    file_source *file = tt_alloc(&options->allocator, sizeof *file);
    if (!file)
        return tt_fail_memory(err);
    *file = (file_source){
        .source = {.fill = fill_from_pipe, .release = release_file, .alloc = &options->allocator},
        .fd = fd,
        .interrupt = interrupt,
        .progress = options->progress,
        .progress_user = options->progress_user,
        .progress_lock = PTHREAD_MUTEX_INITIALIZER,
    };

    /* tracefs calls its files regular and empty, so they are read as pipes are. */
    const off_t start = S_ISREG(about.st_mode) && about.st_size ? lseek(fd, 0, SEEK_CUR) : -1;
    if (start >= 0 && start < about.st_size) {
        file->source.fill = fill_from_file;
        file->source.read_at = read_file_at;
        file->source.size = (uint64_t)(about.st_size - start);
        file->start = (uint64_t)start;
    } else if (S_ISFIFO(about.st_mode)) {
        fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES); /* lets the writer run while we parse */
    }
    *source = &file->source;
    return TT_OK;
}
