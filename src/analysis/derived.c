#include "analysis/derived.h"

#include "analysis/calls.h"
#include "analysis/model/tables.h"
#include "base/error.h"
#include "base/suggest.h"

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

tt_status tt_fail_no_table(const tt_trace *trace, const char *name, tt_error *err)
{
    tt_suggester near = {.wanted = tt_str_of(name)};
    near.wanted.len -= tt_str_ends(near.wanted, ":");
    tt_table *const *tables = trace->tables.items;
    for (size_t i = 0; i < trace->tables.count; i++) {
        if (strcmp(tables[i]->name, name) == 0)
            continue; /* selected, but not in the trace */
        if (tables[i]->word && tt_str_is(near.wanted, tables[i]->word))
            return tt_fail(err, TT_ERR_NOT_FOUND,
                           "no table \"%s\": that is the unique word of \"%s\"", name,
                           tables[i]->name);
        tt_suggester_offer(&near, tables[i]->name);
    }
    for (size_t i = 0; tt_derived_at(i); i++)
        tt_suggester_offer(&near, tt_derived_at(i)->name);
    return tt_fail(err, TT_ERR_NOT_FOUND, "no table \"%s\"%s", name, tt_suggestion(&near));
}

static tt_status expect_parsed(const tt_table *table, tt_error *err)
{
    if (table && table->skipped)
        return tt_fail(err, TT_ERR_NOT_FOUND, "the table %s was not selected", table->name);
    return TT_OK;
}

static tt_status build(tt_trace *trace, const tt_derived *derived, tt_error *err)
{
    for (tt_str needs = tt_str_of(derived->needs); needs.len;) {
        const tt_status status =
            expect_parsed(tt_trace_find(trace, tt_str_take_until(&needs, ' ')), err);
        if (status != TT_OK)
            return tt_fail_in(err, status, "cannot build %s", derived->name);
    }
    return derived->build(trace, err);
}

tt_status tt_trace_table(tt_trace *trace, const char *name, const tt_table **table, tt_error *err)
{
    const tt_derived *derived = tt_find_derived(tt_str_of(name));
    if (derived && !tt_trace_find(trace, tt_str_of(name))) {
        const tt_status status = build(trace, derived, err);
        if (status != TT_OK)
            return status;
    }
    const tt_table *found = tt_trace_find(trace, tt_str_of(name));
    const tt_status status = found ? expect_parsed(found, err) : tt_fail_no_table(trace, name, err);
    if (status == TT_OK)
        *table = found;
    return status;
}
