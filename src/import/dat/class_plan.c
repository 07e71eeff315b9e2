/*
 * There are three ways, best first:
 *
 * 1. A layout lines up with the print format, so each column comes from its own conversions. This
 * is quick, and a task named "x next_pid=1" cannot mislead it.
 * 2. The whole payload is printed, and read as text.
 * 3. If it cannot be printed, the record's own fields get the class's names where it has them.
 */
#include "import/dat/class_plan.h"

#include "base/error.h"
#include "import/dat/align.h"
#include "kernel/expr.h"

static const tt_layout_field by_look = {.type = TT_FIELD_AUTO};

typedef struct {
    const tt_format *format;
    tt_arena *arena;
    tt_print_span all;
    tt_print_span *spans; /* room for those of any layout */
    tt_cell *cells;       /* room for one for each item and field */
    size_t count;
    size_t layout_cells; /* how many of the cells are the layout's own */
    bool has_arrays;
} planner;

/* Whether reading the printed number back as this type would give the number itself. */
static bool is_read_as_printed(const tt_conversion *conversion, tt_str prefix, tt_field_type type)
{
    if (type == TT_FIELD_HEX)
        return tt_conversion_is_hex(conversion) && (!prefix.len || tt_str_is(prefix, "0x"));
    if (prefix.len || !tt_conversion_is_decimal(conversion))
        return false;
    const bool is_bare = conversion->width == TT_NOT_GIVEN &&
                         conversion->precision == TT_NOT_GIVEN && !conversion->sign;
    return type == TT_FIELD_INT || type == TT_FIELD_INT32 ||
           (is_bare && (type == TT_FIELD_AUTO || type == TT_FIELD_WORD));
}

static bool is_plain_string(const tt_piece *piece)
{
    return piece->conversion.type == 's' && piece->conversion.precision == TT_NOT_GIVEN &&
           tt_piece_is_plain(piece) && piece->field && piece->field->is_text;
}

/* Spares the commonest cells from being printed and read back. */
static void take_shortcut(tt_cell *cell)
{
    const tt_piece *piece = cell->first;
    if (!piece || piece != cell->last || cell->suffix.len)
        return;
    const tt_field_type type = cell->column->type;
    if (is_read_as_printed(&piece->conversion, cell->prefix, type))
        cell->kind = TT_CELL_ARGUMENT;
    else if (!cell->prefix.len && is_plain_string(piece) && type == TT_FIELD_TASK)
        cell->kind = TT_CELL_STRING;
    /* A %s that only the kernel could work out shows the number or the bytes that it is made of. */
    if (!cell->prefix.len && piece->conversion.type == 's' && !piece->mixes_fields)
        cell->field = piece->field;
}

/* False if a string in it is padded, since in text the literal after it may take those blanks. */
static bool add_column(planner *p, const tt_layout_field *column, tt_print_span span)
{
    tt_cell cell = {TT_CELL_PRINTED, column->name, .column = column,
                    .starts_payload = span.begin == p->all.begin,
                    .ends_payload = span.end == p->all.end};
    for (const tt_print_item *item = span.begin; item < span.end; item++) {
        tt_str *literal = cell.first ? &cell.suffix : &cell.prefix;
        if (item->character) {
            *literal = (tt_str){literal->len ? literal->ptr : item->character, literal->len + 1};
        } else if (item->piece->conversion.type == 's' && item->piece->conversion.width > 0) {
            return false;
        } else {
            cell.first = cell.first ? cell.first : item->piece;
            cell.last = item->piece;
            cell.suffix.len = 0;
        }
    }
    take_shortcut(&cell);
    p->has_arrays |= column->type == TT_FIELD_ARRAY || column->type == TT_FIELD_ARGS;
    p->cells[p->count++] = cell;
    return true;
}

/* Vendor kernels add " key=%d" at the end. Anything fancier is left to inference. */
static bool add_pairs(planner *p, tt_print_span rest)
{
    while (rest.begin != rest.end) {
        tt_cell cell = {TT_CELL_PRINTED, .column = &by_look};
        if (!tt_take_print_pair(&rest, &cell.name, &cell.first))
            return false;
        cell.last = cell.first;
        take_shortcut(&cell);
        if (cell.kind != TT_CELL_ARGUMENT && !cell.first->value->has_unknown)
            return false;
        p->cells[p->count++] = cell;
    }
    return true;
}

static bool add_layout(planner *p, const tt_layout *layout, tt_print_span rest)
{
    for (size_t i = 0; i < layout->count; i++)
        if (layout->fields[i].name.len && !add_column(p, &layout->fields[i], p->spans[i]))
            return false;
    p->layout_cells = p->count;
    return add_pairs(p, rest);
}

/* As in text, a layout that fits all of the format wins over an earlier one that fits its start. */
static bool align_any_layout(planner *p, const tt_class *event_class)
{
    for (int may_end_early = 0; may_end_early < 2; may_end_early++) {
        for (size_t i = 0; i < event_class->spec.layout_count; i++) {
            const tt_layout *layout = &event_class->layouts[i];
            tt_print_span rest = {0};
            if (tt_align_layout(layout, p->all, p->spans, may_end_early ? &rest : NULL))
                return add_layout(p, layout, rest);
        }
    }
    return false;
}

static bool is_shown(const planner *p, const tt_format_field *field)
{
    for (const tt_cell *cell = p->cells; cell < p->cells + p->count; cell++)
        if (cell->field == field || (cell->first && cell->first == cell->last &&
                                     cell->first->field == field && tt_piece_is_plain(cell->first)))
            return true;
    return false;
}

static bool name_apart(const planner *p, tt_str *name)
{
    for (const tt_cell *cell = p->cells; cell < p->cells + p->count; cell++) {
        if (!tt_str_equal(cell->name, *name))
            continue;
        char *longer = tt_arena_take(p->arena, name->len + sizeof "_raw");
        if (longer)
            *name = tt_str_span(longer, stpcpy(mempcpy(longer, name->ptr, name->len), "_raw"));
        return longer != NULL;
    }
    return true;
}

/* A column such as jiffies_to_msecs(REC->wait) is null, so `wait` gets a column of its own. */
static bool add_unprintable_fields(planner *p)
{
    for (size_t i = 0; i < p->format->piece_count; i++) {
        tt_str source = p->format->pieces[i].source;
        for (const tt_format_field *field;
             source.len && (field = tt_take_mentioned_field(&source, p->format));) {
            if (is_shown(p, field))
                continue;
            tt_cell cell = tt_dat_plan_field(p->format, field);
            if (!name_apart(p, &cell.name))
                return false;
            p->cells[p->count++] = cell;
        }
    }
    return true;
}

/* Renames the integer cells now. If the class would do more than that, each record is conformed. */
static void conform_from(tt_dat_plan *plan, size_t first, const tt_class *event_class)
{
    for (tt_cell *cell = plan->cells + first; cell < plan->cells + plan->cell_count; cell++) {
        if (cell->field && tt_format_is_probe_address(cell->field))
            tt_str_take(&cell->name, "probe_"); /* text has ip, func and ret_ip */
        const tt_class_key *key = tt_class_find_key(event_class, cell->name);
        const bool is_integer = cell->kind == TT_CELL_SIGNED || cell->kind == TT_CELL_UNSIGNED ||
                                cell->kind == TT_CELL_ARGUMENT;
        if (key && is_integer && key->type == TT_FIELD_INT && key->column.len)
            cell->name = key->column;
        else if (key)
            plan->needs_conforming = true;
    }
}

/* Sets *aligned if the first way works. */
static tt_status plan_columns(tt_dat_plan *plan, const tt_class *event_class,
                              const tt_vector *items, tt_arena *arena, bool *aligned, tt_error *err)
{
    const tt_allocator *alloc = arena->store->alloc;
    planner p = {&plan->format, arena};
    p.all.begin = items->items;
    p.all.end = p.all.begin + items->count;
    p.spans = tt_alloc_zeroed(alloc, items->count, sizeof *p.spans); /* a field takes one or more */
    p.cells = tt_alloc_zeroed(alloc, items->count + plan->format.field_count, sizeof *p.cells);
    bool has_memory = p.spans && p.cells;
    *aligned = has_memory && align_any_layout(&p, event_class);
    if (*aligned) {
        has_memory = add_unprintable_fields(&p) &&
                     (plan->cells = tt_arena_zeroed(arena, p.count + 1, sizeof *p.cells));
        plan->cell_count = has_memory ? p.count : 0;
        plan->has_arrays = p.has_arrays;
    }
    if (*aligned && has_memory) {
        memcpy(plan->cells, p.cells, p.count * sizeof *p.cells);
        conform_from(plan, p.layout_cells, event_class);
    }
    tt_free(alloc, p.spans);
    tt_free(alloc, p.cells);
    return has_memory ? TT_OK : tt_fail_memory(err);
}

/* A probe's format says %lx where the kernel prints a symbol. */
static bool can_be_printed(const tt_format *format)
{
    for (const tt_piece *piece = format->pieces; piece != format->pieces + format->piece_count;
         piece++)
        if (piece->value->has_unknown || (piece->field && tt_format_is_probe_address(piece->field)))
            return false;
    return true;
}

tt_status tt_dat_plan_class(tt_dat_plan *plan, const tt_class *event_class, tt_arena *arena,
                            tt_error *err)
{
    const tt_format *format = &plan->format;
    const bool is_plain = event_class->role == TT_ROLE_ORDINARY && !event_class->pattern;
    tt_vector items = {0};
    bool aligned = false;
    tt_status status = TT_OK;
    if (is_plain && format->has_print && !tt_list_print_items(format, &items, arena->store->alloc))
        status = tt_fail_memory(err);
    else if (items.count)
        status = plan_columns(plan, event_class, &items, arena, &aligned, err);
    tt_vector_free(&items, arena->store->alloc);
    if (status != TT_OK || aligned)
        return status;

    if (format->has_print && can_be_printed(format)) {
        plan->kind = TT_PLAN_PAYLOAD;
        plan->may_change_table = event_class->role != TT_ROLE_ORDINARY;
    } else {
        conform_from(plan, 0, event_class);
    }
    return TT_OK;
}
