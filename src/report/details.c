#include "report/details.h"

enum {
    MAX_DETAILS = 20000, /* slices, and as many states */
    MAX_BYTES = 1000000,
    MARGIN_PARTS = 8, /* a look also shows this part of its length on either side */
};

typedef struct {
    tt_look *look;
    tt_detail sleep; /* held back until the next state tells who ended it */
    bool is_asleep;
} follower;

static int64_t margin_of(const tt_look *look)
{
    return tt_interval_length(look->time) / MARGIN_PARTS;
}

static int64_t shown_from(const tt_look *look)
{
    return look->time.start_ns - margin_of(look);
}

static int by_start(const void *left, const void *right)
{
    return tt_compare_ints(shown_from(*(const tt_look *const *)left),
                           shown_from(*(const tt_look *const *)right));
}

static void link_look(tt_details *details, tt_look *look)
{
    if ((uint64_t)look->track_id < details->by_track.count) {
        tt_look **first = (tt_look **)details->by_track.items + look->track_id;
        look->next_of_track = *first;
        *first = look;
    }
    if (look->thread) {
        follower *own = (follower *)details->by_thread.items + look->thread->number;
        look->next_of_thread = own->look;
        own->look = look;
    }
}

bool tt_details_start(tt_details *details, const tt_model *model, size_t track_count)
{
    const tt_allocator *alloc = details->alloc;
    details->model = model;
    tt_vector sorted = {0};
    bool ok = tt_vector_extend(&details->by_track, alloc, sizeof(tt_look *), track_count) &&
              tt_vector_extend(&details->by_thread, alloc, sizeof(follower), model->thread_count);
    for (size_t i = 0; ok && i < details->looks.count; i++)
        ok = tt_vector_push_pointer(&sorted, alloc, (tt_look *)details->looks.items + i);
    tt_vector_sort(&sorted, sizeof(tt_look *), by_start);
    for (size_t i = sorted.count; ok && i > 0; i--)
        link_look(details, ((tt_look **)sorted.items)[i - 1]);
    tt_vector_free(&sorted, alloc);
    return ok;
}

static bool is_over(const tt_look *look, tt_interval time)
{
    return look->time.end_ns < time.start_ns - margin_of(look);
}

/* Raises *width, which starts below 0, to the share of the look's length that the time takes. */
static void measure(const tt_look *look, tt_interval time, double *width)
{
    if (is_over(look, time))
        return;
    const double own =
        (double)tt_interval_length(time) / ((double)tt_interval_length(look->time) + 1);
    *width = own > *width ? own : *width;
}

static int by_place(const void *left, const void *right)
{
    const tt_detail *a = left;
    const tt_detail *b = right;
    if (a->owner != b->owner)
        return tt_compare_ints(a->owner, b->owner);
    return a->time.start_ns != b->time.start_ns
               ? tt_compare_ints(a->time.start_ns, b->time.start_ns)
               : tt_compare_ints(a->level, b->level);
}

static int widest_first(const void *left, const void *right)
{
    const double a = ((const tt_detail *)left)->width;
    const double b = ((const tt_detail *)right)->width;
    return a < b ? 1 : a > b ? -1 : by_place(left, right);
}

static void thin(tt_detail_list *list, size_t limit)
{
    if (list->items.count <= limit)
        return;
    tt_vector_sort(&list->items, sizeof(tt_detail), widest_first);
    list->items.count = limit;
    list->least_width = ((const tt_detail *)list->items.items)[limit].width + 1e-12;
}

static bool keep(const tt_details *details, tt_detail_list *list, const tt_detail *detail)
{
    if (detail->width < list->least_width)
        return true;
    tt_detail *added = tt_vector_push(&list->items, details->alloc, sizeof *added);
    if (!added)
        return false;
    *added = *detail;
    if (list->items.count > 2 * (size_t)MAX_DETAILS)
        thin(list, MAX_DETAILS);
    return true;
}

bool tt_details_add_slice(tt_details *details, const tt_detail *slice)
{
    if ((uint64_t)slice->owner >= details->by_track.count)
        return true;
    tt_look **first = (tt_look **)details->by_track.items + slice->owner;
    while (*first && is_over(*first, slice->time))
        *first = (*first)->next_of_track;
    tt_detail measured = *slice;
    measured.width = -1;
    for (const tt_look *look = *first; look && shown_from(look) <= slice->time.end_ns;
         look = look->next_of_track)
        measure(look, slice->time, &measured.width);
    return keep(details, &details->slices, &measured);
}

static bool end_sleep(tt_details *details, follower *own, int64_t waker_tid)
{
    if (!own->is_asleep)
        return true;
    own->is_asleep = false;
    const tt_thread *waker = waker_tid == TT_UNKNOWN ? NULL
                                                     : tt_model_thread(details->model, waker_tid,
                                                                       own->sleep.time.end_ns);
    own->sleep.other_tid = waker_tid;
    own->sleep.other_name = waker ? waker->name : tt_str_of("");
    return keep(details, &details->states, &own->sleep);
}

bool tt_details_add_state(tt_details *details, const tt_state *state)
{
    if (!details->looks.count || state->thread->tid == TT_IDLE_TID)
        return true;
    follower *own = (follower *)details->by_thread.items + state->thread->number;
    const bool is_woken = state->kind == TT_RUNNABLE && own->is_asleep &&
                          own->sleep.time.end_ns == state->time.start_ns;
    if (!end_sleep(details, own, is_woken ? state->waker_tid : TT_UNKNOWN))
        return false;
    while (own->look && is_over(own->look, state->time))
        own->look = own->look->next_of_thread;
    if (!own->look || shown_from(own->look) > state->time.end_ns)
        return true;

    tt_detail spell = {state->time,
                       state->thread->number,
                       state->kind,
                       tt_value_str(state->blocked_function),
                       .width = -1,
                       .cpu = state->cpu,
                       .other_tid = TT_UNKNOWN,
                       .io_wait = state->kind == TT_BLOCKED && state->io_wait == 1};
    for (tt_look *look = own->look; look && shown_from(look) <= state->time.end_ns;
         look = look->next_of_thread) {
        measure(look, state->time, &spell.width);
        look->state_ns[state->kind] += tt_interval_overlap(look->time, state->time);
    }
    if (state->kind == TT_SLEEPING || state->kind == TT_BLOCKED) {
        own->sleep = spell;
        own->is_asleep = true;
        return true;
    }
    if (state->kind != TT_RUNNING && state->contention_ns > 0 && state->blocker) {
        spell.other_tid = state->blocker->tid;
        spell.other_name = state->blocker->name;
    }
    return keep(details, &details->states, &spell);
}

bool tt_details_finish(tt_details *details)
{
    for (size_t i = 0; i < details->by_thread.count; i++)
        if (!end_sleep(details, (follower *)details->by_thread.items + i, TT_UNKNOWN))
            return false;
    if (!tt_vector_extend(&details->blame, details->alloc, sizeof(tt_blame), details->looks.count))
        return false;
    tt_blame *blame = details->blame.items;
    size_t count = 0;
    for (size_t i = 0; i < details->looks.count; i++) {
        tt_look *look = (tt_look *)details->looks.items + i;
        if (look->state_ns[TT_RUNNABLE] || look->state_ns[TT_PREEMPTED]) {
            blame[count] = (tt_blame){look->thread, look->time};
            look->blame = &blame[count++];
        }
    }
    details->blame.count = count;
    return true;
}

void tt_details_free(tt_details *details)
{
    tt_vector_free(&details->looks, details->alloc);
    tt_vector_free(&details->blame, details->alloc);
    tt_vector_free(&details->by_track, details->alloc);
    tt_vector_free(&details->by_thread, details->alloc);
    tt_vector_free(&details->slices.items, details->alloc);
    tt_vector_free(&details->states.items, details->alloc);
}

void tt_page_add_look(tt_json *json, const tt_look *look)
{
    tt_json_open(json, NULL, '{');
    tt_page_text(json, "name", look->name, TT_PAGE_NAME);
    tt_page_known(json, "tid", look->tid);
    tt_page_known(json, "track", look->track_id);
    tt_page_known(json, "thread", look->thread ? look->thread->number : TT_UNKNOWN);
    tt_json_int(json, "margin", margin_of(look));
    tt_json_open(json, "states", '[');
    for (tt_state_kind kind = 0; kind <= TT_SLEEPING; kind++)
        tt_json_int(json, NULL, look->state_ns[kind]);
    tt_json_close(json, ']');
    tt_json_open(json, "behind", '[');
    const size_t occupants = look->blame ? look->blame->occupant_count : 0;
    for (size_t i = 0; i < tt_page_rows(occupants, TT_PAGE_OCCUPANTS); i++) {
        const tt_occupant *occupant = &look->blame->occupants[i];
        tt_json_open(json, NULL, '{');
        tt_page_text(json, "name", tt_value_str(occupant->name), TT_PAGE_NAME);
        tt_json_int(json, "tid", occupant->tid);
        tt_json_int(json, "time", occupant->time_ns);
        tt_json_close(json, '}');
    }
    tt_json_close(json, ']');
    tt_json_close(json, '}');
}

static void add_list(tt_json *json, tt_detail_list *list, bool of_states, tt_map *names,
                     int64_t origin_ns)
{
    tt_vector_sort(&list->items, sizeof(tt_detail), by_place);
    tt_json_open(json, of_states ? "states" : "slices", '[');
    int64_t last_ns = origin_ns;
    for (size_t i = 0; i < list->items.count; i++) {
        const tt_detail *detail = (const tt_detail *)list->items.items + i;
        tt_json_open(json, NULL, '[');
        tt_json_int(json, NULL, detail->owner);
        tt_json_int(json, NULL, detail->time.start_ns - last_ns);
        tt_json_int(json, NULL, tt_interval_length(detail->time));
        tt_json_int(json, NULL, detail->level);
        tt_page_name(json, NULL, names, detail->name);
        if (of_states) {
            tt_page_known(json, NULL, detail->cpu);
            tt_json_int(json, NULL, detail->io_wait);
        }
        if (of_states && detail->other_tid != TT_UNKNOWN) {
            tt_json_int(json, NULL, detail->other_tid);
            tt_page_name(json, NULL, names, detail->other_name);
        }
        tt_json_close(json, ']');
        last_ns = detail->time.start_ns;
    }
    tt_json_close(json, ']');
}

void tt_page_add_details(tt_json *json, tt_details *details, int64_t origin_ns)
{
    const tt_page_mark start = tt_page_here(json);
    size_t limit = MAX_DETAILS;
    do {
        thin(&details->slices, limit);
        thin(&details->states, limit);
        limit -= limit / 4;
        tt_map names = {.alloc = details->alloc};
        tt_json_open(json, "details", '{');
        tt_json_bool(json, "thinned",
                     details->slices.least_width > 0 || details->states.least_width > 0);
        add_list(json, &details->slices, false, &names, origin_ns);
        add_list(json, &details->states, true, &names, origin_ns);
        tt_page_add_names(json, &names);
        tt_json_close(json, '}');
    } while (tt_page_undo_if_over(json, start, MAX_BYTES));
}
