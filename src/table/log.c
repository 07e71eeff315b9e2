#include "table/log.h"

bool tt_log_seal(tt_log *log)
{
    if (!log->store.alloc)
        tt_spill_init_store(log->spill, &log->store);
    tt_sorted_run *run = tt_vector_push(&log->runs, log->spill->alloc, sizeof *run);
    if (!run)
        return false;
    if (tt_seal_run(log->spill, &log->store, &log->open, log->item_size, run, &log->failure) ==
        TT_OK)
        return true;
    log->runs.count--;
    return false;
}

size_t tt_log_count(const tt_log *log)
{
    size_t count = log->open.len / log->item_size;
    for (size_t i = 0; i < log->runs.count; i++)
        count += ((const tt_sorted_run *)log->runs.items)[i].count;
    return count;
}

tt_merger tt_log_read(tt_log *log)
{
    tt_merger merger = {.spill = log->spill, .item_size = log->item_size};
    merger.failed = log->failure.status != TT_OK || (log->open.len && !tt_log_seal(log));
    const tt_sorted_run *runs = log->runs.items;
    for (size_t i = 0; i < log->runs.count; i++)
        tt_merger_add(&merger, &runs[i], 0, runs[i].count);
    return merger;
}

void tt_log_free(tt_log *log)
{
    if (!log->spill)
        return;
    tt_buffer_free(&log->open);
    tt_vector_free(&log->runs, log->spill->alloc);
    tt_store_free(&log->store);
}
