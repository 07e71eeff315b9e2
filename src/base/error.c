#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 4, 0))) static void
describe(tt_error *err, tt_status status, const char *cause, const char *format, va_list args)
{
    char text[sizeof err->message];
    (void)vsnprintf(text, sizeof text, format, args);
    const size_t len = strlen(text);
    if (cause)
        (void)snprintf(text + len, sizeof text - len, ": %s", cause);
    err->status = status;
    tt_printable(text, strlen(text), err->message, sizeof err->message);
}

tt_status tt_fail(tt_error *err, tt_status status, const char *format, ...)
{
    if (!err)
        return status;
    va_list args;
    va_start(args, format);
    describe(err, status, NULL, format, args);
    va_end(args);
    err->system_error = 0;
    return status;
}

tt_status tt_fail_system(tt_error *err, int system_error, const char *format, ...)
{
    if (!err)
        return TT_ERR_IO;
    char cause[128];
    va_list args;
    va_start(args, format);
    describe(err, TT_ERR_IO, strerror_r(system_error, cause, sizeof cause), format, args);
    va_end(args);
    err->system_error = system_error;
    return TT_ERR_IO;
}

tt_status tt_fail_in(tt_error *err, tt_status status, const char *format, ...)
{
    if (!err)
        return status;
    va_list args;
    va_start(args, format);
    describe(err, status, err->message, format, args);
    va_end(args);
    return status;
}
