#include "report/waits.h"

#include "analysis/model/blame.h"

enum {
    /*
     * Explaining a wait takes a step for each run within it, so a crowd of threads that wait at
     * once would take the square of its size. Past this many, only each task's worst is explained.
     */
    CROWD = 500,
};

static const size_t most_points[TT_WAIT_KINDS] = {30000, 10000};

void tt_waits_init(tt_waits *waits, const tt_allocator *alloc, tt_interval span)
{
    waits->alloc = alloc;
    for (tt_wait_kind kind = 0; kind < TT_WAIT_KINDS; kind++) {
        waits->scatters[kind].alloc = alloc;
        waits->scatters[kind].span = span;
        waits->scatters[kind].limit = most_points[kind];
    }
}

void tt_waits_free(tt_waits *waits)
{
    for (tt_wait_kind kind = 0; kind < TT_WAIT_KINDS; kind++) {
        tt_vector_free(&waits->scatters[kind].points, waits->alloc);
        tt_vector_free(&waits->worst[kind], waits->alloc);
    }
    tt_vector_free(&waits->blame, waits->alloc);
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

static bool pin_worst(tt_waits *waits, tt_wait_kind kind)
{
    tt_vector *worst = &waits->worst[kind];
    tt_vector_sort(worst, sizeof(tt_point), by_length);
    const tt_point *points = worst->items;
    size_t count = 0;
    while (count < tt_page_rows(worst->count, TT_PAGE_TASKS) && points[count].thread)
        count++;
    return tt_scatter_pin(&waits->scatters[kind], points, count);
}

static bool ask_for_blame(tt_waits *waits, const tt_vector *list)
{
    tt_point *points = list->items;
    for (size_t i = 0; i < list->count; i++) {
        tt_point *point = &points[i];
        if (!point->pinned && i >= CROWD && points[i - CROWD].time.end_ns > point->time.start_ns)
            continue;
        tt_blame *blame = tt_vector_push(&waits->blame, waits->alloc, sizeof *blame);
        if (!blame)
            return false;
        *blame = (tt_blame){point->thread, point->time};
        point->blame = (uint32_t)waits->blame.count;
    }
    return true;
}

bool tt_waits_finish(tt_waits *waits)
{
    for (tt_wait_kind kind = 0; kind < TT_WAIT_KINDS; kind++)
        if (!pin_worst(waits, kind) || !ask_for_blame(waits, &waits->scatters[kind].points))
            return false;
    return true;
}

void tt_waits_thin(tt_waits *waits, size_t part)
{
    for (tt_wait_kind kind = 0; kind < TT_WAIT_KINDS; kind++)
        tt_scatter_thin(&waits->scatters[kind], most_points[kind] / part);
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

void tt_page_add_waits(tt_json *json, const tt_waits *waits, tt_map *names)
{
    static const char *const keys[TT_WAIT_KINDS] = {"wakeups", "preemptions"};
    for (tt_wait_kind kind = 0; kind < TT_WAIT_KINDS; kind++) {
        const tt_scatter *scatter = &waits->scatters[kind];
        int64_t last_ns = scatter->span.start_ns;
        tt_json_open(json, keys[kind], '[');
        for (size_t i = 0; i < scatter->points.count; i++) {
            const tt_point *point = (const tt_point *)scatter->points.items + i;
            tt_json_open(json, NULL, '[');
            tt_json_int(json, NULL, point->time.end_ns - last_ns);
            tt_json_int(json, NULL, tt_interval_length(point->time));
            tt_page_name(json, NULL, names, point->thread->name);
            tt_json_int(json, NULL, point->thread->tid);
            tt_page_known(json, NULL, point->prio);
            tt_page_known(json, NULL, point->cpu);
            tt_json_int(json, NULL, point->unfinished);
            if (point->blame)
                add_blame(json, (const tt_blame *)waits->blame.items + point->blame - 1, names);
            tt_json_close(json, ']');
            last_ns = point->time.end_ns;
        }
        tt_json_close(json, ']');
    }
}
