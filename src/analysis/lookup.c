/* Looking a table up by name, which builds a derived one on first use. */
#include "analysis/derived.h"
#include "base/suggest.h"

tt_status tt_fail_no_table(const tt_trace *trace, const char *name, tt_error *err)
{
    tt_suggester near = {.wanted = tt_str_of(name)};
    near.wanted.len -= tt_str_ends(near.wanted, ":");
    tt_table *const *tables = trace->tables.items;
    for (size_t i = 0; i < trace->tables.count; i++) {
        if (tables[i]->is_absent)
            continue;
        if (tables[i]->word && tt_str_is(near.wanted, tables[i]->word))
            return tt_fail(err, TT_ERR_NOT_FOUND,
                           "no table \"%s\": that is the unique word of \"%s\"", name,
                           tables[i]->name);
        tt_suggester_offer(&near, tables[i]->name);
    }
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
    tt_trace_lock_builds(trace);
    const bool is_built = tt_trace_find(trace, tt_str_of(derived->name)); /* while this waited */
    const tt_status status = is_built ? TT_OK : derived->build(trace, err);
    tt_trace_unlock_builds(trace);
    return status;
}

tt_status tt_trace_table(tt_trace *trace, const char *name, const tt_table **table, tt_error *err)
{
    if (table)
        *table = NULL;
    if (!trace || !name || !table)
        return tt_fail_null(err, __func__);
    const tt_derived *derived = tt_find_derived(tt_str_of(name));
    if (derived && !tt_trace_find(trace, tt_str_of(name))) {
        const tt_status status = build(trace, derived, err);
        if (status != TT_OK)
            return status;
    }
    const tt_table *found = tt_trace_find(trace, tt_str_of(name));
    const tt_status status =
        found && !found->is_absent ? expect_parsed(found, err) : tt_fail_no_table(trace, name, err);
    if (status == TT_OK)
        *table = found;
    return status;
}

const char *tt_derived_table_name(size_t index)
{
    for (size_t i = 0; tt_derived_at(i); i++)
        if (i == index)
            return tt_derived_at(i)->name;
    return NULL;
}
