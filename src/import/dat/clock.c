#include "import/dat/clock.h"

#include "import/ticks.h"

enum {
    FLAG_INTERPOLATE = 1
};

__extension__ typedef __int128 wide_int;
__extension__ typedef unsigned __int128 wide_uint;

typedef struct {
    uint64_t time;
    int64_t offset;
    uint64_t scaling;
    uint64_t fraction_bits;
} sample;

static bool read_cpu_samples(tt_dat_clock *clock, const tt_allocator *alloc, tt_bytes *option)
{
    const uint64_t count = tt_bytes_number(option, 4);
    tt_bytes times = {tt_bytes_take(option, 8 * count), option->big_endian};
    tt_bytes offsets = {tt_bytes_take(option, 8 * count), option->big_endian};
    tt_bytes scalings = {tt_bytes_take(option, 8 * count), option->big_endian};
    while (scalings.rest.len) {
        sample *added = tt_vector_push(&clock->samples, alloc, sizeof *added);
        if (!added)
            return false;
        added->time = tt_bytes_number(&times, 8);
        added->offset = (int64_t)tt_bytes_number(&offsets, 8);
        added->scaling = tt_bytes_number(&scalings, 8);
    }
    size_t *end = tt_vector_push(&clock->cpu_ends, alloc, sizeof *end);
    if (end)
        *end = clock->samples.count;
    return end != NULL;
}

bool tt_dat_clock_read_samples(tt_dat_clock *clock, const tt_allocator *alloc, tt_bytes *option)
{
    clock->samples.count = clock->cpu_ends.count = 0;
    tt_bytes_take(option, 8); /* the host's trace ID */
    clock->interpolates = (tt_bytes_number(option, 4) & FLAG_INTERPOLATE) != 0;
    for (uint64_t cpus = tt_bytes_number(option, 4); cpus && !option->ran_short; cpus--)
        if (!read_cpu_samples(clock, alloc, option))
            return false;
    sample *samples = clock->samples.items;
    for (size_t i = 0; i < clock->samples.count && option->rest.len; i++)
        samples[i].fraction_bits = tt_bytes_number(option, 8);
    return true;
}

static uint64_t scale(uint64_t time, uint64_t multiplier, uint64_t shift)
{
    return (uint64_t)((wide_uint)time * multiplier >> (shift & 127));
}

/*
 * A guest's time on its host's clock, from the two samples around it. Outside the samples, which
 * are in time order, the nearest two are used.
 */
static uint64_t to_host_time(const tt_dat_clock *clock, const sample *from, size_t count,
                             uint64_t time)
{
    if (count == 1)
        return time + (uint64_t)from->offset;
    for (size_t pairs = count - 1; pairs > 1;) {
        const size_t half = pairs / 2;
        const bool later = time >= from[half].time;
        from += later ? half : 0;
        pairs = later ? pairs - half : half;
    }
    uint64_t offset = (uint64_t)from->offset;
    const int64_t span = (int64_t)(from[1].time - from->time);
    if (clock->interpolates && span > 0) {
        const int64_t drift = (int64_t)((uint64_t)from[1].offset - offset);
        offset += (uint64_t)(((wide_int)(int64_t)(time - from->time) * drift + span / 2) / span);
    }
    return scale(time, from->scaling, from->fraction_bits) + offset;
}

int64_t tt_dat_clock_convert(const tt_dat_clock *clock, uint32_t cpu, bool counts_ticks,
                             uint64_t time)
{
    if (cpu < clock->cpu_ends.count) {
        const size_t *ends = clock->cpu_ends.items;
        const size_t first = cpu ? ends[cpu - 1] : 0;
        if (first < ends[cpu])
            time = to_host_time(clock, (const sample *)clock->samples.items + first,
                                ends[cpu] - first, time);
    }
    if (clock->multiplier)
        time = scale(time, clock->multiplier, clock->shift);
    else if (counts_ticks && time <= INT64_MAX)
        time = (uint64_t)tt_ns_of_ticks((int64_t)time, clock->hz);
    return (int64_t)(time + clock->offset);
}

void tt_dat_clock_free(tt_dat_clock *clock, const tt_allocator *alloc)
{
    tt_vector_free(&clock->samples, alloc);
    tt_vector_free(&clock->cpu_ends, alloc);
}
