#include "import/dat/plan.h"

#include "import/dat/class_plan.h"
#include "kernel/expr.h"

enum {
    TYPE_SIZE = 2, /* every record starts with its format's ID */
    MAX_TRACER_CELLS = 3,
};

typedef struct {
    const char *name;
    tt_cell_kind kind;
    const char *field;
    const char *other;
} tracer_cell;

/* The kernel prints these with code of their own, and not as their formats say. */
static const struct {
    const char *event;
    tracer_cell cells[MAX_TRACER_CELLS];
} tracers[] = {
    {"function", {{"ip", TT_CELL_FUNCTION, "ip"}, {"parent_ip", TT_CELL_FUNCTION, "parent_ip"}}},
    {"funcgraph_entry", {{"func", TT_CELL_FUNCTION, "func"}, {"depth", TT_CELL_SIGNED, "depth"}}},
    {"funcgraph_exit",
     {{"func", TT_CELL_FUNCTION, "func"},
      {"depth", TT_CELL_SIGNED, "depth"},
      {"duration_ns", TT_CELL_DURATION, "rettime", "calltime"}}},
    {"kernel_stack", {{"stack", TT_CELL_KERNEL_STACK, "caller", "size"}}},
    {"user_stack", {{"stack", TT_CELL_USER_STACK, "caller"}}},
    {"raw_data", {{"id", TT_CELL_HEX, "id"}, {"buf", TT_CELL_BYTES, "buf"}}},
};

static const tt_format_field *find_field(const tt_format *format, const char *name)
{
    return name ? tt_format_find(format, tt_str_of(name)) : NULL;
}

static void plan_header(tt_dat_plan *plan)
{
    const tt_format *format = &plan->format;
    plan->min_size = TYPE_SIZE;
    plan->body_offset = SIZE_MAX;
    for (size_t i = 0; i < format->common_count + format->field_count; i++) {
        const tt_format_field *field = &format->common[i];
        const bool has_fixed_end = !field->is_array || field->storage != TT_STORED_IN_PLACE;
        if (has_fixed_end && field->offset + field->size > plan->min_size)
            plan->min_size = field->offset + field->size;
        if (i >= format->common_count)
            plan->body_offset =
                field->offset < plan->body_offset ? field->offset : plan->body_offset;
        else if (tt_str_is(field->name, "common_pid"))
            plan->pid = field;
        else if (tt_str_is(field->name, "common_flags"))
            plan->flags = field;
        else if (tt_str_is(field->name, "common_preempt_count"))
            plan->preempt_count = field;
    }
    plan->body_offset = plan->body_offset < TYPE_SIZE ? TYPE_SIZE : plan->body_offset;
}

static bool plan_message(tt_dat_plan *plan)
{
    const tt_format *format = &plan->format;
    if (tt_str_is(format->name, "print")) {
        plan->message = find_field(format, "buf");
    } else if (tt_str_is(format->name, "bputs")) {
        plan->message = find_field(format, "str");
    } else if (tt_str_is(format->name, "bprint")) {
        plan->message = find_field(format, "fmt");
        plan->arguments = find_field(format, "buf");
    }
    plan->caller = find_field(format, "ip");
    if (!plan->message || !plan->caller)
        return false;
    plan->kind = TT_PLAN_MESSAGE;
    plan->needs_symbols = true;
    plan->needs_strings = !plan->message->is_array;
    return true;
}

static bool plan_tracer(tt_dat_plan *plan, tt_cell *cells)
{
    for (size_t i = 0; i < sizeof tracers / sizeof *tracers; i++) {
        if (!tt_str_is(plan->format.name, tracers[i].event))
            continue;
        for (size_t k = 0; k < MAX_TRACER_CELLS; k++) {
            const tracer_cell *wanted = &tracers[i].cells[k];
            const tt_format_field *field = find_field(&plan->format, wanted->field);
            if (field)
                cells[plan->cell_count++] =
                    (tt_cell){wanted->kind, tt_str_of(wanted->name), TT_SCALAR, field,
                              find_field(&plan->format, wanted->other)};
        }
    }
    return plan->cell_count > 0;
}

static bool is_syscall(const tt_format *format)
{
    return (tt_str_starts(format->name, "sys_enter_") ||
            tt_str_starts(format->name, "sys_exit_")) &&
           format->field_count &&
           (tt_str_is(format->fields[0].name, "__syscall_nr") ||
            tt_str_is(format->fields[0].name, "nr"));
}

static bool is_field(const tt_expr *expr)
{
    return tt_expr_uncast(expr)->kind == TT_EXPR_FIELD;
}

/* As in __print_symbolic(REC->state, ...), or REC->flags ? __print_flags(REC->flags, ...) : "-". */
static bool names_whole_field(const tt_expr *expr)
{
    if (expr->kind == TT_EXPR_CHOICE && is_field(expr->operands[0]))
        expr = expr->operands[1];
    return expr->names && is_field(expr->operands[0]);
}

/* The first piece that shows all of the field, or NULL. */
static const tt_piece *find_piece(const tt_format *format, const tt_format_field *field)
{
    for (size_t i = 0; i < format->piece_count; i++) {
        const tt_piece *piece = &format->pieces[i];
        if (piece->field == field && !piece->mixes_fields &&
            (is_field(piece->value) || names_whole_field(piece->value) ||
             piece->value->kind == TT_EXPR_BITMASK))
            return piece;
    }
    return NULL;
}

static tt_cell_kind kind_of_array(const tt_format_field *field, const tt_piece *piece)
{
    if (piece && (piece->conversion.type == 's' || piece->conversion.extension.len))
        return TT_CELL_PRINTED;
    if (field->is_text)
        return TT_CELL_STRING;
    return field->element_size == 1 ? TT_CELL_BYTES : TT_CELL_ELEMENTS;
}

static tt_cell_kind kind_of_number(const tt_format_field *field, const tt_piece *piece)
{
    const tt_conversion conversion = piece ? piece->conversion : (tt_conversion){0};
    if (tt_format_is_probe_address(field))
        return TT_CELL_PROBE_ADDRESS;
    if (field->is_device)
        return TT_CELL_DEVICE;
    if (tt_conversion_is_hex(&conversion) || tt_str_starts(conversion.extension, "a"))
        return TT_CELL_HEX;
    if (conversion.type == 's' || conversion.type == 'c' || conversion.type == 'p')
        return TT_CELL_PRINTED;
    if (field->is_pointer)
        return TT_CELL_HEX;
    /* Old formats give no signs, and new ones call many a signed typedef unsigned. */
    return field->is_signed || (conversion.type == 'd' && conversion.size == field->size)
               ? TT_CELL_SIGNED
               : TT_CELL_UNSIGNED;
}

static void plan_fields(tt_dat_plan *plan, tt_cell *cells)
{
    const tt_format *format = &plan->format;
    const bool syscall = is_syscall(format);
    for (size_t i = syscall; i < format->field_count; i++) {
        const tt_format_field *field = &format->fields[i];
        const tt_piece *piece = find_piece(format, field);
        tt_cell *cell = &cells[plan->cell_count++];
        *cell = (tt_cell){TT_CELL_HEX, tt_format_column(field), TT_SCALAR, field};
        if (field->is_array)
            cell->kind = kind_of_array(field, piece);
        else if (!syscall)
            cell->kind = kind_of_number(field, piece);
        cell->first = cell->last = piece;
    }
}

static void find_needs(tt_dat_plan *plan)
{
    for (size_t i = 0; i < plan->cell_count; i++) {
        const tt_cell_kind kind = plan->cells[i].kind;
        plan->needs_symbols |= kind == TT_CELL_FUNCTION || kind == TT_CELL_PROBE_ADDRESS ||
                               kind == TT_CELL_KERNEL_STACK;
    }
    for (size_t i = 0; i < plan->format.piece_count; i++) {
        const tt_conversion *conversion = &plan->format.pieces[i].conversion;
        plan->needs_symbols |= tt_conversion_is_symbol(conversion);
        plan->needs_strings |= conversion->type == 's';
    }
}

tt_status tt_dat_make_plan(tt_dat_plan *plan, const tt_class *event_class, tt_arena *arena,
                           tt_error *err)
{
    plan_header(plan);
    tt_cell *cells =
        tt_arena_zeroed(arena, plan->format.field_count + MAX_TRACER_CELLS, sizeof *cells);
    if (!cells)
        return tt_arena_failure(arena, err);
    plan->cells = cells;
    tt_status status = TT_OK;
    if (!plan_message(plan) && !plan_tracer(plan, cells)) {
        if (event_class && !event_class->implied && plan->format.has_print)
            status = tt_dat_plan_class(plan, event_class, arena, err);
        else
            plan_fields(plan, cells);
    }
    find_needs(plan);
    return status;
}
