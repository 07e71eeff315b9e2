/*
 * From an event's text to its kind. Nearly always that is the text's first word, so the decoder
 * remembers the first words that tt_route_event() took as they were.
 */
#include "import/decoder.h"

#include "base/bytes16.h"

/* The "sched_switch" of "sched_switch: ...", or empty. */
static inline tt_str first_word(tt_str text)
{
    const char *const end = tt_str_end(text);
    const char *at = text.ptr;
    for (size_t run = TT_VECTOR_BYTES; run == TT_VECTOR_BYTES && at < end; at += run)
        run = tt_first_hit(tt_hits_of(tt_load_before(at, end), ':'));
    return tt_str_span(text.ptr, end - at > 2 && at[1] == ' ' ? at : text.ptr);
}

/* Names differ at one end or the other, so this is enough, and has no loop. */
static inline size_t slot_of(tt_str word)
{
    uint64_t ends[2] = {(uint8_t)word.ptr[0], (uint8_t)word.ptr[word.len - 1]};
    if (word.len >= sizeof *ends) {
        memcpy(&ends[0], word.ptr, sizeof *ends);
        memcpy(&ends[1], tt_str_end(word) - sizeof *ends, sizeof *ends);
    }
    const uint64_t odd = 0x9e3779b97f4a7c15;
    return ((ends[0] + word.len) * odd ^ ends[1]) * odd >> 32;
}

/* An address, "ip=f buf=" and "[FAILED TO PARSE]" come before a payload, and are no part of it. */
static inline bool may_have_preamble(tt_str rest)
{
    return !rest.len || *rest.ptr == '[' || tt_str_starts(rest, "0x") || tt_str_starts(rest, "ip=");
}

/* As in "my_function: my_event: a=1" and "my_function: f [module]: a=1". */
static inline bool may_have_link(const tt_event_kind *kind, tt_str rest)
{
    if (kind->event_class && kind->event_class->role != TT_ROLE_FALLBACK)
        return false;
    const char *const end = tt_str_end(rest);
    const char *blank = tt_find_blank(rest.ptr, end, end);
    return blank[-1] == ':' ||
           (end - blank >= 2 && (*blank != ' ' || blank[1] == '[' || blank[1] == '<'));
}

tt_status tt_decoder_route(tt_decoder *decoder, tt_str text, tt_event_kind **kind, tt_str *payload,
                           tt_error *err)
{
    const tt_str word = first_word(text);
    const tt_str rest = tt_str_trim_start(tt_str_from(text, word.len ? word.len + 2 : text.len));
    const bool is_plain = !may_have_preamble(rest);
    tt_event_kind **slot = &decoder->recent_kinds[is_plain ? slot_of(word) % TT_RECENT_KINDS : 0];
    if (is_plain && *slot && tt_str_equal((*slot)->word, word) && !may_have_link(*slot, rest)) {
        *kind = *slot;
        *payload = rest;
        return TT_OK;
    }

    tt_route route;
    tt_route_event(decoder->registry, text, &route);
    *payload = route.payload;
    const tt_status status = tt_decoder_kind(decoder, route.word, kind, err);
    if (status == TT_OK && is_plain && !decoder->no_caches && route.payload.ptr == rest.ptr &&
        tt_str_equal(route.word, word))
        *slot = *kind;
    return status;
}
