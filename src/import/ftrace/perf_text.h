/* What `perf script` prints after a line's header, and on the lines below it. */
#ifndef TT_IMPORT_FTRACE_PERF_TEXT_H
#define TT_IMPORT_FTRACE_PERF_TEXT_H

#include "table/value.h"

typedef enum {
    TT_PERF_TRACEPOINT, /* "sched:sched_switch: prev_comm=..." */
    TT_PERF_SAMPLE,     /* "250000 cpu-clock:ppp:  ffffffff816da4b2 unmap_vmas+0xd2 (...)" */
    TT_PERF_RECORD,     /* "PERF_RECORD_COMM exec: mixer:815/815" */
} tt_perf_kind;

typedef struct {
    tt_perf_kind kind;
    bool is_distinctive; /* it has a period, a subsystem or modifiers, as only perf prints */
    tt_value period;
    tt_str name; /* with no subsystem, terms or modifiers; of a record, such as "COMM" */
    tt_str pmu;  /* "cpu_core" of "cpu_core/cycles/" */
    tt_str modifiers;
    tt_str payload;
    tt_str padded_payload; /* a tracepoint's, with the blanks that pad an address at its start */
} tt_perf_event;

/* False if the text neither names an event nor is a bare sample. */
bool tt_parse_perf_event(tt_str text, tt_perf_event *event);

/* Whether perf samples this counter by default. */
bool tt_is_usual_perf_counter(tt_str name);

/* "ffffffff816da4b2 unmap_vmas+0xd2 ([kernel.kallsyms])", where only the address must be. */
typedef struct {
    uint64_t address;
    tt_str digits; /* the address as printed */
    tt_str symbol;
    tt_str module;
} tt_perf_location;

/* A symbol and a module may hold blanks and brackets. False if text starts with no address. */
bool tt_parse_perf_location(tt_str text, tt_perf_location *location);

/* Cuts off the location that `-F +ip,+sym,+dso` puts after a payload, and returns it or nothing. */
tt_str tt_cut_perf_location(tt_str *payload);

/* Takes the data address that `perf record -d` puts before a sample's location. */
bool tt_take_perf_data_address(tt_str *payload, bool has_stack, uint64_t *address);

/* Whether the line is indented and starts with an address, as each frame of a call chain is. */
static inline bool tt_is_perf_frame(tt_str line)
{
    enum {
        TAB_AND_ADDRESS = 17
    };
    if (line.len > TAB_AND_ADDRESS && line.ptr[0] == '\t' && line.ptr[TAB_AND_ADDRESS] == ' ' &&
        tt_is_hex_digit(line.ptr[TAB_AND_ADDRESS - 1]))
        return true;
    return tt_str_take_while(&line, tt_is_blank).len &&
           tt_str_take_while(&line, tt_is_hex_digit).len && (!line.len || line.ptr[0] == ' ');
}

#endif
