#include "table/line_counts.h"

bool tt_line_counts_is_unparsed(const tt_line_counts *counts, const tt_diagnostic *diagnostic,
                                uint64_t line)
{
    const bool above_events = !counts->rows || line < counts->first_event_line;
    return diagnostic->reason && line >= counts->header_end &&
           !(diagnostic->is_prompt && above_events);
}

static void add_segment(tt_line_counts *counts, tt_segment *segment)
{
    tt_trace *trace = counts->trace;
    if (!counts->rows)
        counts->first_event_line = counts->lines + segment->rows[0].line;
    /* This wraps below zero in the first block, and back when a row's own line is added. */
    segment->line_base = (uint32_t)(counts->lines - counts->first_event_line);
    counts->rows += segment->count;
    tt_trace_cover(trace, segment->count, segment->min_ns, segment->max_ns);
}

static void add_diagnostics(tt_line_counts *counts, const tt_block *block)
{
    tt_summary *summary = &counts->trace->summary;
    for (const tt_diagnostic *diagnostic = block->diagnostics; diagnostic;
         diagnostic = diagnostic->next) {
        summary->uncounted_losses += !diagnostic->reason && diagnostic->count.kind == TT_NULL;
        const uint64_t count = diagnostic->count.kind == TT_NULL ? 1 : diagnostic->count.u;
        if (!diagnostic->reason &&
            __builtin_add_overflow(summary->lost_events, count, &summary->lost_events))
            summary->lost_events = UINT64_MAX;
        if (tt_line_counts_is_unparsed(counts, diagnostic, counts->lines + diagnostic->line) &&
            summary->unparsed++ == 0)
            tt_printable(diagnostic->text.ptr, diagnostic->text.len,
                         counts->trace->first_unreadable, sizeof counts->trace->first_unreadable);
    }
}

void tt_line_counts_add(tt_line_counts *counts, const tt_block *block, tt_segment *segments)
{
    tt_trace *trace = counts->trace;
    tt_summary *summary = &trace->summary;
    if (!counts->rows && block->header_end) {
        counts->header_end = counts->lines + block->header_end;
        trace->has_header = true;
        summary->unparsed = 0;
    }
    if (!counts->rows && block->declared_events)
        trace->declared_events = block->declared_events;
    if (block->has_graph_lines)
        trace->declared_events = 0;
    trace->ends_open |= block->ends_open;
    if (block->declared_cpus > summary->cpus)
        summary->cpus = block->declared_cpus;

    for (size_t i = 0; i < block->segment_count; i++)
        add_segment(counts, &segments[i]);
    if (block->segment_count) {
        summary->out_of_order += block->descents + (block->first_ns < counts->last_ns);
        counts->last_ns = block->last_ns;
    }
    add_diagnostics(counts, block);

    if (counts->rows && block->lines_to_last_text)
        summary->lines = counts->lines + block->lines_to_last_text - counts->first_event_line;
    counts->lines += block->lines;
}
