#include "kernel/facts.h"

static const char *const softirqs[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                       "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};

unsigned tt_kernel_version(tt_str release)
{
    uint64_t major = 0;
    uint64_t minor = 0;
    if (!tt_take_uint(&release, &major) || !tt_str_take(&release, ".") ||
        !tt_take_uint(&release, &minor) || major > 99)
        return 0;
    return (unsigned)(100 * major + (minor < 99 ? minor : 99));
}

/* A letter for each bit. The bit after the last means that the task was preempted. */
static const char *state_letters(uint64_t bits, unsigned version)
{
    if (version ? version >= 414 : bits < 512)
        return "SDTtXZPI";
    if (version >= 408)
        return "SDTtZXxKWPNn";
    return version && version < 402 ? "SDTtZXxKWP" : "SDTtZXxKWPN";
}

tt_str tt_format_task_state(uint64_t bits, unsigned version, char out[TT_TASK_STATE_ROOM])
{
    char *end = out;
    for (const char *letter = state_letters(bits, version); *letter; letter++, bits >>= 1) {
        if (bits & 1 && end != out)
            *end++ = '|';
        if (bits & 1)
            *end++ = *letter;
    }
    if (end == out)
        *end++ = 'R';
    if (bits)
        *end++ = '+';
    return tt_str_span(out, end);
}

const char *tt_softirq_name(uint64_t vector)
{
    return vector < sizeof softirqs / sizeof *softirqs ? softirqs[vector] : NULL;
}

int tt_softirq_vector(tt_str name)
{
    if (tt_str_is(name, "BLOCK_IOPOLL")) /* before Linux 4.5 */
        name = tt_str_of("IRQ_POLL");
    for (size_t vector = 0; tt_softirq_name(vector); vector++)
        if (tt_str_is(name, softirqs[vector]))
            return (int)vector;
    return -1;
}

tt_str tt_format_device(uint64_t device, char out[TT_DEVICE_ROOM])
{
    char *comma = tt_put_uint(out, device >> TT_MINOR_BITS);
    *comma = ',';
    return tt_str_span(out, tt_put_uint(comma + 1, device % (1 << TT_MINOR_BITS)));
}

bool tt_clock_counts_ticks(tt_str name)
{
    return tt_str_is(name, "counter") || tt_str_is(name, "uptime") || tt_str_is(name, "x86-tsc") ||
           tt_str_is(name, "ppc-tb");
}
