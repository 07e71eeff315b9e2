#include "import/needs.h"

#include <stdio.h>

tt_need_places tt_find_needs(const tt_event_kind *kind, const tt_fields *fields)
{
    tt_need_places needs = {0};
    for (; needs.count < TT_BUILTIN_NEEDS && kind->needs[needs.count]; needs.count++) {
        const tt_str column = tt_str_of(kind->needs[needs.count]);
        uint16_t place = 0;
        while (place < fields->count && !tt_str_equal(fields->items[place].name, column))
            place++;
        needs.places[needs.count] = place < fields->count ? place : TT_MAX_FIELDS;
    }
    return needs;
}

tt_status tt_check_needs(tt_decoder *decoder, tt_event_kind *kind, tt_str payload, bool is_whole,
                         tt_error *err)
{
    const bool has_cut_cpu = tt_ends_in_cut_cpu(payload);
    if (is_whole && !has_cut_cpu)
        return TT_OK;
    const tt_need_places needs = tt_find_needs(kind, &decoder->fields);
    for (unsigned i = 0; i < needs.count; i++) {
        const char *column = kind->needs[i];
        const bool is_cut = has_cut_cpu && strcmp(column, "target_cpu") == 0;
        if (!is_cut && needs.places[i] != TT_MAX_FIELDS &&
            tt_int_or_unknown(decoder->fields.items[needs.places[i]].value) != TT_UNKNOWN)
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
