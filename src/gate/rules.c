/* Reading rules: `metric[key] comparison value`, one to a line, and `metric NAME = SQL`. */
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

    if (tt_metric_is(rule->spec, TT_METRIC_NEW_TASK) ||
        tt_metric_is(rule->spec, TT_METRIC_TASK_NAMES))
        return tt_fail(err, TT_ERR_FORMAT, "%s has a meaning only in a baseline", rule->spec->name);

    const size_t bound_at = (size_t)(rest.ptr - line.ptr);
    rule->sides = take_comparison(&rest);
    if (!rule->sides)
        return tt_fail(err, TT_ERR_FORMAT, "expected <, <=, >, >=, == or != after the metric");
    const tt_str value = tt_str_take_until(&rest, '#');
    if (!tt_str_trim(value).len)
        return tt_fail(err, TT_ERR_FORMAT, "expected a value after the comparison");
    status = tt_parse_quantity(tt_str_trim(value), rule->spec->unit, 1, 0, &rule->value, err);
    if (status != TT_OK)
        return status;
    rule->text =
        tt_arena_copy(&gate->arena, tt_str_trim_end(tt_str_span(line.ptr, tt_str_end(value))));
    if (!rule->text)
        return tt_fail_memory(err);
    rule->bound = rule->text + bound_at;
    return TT_OK;
}

static tt_status add_rule(tt_gate *gate, tt_str line, size_t number, tt_error *err)
{
    tt_expectation rule = {.line = number};
    const tt_status status = parse_rule(gate, line, &rule, err);
    if (status != TT_OK)
        return status;
    tt_expectation *added = tt_vector_push(&gate->rules, &gate->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    *added = rule;
    return TT_OK;
}

static tt_str take_word(tt_str *text)
{
    *text = tt_str_trim_start(*text);
    return tt_str_take_while(text, tt_is_not_blank);
}

/* Reads "NAME [UNIT] [lower]". */
static tt_status declare(tt_gate *gate, tt_str head, size_t number, tt_own_metric **own,
                         tt_error *err)
{
    const tt_str name = take_word(&head);
    const tt_str first = take_word(&head);
    const bool has_unit = !tt_str_is(first, "lower");
    const tt_str direction = has_unit ? take_word(&head) : first;
    tt_unit unit = TT_UNIT_NUMBER;
    double scale = 1;
    if (!tt_is_own_name(name))
        return tt_fail(err, TT_ERR_FORMAT,
                       "a metric of your own has a name of letters, digits and _");
    if ((has_unit && !tt_find_unit(first, &unit, &scale)) || take_word(&head).len ||
        (direction.len && !tt_str_is(direction, "lower")))
        return tt_fail(err, TT_ERR_FORMAT,
                       "expected `metric NAME [UNIT] [lower] = SQL`, with a unit such as ns, ms, "
                       "%%, kHz, C, B or count");
    const tt_status status = tt_declare_own_metric(gate, name, unit, number, own, err);
    if (status == TT_OK) {
        (*own)->spec.direction = direction.len ? TT_LOWER_IS_WORSE : TT_HIGHER_IS_WORSE;
        (*own)->scale = scale;
        (*own)->line = number;
    }
    return status;
}

/* Adds a line of SQL, up to a # outside quotes. */
static void add_sql_line(tt_buffer *sql, tt_str line)
{
    char quote = 0;
    size_t len = 0;
    for (; len < line.len && (quote || line.ptr[len] != '#'); len++)
        if (quote ? line.ptr[len] == quote : line.ptr[len] == '\'' || line.ptr[len] == '"')
            quote = (char)(quote ? 0 : line.ptr[len]);
    tt_buffer_add(sql, (tt_str){line.ptr, len});
    tt_buffer_add_char(sql, '\n');
}

static size_t indent_of(tt_str line)
{
    return tt_str_take_while(&line, tt_is_blank).len;
}

/* The SQL goes on in the lines of text that are indented further, which *number then counts. */
static tt_status add_definition(tt_gate *gate, tt_str line, tt_str *text, size_t *number,
                                tt_error *err)
{
    tt_str rest = line;
    take_word(&rest);
    tt_own_metric *own = NULL;
    tt_status status = declare(gate, tt_str_take_until(&rest, '='), *number, &own, err);
    if (status != TT_OK)
        return status;
    tt_buffer sql = {.alloc = &gate->alloc};
    add_sql_line(&sql, tt_str_trim(rest));
    for (; text->len && indent_of(*text) > indent_of(line); ++*number)
        add_sql_line(&sql, tt_take_file_line(text));
    if (sql.failed)
        status = tt_fail_memory(err);
    else if (sql.len == 1)
        status = tt_fail(err, TT_ERR_FORMAT, "expected = and a query after the metric's name");
    else
        status = tt_define_own_metric(gate, own, tt_buffer_str(&sql), err);
    tt_buffer_free(&sql);
    return status;
}

tt_status tt_parse_rules(tt_gate *gate, tt_str text, tt_error *err)
{
    for (size_t number = 1; text.len; number++) {
        const tt_str line = tt_take_file_line(&text);
        const size_t start = number;
        tt_str rest = line;
        const tt_str word = take_word(&rest);
        if (!word.len || word.ptr[0] == '#')
            continue;
        const tt_status status = tt_str_is(word, "metric")
                                     ? add_definition(gate, line, &text, &number, err)
                                     : add_rule(gate, tt_str_trim(line), number, err);
        if (status != TT_OK)
            return tt_fail_in(err, status, "%zu", start);
        gate->statements++;
    }
    return TT_OK;
}
