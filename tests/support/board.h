/*
 * A simulated HiKey960 running one noisy workload, printed as `trace-cmd report -N` would: two
 * clusters of four CPUs, the board's frequencies, its `cls0` zone, and markers as `print`.
 */
#ifndef TT_TESTS_BOARD_H
#define TT_TESTS_BOARD_H

#include "support/support.h"

typedef enum {
    FAULT_NONE,
    FAULT_STALL,          /* one wait of 200 ms */
    FAULT_HIGH_FREQUENCY, /* the governor picks two steps too high */
    FAULT_HOT,            /* 12 °C more */
} board_fault;

/*
 * A capture of at least this many milliseconds, and up to 15% more. The same arguments give the
 * same bytes on every machine. Free its data with free().
 */
blob capture_board(uint64_t seed, unsigned milliseconds, board_fault fault);

/* The same, loaded. */
tt_trace *load_board(uint64_t seed, unsigned milliseconds, board_fault fault,
                     const tt_options *options);

#endif
