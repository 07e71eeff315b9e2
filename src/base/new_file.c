/* Files that appear whole or not at all. file.h declares them. */
#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static tt_status fail_to_write(const tt_new_file *file, int cause, tt_error *err)
{
    return cause == ENOMEM ? tt_fail_memory(err)
                           : tt_fail_system(err, cause, "cannot write %s", file->path);
}

static tt_status start(tt_new_file *file, const tt_allocator *alloc, const char *path,
                       tt_error *err)
{
    *file = (tt_new_file){.alloc = alloc, .fd = -1, .path = tt_alloc(alloc, strlen(path) + 1)};
    if (!file->path)
        return tt_fail_memory(err);
    memcpy(file->path, path, strlen(path) + 1);
    return TT_OK;
}

/*
 * The descriptor that a name such as /dev/stdout stands for, or -1. Opening the name instead would
 * lose the position and the append mode of `>> log`.
 */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        if (!tt_str_starts(tt_str_of(path), folders[i]))
            continue;
        tt_str rest = tt_str_of(path + strlen(folders[i]));
        uint64_t number = 0;
        if (tt_take_uint(&rest, &number) && !rest.len && number <= INT_MAX)
            return (int)number;
    }
    return -1;
}

tt_status tt_new_file_open(tt_new_file *file, const tt_allocator *alloc, const char *path,
                           tt_error *err)
{
    const int descriptor = descriptor_named(path);
    struct stat old;
    const bool exists = descriptor < 0 && stat(path, &old) == 0;
    const bool replaces = exists && S_ISREG(old.st_mode);
    char target[PATH_MAX];
    if (replaces && realpath(path, target))
        path = target; /* so that a link stays a link */
    const tt_status status =
        start(file, alloc, strcmp(path, "-") == 0 ? "standard output" : path, err);
    if (status != TT_OK)
        return status;

    if (descriptor >= 0 || (exists && !replaces)) {
        file->fd = descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0)
                                   : open(path, O_WRONLY | O_CLOEXEC);
        return file->fd < 0 ? fail_to_write(file, errno, err) : TT_OK;
    }
    const int failure = tt_unfinished_make(&file->hidden, alloc, path, &file->fd);
    if (failure)
        return fail_to_write(file, failure, err);
    file->temp_path = file->hidden.path;
    if (replaces && fchmod(file->fd, old.st_mode & 0777) != 0)
        return tt_fail_system(err, errno, "cannot keep the permissions of %s", path);
    return TT_OK;
}

/* XXH3 needs a stricter alignment than an allocator gives, so its block has room to spare. */
static XXH3_state_t *hash_state(const tt_new_file *file)
{
    return (XXH3_state_t *)(void *)(file->hash_block +
                                    (-(uintptr_t)file->hash_block & (_Alignof(XXH3_state_t) - 1)));
}

tt_status tt_new_file_stage(tt_new_file *file, const tt_allocator *alloc, const char *path,
                            const char *staged_path, tt_error *err)
{
    const tt_status status = start(file, alloc, path, err);
    if (status != TT_OK)
        return status;
    file->hash_block = tt_alloc_zeroed(alloc, 1, sizeof(XXH3_state_t) + _Alignof(XXH3_state_t));
    if (!file->hash_block)
        return tt_fail_memory(err);
    XXH3_64bits_reset(hash_state(file));
    file->fd = open(staged_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file->fd < 0 ? fail_to_write(file, errno, err) : TT_OK;
}

tt_status tt_new_file_write(tt_new_file *file, tt_str bytes, tt_error *err)
{
    if (file->hash_block)
        XXH3_64bits_update(hash_state(file), bytes.ptr, bytes.len);
    file->checksum.size += bytes.len;
    return tt_write_all(file->fd, bytes, file->path, err);
}

tt_status tt_new_file_close(tt_new_file *file, tt_error *err)
{
    if (file->hash_block)
        file->checksum.hash = XXH3_64bits_digest(hash_state(file));
    tt_free(file->alloc, file->hash_block);
    file->hash_block = NULL;
    const int fd = file->fd;
    file->fd = -1;
    return fd >= 0 && close(fd) != 0 ? fail_to_write(file, errno, err) : TT_OK;
}

tt_status tt_new_file_commit(tt_new_file *file, tt_error *err)
{
    const tt_status status = tt_new_file_close(file, err);
    if (status != TT_OK || !file->temp_path)
        return status;
    const int failure = tt_unfinished_rename(&file->hidden, file->path);
    file->temp_path = file->hidden.path;
    return failure ? fail_to_write(file, failure, err) : TT_OK;
}

void tt_new_file_free(tt_new_file *file)
{
    if (!file->alloc)
        return;
    tt_new_file_close(file, NULL);
    tt_unfinished_remove(&file->hidden);
    tt_free(file->alloc, file->path);
    *file = (tt_new_file){0};
}

bool tt_checksum_of_file(const char *path, tt_checksum *checksum)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    XXH3_state_t state = {0};
    XXH3_64bits_reset(&state);
    *checksum = (tt_checksum){0};
    char block[64 << 10];
    ssize_t got = 0;
    while ((got = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0) {
        XXH3_64bits_update(&state, block, (size_t)got);
        checksum->size += (size_t)got;
    }
    close(fd);
    checksum->hash = XXH3_64bits_digest(&state);
    return got == 0;
}
