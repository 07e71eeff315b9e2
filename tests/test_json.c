/* The JSON writer, held against json-c's reader. */
#include "base/json.h"
#include "support/support.h"

#include <json-c/json.h>
#include <math.h>

static const tt_allocator heap = {0};

static void write_sample(tt_json *json)
{
    tt_json_open(json, NULL, '{');
    tt_json_int(json, "low", INT64_MIN);
    tt_json_open(json, "list", '[');
    tt_json_uint(json, NULL, UINT64_MAX);
    tt_json_real(json, NULL, NAN);
    tt_json_close(json, ']');
    tt_json_key(json, tt_str_of("a\"b"));
    tt_json_open(json, NULL, '{');
    tt_json_close(json, '}');
    tt_json_close(json, '}');
}

static void commas_and_indents_fall_into_place(void **state)
{
    (void)state;
    tt_buffer out = {.alloc = &heap};
    write_sample(&(tt_json){.out = &out});
    assert_string_equal(
        tt_buffer_terminate(&out),
        "{\"low\":-9223372036854775808,\"list\":[18446744073709551615,null],\"a\\\"b\":{}}");
    out.len = 0;
    write_sample(&(tt_json){.out = &out, .indents = true});
    assert_string_equal(tt_buffer_terminate(&out),
                        "{\n  \"low\": -9223372036854775808,\n  \"list\": [\n    "
                        "18446744073709551615,\n    null\n  ],\n  \"a\\\"b\": {}\n}");
    tt_buffer_free(&out);
}

static void any_text_reads_back_and_is_inert(void **state)
{
    static const char *const pieces[] = {
        "a",    "\"",       "\\", "</script>",        "<!--", "\n",      "\x1b",
        "\x7f", "\xc2\x9b", "é",  "\xf0\x9f\x98\x80", "\xff", "\xe2\x82"};
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        blob text = {0};
        append_bytes(&text, "", random_below(&seed, 2)); /* at times a NUL */
        for (int i = 0; i < 6; i++)
            append(&text, "%s", pieces[random_below(&seed, sizeof pieces / sizeof *pieces)]);
        tt_buffer out = {.alloc = &heap};
        tt_buffer valid = {.alloc = &heap};
        tt_json_text(&(tt_json){.out = &out, .in_script = true}, NULL,
                     (tt_str){text.data, text.len});
        tt_buffer_add_utf8(&valid, (tt_str){text.data, text.len});
        assert_null(strpbrk(tt_buffer_terminate(&out), "<\n\x1b\x7f\x9b"));
        json_object *read = json_tokener_parse(out.data);
        assert_int_equal(json_object_get_string_len(read), valid.len);
        assert_memory_equal(json_object_get_string(read), valid.data, valid.len);
        json_object_put(read);
        tt_buffer_free(&out);
        tt_buffer_free(&valid);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commas_and_indents_fall_into_place),
        cmocka_unit_test(any_text_reads_back_and_is_inert),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
