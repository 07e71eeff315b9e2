#include "table/chunk.h"

#include "base/scan.h"

TT_HOT_LOOP void tt_view_read_numbers(const tt_column_view *column, size_t first, size_t count,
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
