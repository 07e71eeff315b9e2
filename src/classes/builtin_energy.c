/*
 * Load tracking and energy-aware scheduling. Kernels differ in the signals that they print, so
 * most layouts stop after the CPU and task, and the rest is inferred.
 */
#include "classes/builtin.h"

const tt_builtin tt_energy_classes[] = {
    {.name = "sched_load_avg_task",
     .scope = TT_SCOPE_SCHED,
     .layouts = {"comm={comm:task} pid={pid:int}"}},
    {.name = "sched_load_avg_cpu", .scope = TT_SCOPE_SCHED, .layouts = {"cpu={cpu:int}"}},
    {.name = "sched_load_avg_sg",
     .scope = TT_SCOPE_SCHED,
     .layouts = {"cpus={cpus:cpumask} load={load:int} utilization={utilization:int}"}},
    {.name = "sched_contrib_scale_factor",
     .word = "sched_contrib_scale_f",
     .scope = TT_SCOPE_SCHED,
     .layouts = {"cpu={cpu:int} freq_scale_factor={freq_scale_factor:int} "
                 "cpu_scale_factor={cpu_scale_factor:int}"}},
    {.name = "cpu_capacity",
     .aliases = {"sched_cpu_capacity"},
     .scope = TT_SCOPE_SCHED,
     .layouts = {"state={capacity:int} cpu_id={cpu:int}", "cpu={cpu:int} capacity={capacity:int}"}},

    /* The root run queue's path is "/". A task has no path, and a group has pid -1. */
    {.name = "sched_load_cfs_rq",
     .siblings = {"sched_pelt_cfs", "lisa__sched_pelt_cfs"},
     .scope = TT_SCOPE_SCHED,
     .overridable = true,
     .layouts = {"cpu={cpu:int} path={path} load={load:int}"}},
    {.name = "sched_load_se",
     .siblings = {"sched_pelt_se", "lisa__sched_pelt_se"},
     .scope = TT_SCOPE_SCHED,
     .overridable = true,
     .layouts = {"cpu={cpu:int} path={path} comm={comm:task} pid={pid:int} load={load:int}"}},
    {.name = "sched_util_est_task",
     .scope = TT_SCOPE_SCHED,
     .overridable = true,
     .layouts = {"comm={comm:task} pid={pid:int} cpu={cpu:int}"}},
    {.name = "sched_util_est_se",
     .siblings = {"lisa__sched_util_est_se"},
     .scope = TT_SCOPE_SCHED,
     .overridable = true,
     .layouts = {"cpu={cpu:int} path={path} comm={comm:task} pid={pid:int}"}},
    {.name = "sched_overutilized",
     .siblings = {"lisa__sched_overutilized"},
     .scope = TT_SCOPE_SCHED,
     .overridable = true,
     .layouts =
         {
             "overutilized={overutilized:int}",
             "overutilized={overutilized:int} sd_span={sd_span:cpumask}",
             "overutilized={overutilized:int} cpulist={sd_span:cpumask}",
         }},
    {.name = "sched_boost_task",
     .scope = TT_SCOPE_SCHED,
     .overridable = true,
     .layouts = {"comm={comm:task} pid={pid:int} util={util:int} margin={margin:int}"}},
    {.name = "sched_tune_tasks_update",
     .scope = TT_SCOPE_SCHED,
     .overridable = true,
     .layouts = {"pid={pid:int} comm={comm:task} cpu={cpu:int} tasks={tasks:int} idx={idx:int} "
                 "boost={boost:int} max_boost={max_boost:int}"}},
    {0},
};
