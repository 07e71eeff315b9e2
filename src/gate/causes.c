#include "gate/causes.h"

#include <stdio.h>

typedef struct {
    size_t lead; /* among the suspects */
    bool waited;
} subject_facts;

static tt_metric_rank rank_of(const tt_suspect *suspect)
{
    const tt_metric_spec *spec = suspect->spec;
    if (spec->key == TT_KEY_OWN)
        return spec->rank;
    if (!suspect->key[0] && tt_key_is_transient(spec->key))
        return TT_RANK_TOTAL;
    /* Work that moved between clusters shows in no task's metrics. */
    const bool of_a_cluster = suspect->key[0] && tt_metric_is(spec, TT_METRIC_BUSY);
    return of_a_cluster ? TT_RANK_SYMPTOM : spec->rank;
}

/* A task, process or slice is one subject. So is a family of metrics over all CPUs or zones. */
static tt_str subject_of(tt_causes *causes, const tt_metric_spec *spec, const char *key)
{
    static const tt_metric_id alike[][2] = {
        {TT_METRIC_IDLE2, TT_METRIC_IDLE1},
        {TT_METRIC_IDLE3, TT_METRIC_IDLE1},
        {TT_METRIC_AWAKE, TT_METRIC_BUSY},
        {TT_METRIC_IDLE, TT_METRIC_BUSY},
        {TT_METRIC_TEMPERATURE_MAX, TT_METRIC_TEMPERATURE_MEAN},
    };
    for (size_t i = 0; i < sizeof alike / sizeof *alike; i++)
        if (tt_metric_is(spec, alike[i][0]))
            spec = &tt_catalog[alike[i][1]];
    causes->scratch.len = 0;
    if (tt_key_is_transient(spec->key) && spec->key != TT_KEY_OWN)
        tt_buffer_printf(&causes->scratch, "%s %s", tt_key_noun(spec->key), key);
    else
        tt_buffer_add_text(&causes->scratch, spec->name);
    causes->failed |= causes->scratch.failed;
    return tt_buffer_str(&causes->scratch);
}

static subject_facts *facts_of_task(tt_causes *causes, const char *name)
{
    const size_t subject =
        tt_map_find(&causes->subjects, subject_of(causes, &tt_catalog[TT_METRIC_RUN_TIME], name));
    return subject < causes->facts.count ? (subject_facts *)causes->facts.items + subject : NULL;
}

/* Of one task's waits, contention says the most. */
static bool says_more(const tt_suspect *a, const tt_suspect *b)
{
    if (rank_of(a) != rank_of(b))
        return rank_of(a) < rank_of(b);
    return tt_metric_is(a->spec, TT_METRIC_CONTENTION);
}

void tt_causes_add(tt_causes *causes, tt_suspect suspect)
{
    const tt_allocator *alloc = causes->subjects.alloc;
    const size_t known = causes->facts.count;
    suspect.subject = tt_map_add(&causes->subjects, subject_of(causes, suspect.spec, suspect.key));
    causes->failed =
        causes->failed || suspect.subject == TT_MAP_NONE ||
        !tt_vector_extend(&causes->facts, alloc, sizeof(subject_facts), suspect.subject + 1) ||
        !tt_vector_push(&causes->suspects, alloc, sizeof suspect);
    if (causes->failed)
        return;
    tt_suspect *suspects = causes->suspects.items;
    subject_facts *facts = (subject_facts *)causes->facts.items + suspect.subject;
    suspects[causes->suspects.count - 1] = suspect;
    if (suspect.subject == known || says_more(&suspect, &suspects[facts->lead]))
        facts->lead = causes->suspects.count - 1;
    facts->waited |= suspect.spec->rank == TT_RANK_WAIT;
    causes->any_task_waited |= facts->waited;
    if (suspect.in_the_way)
        causes->failed =
            tt_map_add(&causes->blockers, tt_str_of(suspect.in_the_way)) == TT_MAP_NONE;
}

/* The lead that explains a subject's own: the task in its way that does more, or for a total, any.
 */
static tt_suspect *root_of(tt_causes *causes, tt_suspect *lead, tt_suspect *first)
{
    if (rank_of(lead) == TT_RANK_TOTAL && rank_of(first) != TT_RANK_TOTAL)
        lead = first;
    const bool waited = rank_of(lead) == TT_RANK_WAIT && lead->in_the_way;
    const subject_facts *blocker = waited ? facts_of_task(causes, lead->in_the_way) : NULL;
    tt_suspect *other = blocker ? (tt_suspect *)causes->suspects.items + blocker->lead : NULL;
    return other && rank_of(other) == TT_RANK_CAUSE ? other : lead;
}

static int leads_first(const void *left, const void *right)
{
    const tt_suspect *a = left;
    const tt_suspect *b = right;
    if (a->leads != b->leads)
        return a->leads ? -1 : 1;
    const int by_rank = tt_compare_ints(rank_of(a), rank_of(b));
    return by_rank ? by_rank : tt_compare_ints((int64_t)a->index, (int64_t)b->index);
}

void tt_causes_choose(tt_causes *causes)
{
    if (causes->failed || !causes->suspects.count)
        return;
    tt_suspect *suspects = causes->suspects.items;
    const subject_facts *facts = causes->facts.items;
    tt_suspect *first = &suspects[facts->lead];
    for (size_t i = 1; i < causes->facts.count; i++)
        if (rank_of(&suspects[facts[i].lead]) < rank_of(first))
            first = &suspects[facts[i].lead];
    for (size_t i = 0; i < causes->suspects.count; i++) {
        tt_suspect *root = root_of(causes, &suspects[facts[suspects[i].subject].lead], first);
        root->leads = true;
        root->related += root != &suspects[i];
    }
    tt_vector_sort(&causes->suspects, sizeof *suspects, leads_first);
}

bool tt_causes_explain_gain(tt_causes *causes, const tt_metric_spec *spec, const char *key)
{
    if (spec->key == TT_KEY_TASK && key[0]) {
        const subject_facts *task = facts_of_task(causes, key);
        return task && task->waited;
    }
    const bool follows_work = spec->form == TT_FORM_SUM || spec->key == TT_KEY_CPU ||
                              spec->key == TT_KEY_CLUSTER || spec->key == TT_KEY_TASK;
    return causes->any_task_waited && follows_work;
}

bool tt_causes_blame(const tt_causes *causes, const tt_metric_spec *spec, const char *key)
{
    return spec->key == TT_KEY_TASK &&
           tt_map_find(&causes->blockers, tt_str_of(key)) != TT_MAP_NONE;
}

void tt_causes_free(tt_causes *causes)
{
    tt_vector_free(&causes->facts, causes->subjects.alloc);
    tt_vector_free(&causes->suspects, causes->subjects.alloc);
    tt_buffer_free(&causes->scratch);
    tt_map_free(&causes->blockers);
    tt_map_free(&causes->subjects);
}

const char *tt_make_label(tt_arena *arena, const char *name, const char *key, const char *more)
{
    char raw[512];
    char printable[sizeof raw];
    (void)snprintf(raw, sizeof raw, key[0] ? "%s[%.300s]%s" : "%s%s%s", name, key, more);
    tt_printable(raw, strlen(raw), printable, sizeof printable);
    return tt_arena_copy(arena, tt_str_of(printable));
}
