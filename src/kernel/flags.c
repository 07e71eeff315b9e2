#include "kernel/flags.h"

enum {
    IRQS_OFF = 0x01,
    IRQS_UNSUPPORTED = 0x02,
    NEED_RESCHED = 0x04,
    HARDIRQ = 0x08,
    SOFTIRQ = 0x10,
    PREEMPT_RESCHED = 0x20,
    NMI = 0x40,
    BH_OFF = 0x80,
};

/* Of four letters: for neither flag, the first, the second, or both. */
static char pick(const char *letters, unsigned flags, unsigned first, unsigned second)
{
    return letters[(flags & first ? 1 : 0) + (flags & second ? 2 : 0)];
}

tt_str tt_format_flags(unsigned flags, unsigned preempt_count, char out[TT_FLAGS_ROOM])
{
    static const char depths[] = ".123456789abcdef";
    out[0] = pick(flags & IRQS_UNSUPPORTED ? "XdbD" : ".dbD", flags, IRQS_OFF, BH_OFF);
    out[1] = pick(".npN", flags, NEED_RESCHED, PREEMPT_RESCHED);
    out[2] = pick(flags & NMI ? "zZzZ" : ".hsH", flags, HARDIRQ, SOFTIRQ);
    out[3] = depths[preempt_count & 0xf];
    out[4] = depths[preempt_count >> 4 & 0xf];
    return (tt_str){out, TT_FLAGS_ROOM};
}
