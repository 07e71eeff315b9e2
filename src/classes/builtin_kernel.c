/*
 * Much-used events that inference cannot get right: their values have no keys, are bare hex, or
 * have other names in a binary trace. A layout that starts with the kernel's first field name is
 * the raw spelling.
 */
#include "classes/builtin.h"

const tt_builtin tt_kernel_classes[] = {
    /* Block requests. Newer kernels print the I/O priority as class, hint and level. */
    {"block_rq_insert block_rq_issue block_rq_merge block_io_start block_io_done",
     .layouts =
         {
             "{dev:dev} {rwbs:word} {bytes:int} ({cmd}) {sector:int} + {nr_sector:int} "
             "[{comm:task}]",
             "{dev:dev} {rwbs:word} {bytes:int} ({cmd}) {sector:int} + {nr_sector:int} "
             "{ioprio:word} [{comm:task}]",
         }},
    {"block_rq_complete block_rq_error block_rq_requeue block_rq_abort",
     .layouts =
         {
             "{dev:dev} {rwbs:word} ({cmd}) {sector:int} + {nr_sector:int} [{error:int}]",
             "{dev:dev} {rwbs:word} ({cmd}) {sector:int} + {nr_sector:int} {ioprio:word} "
             "[{error:int}]",
             "dev={dev:dev} sector={sector:int} nr_sector={nr_sector:int} errors={error:int}",
         }},
    {"block_bio_queue block_bio_backmerge block_bio_frontmerge block_bio_bounce block_getrq "
     "block_sleeprq",
     .layouts = {"{dev:dev} {rwbs} {sector:int} + {nr_sector:int} [{comm:task}]"}},
    {"block_bio_complete",
     .layouts = {"{dev:dev} {rwbs:word} {sector:int} + {nr_sector:int} [{error:int}]"}},
    {"block_bio_remap block_rq_remap",
     .layouts =
         {
             "{dev:dev} {rwbs:word} {sector:int} + {nr_sector:int} <- ({old_dev:dev}) "
             "{old_sector:int}",
             "{dev:dev} {rwbs:word} {sector:int} + {nr_sector:int} <- ({old_dev:dev}) "
             "{old_sector:int} {nr_bios:int}",
         }},
    {"block_split",
     .layouts = {"{dev:dev} {rwbs:word} {sector:int} / {new_sector:int} [{comm:task}]"}},
    {"block_plug", .layouts = {"[{comm:task}]"}},
    {"block_unplug", .layouts = {"[{comm:task}] {nr_rq:int}"}},

    /* Work items. A pointer is "(____ptrval____)" until the kernel has a key to hash it with. */
    {"workqueue_queue_work", .layouts =
                                 {
                                     "work struct={work:hex} function={function} "
                                     "workqueue={workqueue} req_cpu={req_cpu:int} cpu={cpu:int32}",
                                     "work struct={work:word} function={function} "
                                     "workqueue={workqueue} req_cpu={req_cpu:int} cpu={cpu:int32}",
                                 }},
    {"workqueue_activate_work", .layouts =
                                    {
                                        "work struct {work:hex}",
                                        "work struct {work:hex} function={function}",
                                        "work struct {work:word}",
                                    }},
    {"workqueue_execute_start workqueue_execute_end sched_kthread_work_execute_start "
     "sched_kthread_work_execute_end",
     .layouts =
         {
             "work struct {work:hex}: function {function}",
             "work struct {work:word}: function {function}",
             "work struct {work:hex}",
         }},
    {"sched_kthread_work_queue_work",
     .layouts =
         {
             "work struct={work:hex} function={function} worker={worker:hex}",
             "work struct={work:word} function={function} worker={worker:word}",
         }},

    /* Timers */
    {"timer_init timer_cancel timer_expire_exit", .layouts = {"timer={timer:hex}"}},
    {"timer_expire_entry",
     .layouts =
         {
             "timer={timer:hex} function={function} now={now:int}",
             "timer={timer:hex} function={function} now={now:int} baseclk={baseclk:int}",
         }},
    {"timer_start",
     .layouts =
         {
             "timer={timer:hex} function={function} expires={expires:int} [timeout={timeout:int}]",
             "timer={timer:hex} function={function} expires={expires:int} [timeout={timeout:int}] "
             "cpu={cpu:int} idx={idx:int} flags={flags:auto}",
         }},
    {"hrtimer_cancel hrtimer_expire_exit", .layouts = {"hrtimer={hrtimer:hex}"}},
    {"hrtimer_init hrtimer_setup",
     .layouts = {"hrtimer={hrtimer:hex} clockid={clockid:word} mode={mode:word}"}},
    {"hrtimer_expire_entry", .layouts =
                                 {
                                     "hrtimer={hrtimer:hex} function={function} now={now:int}",
                                     "hrtimer={hrtimer:hex} now={now:int} function={function}",
                                 }},
    {"hrtimer_start",
     .layouts =
         {
             "hrtimer={hrtimer:hex} function={function} expires={expires:int} "
             "softexpires={softexpires:int}",
             "hrtimer={hrtimer:hex} function={function} expires={expires:int} "
             "softexpires={softexpires:int} mode={mode:word}",
             "hrtimer={hrtimer:hex} function={function} expires={expires:int} "
             "softexpires={softexpires:int} mode={mode:word} was_armed={was_armed:int}",
         }},

    /* Android's binder */
    {"binder_transaction",
     .layouts =
         {
             "transaction={transaction:int} dest_node={dest_node:int} dest_proc={dest_proc:int} "
             "dest_thread={dest_thread:int} reply={reply:int} flags={flags:hex} code={code:hex}",
             "debug_id={transaction:int} target_node={dest_node:int} to_proc={dest_proc:int} "
             "to_thread={dest_thread:int} reply={reply:int} code={code:hex} flags={flags:hex}",
         }},
    {"binder_transaction_received",
     .layouts = {"transaction={transaction:int}", "debug_id={transaction:int}"}},
    {"binder_transaction_alloc_buf binder_transaction_buffer_release",
     .layouts =
         {
             "transaction={transaction:int} data_size={data_size:int} "
             "offsets_size={offsets_size:int}",
             "transaction={transaction:int} data_size={data_size:int} "
             "offsets_size={offsets_size:int} extra_buffers_size={extra_buffers_size:int}",
             "debug_id={transaction:int} data_size={data_size:int} offsets_size={offsets_size:int}",
         }},
    {"binder_set_priority", .layouts = {"proc={proc:int} thread={thread:int} old={old_prio:int} => "
                                        "new={new_prio:int} desired={desired_prio:int}"}},
    {"binder_txn_latency_free",
     .layouts =
         {
             "transaction={transaction:int} from {from_proc:int}:{from_thread:int} to "
             "{to_proc:int}:{to_thread:int} flags={flags:hex} code={code:hex}",
             "debug_id={transaction:int}",
         }},
    {"binder_command binder_return", .layouts = {"cmd={cmd:hex}", "cmd={cmd:hex} {name:word}"}},

    /* Memory. trace-cmd's kmem plugin puts the caller in front. */
    {"kmalloc kmalloc_node kmem_cache_alloc kmem_cache_alloc_node",
     .layouts =
         {
             "call_site={call_site} ptr={ptr:hex} bytes_req={bytes_req:int} "
             "bytes_alloc={bytes_alloc:int} gfp_flags={gfp_flags:word}",
             "call_site={call_site} ptr={ptr:hex} bytes_req={bytes_req:int} "
             "bytes_alloc={bytes_alloc:int} gfp_flags={gfp_flags:word} node={node:int} "
             "accounted={accounted:word}",
             "({_}) call_site={call_site} ptr={ptr:hex} bytes_req={bytes_req:int} "
             "bytes_alloc={bytes_alloc:int} gfp_flags={gfp_flags:word}",
         }},
    {"kfree kmem_cache_free", .layouts =
                                  {
                                      "call_site={call_site} ptr={ptr:hex}",
                                      "call_site={call_site} ptr={ptr:hex} name={name}",
                                      "({_}) call_site={call_site} ptr={ptr:hex}",
                                  }},
    {"rss_stat", .layouts =
                     {
                         "mm_id={mm_id:int} curr={curr:int} type={member:word} size={size:int}B",
                         "mm_id={mm_id:int} curr={curr:int} member={member:word} size={size:int}B",
                         "member={member:word} size={size:int}B",
                     }},
    {"mm_filemap_add_to_page_cache mm_filemap_delete_from_page_cache",
     .layouts =
         {
             "dev {dev:dev} ino {ino:hex} pfn={pfn:int} ofs={ofs:int}",
             "dev {dev:dev} ino {ino:hex} pfn={pfn:int} ofs={ofs:int} order={order:int}",
             "dev {dev:dev} ino {ino:hex} page={page:hex} pfn={pfn:int} ofs={ofs:int}",
             "pfn={pfn:int} i_ino={ino:hex} index={index:int} s_dev={dev:dev}",
         }},
    /* With a plain blank, "shrink" would be taught as the key of the count. */
    {"mm_shrink_slab_start",
     .layouts = {"{shrink} {shr:hex}: nid: {nid:int} objects to "
                 "shrink{_:blanks}{nr_objects_to_shrink:int} "
                 "gfp_flags {gfp_flags} cache items {cache_items:int} delta {delta:int} total_scan "
                 "{total_scan:int} priority {priority:int}"}},
    {"mm_shrink_slab_end",
     .layouts =
         {"{shrink} {shr:hex}: nid: {nid:int} unused scan count {unused_scan:int} new scan count "
          "{new_scan:int} total_scan {total_scan:int} last shrinker return val {retval:int}"}},

    /* Devices and their power */
    {"clk_prepare clk_unprepare clk_enable clk_disable module_free",
     .layouts = {"name={name}", "{name}"}},
    {"clk_set_rate clk_set_rate_complete",
     .layouts = {"name={name} rate={rate:int}", "{name} {rate:int}"}},
    {"rpm_idle rpm_resume rpm_suspend rpm_usage",
     .layouts = {"{name} flags-{flags:hex} "
                 "cnt-{usage_count:int}{_:blanks}dep-{disable_depth:int}{_:blanks}auto-{runtime_"
                 "auto:int} p-{request_pending:int} irq-{irq_safe:int} child-{child_count:int}"}},
    {"suspend_resume", .layouts = {"{action}[{val:int}] {start:word}"}},
    {"device_pm_callback_start",
     .layouts = {"{driver} {device}, parent: {parent}, {pm_ops}[{event}]",
                 "{device}, parent: {parent}, {pm_ops}[{event}]"}},
    {"device_pm_callback_end",
     .layouts = {"{driver} {device}, err={error:int}", "{device}, err={error:int}"}},
    {"wakeup_source_activate wakeup_source_deactivate",
     .layouts = {"name={name} state={state:hex}", "{name} state={state:hex}"}},
    {"cpuhp_enter cpuhp_multi_enter",
     .layouts = {"cpu: {cpu:int} target: {target:int} step: {idx:int} ({fun})"}},
    {"cpuhp_exit",
     .layouts = {"cpu: {cpu:int}  state: {state:int} step: {idx:int} ret: {ret:int}"}},
    {"ipi_entry ipi_exit", .layouts = {"({reason})"}},
    {"ipi_raise", .layouts = {"target_mask={target_cpus:cpumask} ({reason})"}},
    {"napi_poll", .layouts =
                      {
                          "napi poll on napi struct {napi:hex} for device {dev_name:word}",
                          "napi poll on napi struct {napi:hex} for device {dev_name:word} work "
                          "{work:int} budget {budget:int}",
                      }},
    {"console", .layouts = {"msg={msg}", "{msg}"}},
    {0},
};
