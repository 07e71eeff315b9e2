#include "analysis/metrics/probes.h"
#include "base/error.h"
#include "base/number.h"
#include "table/batch.h"

tt_status tt_read_track_facts(const tt_probe *probe, tt_vector *owners, tt_error *err)
{
    enum {
        ID,
        NAME,
        PID,
        TID,
        COLUMNS
    };
    static const tt_binding bindings[] = {
        {"id", TT_AS_INT}, {"name", TT_AS_VALUE}, {"pid", TT_AS_INT}, {"tid", TT_AS_INT}};
    const tt_table *tracks = NULL;
    tt_batch_reader *reader = NULL;
    tt_status status = tt_trace_table(probe->trace, "track", &tracks, err);
    if (status == TT_OK)
        status = tt_batch_reader_new(tracks, bindings, COLUMNS, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));) {
        for (size_t i = 0; i < batch->rows && status == TT_OK; i++) {
            const int64_t id = batch->columns[ID].ints[i];
            if (id < 0)
                continue;
            if (tt_vector_extend(owners, probe->trace->alloc, sizeof(tt_track_facts),
                                 (size_t)id + 1))
                ((tt_track_facts *)owners->items)[id] =
                    (tt_track_facts){tt_value_str(batch->columns[NAME].values[i]),
                                     batch->columns[PID].ints[i], batch->columns[TID].ints[i]};
            else
                status = tt_fail_memory(err);
        }
    }
    tt_batch_reader_free(reader);
    return status;
}

tt_str tt_process_key(const tt_probe *probe, int64_t pid, int64_t ts_ns, tt_number_text *scratch)
{
    if (pid == TT_UNKNOWN)
        return tt_str_of("");
    const tt_process *process = tt_model_process(probe->model, pid, ts_ns);
    if (process && process->name.len)
        return process->name;
    const tt_thread *leader = tt_model_thread(probe->model, pid, ts_ns);
    if (leader && leader->name.len)
        return leader->name;
    return tt_str_span(scratch->bytes, tt_put_int(scratch->bytes, pid));
}
