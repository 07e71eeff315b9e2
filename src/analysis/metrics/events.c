/* Counts of events, those inside markers too. */
#include "analysis/metrics/probes.h"
#include "base/error.h"
#include "table/batch.h"

/* How many of a table's rows are in a part or before it. */
static size_t rows_through(const tt_table *table, tt_ruler ruler, size_t part)
{
    const size_t column = tt_table_column(table, "__ts_ns");
    size_t low = 0;
    for (size_t high = table->row_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (tt_part_at(ruler, tt_table_cell(table, middle, column).i) <= part)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_counts(const tt_probe *probe)
{
    tt_series all = {0};
    for (size_t i = 0; i < probe->trace->tables.count; i++) {
        const tt_table *table = ((tt_table *const *)probe->trace->tables.items)[i];
        if (!table->holds_events || !table->row_count)
            continue;
        tt_series own = {0};
        for (size_t part = 0; part < TT_PARTS; part++)
            tt_series_add(&own, part, (double)rows_through(table, probe->ruler, part) - own.total);
        tt_series_add_series(&all, &own);
        const char *key = tt_metrics_keep(probe->metrics, tt_str_of(table->name));
        tt_reading *reading =
            tt_probe_add(probe, TT_METRIC_EVENT_COUNT, key, tt_estimate_sum(&own));
        if (reading && table->word && strcmp(table->word, table->name) != 0)
            reading->word = tt_metrics_keep(probe->metrics, tt_str_of(table->word));
    }
    tt_probe_add(probe, TT_METRIC_EVENT_COUNT, "", tt_estimate_sum(&all));
}

/* Counts each word of a chain such as "pump_tick: pump: id=1", as a class would claim any. */
static bool count_words(tt_str text, tt_map *words, tt_vector *counts)
{
    for (tt_str word;
         tt_str_ends(word = tt_str_take_while(&text, tt_is_not_blank), ":") && word.len > 1;) {
        word.len--;
        const size_t number = tt_map_add(words, word);
        if (number == TT_MAP_NONE ||
            !tt_vector_extend(counts, words->alloc, sizeof(double), number + 1))
            return false;
        ((double *)counts->items)[number]++;
        text = tt_str_trim_start(text);
    }
    return true;
}

static bool has_colon(const void *user, tt_value marker)
{
    (void)user;
    const tt_str text = tt_value_str(marker);
    return memchr(text.ptr, ':', text.len) != NULL;
}

static tt_status count_in_markers(const tt_table *markers, tt_map *words, tt_vector *counts,
                                  tt_error *err)
{
    static const tt_binding text = {"string", TT_AS_VALUE};
    if (!tt_table_has_cell(markers, text.column, has_colon, NULL))
        return TT_OK;
    tt_batch_reader *reader = NULL;
    tt_status status = tt_batch_reader_new(markers, &text, 1, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));)
        for (size_t i = 0; i < batch->rows && status == TT_OK; i++)
            if (batch->columns->values[i].len &&
                !count_words(tt_str_trim_start(tt_value_str(batch->columns->values[i])), words,
                             counts))
                status = tt_fail_memory(err);
    tt_batch_reader_free(reader);
    return status;
}

static tt_status add_marker_words(const tt_probe *probe, tt_error *err)
{
    tt_metrics *metrics = probe->metrics;
    tt_map words = {.alloc = probe->trace->alloc};
    tt_vector counts = {0};
    tt_status status = TT_OK;
    for (tt_str names = tt_str_of(TT_MARKER_EVENTS); names.len && status == TT_OK;) {
        const tt_table *markers = tt_trace_find(probe->trace, tt_str_take_until(&names, ' '));
        if (markers && markers->event_count && markers->skipped)
            metrics->undecoded =
                "an event that counts 0 may be inside markers, which were not selected";
        else if (markers && markers->event_count)
            status = count_in_markers(markers, &words, &counts, err);
    }
    if (status == TT_OK && !tt_vector_extend(&metrics->marker_words, metrics->holder->alloc,
                                             sizeof(tt_reading), counts.count))
        status = tt_fail_memory(err);
    for (size_t i = 0; i < counts.count && status == TT_OK; i++)
        ((tt_reading *)metrics->marker_words.items)[i] = (tt_reading){
            &tt_catalog[TT_METRIC_EVENT_COUNT], tt_metrics_keep(metrics, tt_map_key(&words, i)),
            ((const double *)counts.items)[i], .worst_at_ns = TT_NO_MOMENT};
    tt_vector_free(&counts, words.alloc);
    tt_map_free(&words);
    return status;
}

tt_status tt_add_events(const tt_probe *probe, tt_error *err)
{
    add_counts(probe);
    if (probe->trace->root->has_nameless_events)
        probe->metrics->undecoded =
            "an event that counts 0 may be among the kernel events that were not decoded";
    return add_marker_words(probe, err);
}
