/* Scheduler, task and interrupt events. */
#include "classes/builtin.h"

const tt_builtin tt_sched_classes[] = {
    {.name = "sched_switch",
     .scope = TT_SCOPE_SCHED,
     .needs = {"prev_pid", "next_pid", "next_prio"},
     .layouts =
         {
             "prev_comm={prev_comm:task} prev_pid={prev_pid:int} prev_prio={prev_prio:int} "
             "prev_state={prev_state:word} ==> "
             "next_comm={next_comm:task} next_pid={next_pid:int} next_prio={next_prio:int}",
             /* trace-cmd report -R */
             "prev_comm={prev_comm:task} prev_pid={prev_pid:int} prev_prio={prev_prio:int} "
             "prev_state={prev_state:word} "
             "next_comm={next_comm:task} next_pid={next_pid:int} next_prio={next_prio:int}",
             /* to Linux 2.6.32 */
             "task {prev_comm:task}:{prev_pid:int} [{prev_prio:int}] ({prev_state:word}) ==> "
             "{next_comm:task}:{next_pid:int} [{next_prio:int}]",
             "task {prev_comm:task}:{prev_pid:int} [{prev_prio:int}] ==> "
             "{next_comm:task}:{next_pid:int} [{next_prio:int}]",
             /* trace-cmd's plugin */
             "{prev_comm:task}:{prev_pid:int} [{prev_prio:int}] {prev_state:word} ==> "
             "{next_comm:task}:{next_pid:int} [{next_prio:int}]",
         }},
    {.name = "sched_wakeup",
     .siblings = {"sched_wakeup_new", "sched_waking"},
     .scope = TT_SCOPE_SCHED,
     .needs = {"pid", "target_cpu"},
     .layouts =
         {
             "comm={comm:task} pid={pid:int} prio={prio:int} target_cpu={target_cpu:int}",
             "comm={comm:task} pid={pid:int} prio={prio:int} success={success:int} "
             "target_cpu={target_cpu:int}",
             "{comm:task}:{pid:int} [{prio:int}] CPU:{target_cpu:int}",
             "{comm:task}:{pid:int} [{prio:int}] success={success:int} CPU:{target_cpu:int}",
             /* an old trace-cmd plugin on a kernel that has dropped the field */
             "{comm:task}:{pid:int} [{prio:int}]<CANT FIND FIELD success> CPU:{target_cpu:int}",
             /* to Linux 2.6.32 */
             "task {comm:task}:{pid:int} [{prio:int}] success={success:int} [{target_cpu:int}]",
             "task {comm:task}:{pid:int} [{prio:int}] success={success:int}",
         }},
    {.name = "sched_migrate_task",
     .scope = TT_SCOPE_SCHED,
     .needs = {"pid", "dest_cpu"},
     .layouts =
         {
             "comm={comm:task} pid={pid:int} prio={prio:int} orig_cpu={orig_cpu:int} "
             "dest_cpu={dest_cpu:int}",
             /* to Linux 2.6.32 */
             "task {comm:task}:{pid:int} [{prio:int}] from: {orig_cpu:int}  to: {dest_cpu:int}",
         }},
    {.name = "sched_process_exit",
     .siblings = {"sched_process_free", "sched_process_wait", "sched_wait_task"},
     .scope = TT_SCOPE_SCHED,
     .layouts =
         {
             "comm={comm:task} pid={pid:int} prio={prio:int}",
             "task {comm:task}:{pid:int} [{prio:int}]", /* to Linux 2.6.32 */
         }},
    {.name = "sched_process_fork",
     .scope = TT_SCOPE_SCHED,
     .needs = {"pid", "child_pid"},
     .layouts =
         {
             "comm={comm:task} pid={pid:int} child_comm={child_comm:task} "
             "child_pid={child_pid:int}",
             "parent_comm={comm:task} parent_pid={pid:int} child_comm={child_comm:task} "
             "child_pid={child_pid:int}",
             /* to Linux 2.6.32 */
             "parent {comm:task}:{pid:int}  child {child_comm:task}:{child_pid:int}",
         }},
    {.name = "sched_process_exec",
     .scope = TT_SCOPE_SCHED,
     .layouts = {"filename={filename} pid={pid:int} old_pid={old_pid:int}"}},
    {.name = "sched_process_hang",
     .siblings = {"sched_kthread_stop"},
     .scope = TT_SCOPE_SCHED,
     .layouts = {"comm={comm:task} pid={pid:int}"}},
    {.name = "sched_pi_setprio",
     .scope = TT_SCOPE_SCHED,
     .layouts = {"comm={comm:task} pid={pid:int} oldprio={oldprio:int} newprio={newprio:int}"}},
    {.name = "sched_stat_wait",
     .siblings = {"sched_stat_sleep", "sched_stat_iowait", "sched_stat_blocked"},
     .scope = TT_SCOPE_SCHED,
     .layouts =
         {
             "comm={comm:task} pid={pid:int} delay={delay:int} [ns]",
             "comm={comm:task} pid={pid:int} delay={delay:int}",
             "task: {comm:task}:{pid:int} {_:word}: {delay:int} [ns]", /* Linux 2.6.32 */
         }},
    {.name = "sched_stat_runtime",
     .scope = TT_SCOPE_SCHED,
     .layouts =
         {
             "comm={comm:task} pid={pid:int} runtime={runtime:int} [ns]",
             "comm={comm:task} pid={pid:int} runtime={runtime:int} [ns] "
             "vruntime={vruntime:int} [ns]",
             "comm={comm:task} pid={pid:int} runtime={runtime:int}",
             /* Linux 2.6.32 */
             "task: {comm:task}:{pid:int} runtime: {runtime:int} [ns], vruntime: {vruntime:int} "
             "[ns]",
         }},
    {.name = "task_newtask",
     .scope = TT_SCOPE_SCHED,
     .layouts = {"pid={pid:int} comm={comm:task} clone_flags={clone_flags:hex} "
                 "oom_score_adj={oom_score_adj:int}"}},
    {.name = "task_rename",
     .scope = TT_SCOPE_SCHED,
     .layouts =
         {
             "pid={pid:int} oldcomm={oldcomm:task} newcomm={newcomm:task} "
             "oom_score_adj={oom_score_adj:int}",
             "oldcomm={oldcomm:task} newcomm={newcomm:task} oom_score_adj={oom_score_adj:int}",
         }},

    /* Android kernels */
    {.name = "sched_blocked_reason",
     .scope = TT_SCOPE_SCHED,
     .overridable = true,
     .layouts =
         {
             "pid={pid:int} iowait={iowait:int} caller={caller:symbol}",
             "pid={pid:int} caller={caller:symbol} io_wait={iowait:int}",
         }},
    {.name = "sched_cpu_hotplug",
     .scope = TT_SCOPE_SCHED,
     .overridable = true,
     .layouts =
         {
             "cpu {cpu:int} {status:word} error={error:int}",
             "affected_cpu={cpu:int} error={error:int} status={status:word}",
         }},

    {.name = "irq_handler_entry", .layouts = {"irq={irq:int} name={name}"}},
    {.name = "irq_handler_exit", .layouts = {"irq={irq:int} ret={ret:word}"}},
    {.name = "softirq_raise",
     .siblings = {"softirq_entry", "softirq_exit"},
     .layouts = {"vec={vec:int} [action={action}]", "vec={vec:int}"}},

    /* What took the CPU from the osnoise tracer. Short names are padded on the left. */
    {.name = "thread_noise",
     .overridable = true,
     .layouts = {"{comm:task}:{pid:int} start {start:seconds} duration {duration:int} ns"}},
    {.name = "irq_noise",
     .siblings = {"softirq_noise"},
     .overridable = true,
     .layouts = {"{desc}:{vector:int} start {start:seconds} duration {duration:int} ns"}},
    {.name = "nmi_noise",
     .overridable = true,
     .layouts = {"start {start:seconds} duration {duration:int} ns"}},
    {.name = "sample_threshold",
     .overridable = true,
     .layouts =
         {"start {start:seconds} duration {duration:int} ns interference {interference:int}"}},
    {0},
};
