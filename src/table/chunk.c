#include "table/chunk.h"

#include "base/scan.h"

TT_HOT_LOOP static void widen(const tt_column_view *column, size_t first, size_t count,
                              int64_t *restrict numbers)
{
    const tt_column_view view = *column;
    const void *narrow = view.numbers + first * view.width;
    /* A loop for each width, which the compiler turns into vector code. */
    switch (view.width) {
    case 0:
        for (size_t i = 0; i < count; i++)
            numbers[i] = (int64_t)view.base;
        break;
    case 1:
        for (size_t i = 0; i < count; i++)
            numbers[i] = (int64_t)(view.base + ((const uint8_t *)narrow)[i]);
        break;
    case 2:
        for (size_t i = 0; i < count; i++)
            numbers[i] = (int64_t)(view.base + ((const uint16_t *)narrow)[i]);
        break;
    case 4:
        for (size_t i = 0; i < count; i++)
            numbers[i] = (int64_t)(view.base + ((const uint32_t *)narrow)[i]);
        break;
    default:
        for (size_t i = 0; i < count; i++)
            numbers[i] = (int64_t)(view.base + ((const uint64_t *)narrow)[i]);
    }
}

void tt_view_read_numbers(const tt_column_view *column, size_t first, size_t count,
                          int64_t *numbers)
{
    widen(column, first, count, numbers);
}

size_t tt_pack_bits(const void *flags, size_t count, uint8_t *bits)
{
    if (count % 8 == 0 && !memchr(flags, 0, count)) { /* as in most columns */
        memset(bits, UINT8_MAX, count / 8);
        return count;
    }
    size_t ones = 0;
    for (size_t i = 0; i < count; i += 8) {
        uint64_t eight = 0;
        if (count - i >= sizeof eight)
            memcpy(&eight, (const char *)flags + i, sizeof eight);
        else
            memcpy(&eight, (const char *)flags + i, count - i);
        bits[i / 8] = (uint8_t)(eight * 0x0102040810204080 >> 56); /* gathers each byte's low bit */
        ones += eight * 0x0101010101010101 >> 56;                  /* adds the bytes up */
    }
    return ones;
}
