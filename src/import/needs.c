#include "import/needs.h"

#include <stdio.h>

static bool has_integer(const tt_fields *fields, const char *column)
{
    const tt_str name = tt_str_of(column);
    for (size_t i = 0; i < fields->count; i++)
        if (tt_str_equal(fields->items[i].name, name))
            return tt_int_or_unknown(fields->items[i].value) != TT_UNKNOWN;
    return false;
}

/* A wakeup ends in "target_cpu=003" or "CPU:003", or raw in "target_cpu=3", but never in "00". */
static bool ends_in_cut_cpu(tt_str payload)
{
    if (payload.len < 2 || tt_str_end(payload)[-2] != '0')
        return false;
    payload.len -= 2;
    return tt_str_ends(payload, " target_cpu=") || tt_str_ends(payload, " CPU:");
}

tt_status tt_check_needs(tt_decoder *decoder, tt_event_kind *kind, tt_str payload, bool is_whole,
                         tt_error *err)
{
    const bool has_cut_cpu = ends_in_cut_cpu(payload);
    if (is_whole && !has_cut_cpu)
        return TT_OK;
    for (unsigned i = 0; i < TT_BUILTIN_NEEDS && kind->needs[i]; i++) {
        const char *column = kind->needs[i];
        const bool is_cut = has_cut_cpu && strcmp(column, "target_cpu") == 0;
        if (!is_cut && has_integer(&decoder->fields, column))
            continue;
        if (kind->reported_needs & 1U << i)
            return TT_OK;
        kind->reported_needs |= 1U << i;
        char why[160];
        (void)snprintf(why, sizeof why,
                       "some %s events lack %s, as when lines are cut at a terminal's width",
                       kind->event_class->spec.word, column);
        return tt_trace_set_unreliable(decoder->recorder->trace, why, err);
    }
    return TT_OK;
}
