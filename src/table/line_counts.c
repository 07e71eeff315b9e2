#include "table/line_counts.h"

bool tt_line_counts_is_unparsed(const tt_line_counts *counts, const tt_diagnostic *diagnostic,
                                uint64_t line)
{
    const bool above_events = !counts->rows || line < counts->first_event_line;
    return diagnostic->reason && line >= counts->header_end &&
           !(diagnostic->is_prompt && above_events);
}

static void add_rows(tt_line_counts *counts, tt_block *block)
{
    tt_sorted_run *rows = &block->rows;
    if (!counts->rows)
        counts->first_event_line = counts->lines + block->first_row_line;
    /* This wraps below zero in the first block, and back when a row's own line is added. */
    rows->tag = (uint32_t)(counts->lines - counts->first_event_line);
    counts->rows += rows->count;
    tt_trace_cover(counts->trace, rows->count, rows->first_key, rows->last_key);
    counts->trace->summary.out_of_order +=
        block->rows.descents + (block->first_ns < counts->last_ns);
    counts->last_ns = block->last_ns;
}

static void add_loss(tt_summary *summary, tt_value count)
{
    summary->uncounted_losses += count.kind == TT_NULL;
    const uint64_t at_least = count.kind == TT_NULL ? 1 : count.u;
    if (__builtin_add_overflow(summary->lost_events, at_least, &summary->lost_events))
        summary->lost_events = UINT64_MAX;
}

static void add_unreadable(tt_trace *trace, const tt_diagnostic *line)
{
    enum {
        SAMPLED_LINES = 16
    };
    tt_unreadable_start *start = &trace->unreadable;
    if (!trace->summary.unparsed) {
        tt_printable(line->text.ptr, line->text.len, start->text, sizeof start->text);
        start->reason = line->reason;
        start->has_cr = tt_str_find(line->text, "\r") != NULL;
    }
    if (trace->summary.unparsed++ < SAMPLED_LINES)
        start->has_nul |= strstr(line->reason, "NUL") || memchr(line->text.ptr, 0, line->text.len);
}

static void add_diagnostics(tt_line_counts *counts, const tt_block *block)
{
    tt_trace *trace = counts->trace;
    tt_diagnostic diagnostic;
    for (tt_str rest = tt_block_diagnostics(trace, block);
         tt_take_diagnostic(&rest, &diagnostic);) {
        if (!diagnostic.reason)
            add_loss(&trace->summary, diagnostic.count);
        if (tt_line_counts_is_unparsed(counts, &diagnostic, counts->lines + diagnostic.line))
            add_unreadable(trace, &diagnostic);
    }
}

void tt_line_counts_add(tt_line_counts *counts, tt_block *block)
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

    if (block->rows.count)
        add_rows(counts, block);
    add_diagnostics(counts, block);

    if (counts->rows && block->lines_to_last_text)
        summary->lines = counts->lines + block->lines_to_last_text - counts->first_event_line;
    counts->lines += block->lines;
}
