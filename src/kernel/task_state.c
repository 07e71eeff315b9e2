#include "kernel/task_state.h"

static const struct {
    int64_t number;
    const char *letters; /* NULL where kernels differ */
    tt_leaving leaving;
} raw_states[] = {
    {0, "R", TT_LEAVES_RUNNABLE},     {1, "S", TT_LEAVES_ASLEEP},
    {2, "D", TT_LEAVES_BLOCKED},      {4, "T", TT_LEAVES_ASLEEP},
    {8, "t", TT_LEAVES_ASLEEP},       {16, NULL, TT_LEAVES_DEAD},
    {32, NULL, TT_LEAVES_DEAD},       {64, NULL, TT_LEAVES_DEAD_OR_PARKED},
    {128, "I", TT_LEAVES_ASLEEP},     {130, NULL, TT_LEAVES_BLOCKED},
    {256, "R+", TT_LEAVES_RUNNABLE},  {258, NULL, TT_LEAVES_BLOCKED},
    {1024, "R+", TT_LEAVES_RUNNABLE}, {2048, "R+", TT_LEAVES_RUNNABLE},
    {4096, "R+", TT_LEAVES_RUNNABLE},
};

enum {
    RAW_STATES = sizeof raw_states / sizeof *raw_states
};

static size_t find_raw(tt_value state)
{
    size_t i = state.kind == TT_INT || state.kind == TT_HEX ? 0 : RAW_STATES;
    while (i < RAW_STATES && raw_states[i].number != state.i)
        i++;
    return i;
}

tt_leaving tt_numbered_state_leaving(tt_value state)
{
    const size_t i = find_raw(state);
    return i < RAW_STATES ? raw_states[i].leaving : TT_LEAVES_ASLEEP;
}

tt_value tt_state_letters(tt_value state)
{
    const size_t i = find_raw(state);
    return i < RAW_STATES && raw_states[i].letters ? tt_text(tt_str_of(raw_states[i].letters))
                                                   : state;
}
