/* Frequency, idle, clock and thermal events, with TRAPpy's table and column names. */
#include "classes/builtin.h"

const tt_builtin tt_power_classes[] = {
    {.name = "cpu_frequency",
     .scope = TT_SCOPE_SCHED,
     .needs = {"frequency", "cpu"},
     .layouts = {"state={frequency:int} cpu_id={cpu:int}"}},
    {.name = "cpu_idle",
     .scope = TT_SCOPE_ALL,
     .needs = {"state", "cpu_id"},
     .layouts = {"state={state:int32} cpu_id={cpu_id:int32}"}},
    {.name = "clock_enable",
     .siblings = {"clock_disable"},
     .scope = TT_SCOPE_ALL,
     .layouts =
         {
             "name={clk_name} state={state:int} cpu_id={cpu_id:int}",
             "{clk_name} state={state:int} cpu_id={cpu_id:int}",
         }},
    {.name = "clock_set_rate",
     .scope = TT_SCOPE_ALL,
     .layouts =
         {
             "name={clk_name} state={rate:int} cpu_id={cpu_id:int}",
             "{clk_name} state={rate:int} cpu_id={cpu_id:int}",
         }},

    {.name = "thermal",
     .word = "thermal_temperature",
     .scope = TT_SCOPE_THERMAL,
     .needs = {"temp"},
     .layouts = {"thermal_zone={thermal_zone} id={id:int} temp_prev={temp_prev:int} "
                 "temp={temp:int}"}},
    {.name = "thermal_governor",
     .word = "thermal_power_allocator",
     .scope = TT_SCOPE_THERMAL,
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
    {.name = "pid_controller",
     .word = "thermal_power_allocator_pid",
     .scope = TT_SCOPE_THERMAL,
     .layouts =
         {
             "thermal_zone_id={thermal_zone_id:int} err={err:int} err_integral={err_integral:int} "
             "p={p:int} i={i:int} d={d:int} output={output:int}",
             "tz_id={thermal_zone_id:int}",
         }},
    {.name = "cpu_in_power",
     .word = "thermal_power_cpu_get_power",
     .scope = TT_SCOPE_THERMAL,
     .layouts =
         {
             "cpus={cpus:cpumask} freq={freq:int} load={load:array} "
             "dynamic_power={dynamic_power:int}",
             "cpumask={cpus:cpumask} freq={freq:int} load={load:array} load_len={_:int} "
             "dynamic_power={dynamic_power:int}",
         }},
    {.name = "cpu_out_power",
     .word = "thermal_power_cpu_limit",
     .scope = TT_SCOPE_THERMAL,
     .layouts =
         {
             "cpus={cpus:cpumask} freq={freq:int} cdev_state={cdev_state:int} power={power:int}",
             "cpumask={cpus:cpumask} freq={freq:int} cdev_state={cdev_state:int} "
             "power={power:int}",
         }},
    {.name = "devfreq_in_power",
     .word = "thermal_power_devfreq_get_power",
     .scope = TT_SCOPE_THERMAL,
     .layouts = {"type={type} freq={freq:int} load={load:int}"}},
    {.name = "devfreq_out_power",
     .word = "thermal_power_devfreq_limit",
     .scope = TT_SCOPE_THERMAL,
     .layouts = {"type={type} freq={freq:int} cdev_state={cdev_state:int} power={power:int}"}},

    {.name = "cpu_frequency_limits",
     .overridable = true,
     .layouts =
         {
             "min={min:int} max={max:int} cpu_id={cpu_id:int}",
             "min_freq={min:int} max_freq={max:int} cpu_id={cpu_id:int}",
         }},
    {.name = "cdev_update", .overridable = true, .layouts = {"type={type} target={target:int}"}},
    {.name = "regulator_set_voltage",
     .overridable = true,
     .layouts = {"name={name} ({min:int}-{max:int})"}},
    {.name = "regulator_set_voltage_complete",
     .overridable = true,
     .layouts = {"name={name}, val={val:int}"}},
    {0},
};
