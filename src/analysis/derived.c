#include "analysis/derived.h"

#include "analysis/calls.h"
#include "analysis/model/tables.h"

static const tt_derived derived_tables[] = {
    {"thread", TT_PROCESS_EVENTS, tt_build_thread, .overridable = true},
    {"process", TT_PROCESS_EVENTS, tt_build_process, .overridable = true},
    {"thread_state", TT_STATE_EVENTS, tt_build_thread_state, .overridable = true},
    {"sched_latency", TT_WAIT_EVENTS, tt_build_sched_latency, TT_THREAD_EVENTS},
    {"sched_slice", TT_RUN_EVENTS, tt_build_sched_slice, TT_THREAD_EVENTS},
    {"signal", TT_SIGNAL_EVENTS, tt_build_signal, TT_THREAD_EVENTS, .overridable = true},
    {"cpu_frequency_residency", TT_FREQUENCY_EVENTS, tt_build_frequency_residency, TT_IDLE_EVENTS},
    {"cpu_idle_residency", TT_IDLE_EVENTS, tt_build_idle_residency},
    {"function_call", TT_FUNCTION_CALL_EVENTS, tt_build_function_call, .overridable = true},
    {"binder_call", TT_BINDER_CALL_EVENTS, tt_build_binder_call, .overridable = true},
};

const tt_derived *tt_derived_at(size_t index)
{
    const size_t count = sizeof derived_tables / sizeof *derived_tables;
    if (index < count)
        return &derived_tables[index];
    return tt_track_tables[index - count].name ? &tt_track_tables[index - count] : NULL;
}

const tt_derived *tt_find_derived(tt_str name)
{
    for (size_t i = 0; tt_derived_at(i); i++)
        if (tt_str_is(name, tt_derived_at(i)->name))
            return tt_derived_at(i);
    return NULL;
}
