#include "base/error.h"

#include <tracetab/classes.h>

tt_status tt_parser_load_classes(tt_parser *parser, const char *path, tt_error *err)
{
    (void)parser;
    return tt_fail(err, TT_ERR_ARGUMENT, "%s: class files are not supported yet", path);
}

tt_status tt_write_classes(const tt_trace *trace, int fd, tt_error *err)
{
    (void)trace;
    (void)fd;
    return tt_fail(err, TT_ERR_ARGUMENT, "class files are not supported yet");
}
