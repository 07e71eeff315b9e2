/* The events that atrace and Perfetto record on a phone, besides the scheduler's. */
#include "classes/builtin.h"

const tt_builtin tt_android_classes[] = {
    /* Binder */
    {.name = "binder_transaction",
     .overridable = true,
     .layouts =
         {
             "transaction={transaction:int} dest_node={dest_node:int} dest_proc={dest_proc:int} "
             "dest_thread={dest_thread:int} reply={reply:int} flags={flags:hex} code={code:hex}",
             "debug_id={transaction:int} target_node={dest_node:int} to_proc={dest_proc:int} "
             "to_thread={dest_thread:int} reply={reply:int} code={code:bits} flags={flags:bits}",
         }},
    {.name = "binder_transaction_received",
     .overridable = true,
     .layouts = {"transaction={transaction:int}", "debug_id={transaction:int}"}},
    {.name = "binder_transaction_alloc_buf",
     .siblings = {"binder_transaction_buffer_release"},
     .overridable = true,
     .layouts =
         {
             "transaction={transaction:int} data_size={data_size:int} "
             "offsets_size={offsets_size:int}",
             "transaction={transaction:int} data_size={data_size:int} "
             "offsets_size={offsets_size:int} extra_buffers_size={extra_buffers_size:int}",
             "debug_id={transaction:int} data_size={data_size:int} offsets_size={offsets_size:int}",
         }},
    {.name = "binder_set_priority",
     .overridable = true,
     .layouts = {"proc={proc:int} thread={thread:int} old={old_prio:int} => "
                 "new={new_prio:int} desired={desired_prio:int}"}},
    {.name = "binder_txn_latency_free",
     .overridable = true,
     .layouts =
         {
             "transaction={transaction:int} from {from_proc:int}:{from_thread:int} to "
             "{to_proc:int}:{to_thread:int} flags={flags:hex} code={code:hex}",
             "debug_id={transaction:int}",
         }},
    {.name = "binder_command",
     .siblings = {"binder_return"},
     .overridable = true,
     .layouts = {"cmd={cmd:bits}", "cmd={cmd:bits} {name:word}"}},

    /* Memory */
    {.name = "lowmemory_kill",
     .overridable = true,
     .layouts = {"{comm:task} ({pid:int}), page cache {pagecache_size:int}kB (limit "
                 "{pagecache_limit:int}kB), free {free:int}Kb"}},
    {.name = "oom_score_adj_update",
     .overridable = true,
     .layouts = {"pid={pid:int} comm={comm:task} oom_score_adj={oom_score_adj:int}"}},
    {.name = "ion_stat",
     .overridable = true,
     .layouts =
         {"buffer_id={buffer_id:int} len={len:int}B total_allocated={total_allocated:int}B"}},
    {.name = "dma_heap_stat",
     .overridable = true,
     .layouts = {"inode={inode:int} len={len:int}B total_allocated={total_allocated:int}B"}},

    /* Fences, to Linux 4.9 */
    {.name = "sync_timeline",
     .siblings = {"sync_pt"},
     .overridable = true,
     .layouts =
         {
             "name={name} value={value:auto}",
             "timeline={name} value={value:auto}",
         }},
    {.name = "sync_wait",
     .overridable = true,
     .layouts =
         {
             "{begin:word} name={name} state={state:int}",
             "name={name} status={state:int} begin={begin:word}",
         }},

    /* Storage */
    {.name = "android_fs_dataread_start",
     .siblings = {"android_fs_datawrite_start", "f2fs_dataread_start", "f2fs_datawrite_start"},
     .overridable = true,
     .layouts =
         {
             "entry_name {entry_name}, offset {offset:int}, bytes {bytes:int}, cmdline {cmdline}, "
             "pid {pid:int}, i_size {i_size:int}, ino {ino:int}",
             "pathbuf={entry_name} offset={offset:int}",
         }},
    {.name = "android_fs_dataread_end",
     .siblings = {"android_fs_datawrite_end", "f2fs_dataread_end", "f2fs_datawrite_end"},
     .overridable = true,
     .layouts = {"ino {ino:int}, offset {offset:int}, bytes {bytes:int}"}},
    {0},
};
