#include "input/reader.h"

#include "base/error.h"

bool tt_is_perfetto(tt_str start)
{
    (void)start;
    return false;
}

tt_status tt_read_perfetto(const tt_load_job *job, tt_source *source, tt_error *err)
{
    (void)job;
    (void)source;
    return tt_fail(err, TT_ERR_FORMAT, "Perfetto traces are not supported yet");
}
