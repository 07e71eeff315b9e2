#include "report/waits.h"

enum {
    /*
     * Explaining a wait takes a step for each run within it, so a crowd of threads that wait at
     * once would take the square of its size. Past this many, only each task's worst is explained.
     */
    CROWD = 500,
    BYTES_PER_POINT = 50, /* of the page, on average, before more are dropped */
    LAST_PART = 32, /* if thinning to one part in this many is not enough, explanations go too */
};

static const size_t most_points[TT_WAIT_KINDS] = {30000, 10000};

tt_waits *tt_waits_new(const tt_allocator *alloc, tt_interval span)
{
    tt_waits *waits = tt_alloc_zeroed(alloc, 1, sizeof *waits);
    if (!waits)
        return NULL;
    waits->alloc = alloc;
    for (tt_wait_kind kind = 0; kind < TT_WAIT_KINDS; kind++) {
        waits->scatters[kind].alloc = alloc;
        waits->scatters[kind].span = span;
        waits->scatters[kind].limit = most_points[kind];
    }
    return waits;
}

void tt_waits_free(tt_waits *waits)
{
    if (!waits)
        return;
    for (tt_wait_kind kind = 0; kind < TT_WAIT_KINDS; kind++) {
        tt_vector_free(&waits->scatters[kind].points, waits->alloc);
        tt_vector_free(&waits->worst[kind], waits->alloc);
    }
    tt_free(waits->alloc, waits);
}

bool tt_waits_add(tt_waits *waits, tt_wait_kind kind, const tt_point *point)
{
    const size_t name = point->thread->name_number;
    if (!tt_vector_extend(&waits->worst[kind], waits->alloc, sizeof *point, name + 1))
        return false;
    /* As in the statistics, an unfinished preemption counts and an unfinished wakeup does not. */
    const bool counts = !point->unfinished || kind == TT_AFTER_PREEMPTION;
    tt_point *worst = (tt_point *)waits->worst[kind].items + name;
    if (counts &&
        (!worst->thread || tt_interval_length(point->time) > tt_interval_length(worst->time)))
        *worst = *point;
    return tt_scatter_add(&waits->scatters[kind], point);
}

/* The order of the tasks in the statistics. Names with no wait come last. */
static int by_length(const void *left, const void *right)
{
    const tt_point *a = left;
    const tt_point *b = right;
    if (!a->thread || !b->thread)
        return !a->thread - !b->thread;
    const int order = tt_compare_ints(tt_interval_length(b->time), tt_interval_length(a->time));
    return order ? order : tt_compare_ints(a->time.start_ns, b->time.start_ns);
}

/* Pins the worst wait of each task that the statistics list, and brings back any that was dropped.
 */
static bool pin_worst(tt_waits *waits, tt_wait_kind kind)
{
    tt_vector *list = &waits->scatters[kind].points;
    tt_point *worst = waits->worst[kind].items;
    for (size_t i = 0; i < list->count; i++) {
        const tt_point *point = (const tt_point *)list->items + i;
        tt_point *own = &worst[point->thread->name_number];
        if (own->thread == point->thread && own->time.start_ns == point->time.start_ns &&
            own->time.end_ns == point->time.end_ns)
            own->place = (uint32_t)i + 1;
    }
    tt_vector_sort(&waits->worst[kind], sizeof *worst, by_length);
    for (size_t i = 0; i < tt_page_rows(waits->worst[kind].count, TT_PAGE_TASKS) && worst[i].thread;
         i++) {
        tt_point *pin = worst[i].place ? (tt_point *)list->items + worst[i].place - 1
                                       : tt_vector_push(list, waits->alloc, sizeof *pin);
        if (!pin)
            return false;
        *pin = worst[i];
        pin->pinned = true;
    }
    return true;
}

bool tt_waits_finish(tt_waits *waits)
{
    for (tt_wait_kind kind = 0; kind < TT_WAIT_KINDS; kind++) {
        if (!pin_worst(waits, kind))
            return false;
        /* But for pinned ones, they are in order of end. */
        tt_point *points = waits->scatters[kind].points.items;
        for (size_t i = 0; i < waits->scatters[kind].points.count; i++)
            points[i].explained = points[i].pinned || i < CROWD ||
                                  points[i - CROWD].time.end_ns <= points[i].time.start_ns;
    }
    return true;
}

bool tt_waits_list(const tt_waits *waits, tt_vector *waited)
{
    for (tt_wait_kind kind = 0; kind < TT_WAIT_KINDS; kind++) {
        const tt_point *points = waits->scatters[kind].points.items;
        for (size_t i = 0; i < waits->scatters[kind].points.count; i++) {
            if (!points[i].explained)
                continue;
            tt_waited *added = tt_vector_push(waited, waits->alloc, sizeof *added);
            if (!added)
                return false;
            *added = (tt_waited){points[i].thread, points[i].time};
        }
    }
    return true;
}

/* How many tasks held the CPU, then a name and a time for each of the first few. */
static void add_blame(tt_json *json, const tt_blame *blame, tt_map *names)
{
    tt_json_uint(json, NULL, blame->occupant_count + blame->omitted);
    for (size_t i = 0; i < tt_page_rows(blame->occupant_count, TT_PAGE_OCCUPANTS); i++) {
        const tt_occupant *occupant = &blame->occupants[i];
        if (occupant->tid == TT_IDLE_TID)
            tt_json_int(json, NULL, TT_PAGE_NONE);
        else
            tt_page_name(json, NULL, names, tt_value_str(occupant->name));
        tt_json_int(json, NULL, occupant->time_ns);
    }
}

/* The thread's name, or a pair of that and another one that it was woken under. */
static void add_names(tt_json *json, const tt_point *point, tt_map *names)
{
    if (!point->woken_as.len || tt_str_equal(point->woken_as, point->thread->name)) {
        tt_page_name(json, NULL, names, point->thread->name);
        return;
    }
    tt_json_open(json, NULL, '[');
    tt_page_name(json, NULL, names, point->thread->name);
    tt_page_name(json, NULL, names, point->woken_as);
    tt_json_close(json, ']');
}

/* With a NULL tally, no wait is explained. */
static void add_points(tt_json *json, const tt_scatter *scatter, tt_tally *tally, tt_map *names)
{
    int64_t last_ns = scatter->span.start_ns;
    tt_blame blame;
    for (size_t i = 0; i < scatter->points.count; i++) {
        const tt_point *point = (const tt_point *)scatter->points.items + i;
        tt_json_open(json, NULL, '[');
        tt_json_int(json, NULL, point->time.end_ns - last_ns);
        tt_json_int(json, NULL, tt_interval_length(point->time));
        add_names(json, point, names);
        tt_json_int(json, NULL, point->thread->tid);
        tt_page_known(json, NULL, point->prio);
        tt_page_known(json, NULL, point->cpu);
        tt_json_int(json, NULL, point->unfinished);
        if (tally && point->explained) {
            blame.thread = point->thread;
            blame.time = point->time;
            tt_tally_blame(tally, &blame);
            add_blame(json, &blame, names);
        }
        tt_json_close(json, ']');
        last_ns = point->time.end_ns;
    }
}

void tt_page_add_waits(tt_json *json, tt_waits *waits, tt_wait_kind kind, const tt_history *history)
{
    tt_scatter *scatter = &waits->scatters[kind];
    const tt_page_mark start = tt_page_here(json);
    tt_tally *tally = tt_tally_new(history);
    json->out->failed |= !tally;
    size_t part = 1;
    do {
        tt_scatter_thin(scatter, (most_points[kind] + TT_PAGE_TASKS) / part);
        tt_map names = {.alloc = waits->alloc};
        tt_json_open(json, kind == TT_AFTER_WAKEUP ? "wakeups" : "preemptions", '{');
        tt_json_open(json, "points", '[');
        add_points(json, scatter, part < LAST_PART ? tally : NULL, &names);
        tt_json_close(json, ']');
        tt_page_add_names(json, &names);
        tt_json_close(json, '}');
        part *= 2;
    } while (part <= LAST_PART &&
             tt_page_undo_if_over(json, start, BYTES_PER_POINT * most_points[kind]));
    tt_tally_free(tally);
}
