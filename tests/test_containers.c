#include "io/containers/search.h"
#include "support/support.h"
#include "support/unwrap.h"

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#define WRITTEN "testdata/written/containers/"
#define GENERATED "testdata/generated/containers/"
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const tt_allocator heap;

/* All hold the text of plain.txt. */
static const struct {
    const char *path;
    const char *names;
    const char *closing; /* a cut after this loses nothing; NULL if a cut may go unnoticed */
} samples[] = {
    {WRITTEN "plain.txt", "", NULL},
    {WRITTEN "atrace.txt", "atrace, ", NULL},
    {WRITTEN "system.json", "JSON, ", "{}}"},
    {WRITTEN "old.html", "systrace HTML, ", "\\n\";\n"},
    {WRITTEN "new.html", "systrace HTML, ", "<!-- END TRACE"},
    {GENERATED "packed.html", "systrace HTML, ", "</body>"},
    {GENERATED "two-members.gz", "gzip, ", NULL},
    {GENERATED "plain.zip", "zip, ", NULL},
    {GENERATED "plain.xz", "xz, ", ""},
    {GENERATED "plain.zst", "zstd, ", ""},
    {GENERATED "utf16.txt", "UTF-16, ", NULL},
    {GENERATED "adb.ctrace", "atrace, zlib, ", ""},
};

static tt_str str(blob bytes)
{
    return (tt_str){bytes.data, bytes.len};
}

static blob joined(tt_str first, tt_str second)
{
    blob both = {0};
    append_bytes(&both, first.ptr, first.len);
    append_bytes(&both, second.ptr, second.len);
    return both;
}

static blob text(const char *content)
{
    return joined(tt_str_of(content), tt_str_of(""));
}

static blob between(const char *before, blob middle, const char *after)
{
    return joined(str(joined(tt_str_of(before), str(middle))), tt_str_of(after));
}

static blob replaced(blob bytes, char from, const char *to)
{
    blob result = text("");
    for (tt_str rest = str(bytes); rest.len;) {
        const tt_str part = tt_str_take_until(&rest, from);
        append_bytes(&result, part.ptr, part.len);
        if (tt_str_end(part) < rest.ptr)
            append(&result, "%s", to);
    }
    return result;
}

/* Somewhere for a compressor to write, before len is set. */
static blob room_for(blob bytes)
{
    return between(formatted("%1024s", ""), bytes, "");
}

static blob deflated(blob bytes, int window_bits)
{
    blob out = room_for(bytes);
    z_stream stream = {.next_in = (Bytef *)bytes.data,
                       .avail_in = (uInt)bytes.len,
                       .next_out = (Bytef *)out.data,
                       .avail_out = (uInt)out.len};
    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, window_bits, 8, 0), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return joined((tt_str){out.data, stream.total_out}, tt_str_of(""));
}

static blob gzip(blob bytes)
{
    return deflated(bytes, MAX_WBITS + 16);
}

static blob zlib(blob bytes)
{
    return deflated(bytes, MAX_WBITS);
}

static blob xz(blob bytes)
{
    const blob out = room_for(bytes);
    size_t len = 0;
    assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, (uint8_t *)bytes.data,
                                             bytes.len, (uint8_t *)out.data, &len, out.len),
                     LZMA_OK);
    return joined((tt_str){out.data, len}, tt_str_of(""));
}

static blob zstd(blob bytes)
{
    const blob out = room_for(bytes);
    const size_t len = ZSTD_compress(out.data, out.len, bytes.data, bytes.len, 1);
    assert_false(ZSTD_isError(len));
    return joined((tt_str){out.data, len}, tt_str_of(""));
}

static blob marked(blob bytes)
{
    return between("\xef\xbb\xbf", bytes, "");
}

static blob crlf(blob bytes)
{
    return replaced(bytes, '\n', "\r\n");
}

static blob utf16_big_endian(blob ascii)
{
    blob out = text("\xfe\xff");
    for (size_t i = 0; i < ascii.len; i++)
        append_bytes(&out, (char[]){0, ascii.data[i]}, 2);
    return out;
}

static blob atrace(blob bytes)
{
    return between("* daemon started successfully\ncapturing trace... done\nTRACE:\n", bytes, "");
}

static blob old_html(blob trace)
{
    return between("<html>\n<script>\nvar linuxPerfData = \"\\\n", replaced(trace, '\n', "\\n\\\n"),
                   "\";\n</script>\n</html>\n");
}

static blob new_html(blob trace)
{
    return between("\n<!doctype html><script class=\"trace-data\">", trace, "</script>");
}

static blob json(blob trace)
{
    const blob escaped = replaced(replaced(trace, '\\', "\\\\"), '"', "\\\"");
    return between("{\"systemTraceEvents\":\"", replaced(escaped, '\n', "\\n"), "\"}");
}

/* Without the blank lines and carriage returns that the text reader ignores. */
static const char *filled_lines(tt_str content)
{
    blob lines = text("");
    for (size_t i = 0, kept = 0; i < content.len; i++) {
        const char c = content.ptr[i];
        if (c != '\r' && (c != '\n' || kept))
            append_bytes(&lines, &c, 1);
        kept = c == '\n' ? 0 : kept + (c != '\r');
    }
    return lines.data;
}

static void assert_holds(blob file, const char *names, blob trace)
{
    static const size_t pieces[] = {1, 17, 1500};
    unwrapped whole = unwrap(&heap, str(file), WHOLE, SIZE_MAX);
    assert_ok(whole.status, &whole.error);
    assert_int_equal(whole.form, TT_FORM_TEXT);
    assert_string_equal(tt_buffer_terminate(&whole.names), names);
    assert_string_equal(filled_lines(tt_buffer_str(&whole.content)), trace.data);
    for (size_t i = 0; i < COUNT(pieces); i++) {
        unwrapped split = unwrap(&heap, str(file), pieces[i], SIZE_MAX);
        assert_ok(split.status, &split.error);
        if (!tt_str_equal(tt_buffer_str(&split.content), tt_buffer_str(&whole.content)))
            fail_msg("%sin pieces of %zu differs", names, pieces[i]);
        unwrapped_free(&split);
    }
    unwrapped_free(&whole);
}

/* Returns what came out before the failure. */
static const char *assert_fails(blob file, tt_status status, const char *message)
{
    unwrapped result = unwrap(&heap, str(file), WHOLE, SIZE_MAX);
    if (result.status != status)
        fail_msg("status %d where \"%s\" was expected", result.status, message);
    assert_contains(result.error.message, message);
    const char *content = filled_lines(tt_buffer_str(&result.content));
    unwrapped_free(&result);
    return content;
}

static void every_sample_holds_the_plain_trace(void **state)
{
    (void)state;
    const blob plain = read_file(WRITTEN "plain.txt");
    for (size_t i = 0; i < COUNT(samples); i++) {
        const blob file = read_file(samples[i].path);
        assert_holds(file, samples[i].names, plain);
        assert_holds(gzip(file), formatted("gzip, %s", samples[i].names), plain);
        if (tt_str_starts(tt_str_of(samples[i].path), WRITTEN))
            assert_holds(marked(crlf(file)), formatted("byte-order mark, %s", samples[i].names),
                         plain);
    }
}

static void nestings_give_the_same_tables(void **state)
{
    static const struct {
        const char *names;
        blob (*wrap[4])(blob); /* innermost first */
    } cases[] = {
        {"zlib, ", {zlib}},
        {"xz, ", {xz}},
        {"zstd, ", {zstd}},
        {"JSON, ", {json}},
        {"atrace, ", {atrace}},
        {"byte-order mark, ", {marked}},
        {"atrace, zlib, ", {zlib, atrace}},
        {"atrace, zlib, ", {zlib, atrace, crlf}},
        {"xz, atrace, zlib, ", {zlib, atrace, crlf, xz}},
        {"UTF-16, atrace, ", {atrace, crlf, utf16_big_endian}},
        {"gzip, systrace HTML, ", {old_html, crlf, gzip}},
        {"zstd, systrace HTML, ", {new_html, zstd}},
        {"zstd, xz, gzip, JSON, ", {json, gzip, xz, zstd}},
    };
    (void)state;
    const blob plain = read_file("testdata/captured/same-default.txt");
    for (size_t i = 0; i < plain.len; i++) /* UTF-16 cannot hold a name cut mid-character */
        plain.data[i] = (char)(plain.data[i] & 0x80 ? '?' : plain.data[i]);
    tt_trace *expected = load_bytes(plain.data, plain.len, NULL);
    for (size_t i = 0; i < COUNT(cases); i++) {
        blob file = plain;
        for (size_t k = 0; k < COUNT(cases[i].wrap) && cases[i].wrap[k]; k++)
            file = cases[i].wrap[k](file);
        assert_holds(file, cases[i].names, plain);

        write_file("trace", file.data, file.len);
        tt_trace *trace = load_path("trace");
        assert_string_equal(trace_csv(trace), trace_csv(expected));
        assert_null(tt_trace_summary(trace)->damage);
        tt_trace_free(trace);
    }
    tt_trace_free(expected);
}

static void members_follow_each_other(void **state)
{
    static const struct {
        const char *names;
        blob (*wrap)(blob);
    } cases[] = {{"gzip, ", gzip}, {"zlib, ", zlib}, {"xz, ", xz}, {"zstd, ", zstd}};
    (void)state;
    blob lines = text("");
    for (unsigned i = 0; i < 3000; i++) /* more than one zstd block */
        append(&lines, "pump-%u [000] 1.000001: tick: remaining=%u\n", i, i * i);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const blob member = cases[i].wrap(lines);
        const blob with_empty = joined(str(member), str(cases[i].wrap(text(""))));
        assert_holds(joined(str(with_empty), str(member)), cases[i].names,
                     joined(str(lines), str(lines)));
        const blob with_junk = between("", member, "# tracer: of another file\n");
        assert_string_equal(assert_fails(with_junk, TT_ERR_DAMAGED, " data"), lines.data);
    }
    assert_holds(joined(str(gzip(lines)), (tt_str){"\0\0\r\n", 4}), "gzip, ", lines);
    assert_holds(between("", zlib(lines), "U\x87 left over\nhikey960:/ # "), "zlib, ", lines);
    const blob capture = atrace(zlib(lines));
    assert_fails(joined(str(capture), str(capture)), TT_ERR_DAMAGED, "follows the zlib data");
    const blob overwritten = between("", capture, formatted("U%5000s", "left over"));
    assert_fails(joined(str(overwritten), str(capture)), TT_ERR_DAMAGED, "another trace follows");
}

static void lines_keep_their_numbers(void **state)
{
    static const char *const paths[] = {WRITTEN "atrace.txt", WRITTEN "old.html",
                                        WRITTEN "new.html"};
    (void)state;
    for (size_t i = 0; i < COUNT(paths); i++) {
        const blob file = read_file(paths[i]);
        unwrapped result = unwrap(&heap, str(file), WHOLE, SIZE_MAX);
        tt_str theirs = str(file);
        for (tt_str ours = tt_buffer_str(&result.content); ours.len;) {
            const tt_str line = tt_str_take_until(&ours, '\n');
            const tt_str original = tt_str_take_until(&theirs, '\n');
            assert_in_range(line.len, 0, original.len);
            assert_memory_equal(line.ptr, original.ptr, line.len);
        }
        assert_int_equal(theirs.len, 0);
        unwrapped_free(&result);
    }
}

static void check_cut(size_t sample, blob file, size_t len, const char *plain)
{
    unwrapped result = unwrap(&heap, (tt_str){file.data, len}, WHOLE, SIZE_MAX);
    const bool recognised = tt_str_is(tt_buffer_str(&result.names), samples[sample].names);
    const char *content = filled_lines(tt_buffer_str(&result.content));
    const char *closing = samples[sample].closing;
    const bool closed = closing && *closing && tt_str_find((tt_str){file.data, len}, closing);
    /* A cut just after a marker's own "</script>" looks like a block's end, and ends the line. */
    const size_t compared = strlen(content) - tt_str_ends(tt_str_of(content), "go()\n");
    if (recognised && strncmp(plain, content, compared) != 0)
        fail_msg("%s cut at %zu gives %s", samples[sample].path, len, content);
    if (recognised && closing && (result.status == TT_OK) != closed)
        fail_msg("%s cut at %zu gives status %d", samples[sample].path, len, result.status);
    if (result.status != TT_OK && *content) {
        assert_int_equal(result.status, TT_ERR_DAMAGED);
        assert_contains(result.error.message, "ends early");
    }
    unwrapped_free(&result);
}

static void every_cut_keeps_the_good_bytes_and_is_noticed(void **state)
{
    (void)state;
    const blob plain = read_file(WRITTEN "plain.txt");
    for (size_t i = 0; i < COUNT(samples); i++) {
        const blob file = read_file(samples[i].path);
        for (size_t len = 0; len < file.len; len++)
            check_cut(i, file, len, plain.data);
    }
    blob last_byte_gone = gzip(json(plain));
    last_byte_gone.len--;
    assert_fails(last_byte_gone, TT_ERR_DAMAGED, "the gzip data ends early");
}

static void damage_is_named(void **state)
{
    (void)state;
    const blob plain = read_file(WRITTEN "plain.txt");
    const blob wrong_sum = gzip(plain);
    wrong_sum.data[wrong_sum.len - 6] ^= 1;
    assert_string_equal(assert_fails(wrong_sum, TT_ERR_DAMAGED, "gzip data is corrupt"),
                        plain.data);
    for (size_t i = 0; i < 2; i++) {
        const blob file = read_file(i ? GENERATED "plain.xz" : GENERATED "plain.zst");
        file.data[file.len / 2] ^= 1;
        assert_fails(file, TT_ERR_DAMAGED, "data is corrupt");
    }
    const blob wrong_escape = text("{\"systemTraceEvents\": \"one\\ntw\\o\"}");
    assert_string_equal(assert_fails(wrong_escape, TT_ERR_DAMAGED, "bad escape: \\o"), "one\ntw");
    assert_fails(text("<html><script id=\"viewer-data\">H4sI?</script></html>"), TT_ERR_DAMAGED,
                 "base64 block");
    assert_fails(between("", utf16_big_endian(text("a\n")), "x"), TT_ERR_DAMAGED, "UTF-16");
}

static void corrupt_data_gives_the_same_in_any_pieces(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(samples); i++) {
        const blob file = read_file(samples[i].path);
        for (size_t at = 0; at < 40; at++) {
            const char original = file.data[at];
            file.data[at] = (char)(at % 2 ? 9 : 0);
            assert_true(same_in_pieces(str(file), 17));
            file.data[at] = original;
        }
    }
}

static void half_a_surrogate_pair_loses_nothing_else(void **state)
{
    (void)state;
    const tt_str bytes = {"\xff\xfe"
                          "a\0\x3d\xd8"
                          "b\0\0\xdc"
                          "c\0",
                          12};
    assert_holds(joined(bytes, tt_str_of("")), "UTF-16, ",
                 text("a\xef\xbf\xbd"
                      "b\xef\xbf\xbd"
                      "c"));
}

static void json_escapes_are_decoded(void **state)
{
    (void)state;
    assert_holds(
        text("{\"systemTraceEvents\": \"\\u003Cidle>\\t\\/\\u00e9\\ud83d\\ude00\\ud83dx\\udc00\"}"),
        "JSON, ", text("<idle>\t/\xc3\xa9\xf0\x9f\x98\x80\xef\xbf\xbdx\xef\xbf\xbd\n"));
}

static void vector_searches_agree_at_every_place(void **state)
{
    (void)state;
    for (size_t len = 0; len < 50; len++) {
        for (size_t at = 0; at <= len; at++) {
            char *bytes = memset(malloc(len + !len), '<', len);
            if (at < len)
                bytes[at] = '/';
            const tt_str searched = {bytes, len};
            assert_int_equal(tt_find_either(searched, '"', '/'), at);
            assert_int_equal(tt_find_either(searched, '/', '"'), at);
            assert_int_equal(tt_find_pair(searched, '<', '/'), at && at < len ? at - 1 : len);
            free(bytes);
        }
    }
}

static void foreign_files_are_named(void **state)
{
    static const struct {
        const char *content;
        const char *message;
    } cases[] = {
        {"BZh51AY&SY", "bzip2 -dc"},
        {"PERFILE2h", "perf script"},
        {"{\"traceEvents\": [], \"systemTraceEvents\": {}}", "JSON with no ftrace text"},
        {"{\"systemTraceEvents\": \"\"}", "JSON with no ftrace text"},
        {"[\n{\"ph\": \"B\"},\n", "JSON with no ftrace text"},
        {"{}\n", "JSON with no ftrace text"},
        {"<html><body>Hello</body></html>", "HTML page with no ftrace text"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_fails(text(cases[i].content), TT_ERR_FORMAT, cases[i].message);
        assert_fails(gzip(text(cases[i].content)), TT_ERR_FORMAT, cases[i].message);
    }
    assert_int_equal(run("tar -cf trace.tar " WRITTEN "plain.txt").status, 0);
    assert_fails(read_file("trace.tar"), TT_ERR_FORMAT, "a tar archive");
}

static void compression_can_be_opened_alone(void **state)
{
    (void)state;
    tt_source *source = trickle_new(&heap, str(xz(gzip(text("PK\3\4")))), WHOLE, false);
    tt_error err;
    tt_str content;
    assert_ok(tt_open_compression(&source, &err), &err);
    assert_ok(tt_source_peek(source, 10, &content, &err), &err);
    assert_true(tt_str_is(content, "PK\3\4"));
    tt_source_close(source);
}

static void limits_are_named(void **state)
{
    (void)state;
    blob file = text("# tracer: nop\n");
    for (int depth = 0; depth < 8; depth++)
        file = gzip(file);
    assert_holds(file, "gzip, gzip, gzip, gzip, gzip, gzip, gzip, gzip, ", text("# tracer: nop\n"));
    assert_fails(gzip(file), TT_ERR_LIMIT, "nested deeper than the limit of 8");

    const tt_str window_of_256_mib = {"\x28\xb5\x2f\xfd\0\x90\0\0\0", 9};
    assert_fails(joined(window_of_256_mib, tt_str_of("")), TT_ERR_LIMIT, "limit of 128 MiB");

    /* A block header with one LZMA2 filter, whose dictionary is 256 MiB. */
    uint8_t header[12] = {2, 0, 0x21, 1, 32};
    const uint32_t sum = lzma_crc32(header, 8, 0);
    for (unsigned i = 0; i < 4; i++)
        header[8 + i] = (uint8_t)(sum >> 8 * i);
    const tt_str stream_header = {xz(text("")).data, LZMA_STREAM_HEADER_SIZE};
    assert_fails(joined(stream_header, (tt_str){(char *)header, sizeof header}), TT_ERR_LIMIT,
                 "limit of 128 MiB");
}

static void binary_forms_are_told_from_text(void **state)
{
    const struct {
        blob content;
        tt_form form;
    } cases[] = {
        {read_file("testdata/captured/syscalls.dat"), TT_FORM_TRACE_DAT},
        {text("\n\4\x40\1\x50\1\n\4\x40\2\x50\1"), TT_FORM_PERFETTO},
        {text("\n\n\n"), TT_FORM_TEXT},
        {text("\n\n# tracer: nop\n"), TT_FORM_TEXT},
        {text("{pool}-7 [000] 1.000001: a: b=1\n"), TT_FORM_TEXT},
        {text("<idle>-0 [000] 1.000001: a: b=1\nTRACE:\n"), TT_FORM_TEXT},
        {text("[    1.234567] Dumping ftrace buffer:\n"), TT_FORM_TEXT},
    };
    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        unwrapped result = unwrap(&heap, str(gzip(cases[i].content)), 100, SIZE_MAX);
        assert_ok(result.status, &result.error);
        assert_int_equal(result.form, cases[i].form);
        assert_true(tt_str_equal(tt_buffer_str(&result.content), str(cases[i].content)));
        unwrapped_free(&result);
    }
}

static void assert_arrives_without_waiting(blob input, const char *line)
{
    tt_source *source = trickle_new(&heap, str(input), 1, true);
    tt_buffer names = {&heap};
    tt_form form;
    tt_error err;
    assert_ok(tt_open_containers(&source, &form, &names, &err), &err);
    blob content = text("");
    while (!strstr(content.data, line)) {
        char byte;
        size_t got;
        assert_ok(tt_source_read(source, &byte, 1, &got, &err), &err);
        append_bytes(&content, &byte, got);
    }
    tt_source_close(source);
    tt_buffer_free(&names);
}

static void a_live_trace_is_not_held_up(void **state)
{
    static const char *const lines[] = {
        "# tracer: nop\n",
        "  app-412 [001] d.h2. 81.000250: ev: k=1\n",
        "x-412 [001] d.h2. 12: ev: k=1\n",
        "  app-412     1d.h2.    81.000250: ev: k=1\n",
        "  app-412     1d.h2.  250us+: ev: k=1\n",
        "app 412 1 9 00000002 0000001f [04d3f73a] 0.250ms (+0.012ms): ev: k=1\n",
        " 1)               |  vfs_read() {\n",
    };
    (void)state;
    for (size_t i = 0; i < COUNT(lines); i++) {
        const blob line = text(lines[i]);
        assert_arrives_without_waiting(line, line.data);
        assert_arrives_without_waiting(between("\n$ cat trace_pipe\n", line, ""), line.data);
        assert_arrives_without_waiting(crlf(atrace(line)), formatted("%.10s", line.data));
        assert_arrives_without_waiting(utf16_big_endian(line), line.data);
        assert_arrives_without_waiting(gzip(line), line.data);
    }
}

static tt_status unwrap_file(const tt_options *options, void *file)
{
    unwrapped result = unwrap(&options->allocator, str(*(blob *)file), 4096, SIZE_MAX);
    unwrapped_free(&result);
    return result.status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(samples); i++) {
        blob file = read_file(samples[i].path);
        fail_each_allocation(unwrap_file, &file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_holds_the_plain_trace),
        cmocka_unit_test(nestings_give_the_same_tables),
        cmocka_unit_test(members_follow_each_other),
        cmocka_unit_test(lines_keep_their_numbers),
        cmocka_unit_test(every_cut_keeps_the_good_bytes_and_is_noticed),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(corrupt_data_gives_the_same_in_any_pieces),
        cmocka_unit_test(half_a_surrogate_pair_loses_nothing_else),
        cmocka_unit_test(json_escapes_are_decoded),
        cmocka_unit_test(vector_searches_agree_at_every_place),
        cmocka_unit_test(foreign_files_are_named),
        cmocka_unit_test(compression_can_be_opened_alone),
        cmocka_unit_test(limits_are_named),
        cmocka_unit_test(binary_forms_are_told_from_text),
        cmocka_unit_test(a_live_trace_is_not_held_up),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
