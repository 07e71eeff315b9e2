#include "export/chrome_tracks.h"

#include "base/error.h"
#include "table/batch.h"

enum {
    KERNEL_PID_LIMIT = 1 << 22
};

static tt_chrome_track track_of(tt_value name, tt_str kind, int64_t pid, int64_t tid)
{
    return (tt_chrome_track){
        .name = name,
        .pid = pid,
        .tid = tid,
        .is_thread = tt_str_is(kind, "thread"),
        .is_process = tt_str_is(kind, "process"),
        .is_counter = tt_str_is(kind, "counter"),
        .is_thread_time = tid != TT_UNKNOWN && tt_str_is(tt_value_str(name), "thread_time"),
    };
}

static tt_status read_tracks(tt_chrome *chrome, tt_error *err)
{
    enum {
        NAME,
        KIND,
        PID,
        TID,
        COLUMNS
    };
    static const tt_binding bindings[] = {
        [NAME] = {"name", TT_AS_VALUE},
        [KIND] = {"kind", TT_AS_VALUE},
        [PID] = {"pid", TT_AS_INT},
        [TID] = {"tid", TT_AS_INT},
    };
    tt_batch_reader *reader = NULL;
    const tt_status status =
        tt_batch_reader_new(chrome->tables[TT_CHROME_TRACKS], bindings, COLUMNS, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));) {
        const tt_array *c = batch->columns;
        for (size_t i = 0; i < batch->rows; i++)
            chrome->tracks[batch->first_row + i] = track_of(
                c[NAME].values[i], tt_value_str(c[KIND].values[i]), c[PID].ints[i], c[TID].ints[i]);
    }
    tt_batch_reader_free(reader);
    return status;
}

static int64_t id_above(int64_t spare, int64_t id)
{
    return id >= spare && id < INT32_MAX ? id + 1 : spare;
}

static void give_ids(tt_chrome *chrome, size_t count)
{
    int64_t spare = KERNEL_PID_LIMIT;
    for (size_t id = 0; id < count; id++)
        spare = id_above(id_above(spare, chrome->tracks[id].pid), chrome->tracks[id].tid);
    chrome->global_pid = spare;
    chrome->cpus_pid = spare + 1;
    chrome->first_cpu_tid = spare + 2;
    for (tt_chrome_track *track = chrome->tracks; track < chrome->tracks + count; track++) {
        track->pid = track->pid == TT_UNKNOWN ? chrome->global_pid : track->pid;
        track->tid = track->tid == TT_UNKNOWN ? track->pid : track->tid;
        chrome->has_async_tracks |= !track->is_thread && !track->is_counter;
    }
}

/* Viewers merge the counters of one process that have the same name, unless they have ids. */
static bool mark_namesakes(tt_chrome *chrome, size_t count)
{
    tt_map seen = {.alloc = chrome->trace->alloc};
    tt_buffer key = {.alloc = chrome->trace->alloc};
    size_t number = 0;
    for (size_t id = 0; id < count && number != TT_MAP_NONE; id++) {
        tt_chrome_track *track = &chrome->tracks[id];
        if (!track->is_counter)
            continue;
        key.len = 0;
        tt_buffer_add(&key, tt_bytes_of(&track->pid, sizeof track->pid));
        tt_buffer_add(&key, tt_value_str(track->name));
        const size_t known = seen.count;
        number = key.failed ? TT_MAP_NONE : tt_map_add(&seen, tt_buffer_str(&key));
        track->needs_id = number < known;
    }
    tt_map_free(&seen);
    tt_buffer_free(&key);
    return number != TT_MAP_NONE;
}

tt_status tt_chrome_place_tracks(tt_chrome *chrome, tt_error *err)
{
    const size_t count = chrome->tables[TT_CHROME_TRACKS]->row_count;
    chrome->tracks = tt_alloc_zeroed(chrome->trace->alloc, count, sizeof *chrome->tracks);
    if (!chrome->tracks)
        return tt_fail_memory(err);
    const tt_status status = read_tracks(chrome, err);
    if (status != TT_OK)
        return status;
    give_ids(chrome, count);
    return mark_namesakes(chrome, count) ? TT_OK : tt_fail_memory(err);
}
