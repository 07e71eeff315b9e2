/* From a kernel event's message, or a row of compact columns, to its record. */
#include "import/perfetto/kernel_schema.h"

#include "base/error.h"
#include "kernel/facts.h"

#include <sys/sysmacros.h>

enum {
    PRINT_TEXT = 2,

    GENERIC_NAME = 1,
    GENERIC_FIELDS = 2,
    GENERIC_TEXT = 3,
    GENERIC_SIGNED = 4,
    GENERIC_UNSIGNED = 5,

    ZERO_BEGIN = 1, /* the flags of the event `zero`, an old driver's marker */
    ZERO_END = 2,
    ZERO_COUNTER = 4,

    PREV_COMM = 1,
    PREV_STATE = 4,
    NEXT_COMM = 5,
    NEXT_PID = 6,
    NEXT_PRIO = 7,
    WOKEN_COMM = 1,
    TARGET_CPU = 5,

    TIMER_EXPIRES = 3,
    TIMER_NOW = 4,
    GRAPH_CALL_TIME = 1,
    GRAPH_RETURN_TIME = 5,
    FILEMAP_INDEX = 3,

    KEPT_NUMBERS = 8,
};

/* A message on its way to a record. Its fields gather in the worker's. */
typedef struct {
    tt_kernel_worker *w;
    tt_kernel_schema *schema;
    tt_value by_number[KEPT_NUMBERS];
    int elements;
} draft;

/* A copy that lasts as long as the block. */
static tt_value keep_text(tt_kernel_worker *w, tt_str text)
{
    text.ptr = tt_arena_copy(&w->decoder->recorder->arena, text);
    w->failed |= !text.ptr || w->text.failed;
    return text.ptr ? tt_text(text) : tt_null();
}

/* As the kernel prints a buffer: "0a-ff-00". */
static tt_value hex_bytes(tt_kernel_worker *w, tt_str bytes)
{
    w->text.len = 0;
    for (size_t i = 0; i < bytes.len; i++)
        tt_buffer_printf(&w->text, i ? "-%02x" : "%02x", (unsigned char)bytes.ptr[i]);
    return keep_text(w, tt_buffer_str(&w->text));
}

static tt_value symbol_or_address(const tt_kernel_worker *w, uint64_t number)
{
    const tt_definition *symbol =
        number <= UINT32_MAX
            ? tt_id_map_find(&w->symbols, tt_id_pair(w->bundle->sequence, (int64_t)number))
            : NULL;
    return symbol && symbol->epoch == w->bundle->epoch ? tt_text(symbol->text) : tt_hex(number);
}

/* The kernel has printed these by name since 5.13. */
static tt_value rss_member(unsigned version, uint64_t number)
{
    static const char *const names[] = {"MM_FILEPAGES", "MM_ANONPAGES", "MM_SWAPENTS",
                                        "MM_SHMEMPAGES"};
    const bool is_named = (!version || version >= 513) && number < sizeof names / sizeof *names;
    return is_named ? tt_text(tt_str_of(names[number])) : tt_int((int64_t)number);
}

/* words is such as "0=end,1=begin". */
static tt_value word_or_number(tt_str words, uint64_t number)
{
    while (words.len) {
        tt_str word = tt_str_take_until(&words, ',');
        uint64_t own = 0;
        if (tt_take_uint(&word, &own) && own == number && tt_str_take(&word, "="))
            return tt_text(word);
    }
    return tt_int((int64_t)number);
}

static tt_value number_cell(tt_kernel_worker *w, const tt_kernel_field *field, uint64_t number)
{
    char device_room[TT_DEVICE_ROOM];
    char state_room[TT_TASK_STATE_ROOM];
    switch (field->type) {
    case TT_KERNEL_SIGNED:
        return tt_int((int64_t)number);
    case TT_KERNEL_SYMBOL:
        return symbol_or_address(w, number);
    case TT_KERNEL_HEX:
    case TT_KERNEL_ARRAY:
        return tt_hex(number);
    case TT_KERNEL_DEVICE: /* Perfetto packs it as user space does */
        return tt_uint(tt_device_number(major(number), minor(number)));
    case TT_KERNEL_MAJOR_MINOR:
        return keep_text(
            w, tt_format_device(tt_device_number(major(number), minor(number)), device_room));
    case TT_KERNEL_ENUM:
        return word_or_number(field->words, number);
    case TT_KERNEL_RSS_MEMBER:
        return rss_member(w->machine.version, number);
    case TT_KERNEL_STATE:
        return keep_text(w, tt_format_task_state(number, w->machine.version, state_room));
    default:
        return tt_uint(number);
    }
}

static tt_value cell_of(tt_kernel_worker *w, const tt_kernel_field *field, tt_wire_value value)
{
    if (!value.bytes)
        return number_cell(w, field, value.number);
    return field->type == TT_KERNEL_BYTES ? hex_bytes(w, tt_wire_bytes(value))
                                          : tt_text(tt_wire_bytes(value));
}

/* For a field that is newer than its description. */
static tt_str numbered_name(tt_kernel_worker *w, uint32_t number)
{
    w->text.len = 0;
    tt_buffer_printf(&w->text, "field_%u", number);
    return tt_value_str(keep_text(w, tt_buffer_str(&w->text)));
}

static tt_kernel_field field_of(const tt_kernel_schema *schema, uint32_t number)
{
    return number <= schema->count ? schema->fields[number - 1] : (tt_kernel_field){0};
}

static void add_field(draft *d, uint32_t number, tt_wire_value value)
{
    tt_fields *fields = &d->w->fields;
    const tt_kernel_field field = field_of(d->schema, number);
    const tt_value cell = cell_of(d->w, &field, value);
    if (number < KEPT_NUMBERS)
        d->by_number[number] = cell;
    tt_fields_add(fields, field.name.len ? field.name : numbered_name(d->w, number), cell,
                  field.type == TT_KERNEL_ARRAY ? d->elements++ : TT_SCALAR);
    const char *action = field.type == TT_KERNEL_SOFTIRQ ? tt_softirq_name(value.number) : NULL;
    if (action)
        tt_fields_add(fields, tt_str_of("action"), tt_text(tt_str_of(action)), TT_SCALAR);
}

static bool has_wire_type(tt_kernel_type type, unsigned wire_type)
{
    if (type == TT_KERNEL_TEXT || type == TT_KERNEL_COMM || type == TT_KERNEL_BYTES)
        return wire_type == TT_WIRE_LENGTH;
    return type == TT_KERNEL_ANY || wire_type == TT_WIRE_VARINT;
}

static void add_message(draft *d, tt_str message)
{
    tt_wire wire = tt_wire_of(message, &d->w->damaged);
    tt_wire_value value = {0};
    const char *tag = wire.next;
    for (uint32_t number; (number = tt_wire_next(&wire, &value)); tag = wire.next) {
        const tt_kernel_type type = field_of(d->schema, number).type;
        if (type == TT_KERNEL_ARRAY && value.bytes) {
            tt_wire packed = tt_wire_of(tt_wire_bytes(value), wire.damaged);
            while (packed.next != packed.end && tt_wire_value_of(&packed, TT_WIRE_VARINT, &value))
                add_field(d, number, value);
        } else if (has_wire_type(type, *tag & 7)) {
            add_field(d, number, value);
        } else {
            tt_wire_fail(&wire);
        }
    }
}

static void add_difference(draft *d, const char *name, size_t later, size_t earlier)
{
    if (d->by_number[later].kind != TT_NULL && d->by_number[earlier].kind != TT_NULL)
        tt_fields_add(&d->w->fields, tt_str_of(name),
                      tt_int((int64_t)(d->by_number[later].u - d->by_number[earlier].u)),
                      TT_SCALAR);
}

/* What the kernel works out as it prints an event, and so its class has a column for. */
static void add_printed_fields(draft *d)
{
    const uint32_t field = d->schema->field;
    const tt_value index = d->by_number[FILEMAP_INDEX];
    if (field == TT_TIMER_START_FIELD)
        add_difference(d, "timeout", TIMER_EXPIRES, TIMER_NOW);
    else if (field == TT_GRAPH_EXIT_FIELD)
        add_difference(d, "duration_ns", GRAPH_RETURN_TIME, GRAPH_CALL_TIME);
    else if ((field == TT_FILEMAP_ADD_FIELD || field == TT_FILEMAP_DELETE_FIELD) &&
             index.kind != TT_NULL)
        tt_fields_add(&d->w->fields, tt_str_of("ofs"), tt_uint(index.u * d->w->machine.page_size),
                      TT_SCALAR);
}

/* Gives the event's name. */
static tt_str add_generic(tt_kernel_worker *w, tt_str bytes)
{
    tt_message message;
    tt_message field;
    tt_message_read(&message, bytes, &w->damaged);
    tt_repeated each = tt_message_each(&message, GENERIC_FIELDS);
    for (uint32_t number = 1; tt_next_message(&each, &field); number++) {
        tt_value cell = tt_null();
        if (tt_message_has(&field, GENERIC_TEXT))
            cell = tt_text(tt_message_bytes(&field, GENERIC_TEXT));
        else if (tt_message_has(&field, GENERIC_SIGNED))
            cell = tt_int(tt_message_int(&field, GENERIC_SIGNED));
        else if (tt_message_has(&field, GENERIC_UNSIGNED))
            cell = tt_uint(tt_message_uint(&field, GENERIC_UNSIGNED));
        const tt_str name = tt_message_bytes(&field, GENERIC_NAME);
        tt_fields_add(&w->fields, tt_is_kernel_name(name) ? name : numbered_name(w, number), cell,
                      TT_SCALAR);
    }
    return tt_message_bytes(&message, GENERIC_NAME);
}

/* Some drivers' messages have two fields of one name, and fill either. */
static tt_value field_named(const tt_fields *fields, const char *name)
{
    tt_value found = tt_null();
    for (size_t i = 0; i < fields->count && !tt_value_str(found).len; i++)
        if (tt_str_is(fields->items[i].name, name))
            found = fields->items[i].value;
    return found;
}

static tt_status decode_marker_text(tt_kernel_worker *w, tt_error *err)
{
    return w->text.failed
               ? tt_fail_memory(err)
               : tt_decode_text(w->decoder, tt_buffer_str(&w->text), &w->latest.record, err);
}

/* Atrace's letter for a driver's marker, or 0 for any other event. */
static char marker_letter(const draft *d, tt_str name)
{
    const tt_fields *fields = &d->w->fields;
    uint64_t number = 0;
    if (d->schema->field == TT_ZERO_FIELD) {
        static const char letters[] = {[ZERO_BEGIN] = 'B', [ZERO_END] = 'E', [ZERO_COUNTER] = 'C'};
        tt_value_uint(field_named(fields, "flag"), &number);
        return letters[number < sizeof letters ? number : 0];
    }
    if (!tt_str_is(name, "tracing_mark_write"))
        return '\0';
    if (tt_value_uint(field_named(fields, "type"), &number) && tt_is_letter((char)number))
        return (char)number;
    /* A driver that Perfetto has no message for comes under its own names for the fields. */
    if (tt_value_uint(field_named(fields, "trace_type"), &number) && tt_is_letter((char)number))
        return (char)number;
    if (tt_value_uint(field_named(fields, "begin"), &number) ||
        tt_value_uint(field_named(fields, "trace_begin"), &number))
        return number ? 'B' : 'E';
    return d->schema->source.len || d->schema->field == TT_GENERIC_FIELD ? '\0' : 'E';
}

static tt_status decode_driver_marker(tt_kernel_worker *w, char letter, tt_error *err)
{
    int64_t pid = 0;
    int64_t value = 0;
    tt_value_int(field_named(&w->fields, "pid"), &pid);
    tt_value_int(field_named(&w->fields, "value"), &value);
    const tt_str name = tt_value_str(field_named(&w->fields, "name"));

    w->text.len = 0;
    tt_buffer_printf(&w->text, "tracing_mark_write: %c|%lld|", letter, (long long)pid);
    tt_buffer_add(&w->text, name.len ? name : tt_value_str(field_named(&w->fields, "trace_name")));
    if (letter != 'B' && letter != 'E' && letter != 'I')
        tt_buffer_printf(&w->text, "|%lld", (long long)value);
    return decode_marker_text(w, err);
}

static tt_status decode_print(tt_kernel_worker *w, tt_str bytes, tt_error *err)
{
    tt_message message;
    tt_message_read(&message, bytes, &w->damaged);
    w->text.len = 0;
    tt_buffer_add_text(&w->text, "print: tracing_mark_write: ");
    tt_buffer_add(&w->text, tt_without_line_end(tt_message_bytes(&message, PRINT_TEXT)));
    return w->damaged ? TT_OK : decode_marker_text(w, err);
}

static void learn_names(const draft *d, tt_kernel_event *event)
{
    size_t learned = 0;
    for (size_t i = 0; i < d->schema->count && i + 1 < KEPT_NUMBERS; i++) {
        const tt_value comm = d->by_number[i + 1];
        const tt_value pid = d->by_number[d->schema->fields[i].pid_field];
        if (comm.kind != TT_TEXT || pid.kind != TT_INT)
            continue;
        const tt_value *name = tt_kernel_name(d->w, tt_value_str(comm));
        event->names[learned].task = name ? tt_kernel_task(d->w, pid.i) : NULL;
        event->names[learned++].name = name;
        if (d->schema->field == TT_SCHED_SWITCH_FIELD && i + 1 == NEXT_COMM)
            event->next = (tt_named_task){name, (int32_t)pid.i, (int32_t)d->by_number[NEXT_PRIO].i};
    }
}

static draft start_draft(tt_kernel_worker *w, tt_kernel_schema *schema)
{
    w->fields.count = 0;
    w->fields.overflowed = false;
    w->latest = (tt_kernel_event){.schema = schema};
    return (draft){.w = w, .schema = schema};
}

/* Fills the worker's latest event. name is a generic event's, or the schema's. */
static tt_status finish_draft(const draft *d, tt_str name, tt_error *err)
{
    tt_kernel_worker *w = d->w;
    const bool is_generic = name.ptr != d->schema->name.ptr;
    w->damaged |= w->fields.overflowed || (is_generic && !tt_is_kernel_name(name));
    if (w->damaged || w->failed)
        return TT_OK;
    const char letter = marker_letter(d, name);
    if (letter)
        return decode_driver_marker(w, letter, err);

    learn_names(d, &w->latest);
    tt_status status = TT_OK;
    if (!d->schema->kind || is_generic)
        status = tt_decoder_kind(w->decoder, name, &d->schema->kind, err);
    if (status != TT_OK)
        return status;
    return tt_decode_fields(w->decoder, d->schema->kind, w->fields.items, w->fields.count,
                            &w->latest.record, err);
}

static void remember(tt_kernel_worker *w, tt_str key, uint32_t hash)
{
    if (!w->latest.record || w->known.off)
        return;
    tt_arena *arena = &w->decoder->recorder->arena;
    tt_kernel_event *kept = tt_arena_take(arena, sizeof *kept);
    tt_memo_entry *entry = kept ? tt_memo_add(&w->known, arena, key, hash) : NULL;
    w->failed |= !entry;
    if (entry) {
        *kept = w->latest;
        entry->value = kept;
    }
}

tt_status tt_decode_kernel_message(tt_kernel_worker *w, uint32_t field, tt_str key, tt_str message,
                                   const tt_kernel_event **event, tt_error *err)
{
    const uint32_t hash = field ? tt_memo_hash(key) : 0;
    *event = field ? tt_memo_find(&w->known, key, hash) : NULL;
    if (*event && !(*event)->schema->source.len)
        return TT_OK;
    tt_kernel_schema *schema = tt_kernel_schema_of(w, field);
    if (*event && (*event)->schema == schema) /* a trace may describe a number anew */
        return TT_OK;

    draft d = start_draft(w, schema);
    *event = &w->latest;
    if (!schema) {
        tt_tally_kind(w->unknown, field);
        return TT_OK;
    }
    tt_status status = TT_OK;
    if (!message.ptr) {
        w->damaged = true;
    } else if (field == TT_PRINT_FIELD) {
        status = decode_print(w, message, err);
    } else if (field == TT_GENERIC_FIELD) {
        status = finish_draft(&d, add_generic(w, message), err);
    } else {
        add_message(&d, message);
        add_printed_fields(&d);
        status = finish_draft(&d, schema->name, err);
    }
    /* A symbol's id means another symbol each time that its sequence is cleared. */
    if (status == TT_OK && !schema->has_symbols)
        remember(w, key, hash);
    return status;
}

static void add_number(draft *d, uint32_t field, int64_t number)
{
    add_field(d, field, (tt_wire_value){.number = (uint64_t)number});
}

/* A task's name, pid and priority are consecutive fields. */
static void add_task(draft *d, uint32_t first_field, const tt_named_task *task)
{
    if (!task->name)
        return;
    add_field(d, first_field, (tt_wire_value){task->name->text, task->name->len});
    add_number(d, first_field + 1, task->pid);
    add_number(d, first_field + 2, task->prio);
}

tt_status tt_decode_compact_event(tt_kernel_worker *w, const tt_compact_event *compact,
                                  const tt_kernel_event **event, tt_error *err)
{
    const tt_str key = tt_bytes_of(compact, sizeof *compact);
    const uint32_t hash = tt_memo_hash(key);
    *event = tt_memo_find(&w->known, key, hash);
    if (*event)
        return TT_OK;

    draft d = start_draft(w, tt_kernel_schema_of(w, compact->field));
    *event = &w->latest;
    if (!d.schema)
        return tt_fail_memory(err);
    if (compact->field == TT_SCHED_SWITCH_FIELD) {
        add_task(&d, PREV_COMM, &compact->previous);
        add_number(&d, PREV_STATE, compact->detail);
        add_task(&d, NEXT_COMM, &compact->task);
        d.by_number[PREV_COMM] = tt_null(); /* the task may have been renamed while it ran */
    } else {
        add_task(&d, WOKEN_COMM, &compact->task);
        add_number(&d, TARGET_CPU, compact->detail);
    }
    const tt_status status = finish_draft(&d, d.schema->name, err);
    if (status == TT_OK)
        remember(w, key, hash);
    return status;
}
