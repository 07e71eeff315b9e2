#include "base/wire.h"

void tt_message_read(tt_message *message, tt_str bytes, bool *damaged)
{
    tt_wire wire = message->whole = tt_wire_of(bytes, damaged);
    uint64_t present = 0;
    uint64_t repeated = 0;
    tt_wire_value value = {0};
    for (uint32_t field; (field = tt_wire_next(&wire, &value));) {
        const uint32_t slot = field < TT_INDEXED_FIELDS ? field : 0;
        repeated |= present & 1ULL << slot;
        present |= 1ULL << slot;
        message->values[slot] = value;
    }
    message->present = present;
    message->repeated = repeated;
}

bool tt_message_find(const tt_message *message, uint32_t field, tt_wire_value *value)
{
    tt_repeated each = {.rest = message->whole, .field = field};
    return tt_next_value(&each, value);
}

bool tt_next_message(tt_repeated *each, tt_message *message)
{
    tt_wire_value value = {0};
    if (!tt_next_value(each, &value))
        return false;
    *each->rest.damaged |= !value.bytes;
    tt_message_read(message, tt_wire_bytes(value), each->rest.damaged);
    return true;
}
