/* Scheduler, task and interrupt events. */
#include "classes/builtin.h"

const tt_builtin tt_sched_classes[] = {
    {"sched_switch", TT_SCOPE_SCHED,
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
             /* trace-cmd's plugin */
             "{prev_comm:task}:{prev_pid:int} [{prev_prio:int}] {prev_state:word} ==> "
             "{next_comm:task}:{next_pid:int} [{next_prio:int}]",
         }},
    {"sched_wakeup sched_wakeup_new sched_waking", TT_SCOPE_SCHED,
     .layouts =
         {
             "comm={comm:task} pid={pid:int} prio={prio:int} target_cpu={target_cpu:int}",
             "comm={comm:task} pid={pid:int} prio={prio:int} success={success:int} "
             "target_cpu={target_cpu:int}",
             "{comm:task}:{pid:int} [{prio:int}] CPU:{target_cpu:int}",
             "{comm:task}:{pid:int} [{prio:int}] success={success:int} CPU:{target_cpu:int}",
             "task {comm:task}:{pid:int} [{prio:int}] success={success:int} [{target_cpu:int}]",
         }},
    {"sched_migrate_task", TT_SCOPE_SCHED,
     .layouts = {"comm={comm:task} pid={pid:int} prio={prio:int} orig_cpu={orig_cpu:int} "
                 "dest_cpu={dest_cpu:int}"}},
    {"sched_process_exit sched_process_free sched_process_wait sched_wait_task", TT_SCOPE_SCHED,
     .layouts = {"comm={comm:task} pid={pid:int} prio={prio:int}"}},
    {"sched_process_fork", TT_SCOPE_SCHED,
     .layouts =
         {
             "comm={comm:task} pid={pid:int} child_comm={child_comm:task} "
             "child_pid={child_pid:int}",
             "parent_comm={comm:task} parent_pid={pid:int} child_comm={child_comm:task} "
             "child_pid={child_pid:int}",
         }},
    {"sched_process_exec", TT_SCOPE_SCHED,
     .layouts = {"filename={filename} pid={pid:int} old_pid={old_pid:int}"}},
    {"sched_process_hang sched_kthread_stop", TT_SCOPE_SCHED,
     .layouts = {"comm={comm:task} pid={pid:int}"}},
    {"sched_pi_setprio", TT_SCOPE_SCHED,
     .layouts = {"comm={comm:task} pid={pid:int} oldprio={oldprio:int} newprio={newprio:int}"}},
    {"sched_stat_wait sched_stat_sleep sched_stat_iowait sched_stat_blocked", TT_SCOPE_SCHED,
     .layouts =
         {
             "comm={comm:task} pid={pid:int} delay={delay:int} [ns]",
             "comm={comm:task} pid={pid:int} delay={delay:int}",
         }},
    {"sched_stat_runtime", TT_SCOPE_SCHED,
     .layouts =
         {
             "comm={comm:task} pid={pid:int} runtime={runtime:int} [ns]",
             "comm={comm:task} pid={pid:int} runtime={runtime:int} [ns] "
             "vruntime={vruntime:int} [ns]",
             "comm={comm:task} pid={pid:int} runtime={runtime:int}",
         }},
    {"task_newtask", TT_SCOPE_SCHED,
     .layouts = {"pid={pid:int} comm={comm:task} clone_flags={clone_flags:hex} "
                 "oom_score_adj={oom_score_adj:int}"}},
    {"task_rename", TT_SCOPE_SCHED,
     .layouts =
         {
             "pid={pid:int} oldcomm={oldcomm:task} newcomm={newcomm:task} "
             "oom_score_adj={oom_score_adj:int}",
             "oldcomm={oldcomm:task} newcomm={newcomm:task} oom_score_adj={oom_score_adj:int}",
         }},

    /* Energy-aware scheduling. Each kernel has its own signals after these. */
    {"sched_load_avg_task", TT_SCOPE_SCHED, .layouts = {"comm={comm:task} pid={pid:int}"}},
    {"sched_load_avg_cpu", TT_SCOPE_SCHED, .layouts = {"cpu={cpu:int}"}},
    {"sched_load_avg_sg", TT_SCOPE_SCHED,
     .layouts = {"cpus={cpus:cpumask} load={load:int} utilization={utilization:int}"}},
    {"sched_contrib_scale_factor=sched_contrib_scale_f", TT_SCOPE_SCHED,
     .layouts = {"cpu={cpu:int} freq_scale_factor={freq_scale_factor:int} "
                 "cpu_scale_factor={cpu_scale_factor:int}"}},
    {"cpu_capacity=cpu_capacity=sched_cpu_capacity", TT_SCOPE_SCHED,
     .layouts = {"state={capacity:int} cpu_id={cpu:int}", "cpu={cpu:int} capacity={capacity:int}"}},

    {"irq_handler_entry", TT_SCOPE_NONE, .layouts = {"irq={irq:int} name={name}"}},
    {"irq_handler_exit", TT_SCOPE_NONE, .layouts = {"irq={irq:int} ret={ret:word}"}},
    {"softirq_raise softirq_entry softirq_exit", TT_SCOPE_NONE,
     .layouts = {"vec={vec:int} [action={action}]", "vec={vec:int}"}},
    {NULL},
};
