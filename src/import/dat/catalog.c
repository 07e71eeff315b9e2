#include "import/dat/catalog.h"

#include "base/error.h"

typedef struct {
    tt_str text; /* until it is parsed */
    const tt_dat_plan *plan;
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

tt_status tt_dat_catalog_init(tt_dat_catalog *catalog, tt_dat *dat, const tt_registry *registry,
                              tt_error *err)
{
    *catalog = (tt_dat_catalog){
        dat, registry, {dat->big_endian, dat->long_size}, .lock = PTHREAD_MUTEX_INITIALIZER};
    const tt_status status = tt_dat_each_format(dat, index_format, catalog, err);
    return status == TT_OK ? tt_dat_names_load(&catalog->tasks, dat, TT_DAT_TASK_NAMES, err)
                           : status;
}

void tt_dat_catalog_free(tt_dat_catalog *catalog)
{
    const tt_allocator *alloc = catalog->dat->alloc;
    tt_vector_free(&catalog->events, alloc);
    tt_vector_free(&catalog->tasks.entries, alloc);
    tt_vector_free(&catalog->kernel.symbols.entries, alloc);
    tt_vector_free(&catalog->kernel.strings.entries, alloc);
    pthread_mutex_destroy(&catalog->lock);
}

static tt_status compile(tt_dat_catalog *catalog, event *wanted, tt_error *err)
{
    tt_dat *dat = catalog->dat;
    tt_dat_plan *plan = tt_arena_zeroed(&dat->arena, 1, sizeof *plan);
    if (!plan)
        return tt_arena_failure(&dat->arena, err);
    tt_status status =
        tt_format_parse(&dat->arena, wanted->text, dat->long_size, &plan->format, err);
    wanted->text.len = 0;
    if (status != TT_OK)
        return status == TT_ERR_FORMAT ? TT_OK : status;

    status = tt_dat_make_plan(plan, tt_registry_find_word(catalog->registry, plan->format.name),
                              &dat->arena, err);
    if (status == TT_OK && plan->needs_symbols)
        status = tt_dat_names_load(&catalog->kernel.symbols, dat, TT_DAT_SYMBOLS, err);
    if (status == TT_OK && plan->needs_strings)
        status = tt_dat_names_load(&catalog->kernel.strings, dat, TT_DAT_PRINTK_FORMATS, err);
    wanted->plan = status == TT_OK ? plan : NULL;
    return status;
}

tt_status tt_dat_catalog_plan(tt_dat_catalog *catalog, size_t id, const tt_dat_plan **plan,
                              tt_error *err)
{
    event *wanted = (event *)catalog->events.items + id;
    pthread_mutex_lock(&catalog->lock);
    const tt_status status = wanted->text.len ? compile(catalog, wanted, err) : TT_OK;
    *plan = wanted->plan;
    pthread_mutex_unlock(&catalog->lock);
    return status;
}
