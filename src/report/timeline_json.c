/* The timeline as flat lists of integers, which page/data.js unpacks. */
#include "report/page.h"
#include "report/timeline.h"

#include <math.h>

enum {
    BUSIEST_TASKS = 7,
    WHOLE_SHARE = 1000,
};

/* The page lists only the names that it uses, under numbers of its own. */
typedef struct {
    tt_json *json;
    const tt_timeline *timeline;
    const tt_map *names;
    uint32_t *page_numbers; /* from 1, by the model's number; 0 if unused */
    uint32_t *used;         /* the model's numbers, by the page's */
    uint32_t used_count;
} writer;

static int64_t page_number(writer *self, size_t name)
{
    if (!self->page_numbers[name]) {
        self->used[self->used_count++] = (uint32_t)name;
        self->page_numbers[name] = self->used_count;
    }
    return self->page_numbers[name] - 1;
}

static void add_values(writer *self, tt_lane_kind kind, const tt_piece *piece)
{
    const double mean = piece->known_ns ? piece->sum / (double)piece->known_ns : (double)piece->max;
    if (kind >= TT_LANE_FREQUENCY) {
        tt_json_int(self->json, NULL, piece->min == piece->max ? piece->min : llround(mean));
        tt_json_int(self->json, NULL, piece->min);
        tt_json_int(self->json, NULL, piece->max);
        return;
    }
    const bool is_name = kind == TT_LANE_RUN && piece->label != TT_NO_LABEL;
    tt_json_int(self->json, NULL, llround(mean * WHOLE_SHARE));
    tt_json_int(self->json, NULL, is_name ? page_number(self, (size_t)piece->label) : piece->label);
    tt_json_int(self->json, NULL, piece->tid);
}

static void add_lane(writer *self, tt_lane_kind kind, size_t lane)
{
    const tt_vector *pieces = &self->timeline->lanes.pieces[kind][lane];
    const bool is_zone = kind == TT_LANE_TEMPERATURE;
    tt_json_open(self->json, NULL, '{');
    if (is_zone)
        tt_page_text(self->json, "owner", tt_map_key(&self->timeline->zones, lane), TT_PAGE_NAME);
    else
        tt_json_int(self->json, "owner", (int64_t)lane);
    tt_json_open(self->json, "pieces", '[');
    int64_t last_ns = self->timeline->span.start_ns;
    for (size_t i = 0; i < pieces->count; i++) {
        const tt_piece *piece = (const tt_piece *)pieces->items + i;
        tt_json_int(self->json, NULL, piece->time.start_ns - last_ns);
        tt_json_int(self->json, NULL, tt_interval_length(piece->time));
        add_values(self, kind, piece);
        last_ns = piece->time.end_ns;
    }
    tt_json_close(self->json, ']');
    tt_json_close(self->json, '}');
}

static void add_lanes(writer *self)
{
    static const char *const keys[TT_LANE_KINDS] = {"run",       "idle",        "lost",
                                                    "frequency", "temperature", "eventRate"};
    for (tt_lane_kind kind = 0; kind < TT_LANE_KINDS; kind++) {
        tt_json_open(self->json, keys[kind], '[');
        for (size_t lane = 0; lane < TT_LANES_PER_KIND; lane++)
            if (self->timeline->lanes.pieces[kind][lane].count)
                add_lane(self, kind, lane);
        tt_json_close(self->json, ']');
    }
}

static void add_waits(writer *self)
{
    const tt_vector *waits = &self->timeline->scatter.waits;
    tt_json_open(self->json, "waits", '[');
    int64_t last_ns = self->timeline->span.start_ns;
    for (size_t i = 0; i < waits->count; i++) {
        const tt_wait *wait = (const tt_wait *)waits->items + i;
        tt_json_int(self->json, NULL, wait->time.end_ns - last_ns);
        tt_json_int(self->json, NULL, tt_interval_length(wait->time));
        tt_json_int(self->json, NULL, page_number(self, wait->thread->name_number));
        tt_json_int(self->json, NULL, wait->thread->tid);
        tt_json_int(self->json, NULL, wait->prio);
        tt_json_int(self->json, NULL, wait->cpu);
        last_ns = wait->time.end_ns;
    }
    tt_json_close(self->json, ']');
}

/* It comes before any other use of a name, so a task with a page number is listed already. */
static void add_busiest(writer *self)
{
    const int64_t *run_ns = self->timeline->run_ns.items;
    tt_json_open(self->json, "busiest", '[');
    for (size_t place = 0; place < BUSIEST_TASKS; place++) {
        size_t best = 0;
        int64_t best_ns = 0;
        for (size_t name = 0; name < self->timeline->run_ns.count; name++) {
            if (!self->page_numbers[name] && run_ns[name] > best_ns) {
                best = name;
                best_ns = run_ns[name];
            }
        }
        if (!best_ns)
            break;
        tt_json_open(self->json, NULL, '{');
        tt_json_int(self->json, "name", page_number(self, best));
        tt_json_int(self->json, "time", best_ns);
        tt_json_close(self->json, '}');
    }
    tt_json_close(self->json, ']');
}

static void add_members(writer *self)
{
    tt_json_int(self->json, "grain", self->timeline->lanes.grain_ns);
    tt_json_int(self->json, "lanesLeftOut", self->timeline->lanes_left_out);
    tt_json_int(self->json, "strays", (int64_t)self->timeline->strays);
    add_busiest(self);
    add_lanes(self);
    add_waits(self);
    tt_json_open(self->json, "names", '[');
    for (size_t i = 0; i < self->used_count; i++)
        tt_page_text(self->json, NULL, tt_map_key(self->names, self->used[i]), TT_PAGE_NAME);
    tt_json_close(self->json, ']');
}

static void add_as_it_is(tt_json *json, const tt_timeline *timeline)
{
    writer self = {json, timeline, &timeline->model->names};
    self.page_numbers = tt_alloc_zeroed(json->out->alloc, self.names->count, sizeof(uint32_t));
    self.used = tt_alloc_zeroed(json->out->alloc, self.names->count, sizeof(uint32_t));
    tt_json_open(json, "timeline", '{');
    if (self.page_numbers && self.used)
        add_members(&self);
    else
        json->out->failed = true;
    tt_json_close(json, '}');
    tt_free(json->out->alloc, self.page_numbers);
    tt_free(json->out->alloc, self.used);
}

void tt_page_add_timeline(tt_json *json, tt_timeline *timeline, size_t room)
{
    const size_t start = json->out->len;
    add_as_it_is(json, timeline);
    for (size_t part = 2; json->out->len - start > room && part < TT_MAX_PIECES; part *= 2) {
        tt_lanes_thin(&timeline->lanes, TT_MAX_PIECES / part);
        tt_scatter_thin(&timeline->scatter, TT_MAX_POINTS / part);
        json->out->len = start;
        add_as_it_is(json, timeline);
    }
}
