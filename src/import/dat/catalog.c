#include "import/dat/catalog.h"

#include "base/error.h"

#include <stdatomic.h>

typedef struct {
    tt_str text;
    const tt_dat_plan *_Atomic plan; /* NULL until it is made */
} event;

static tt_status index_format(void *user, tt_str text, tt_error *err)
{
    tt_dat_catalog *catalog = user;
    tt_str name;
    uint64_t id = 0;
    if (!tt_format_identify(text, &name, &id) || id > UINT16_MAX)
        return TT_OK;
    if (!tt_vector_extend(&catalog->events, catalog->dat->alloc, sizeof(event), id + 1))
        return tt_fail_memory(err);
    ((event *)catalog->events.items)[id].text = text;
    return TT_OK;
}

static tt_status find_last_boots(tt_dat_catalog *catalog, tt_error *err)
{
    tt_dat *dat = catalog->dat;
    const tt_dat_stream *streams = dat->streams.items;
    const tt_dat_last_boot **boots = catalog->last_boots =
        tt_arena_zeroed(&dat->arena, dat->streams.count + 1, sizeof(tt_dat_last_boot *));
    tt_status status = boots ? TT_OK : tt_fail_memory(err);
    for (size_t i = 0; i < dat->streams.count && status == TT_OK; i++) {
        if (i && tt_str_equal(streams[i].instance, streams[i - 1].instance))
            boots[i] = boots[i - 1];
        else
            status =
                tt_dat_read_last_boot(dat, &catalog->symbols, streams[i].instance, &boots[i], err);
    }
    return status;
}

tt_status tt_dat_catalog_init(tt_dat_catalog *catalog, tt_dat *dat, const tt_registry *registry,
                              tt_error *err)
{
    *catalog = (tt_dat_catalog){dat, registry};
    tt_dat_names_init(&catalog->symbols, dat, TT_DAT_SYMBOLS);
    tt_dat_names_init(&catalog->strings, dat, TT_DAT_PRINTK_FORMATS);
    tt_dat_names_init(&catalog->tasks, dat, TT_DAT_TASK_NAMES);
    const tt_status status = tt_dat_each_format(dat, index_format, catalog, err);
    return status == TT_OK ? find_last_boots(catalog, err) : status;
}

void tt_dat_catalog_free(tt_dat_catalog *catalog)
{
    tt_vector_free(&catalog->events, catalog->dat->alloc);
    tt_dat_names_free(&catalog->symbols);
    tt_dat_names_free(&catalog->strings);
    tt_dat_names_free(&catalog->tasks);
}

tt_status tt_dat_catalog_status(tt_dat_catalog *catalog, tt_error *err)
{
    const tt_error *failures[] = {&catalog->symbols.failure, &catalog->strings.failure,
                                  &catalog->tasks.failure};
    for (size_t i = 0; i < sizeof failures / sizeof(tt_error *); i++)
        if (tt_dat_forgive(catalog->dat, failures[i]->status, failures[i]) != TT_OK)
            return tt_fail_as(err, failures[i]);
    return TT_OK;
}

static tt_status compile(const tt_dat_catalog *catalog, tt_str text, tt_arena *arena,
                         const tt_dat_plan **made, tt_error *err)
{
    tt_dat_plan *plan = tt_arena_zeroed(arena, 1, sizeof *plan);
    if (!plan)
        return tt_fail_memory(err);
    tt_status status = tt_format_parse(arena, text, catalog->dat->long_size, &plan->format, err);
    if (status != TT_OK)
        return status == TT_ERR_FORMAT ? TT_OK : status;
    status = tt_dat_make_plan(plan, tt_registry_find_word(catalog->registry, plan->format.name),
                              arena, err);
    *made = status == TT_OK ? plan : NULL;
    return status;
}

tt_status tt_dat_catalog_plan(tt_dat_catalog *catalog, size_t id, tt_arena *arena,
                              const tt_dat_plan **plan, tt_error *err)
{
    event *wanted = (event *)catalog->events.items + id;
    *plan = atomic_load(&wanted->plan);
    if (*plan || !wanted->text.len)
        return TT_OK;
    /* Two workers may make the same plan at once, which costs less than waiting for each other. */
    const tt_status status = compile(catalog, wanted->text, arena, plan, err);
    atomic_store(&wanted->plan, *plan);
    return status;
}
