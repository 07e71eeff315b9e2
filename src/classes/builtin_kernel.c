/*
 * Much-used events that inference cannot get right: their values have no keys, are bare hex, or
 * have other names in a binary trace. A layout that starts with the kernel's first field name is
 * the raw spelling.
 */
#include "classes/builtin.h"

const tt_builtin tt_kernel_classes[] = {
    /* Block requests. Newer kernels print the I/O priority as class, hint and level. */
    {.name = "block_rq_insert",
     .siblings = {"block_rq_issue", "block_rq_merge", "block_io_start", "block_io_done"},
     .overridable = true,
     .layouts =
         {
             "{dev:dev} {rwbs:word} {bytes:int} ({cmd}) {sector:int} + {nr_sector:int} "
             "[{comm:task}]",
             "{dev:dev} {rwbs:word} {bytes:int} ({cmd}) {sector:int} + {nr_sector:int} "
             "{ioprio:word} [{comm:task}]",
         }},
    {.name = "block_rq_complete",
     .siblings = {"block_rq_error", "block_rq_requeue", "block_rq_abort"},
     .overridable = true,
     .layouts =
         {
             "{dev:dev} {rwbs:word} ({cmd}) {sector:int} + {nr_sector:int} [{error:int}]",
             "{dev:dev} {rwbs:word} ({cmd}) {sector:int} + {nr_sector:int} {ioprio:word} "
             "[{error:int}]",
             "dev={dev:dev} sector={sector:int} nr_sector={nr_sector:int} errors={error:int}",
         }},
    {.name = "block_bio_queue",
     .siblings = {"block_bio_backmerge", "block_bio_frontmerge", "block_bio_bounce", "block_getrq",
                  "block_sleeprq"},
     .overridable = true,
     .layouts = {"{dev:dev} {rwbs} {sector:int} + {nr_sector:int} [{comm:task}]"}},
    {.name = "block_bio_complete",
     .overridable = true,
     .layouts = {"{dev:dev} {rwbs:word} {sector:int} + {nr_sector:int} [{error:int}]"}},
    {.name = "block_bio_remap",
     .siblings = {"block_rq_remap"},
     .overridable = true,
     .layouts =
         {
             "{dev:dev} {rwbs:word} {sector:int} + {nr_sector:int} <- ({old_dev:dev}) "
             "{old_sector:int}",
             "{dev:dev} {rwbs:word} {sector:int} + {nr_sector:int} <- ({old_dev:dev}) "
             "{old_sector:int} {nr_bios:int}",
         }},
    {.name = "block_split",
     .overridable = true,
     .layouts = {"{dev:dev} {rwbs:word} {sector:int} / {new_sector:int} [{comm:task}]"}},
    {.name = "block_plug", .overridable = true, .layouts = {"[{comm:task}]"}},
    {.name = "block_unplug", .overridable = true, .layouts = {"[{comm:task}] {nr_rq:int}"}},

    /* Work items. A pointer is "(____ptrval____)" until the kernel has a key to hash it with. */
    {.name = "workqueue_queue_work",
     .overridable = true,
     .layouts =
         {
             "work struct={work:hex} function={function} "
             "workqueue={workqueue} req_cpu={req_cpu:int} cpu={cpu:int32}",
             "work struct={work:word} function={function} "
             "workqueue={workqueue} req_cpu={req_cpu:int} cpu={cpu:int32}",
         }},
    {.name = "workqueue_activate_work",
     .overridable = true,
     .layouts =
         {
             "work struct {work:hex}",
             "work struct {work:hex} function={function}",
             "work struct {work:word}",
         }},
    {.name = "workqueue_execute_start",
     .siblings = {"workqueue_execute_end", "sched_kthread_work_execute_start",
                  "sched_kthread_work_execute_end"},
     .overridable = true,
     .layouts =
         {
             "work struct {work:hex}: function {function}",
             "work struct {work:word}: function {function}",
             "work struct {work:hex}",
         }},
    {.name = "sched_kthread_work_queue_work",
     .overridable = true,
     .layouts =
         {
             "work struct={work:hex} function={function} worker={worker:hex}",
             "work struct={work:word} function={function} worker={worker:word}",
         }},

    /* Timers */
    {.name = "timer_init",
     .siblings = {"timer_cancel", "timer_expire_exit"},
     .overridable = true,
     .layouts = {"timer={timer:hex}"}},
    {.name = "timer_expire_entry",
     .overridable = true,
     .layouts =
         {
             "timer={timer:hex} function={function} now={now:int}",
             "timer={timer:hex} function={function} now={now:int} baseclk={baseclk:int}",
         }},
    {.name = "timer_start",
     .overridable = true,
     .layouts =
         {
             "timer={timer:hex} function={function} expires={expires:int} [timeout={timeout:int}]",
             "timer={timer:hex} function={function} expires={expires:int} [timeout={timeout:int}] "
             "cpu={cpu:int} idx={idx:int} flags={flags:auto}",
         }},
    {.name = "hrtimer_cancel",
     .siblings = {"hrtimer_expire_exit"},
     .overridable = true,
     .layouts = {"hrtimer={hrtimer:hex}"}},
    {.name = "hrtimer_init",
     .siblings = {"hrtimer_setup"},
     .overridable = true,
     .layouts = {"hrtimer={hrtimer:hex} clockid={clockid:word} mode={mode:word}"}},
    {.name = "hrtimer_expire_entry",
     .overridable = true,
     .layouts =
         {
             "hrtimer={hrtimer:hex} function={function} now={now:int}",
             "hrtimer={hrtimer:hex} now={now:int} function={function}",
         }},
    {.name = "hrtimer_start",
     .overridable = true,
     .layouts =
         {
             "hrtimer={hrtimer:hex} function={function} expires={expires:int} "
             "softexpires={softexpires:int}",
             "hrtimer={hrtimer:hex} function={function} expires={expires:int} "
             "softexpires={softexpires:int} mode={mode:word}",
             "hrtimer={hrtimer:hex} function={function} expires={expires:int} "
             "softexpires={softexpires:int} mode={mode:word} was_armed={was_armed:int}",
         }},

    /* Memory. trace-cmd's kmem plugin puts the caller in front. */
    {.name = "kmalloc",
     .siblings = {"kmalloc_node", "kmem_cache_alloc", "kmem_cache_alloc_node"},
     .overridable = true,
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
    {.name = "kfree",
     .siblings = {"kmem_cache_free"},
     .overridable = true,
     .layouts =
         {
             "call_site={call_site} ptr={ptr:hex}",
             "call_site={call_site} ptr={ptr:hex} name={name}",
             "({_}) call_site={call_site} ptr={ptr:hex}",
         }},
    {.name = "rss_stat",
     .overridable = true,
     .layouts =
         {
             "mm_id={mm_id:int} curr={curr:int} type={member:word} size={size:int}B",
             "mm_id={mm_id:int} curr={curr:int} member={member:word} size={size:int}B",
             "member={member:word} size={size:int}B",
         }},
    {.name = "mm_filemap_add_to_page_cache",
     .siblings = {"mm_filemap_delete_from_page_cache"},
     .overridable = true,
     .layouts =
         {
             "dev {dev:dev} ino {ino:hex} pfn={pfn:int} ofs={ofs:int}",
             "dev {dev:dev} ino {ino:hex} pfn={pfn:int} ofs={ofs:int} order={order:int}",
             "dev {dev:dev} ino {ino:hex} page={page:hex} pfn={pfn:int} ofs={ofs:int}",
             "pfn={pfn:int} i_ino={ino:hex} index={index:int} s_dev={dev:dev}",
         }},
    /* {_:blanks} keeps "shrink" from being taken for the key of nr_objects_to_shrink. */
    {.name = "mm_shrink_slab_start",
     .overridable = true,
     .layouts = {"{shrink} {shr:hex}: nid: {nid:int} objects to "
                 "shrink{_:blanks}{nr_objects_to_shrink:int} "
                 "gfp_flags {gfp_flags} cache items {cache_items:int} delta {delta:int} total_scan "
                 "{total_scan:int} priority {priority:int}"}},
    {.name = "mm_shrink_slab_end",
     .overridable = true,
     .layouts =
         {"{shrink} {shr:hex}: nid: {nid:int} unused scan count {unused_scan:int} new scan count "
          "{new_scan:int} total_scan {total_scan:int} last shrinker return val {retval:int}"}},

    /* Devices and their power */
    {.name = "clk_prepare",
     .siblings = {"clk_unprepare", "clk_enable", "clk_disable", "module_free"},
     .overridable = true,
     .layouts = {"name={name}", "{name}"}},
    {.name = "clk_set_rate",
     .siblings = {"clk_set_rate_complete"},
     .overridable = true,
     .layouts = {"name={name} rate={rate:int}", "{name} {rate:int}"}},
    {.name = "rpm_idle",
     .siblings = {"rpm_resume", "rpm_suspend", "rpm_usage"},
     .overridable = true,
     .layouts =
         {
             "{name} flags-{flags:hex} "
             "cnt-{usage_count:int}{_:blanks}dep-{disable_depth:int}{_:blanks}auto-{runtime_"
             "auto:int} p-{request_pending:int} irq-{irq_safe:int} child-{child_count:int}",
             "name={name} flags={flags:bits}",
         }},
    {.name = "suspend_resume",
     .overridable = true,
     .layouts = {"{action}[{val:int}] {start:word}"}},
    {.name = "device_pm_callback_start",
     .overridable = true,
     .layouts = {"{driver} {device}, parent: {parent}, {pm_ops}[{event}]",
                 "{device}, parent: {parent}, {pm_ops}[{event}]"}},
    {.name = "device_pm_callback_end",
     .overridable = true,
     .layouts = {"{driver} {device}, err={error:int}", "{device}, err={error:int}"}},
    {.name = "wakeup_source_activate",
     .siblings = {"wakeup_source_deactivate"},
     .overridable = true,
     .layouts = {"name={name} state={state:hex}", "{name} state={state:hex}"}},
    {.name = "cpuhp_enter",
     .siblings = {"cpuhp_multi_enter"},
     .overridable = true,
     .layouts = {"cpu: {cpu:int} target: {target:int} step: {idx:int} ({fun})"}},
    {.name = "cpuhp_exit",
     .overridable = true,
     .layouts = {"cpu: {cpu:int}  state: {state:int} step: {idx:int} ret: {ret:int}"}},
    {.name = "ipi_entry", .siblings = {"ipi_exit"}, .overridable = true, .layouts = {"({reason})"}},
    {.name = "ipi_raise",
     .overridable = true,
     .layouts = {"target_mask={target_cpus:cpumask} ({reason})"}},
    {.name = "napi_poll",
     .overridable = true,
     .layouts =
         {
             "napi poll on napi struct {napi:hex} for device {dev_name:word}",
             "napi poll on napi struct {napi:hex} for device {dev_name:word} work "
             "{work:int} budget {budget:int}",
         }},
    {.name = "console", .overridable = true, .layouts = {"msg={msg}", "{msg}"}},
    {0},
};
