#include "gate/gate.h"

#include "analysis/metrics/units.h"
#include "analysis/names.h"
#include "base/error.h"
#include "base/file.h"

#include <math.h>

enum {
    MAX_BASELINE_BYTES = 256 << 20,
    MAX_RULES_BYTES = 1 << 20,
};

static tt_status read_tolerance(const char *text, double *percent, tt_error *err)
{
    *percent = NAN;
    if (!text)
        return TT_OK;
    /* A bare 0.1 could mean a tenth or a thousandth, so only 0 may go without its sign. */
    const tt_str given = tt_str_trim(tt_str_of(text));
    if (tt_parse_quantity(given, TT_UNIT_PERCENT, 1, 0, percent, NULL) != TT_OK || *percent < 0 ||
        (*percent > 0 && !tt_str_ends(given, "%")))
        return tt_fail(err, TT_ERR_ARGUMENT,
                       "the tolerance \"%.80s\" is not a percentage such as 10%%", text);
    return TT_OK;
}

tt_status tt_gate_new(const tt_gate_options *options, tt_gate **gate, tt_error *err)
{
    if (!gate)
        return tt_fail_null(err, __func__);
    *gate = NULL;
    tt_gate_options own;
    double tolerance = 0;
    tt_status status = tt_read_options(&own, sizeof own, sizeof own, options, err);
    if (status == TT_OK)
        status = read_tolerance(own.tolerance, &tolerance, err);
    if (status != TT_OK)
        return status;
    tt_gate *made = tt_alloc_zeroed(&own.allocator, 1, sizeof *made);
    if (!made)
        return tt_fail_memory(err);
    made->alloc = own.allocator;
    made->keys.alloc = made->row_keys.alloc = made->own_names.alloc = &made->alloc;
    made->tolerance = tolerance;
    made->allow_lost = own.allow_lost;
    tt_store_init(&made->store, &made->alloc);
    made->arena.store = &made->store;
    *gate = made;
    return TT_OK;
}

void tt_gate_free(tt_gate *gate)
{
    if (!gate)
        return;
    const tt_allocator alloc = gate->alloc;
    tt_store_free(&gate->store);
    tt_map_free(&gate->keys);
    tt_map_free(&gate->row_keys);
    tt_map_free(&gate->own_names);
    tt_vector_free(&gate->own_metrics, &alloc);
    tt_vector_free(&gate->rows, &alloc);
    tt_vector_free(&gate->rules, &alloc);
    tt_free(&alloc, gate);
}

static bool is_in_line(char c)
{
    return c != '\n' && c != '\r';
}

tt_str tt_take_file_line(tt_str *text)
{
    const tt_str line = tt_str_take_while(text, is_in_line);
    tt_str_take(text, "\r");
    tt_str_take(text, "\n");
    return line;
}

/* Events are spelt "sched:sched_switch" for trace-cmd, and "sched_switch:" in a trace. */
static tt_str bare_event(tt_str key)
{
    key = tt_str_trim(key);
    key.len -= key.len > 1 && tt_str_ends(key, ":");
    const char *colon = memrchr(key.ptr, ':', key.len);
    return colon && colon + 1 < tt_str_end(key) ? tt_str_span(colon + 1, tt_str_end(key)) : key;
}

/* Writes the key as readings have it. */
static tt_status add_key(tt_buffer *out, const tt_metric_spec *spec, tt_str key, tt_error *err)
{
    if (spec->key == TT_KEY_NONE || tt_metric_is(spec, TT_METRIC_NEW_TASK))
        return tt_fail(err, TT_ERR_FORMAT, "%s takes no key", spec->name);
    if ((spec->key != TT_KEY_CPU && spec->key != TT_KEY_CLUSTER) || tt_is_pattern(key))
        tt_buffer_add(out, spec->key == TT_KEY_EVENT ? bare_event(key) : key);
    else if (!tt_add_cpu_key(out, tt_str_trim(key)))
        return tt_fail(err, TT_ERR_FORMAT,
                       "the key of %s is a CPU's number or a list such as 4-7, not \"%.*s\"%s",
                       spec->name, tt_str_quoted_len(key), key.ptr,
                       tt_is_digit(key.ptr[0]) || tt_is_digit(key.ptr[key.len - 1])
                           ? "; a spreadsheet may have made a date of it"
                           : "");
    return out->failed ? tt_fail_memory(err) : TT_OK;
}

static tt_status find_spec(const tt_gate *gate, tt_str name, const tt_metric_spec **spec,
                           tt_error *err)
{
    const size_t own = tt_map_find(&gate->own_names, name);
    if (own != TT_MAP_NONE)
        *spec = &tt_own_metric_at(gate, own)->spec;
    if (own != TT_MAP_NONE || tt_find_metric(name, spec, err) == TT_OK)
        return TT_OK;
    if (err)
        err->status = TT_ERR_FORMAT;
    return TT_ERR_FORMAT;
}

tt_status tt_name_expectation(tt_gate *gate, tt_str name, tt_str key, tt_expectation *expectation,
                              tt_error *err)
{
    expectation->key = "";
    tt_status status = find_spec(gate, name, &expectation->spec, err);
    if (status != TT_OK || !tt_str_trim(key).len)
        return status;
    tt_buffer text = {.alloc = &gate->alloc};
    status = add_key(&text, expectation->spec, key, err);
    const size_t number = status == TT_OK ? tt_add_name(&gate->keys, tt_buffer_str(&text)) : 0;
    tt_buffer_free(&text);
    if (status != TT_OK || number == TT_MAP_NONE)
        return status != TT_OK ? status : tt_fail_memory(err);
    expectation->key = tt_arena_copy(&gate->arena, tt_map_key(&gate->keys, number));
    return expectation->key ? TT_OK : tt_fail_memory(err);
}

typedef struct {
    const tt_metric_spec *spec;
    size_t key; /* TT_MAP_NONE for the whole trace */
} row_key;

static const tt_expectation *find_row(const tt_gate *gate, const tt_metric_spec *spec,
                                      const char *key)
{
    const row_key wanted = {spec, tt_map_find(&gate->keys, tt_str_of(key))};
    const size_t number = tt_map_find(&gate->row_keys, tt_bytes_of(&wanted, sizeof wanted));
    return number == TT_MAP_NONE ? NULL : (const tt_expectation *)gate->rows.items + number;
}

const tt_expectation *tt_find_baseline_row(const tt_gate *gate, tt_metric_id id, const char *key)
{
    return find_row(gate, &tt_catalog[id], key);
}

tt_status tt_add_baseline_row(tt_gate *gate, const tt_expectation *row, tt_error *err)
{
    const tt_expectation *earlier = find_row(gate, row->spec, row->key);
    if (earlier)
        return tt_fail(err, TT_ERR_FORMAT, "line %zu has this metric and key already",
                       earlier->line);
    const row_key key = {row->spec, tt_map_find(&gate->keys, tt_str_of(row->key))};
    tt_expectation *added = tt_vector_push(&gate->rows, &gate->alloc, sizeof *added);
    if (!added || tt_map_add(&gate->row_keys, tt_bytes_of(&key, sizeof key)) == TT_MAP_NONE)
        return tt_fail_memory(err);
    *added = *row;
    return TT_OK;
}

static tt_status parse_text(tt_gate *gate, const char *path, tt_str text,
                            tt_status (*parse)(tt_gate *, tt_str, tt_error *), tt_error *err)
{
    if (text.len && memchr(text.ptr, '\0', text.len))
        return tt_fail(err, TT_ERR_FORMAT, "%s: this is UTF-16 or no text; save it as UTF-8", path);
    tt_str_take(&text, "\xef\xbb\xbf");
    tt_error cause;
    const tt_status status = parse(gate, text, &cause);
    if (status == TT_ERR_FORMAT)
        return tt_fail(err, status, "%s:%s", path, cause.message);
    return status == TT_OK ? TT_OK : tt_fail_as(err, &cause);
}

static tt_status load(tt_gate *gate, const char *path, size_t limit,
                      tt_status (*parse)(tt_gate *, tt_str, tt_error *), tt_error *err)
{
    tt_buffer contents = {.alloc = &gate->alloc};
    tt_status status = tt_read_file(path, limit, &contents, err);
    if (status == TT_OK)
        status = parse_text(gate, path, tt_buffer_str(&contents), parse, err);
    tt_buffer_free(&contents);
    return status;
}

tt_status tt_gate_load_baseline(tt_gate *gate, const char *path, tt_error *err)
{
    if (!gate || !path)
        return tt_fail_null(err, __func__);
    if (gate->rows.count)
        return tt_fail(err, TT_ERR_ARGUMENT, "the gate has a baseline already");
    const tt_status status = load(gate, path, MAX_BASELINE_BYTES, tt_parse_baseline, err);
    if (status == TT_OK && !gate->rows.count)
        return tt_fail(err, TT_ERR_FORMAT, "%s: no metrics, so there is nothing to check", path);
    return status;
}

static tt_status add_rules(tt_gate *gate, const char *path, const char *text, tt_error *err)
{
    if (!gate || !path)
        return tt_fail(err, TT_ERR_ARGUMENT, "the gate was given a NULL for rules");
    const size_t before = gate->statements;
    const tt_status status = text ? parse_text(gate, path, tt_str_of(text), tt_parse_rules, err)
                                  : load(gate, path, MAX_RULES_BYTES, tt_parse_rules, err);
    if (status == TT_OK && gate->statements == before)
        return tt_fail(err, TT_ERR_FORMAT, "%s: no rules, so there is nothing to check", path);
    return status;
}

tt_status tt_gate_load_rules(tt_gate *gate, const char *path, tt_error *err)
{
    return add_rules(gate, path, NULL, err);
}

tt_status tt_gate_add_rules(tt_gate *gate, const char *text, tt_error *err)
{
    return add_rules(gate, text ? "rules" : NULL, text, err);
}
