#include "import/perfetto/kernel_schema.h"

#include "base/number.h"

enum {
    DESCRIBED_FIELD_ID = 1,
    DESCRIBED_MESSAGE = 2,
    FIRST_DESCRIBED_ID = 65536,

    PROTO_NAME = 1, /* of protobuf's DescriptorProto and FieldDescriptorProto */
    PROTO_FIELDS = 2,
    PROTO_NUMBER = 3,
    PROTO_TYPE = 5,
    PROTO_INT64 = 3,
    PROTO_INT32 = 5,

    LONGEST_NAME = 128,
};

bool tt_is_kernel_name(tt_str name)
{
    const size_t len = tt_str_take_while(&name, tt_is_name_char).len;
    return len && len <= LONGEST_NAME && !name.len;
}

static tt_kernel_schema *new_schema(tt_perfetto *p, uint32_t field, tt_str name, size_t count)
{
    const size_t size = sizeof(tt_kernel_schema) + count * sizeof(tt_kernel_field);
    tt_kernel_schema *schema = tt_tracks_take(p->tracks, size);
    if (schema) {
        memset(schema, 0, size);
        schema->name = name;
        schema->count = count;
    }
    return tt_tracks_index(p->tracks, &p->kernel->schemas, field, schema);
}

static tt_kernel_schema *compile(tt_perfetto *p, uint32_t field, tt_str name, tt_str fields)
{
    size_t count = 0;
    for (tt_str rest = fields; rest.len; count++)
        tt_str_take_until(&rest, ' ');
    tt_kernel_schema *schema = new_schema(p, field, name, count);
    for (size_t i = 0; schema && i < count; i++) {
        tt_str type = tt_str_take_until(&fields, ' ');
        const tt_str own_name = tt_str_take_until(&type, ':');
        schema->fields[i] = (tt_kernel_field){
            .name = tt_str_is(own_name, "-") ? (tt_str){0} : own_name,
            .type = type.len ? (tt_kernel_type)type.ptr[0] : TT_KERNEL_PLAIN,
            .pid_field = type.len > 1 ? (unsigned)(type.ptr[1] - '0') : 0,
        };
        schema->has_symbols |= schema->fields[i].type == TT_KERNEL_SYMBOL;
    }
    return schema;
}

static tt_kernel_schema *find_built_in(tt_perfetto *p, uint32_t field)
{
    for (const tt_kernel_message *message = tt_kernel_messages; message->events; message++) {
        for (tt_str events = tt_str_of(message->events); events.len;) {
            tt_str name = tt_str_take_until(&events, ' ');
            uint64_t number = 0;
            if (tt_take_uint(&name, &number) && number == field && tt_str_take(&name, "="))
                return compile(p, field, name, tt_str_of(message->fields));
        }
    }
    return new_schema(p, field, (tt_str){0}, 0); /* so that it is searched for only once */
}

tt_kernel_schema *tt_kernel_schema_of(tt_perfetto *p, uint32_t field)
{
    tt_kernel_schema *schema = tt_id_map_find(&p->kernel->schemas, field);
    if (!schema && field < TT_TALLY_KINDS)
        schema = find_built_in(p, field);
    return schema && schema->name.len ? schema : NULL;
}

static void describe_fields(tt_kernel_schema *schema, const tt_message *proto)
{
    tt_message field;
    for (tt_repeated each = tt_message_each(proto, PROTO_FIELDS); tt_next_message(&each, &field);) {
        const uint64_t number = tt_message_uint(&field, PROTO_NUMBER);
        const uint64_t type = tt_message_uint(&field, PROTO_TYPE);
        const tt_str name = tt_message_bytes(&field, PROTO_NAME);
        if (number >= 1 && number <= schema->count && tt_is_kernel_name(name))
            schema->fields[number - 1] = (tt_kernel_field){
                name,
                type == PROTO_INT64 || type == PROTO_INT32 ? TT_KERNEL_SIGNED : TT_KERNEL_PLAIN};
    }
}

void tt_add_kernel_schema(tt_perfetto *p, const tt_message *descriptor)
{
    const uint32_t id = (uint32_t)tt_message_uint(descriptor, DESCRIBED_FIELD_ID);
    const tt_kernel_schema *known = tt_id_map_find(&p->kernel->schemas, id);
    if (id < FIRST_DESCRIBED_ID ||
        (known && tt_str_equal(known->source, tt_message_bytes(descriptor, DESCRIBED_MESSAGE))))
        return;
    const tt_str source =
        tt_value_str(tt_cell_or_null(tt_field_text(p, descriptor, DESCRIBED_MESSAGE)));
    tt_message proto;
    tt_message_read(&proto, source, &p->damaged);
    const tt_str name = tt_message_bytes(&proto, PROTO_NAME);

    /* Numbers may have gaps, but a description earns no more room than its own length. */
    const size_t count = source.len / 2 < TT_MAX_FIELDS ? source.len / 2 : TT_MAX_FIELDS;
    tt_kernel_schema *schema =
        new_schema(p, id, tt_is_kernel_name(name) ? name : (tt_str){0}, count);
    if (schema) {
        schema->source = source;
        describe_fields(schema, &proto);
    }
}
