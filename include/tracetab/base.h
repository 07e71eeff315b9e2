/** Status codes, errors and the allocator, which every other header uses. */
#ifndef TRACETAB_BASE_H
#define TRACETAB_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tracetab/version.h>

/** Marks what the shared library exports, with C linkage for C++ callers. */
#ifdef __cplusplus
#define TT_API extern "C" __attribute__((visibility("default")))
#else
#define TT_API __attribute__((visibility("default")))
#endif

typedef enum {
    TT_OK = 0,
    TT_ERR_NOMEM,
    TT_ERR_IO,        /**< A system call failed: see tt_error.system_error. */
    TT_ERR_FORMAT,    /**< The input is not what it should be. */
    TT_ERR_DAMAGED,   /**< The input was right up to a point, then cut or corrupt. */
    TT_ERR_LIMIT,     /**< The input is past a documented limit. */
    TT_ERR_ARGUMENT,  /**< The call itself is wrong. */
    TT_ERR_NOT_FOUND, /**< No table, column or metric has that name. */
    TT_STOPPED,       /**< A callback returned false. */
} tt_status;

/** Filled by a call that fails. Every `tt_error *` argument may be NULL. */
typedef struct {
    tt_status status;
    int system_error;  /**< errno for TT_ERR_IO, else 0. */
    char message[512]; /**< One line for a person, safe to print on a terminal. */
} tt_error;

/**
 * Where the library gets its memory. Worker threads call it too, so it must be thread-safe.
 *
 * @p resize behaves as realloc(), except that a size of 0 frees @p block and returns NULL.
 * A zeroed tt_allocator means the C library's.
 */
typedef struct {
    void *(*resize)(void *user, void *block, size_t size);
    void *user;
} tt_allocator;

/**
 * Where a writer sends its bytes, in order. Calls never overlap, though they may come on another
 * thread. Return false to stop, which fails the writer with TT_STOPPED.
 */
typedef struct {
    bool (*write)(void *user, const void *data, size_t len);
    void *user;
} tt_sink;

/** The library's version, such as "1.2.3". */
TT_API const char *tt_version(void);

/**
 * For a program that a signal is about to end: remove the hidden files that writers in this process
 * are still filling. Call it from a thread, not a signal handler, and then exit. Every writer of a
 * named file blocks from then on.
 */
TT_API void tt_abandon_writes(void);

/**
 * Copy trace text into @p out in a form that is safe on a terminal: control characters become
 * `\xNN` and invalid UTF-8 becomes U+FFFD. What does not fit is left off.
 *
 * @param capacity  At least 1; the result is always terminated.
 * @return The result's width in terminal columns.
 */
TT_API size_t tt_printable(const char *text, size_t len, char *out, size_t capacity);

/** Write a count for a person to read, such as "1,234,567", with a terminator. */
TT_API void tt_format_count(uint64_t count, char out[27]);

#endif
