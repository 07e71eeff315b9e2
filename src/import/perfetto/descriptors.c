#include "import/perfetto/perfetto.h"

#include "tracks/task_facts.h"

enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    TRACK_STATIC_NAME = 10,
    TRACK_ATRACE_NAME = 13,

    OWNER_PID = 1,
    PROCESS_CMDLINE = 2,
    PROCESS_NAME = 6,
    THREAD_TID = 2,
    THREAD_NAME = 5,
    THREAD_BASE_US = 6,
    THREAD_BASE_THREAD_US = 7,

    COUNTER_TYPE = 1,
    COUNTER_MULTIPLIER = 4,
    COUNTER_IS_INCREMENTAL = 5,
    COUNTS_THREAD_TIME = 1,
    COUNTS_INSTRUCTIONS = 2,

    TREE_PROCESSES = 1,
    TREE_THREADS = 2,
    TREE_ID = 1,
    TREE_PROCESS_PARENT = 2,
    TREE_PROCESS_CMDLINE = 3,
    TREE_PROCESS_UID = 5,
    TREE_THREAD_NAME = 2,
    TREE_THREAD_TGID = 3,
};

typedef struct {
    tt_track_nature nature;
    const tt_value *name;
} description;

static int64_t descriptor_time(const tt_perfetto *p)
{
    return p->ts_ns == TT_UNKNOWN ? p->latest_packet_ns : p->ts_ns;
}

/* The first value of a field, unless that is empty. */
static const tt_value *first_text(tt_perfetto *p, const tt_message *message, unsigned field)
{
    tt_repeated each = tt_message_each(message, field);
    tt_wire_value value = {0};
    if (!tt_next_value(&each, &value) || !tt_wire_bytes(value).len)
        return NULL;
    return tt_tracks_text(p->tracks, tt_wire_bytes(value));
}

static void add_fact(tt_perfetto *p, tt_task_fact fact, const tt_value *name)
{
    if (p->damaged)
        return;
    fact.ts_ns = descriptor_time(p);
    fact.name = tt_value_str(tt_cell_or_null(name));
    p->tracks->failed |= tt_add_task_fact(p->trace, &fact, NULL) != TT_OK;
}

static void learn_thread(tt_perfetto *p, int64_t tid, int64_t pid, const tt_value *name)
{
    tt_task *task = tt_tracks_task(p->tracks, tid);
    if (task && name)
        task->name = name;
    if (task && pid > 0)
        task->tgid = pid;
    add_fact(p, (tt_task_fact){0, tid, pid > 0 ? pid : TT_UNKNOWN, TT_UNKNOWN, TT_UNKNOWN}, name);
}

static void learn_process(tt_perfetto *p, int64_t pid, int64_t parent_pid, int64_t uid,
                          const tt_value *name)
{
    tt_task *leader = tt_tracks_task(p->tracks, pid);
    if (leader && pid > 0)
        leader->tgid = pid;
    add_fact(p, (tt_task_fact){0, pid, pid, parent_pid, uid, .is_process = true}, name);
}

static description describe_process(tt_perfetto *p, const tt_message *process)
{
    const tt_value *name = first_text(p, process, PROCESS_NAME);
    const description d = {
        {TT_TRACK_PROCESS, tt_message_int32(process, OWNER_PID), TT_UNKNOWN},
        name ? name : first_text(p, process, PROCESS_CMDLINE),
    };
    learn_process(p, d.nature.pid, TT_UNKNOWN, TT_UNKNOWN, d.name);
    return d;
}

static description describe_thread(tt_perfetto *p, const tt_message *thread)
{
    const description d = {
        {TT_TRACK_THREAD, tt_message_int32(thread, OWNER_PID), tt_message_int(thread, THREAD_TID)},
        first_text(p, thread, THREAD_NAME),
    };
    learn_thread(p, d.nature.tid, d.nature.pid, d.name);
    return d;
}

/* Legacy events that name no track belong to this thread, and their deltas count from here. */
static void bind_sequence(tt_sequence *sequence, const tt_track_nature *ids,
                          const tt_message *thread)
{
    sequence->pid = ids->pid;
    sequence->tid = ids->tid;
    if (sequence->valid) {
        const int64_t base_ns = tt_field_micros(thread, THREAD_BASE_US);
        const int64_t thread_ns = tt_field_micros(thread, THREAD_BASE_THREAD_US);
        sequence->base_ns = base_ns == TT_UNKNOWN ? 0 : base_ns;
        sequence->base_thread_ns = thread_ns == TT_UNKNOWN ? 0 : thread_ns;
    }
}

static description describe_counter(const tt_message *counter)
{
    static const char time[] = "thread_time";
    static const char instructions[] = "thread_instruction_count";
    static const tt_value names[] = {
        [COUNTS_THREAD_TIME] = {.text = time, .len = sizeof time - 1, .kind = TT_TEXT},
        [COUNTS_INSTRUCTIONS] = {.text = instructions,
                                 .len = sizeof instructions - 1,
                                 .kind = TT_TEXT},
    };
    const uint64_t type = tt_message_uint(counter, COUNTER_TYPE);
    const int64_t multiplier = tt_message_int(counter, COUNTER_MULTIPLIER);
    return (description){
        {TT_TRACK_COUNTER, TT_UNKNOWN, TT_UNKNOWN, multiplier > 0 ? multiplier : 1,
         tt_message_uint(counter, COUNTER_IS_INCREMENTAL) != 0},
        type == COUNTS_THREAD_TIME || type == COUNTS_INSTRUCTIONS ? &names[type] : NULL,
    };
}

static description describe(tt_perfetto *p, const tt_message *descriptor)
{
    description d = {.nature = {TT_TRACK_CUSTOM, TT_UNKNOWN, TT_UNKNOWN}};
    tt_message inner;
    if (tt_message_has(descriptor, TRACK_THREAD)) {
        tt_message_open(descriptor, TRACK_THREAD, &inner);
        d = describe_thread(p, &inner);
        if (p->sequence->valid)
            bind_sequence(p->sequence, &d.nature, &inner);
    } else if (tt_message_has(descriptor, TRACK_PROCESS)) {
        tt_message_open(descriptor, TRACK_PROCESS, &inner);
        d = describe_process(p, &inner);
    } else if (tt_message_has(descriptor, TRACK_COUNTER)) {
        tt_message_open(descriptor, TRACK_COUNTER, &inner);
        d = describe_counter(&inner);
    }
    if (d.name && d.nature.kind != TT_TRACK_COUNTER)
        return d;

    static const unsigned name_fields[] = {TRACK_ATRACE_NAME, TRACK_STATIC_NAME, TRACK_NAME};
    for (size_t i = 0; i < sizeof name_fields / sizeof *name_fields; i++) {
        const tt_value *name = first_text(p, descriptor, name_fields[i]);
        d.name = name ? name : d.name;
    }
    return d;
}

tt_track *tt_track_of_uuid(tt_perfetto *p, uint64_t uuid)
{
    tt_track *track = tt_id_map_find(&p->tracks_by_uuid, uuid);
    if (track)
        return track;
    track = tt_tracks_add(p->tracks, TT_TRACK_CUSTOM, TT_UNKNOWN, TT_UNKNOWN);
    if (track && uuid == 0)
        track->name = tt_tracks_text(p->tracks, tt_str_of("Default Track"));
    return tt_tracks_index(p->tracks, &p->tracks_by_uuid, uuid, track);
}

/* A thread or a process has one track, however many uuids it goes by. */
static void share_owners_track(tt_perfetto *p, uint64_t uuid, const tt_track_nature *nature)
{
    tt_tracks *tracks = p->tracks;
    const bool thread = nature->kind == TT_TRACK_THREAD;
    tt_id_map *owners = thread ? &tracks->threads : &tracks->processes;
    const uint64_t key = thread ? tt_id_pair(nature->pid, nature->tid) : (uint64_t)nature->pid;
    tt_track *by_owner = tt_id_map_find(owners, key);
    if (by_owner && !tt_id_map_find(&p->tracks_by_uuid, uuid))
        tt_tracks_index(tracks, &p->tracks_by_uuid, uuid, by_owner);
    tt_track *by_uuid = tt_track_of_uuid(p, uuid);
    if (!by_owner && by_uuid && !by_uuid->described)
        tt_tracks_index(tracks, owners, key, by_uuid);
}

/* Markers that this thread writes go to the same track. */
static void share_with_markers(tt_perfetto *p, tt_track *track)
{
    tt_task *task = tt_id_map_find(&p->tracks->tasks, (uint64_t)track->nature.tid);
    if (task && track->nature.kind == TT_TRACK_THREAD)
        task->track = track;
}

static void adopt(tt_perfetto *p, tt_track *track, tt_track *parent)
{
    const tt_track *ancestor = parent;
    for (size_t depth = 0; ancestor && ancestor != track && depth < TT_MAX_TRACK_DEPTH; depth++)
        ancestor = ancestor->parent;
    if (ancestor)
        p->tally.reasons[TT_TALLY_PARENT_CYCLE]++;
    else
        track->parent = parent;
}

static bool contradicts(const tt_track *track, const tt_track_nature *nature,
                        const tt_track *parent)
{
    const tt_track_nature *own = &track->nature;
    return own->kind != nature->kind || own->pid != nature->pid || own->tid != nature->tid ||
           own->multiplier != nature->multiplier || own->incremental != nature->incremental ||
           (track->parent && parent && track->parent != parent);
}

void tt_decode_track_descriptor(tt_perfetto *p, const tt_message *descriptor)
{
    const description d = describe(p, descriptor);
    const uint64_t uuid = tt_message_uint(descriptor, TRACK_UUID);
    const uint64_t parent_uuid = tt_message_uint(descriptor, TRACK_PARENT);
    tt_track *parent = parent_uuid ? tt_track_of_uuid(p, parent_uuid) : NULL;
    if (d.nature.kind == TT_TRACK_THREAD || d.nature.kind == TT_TRACK_PROCESS)
        share_owners_track(p, uuid, &d.nature);
    tt_track *track = tt_track_of_uuid(p, uuid);
    if (!track)
        return;
    if (track->described && contradicts(track, &d.nature, parent)) {
        p->tally.reasons[TT_TALLY_CHANGED_TRACK]++;
        return;
    }
    if (!track->described) {
        track->described = true;
        track->nature = d.nature;
        adopt(p, track, parent);
    }
    share_with_markers(p, track);
    tt_track_rename(track, d.name, descriptor_time(p));
}

void tt_decode_process_descriptor(tt_perfetto *p, const tt_message *process)
{
    const description d = describe_process(p, process);
    tt_track *track = tt_tracks_process(p->tracks, d.nature.pid);
    if (track)
        tt_track_rename(track, d.name, descriptor_time(p));
}

void tt_decode_thread_descriptor(tt_perfetto *p, const tt_message *thread)
{
    const description d = describe_thread(p, thread);
    bind_sequence(p->sequence, &d.nature, thread);
    tt_track *track = tt_tracks_thread(p->tracks, d.nature.pid, d.nature.tid);
    if (track) {
        share_with_markers(p, track);
        tt_track_rename(track, d.name, descriptor_time(p));
    }
}

void tt_decode_process_tree(tt_perfetto *p, const tt_message *tree)
{
    tt_message entry;
    for (tt_repeated each = tt_message_each(tree, TREE_PROCESSES); tt_next_message(&each, &entry);)
        learn_process(
            p, tt_message_int32(&entry, TREE_ID), tt_field_id(&entry, TREE_PROCESS_PARENT),
            tt_field_id(&entry, TREE_PROCESS_UID), first_text(p, &entry, TREE_PROCESS_CMDLINE));
    for (tt_repeated each = tt_message_each(tree, TREE_THREADS); tt_next_message(&each, &entry);)
        learn_thread(p, tt_message_int32(&entry, TREE_ID),
                     tt_message_int32(&entry, TREE_THREAD_TGID),
                     first_text(p, &entry, TREE_THREAD_NAME));
}
