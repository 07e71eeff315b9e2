#include "report/picks.h"

#include "base/error.h"
#include "table/batch.h"

enum {
    MAX_OF_A_NAME = 5,
    SPARE = 4, /* a list is cut down when it has this many times its size */
};

static const size_t list_sizes[TT_PICK_LISTS] = {150, 30, 150};

typedef struct {
    tt_str name;
    int64_t pid;
    int64_t tid; /* TT_UNKNOWN unless it is a thread's own track */
} track;

typedef struct {
    size_t count;
    int64_t least_rank; /* 0 until it is full */
} family;

/* A slice or a frame. */
typedef struct {
    tt_interval time;
    tt_str name;  /* or a frame's layer */
    int64_t rank; /* a slice's length, or how late a frame was */
    int64_t track_id;
    int64_t depth;
    int64_t pid;
    int64_t expected_ns;
    int64_t token;
    tt_str jank;
    bool app_missed;
    size_t first_look; /* in details.looks */
    size_t look_count;
} pick;

static const track *track_at(const tt_picks *picks, int64_t id)
{
    static const track none = {{"", 0}, TT_UNKNOWN, TT_UNKNOWN};
    return (uint64_t)id < picks->tracks.count ? (const track *)picks->tracks.items + id : &none;
}

static int by_rank(const void *left, const void *right)
{
    const pick *a = left;
    const pick *b = right;
    if (a->app_missed != b->app_missed)
        return b->app_missed - a->app_missed;
    return a->rank != b->rank ? tt_compare_ints(b->rank, a->rank)
                              : tt_compare_ints(a->time.start_ns, b->time.start_ns);
}

/* A slice's name less its digits, so that "doFrame 7" and "doFrame 812" are of one family. */
static tt_str family_of(tt_str name, char room[TT_PAGE_NAME])
{
    size_t len = 0;
    for (size_t i = 0; i < name.len && len < TT_PAGE_NAME; i++)
        if (!tt_is_digit(name.ptr[i]))
            room[len++] = name.ptr[i];
    return (tt_str){room, len};
}

/* NULL when out of memory. */
static family *add_family(tt_shortlist *list, tt_str name)
{
    char room[TT_PAGE_NAME];
    const size_t number = tt_map_add(&list->family_names, family_of(name, room));
    if (number == TT_MAP_NONE ||
        !tt_vector_extend(&list->families, list->family_names.alloc, sizeof(family), number + 1))
        return NULL;
    return (family *)list->families.items + number;
}

/* False if the list, as it was last cut down, has enough that are at least as long. */
static bool may_get_in(const tt_shortlist *list, tt_str name, int64_t rank)
{
    if (rank <= list->least_rank)
        return false;
    char room[TT_PAGE_NAME];
    const size_t number = tt_map_find(&list->family_names, family_of(name, room));
    return number == TT_MAP_NONE ||
           rank > ((const family *)list->families.items)[number].least_rank;
}

static bool cut_down(tt_picks *picks, tt_pick_list which)
{
    tt_shortlist *list = &picks->lists[which];
    tt_vector_sort(&list->picks, sizeof(pick), by_rank);
    tt_map_free(&list->family_names);
    list->family_names = (tt_map){.alloc = picks->trace->alloc};
    list->families.count = 0;
    pick *all = list->picks.items;
    size_t kept = 0;
    for (size_t i = 0; i < list->picks.count && kept < list_sizes[which]; i++) {
        family *own = add_family(list, all[i].name);
        if (!own)
            return false;
        if (++own->count == MAX_OF_A_NAME)
            own->least_rank = all[i].rank;
        if (own->count <= MAX_OF_A_NAME || which == TT_LATE_FRAMES)
            all[kept++] = all[i];
    }
    list->picks.count = kept;
    if (kept == list_sizes[which])
        list->least_rank = all[kept - 1].rank;
    return true;
}

static bool offer(tt_picks *picks, tt_pick_list which, const pick *candidate)
{
    pick *added = tt_vector_push(&picks->lists[which].picks, picks->trace->alloc, sizeof *added);
    if (!added)
        return false;
    *added = *candidate;
    return picks->lists[which].picks.count <= SPARE * list_sizes[which] || cut_down(picks, which);
}

/* Each reader takes one row, and is false when out of memory. */
typedef bool row_reader(tt_picks *picks, const tt_array *columns, size_t row);

enum {
    TRACK_NAME,
    TRACK_KIND,
    TRACK_PID,
    TRACK_TID,
    TRACK_ID,
    TRACK_COLUMNS
};
static const tt_binding track_columns[TRACK_COLUMNS] = {
    {"name", TT_AS_VALUE}, {"kind", TT_AS_VALUE}, {"pid"}, {"tid"}, {"id"}};

static bool read_track(tt_picks *picks, const tt_array *columns, size_t row)
{
    const size_t id = (size_t)columns[TRACK_ID].ints[row];
    if (!tt_vector_extend(&picks->tracks, picks->trace->alloc, sizeof(track), id + 1))
        return false;
    const bool is_thread = tt_str_is(tt_value_str(columns[TRACK_KIND].values[row]), "thread");
    ((track *)picks->tracks.items)[id] =
        (track){tt_value_str(columns[TRACK_NAME].values[row]), columns[TRACK_PID].ints[row],
                is_thread ? columns[TRACK_TID].ints[row] : TT_UNKNOWN};
    return true;
}

/* Slices and frames begin alike. */
enum {
    START,
    DUR,
    NAME,
    TRACK,
    DEPTH,
    SLICE_COLUMNS
};
enum {
    PID = NAME + 1,
    EXPECTED,
    TOKEN,
    JANK,
    APP_MISSED,
    FRAME_COLUMNS
};
static const tt_binding slice_columns[SLICE_COLUMNS] = {
    {"start_ns"}, {"dur_ns"}, {"name", TT_AS_VALUE}, {"track_id"}, {"depth"}};
static const tt_binding frame_columns[FRAME_COLUMNS] = {
    {"start_ns"},        {"dur_ns"}, {"layer", TT_AS_VALUE}, {"pid"},
    {"expected_dur_ns"}, {"token"},  {"jank", TT_AS_VALUE},  {"app_missed"}};

/* False if it never ends. */
static bool read_time(const tt_array *columns, size_t row, tt_interval *time)
{
    const int64_t dur_ns = columns[DUR].ints[row];
    time->start_ns = time->end_ns = columns[START].ints[row];
    return dur_ns >= 0 && !__builtin_add_overflow(time->start_ns, dur_ns, &time->end_ns);
}

static bool rank_slice(tt_picks *picks, const tt_array *columns, size_t row)
{
    const track *own = track_at(picks, columns[TRACK].ints[row]);
    const tt_pick_list which = own->tid == TT_UNKNOWN ? TT_OTHER_SLICES : TT_THREAD_SLICES;
    const tt_str name = tt_value_str(columns[NAME].values[row]);
    tt_interval time;
    if (!read_time(columns, row, &time) ||
        !may_get_in(&picks->lists[which], name, tt_interval_length(time)) ||
        !tt_model_is_chosen(picks->model, own->pid, own->tid, time.start_ns))
        return true;
    return offer(picks, which,
                 &(pick){time, name, tt_interval_length(time), columns[TRACK].ints[row],
                         columns[DEPTH].ints[row], own->pid});
}

static bool keep_slice(tt_picks *picks, const tt_array *columns, size_t row)
{
    tt_detail slice = {.owner = columns[TRACK].ints[row],
                       .level = columns[DEPTH].ints[row],
                       .name = tt_value_str(columns[NAME].values[row])};
    return !read_time(columns, row, &slice.time) || tt_details_add_slice(&picks->details, &slice);
}

static bool rank_frame(tt_picks *picks, const tt_array *columns, size_t row)
{
    pick frame = {
        .name = tt_value_str(columns[NAME].values[row]),
        .pid = columns[PID].ints[row],
        .expected_ns = columns[EXPECTED].ints[row],
        .token = columns[TOKEN].ints[row],
        .jank = tt_value_str(columns[JANK].values[row]),
        .app_missed = columns[APP_MISSED].ints[row] == 1,
    };
    if (!read_time(columns, row, &frame.time))
        frame.time.end_ns = frame.time.start_ns;
    if (!tt_model_is_chosen(picks->model, frame.pid, TT_UNKNOWN, frame.time.start_ns))
        return true;
    picks->frame_count++;
    if (!frame.jank.len || tt_str_is(frame.jank, "none"))
        return true;
    picks->late_count++;
    picks->missed_count += frame.app_missed;
    frame.rank = tt_interval_length(frame.time) - (frame.expected_ns > 0 ? frame.expected_ns : 0);
    return offer(picks, TT_LATE_FRAMES, &frame);
}

static tt_status read_rows(tt_picks *picks, const char *name, const tt_binding *bindings,
                           size_t count, row_reader *read, tt_error *err)
{
    const tt_table *table = NULL;
    tt_status status = tt_page_table(picks->trace, name, &table, err);
    if (!table)
        return status;
    tt_batch_reader *reader = NULL;
    status = tt_batch_reader_new(table, bindings, count, &reader, err);
    for (const tt_batch *batch; status == TT_OK && (batch = tt_batch_next(reader));)
        for (size_t row = 0; status == TT_OK && row < batch->rows; row++)
            status = read(picks, batch->columns, row) ? TT_OK : tt_fail_memory(err);
    tt_batch_reader_free(reader);
    return status;
}

static bool add_look(tt_picks *picks, pick *owner, int64_t track_id, int64_t tid)
{
    const tt_thread *thread =
        tid == TT_UNKNOWN ? NULL : tt_model_thread(picks->model, tid, owner->time.start_ns);
    if (track_id == TT_UNKNOWN && !thread)
        return true;
    tt_look *look = tt_vector_push(&picks->details.looks, picks->trace->alloc, sizeof *look);
    if (!look)
        return false;
    const tt_str name = thread && thread->name.len ? thread->name : track_at(picks, track_id)->name;
    *look = (tt_look){owner->time, track_id, thread, tid, name};
    owner->look_count++;
    return true;
}

static int64_t track_of(const tt_picks *picks, int64_t tid)
{
    for (int64_t id = 0; tid != TT_UNKNOWN && id < (int64_t)picks->tracks.count; id++)
        if (track_at(picks, id)->tid == tid)
            return id;
    return TT_UNKNOWN;
}

/* Threads that a RenderThread starts inherit its name, so take the lowest tid. */
static int64_t render_tid(const tt_picks *picks, const pick *frame)
{
    for (size_t i = 0; i < picks->model->thread_count; i++) {
        const tt_thread *thread = picks->model->threads[i];
        if (thread->process && thread->process->pid == frame->pid && thread->tid != frame->pid &&
            thread->last_ns >= frame->time.start_ns && tt_str_is(thread->name, "RenderThread"))
            return thread->tid;
    }
    return TT_UNKNOWN;
}

/* An app draws a frame on its main thread, whose tid is the pid, and then on its RenderThread. */
static bool look_at_frame(tt_picks *picks, pick *frame)
{
    const int64_t render = render_tid(picks, frame);
    return add_look(picks, frame, track_of(picks, frame->pid), frame->pid) &&
           add_look(picks, frame, track_of(picks, render), render);
}

static bool add_looks(tt_picks *picks, tt_pick_list which)
{
    bool ok = cut_down(picks, which);
    for (size_t i = 0; ok && i < picks->lists[which].picks.count; i++) {
        pick *one = (pick *)picks->lists[which].picks.items + i;
        one->first_look = picks->details.looks.count;
        ok = which == TT_LATE_FRAMES
                 ? look_at_frame(picks, one)
                 : add_look(picks, one, one->track_id, track_at(picks, one->track_id)->tid);
    }
    return ok;
}

tt_status tt_picks_find(tt_picks *picks, tt_error *err)
{
    const tt_table *slices = NULL;
    tt_status status = tt_trace_model(picks->trace, &picks->model, err);
    if (status == TT_OK)
        status = tt_page_table(picks->trace, "slice", &slices, err);
    picks->slice_count = slices ? slices->row_count : 0;
    if (status == TT_OK && picks->slice_count)
        status = read_rows(picks, "track", track_columns, TRACK_COLUMNS, read_track, err);
    if (status == TT_OK)
        status = read_rows(picks, "slice", slice_columns, SLICE_COLUMNS, rank_slice, err);
    if (status == TT_OK)
        status = read_rows(picks, "frame", frame_columns, FRAME_COLUMNS, rank_frame, err);
    for (tt_pick_list which = 0; status == TT_OK && which < TT_PICK_LISTS; which++)
        status = add_looks(picks, which) ? TT_OK : tt_fail_memory(err);
    if (status != TT_OK || !picks->details.looks.count)
        return status;

    if (!tt_details_start(&picks->details, picks->model, picks->tracks.count))
        return tt_fail_memory(err);
    return read_rows(picks, "slice", slice_columns, SLICE_COLUMNS, keep_slice, err);
}

void tt_picks_free(tt_picks *picks)
{
    tt_vector_free(&picks->tracks, picks->trace->alloc);
    for (tt_pick_list which = 0; which < TT_PICK_LISTS; which++) {
        tt_vector_free(&picks->lists[which].picks, picks->trace->alloc);
        tt_vector_free(&picks->lists[which].families, picks->trace->alloc);
        tt_map_free(&picks->lists[which].family_names);
    }
    tt_details_free(&picks->details);
}

static void add_pick(tt_json *json, const tt_picks *picks, const pick *one, int64_t origin_ns)
{
    tt_json_open(json, NULL, '{');
    tt_page_text(json, "name", one->name, TT_PAGE_NAME);
    tt_json_int(json, "start", one->time.start_ns - origin_ns);
    tt_json_int(json, "length", tt_interval_length(one->time));
    tt_json_int(json, "depth", one->depth);
    const tt_process *process = tt_model_process(picks->model, one->pid, one->time.start_ns);
    if (process && process->name.len)
        tt_page_text(json, "process", process->name, TT_PAGE_NAME);
    if (one->jank.len) {
        tt_page_text(json, "jank", one->jank, TT_PAGE_SENTENCE);
        tt_json_bool(json, "appMissed", one->app_missed);
        tt_page_known(json, "expected", one->expected_ns);
        tt_page_known(json, "token", one->token);
    }
    tt_json_open(json, "looks", '[');
    for (size_t i = 0; i < one->look_count; i++)
        tt_page_add_look(json, (const tt_look *)picks->details.looks.items + one->first_look + i);
    tt_json_close(json, ']');
    tt_json_close(json, '}');
}

void tt_page_add_picks(tt_json *json, tt_picks *picks, int64_t origin_ns)
{
    static const char *const keys[TT_PICK_LISTS] = {"slices", "otherSlices", "frames"};
    tt_json_open(json, "picks", '{');
    tt_json_uint(json, "sliceCount", picks->slice_count);
    tt_json_uint(json, "frameCount", picks->frame_count);
    tt_json_uint(json, "missedCount", picks->missed_count);
    tt_json_uint(json, "lateCount", picks->late_count);
    for (tt_pick_list which = 0; which < TT_PICK_LISTS; which++) {
        tt_json_open(json, keys[which], '[');
        for (size_t i = 0; i < picks->lists[which].picks.count; i++)
            add_pick(json, picks, (const pick *)picks->lists[which].picks.items + i, origin_ns);
        tt_json_close(json, ']');
    }
    tt_json_close(json, '}');
    tt_page_add_details(json, &picks->details, origin_ns);
}
