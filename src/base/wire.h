/*
 * Protobuf's wire format, read in place. Whatever is malformed ends its message and sets the
 * flag that `damaged` points to, which all the messages of a packet share.
 */
#ifndef TT_BASE_WIRE_H
#define TT_BASE_WIRE_H

#include "base/str.h"

#include <stdint.h>

typedef enum {
    TT_WIRE_VARINT = 0,
    TT_WIRE_FIXED64 = 1,
    TT_WIRE_LENGTH = 2,
    TT_WIRE_FIXED32 = 5,
} tt_wire_type;

typedef struct {
    const char *next;
    const char *end;
    bool *damaged;
} tt_wire;

/* A number, or with `bytes`, their length. */
typedef struct {
    const char *bytes;
    uint64_t number;
} tt_wire_value;

static inline tt_wire tt_wire_of(tt_str bytes, bool *damaged)
{
    return (tt_wire){bytes.ptr, tt_str_end(bytes), damaged};
}

/* Empty for a number. */
static inline tt_str tt_wire_bytes(tt_wire_value value)
{
    return value.bytes ? (tt_str){value.bytes, value.number} : (tt_str){"", 0};
}

static inline double tt_wire_double(uint64_t bits)
{
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static inline bool tt_wire_fail(tt_wire *wire)
{
    *wire->damaged = true;
    wire->next = wire->end;
    return false;
}

static inline bool tt_wire_varint(tt_wire *wire, uint64_t *number)
{
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64 && wire->next != wire->end; shift += 7) {
        const uint8_t byte = (uint8_t)*wire->next++;
        bits |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *number = bits;
            return true;
        }
    }
    return tt_wire_fail(wire);
}

static inline bool tt_wire_fixed(tt_wire *wire, size_t size, uint64_t *number)
{
    if (size > (size_t)(wire->end - wire->next))
        return tt_wire_fail(wire);
    *number = 0;
    memcpy(number, wire->next, size);
    wire->next += size;
    return true;
}

static inline bool tt_wire_value_of(tt_wire *wire, uint64_t type, tt_wire_value *value)
{
    value->bytes = NULL;
    if (type == TT_WIRE_VARINT)
        return tt_wire_varint(wire, &value->number);
    if (type == TT_WIRE_LENGTH) {
        if (!tt_wire_varint(wire, &value->number) ||
            value->number > (size_t)(wire->end - wire->next))
            return tt_wire_fail(wire);
        value->bytes = wire->next;
        wire->next += value->number;
        return true;
    }
    if (type == TT_WIRE_FIXED64)
        return tt_wire_fixed(wire, 8, &value->number);
    return type == TT_WIRE_FIXED32 ? tt_wire_fixed(wire, 4, &value->number) : tt_wire_fail(wire);
}

/* The next field's number, or 0 at the end. */
__attribute__((always_inline)) static inline uint32_t tt_wire_next(tt_wire *wire,
                                                                   tt_wire_value *value)
{
    uint64_t tag = 0;
    if (wire->next == wire->end || !tt_wire_varint(wire, &tag))
        return 0;
    if (tag < 8 || tag > UINT32_MAX)
        return tt_wire_fail(wire);
    return tt_wire_value_of(wire, tag & 7, value) ? (uint32_t)(tag >> 3) : 0;
}

enum {
    TT_INDEXED_FIELDS = 64
};

/* A message with the last value of each low-numbered field at hand, whatever their order. */
typedef struct {
    tt_wire whole;
    uint64_t present; /* a bit for each field; bit 0 stands for all that are not indexed */
    uint64_t repeated;
    tt_wire_value values[TT_INDEXED_FIELDS];
} tt_message;

void tt_message_read(tt_message *message, tt_str bytes, bool *damaged);

/* Searches for a field of any number. */
bool tt_message_find(const tt_message *message, uint32_t field, tt_wire_value *value);

static inline bool tt_message_has(const tt_message *message, unsigned field)
{
    return message->present >> field & 1;
}

/* Whether the field is there, as bytes or as a number. The other of the two is damage. */
static inline bool tt_message_holds(const tt_message *message, unsigned field, bool bytes)
{
    if (!tt_message_has(message, field))
        return false;
    if ((message->values[field].bytes != NULL) == bytes)
        return true;
    *message->whole.damaged = true;
    return false;
}

/* An absent field is 0, or empty. */
static inline uint64_t tt_message_uint(const tt_message *message, unsigned field)
{
    return tt_message_holds(message, field, false) ? message->values[field].number : 0;
}

static inline int64_t tt_message_int(const tt_message *message, unsigned field)
{
    return (int64_t)tt_message_uint(message, field);
}

static inline int32_t tt_message_int32(const tt_message *message, unsigned field)
{
    return (int32_t)tt_message_uint(message, field);
}

static inline tt_str tt_message_bytes(const tt_message *message, unsigned field)
{
    return tt_message_holds(message, field, true) ? tt_wire_bytes(message->values[field])
                                                  : (tt_str){"", 0};
}

static inline void tt_message_open(const tt_message *message, unsigned field, tt_message *inner)
{
    tt_message_read(inner, tt_message_bytes(message, field), message->whole.damaged);
}

/* The values of a repeated field, in order. */
typedef struct {
    const tt_wire_value *only; /* saves a search when there is just one */
    tt_wire rest;
    tt_wire packed;
    uint32_t field;
} tt_repeated;

static inline tt_repeated tt_message_each(const tt_message *message, unsigned field)
{
    tt_repeated each = {.rest = message->whole, .field = field};
    if (!(message->repeated >> field & 1)) {
        each.only = tt_message_has(message, field) ? &message->values[field] : NULL;
        each.rest.next = each.rest.end;
    }
    return each;
}

static inline bool tt_next_value(tt_repeated *each, tt_wire_value *value)
{
    if (each->only) {
        *value = *each->only;
        each->only = NULL;
        return true;
    }
    for (uint32_t field; (field = tt_wire_next(&each->rest, value));)
        if (field == each->field)
            return true;
    return false;
}

bool tt_next_message(tt_repeated *each, tt_message *message);

/* Takes numbers, packed or not. type is how packed ones are written. */
static inline bool tt_next_number(tt_repeated *each, tt_wire_type type, uint64_t *number)
{
    tt_wire_value value = {0};
    while (each->packed.next == each->packed.end) {
        if (!tt_next_value(each, &value))
            return false;
        if (!value.bytes) {
            *number = value.number;
            return true;
        }
        each->packed = tt_wire_of(tt_wire_bytes(value), each->rest.damaged);
    }
    return type == TT_WIRE_VARINT ? tt_wire_varint(&each->packed, number)
                                  : tt_wire_fixed(&each->packed, 8, number);
}

#endif
