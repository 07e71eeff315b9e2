/*
 * The examples in the manual's pages on analyses, each command with its output.
 * `test_ci_example FILE` writes their simulated trace anew, to be packed with xz.
 */
#include "support/board.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEED = 4,
    MILLISECONDS = 4000,
};

static void the_trace_is_the_simulation_s(void **state)
{
    (void)state;
    tt_trace *stored = load_path("testdata/generated/hikey960/new.txt.xz");
    tt_trace *simulated = load_board(SEED, MILLISECONDS, FAULT_NONE, NULL);
    assert_true(strcmp(trace_csv(stored), trace_csv(simulated)) == 0);
    tt_trace_free(stored);
    tt_trace_free(simulated);
}

/* Runs each "$ " line of a console block, and compares its output with the lines after it. */
static size_t run_block(const char *block)
{
    size_t commands = 0;
    for (const char *prompt = strstr(block, "\n$ "); prompt; commands++) {
        const char *command = prompt + strlen("\n$ ");
        const char *command_end = strchr(command, '\n');
        assert_non_null(command_end);
        prompt = strstr(command_end, "\n$ ");
        const size_t len = prompt ? (size_t)(prompt - command_end) : strlen(command_end + 1);
        const command_result result = run("(%.*s) 2>&1", (int)(command_end - command), command);
        assert_string_equal(result.out, formatted("%.*s", (int)len, command_end + 1));
    }
    return commands;
}

static void the_commands_print_what_the_docs_show(void **state)
{
    static const char *const pages[] = {"ci.md", "analyses.md"};
    (void)state;
    if (!TT_WITH_SQL)
        skip();
    assert_int_equal(run("cp -r testdata/captured/board/* testdata/generated/hikey960/* .").status,
                     0);
    for (size_t i = 0; i < sizeof pages / sizeof *pages; i++) {
        size_t commands = 0;
        char *page = read_file(formatted("testdata/../docs/%s", pages[i])).data;
        for (char *block = NULL; (block = strstr(page, "```console\n"));) {
            page = strstr(block + 1, "```");
            assert_non_null(page);
            *page++ = '\0';
            commands += run_block(block);
        }
        assert_true(commands > 1);
    }
}

int main(int argc, char **argv)
{
    if (argc == 2) {
        const blob capture = capture_board(SEED, MILLISECONDS, FAULT_NONE);
        write_file(argv[1], capture.data, capture.len);
        free(capture.data);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_trace_is_the_simulation_s),
        cmocka_unit_test(the_commands_print_what_the_docs_show),
    };
    return argc == 2 ? 0 : cmocka_run_group_tests(tests, NULL, NULL);
}
