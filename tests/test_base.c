#include "support/support.h"

#include "base/map.h"
#include "base/number.h"
#include "base/scan.h"
#include "base/suggest.h"
#include "table/time.h"
#include "table/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t random_bits(uint64_t *seed)
{
    return random_below(seed, UINT64_MAX) >> random_below(seed, 64);
}

static void integers_print_as_printf_does(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        const uint64_t number = i < 1200 ? (uint64_t)i : random_bits(&seed);
        char text[TT_NUMBER_ROOM];
        *tt_put_uint(text, number) = '\0';
        assert_string_equal(text, formatted("%" PRIu64, number));
        *tt_put_int(text, (int64_t)~number) = '\0';
        assert_string_equal(text, formatted("%" PRId64, (int64_t)~number));
        *tt_put_hex(text, number, 4, false) = '\0';
        assert_string_equal(text, formatted("0x%04" PRIx64, number));
        *tt_put_hex(text, number, (unsigned)i % 33, true) = '\0';
        assert_string_equal(text, formatted("0x%0*" PRIX64, i % 33 ? i % 33 : 1, number));
    }
}

static void doubles_read_back_the_same(void **state)
{
    static const struct {
        double number;
        const char *text;
    } cases[] = {{0.1, "0.1"},      {-2.5, "-2.5"},     {3, "3"},
                 {1e300, "1e+300"}, {5e-324, "5e-324"}, {0.3, "0.3"}};
    (void)state;
    char text[TT_NUMBER_ROOM];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        *tt_put_real(text, cases[i].number) = '\0';
        assert_string_equal(text, cases[i].text);
    }
    uint64_t seed = 2;
    for (int i = 0; i < 50000; i++) {
        const double number =
            ldexp((double)random_bits(&seed), (int)random_below(&seed, 160) - 130);
        *tt_put_real(text, number) = '\0';
        if (strtod(text, NULL) != number)
            fail_msg("%a printed as %s", number, text);
    }
}

static void a_time_after_a_tie_has_the_fewest_decimals(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int i = 0; i < 20000; i++) {
        const uint64_t micros = 1 + (random_bits(&seed) >> (20 + random_below(&seed, 44)));
        double time = (double)micros / 1e6;
        for (uint64_t steps = 1 + random_below(&seed, 3); steps; steps--)
            time = nextafter(time, INFINITY);
        char text[TT_NUMBER_ROOM];
        char fewest[TT_NUMBER_ROOM] = "0";
        for (int decimals = 1; strtod(fewest, NULL) != time; decimals++)
            (void)snprintf(fewest, sizeof fewest, "%.*f", decimals, time);
        *tt_put_real(text, time) = '\0';
        assert_string_equal(text, fewest);
    }
}

static void seconds_are_the_double_that_their_digits_give(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 50000; i++) {
        const int64_t ns = (int64_t)(random_bits(&seed) >> 1);
        char text[TT_NUMBER_ROOM];
        *tt_put_seconds(text, ns) = '\0';
        int64_t back = 0;
        if (strtod(text, NULL) != tt_seconds_of(ns) ||
            !tt_parse_seconds(text, strlen(text), &back) || back != ns)
            fail_msg("%" PRId64 " printed as %s", ns, text);
    }
}

static void timestamps_are_exact(void **state)
{
    static const struct {
        const char *text;
        int64_t ns; /* -1 if it is refused */
    } cases[] = {
        {"1.000001", 1000001000},
        {"7", 7000000000},
        {"9223372036.854775807", INT64_MAX},
        {"9223372036.854775808", -1},
        {"", -1},
        {"1.5s", -1},
        {"-1", -1},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int64_t ns = 0;
        if (!tt_parse_seconds(cases[i].text, strlen(cases[i].text), &ns))
            ns = -1;
        if (ns != cases[i].ns)
            fail_msg("\"%s\" gave %" PRId64, cases[i].text, ns);
    }
}

static void a_cell_is_a_number_only_if_it_prints_back(void **state)
{
    static const struct {
        const char *text;
        tt_kind kind;
    } cases[] = {
        {"0", TT_INT},
        {"-3", TT_INT},
        {"-9223372036854775808", TT_INT},
        {"18446744073709551615", TT_UINT},
        {"18446744073709551616", TT_TEXT},
        {"-9223372036854775809", TT_TEXT},
        {"007", TT_TEXT},
        {"-0", TT_TEXT},
        {"+4", TT_TEXT},
        {"0x00ff", TT_HEX},
        {"0xFF", TT_HEX},
        {"0xFf", TT_TEXT},
        {"0x", TT_TEXT},
        {"0x1ffffffffffffffff", TT_TEXT},
        {"1.50", TT_DECIMAL},
        {"-0.5", TT_DECIMAL},
        {"1.", TT_TEXT},
        {"1.2.3", TT_TEXT},
        {"1e3", TT_TEXT},
        {"", TT_TEXT},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const tt_value value = tt_value_by_look(tt_str_of(cases[i].text));
        tt_number_text scratch;
        tt_str back;
        back.ptr = tt_value_text(value, &scratch, &back.len);
        if (value.kind != cases[i].kind || !tt_str_is(back, cases[i].text))
            fail_msg("\"%s\" has kind %d and prints as \"%.*s\"", cases[i].text, value.kind,
                     (int)back.len, back.ptr);
    }
}

static void vector_and_portable_scans_agree(void **state)
{
    enum {
        LONGEST = 200
    };
    (void)state;
    uint64_t seed = 4;
    for (size_t len = 0; len < LONGEST; len++) {
        for (size_t offset = 0; offset < 64; offset++) {
            char *block =
                malloc(offset + len + 1); /* so that a sanitizer sees a read past the end */
            char *text = block + offset + 1;
            const uint64_t rarity = 1 + random_below(&seed, 80);
            size_t newlines = 0;
            for (size_t i = 0; i < len; i++) {
                text[i] =
                    (char)(random_below(&seed, rarity) ? 11 + random_below(&seed, 245) : '\n');
                newlines += text[i] == '\n';
            }
            if (len && random_below(&seed, 4) == 0) {
                char *byte = &text[random_below(&seed, len)];
                newlines -= *byte == '\n';
                *byte = '\0';
            }
            const bool is_odd = memchr(text, '\0', len) || memchr(text, '\033', len);
            uint32_t portable[LONGEST + 2];
            uint32_t vector[LONGEST + 2];
            const tt_line_scan scans[] = {
                tt_scan_lines(TT_ISA_PORTABLE, (tt_str){text, len}, 0, portable),
                tt_scan_lines(tt_best_isa(), (tt_str){text, len}, 0, vector),
            };
            for (size_t i = 0; i < 2; i++) {
                assert_int_equal(scans[i].newlines, newlines);
                assert_int_equal(scans[i].has_nul_or_escape, is_odd);
            }
            assert_memory_equal(portable, vector, newlines * sizeof *vector);
            free(block);
        }
    }
}

static void terminal_text_has_no_control_characters(void **state)
{
    static const struct {
        const char *text;
        const char *printable;
        size_t width;
    } cases[] = {
        {"a\033[2Jb\n", "a\\x1b[2Jb\\x0a", 13},
        {"cut\xe6\x97", "cut\xef\xbf\xbd", 4},
        {"\xe6\x97\xa5", "\xe6\x97\xa5", 2},
        {"\xc2\x9b", "\\x9b", 4},
    };
    (void)state;
    char out[32];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(tt_printable(cases[i].text, strlen(cases[i].text), out, sizeof out),
                         cases[i].width);
        assert_string_equal(out, cases[i].printable);
    }
    tt_printable("ab\xe6\x97\xa5", 5, out, 5);
    assert_string_equal(out, "ab");
}

static void a_map_numbers_keys_in_order(void **state)
{
    (void)state;
    const tt_allocator alloc = {0};
    tt_map map = {.alloc = &alloc};
    for (size_t i = 0; i < 3000; i++)
        assert_int_equal(tt_map_add(&map, tt_str_of(formatted("%zu", i % 1000))), i % 1000);
    assert_true(tt_str_is(tt_map_key(&map, 999), "999"));
    assert_int_equal(tt_map_find(&map, tt_str_of("1000")), TT_MAP_NONE);
    tt_map_free(&map);
}

static void the_nearest_name_is_suggested_first(void **state)
{
    (void)state;
    tt_suggester near = {.wanted = tt_str_of("sched_wakup")};
    tt_suggester_offer(&near, "cpu_idle");
    assert_string_equal(tt_suggestion(&near), "");
    tt_suggester_offer(&near, "sched_waking");
    tt_suggester_offer(&near, "sched_wakeup");
    assert_string_equal(tt_suggestion(&near),
                        "; did you mean \"sched_wakeup\" or \"sched_waking\"?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_print_as_printf_does),
        cmocka_unit_test(doubles_read_back_the_same),
        cmocka_unit_test(a_time_after_a_tie_has_the_fewest_decimals),
        cmocka_unit_test(seconds_are_the_double_that_their_digits_give),
        cmocka_unit_test(timestamps_are_exact),
        cmocka_unit_test(a_cell_is_a_number_only_if_it_prints_back),
        cmocka_unit_test(vector_and_portable_scans_agree),
        cmocka_unit_test(terminal_text_has_no_control_characters),
        cmocka_unit_test(a_map_numbers_keys_in_order),
        cmocka_unit_test(the_nearest_name_is_suggested_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
