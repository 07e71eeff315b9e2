#include "table/ledger.h"

bool tt_ledger_is_unparsed(const tt_ledger *ledger, const tt_remark *remark, uint64_t line)
{
    const bool above_events = !ledger->rows || line < ledger->first_event_line;
    return remark->reason && line >= ledger->header_end && !(remark->is_prompt && above_events);
}

static void add_segment(tt_ledger *ledger, tt_segment *segment)
{
    tt_trace *trace = ledger->trace;
    if (!ledger->rows)
        ledger->first_event_line = ledger->lines + segment->rows[0].line;
    /* This wraps below zero in the first block, and back when a row's own line is added. */
    segment->line_base = (uint32_t)(ledger->lines - ledger->first_event_line);
    ledger->rows += segment->count;
    tt_trace_cover(trace, segment->count, segment->min_ns, segment->max_ns);
}

static void add_remarks(tt_ledger *ledger, const tt_block *block)
{
    tt_summary *summary = &ledger->trace->summary;
    for (const tt_remark *remark = block->remarks; remark; remark = remark->next) {
        const uint64_t count = remark->count.kind == TT_NULL ? 1 : remark->count.u;
        if (!remark->reason &&
            __builtin_add_overflow(summary->lost_events, count, &summary->lost_events))
            summary->lost_events = UINT64_MAX;
        if (tt_ledger_is_unparsed(ledger, remark, ledger->lines + remark->line) &&
            summary->unparsed++ == 0)
            tt_printable(remark->text.ptr, remark->text.len, ledger->trace->first_unreadable,
                         sizeof ledger->trace->first_unreadable);
    }
}

void tt_ledger_add(tt_ledger *ledger, const tt_block *block, tt_segment *segments)
{
    tt_trace *trace = ledger->trace;
    tt_summary *summary = &trace->summary;
    if (!ledger->rows && block->header_end) {
        ledger->header_end = ledger->lines + block->header_end;
        trace->has_header = true;
        summary->unparsed = 0;
    }
    if (!ledger->rows && block->declared_events)
        trace->declared_events = block->declared_events;
    if (block->has_graph_lines)
        trace->declared_events = 0;
    trace->ends_open |= block->ends_open;
    if (block->declared_cpus > summary->cpus)
        summary->cpus = block->declared_cpus;

    for (size_t i = 0; i < block->segment_count; i++)
        add_segment(ledger, &segments[i]);
    if (block->segment_count) {
        summary->out_of_order += block->descents + (block->first_ns < ledger->last_ns);
        ledger->last_ns = block->last_ns;
    }
    add_remarks(ledger, block);

    if (ledger->rows && block->lines_to_last_text)
        summary->lines = ledger->lines + block->lines_to_last_text - ledger->first_event_line;
    ledger->lines += block->lines;
}
