#include "import/dat/plan.h"

#include "base/error.h"
#include "import/dat/class_plan.h"
#include "import/dat/tracers.h"
#include "kernel/expr.h"

enum {
    TYPE_SIZE = 2, /* every record starts with its format's ID */
};

static const tt_format_field *find_field(const tt_format *format, const char *name)
{
    return tt_format_find(format, tt_str_of(name));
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
        else if (field->is_array)
            continue;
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
    plan->may_change_table = true;
    return true;
}

static void plan_switch(tt_dat_plan *plan)
{
    static const char *const names[2][2] = {{"prev_pid", "prev_comm"}, {"next_pid", "next_comm"}};
    for (size_t i = 0; i < 2 && tt_str_is(plan->format.name, "sched_switch"); i++) {
        plan->switched[i].name = find_field(&plan->format, names[i][1]);
        if (plan->switched[i].name)
            plan->switched[i].pid = find_field(&plan->format, names[i][0]);
    }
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
        return tt_str_is(field->name, "__probe_func") ? TT_CELL_SYMBOL : TT_CELL_SYMBOL_OFFSET;
    if (field->is_device)
        return TT_CELL_DEVICE;
    if (tt_conversion_is_hex(&conversion) || tt_str_starts(conversion.extension, "a"))
        return TT_CELL_HEX;
    if (conversion.type == 's' || conversion.type == 'c' || conversion.type == 'p')
        return TT_CELL_PRINTED;
    if (field->is_pointer)
        return TT_CELL_HEX;
    /* Trust a %d too: old formats give no signs, and new ones miss those of some typedefs. */
    return field->is_signed || (conversion.type == 'd' && conversion.size == field->size)
               ? TT_CELL_SIGNED
               : TT_CELL_UNSIGNED;
}

/* A system call's user memory is a string, unless the format prints it as an array. */
static tt_cell_kind kind_of_syscall_field(const tt_format *format, const tt_format_field *field)
{
    for (size_t i = 0; i < format->piece_count; i++)
        if (format->pieces[i].field == field && format->pieces[i].value->kind == TT_EXPR_ARRAY)
            return TT_CELL_BUFFER;
    return field->is_array ? kind_of_array(field, NULL) : TT_CELL_HEX;
}

tt_cell tt_dat_plan_field(const tt_format *format, const tt_format_field *field)
{
    const tt_piece *piece = find_piece(format, field);
    tt_cell cell = {.name = tt_format_column(field), .field = field, .first = piece, .last = piece};
    if (is_syscall(format))
        cell.kind = kind_of_syscall_field(format, field);
    else
        cell.kind = field->is_array ? kind_of_array(field, piece) : kind_of_number(field, piece);
    return cell;
}

static tt_status plan_fields(tt_dat_plan *plan, tt_arena *arena, tt_error *err)
{
    const tt_format *format = &plan->format;
    plan->cells = tt_arena_zeroed(arena, format->field_count + 1, sizeof *plan->cells);
    if (!plan->cells)
        return tt_fail_memory(err);
    for (size_t i = is_syscall(format); i < format->field_count; i++)
        plan->cells[plan->cell_count++] = tt_dat_plan_field(format, &format->fields[i]);
    return TT_OK;
}

tt_status tt_dat_make_plan(tt_dat_plan *plan, const tt_class *event_class, tt_arena *arena,
                           tt_error *err)
{
    plan->word = plan->format.name;
    plan_header(plan);
    plan_switch(plan);
    if (plan_message(plan))
        return TT_OK;
    tt_status status = tt_dat_plan_tracer(plan, arena, err);
    if (status != TT_OK || plan->cell_count)
        return status;
    status = plan_fields(plan, arena, err);
    if (status == TT_OK && event_class && !event_class->implied)
        status = tt_dat_plan_class(plan, event_class, arena, err);
    for (size_t i = 0; i < plan->cell_count; i++)
        plan->has_arrays |= plan->cells[i].kind == TT_CELL_ELEMENTS;
    return status;
}
