#include "kernel/expr.h"

#include "base/number.h"
#include "kernel/facts.h"
#include "kernel/token.h"

enum {
    MAX_DEPTH = 100 /* of recursion, here and in any walk of the tree */
};

typedef struct {
    tt_arena *arena;
    const tt_format *format;
    tt_str rest;
    unsigned depth;
    bool confused;
    bool out_of_memory;
} parser;

static const tt_expr unknown = {.kind = TT_EXPR_UNKNOWN, .has_unknown = true};

static const struct {
    const char *token;
    unsigned precedence;
} operators[] = {
    [TT_OP_OR_ELSE] = {"||", 1},  [TT_OP_AND_ALSO] = {"&&", 2}, [TT_OP_OR] = {"|", 3},
    [TT_OP_XOR] = {"^", 4},       [TT_OP_AND] = {"&", 5},       [TT_OP_EQUAL] = {"==", 6},
    [TT_OP_UNEQUAL] = {"!=", 6},  [TT_OP_LESS] = {"<", 7},      [TT_OP_AT_MOST] = {"<=", 7},
    [TT_OP_MORE] = {">", 7},      [TT_OP_AT_LEAST] = {">=", 7}, [TT_OP_LEFT] = {"<<", 8},
    [TT_OP_RIGHT] = {">>", 8},    [TT_OP_ADD] = {"+", 9},       [TT_OP_SUBTRACT] = {"-", 9},
    [TT_OP_MULTIPLY] = {"*", 10}, [TT_OP_DIVIDE] = {"/", 10},   [TT_OP_REMAINDER] = {"%", 10},
};

typedef struct {
    const char *name;
    tt_expr_kind kind;
    size_t operands;
    uint8_t element_size; /* of an array, if no argument gives it */
} helper;

/* These follow "__get_" or "__get_rel_", and take a field's name. */
static const helper getters[] = {
    {"str", TT_EXPR_FIELD},
    {"dynamic_array", TT_EXPR_FIELD},
    {"sockaddr", TT_EXPR_FIELD},
    {"dynamic_array_len", TT_EXPR_LENGTH},
    {"bitmask", TT_EXPR_BITMASK},
    {"cpumask", TT_EXPR_BITMASK},
    {NULL},
};

static const helper printers[] = {
    {"__print_flags", TT_EXPR_FLAGS, 2},
    {"__print_flags_u64", TT_EXPR_FLAGS, 2},
    {"__print_symbolic", TT_EXPR_SYMBOLIC, 1},
    {"__print_symbolic_u64", TT_EXPR_SYMBOLIC, 1},
    {"__print_hex", TT_EXPR_HEX, 2},
    {"__print_hex_str", TT_EXPR_HEX_STRING, 2},
    {"__print_array", TT_EXPR_ARRAY, 3},
    /* Arm's kernels had these before __print_array() was upstream. */
    {"__print_u8_array", TT_EXPR_ARRAY, 2, 1},
    {"__print_u16_array", TT_EXPR_ARRAY, 2, 2},
    {"__print_u32_array", TT_EXPR_ARRAY, 2, 4},
    {"__print_u64_array", TT_EXPR_ARRAY, 2, 8},
    {NULL},
};

/* Functions that give their first argument as it is. */
static const helper identities[] = {{"__builtin_expect"}, {"ktime_to_ns"}, {"__kuid_val"}, {NULL}};

/* Enums that kernels leave by name in the formats of much-used events. */
static const struct {
    const char *name;
    uint8_t value;
} constants[] = {
    {"false", 0},
    {"true", 1},
    {"HRTIMER_MODE_ABS", 0},
    {"HRTIMER_MODE_REL", 1},
    {"HRTIMER_MODE_ABS_PINNED", 2},
    {"HRTIMER_MODE_REL_PINNED", 3},
    {"HRTIMER_MODE_ABS_SOFT", 4},
    {"HRTIMER_MODE_REL_SOFT", 5},
    {"HRTIMER_MODE_ABS_PINNED_SOFT", 6},
    {"HRTIMER_MODE_REL_PINNED_SOFT", 7},
    {"HRTIMER_MODE_ABS_HARD", 8},
    {"HRTIMER_MODE_REL_HARD", 9},
    {"HRTIMER_MODE_ABS_PINNED_HARD", 10},
    {"HRTIMER_MODE_REL_PINNED_HARD", 11},
};

static const tt_expr *parse_choice(parser *p);

static const helper *find_helper(const helper *helpers, tt_str name)
{
    while (helpers->name && !tt_str_is(name, helpers->name))
        helpers++;
    return helpers->name ? helpers : NULL;
}

static const helper *find_getter(tt_str name)
{
    if (!tt_str_take(&name, "__get_"))
        return NULL;
    tt_str_take(&name, "rel_");
    return find_helper(getters, name);
}

static const tt_expr *give_up(parser *p)
{
    p->confused = true;
    p->rest.len = 0;
    return &unknown;
}

static void expect(parser *p, const char *token)
{
    if (!tt_take_this_token(&p->rest, token))
        give_up(p);
}

static void *take_room(parser *p, size_t size)
{
    void *room = tt_arena_take(p->arena, size);
    if (!room) {
        p->out_of_memory = true;
        give_up(p);
    }
    return room;
}

static const tt_expr *make(parser *p, tt_expr model)
{
    for (size_t i = 0; i < TT_MAX_OPERANDS && model.operands[i]; i++) {
        model.has_unknown |= model.operands[i]->has_unknown;
        if (model.operands[i]->height >= model.height)
            model.height = model.operands[i]->height + 1;
    }
    tt_expr *expr = model.height < MAX_DEPTH ? take_room(p, sizeof *expr) : NULL;
    if (!expr)
        return give_up(p);
    *expr = model;
    return expr;
}

static const tt_expr *make_number(parser *p, tt_integer number)
{
    return number.size ? make(p, (tt_expr){TT_EXPR_NUMBER, .number = number}) : &unknown;
}

static const tt_expr *make_int(parser *p, int value)
{
    return make_number(p, tt_integer_of((uint64_t)value, 4, true));
}

static const tt_expr *make_binary(parser *p, tt_operator operation, const tt_expr *left,
                                  const tt_expr *right)
{
    if (left->kind == TT_EXPR_NUMBER && right->kind == TT_EXPR_NUMBER)
        return make_number(p, tt_integer_apply(operation, left->number, right->number));
    return make(p, (tt_expr){TT_EXPR_BINARY, operation, .operands = {left, right}});
}

static const tt_expr *make_cast(parser *p, tt_integer type, const tt_expr *operand)
{
    if (!type.size)
        return operand;
    if (operand->kind == TT_EXPR_NUMBER)
        return make_number(p, tt_integer_of(operand->number.bits, type.size, type.is_signed));
    return make(p, (tt_expr){TT_EXPR_CAST, .number = type, .operands = {operand}});
}

static const tt_expr *parse_field(parser *p, tt_expr_kind kind)
{
    const tt_format_field *field = tt_format_find(p->format, tt_take_token(&p->rest));
    return field ? make(p, (tt_expr){kind, .field = field}) : &unknown;
}

static const tt_expr *parse_number(parser *p, tt_str token)
{
    uint64_t bits = 0;
    const bool is_decimal = token.ptr[0] != '0';
    if (is_decimal)
        tt_take_uint(&token, &bits);
    else if (tt_str_take(&token, "0x") || tt_str_take(&token, "0X"))
        tt_take_hex(&token, &bits);
    else
        for (; token.len && tt_is_digit(token.ptr[0]); token = tt_str_from(token, 1))
            bits = bits * 8 + (uint64_t)(token.ptr[0] - '0');

    tt_integer type = {0, 4, true};
    size_t longs = 0;
    for (size_t i = 0; i < token.len; i++) {
        if ((token.ptr[i] | 0x20) == 'u')
            type.is_signed = false;
        else if ((token.ptr[i] | 0x20) == 'l')
            type.size = longs++ ? 8 : p->format->long_size;
        else
            return &unknown;
    }
    if (bits > (is_decimal && type.is_signed ? INT32_MAX : UINT32_MAX))
        type.size = 8;
    type.is_signed &= bits >> (8 * type.size - 1) == 0;
    return make_number(p, tt_integer_of(bits, type.size, type.is_signed));
}

/* Literals that stand side by side are one. */
static tt_str take_literals(parser *p, tt_str token)
{
    tt_buffer text = {.alloc = p->arena->store->alloc};
    for (tt_str rest = p->rest; token.len > 1 && (token.ptr[0] == '"' || token.ptr[0] == '\'');
         token = tt_take_token(&rest)) {
        tt_buffer_add_unescaped(&text, (tt_str){token.ptr + 1, token.len - 2});
        p->rest = rest;
    }
    const tt_str copy = {tt_arena_copy(p->arena, tt_buffer_str(&text)), text.len};
    p->out_of_memory |= text.failed || !copy.ptr;
    tt_buffer_free(&text);
    return copy.ptr ? copy : tt_str_of("");
}

/* The pairs such as { 0x1, "S" } that end a helper's arguments. */
static const tt_named_value *parse_names(parser *p)
{
    const tt_named_value *first = NULL;
    const tt_named_value **link = &first;
    while (tt_take_this_token(&p->rest, ",") && tt_take_this_token(&p->rest, "{")) {
        if (tt_take_this_token(&p->rest, "}"))
            continue;
        const tt_expr *value = parse_choice(p);
        expect(p, ",");
        const tt_expr *name = parse_choice(p);
        expect(p, "}");
        const bool known = value->kind == TT_EXPR_NUMBER && name->kind == TT_EXPR_STRING;
        tt_named_value *named = known ? take_room(p, sizeof *named) : NULL;
        if (named) {
            *named = (tt_named_value){NULL, value->number.bits, name->text};
            *link = named;
            link = &named->next;
        }
    }
    return first;
}

static const tt_expr *parse_printer(parser *p, const helper *printer)
{
    tt_expr call = {printer->kind};
    for (size_t i = 0; i < printer->operands; i++) {
        if (i > 0)
            expect(p, ",");
        call.operands[i] = parse_choice(p);
    }
    if (printer->element_size)
        call.operands[2] = make_int(p, printer->element_size);
    call.names = parse_names(p);
    return make(p, call);
}

/* __print_dynamic_array(name, element_size) */
static const tt_expr *parse_dynamic_array(parser *p)
{
    const tt_expr *array = parse_field(p, TT_EXPR_FIELD);
    expect(p, ",");
    const tt_expr *bytes =
        array->field ? make(p, (tt_expr){TT_EXPR_LENGTH, .field = array->field}) : &unknown;
    return make(p, (tt_expr){TT_EXPR_ARRAY, .operands = {array, bytes, parse_choice(p)}});
}

static void skip_arguments(parser *p)
{
    do
        tt_take_argument(&p->rest);
    while (tt_take_this_token(&p->rest, ","));
}

static const tt_expr *parse_call(parser *p, tt_str name)
{
    const helper *getter = find_getter(name);
    const helper *printer = find_helper(printers, name);
    const tt_expr *result = &unknown;
    if (getter) {
        result = parse_field(p, getter->kind);
    } else if (printer) {
        result = parse_printer(p, printer);
    } else if (tt_str_is(name, "__print_dynamic_array")) {
        result = parse_dynamic_array(p);
    } else if (find_helper(identities, name)) {
        result = parse_choice(p);
    } else if (tt_str_is(name, "sizeof")) {
        const uint8_t size = tt_integer_type(tt_take_argument(&p->rest), p->format->long_size).size;
        result = size ? make_int(p, size) : &unknown;
    }
    skip_arguments(p);
    expect(p, ")");
    return result;
}

static const tt_expr *parse_name(parser *p, tt_str name)
{
    if (tt_take_this_token(&p->rest, "("))
        return parse_call(p, name);
    if (tt_str_is(name, "REC") && tt_take_this_token(&p->rest, "->"))
        return parse_field(p, TT_EXPR_FIELD);
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (tt_str_is(name, constants[i].name))
            return make_int(p, constants[i].value);
    const char *suffix = tt_str_find(name, "_SOFTIRQ");
    const int vector = suffix ? tt_softirq_vector(tt_str_span(name.ptr, suffix)) : -1;
    return vector < 0 ? &unknown : make_int(p, vector);
}

static const tt_expr *parse_parenthesis(parser *p)
{
    if (tt_str_take(&p->rest, "REC)->"))
        return parse_field(p, TT_EXPR_FIELD);
    const tt_expr *inside = &unknown;
    if (tt_str_starts(tt_str_trim_start(p->rest), "{"))
        skip_arguments(p);
    else
        inside = parse_choice(p);
    expect(p, ")");
    return inside;
}

static const tt_expr *parse_primary(parser *p)
{
    const tt_str token = tt_take_token(&p->rest);
    if (!token.len)
        return give_up(p);
    if (tt_is_digit(token.ptr[0]))
        return parse_number(p, token);
    if (tt_is_name_char(token.ptr[0]))
        return parse_name(p, token);
    if (token.ptr[0] == '"')
        return make(p, (tt_expr){TT_EXPR_STRING, .text = take_literals(p, token)});
    if (token.ptr[0] == '\'')
        return make_int(p, take_literals(p, token).ptr[0]);
    return token.ptr[0] == '(' ? parse_parenthesis(p) : give_up(p);
}

static const tt_expr *parse_postfix(parser *p)
{
    const tt_expr *expr = parse_primary(p);
    for (;;) {
        if (tt_take_this_token(&p->rest, "[")) {
            expr = make(p, (tt_expr){TT_EXPR_INDEX, .operands = {expr, parse_choice(p)}});
            expect(p, "]");
        } else if (tt_take_this_token(&p->rest, ".") || tt_take_this_token(&p->rest, "->")) {
            tt_take_token(&p->rest);
            expr = &unknown;
        } else {
            return expr;
        }
    }
}

static bool is_type_char(char c)
{
    return tt_is_name_char(c) || c == ' ' || c == '*';
}

/* "(x)" is a cast if x is a known type, or if an operand follows, as in "(blk_opf_t)1". */
static bool take_cast(parser *p, tt_integer *type)
{
    tt_str rest = p->rest;
    if (!tt_take_this_token(&rest, "("))
        return false;
    const tt_str name = tt_str_trim(tt_str_take_while(&rest, is_type_char));
    if (!name.len || tt_is_digit(name.ptr[0]) || !tt_str_take(&rest, ")") ||
        (tt_str_find(name, "*") && !tt_str_ends(name, "*")))
        return false;
    *type = tt_integer_type(name, p->format->long_size);
    const tt_str next = tt_str_trim_start(rest);
    if (!type->size &&
        !(next.len && (tt_is_name_char(next.ptr[0]) || next.ptr[0] == '(' || next.ptr[0] == '~')))
        return false;
    p->rest = rest;
    return true;
}

static const tt_expr *parse_unary(parser *p)
{
    if (p->depth >= MAX_DEPTH)
        return give_up(p);
    p->depth++;
    const tt_expr *expr = NULL;
    tt_integer type = {0};
    if (take_cast(p, &type))
        expr = make_cast(p, type, parse_unary(p));
    else if (tt_take_this_token(&p->rest, "-"))
        expr = make_binary(p, TT_OP_MULTIPLY, parse_unary(p), make_int(p, -1));
    else if (tt_take_this_token(&p->rest, "~"))
        expr = make_binary(p, TT_OP_XOR, parse_unary(p), make_int(p, -1));
    else if (tt_take_this_token(&p->rest, "!"))
        expr = make_binary(p, TT_OP_EQUAL, parse_unary(p), make_int(p, 0));
    else if (tt_take_this_token(&p->rest, "+") || tt_take_this_token(&p->rest, "&"))
        expr = parse_unary(p); /* a conversion that takes a field's address reads its bytes */
    else
        expr = parse_postfix(p);
    p->depth--;
    return expr;
}

static bool take_operator(parser *p, unsigned min_precedence, tt_operator *operation)
{
    tt_str rest = p->rest;
    const tt_str token = tt_take_token(&rest);
    for (size_t i = 0; token.len && i < sizeof operators / sizeof *operators; i++) {
        if (token.ptr[0] == operators[i].token[0] && tt_str_is(token, operators[i].token) &&
            operators[i].precedence >= min_precedence) {
            *operation = (tt_operator)i;
            p->rest = rest;
            return true;
        }
    }
    return false;
}

static const tt_expr *parse_binary(parser *p, unsigned min_precedence)
{
    const tt_expr *left = parse_unary(p);
    tt_operator operation = TT_OP_OR;
    while (take_operator(p, min_precedence, &operation))
        left =
            make_binary(p, operation, left, parse_binary(p, operators[operation].precedence + 1));
    return left;
}

static const tt_expr *parse_choice(parser *p)
{
    const tt_expr *condition = parse_binary(p, 0);
    if (!tt_take_this_token(&p->rest, "?"))
        return condition;
    p->depth++;
    const tt_expr *if_true = condition;
    if (!tt_take_this_token(&p->rest, ":")) {
        if_true = parse_choice(p);
        expect(p, ":");
    }
    const tt_expr *if_false = parse_choice(p);
    p->depth--;
    if (condition->kind == TT_EXPR_NUMBER)
        return condition->number.bits ? if_true : if_false;
    return make(p, (tt_expr){TT_EXPR_CHOICE, .operands = {condition, if_true, if_false}});
}

/*
 * The field, if source does no more than wrap it in casts and unions that the parser does not know:
 * ((ktime_t) { .tv64 = REC->expires }).tv64. Any call, number or operator rules that out.
 */
static const tt_format_field *find_wrapped_field(const tt_format *format, tt_str source)
{
    const tt_format_field *field = NULL;
    bool after_name = false;
    for (tt_str token = tt_take_token(&source); token.len; token = tt_take_token(&source)) {
        const char c = token.ptr[0];
        const bool is_name = tt_is_name_char(c) && !tt_is_digit(c);
        if (tt_str_is(token, "->") && !field) {
            field = tt_format_find(format, tt_take_token(&source));
            if (!field || field->is_array)
                return NULL;
        } else if (!is_name && (token.len > 1 || !strchr(after_name ? "){}.=" : "(){}.=", c))) {
            return NULL;
        }
        after_name = is_name;
    }
    return field;
}

const tt_expr *tt_expr_parse(tt_arena *arena, const tt_format *format, tt_str source)
{
    parser p = {.arena = arena, .format = format, .rest = source};
    const tt_expr *expr = parse_choice(&p);
    if (p.confused || tt_take_token(&p.rest).len)
        expr = &unknown;
    const tt_format_field *field = expr->has_unknown ? find_wrapped_field(format, source) : NULL;
    if (field)
        expr = make(&p, (tt_expr){TT_EXPR_FIELD, .field = field});
    return p.out_of_memory ? NULL : expr;
}

const tt_format_field *tt_take_mentioned_field(tt_str *source, const tt_format *format)
{
    for (tt_str token = tt_take_token(source); token.len; token = tt_take_token(source)) {
        const bool takes_name = find_getter(token) || tt_str_is(token, "__print_dynamic_array");
        if (!tt_str_is(token, "->") && !(takes_name && tt_take_this_token(source, "(")))
            continue;
        const tt_format_field *field = tt_format_find(format, tt_take_token(source));
        if (field)
            return field;
    }
    return NULL;
}
