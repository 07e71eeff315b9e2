/* Filling a tt_error. Each call gives back its status, for `return tt_fail(...)`. */
#ifndef TT_BASE_ERROR_H
#define TT_BASE_ERROR_H

#include <tracetab/base.h>

/* The message is made printable, so it may quote trace text. */
__attribute__((format(printf, 3, 4))) tt_status tt_fail(tt_error *err, tt_status status,
                                                        const char *format, ...);

/* TT_ERR_IO, with the text of system_error after the message. */
__attribute__((format(printf, 3, 4))) tt_status tt_fail_system(tt_error *err, int system_error,
                                                               const char *format, ...);

/* Puts a place such as a file name, and ": ", before the message of a failure from below. */
__attribute__((format(printf, 3, 4))) tt_status tt_fail_in(tt_error *err, tt_status status,
                                                           const char *format, ...);

static inline tt_status tt_fail_memory(tt_error *err)
{
    tt_fail(err, TT_ERR_NOMEM, "out of memory");
    return TT_ERR_NOMEM;
}

/* Hands on a failure that was kept, as from another thread. */
static inline tt_status tt_fail_as(tt_error *err, const tt_error *cause)
{
    if (err)
        *err = *cause;
    return cause->status;
}

/* For a public call that was given a NULL which its header does not allow; pass __func__. */
static inline tt_status tt_fail_null(tt_error *err, const char *function)
{
    tt_fail(err, TT_ERR_ARGUMENT, "%s() was given a NULL", function);
    return TT_ERR_ARGUMENT;
}

#endif
