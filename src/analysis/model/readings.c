#include "analysis/model/readings.h"

#include "base/error.h"
#include "base/number.h"

#include <math.h>
#include <stdio.h>

static const struct {
    const char *name;
    tt_keyed_by keyed_by;
} signals[TT_SIGNAL_USER] = {
    [TT_SIGNAL_CPU_FREQUENCY] = {"cpu_frequency", TT_KEYED_BY_CPU},
    [TT_SIGNAL_CPU_IDLE] = {"cpu_idle", TT_KEYED_BY_CPU},
    [TT_SIGNAL_CPU_CAPACITY] = {"cpu_capacity", TT_KEYED_BY_CPU},
    [TT_SIGNAL_CPU_UTIL] = {"cpu_util", TT_KEYED_BY_CPU},
    [TT_SIGNAL_CPU_LOAD] = {"cpu_load", TT_KEYED_BY_CPU},
    [TT_SIGNAL_TASK_UTIL] = {"task_util", TT_KEYED_BY_TASK},
    [TT_SIGNAL_TASK_LOAD] = {"task_load", TT_KEYED_BY_TASK},
    [TT_SIGNAL_OVERUTILIZED] = {"overutilized", TT_KEYED_BY_NOTHING},
    [TT_SIGNAL_TEMPERATURE] = {"temperature", TT_KEYED_BY_FIELD},
    [TT_SIGNAL_CLUSTER_AWAKE] = {"cluster_awake"},
    [TT_SIGNAL_CLUSTER_IDLE] = {"cluster_idle"},
};

/* The other run queues are those of control groups. */
static const tt_signal_filter root_queue = {"path", TT_PASS_EQUAL, {"/", "(null)", ""}};

/* Each event is also read with "lisa__" in front. A row whose value it lacks is passed over. */
static const tt_signal_rule builtin_rules[] = {
    {"cpu_frequency", "cpu_frequency", "cpu", "frequency"},
    {"cpu_frequency", "cpu_frequency_devlib", "cpu_id", "state"},
    {"cpu_idle", "cpu_idle", "cpu_id", "state"},
    {"cpu_capacity", "cpu_capacity", "cpu", "capacity"},
    {"cpu_capacity", "lisa__sched_cpu_capacity", "cpu", "capacity"},
    {"cpu_util", "sched_pelt_cfs", "cpu", "util", &root_queue},
    {"cpu_load", "sched_pelt_cfs", "cpu", "load", &root_queue},
    {"cpu_util", "sched_load_cfs_rq", "cpu", "util", &root_queue},
    {"cpu_load", "sched_load_cfs_rq", "cpu", "load", &root_queue},
    {"cpu_util", "sched_load_avg_cpu", "cpu", "util_avg"},
    {"cpu_load", "sched_load_avg_cpu", "cpu", "load_avg"},
    {"cpu_util", "sched_load_avg_cpu", "cpu", "utilization"},
    {"cpu_load", "sched_load_avg_cpu", "cpu", "load"},
    {"task_util", "sched_pelt_se", "pid", "util"},
    {"task_load", "sched_pelt_se", "pid", "load"},
    {"task_util", "sched_load_se", "pid", "util"},
    {"task_load", "sched_load_se", "pid", "load"},
    {"task_util", "sched_load_avg_task", "pid", "util_avg"},
    {"task_load", "sched_load_avg_task", "pid", "load_avg"},
    {"task_util", "sched_load_avg_task", "pid", "utilization"},
    {"task_load", "sched_load_avg_task", "pid", "load"},
    {"overutilized", "sched_overutilized", NULL, "overutilized"},
    {"temperature", "thermal", "thermal_zone", "temp"},
};

enum {
    BUILTIN_RULES = sizeof builtin_rules / sizeof *builtin_rules
};

/* The fields that a rule reads, in the order of its bindings. */
enum {
    VALUE,
    KEY,
    FILTERED,
    RULE_FIELDS
};

/* One rule on one table, or with no source, all rules on a table of markers. */
typedef struct {
    tt_signal_reader *reader;
    tt_signal_source *source;
    size_t first_binding;
    size_t count;
    tt_read_as as[RULE_FIELDS];
} feed;

const char *tt_signal_name(tt_signal_kind kind)
{
    return signals[kind].name;
}

static bool read_number(tt_value cell, double *number)
{
    return cell.kind != TT_TEXT && tt_value_real(cell, number) && !isnan(*number);
}

/* A TT_PASS bit, or 0 if the two differ and are not both numbers. */
static unsigned compare_with(tt_value cell, const char *other)
{
    double a = 0;
    double b = 0;
    if (read_number(cell, &a) && read_number(tt_value_by_look(tt_str_of(other)), &b))
        return a < b ? TT_PASS_BELOW : a > b ? TT_PASS_ABOVE : TT_PASS_EQUAL;
    return (cell.kind == TT_NULL || tt_value_has_text(cell)) && tt_str_is(tt_value_str(cell), other)
               ? TT_PASS_EQUAL
               : 0;
}

static bool passes(const tt_signal_filter *filter, tt_value cell)
{
    unsigned order = 0;
    for (size_t i = 0; i < TT_MAX_FILTER_VALUES && filter->values[i] && order != TT_PASS_EQUAL; i++)
        order = compare_with(cell, filter->values[i]);
    return order ? order & filter->passes : filter->passes == TT_PASS_UNEQUAL;
}

/* Null if a signal of this kind cannot have that value. */
static tt_value signal_value(tt_signal_kind kind, tt_value value)
{
    double number = 0;
    if (value.kind == TT_HEX)
        value = tt_uint(value.u);
    if (value.kind == TT_INT)
        return value;
    if (kind != TT_SIGNAL_USER || !read_number(value, &number))
        return tt_null();
    return value.kind == TT_UINT ? value : tt_real(number);
}

/* Several rules may read one event, such as sched_load_se for both load and util. */
static void count_unreadable(tt_signal_reader *reader, const tt_step *step)
{
    const size_t row = step->source->first_row + step->row;
    reader->unreadable +=
        step->source != reader->unreadable_source || row != reader->unreadable_row;
    reader->unreadable_source = step->source;
    reader->unreadable_row = row;
}

static inline tt_status deliver(tt_signal_reader *reader, tt_signal_source *source,
                                const tt_step *step, tt_value key, tt_value value, tt_error *err)
{
    const tt_keyed_by keyed_by = source->rule.keyed_by;
    const int64_t id = tt_int_or_unknown(key);
    /* A control group's entity has the pid -1. */
    if (keyed_by == TT_KEYED_BY_TASK && id != TT_UNKNOWN && id <= TT_IDLE_TID)
        return TT_OK;
    const bool has_key = keyed_by == TT_KEYED_BY_CPU
                             ? id >= 0 && id < TT_MAX_CPUS
                             : keyed_by != TT_KEYED_BY_TASK || (id > 0 && id <= INT32_MAX);
    value = value.kind == TT_INT ? value : signal_value(source->kind, value);
    if (!has_key || value.kind == TT_NULL) {
        count_unreadable(reader, step);
        return TT_OK;
    }
    source->readings++;
    const tt_signal_reading reading = {source, step->ts_ns, step->cpu, key, value};
    return reader->take(reader->user, &reading, err);
}

static inline tt_value field_of(const feed *own, const tt_step *step, size_t field)
{
    const size_t binding = own->first_binding + field;
    return own->as[field] == TT_AS_INT ? tt_int_if_known(tt_step_int(step, binding))
                                       : tt_step_value(step, binding);
}

static tt_status on_event(void *user, const tt_step *step, tt_error *err)
{
    const feed *own = user;
    const tt_signal_filter *filter = own->source->rule.filter;
    if (filter && !passes(filter, field_of(own, step, FILTERED)))
        return TT_OK;
    return deliver(own->reader, own->source, step, field_of(own, step, KEY),
                   field_of(own, step, VALUE), err);
}

/* The value of a field in text such as "state=999000 cpu_id=0". */
static tt_value find_field(tt_str text, const char *field)
{
    while (field && (text = tt_str_trim_start(text)).len) {
        tt_str word = tt_str_take_while(&text, tt_is_not_blank);
        word.len -= tt_str_ends(word, ",");
        if (tt_str_take(&word, field) && tt_str_take(&word, "="))
            return tt_value_by_look(word);
    }
    return tt_null();
}

static bool names_an_event(const void *user, tt_value marker)
{
    const tt_signal_reader *reader = user;
    tt_str text = tt_value_str(marker);
    const tt_str event = tt_str_take_until(&text, ':');
    for (size_t i = 0; text.len && i < reader->source_count; i++)
        if (tt_str_is(event, reader->sources[i].rule.event))
            return true;
    return false;
}

/* A marker may stand for an event, as devlib's "cpu_frequency_devlib: state=999000 cpu_id=0". */
static tt_status on_marker(void *user, const tt_step *step, tt_error *err)
{
    const feed *own = user;
    tt_str text = tt_value_str(tt_step_value(step, own->first_binding));
    if (!text.len)
        return TT_OK;
    const tt_str event = tt_str_take_until(&text, ':');
    tt_status status = TT_OK;
    for (size_t i = 0; text.len && i < own->reader->source_count && status == TT_OK; i++) {
        tt_signal_source *source = &own->reader->sources[i];
        const tt_signal_rule *rule = &source->rule;
        if (!tt_str_is(event, rule->event))
            continue;
        const tt_value value = find_field(text, rule->value);
        if (source->wanted && value.kind != TT_NULL &&
            (!rule->filter || passes(rule->filter, find_field(text, rule->filter->field))))
            status = deliver(own->reader, source, step, find_field(text, rule->key), value, err);
    }
    return status;
}

static tt_status add_feed(tt_dispatch *dispatch, const tt_table *table, feed plan,
                          const tt_binding *bindings, tt_error *err)
{
    if (!table || table->skipped || tt_table_column(table, bindings[0].column) == TT_NO_COLUMN)
        return TT_OK;
    feed *own = tt_arena_take(dispatch->arena, sizeof *own);
    if (!own)
        return tt_fail_memory(err);
    *own = plan;
    own->first_binding = tt_dispatch_next_binding(dispatch, table);
    for (size_t i = 0; i < plan.count; i++)
        own->as[i] = bindings[i].as;
    return tt_dispatch_subscribe(dispatch, table, bindings, plan.count,
                                 plan.source ? on_event : on_marker, own, err);
}

static const tt_table *find_by_word(const tt_trace *trace, const char *word)
{
    for (size_t i = 0; i < trace->tables.count; i++) {
        const tt_table *table = ((const tt_table *const *)trace->tables.items)[i];
        if (table->word && strcmp(table->word, word) == 0)
            return tt_find_events(trace, table->name);
    }
    return NULL;
}

static tt_status add_tables(tt_signal_reader *reader, tt_dispatch *dispatch,
                            tt_signal_source *source, tt_error *err)
{
    const tt_signal_rule *rule = &source->rule;
    const tt_binding bindings[RULE_FIELDS] = {
        {rule->value, source->kind == TT_SIGNAL_USER ? TT_AS_VALUE : TT_AS_INT},
        {rule->key ? rule->key : "", rule->keyed_by == TT_KEYED_BY_FIELD ? TT_AS_VALUE : TT_AS_INT},
        {rule->filter ? rule->filter->field : "", TT_AS_VALUE},
    };
    const feed plan = {reader, source, .count = rule->filter ? RULE_FIELDS : FILTERED};
    const tt_table *table = tt_find_events(dispatch->trace, rule->event);
    if (source->is_users)
        return add_feed(dispatch, table ? table : find_by_word(dispatch->trace, rule->event), plan,
                        bindings, err);
    char twin[64];
    (void)snprintf(twin, sizeof twin, "lisa__%s", rule->event);
    const tt_status status = add_feed(dispatch, table, plan, bindings, err);
    return status == TT_OK
               ? add_feed(dispatch, tt_find_events(dispatch->trace, twin), plan, bindings, err)
               : status;
}

/* A user's rule with the name of a signal that events feed adds to it, and has its kind of key. */
static tt_signal_source source_of(const tt_signal_reader *reader, const tt_signal_rule *rule)
{
    tt_signal_source source = {*rule};
    while (source.kind < TT_SIGNAL_CLUSTER_AWAKE &&
           strcmp(signals[source.kind].name, rule->name) != 0)
        source.kind++;
    if (source.kind < TT_SIGNAL_CLUSTER_AWAKE) {
        source.name_number = source.kind;
        source.rule.keyed_by = signals[source.kind].keyed_by;
        return source;
    }
    size_t first = 0;
    while (first < reader->source_count &&
           strcmp(reader->sources[first].rule.name, rule->name) != 0)
        first++;
    source.kind = TT_SIGNAL_USER;
    source.name_number = TT_SIGNAL_USER + (uint32_t)first;
    if (first < reader->source_count)
        source.rule.keyed_by = reader->sources[first].rule.keyed_by;
    return source;
}

tt_status tt_read_signals(tt_signal_reader *reader, tt_dispatch *dispatch, unsigned kinds,
                          tt_error *err)
{
    if (!kinds)
        return TT_OK;
    size_t user_count = 0;
    const tt_signal_rule *user_rules = tt_user_signals(dispatch->trace, &user_count);
    const size_t most = BUILTIN_RULES + user_count;
    reader->sources = tt_arena_take(dispatch->arena, most * sizeof *reader->sources);
    if (!reader->sources)
        return tt_fail_memory(err);

    tt_status status = TT_OK;
    for (size_t i = 0; i < most && status == TT_OK; i++) {
        tt_signal_source *source = &reader->sources[reader->source_count];
        *source = source_of(reader,
                            i < BUILTIN_RULES ? &builtin_rules[i] : &user_rules[i - BUILTIN_RULES]);
        source->is_users = i >= BUILTIN_RULES;
        source->wanted = kinds >> source->kind & 1;
        reader->source_count++;
        if (source->wanted)
            status = add_tables(reader, dispatch, source, err);
    }
    static const tt_binding text = {"string", TT_AS_VALUE};
    for (tt_str names = tt_str_of(TT_MARKER_EVENTS); names.len && status == TT_OK;) {
        const tt_table *table = tt_trace_find(dispatch->trace, tt_str_take_until(&names, ' '));
        if (!table || !table->event_count || reader->skips_markers ||
            !tt_table_has_cell(table, text.column, names_an_event, reader))
            continue;
        reader->met_markers = true;
        status = add_feed(dispatch, table, (feed){reader, .count = 1}, &text, err);
    }
    return status;
}
