/* Reading rules: `metric[key] comparison value`, one to a line. */
#include "analysis/metrics/units.h"
#include "base/error.h"
#include "gate/gate.h"

static bool is_metric_char(char c)
{
    return tt_is_name_char(c) || c == '.' || c == '-';
}

/* 0 if text starts with none. */
static unsigned take_comparison(tt_str *text)
{
    static const struct {
        const char *spelling;
        unsigned sides;
    } comparisons[] = {
        {"<=", TT_BELOW | TT_EQUAL},
        {">=", TT_ABOVE | TT_EQUAL},
        {"==", TT_EQUAL},
        {"!=", TT_BELOW | TT_ABOVE},
        {"<", TT_BELOW},
        {">", TT_ABOVE},
    };
    *text = tt_str_trim_start(*text);
    for (size_t i = 0; i < sizeof comparisons / sizeof *comparisons; i++)
        if (tt_str_take(text, comparisons[i].spelling))
            return comparisons[i].sides;
    return 0;
}

/* A name may hold brackets, so the key ends at the first that a comparison follows, or the last. */
static bool take_key(tt_str *text, tt_str *key)
{
    const char *end = NULL;
    for (size_t i = 0; i < text->len; i++) {
        if (text->ptr[i] != ']')
            continue;
        end = text->ptr + i;
        tt_str after = tt_str_from(*text, i + 1);
        if (take_comparison(&after))
            break;
    }
    if (!end)
        return false;
    *key = tt_str_span(text->ptr, end);
    *text = tt_str_from(*text, key->len + 1);
    return true;
}

static tt_status parse_rule(tt_gate *gate, tt_str line, tt_expectation *rule, tt_error *err)
{
    tt_str rest = line;
    const tt_str name = tt_str_take_while(&rest, is_metric_char);
    if (!name.len)
        return tt_fail(err, TT_ERR_FORMAT,
                       "a rule starts with a metric, as in sched_latency.p99[app] <= 500us");
    tt_str key = {"", 0};
    rest = tt_str_trim_start(rest);
    if (tt_str_take(&rest, "[") && !take_key(&rest, &key))
        return tt_fail(err, TT_ERR_FORMAT, "the key has no closing ]");
    tt_status status = tt_name_expectation(gate, name, key, rule, err);
    if (status != TT_OK)
        return status;

    rule->sides = take_comparison(&rest);
    if (!rule->sides)
        return tt_fail(err, TT_ERR_FORMAT, "expected <, <=, >, >=, == or != after the metric");
    const tt_str value = tt_str_take_until(&rest, '#');
    if (!tt_str_trim(value).len)
        return tt_fail(err, TT_ERR_FORMAT, "expected a value after the comparison");
    status = tt_parse_quantity(tt_str_trim(value), tt_catalog[rule->id].unit, 1, false,
                               &rule->value, err);
    if (status != TT_OK)
        return status;
    rule->text =
        tt_arena_copy(&gate->arena, tt_str_trim_end(tt_str_span(line.ptr, tt_str_end(value))));
    return rule->text ? TT_OK : tt_fail_memory(err);
}

tt_status tt_parse_rules(tt_gate *gate, tt_str text, tt_error *err)
{
    for (size_t number = 1; text.len; number++) {
        const tt_str line = tt_str_trim(tt_take_file_line(&text));
        if (!line.len || line.ptr[0] == '#')
            continue;
        tt_expectation rule = {.line = number};
        const tt_status status = parse_rule(gate, line, &rule, err);
        if (status != TT_OK)
            return tt_fail_in(err, status, "%zu", number);
        tt_expectation *added = tt_vector_push(&gate->rules, &gate->alloc, sizeof *added);
        if (!added)
            return tt_fail_memory(err);
        *added = rule;
    }
    return TT_OK;
}
