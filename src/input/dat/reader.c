#include "input/reader.h"

#include "base/error.h"

tt_status tt_read_trace_dat(const tt_load_job *job, tt_source *source, tt_error *err)
{
    (void)job;
    (void)source;
    return tt_fail(err, TT_ERR_FORMAT, "trace.dat is not supported yet");
}
