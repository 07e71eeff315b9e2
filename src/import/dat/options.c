#include "import/dat/options.h"

#include "base/error.h"
#include "base/number.h"
#include "import/dat/runs.h"
#include "kernel/facts.h"

typedef enum {
    OPTION_DONE = 0,
    OPTION_DATE = 1,
    OPTION_CPU_STATS = 2,
    OPTION_BUFFER = 3,
    OPTION_CLOCK = 4,
    OPTION_UNAME = 5,
    OPTION_OFFSET = 7,
    OPTION_CPU_COUNT = 8,
    OPTION_TIME_SHIFT = 12,
    OPTION_TSC_TO_NS = 14,
    OPTION_FIRST_SECTION = 16,
    OPTION_BUFFER_TEXT = 22,
    OPTION_LAST_BOOT = 24,
    OPTION_MODULES = 25,
} option_id;

enum {
    OPTIONS_SECTION = 0,
    PAGES_SECTION = OPTION_BUFFER,
    NS_PER_MICROSECOND = 1000,
};

static tt_status fail_options(tt_error *err)
{
    return tt_fail(err, TT_ERR_DAMAGED, "the options of the trace.dat are damaged");
}

bool tt_dat_chosen_clock_counts_ticks(tt_str clocks, bool fallback)
{
    tt_str_take_until(&clocks, '[');
    return clocks.len ? tt_clock_counts_ticks(tt_str_take_until(&clocks, ']')) : fallback;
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
static unsigned version_in_uname(tt_str uname)
{
    tt_str_take_until(&uname, ' ');
    tt_str_take_until(&uname, ' ');
    return tt_kernel_version(uname);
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
    tt_dat_section section = {0};
    tt_status status = add_instance(dat, option, &instance, err);
    if (status == TT_OK)
        status = tt_dat_find_section(dat, instance.offset, &section, err);
    if (status != TT_OK)
        return status;
    if (is_text) {
        dat->text = section.content;
        return TT_OK;
    }
    tt_dat_stream stream = {.instance = instance.name};
    stream.counts_ticks = tt_clock_counts_ticks(tt_bytes_string(option));
    stream.page_size = (uint32_t)tt_bytes_number(option, 4);
    for (uint64_t cpus = tt_bytes_number(option, 4); cpus && status == TT_OK; cpus--) {
        tt_dat_extent pages = section.content;
        stream.cpu = (uint32_t)tt_bytes_number(option, 4);
        pages.offset = tt_bytes_number(option, 8);
        pages.size = tt_bytes_number(option, 8);
        status = option->ran_short ? fail_options(err) : tt_dat_add_stream(dat, stream, pages, err);
    }
    return status;
}

static tt_status add_last_boot(tt_dat *dat, tt_str text, tt_error *err)
{
    if (dat->last_boots.count == TT_DAT_MAX_INSTANCES)
        return tt_dat_forgive(dat, fail_options(err), err);
    text.ptr = tt_arena_copy(&dat->arena, text);
    tt_str *added = text.ptr ? tt_vector_push(&dat->last_boots, dat->alloc, sizeof *added) : NULL;
    if (!added)
        return tt_fail_memory(err);
    *added = text;
    return TT_OK;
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
    case OPTION_CLOCK:
        dat->counts_ticks = tt_dat_chosen_clock_counts_ticks(option->rest, false);
        break;
    case OPTION_CPU_STATS:
        tt_buffer_add(&dat->cpu_stats, tt_str_before_nul(option->rest));
        tt_buffer_add_char(&dat->cpu_stats, '\n');
        return dat->cpu_stats.failed ? tt_fail_memory(err) : TT_OK;
    case OPTION_LAST_BOOT:
        return add_last_boot(dat, tt_str_before_nul(option->rest), err);
    default:
        break;
    }
    return option->ran_short ? tt_dat_forgive(dat, fail_options(err), err) : TT_OK;
}

static tt_status read_listed_option(tt_dat *dat, uint64_t id, uint64_t *offset, tt_buffer *content,
                                    tt_error *err)
{
    uint64_t size = 0;
    tt_status status = tt_dat_take_number(dat, offset, 4, &size, err);
    if (status == TT_OK)
        status = tt_dat_read(dat, *offset, size, content, err);
    if (status != TT_OK)
        return status;
    *offset += size;
    tt_bytes option = tt_dat_bytes(dat, tt_buffer_str(content));
    tt_dat_instance instance;
    return id == OPTION_BUFFER ? add_instance(dat, &option, &instance, err)
                               : read_common_option(dat, id, &option, err);
}

tt_status tt_dat_read_options(tt_dat *dat, uint64_t *offset, tt_error *err)
{
    tt_buffer content = {.alloc = dat->alloc};
    uint64_t id = 0;
    tt_status status = tt_dat_take_number(dat, offset, 2, &id, err);
    while (status == TT_OK && id != OPTION_DONE) {
        status = read_listed_option(dat, id, offset, &content, err);
        if (status == TT_OK)
            status = tt_dat_take_number(dat, offset, 2, &id, err);
    }
    tt_buffer_free(&content);
    return status;
}

static tt_status locate_section(tt_dat *dat, tt_dat_section_id id, tt_bytes *option, tt_error *err)
{
    tt_dat_section section;
    const tt_status status = tt_dat_find_section(dat, tt_bytes_number(option, 8), &section, err);
    if (status == TT_OK && !option->ran_short)
        dat->sections[id] = section.content;
    return tt_dat_forgive(dat, option->ran_short ? fail_options(err) : status, err);
}

static tt_status read_section_option(tt_dat *dat, uint64_t id, tt_bytes *option, tt_error *err)
{
    if (id == OPTION_BUFFER || id == OPTION_BUFFER_TEXT)
        return tt_dat_forgive(dat, read_buffer(dat, option, id == OPTION_BUFFER_TEXT, err), err);
    if (id >= OPTION_FIRST_SECTION && id <= OPTION_FIRST_SECTION + TT_DAT_TASK_NAMES)
        return locate_section(dat, (tt_dat_section_id)(id - OPTION_FIRST_SECTION), option, err);
    if (id == OPTION_MODULES)
        return locate_section(dat, TT_DAT_MODULES, option, err);
    if (id == OPTION_CPU_COUNT)
        dat->cpus = (uint32_t)tt_bytes_number(option, 4);
    return read_common_option(dat, id, option, err);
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
    tt_dat_section section;
    tt_buffer content = {.alloc = dat->alloc};
    tt_status status = tt_dat_find_section(dat, *offset, &section, err);
    if (status == TT_OK && (section.id != OPTIONS_SECTION || *offset < *end))
        status = fail_options(err);
    if (status == TT_OK)
        status = tt_dat_read_content(dat, section.content, &content, err);
    if (status == TT_OK)
        status = read_section_options(dat, tt_dat_bytes(dat, tt_buffer_str(&content)), offset, err);
    if (status == TT_OK)
        *end = section.content.offset + section.content.size;
    tt_buffer_free(&content);
    return status;
}

/* A section of descriptions follows the last options. It is not needed, but a cut in it shows. */
static tt_status check_last_section(tt_dat *dat, uint64_t offset, tt_error *err)
{
    if (offset >= dat->source->size)
        return TT_OK;
    tt_dat_section section;
    const tt_status status = tt_dat_find_section(dat, offset, &section, err);
    if (status == TT_OK && section.content.size > dat->source->size - section.content.offset)
        return tt_dat_fail_cut(dat, err);
    if (status == TT_OK && section.id == PAGES_SECTION)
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
    tt_dat_extend_to(dat, end);
    if (status == TT_OK)
        status = check_last_section(dat, end, err);
    if (status != TT_ERR_DAMAGED)
        return status;
    tt_dat_forgive(dat, status, err);
    return tt_dat_salvage(dat, end, err);
}
