#include "report/span.h"

#include "table/read.h"

enum {
    MAX_STRAYS = 8, /* at either end */
    KEPT = MAX_STRAYS + 1,
    LEAST_EVENTS = 100,
    FAR = 10, /* times the length of the rest */
};

/* times runs inwards from one end. */
static size_t count_strays(const int64_t *times, int64_t rest_ns)
{
    for (size_t count = MAX_STRAYS; count > 0; count--) {
        const int64_t step_ns = times[count] - times[count - 1];
        if ((step_ns < 0 ? -step_ns : step_ns) / FAR > rest_ns)
            return count;
    }
    return 0;
}

static void read_times(const tt_table *table, size_t first, size_t end, tt_time_reader *read,
                       void *user)
{
    int64_t ts_ns[TT_CHUNK_ROWS];
    while (first < end) {
        const size_t count = end - first < TT_CHUNK_ROWS ? end - first : TT_CHUNK_ROWS;
        tt_read_row_part(table, TT_ROW_TS, table->first_row + first, count, ts_ns);
        read(user, ts_ns, count);
        first += count;
    }
}

size_t tt_read_event_times(const tt_trace *trace, size_t only_ends, tt_time_reader *read,
                           void *user)
{
    size_t total = 0;
    for (size_t i = 0; i < trace->tables.count; i++) {
        const tt_table *table = ((tt_table **)trace->tables.items)[i];
        const size_t rows = table->holds_events ? table->row_count : 0;
        const bool skips = only_ends && rows > 2 * only_ends;
        read_times(table, 0, skips ? only_ends : rows, read, user);
        if (skips)
            read_times(table, rows - only_ends, rows, read, user);
        total += rows;
    }
    return total;
}

/* The times nearest each end of the trace, from that end inwards. */
typedef struct {
    int64_t first[KEPT];
    int64_t last[KEPT];
} ends;

static void keep_outermost(int64_t *kept, int64_t ts_ns, bool earliest)
{
    for (size_t i = 0; i < KEPT; i++) {
        if (earliest ? ts_ns < kept[i] : ts_ns > kept[i]) {
            const int64_t moved = kept[i];
            kept[i] = ts_ns;
            ts_ns = moved;
        }
    }
}

static void find_ends(void *user, const int64_t *ts_ns, size_t count)
{
    ends *found = user;
    for (size_t i = 0; i < count; i++) {
        keep_outermost(found->first, ts_ns[i], true);
        keep_outermost(found->last, ts_ns[i], false);
    }
}

tt_interval tt_drawn_span(const tt_trace *trace, size_t *strays)
{
    ends found;
    for (size_t i = 0; i < KEPT; i++) {
        found.first[i] = INT64_MAX;
        found.last[i] = INT64_MIN;
    }
    tt_interval span = tt_trace_span(trace);
    *strays = 0;
    if (tt_read_event_times(trace, KEPT, find_ends, &found) < LEAST_EVENTS)
        return span;

    const int64_t rest_ns = found.last[MAX_STRAYS] - found.first[MAX_STRAYS];
    const size_t early = count_strays(found.first, rest_ns);
    const size_t late = count_strays(found.last, rest_ns);
    span.start_ns = early ? found.first[early] : span.start_ns;
    span.end_ns = late ? found.last[late] : span.end_ns;
    *strays = early + late;
    return span;
}
