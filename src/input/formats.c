#include "input/reader.h"

#include "base/error.h"

tt_status tt_read_formats(const tt_options *options, const char *path, tt_formats **formats,
                          tt_error *err)
{
    (void)options;
    (void)formats;
    return tt_fail(err, TT_ERR_FORMAT, "%s: format files are not supported yet", path);
}
