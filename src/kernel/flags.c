#include "kernel/flags.h"

enum {
    IRQS_OFF = 0x01,
    LAZY_RESCHED = 0x02, /* in older kernels: the CPU cannot tell whether interrupts are off */
    NEED_RESCHED = 0x04,
    HARDIRQ = 0x08,
    SOFTIRQ = 0x10,
    PREEMPT_RESCHED = 0x20,
    NMI = 0x40,
    BH_OFF = 0x80,
};

enum {
    FIRST_WITH_FIVE_FLAGS = 515,
    FIRST_WITH_LAZY_RESCHED = 613,
};

/* Of four letters: for neither flag, the first, the second, or both. */
static char pick(const char *letters, unsigned flags, unsigned first, unsigned second)
{
    return letters[(flags & first ? 1 : 0) + (flags & second ? 2 : 0)];
}

tt_str tt_format_flags(unsigned flags, unsigned preempt_count, char out[TT_FLAGS_ROOM])
{
    static const char depths[] = ".123456789abcdef";
    out[0] = pick(".dbD", flags, IRQS_OFF, BH_OFF);
    out[1] = pick(flags & LAZY_RESCHED ? "lbLB" : ".npN", flags, NEED_RESCHED, PREEMPT_RESCHED);
    out[2] = pick(flags & NMI ? "zZzZ" : ".hsH", flags, HARDIRQ, SOFTIRQ);
    out[3] = depths[preempt_count & 0xf];
    out[4] = depths[preempt_count >> 4 & 0xf];
    return (tt_str){out, TT_FLAGS_ROOM};
}

tt_str tt_format_flags_as(unsigned version, unsigned flags, unsigned preempt_count,
                          char out[TT_FLAGS_ROOM])
{
    const bool irqs_unknown = version && version < FIRST_WITH_LAZY_RESCHED && flags & LAZY_RESCHED;
    tt_str text = tt_format_flags(irqs_unknown ? flags - LAZY_RESCHED : flags, preempt_count, out);
    if (irqs_unknown && out[0] == '.')
        out[0] = 'X';
    text.len -= version < FIRST_WITH_FIVE_FLAGS && tt_str_ends(text, ".");
    return text;
}
