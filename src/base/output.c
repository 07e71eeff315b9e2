#include "base/output.h"

#include "base/error.h"

tt_status tt_output_flush(const tt_output *output, tt_buffer *buffer, tt_error *err)
{
    if (!(output->sink.write || output->file) || buffer->failed)
        return tt_buffer_flush(buffer, output->fd, output->name, err);
    const tt_str bytes = tt_buffer_str(buffer);
    buffer->len = 0;
    if (output->file)
        return tt_new_file_write(output->file, bytes, err);
    if (bytes.len && !output->sink.write(output->sink.user, bytes.ptr, bytes.len))
        return tt_fail(err, TT_STOPPED, "writing %s was stopped", output->name);
    return TT_OK;
}
