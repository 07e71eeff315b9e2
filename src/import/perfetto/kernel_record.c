#include "import/perfetto/kernel_schema.h"

#include "base/error.h"

#include <sys/sysmacros.h>

enum {
    PRINT_TEXT = 2,

    GENERIC_NAME = 1,
    GENERIC_FIELDS = 2,
    GENERIC_TEXT = 3,
    GENERIC_SIGNED = 4,
    GENERIC_UNSIGNED = 5,

    PREV_COMM = 1,
    PREV_STATE = 4,
    NEXT_COMM = 5,
    NEXT_PID = 6,
    NEXT_PRIO = 7,
    WOKEN_COMM = 1,
    TARGET_CPU = 5,

    KEPT_NUMBERS = 8,
    MOST_KNOWN = 1 << 17,
    MOST_KNOWN_BYTES = 8 << 20,
    KERNEL_MINOR_BITS = 20,
};

/* A message on its way to a record. Its fields gather in the reader's. */
typedef struct {
    tt_perfetto *p;
    tt_kernel_schema *schema;
    tt_value by_number[KEPT_NUMBERS];
    int elements;
} draft;

static tt_value keep_text(tt_perfetto *p)
{
    return tt_cell_or_null(tt_keep_scratch(p));
}

/* The bits' meaning changed with 4.14, and before that the preemption bit moved twice. */
static tt_value state_letters(tt_perfetto *p, uint64_t bits)
{
    const unsigned version = p->kernel->version;
    const bool modern = version ? version >= 414 : bits < 512;
    const char *letters = modern ? "SDTtXZPI" : "SDTtZXxKWPNn";
    size_t count = strlen(letters);
    if (!modern && version < 408)
        count -= version && version < 402 ? 2 : 1;

    p->text.len = 0;
    for (size_t bit = 0; bit < count; bit++) {
        if (bits >> bit & 1 && p->text.len)
            tt_buffer_add_char(&p->text, '|');
        if (bits >> bit & 1)
            tt_buffer_add_char(&p->text, letters[bit]);
    }
    if (!p->text.len)
        tt_buffer_add_char(&p->text, 'R');
    if (bits >> count)
        tt_buffer_add_char(&p->text, '+');
    return keep_text(p);
}

static tt_value cell_of(tt_perfetto *p, tt_kernel_type type, tt_wire_value value)
{
    if (value.bytes)
        return tt_text(tt_wire_bytes(value));
    const uint64_t number = value.number;
    const tt_value *symbol = NULL;
    switch (type) {
    case TT_KERNEL_SIGNED:
        return tt_int((int64_t)number);
    case TT_KERNEL_SYMBOL:
        symbol = tt_id_map_find(&p->sequence->interned[TT_INTERNED_KERNEL_SYMBOL], number);
        return symbol ? *symbol : tt_hex(number);
    case TT_KERNEL_HEX:
    case TT_KERNEL_ARRAY:
        return tt_hex(number);
    case TT_KERNEL_DEVICE: /* Perfetto packs it as user space does */
        return tt_uint((uint64_t)major(number) << KERNEL_MINOR_BITS | minor(number));
    case TT_KERNEL_MAJOR_MINOR:
        p->text.len = 0;
        tt_buffer_printf(&p->text, "%u,%u", major(number), minor(number));
        return keep_text(p);
    case TT_KERNEL_HANDLED:
        return tt_text(tt_str_of(number ? "handled" : "unhandled"));
    case TT_KERNEL_STATE:
        return state_letters(p, number);
    default:
        return tt_uint(number);
    }
}

/* For a field that is newer than its description. */
static tt_str numbered_name(tt_perfetto *p, uint32_t number)
{
    p->text.len = 0;
    tt_buffer_printf(&p->text, "field_%u", number);
    return tt_value_str(keep_text(p));
}

static void add_softirq_action(tt_fields *fields, uint64_t vector)
{
    static const char *const actions[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                          "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    if (vector < sizeof actions / sizeof *actions)
        tt_fields_add(fields, tt_str_of("action"), tt_text(tt_str_of(actions[vector])), TT_SCALAR);
}

static void add_field(draft *d, uint32_t number, tt_wire_value value)
{
    tt_kernel_field field = {0};
    if (number <= d->schema->count)
        field = d->schema->fields[number - 1];
    const tt_value cell = cell_of(d->p, field.type, value);
    if (number < KEPT_NUMBERS)
        d->by_number[number] = cell;
    tt_fields_add(&d->p->kernel->fields, field.name.len ? field.name : numbered_name(d->p, number),
                  cell, field.type == TT_KERNEL_ARRAY ? d->elements++ : TT_SCALAR);
    if (field.type == TT_KERNEL_SOFTIRQ)
        add_softirq_action(&d->p->kernel->fields, value.number);
}

static void add_message(draft *d, tt_str message)
{
    tt_wire wire = tt_wire_of(message, &d->p->damaged);
    tt_wire_value value = {0};
    for (uint32_t number; (number = tt_wire_next(&wire, &value));) {
        if (!value.bytes || number > d->schema->count ||
            d->schema->fields[number - 1].type != TT_KERNEL_ARRAY) {
            add_field(d, number, value);
            continue;
        }
        tt_wire packed = tt_wire_of(tt_wire_bytes(value), wire.damaged);
        while (packed.next != packed.end && tt_wire_value_of(&packed, TT_WIRE_VARINT, &value))
            add_field(d, number, value);
    }
}

/* Gives the event's name. */
static tt_str add_generic(tt_perfetto *p, tt_str bytes)
{
    tt_message message;
    tt_message field;
    tt_message_read(&message, bytes, &p->damaged);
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
        tt_fields_add(&p->kernel->fields, tt_is_kernel_name(name) ? name : numbered_name(p, number),
                      cell, TT_SCALAR);
    }
    return tt_message_bytes(&message, GENERIC_NAME);
}

static tt_value field_named(const tt_fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++)
        if (tt_str_is(fields->items[i].name, name))
            return fields->items[i].value;
    return tt_null();
}

static tt_status decode_marker_text(tt_perfetto *p, const tt_record **record, tt_error *err)
{
    return p->text.failed ? tt_fail_memory(err)
                          : tt_decode_text(p->decoder, tt_buffer_str(&p->text), record, err);
}

static tt_status decode_driver_marker(tt_perfetto *p, const tt_record **record, tt_error *err)
{
    const tt_fields *fields = &p->kernel->fields;
    uint64_t letter = 0;
    uint64_t begins = 0;
    int64_t pid = 0;
    int64_t value = 0;
    tt_value_uint(field_named(fields, "begin"), &begins);
    if (!tt_value_uint(field_named(fields, "type"), &letter) || !tt_is_letter((char)letter))
        letter = begins ? 'B' : 'E';
    tt_value_int(field_named(fields, "pid"), &pid);
    tt_value_int(field_named(fields, "value"), &value);

    p->text.len = 0;
    tt_buffer_printf(&p->text, "tracing_mark_write: %c|%lld|", (char)letter, (long long)pid);
    tt_buffer_add(&p->text, tt_value_str(field_named(fields, "name")));
    if (letter != 'B' && letter != 'E')
        tt_buffer_printf(&p->text, "|%lld", (long long)value);
    return decode_marker_text(p, record, err);
}

static tt_status decode_print(tt_perfetto *p, tt_str bytes, const tt_record **record, tt_error *err)
{
    tt_message message;
    tt_message_read(&message, bytes, &p->damaged);
    tt_str text = tt_message_bytes(&message, PRINT_TEXT);
    while (text.len && (text.ptr[text.len - 1] == '\n' || text.ptr[text.len - 1] == '\0'))
        text.len--;
    p->text.len = 0;
    tt_buffer_add_text(&p->text, "print: tracing_mark_write: ");
    tt_buffer_add(&p->text, text);
    return p->damaged ? TT_OK : decode_marker_text(p, record, err);
}

static void learn_names(const draft *d, tt_kernel_event *event)
{
    tt_tracks *tracks = d->p->tracks;
    size_t learned = 0;
    for (size_t i = 0; i < d->schema->count && i + 1 < KEPT_NUMBERS; i++) {
        const tt_value comm = d->by_number[i + 1];
        const tt_value pid = d->by_number[d->schema->fields[i].pid_field];
        if (comm.kind != TT_TEXT || pid.kind != TT_INT)
            continue;
        const tt_value *name = tt_tracks_text(tracks, tt_value_str(comm));
        event->names[learned].task = name ? tt_tracks_task(tracks, pid.i) : NULL;
        event->names[learned++].name = name;
        if (i + 1 == NEXT_COMM && d->schema->fields[i].pid_field == NEXT_PID)
            event->next = (tt_named_task){name, (int32_t)pid.i, (int32_t)d->by_number[NEXT_PRIO].i};
    }
}

static draft start_draft(tt_perfetto *p, tt_kernel_schema *schema)
{
    p->kernel->fields.count = 0;
    p->kernel->fields.overflowed = false;
    p->kernel->latest = (tt_kernel_event){.schema = schema};
    return (draft){.p = p, .schema = schema};
}

/* Fills the reader's latest event. name is a generic event's, or the schema's. */
static tt_status finish_draft(const draft *d, tt_str name, tt_error *err)
{
    tt_perfetto *p = d->p;
    const tt_fields *fields = &p->kernel->fields;
    tt_kernel_event *event = &p->kernel->latest;
    p->damaged |= fields->overflowed || !tt_is_kernel_name(name);
    if (p->damaged || p->tracks->failed)
        return TT_OK;
    if (tt_str_is(d->schema->name, "tracing_mark_write") && !d->schema->source.len)
        return decode_driver_marker(p, &event->record, err);

    learn_names(d, event);
    tt_status status = TT_OK;
    if (!d->schema->kind || name.ptr != d->schema->name.ptr)
        status = tt_decoder_kind(p->decoder, name, &d->schema->kind, err);
    if (status != TT_OK)
        return status;
    return tt_decode_fields(p->decoder, d->schema->kind, fields->items, fields->count,
                            &event->record, err);
}

static const tt_kernel_event *recall(const tt_kernel_reader *kernel, tt_str key)
{
    const size_t number = tt_map_find(&kernel->known_keys, key);
    return number == TT_MAP_NONE ? NULL : (tt_kernel_event *)kernel->known_events.items + number;
}

/* A phone's tasks switch in more ways than a tt_memo holds, so all are kept, up to a bound. */
static void remember(tt_perfetto *p, tt_str key)
{
    tt_kernel_reader *kernel = p->kernel;
    if (!kernel->latest.record || p->decoder->no_caches)
        return;
    if (kernel->known_keys.count == MOST_KNOWN || kernel->known_keys.keys.len > MOST_KNOWN_BYTES)
        tt_map_free(&kernel->known_keys);
    const size_t number = tt_vector_extend(&kernel->known_events, p->trace->alloc,
                                           sizeof kernel->latest, kernel->known_keys.count + 1)
                              ? tt_map_add(&kernel->known_keys, key)
                              : TT_MAP_NONE;
    if (number != TT_MAP_NONE)
        ((tt_kernel_event *)kernel->known_events.items)[number] = kernel->latest;
    p->tracks->failed |= number == TT_MAP_NONE;
}

tt_status tt_decode_kernel_message(tt_perfetto *p, uint32_t field, tt_str key, tt_str message,
                                   const tt_kernel_event **event, tt_error *err)
{
    tt_kernel_reader *kernel = p->kernel;
    *event = recall(kernel, key);
    if (*event && !(*event)->schema->source.len)
        return TT_OK;
    tt_kernel_schema *schema = tt_kernel_schema_of(p, field);
    if (*event && (*event)->schema == schema) /* a trace may describe a number anew */
        return TT_OK;

    draft d = start_draft(p, schema);
    *event = &kernel->latest;
    if (!schema) {
        tt_tally_kind(p->tally.kernel_events, field);
        return TT_OK;
    }
    tt_status status = TT_OK;
    if (field == TT_PRINT_FIELD) {
        status = decode_print(p, message, &kernel->latest.record, err);
    } else if (field == TT_GENERIC_FIELD) {
        status = finish_draft(&d, add_generic(p, message), err);
    } else {
        add_message(&d, message);
        status = finish_draft(&d, schema->name, err);
    }
    if (status == TT_OK &&
        !schema->has_symbols) /* whose ids mean something else in each sequence */
        remember(p, key);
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

tt_status tt_decode_compact_event(tt_perfetto *p, const tt_compact_event *compact,
                                  const tt_kernel_event **event, tt_error *err)
{
    const tt_str key = tt_bytes_of(compact, sizeof *compact);
    *event = recall(p->kernel, key);
    if (*event)
        return TT_OK;

    draft d = start_draft(p, tt_kernel_schema_of(p, compact->field));
    *event = &p->kernel->latest;
    if (!d.schema)
        return tt_tracks_status(p->tracks, err);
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
        remember(p, key);
    return status;
}
