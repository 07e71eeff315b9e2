#include "import/dat/options.h"

#include "base/error.h"
#include "base/number.h"
#include "import/dat/runs.h"

typedef enum {
    OPTION_DONE = 0,
    OPTION_DATE = 1,
    OPTION_CPU_STATS = 2,
    OPTION_BUFFER = 3,
    OPTION_UNAME = 5,
    OPTION_OFFSET = 7,
    OPTION_CPU_COUNT = 8,
    OPTION_TIME_SHIFT = 12,
    OPTION_TSC_TO_NS = 14,
    OPTION_FIRST_SECTION = 16,
    OPTION_BUFFER_TEXT = 22,
} option_id;

enum {
    OPTIONS_SECTION = 0,
    NS_PER_MICROSECOND = 1000,
};

static tt_status fail_options(tt_error *err)
{
    return tt_fail(err, TT_ERR_DAMAGED, "the options of the trace.dat are damaged");
}

void tt_dat_skip_options(tt_bytes *bytes)
{
    while (tt_bytes_number(bytes, 2) != OPTION_DONE)
        tt_bytes_counted(bytes, 4);
}

static uint64_t number_in_text(tt_str text)
{
    const bool negative = tt_str_take(&text, "-");
    uint64_t number = 0;
    if (tt_str_take(&text, "0x"))
        tt_take_hex(&text, &number);
    else
        tt_take_uint(&text, &number);
    return negative ? 0 - number : number;
}

/* From "Linux host 6.1.0-61-amd64 x86_64". */
static uint32_t version_in_uname(tt_str uname)
{
    tt_str_take_until(&uname, ' ');
    tt_str_take_until(&uname, ' ');
    uint64_t major = 0;
    uint64_t minor = 0;
    if (tt_take_uint(&uname, &major) && tt_str_take(&uname, "."))
        tt_take_uint(&uname, &minor);
    return (uint32_t)(100 * major + minor);
}

static tt_status add_instance(tt_dat *dat, tt_bytes *option, tt_dat_instance *instance,
                              tt_error *err)
{
    instance->offset = tt_bytes_number(option, 8);
    instance->name = tt_bytes_string(option);
    if (dat->instances.count == TT_DAT_MAX_INSTANCES)
        return tt_fail(err, TT_ERR_LIMIT, "the trace.dat has more than the limit of %d instances",
                       TT_DAT_MAX_INSTANCES);
    instance->name.ptr = tt_arena_copy(&dat->arena, instance->name);
    tt_dat_instance *added =
        instance->name.ptr ? tt_vector_push(&dat->instances, dat->alloc, sizeof *added) : NULL;
    if (!added)
        return tt_fail_memory(err);
    *added = *instance;
    return TT_OK;
}

/* Version 7's BUFFER and BUFFER_TEXT. */
static tt_status read_buffer(tt_dat *dat, tt_bytes *option, bool is_text, tt_error *err)
{
    tt_dat_instance instance = {0};
    tt_dat_section_header section = {0};
    tt_status status = add_instance(dat, option, &instance, err);
    if (status == TT_OK)
        status = tt_dat_read_section_header(dat, instance.offset, &section, err);
    if (status != TT_OK)
        return status;
    tt_dat_run run = {instance.name, 0, 0, section.compressed, section.offset, section.size};
    if (is_text) {
        dat->text = run;
        return TT_OK;
    }
    tt_bytes_string(option); /* the clock's name */
    run.page_size = (uint32_t)tt_bytes_number(option, 4);
    for (uint64_t cpus = tt_bytes_number(option, 4); cpus && status == TT_OK; cpus--) {
        run.cpu = (uint32_t)tt_bytes_number(option, 4);
        run.offset = tt_bytes_number(option, 8);
        run.size = tt_bytes_number(option, 8);
        status = option->ran_short ? fail_options(err) : tt_dat_add_cpu(dat, run, err);
    }
    return status;
}

static tt_status read_common_option(tt_dat *dat, uint64_t id, tt_bytes *option, tt_error *err)
{
    switch (id) {
    case OPTION_DATE:
        dat->clock.offset += NS_PER_MICROSECOND * number_in_text(option->rest);
        break;
    case OPTION_OFFSET:
        dat->clock.offset += number_in_text(option->rest);
        break;
    case OPTION_TSC_TO_NS:
        /* An offset follows, which trace-cmd does not apply either. */
        dat->clock.multiplier = (uint32_t)tt_bytes_number(option, 4);
        dat->clock.shift = (uint32_t)tt_bytes_number(option, 4);
        break;
    case OPTION_TIME_SHIFT:
        if (!tt_dat_clock_read_samples(&dat->clock, dat->alloc, option))
            return tt_fail_memory(err);
        break;
    case OPTION_UNAME:
        dat->kernel_version = version_in_uname(option->rest);
        break;
    default:
        break;
    }
    return option->ran_short ? tt_dat_forgive(dat, fail_options(err), err) : TT_OK;
}

tt_status tt_dat_read_options(tt_dat *dat, tt_bytes options, tt_error *err)
{
    tt_status status = TT_OK;
    for (uint64_t id = 0; status == TT_OK && (id = tt_bytes_number(&options, 2)) != OPTION_DONE;) {
        tt_bytes option = tt_dat_bytes(dat, tt_bytes_counted(&options, 4));
        tt_dat_instance instance;
        status = id == OPTION_BUFFER ? add_instance(dat, &option, &instance, err)
                                     : read_common_option(dat, id, &option, err);
    }
    return status;
}

static tt_status read_section_option(tt_dat *dat, uint64_t id, tt_bytes *option, tt_error *err)
{
    if (id == OPTION_BUFFER || id == OPTION_BUFFER_TEXT)
        return tt_dat_forgive(dat, read_buffer(dat, option, id == OPTION_BUFFER_TEXT, err), err);
    if (id >= OPTION_FIRST_SECTION && id < OPTION_FIRST_SECTION + TT_DAT_SECTION_COUNT)
        dat->sections[id - OPTION_FIRST_SECTION].offset = tt_bytes_number(option, 8);
    else if (id == OPTION_CPU_COUNT)
        dat->cpus = (uint32_t)tt_bytes_number(option, 4);
    else if (id == OPTION_CPU_STATS)
        tt_buffer_add(&dat->cpu_stats, tt_str_before_nul(option->rest));
    return dat->cpu_stats.failed ? tt_fail_memory(err) : read_common_option(dat, id, option, err);
}

static tt_status read_section_options(tt_dat *dat, tt_bytes options, uint64_t *next, tt_error *err)
{
    for (;;) {
        const uint64_t id = tt_bytes_number(&options, 2);
        tt_bytes option = tt_dat_bytes(dat, tt_bytes_counted(&options, 4));
        if (options.ran_short)
            return fail_options(err);
        if (id == OPTION_DONE) {
            *next = tt_bytes_number(&option, 8);
            return TT_OK;
        }
        const tt_status status = read_section_option(dat, id, &option, err);
        if (status != TT_OK)
            return status;
    }
}

/* Moves *offset to the next section of options, and sets *end to the end of this one. */
static tt_status read_option_section(tt_dat *dat, uint64_t *offset, uint64_t *end, tt_error *err)
{
    tt_dat_section_header section;
    tt_buffer content = {.alloc = dat->alloc};
    tt_status status = tt_dat_read_section_header(dat, *offset, &section, err);
    if (status == TT_OK && (section.id != OPTIONS_SECTION || *offset < *end))
        status = fail_options(err);
    if (status == TT_OK)
        status = tt_dat_read_content(dat, &section, &content, err);
    if (status == TT_OK)
        status = read_section_options(dat, tt_dat_bytes(dat, tt_buffer_str(&content)), offset, err);
    if (status == TT_OK)
        *end = section.offset + section.size;
    tt_buffer_free(&content);
    return status;
}

/* Nothing points to the last section, which describes the others, but it shows a cut too. */
static tt_status check_last_section(tt_dat *dat, uint64_t offset, tt_error *err)
{
    if (offset >= dat->source->size)
        return TT_OK;
    tt_dat_section_header section;
    const tt_status status = tt_dat_read_section_header(dat, offset, &section, err);
    if (status == TT_OK && section.size > dat->source->size - section.offset)
        return tt_dat_fail_cut(dat, err);
    if (status == TT_OK && section.id == OPTION_BUFFER)
        return tt_fail(err, TT_ERR_DAMAGED, "the trace.dat was not finished");
    return status;
}

tt_status tt_dat_read_option_sections(tt_dat *dat, uint64_t offset, tt_error *err)
{
    uint64_t end = 0;
    tt_status status = read_option_section(dat, &offset, &end, err);
    if (status != TT_OK)
        return status;
    while (offset && status == TT_OK)
        status = read_option_section(dat, &offset, &end, err);
    if (status == TT_OK)
        status = check_last_section(dat, end, err);
    if (status != TT_ERR_DAMAGED)
        return status;
    tt_dat_forgive(dat, status, err);
    return tt_dat_salvage(dat, end, err);
}
