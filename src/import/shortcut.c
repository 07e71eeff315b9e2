#include "import/shortcut.h"

#include "import/conform.h"

static const tt_shortcut *read_values(tt_event_kind *kind, const tt_subject *payload,
                                      tt_value *values)
{
    tt_subject rest = *payload;
    const tt_layout *layout =
        kind->layout_count
            ? tt_choose_layout(kind->layouts, kind->layout_count, payload, values, &rest.text)
            : NULL;
    tt_layout_cache *cache = tt_cache_of(kind, layout);
    if (layout && !rest.text.ptr)
        return cache->whole;

    const size_t taken = layout ? layout->value_count : 0;
    rest.text = layout ? rest.text : payload->text;
    return tt_read_learned(&cache->learned, &rest, values + taken, kind->most_values - taken);
}

const tt_shortcut *tt_take_shortcut(tt_event_kind *kind, const tt_subject *payload,
                                    tt_value *values)
{
    if (kind->stock && !tt_stock_event_applies(kind->stock, payload->text))
        return NULL;
    const tt_shortcut *shortcut = read_values(kind, payload, values);
    if (!shortcut)
        return NULL;
    for (size_t i = 0; shortcut->keys && i < shortcut->count; i++)
        if (shortcut->keys[i])
            values[i] = tt_conform_value(shortcut->keys[i]->type, values[i],
                                         shortcut->numbers_are_exact, payload->fields);
    return !kind->needs || tt_needs_are_met(&shortcut->needs, payload->text, values) ? shortcut
                                                                                     : NULL;
}
