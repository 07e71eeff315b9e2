#include "fields/pattern.h"

#include "base/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdatomic.h>

enum {
    MATCH_LIMIT = 1000000, /* steps for one payload, where a sound pattern needs hundreds */
    HEAP_LIMIT_KIB = 16 << 10,
};

typedef struct {
    tt_str name; /* terminated; in PCRE2's name table */
    size_t group;
} named_group;

struct tt_pattern {
    tt_allocator alloc;  /* a copy, since PCRE2's blocks point to it until they are freed */
    atomic_bool starved; /* the allocator has refused PCRE2 a block */
    pcre2_general_context *memory;
    pcre2_match_context *limits;
    pcre2_code *code;
    uint32_t group_count;
    tt_vector columns; /* named_group */
};

static void *take_memory(size_t size, void *user)
{
    tt_pattern *pattern = user;
    void *block = tt_alloc(&pattern->alloc, size);
    if (!block)
        pattern->starved = true;
    return block;
}

static void give_memory(void *block, void *user)
{
    const tt_pattern *pattern = user;
    tt_free(&pattern->alloc, block);
}

static tt_status compile_code(tt_pattern *pattern, const char *source, size_t *error_at,
                              tt_error *err)
{
    pcre2_compile_context *context = pcre2_compile_context_create(pattern->memory);
    if (!context)
        return tt_fail_memory(err);
    int problem = 0;
    PCRE2_SIZE offset = 0;
    /* Payloads are bytes: the kernel cuts names in the middle of a character. */
    pattern->code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
                      PCRE2_NEVER_UTF | PCRE2_NEVER_BACKSLASH_C, &problem, &offset, context);
    pcre2_compile_context_free(context);
    if (pattern->code)
        return TT_OK;
    if (problem == PCRE2_ERROR_HEAP_FAILED)
        return tt_fail_memory(err);

    PCRE2_UCHAR reason[200];
    pcre2_get_error_message(problem, reason, sizeof reason);
    if (error_at)
        *error_at = offset;
    return tt_fail(err, TT_ERR_ARGUMENT, "bad pattern: %s", (const char *)reason);
}

static int compare_groups(const void *a, const void *b)
{
    const named_group *left = a;
    const named_group *right = b;
    return (left->group > right->group) - (left->group < right->group);
}

static tt_status list_columns(tt_pattern *pattern, tt_error *err)
{
    uint32_t count = 0;
    uint32_t entry_size = 0;
    PCRE2_SPTR entry = NULL;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &pattern->group_count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, (void *)&entry);
    if (count == 0)
        return tt_fail(err, TT_ERR_ARGUMENT, "the pattern has no named group, such as (?<id>\\d+)");
    if (pattern->group_count > TT_MAX_FIELDS)
        return tt_fail(err, TT_ERR_ARGUMENT, "the pattern has more than %d groups", TT_MAX_FIELDS);

    for (uint32_t i = 0; i < count; i++, entry += entry_size) {
        named_group *column = tt_vector_push(&pattern->columns, &pattern->alloc, sizeof *column);
        if (!column)
            return tt_fail_memory(err);
        column->group = (size_t)entry[0] << 8 | entry[1];
        column->name = tt_str_of((const char *)entry + 2);
    }
    tt_vector_sort(&pattern->columns, sizeof(named_group), compare_groups);
    return TT_OK;
}

static tt_status build(tt_pattern *pattern, const char *source, size_t *error_at, tt_error *err)
{
    pattern->memory = pcre2_general_context_create(take_memory, give_memory, pattern);
    pattern->limits = pattern->memory ? pcre2_match_context_create(pattern->memory) : NULL;
    if (!pattern->limits)
        return tt_fail_memory(err);
    pcre2_set_match_limit(pattern->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(pattern->limits, HEAP_LIMIT_KIB);

    const tt_status status = compile_code(pattern, source, error_at, err);
    if (status != TT_OK)
        return status;
    /* Where executable memory is refused, pcre2_match() interprets, with the same answers. */
    (void)pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
    return pattern->starved ? tt_fail_memory(err) : list_columns(pattern, err);
}

tt_status tt_pattern_compile(const tt_allocator *alloc, const char *source, tt_pattern **pattern,
                             size_t *error_at, tt_error *err)
{
    if (error_at)
        *error_at = 0;
    *pattern = tt_alloc_zeroed(alloc, 1, sizeof **pattern);
    if (!*pattern)
        return tt_fail_memory(err);
    (*pattern)->alloc = *alloc;

    const tt_status status = build(*pattern, source, error_at, err);
    if (status != TT_OK) {
        tt_pattern_free(*pattern);
        *pattern = NULL;
    }
    return status;
}

void tt_pattern_free(tt_pattern *pattern)
{
    if (!pattern)
        return;
    const tt_allocator alloc = pattern->alloc;
    tt_vector_free(&pattern->columns, &alloc);
    pcre2_code_free(pattern->code);
    pcre2_match_context_free(pattern->limits);
    pcre2_general_context_free(pattern->memory);
    tt_free(&alloc, pattern);
}

size_t tt_pattern_column_count(const tt_pattern *pattern)
{
    return pattern->columns.count;
}

const char *tt_pattern_column(const tt_pattern *pattern, size_t index)
{
    const named_group *columns = pattern->columns.items;
    return columns[index].name.ptr;
}

static bool make_room(const tt_pattern *pattern, tt_pattern_scratch *scratch)
{
    if (scratch->match_data && pcre2_get_ovector_count(scratch->match_data) > pattern->group_count)
        return true;
    tt_pattern_scratch_free(scratch);
    scratch->match_data = pcre2_match_data_create(pattern->group_count + 1, pattern->memory);
    return scratch->match_data != NULL;
}

static int run(const tt_pattern *pattern, tt_pattern_scratch *scratch, tt_str payload,
               uint32_t options)
{
    return pcre2_match(pattern->code, (PCRE2_SPTR)(payload.len ? payload.ptr : ""), payload.len, 0,
                       options, scratch->match_data, pattern->limits);
}

tt_status tt_pattern_match(const tt_pattern *pattern, tt_pattern_scratch *scratch, tt_str payload,
                           tt_fields *fields, bool *matched, tt_error *err)
{
    *matched = false;
    if (!make_room(pattern, scratch))
        return tt_fail_memory(err);
    int groups = run(pattern, scratch, payload, 0);
    if (groups == PCRE2_ERROR_JIT_STACKLIMIT) /* the interpreter keeps its frames on the heap */
        groups = run(pattern, scratch, payload, PCRE2_NO_JIT);
    if (groups == PCRE2_ERROR_NOMEMORY)
        return tt_fail_memory(err);
    if (groups <= 0)
        return TT_OK;

    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(scratch->match_data);
    const named_group *columns = pattern->columns.items;
    for (size_t i = 0; i < pattern->columns.count; i++) {
        const size_t group = columns[i].group;
        tt_value value = tt_null();
        if (group < (size_t)groups && bounds[2 * group] != PCRE2_UNSET)
            value = tt_value_by_look(
                tt_str_span(payload.ptr + bounds[2 * group], payload.ptr + bounds[2 * group + 1]));
        tt_fields_add(fields, columns[i].name, value, TT_SCALAR);
    }
    *matched = true;
    return TT_OK;
}

void tt_pattern_scratch_free(tt_pattern_scratch *scratch)
{
    pcre2_match_data_free(scratch->match_data);
    scratch->match_data = NULL;
}
