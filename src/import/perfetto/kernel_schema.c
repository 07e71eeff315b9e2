#include "import/perfetto/kernel_schema.h"

#include "base/number.h"

enum {
    PROTO_NAME = 1, /* of protobuf's DescriptorProto and FieldDescriptorProto */
    PROTO_FIELDS = 2,
    PROTO_NUMBER = 3,
    PROTO_TYPE = 5,
    PROTO_INT64 = 3,
    PROTO_UINT64 = 4,
    PROTO_INT32 = 5,
    PROTO_STRING = 9,
    PROTO_BYTES = 12,
    PROTO_UINT32 = 13,

    LONGEST_NAME = 128,
};

bool tt_is_kernel_name(tt_str name)
{
    const size_t len = tt_str_take_while(&name, tt_is_name_char).len;
    return len && len <= LONGEST_NAME && !name.len;
}

static tt_kernel_schema *new_schema(tt_kernel_worker *w, uint32_t field, tt_str name, size_t count)
{
    const size_t size = sizeof(tt_kernel_schema) + count * sizeof(tt_kernel_field);
    tt_kernel_schema *schema = tt_kernel_take(w, size);
    if (schema) {
        schema->field = field;
        schema->name = name;
        schema->count = count;
    }
    return tt_kernel_index(w, &w->schemas, field, schema);
}

static tt_kernel_schema *compile(tt_kernel_worker *w, uint32_t field, tt_str name, tt_str fields)
{
    size_t count = 0;
    for (tt_str rest = fields; rest.len; count++)
        tt_str_take_until(&rest, ' ');
    tt_kernel_schema *schema = new_schema(w, field, name, count);
    for (size_t i = 0; schema && i < count; i++) {
        tt_str type = tt_str_take_until(&fields, ' ');
        const tt_str own_name = tt_str_take_until(&type, ':');
        if (tt_str_is(own_name, "-"))
            continue;
        tt_kernel_field *own = &schema->fields[i];
        own->name = own_name;
        own->type = type.len ? (tt_kernel_type)type.ptr[0] : TT_KERNEL_UNSIGNED;
        if (own->type == TT_KERNEL_COMM)
            own->pid_field = (unsigned)(type.ptr[1] - '0');
        else if (own->type == TT_KERNEL_ENUM)
            own->words = tt_str_from(type, 1);
        schema->has_symbols |= own->type == TT_KERNEL_SYMBOL;
    }
    return schema;
}

static tt_kernel_schema *find_built_in(tt_kernel_worker *w, uint32_t field)
{
    for (const tt_kernel_message *message = tt_kernel_messages; message->events; message++) {
        for (tt_str events = tt_str_of(message->events); events.len;) {
            tt_str name = tt_str_take_until(&events, ' ');
            uint64_t number = 0;
            if (tt_take_uint(&name, &number) && number == field && tt_str_take(&name, "="))
                return compile(w, field, name, tt_str_of(message->fields));
        }
    }
    return new_schema(w, field, (tt_str){0}, 0); /* so that it is searched for only once */
}

tt_kernel_schema *tt_kernel_schema_of(tt_kernel_worker *w, uint32_t field)
{
    tt_kernel_schema *schema = tt_id_map_find(&w->schemas, field);
    if (!schema && field < TT_TALLY_KINDS)
        schema = find_built_in(w, field);
    return schema && schema->name.len ? schema : NULL;
}

static tt_kernel_type described_type(uint64_t type)
{
    static const tt_kernel_type types[] = {
        [PROTO_INT64] = TT_KERNEL_SIGNED,    [PROTO_INT32] = TT_KERNEL_SIGNED,
        [PROTO_UINT64] = TT_KERNEL_UNSIGNED, [PROTO_UINT32] = TT_KERNEL_UNSIGNED,
        [PROTO_STRING] = TT_KERNEL_TEXT,     [PROTO_BYTES] = TT_KERNEL_BYTES,
    };
    return type < sizeof types / sizeof *types ? types[type] : TT_KERNEL_ANY;
}

/* A damaged description describes nothing, so its events are counted as unknown. */
void tt_describe_kernel_schema(tt_kernel_worker *w, uint32_t field, tt_str proto)
{
    bool damaged = false;
    tt_message message;
    tt_message_read(&message, proto, &damaged);
    const tt_str name = tt_message_bytes(&message, PROTO_NAME);

    /* Numbers may have gaps, but a description earns no more room than its own length. */
    const size_t count = proto.len / 2 < TT_MAX_FIELDS ? proto.len / 2 : TT_MAX_FIELDS;
    tt_kernel_schema *schema = new_schema(w, field, name, count);
    if (!schema)
        return;
    schema->source = proto;
    tt_message own;
    for (tt_repeated each = tt_message_each(&message, PROTO_FIELDS);
         tt_next_message(&each, &own);) {
        const uint64_t number = tt_message_uint(&own, PROTO_NUMBER);
        const tt_str own_name = tt_message_bytes(&own, PROTO_NAME);
        if (number >= 1 && number <= count && tt_is_kernel_name(own_name))
            schema->fields[number - 1] =
                (tt_kernel_field){own_name, described_type(tt_message_uint(&own, PROTO_TYPE))};
    }
    if (damaged || !tt_is_kernel_name(name))
        schema->name.len = 0;
}
