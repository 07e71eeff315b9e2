#include "io/container.h"

#include "io/containers/kinds.h"
#include "io/containers/sniff.h"
#include "io/perfetto_packets.h"

/* One kind of input. It is a container if it has a filter, and refused if it has advice. */
typedef struct {
    const char *name;
    const char *magic;             /* its first bytes, or else */
    bool (*matches)(tt_str start); /* a test of what tt_peek_start() shows */
    const tt_filter_kind *filter;
    const char *advice;
    tt_form form;
    bool holds_text; /* and never a further container */
} signature;

static bool is_perfetto(tt_str start)
{
    return tt_starts_like_protobuf(start) && tt_starts_with_packet(start);
}

static bool is_bzip2(tt_str start)
{
    return tt_str_take(&start, "BZh") && tt_str_take_while(&start, tt_is_digit).len == 2 &&
           tt_str_starts(start, "AY&SY");
}

static bool is_tar(tt_str start)
{
    enum {
        MAGIC_AT = 257
    };
    return start.len > MAGIC_AT && start.ptr[MAGIC_AT - 1] == '\0' &&
           tt_str_starts(tt_str_from(start, MAGIC_AT), "ustar");
}

/* The first match wins. Magic comes first, since it needs the fewest bytes. */
static const signature signatures[] = {
    {"gzip", "\x1f\x8b", .filter = &tt_deflate_filter},
    {"zlib", "\x78\x01", .filter = &tt_deflate_filter},
    {"zlib", "\x78\x5e", .filter = &tt_deflate_filter},
    {"zlib", "\x78\x9c", .filter = &tt_deflate_filter},
    {"zlib", "\x78\xda", .filter = &tt_deflate_filter},
    {"xz", "\3757zXZ", .filter = &tt_xz_filter},
    {"zstd", "\x28\xb5\x2f\xfd", .filter = &tt_zstd_filter},
    {"zstd", "\x50\x2a\x4d\x18", .filter = &tt_zstd_filter}, /* pzstd's skippable frame */
    {"zip", "PK\3\4", .filter = &tt_zip_filter},
    {"UTF-16", "\xff\xfe", .filter = &tt_utf16_filter},
    {"UTF-16", "\xfe\xff", .filter = &tt_utf16_filter},
    {"byte-order mark", "\xef\xbb\xbf", .filter = &tt_byte_order_mark_filter},
    {"trace.dat", "\x17\x08\x44tracing", .form = TT_FORM_TRACE_DAT},

    {"LZ4 data", "\x04\x22\x4d\x18", .advice = "pipe it through `lz4 -dc`"},
    {"a perf.data file", "PERFILE2", .advice = "print it with `perf script`, and give that text"},
    {"a CTF trace", "\xc1\x1f\xfc\xc1", .advice = "read it with babeltrace2"},
    {"an OpenHarmony profiler file", "OHOSPROF", .advice = "capture text with `hitrace`"},

    {"Perfetto", .matches = is_perfetto, .form = TT_FORM_PERFETTO},
    {"bzip2 data", .matches = is_bzip2, .advice = "pipe it through `bzip2 -dc`"},
    {"a tar archive", .matches = is_tar, .advice = "unpack it, and give the trace inside"},
    {"systrace HTML", .matches = tt_starts_like_html, .filter = &tt_html_filter,
     .holds_text = true},
    {"JSON", .matches = tt_starts_like_json, .filter = &tt_json_filter, .holds_text = true},
    {"atrace", .matches = tt_is_atrace_banner, .filter = &tt_atrace_filter},
};

static bool is_compression(const signature *kind)
{
    return kind->filter == &tt_deflate_filter || kind->filter == &tt_xz_filter ||
           kind->filter == &tt_zstd_filter;
}

static tt_status test(const signature *kind, tt_source *source, bool *matches, tt_error *err)
{
    if (kind->magic)
        return tt_peek_magic(source, tt_str_of(kind->magic), matches, err);
    tt_str start;
    const tt_status status = tt_peek_start(source, &start, err);
    *matches = status == TT_OK && kind->matches(start);
    return status;
}

/* Leaves *found NULL if nothing matches. */
static tt_status identify(tt_source *source, bool only_compression, const signature **found,
                          tt_error *err)
{
    *found = NULL;
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures && !*found; i++) {
        if (only_compression && !is_compression(&signatures[i]))
            continue;
        bool matches = false;
        const tt_status status = test(&signatures[i], source, &matches, err);
        if (status != TT_OK)
            return status;
        *found = matches ? &signatures[i] : NULL;
    }
    return TT_OK;
}

bool tt_may_hold_trace(tt_str start)
{
    tt_str_take(&start, "\xef\xbb\xbf");
    for (tt_str rest = start; rest.len;)
        if (tt_looks_like_trace_line(tt_str_take_until(&rest, '\n')))
            return true;
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        const signature *kind = &signatures[i];
        if (kind->magic ? tt_str_starts(start, kind->magic) : kind->matches(start))
            return !kind->advice;
    }
    return tt_str_find(start, "TRACE:") != NULL;
}

static tt_status enter(const signature *kind, unsigned depth, tt_source **source, tt_error *err)
{
    if (depth >= TT_MAX_NESTING)
        return tt_fail(err, TT_ERR_LIMIT, "containers are nested deeper than the limit of %d",
                       TT_MAX_NESTING);
    return tt_filter_open(kind->filter, depth, source, err);
}

tt_status tt_open_nested(tt_source **source, unsigned depth, tt_form *form, tt_buffer *names,
                         tt_error *err)
{
    *form = TT_FORM_TEXT;
    for (;; depth++) {
        const signature *found = NULL;
        tt_status status = identify(*source, false, &found, err);
        if (!found)
            return status;
        if (found->advice)
            return tt_fail(err, TT_ERR_FORMAT, "this is %s: %s", found->name, found->advice);
        *form = found->form;
        if (!found->filter)
            return TT_OK;
        if (names)
            tt_buffer_printf(names, "%s, ", found->name);
        status = enter(found, depth, source, err);
        if (status != TT_OK || found->holds_text)
            return status;
    }
}

tt_status tt_open_compression(tt_source **source, tt_error *err)
{
    tt_status status = TT_OK;
    for (unsigned depth = 0; status == TT_OK; depth++) {
        const signature *found = NULL;
        status = identify(*source, true, &found, err);
        if (!found)
            break;
        status = enter(found, depth, source, err);
    }
    return status;
}

tt_status tt_open_containers(tt_source **source, tt_form *form, tt_buffer *names, tt_error *err)
{
    const tt_status status = tt_open_nested(source, 0, form, names, err);
    return status == TT_OK && names->failed ? tt_fail_memory(err) : status;
}
