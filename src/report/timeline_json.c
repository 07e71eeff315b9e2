/* The timeline as flat lists of integers, which page/data.js unpacks. */
#include "report/timeline.h"

#include <math.h>

enum {
    BUSIEST_TASKS = 7,
    WHOLE_SHARE = 1000,
};

typedef struct {
    tt_json *json;
    const tt_timeline *timeline;
    tt_map names;
    uint32_t *page_numbers; /* by the model's number for a name: its number in names plus 1, or 0 */
} writer;

static int64_t page_number(writer *self, size_t name)
{
    if (!self->page_numbers[name]) {
        const size_t number =
            tt_map_add(&self->names, tt_map_key(&self->timeline->model->names, name));
        self->json->out->failed |= number == TT_MAP_NONE;
        self->page_numbers[name] = (uint32_t)number + 1;
    }
    return (int64_t)self->page_numbers[name] - 1;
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
    static const char *const keys[TT_LANE_KINDS] = {
        "run",       "idle", "clusterIdle", "overutilized", "lost",
        "frequency", "util", "capacity",    "temperature",  "eventRate"};
    for (tt_lane_kind kind = 0; kind < TT_LANE_KINDS; kind++) {
        tt_json_open(self->json, keys[kind], '[');
        for (size_t lane = 0; lane < TT_LANES_PER_KIND; lane++)
            if (self->timeline->lanes.pieces[kind][lane].count)
                add_lane(self, kind, lane);
        tt_json_close(self->json, ']');
    }
}

static void add_clusters(tt_json *json, const tt_model *model)
{
    tt_json_open(json, "clusters", '[');
    for (size_t i = 0; i < tt_page_rows(model->cluster_count, TT_LANES_PER_KIND); i++) {
        const tt_cluster *cluster = &model->clusters[i];
        tt_json_open(json, NULL, '[');
        for (size_t j = 0; j < cluster->cpu_count && cluster->cpus[j] < TT_LANES_PER_KIND; j++)
            tt_json_int(json, NULL, cluster->cpus[j]);
        tt_json_close(json, ']');
    }
    tt_json_close(json, ']');
}

/* Names get their page numbers here first, so one that has a number is in this list already. */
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
    add_clusters(self->json, self->timeline->model);
    tt_page_add_names(self->json, &self->names);
}

static void add_as_it_is(tt_json *json, const tt_timeline *timeline)
{
    const tt_allocator *alloc = json->out->alloc;
    writer self = {json,
                   timeline,
                   {.alloc = alloc},
                   tt_alloc_zeroed(alloc, timeline->model->names.count, sizeof(uint32_t))};
    tt_json_open(json, "timeline", '{');
    if (self.page_numbers)
        add_members(&self);
    else
        json->out->failed = true;
    tt_json_close(json, '}');
    tt_free(alloc, self.page_numbers);
}

void tt_page_add_timeline(tt_json *json, tt_timeline *timeline, size_t room)
{
    const tt_page_mark start = tt_page_here(json);
    add_as_it_is(json, timeline);
    for (size_t part = 2; part < TT_MAX_PIECES && tt_page_undo_if_over(json, start, room);
         part *= 2) {
        tt_lanes_thin(&timeline->lanes, TT_MAX_PIECES / part);
        add_as_it_is(json, timeline);
    }
}
