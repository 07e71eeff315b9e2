#include "import/perfetto/sequence.h"

enum {
    DEFAULT_TRACK_EVENT = 11,
    DEFAULT_CLOCK = 58,
    DEFAULT_TRACK_UUID = 11,
    DEFAULT_INT_COUNTERS = 31,
    DEFAULT_REAL_COUNTERS = 45,
    INTERNED_ID = 1,
    INTERNED_TEXT = 2,
};

tt_sequence *tt_sequence_get(tt_tracks *tracks, tt_id_map *sequences, uint32_t id)
{
    tt_sequence *sequence = tt_id_map_find(sequences, id);
    if (sequence)
        return sequence;
    sequence = tt_tracks_take(tracks, sizeof *sequence);
    if (sequence) {
        *sequence = (tt_sequence){
            .id = id, .pid = TT_UNKNOWN, .tid = TT_UNKNOWN, .last_event_ns = TT_UNKNOWN};
        tt_sequence_lose_state(sequence);
    }
    return tt_tracks_index(tracks, sequences, id, sequence);
}

void tt_sequences_free(tt_id_map *sequences, const tt_allocator *alloc)
{
    for (size_t i = 0; i < sequences->slot_count; i++)
        if (sequences->slots[i].value)
            tt_sequence_clear(sequences->slots[i].value, alloc);
    tt_id_map_free(sequences, alloc);
}

void tt_sequence_clear(tt_sequence *sequence, const tt_allocator *alloc)
{
    for (size_t kind = 0; kind < TT_INTERNED_KINDS; kind++)
        tt_id_map_free(&sequence->interned[kind], alloc);
    tt_id_map_free(&sequence->counter_totals, alloc);
    sequence->defaults = (tt_defaults){0};
    tt_sequence_lose_state(sequence);
    sequence->valid = true;
    sequence->epoch++;
}

void tt_sequence_lose_state(tt_sequence *sequence)
{
    sequence->valid = false;
    sequence->base_ns = sequence->base_thread_ns = TT_UNKNOWN;
}

void tt_read_counter_list(const tt_message *message, unsigned field, tt_counter_list *list)
{
    tt_repeated each = tt_message_each(message, field);
    list->count = 0;
    while (list->count < TT_MAX_EXTRA_COUNTERS &&
           tt_next_number(&each, TT_WIRE_VARINT, &list->uuids[list->count]))
        list->count++;
}

void tt_sequence_set_defaults(tt_sequence *sequence, const tt_message *defaults)
{
    tt_message event;
    tt_message_open(defaults, DEFAULT_TRACK_EVENT, &event);
    sequence->defaults.clock = (uint32_t)tt_message_uint(defaults, DEFAULT_CLOCK);
    sequence->defaults.track_uuid = tt_message_uint(&event, DEFAULT_TRACK_UUID);
    tt_read_counter_list(&event, DEFAULT_INT_COUNTERS, &sequence->defaults.int_counters);
    tt_read_counter_list(&event, DEFAULT_REAL_COUNTERS, &sequence->defaults.real_counters);
}

void tt_sequence_intern(tt_sequence *sequence, tt_tracks *tracks, const tt_message *interned_data)
{
    static const unsigned fields[TT_INTERNED_KINDS] = {
        [TT_INTERNED_CATEGORY] = 1,
        [TT_INTERNED_EVENT_NAME] = 2,
        [TT_INTERNED_ANNOTATION_NAME] = 3,
        [TT_INTERNED_ANNOTATION_TEXT] = 29,
    };
    tt_message entry;
    for (size_t kind = 0; kind < TT_INTERNED_KINDS; kind++) {
        for (tt_repeated each = tt_message_each(interned_data, fields[kind]);
             tt_next_message(&each, &entry);) {
            const tt_value *text = tt_tracks_text(tracks, tt_message_bytes(&entry, INTERNED_TEXT));
            tt_tracks_index(tracks, &sequence->interned[kind], tt_message_uint(&entry, INTERNED_ID),
                            (void *)text);
        }
    }
}
