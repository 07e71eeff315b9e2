#include "import/dat/tracers.h"

#include "base/error.h"
#include "import/dat/pointers.h"
#include "kernel/facts.h"

#include <inttypes.h>

enum {
    MAX_CELLS = 8,
    MAX_ERRNO = 4095,
    FIRST_WITH_STATE_INDEX = 414,
};

typedef struct {
    const char *name;
    tt_cell_kind kind;
    const char *field; /* if it is not the name */
    const char *other;
} tracer_cell;

/* A cell is left out if the kernel's format lacks its field. */
static const struct {
    const char *events[2]; /* they share the first one's table */
    tracer_cell cells[MAX_CELLS];
} tracers[] = {
    {{"function"},
     {{"ip", TT_CELL_SYMBOL}, {"parent_ip", TT_CELL_SYMBOL}, {"args", TT_CELL_REGISTERS}}},
    {{"func_repeats"},
     {{"ip", TT_CELL_SYMBOL},
      {"parent_ip", TT_CELL_SYMBOL},
      {"count", TT_CELL_UNSIGNED},
      {"last_ts", TT_CELL_LAST_REPEAT, "bottom_delta_ts", "top_delta_ts"}}},
    {{"funcgraph_entry", "fgraph_retaddr_entry"},
     {{"func", TT_CELL_SYMBOL_MODULE},
      {"depth", TT_CELL_SIGNED},
      {"args", TT_CELL_REGISTERS},
      {"caller", TT_CELL_SYMBOL_OFFSET, "retaddr"}}},
    {{"funcgraph_exit"},
     {{"func", TT_CELL_SYMBOL_MODULE},
      {"depth", TT_CELL_SIGNED},
      {"duration_ns", TT_CELL_DURATION, "rettime", "calltime"},
      {"ret", TT_CELL_RETURN_VALUE, "retval"}}},
    {{"kernel_stack"}, {{"stack", TT_CELL_KERNEL_STACK, "caller", "size"}}},
    {{"user_stack"}, {{"stack", TT_CELL_USER_STACK, "caller"}}},
    {{"raw_data"}, {{"id", TT_CELL_HEX}, {"buf", TT_CELL_BYTES}}},
    {{"timerlat"},
     {{"seqnum", TT_CELL_UNSIGNED},
      {"context", TT_CELL_TIMER_CONTEXT},
      {"timer_latency", TT_CELL_UNSIGNED}}},
    {{"osnoise"},
     {{"runtime", TT_CELL_UNSIGNED},
      {"noise", TT_CELL_UNSIGNED},
      {"max_sample", TT_CELL_UNSIGNED},
      {"hw_count", TT_CELL_UNSIGNED},
      {"nmi_count", TT_CELL_UNSIGNED},
      {"irq_count", TT_CELL_UNSIGNED},
      {"softirq_count", TT_CELL_UNSIGNED},
      {"thread_count", TT_CELL_UNSIGNED}}},
    {{"hwlat"},
     {{"seqnum", TT_CELL_UNSIGNED},
      {"duration", TT_CELL_UNSIGNED},
      {"outer_duration", TT_CELL_UNSIGNED},
      {"tv_sec", TT_CELL_SIGNED},
      {"tv_nsec", TT_CELL_SIGNED},
      {"count", TT_CELL_UNSIGNED},
      {"nmi_total_ts", TT_CELL_UNSIGNED},
      {"nmi_count", TT_CELL_UNSIGNED}}},
    {{"wakeup"},
     {{"prev_pid", TT_CELL_UNSIGNED},
      {"prev_prio", TT_CELL_UNSIGNED},
      {"prev_state", TT_CELL_TASK_STATE},
      {"next_cpu", TT_CELL_UNSIGNED},
      {"next_pid", TT_CELL_UNSIGNED},
      {"next_prio", TT_CELL_UNSIGNED},
      {"next_state", TT_CELL_TASK_STATE}}},
};

static const tt_format_field *find_field(const tt_format *format, const char *name)
{
    return name ? tt_format_find(format, tt_str_of(name)) : NULL;
}

/* The cells of the event's row, or NULL. */
static const tracer_cell *find_tracer(tt_dat_plan *plan)
{
    const tt_str own = plan->format.name;
    /* These two have the same fields, but a table each. */
    const tt_str name = tt_str_is(own, "context_switch") ? tt_str_of("wakeup") : own;
    for (size_t i = 0; i < sizeof tracers / sizeof *tracers; i++) {
        const char *const *events = tracers[i].events;
        if (events[1] && tt_str_is(name, events[1]))
            plan->word = tt_str_of(events[0]);
        else if (!tt_str_is(name, events[0]))
            continue;
        return tracers[i].cells;
    }
    return NULL;
}

tt_status tt_dat_plan_tracer(tt_dat_plan *plan, tt_arena *arena, tt_error *err)
{
    const tracer_cell *wanted = find_tracer(plan);
    /* A driver may have an event called "wakeup", but not with the tracer's first field. */
    if (!wanted || !find_field(&plan->format, wanted->field ? wanted->field : wanted->name))
        return TT_OK;
    plan->cells = tt_arena_zeroed(arena, MAX_CELLS, sizeof *plan->cells);
    if (!plan->cells)
        return tt_fail_memory(err);
    for (const tracer_cell *cell = wanted; cell < wanted + MAX_CELLS && cell->name; cell++) {
        const tt_format_field *field =
            find_field(&plan->format, cell->field ? cell->field : cell->name);
        if (field)
            plan->cells[plan->cell_count++] = (tt_cell){cell->kind, tt_str_of(cell->name), field,
                                                        find_field(&plan->format, cell->other)};
        plan->uses_time |= cell->kind == TT_CELL_LAST_REPEAT;
    }
    return TT_OK;
}

/* The longs from the field to the record's end. A stack's format declares 8, however many. */
static tt_bytes longs_from(const tt_dat_record *record, const tt_format_field *field)
{
    tt_bytes longs = {record->bytes, record->kernel->big_endian};
    tt_bytes_take(&longs, field->offset);
    return longs;
}

static void print_stack(tt_buffer *out, const tt_dat_record *record, const tt_cell *cell)
{
    const uint8_t size = record->kernel->long_size;
    tt_bytes callers = longs_from(record, cell->field);
    const uint64_t count = cell->other ? tt_dat_field_number(record, cell->other).bits : 0;
    const uint64_t end_mark = tt_integer_of(UINT64_MAX, size, false).bits;
    for (uint64_t i = 0; i < count || !count; i++) {
        const uint64_t address = tt_bytes_number(&callers, size);
        if (!address || address == end_mark)
            break;
        tt_buffer_add_text(out, i ? "\n" : "");
        if (cell->kind == TT_CELL_USER_STACK)
            tt_buffer_printf(out, "<%0*" PRIx64 ">", 2 * size, address);
        else
            tt_dat_print_symbol(out, record->kernel, address, TT_SYMBOL_NAME);
    }
}

/* "0x1, 0x40, ...": the record has every argument register, but not how many the function takes. */
static void print_registers(tt_buffer *out, const tt_dat_record *record, const tt_cell *cell)
{
    const uint8_t size = record->kernel->long_size;
    for (tt_bytes registers = longs_from(record, cell->field); registers.rest.len >= size;)
        tt_dat_print_hex(out, out->len ? ", " : "", tt_bytes_number(&registers, size));
}

/* The kernel prints an errno in decimal, even one returned as an int, and all else in hex. */
static tt_value return_value(uint64_t bits)
{
    const int64_t code = bits >> 32 ? (int64_t)bits : (int32_t)bits;
    return code < 0 && code >= -MAX_ERRNO ? tt_int(code) : tt_hex(bits);
}

static tt_value seconds_before(int64_t ns, uint64_t ago_ns, tt_buffer *scratch)
{
    char *room = ago_ns <= (uint64_t)ns ? tt_buffer_reserve(scratch, TT_NUMBER_ROOM) : NULL;
    if (!room)
        return tt_null();
    return tt_value_by_look(tt_str_span(room, tt_put_seconds(room, ns - (int64_t)ago_ns)));
}

static void print_task_state(tt_buffer *out, unsigned version, uint64_t state)
{
    if (state && (!version || version >= FIRST_WITH_STATE_INDEX)) /* it counts the bits from 1 */
        state = (uint64_t)1 << (state - 1) % 8;
    char room[TT_TASK_STATE_ROOM];
    const tt_str letters = tt_format_task_state(state, version, room);
    tt_buffer_add_char(out, letters.ptr[0]);
}

tt_value tt_dat_tracer_value(const tt_dat_record *record, const tt_cell *cell, tt_buffer *scratch)
{
    static const char *const timer_contexts[] = {"irq", "thread", "user-ret"};
    const uint64_t number = tt_dat_field_number(record, cell->field).bits;
    const uint64_t other = cell->other ? tt_dat_field_number(record, cell->other).bits : 0;
    switch (cell->kind) {
    case TT_CELL_DURATION:
        return cell->other ? tt_uint(number - other) : tt_null();
    case TT_CELL_RETURN_VALUE:
        return return_value(number);
    case TT_CELL_LAST_REPEAT: /* the two fields are the halves of how long ago that was */
        return seconds_before(record->ns, other << 32 | number, scratch);
    case TT_CELL_TIMER_CONTEXT:
        return number < sizeof timer_contexts / sizeof *timer_contexts
                   ? tt_text(tt_str_of(timer_contexts[number]))
                   : tt_uint(number);
    case TT_CELL_TASK_STATE:
        print_task_state(scratch, record->kernel->version, number);
        break;
    case TT_CELL_REGISTERS:
        print_registers(scratch, record, cell);
        if (!scratch->len)
            return tt_null();
        break;
    default:
        print_stack(scratch, record, cell);
    }
    return tt_text(tt_buffer_str(scratch));
}
