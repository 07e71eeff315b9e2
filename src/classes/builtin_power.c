/* Frequency, idle, clock and thermal events, with TRAPpy's table and column names. */
#include "classes/builtin.h"

const tt_builtin tt_power_classes[] = {
    {"cpu_frequency", TT_SCOPE_SCHED, .layouts = {"state={frequency:int} cpu_id={cpu:int}"}},
    {"cpu_idle", TT_SCOPE_ALL, .layouts = {"state={state:int32} cpu_id={cpu_id:int32}"}},
    {"clock_enable clock_disable", TT_SCOPE_ALL,
     .layouts =
         {
             "name={clk_name} state={state:int} cpu_id={cpu_id:int}",
             "{clk_name} state={state:int} cpu_id={cpu_id:int}",
         }},
    {"clock_set_rate", TT_SCOPE_ALL,
     .layouts =
         {
             "name={clk_name} state={rate:int} cpu_id={cpu_id:int}",
             "{clk_name} state={rate:int} cpu_id={cpu_id:int}",
         }},

    {"thermal=thermal_temperature", TT_SCOPE_THERMAL,
     .layouts = {"thermal_zone={thermal_zone} id={id:int} temp_prev={temp_prev:int} "
                 "temp={temp:int}"}},
    {"thermal_governor=thermal_power_allocator", TT_SCOPE_THERMAL,
     .layouts =
         {
             "thermal_zone_id={thermal_zone_id:int} req_power={req_power:array} "
             "total_req_power={total_req_power:int} granted_power={granted_power:array} "
             "total_granted_power={total_granted_power:int} power_range={power_range:int} "
             "max_allocatable_power={max_allocatable_power:int} "
             "current_temperature={current_temperature:int} "
             "delta_temperature={delta_temperature:int}",
             /* raw, as a HiKey960's trace-cmd prints it after [FAILED TO PARSE] */
             "tz_id={thermal_zone_id:int} req_power={req_power:array} "
             "total_req_power={total_req_power:int} granted_power={granted_power:array} "
             "total_granted_power={total_granted_power:int} num_actors={_:int} "
             "power_range={power_range:int} max_allocatable_power={max_allocatable_power:int} "
             "current_temp={current_temperature:int} delta_temp={delta_temperature:int}",
         }},
    {"pid_controller=thermal_power_allocator_pid", TT_SCOPE_THERMAL,
     .layouts =
         {
             "thermal_zone_id={thermal_zone_id:int} err={err:int} err_integral={err_integral:int} "
             "p={p:int} i={i:int} d={d:int} output={output:int}",
             "tz_id={thermal_zone_id:int}",
         }},
    {"cpu_in_power=thermal_power_cpu_get_power", TT_SCOPE_THERMAL,
     .layouts =
         {
             "cpus={cpus:cpumask} freq={freq:int} load={load:array} "
             "dynamic_power={dynamic_power:int}",
             "cpumask={cpus:cpumask} freq={freq:int} load={load:array} load_len={_:int} "
             "dynamic_power={dynamic_power:int}",
         }},
    {"cpu_out_power=thermal_power_cpu_limit", TT_SCOPE_THERMAL,
     .layouts =
         {
             "cpus={cpus:cpumask} freq={freq:int} cdev_state={cdev_state:int} power={power:int}",
             "cpumask={cpus:cpumask} freq={freq:int} cdev_state={cdev_state:int} "
             "power={power:int}",
         }},
    {"devfreq_in_power=thermal_power_devfreq_get_power", TT_SCOPE_THERMAL,
     .layouts = {"type={type} freq={freq:int} load={load:int}"}},
    {"devfreq_out_power=thermal_power_devfreq_limit", TT_SCOPE_THERMAL,
     .layouts = {"type={type} freq={freq:int} cdev_state={cdev_state:int} power={power:int}"}},
    {NULL},
};
