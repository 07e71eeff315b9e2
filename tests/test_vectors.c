/* Vector code against plain loops, at every length and with nothing to read past. */
#include "support/support.h"

#include "base/memo.h"
#include "fields/layout.h"
#include "fields/plain_number.h"
#include "fields/token.h"

#include <stdlib.h>

static void the_first_hit_is_the_portable_one(void **state)
{
    (void)state;
    for (unsigned bits = 0; bits < 1U << TT_VECTOR_BYTES; bits++) {
        tt_hits hits = {0};
        for (unsigned i = 0; i < TT_VECTOR_BYTES; i++)
            hits[i] = bits >> i & 1 ? -1 : 0;
        assert_int_equal(tt_first_hit(hits), tt_first_hit_portable(hits));
    }
}

static void assert_scans_agree(tt_str text)
{
    const char *const end = tt_str_end(text);
    tt_str rest = text;
    assert_ptr_equal(tt_find_blank(text.ptr, end, end),
                     tt_str_end(tt_str_take_while(&rest, tt_is_not_blank)));

    uint64_t ours = 0;
    uint64_t plain = 0;
    rest = (tt_str){text.ptr, text.len < TT_VECTOR_BYTES ? text.len : TT_VECTOR_BYTES};
    tt_take_uint(&rest, &plain);
    assert_int_equal(tt_front_decimal(text, end, &ours), rest.ptr - text.ptr);
    assert_int_equal(ours, plain);

    tt_str our_rest = rest = text;
    const bool is_hex = tt_take_hex(&rest, &plain);
    assert_int_equal(tt_take_plain_hex(&our_rest, &ours), is_hex);
    assert_true(!is_hex || (ours == plain && our_rest.len == rest.len));

    tt_value value;
    const size_t len = tt_front_plain_number(text, end, &value);
    if (!len)
        return;
    rest = text;
    assert_int_equal(tt_take_text_token(&rest), TT_TOKEN_NUMBER);
    assert_int_equal(rest.ptr - text.ptr, len);
    const tt_value expected = tt_value_by_look((tt_str){text.ptr, len});
    assert_true(value.kind == expected.kind && value.u == expected.u && value.len == expected.len);
}

static void scans_agree_with_plain_loops(void **state)
{
    static const char *const alphabets[] = {"0123456789", "0123456789abcdef",
                                            "0019afAFgx_. \t,)]:/(\xb0"};
    (void)state;
    uint64_t seed = 1;
    for (unsigned round = 0; round < 30000; round++) {
        const size_t len = 1 + random_below(&seed, 40);
        const size_t run = random_below(&seed, 20);
        char *text = malloc(len);
        assert_non_null(text);
        for (size_t i = 0; i < len; i++) {
            const char *alphabet = alphabets[i < run ? round % 2 : 2];
            text[i] = alphabet[random_below(&seed, strlen(alphabet))];
        }
        if (round % 3 == 0 && len > 2) {
            text[0] = '0';
            text[1] = 'x';
        }
        assert_scans_agree((tt_str){text, len});
        free(text);
    }
}

static void a_literal_is_found_after_a_value_of_any_length(void **state)
{
    static const char *const endings[] = {", ", ",", ", x"}; /* an editor may trim the blank */
    static tt_fields fields;
    (void)state;
    const tt_allocator alloc = {0};
    tt_store store;
    tt_store_init(&store, &alloc);
    tt_arena arena = {.store = &store};
    fields.arena = &arena;
    tt_layout layout;
    assert_int_equal(tt_layout_compile(&arena, tt_str_of("{a}, {b}"), &layout, NULL, NULL), TT_OK);
    for (int len = 1; len <= 3 * TT_VECTOR_BYTES; len++) {
        for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
            const tt_str payload = tt_str_of(formatted("%0*d%s", len, 0, endings[i]));
            assert_true(tt_layout_match(&layout, payload, tt_clear_fields(&fields), NULL));
            assert_int_equal(fields.items[0].value.len, len);
        }
    }
    tt_store_free(&store);
}

/* Bytes that are not 0 and differ from their neighbours, with nothing to read around them. */
static char *counting_bytes(size_t len)
{
    char *bytes = malloc(len);
    assert_non_null(bytes);
    for (size_t i = 0; i < len; i++)
        bytes[i] = (char)(255 - i % 251);
    return bytes;
}

static void a_load_stops_at_its_limit(void **state)
{
    (void)state;
    for (size_t len = 1; len <= TT_VECTOR_BYTES + 1; len++) {
        char *bytes = counting_bytes(len);
        for (size_t at = 0; at <= len; at++) {
            const tt_bytes16 loaded = tt_load_before(bytes + at, bytes + len);
            for (size_t i = 0; i < TT_VECTOR_BYTES; i++)
                assert_int_equal(loaded[i], at + i < len ? (uint8_t)bytes[at + i] : 0);
        }
        free(bytes);
    }
}

static void the_memo_looks_at_every_byte_of_a_key(void **state)
{
    (void)state;
    for (size_t len = 1; len <= 3 * TT_MEMO_STRIDE + 1; len++) {
        char *kept = counting_bytes(len);
        char *bytes = counting_bytes(len);
        const tt_str key = {bytes, len};
        const uint32_t hash = tt_memo_hash((tt_str){kept, len});
        assert_true(tt_memo_keys_equal(kept, key));
        assert_int_equal(tt_memo_hash(key), hash);
        for (size_t i = 0; i < len; i++) {
            bytes[i] ^= 1;
            assert_false(tt_memo_keys_equal(kept, key));
            assert_int_not_equal(tt_memo_hash(key), hash);
            bytes[i] ^= 1;
        }
        free(bytes);
        free(kept);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_hit_is_the_portable_one),
        cmocka_unit_test(scans_agree_with_plain_loops),
        cmocka_unit_test(a_literal_is_found_after_a_value_of_any_length),
        cmocka_unit_test(a_load_stops_at_its_limit),
        cmocka_unit_test(the_memo_looks_at_every_byte_of_a_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
