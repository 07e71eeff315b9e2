#include "outputs.h"

#include "interrupt.h"
#include "terminal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether path is that file, or a folder that has it no more than depth levels down. */
static bool leads_to(int parent, const char *path, unsigned depth, const struct stat *file)
{
    struct stat about;
    if (fstatat(parent, path, &about, 0) != 0)
        return false;
    if (!S_ISDIR(about.st_mode) || !depth)
        return is_same_file(&about, file);
    const int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return false;
    bool found = false;
    for (const struct dirent *entry = readdir(folder); entry && !found; entry = readdir(folder))
        found = entry->d_name[0] != '.' && leads_to(fd, entry->d_name, depth - 1, file);
    closedir(folder);
    return found;
}

static bool is_read_from(const char *path, unsigned depth, const struct stat *file)
{
    struct stat about;
    if (strcmp(path, "-") == 0)
        return fstat(STDIN_FILENO, &about) == 0 && is_same_file(&about, file);
    return leads_to(AT_FDCWD, path, depth, file);
}

/* The operand or option value through which the command reads a file, or NULL. */
static const char *input_with(const invocation *call, const struct stat *file,
                              bool looks_in_folders)
{
    const unsigned depth =
        looks_in_folders ? 4 : 0; /* as in tracing/events/sched/sched_switch/format */
    if (!S_ISREG(file->st_mode))
        return NULL;
    for (size_t i = 0; i < call->operand_count; i++)
        if (is_read_from(call->operands[i], depth, file))
            return call->operands[i];
    for (size_t i = 0; i < call->option_count; i++) {
        const given_option *option = &call->options[i];
        if (options[option->id].value == VALUE_INPUT && is_read_from(option->value, depth, file))
            return option->value;
    }
    return NULL;
}

static bool spares_inputs(const invocation *call, const char *name, const struct stat *file,
                          bool looks_in_folders)
{
    const char *input = input_with(call, file, looks_in_folders);
    if (input)
        complain("will not write to %s, which this command reads as %s; choose another output",
                 name, strcmp(input, "-") == 0 ? "standard input" : input);
    return !input;
}

/* Of the files in a CSV folder, the library keeps all but the manifest, unless it is forced. */
static bool folder_spares_inputs(const invocation *call, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return true;
    bool spared = true;
    for (const struct dirent *entry = readdir(folder); entry && spared; entry = readdir(folder)) {
        const char *suffix = strrchr(entry->d_name, '.');
        const bool is_at_risk =
            strcmp(entry->d_name, "datapackage.json") == 0 ||
            (option_value(call, OPTION_FORCE) && suffix && strcmp(suffix, ".csv") == 0);
        struct stat about;
        if (is_at_risk && fstatat(dirfd(folder), entry->d_name, &about, 0) == 0)
            spared = spares_inputs(call, entry->d_name, &about, false);
    }
    closedir(folder);
    return spared;
}

static bool is_standard_output(const char *path)
{
    static const char *const names[] = {"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(path, names[i]) == 0)
            return true;
    /* Devices are left out, as two outputs may well both be /dev/null. */
    struct stat named;
    struct stat out;
    return stat(path, &named) == 0 && !S_ISCHR(named.st_mode) && fstat(STDOUT_FILENO, &out) == 0 &&
           is_same_file(&named, &out);
}

static bool may_use_standard_output(const invocation *call, option_id option)
{
    const char *format = option_value(call, OPTION_TO);
    if (option != OPTION_OUTPUT)
        complain("--%s needs a file, as %s prints its result on standard output",
                 options[option].name, commands[call->command].name);
    else if (format && strcmp(format, "sqlite") == 0)
        complain("an SQLite database cannot go to standard output; name a file with -o");
    else
        return true;
    return false;
}

static bool prepare_output(const invocation *call, given_option *option)
{
    if (!*option->value) {
        complain("--%s needs a name", options[option->id].name);
        return false;
    }
    if (is_standard_output(option->value)) {
        option->value = "-";
        return may_use_standard_output(call, option->id);
    }
    struct stat about;
    if (stat(option->value, &about) != 0)
        return true;
    return S_ISDIR(about.st_mode) ? folder_spares_inputs(call, option->value)
                                  : spares_inputs(call, option->value, &about, true);
}

static bool outputs_differ(const invocation *call)
{
    const char *junit = option_value(call, OPTION_JUNIT);
    const char *html = option_value(call, OPTION_HTML);
    struct stat about;
    if (!junit || !html)
        return true;
    const bool same = stat(junit, &about) == 0
                          ? S_ISREG(about.st_mode) && leads_to(AT_FDCWD, html, 0, &about)
                          : strcmp(junit, html) == 0;
    if (same)
        complain("--junit and --html name the same file");
    return !same;
}

bool prepare_outputs(invocation *call)
{
    /* As in `tracetab stream trace.txt >> trace.txt`. An empty file has nothing left to lose. */
    struct stat out;
    if (fstat(STDOUT_FILENO, &out) == 0 && out.st_size &&
        !spares_inputs(call, "standard output", &out, false))
        return false;
    bool writes_files = false;
    for (size_t i = 0; i < call->option_count; i++) {
        if (options[call->options[i].id].value != VALUE_OUTPUT)
            continue;
        if (!prepare_output(call, &call->options[i]))
            return false;
        writes_files = true;
    }
    if (writes_files)
        clean_up_on_signals();
    return outputs_differ(call);
}

#ifdef __GLIBC__ /* where stdout and stderr can be assigned */
static ssize_t write_patiently(void *cookie, const char *data, size_t len)
{
    struct pollfd stream = {*(const int *)cookie, POLLOUT};
    for (size_t done = 0; done < len;) {
        const ssize_t written = write(stream.fd, data + done, len - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&stream, 1, -1);
        else if (errno != EINTR)
            return 0;
    }
    return (ssize_t)len;
}

/* Clearing O_NONBLOCK would be simpler, but the caller shares that flag and may depend on it. */
static FILE *patient_stream(FILE *stream, int *fd, int buffering)
{
    const int flags = fcntl(*fd, F_GETFL);
    if (flags < 0 || !(flags & O_NONBLOCK))
        return stream;
    FILE *patient = fopencookie(fd, "w", (cookie_io_functions_t){.write = write_patiently});
    return patient && setvbuf(patient, NULL, buffering, 0) == 0 ? patient : stream;
}
#endif

void wait_for_slow_readers(void)
{
#ifdef __GLIBC__
    static int descriptors[] = {STDOUT_FILENO, STDERR_FILENO};
    stdout = patient_stream(stdout, &descriptors[0], isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
    stderr = patient_stream(stderr, &descriptors[1], _IOLBF);
#endif
}
