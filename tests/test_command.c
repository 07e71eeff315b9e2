/* The command line, as a shell script sees it. */
#include "support/support.h"

#include <string.h>

static void each_call_gives_its_output_and_status(void **state)
{
    static const struct {
        const char *command;
        int status;
        const char *out; /* each is a part of what is printed, or "" for nothing at all */
        const char *err;
    } cases[] = {
        {"tracetab --version", 0, "tracetab 0.", ""},
        {"tracetab --help | head -4", 0, "tracetab info trace.txt", ""},
        {"tracetab csv -h", 0, "-c, --columns", ""},
        {"tracetab help query", 0, "Usage: tracetab query", ""},
        {"tracetab", 2, "", "Usage"},
        {"tracetab cvs t", 2, "", "no command \"cvs\""},
        {"tracetab csv t --nope", 2, "", "no option --nope"},
        {"tracetab csv t -e", 2, "", "-e needs a value"},
        {"tracetab info t -o x", 2, "", "info takes no --output"},
        {"tracetab info", 2, "", "usage: tracetab info TRACE"},
        {"tracetab info t -j 0", 2, "", "--jobs takes a whole number"},
        {"tracetab info t --window 2", 2, "", "--window takes seconds"},
        {"tracetab info t --window 2:1", 2, "", "ends before it starts"},
        {"tracetab info t --memory lots", 2, "", "--memory takes a size"},
        {"tracetab info t --scope gpu", 2, "", "sched or thermal"},
        {"tracetab export t --to png -o x", 2, "", "use --to chrome or --to sqlite"},
        {"tracetab info t --clock-hz fast", 2, "", "--clock-hz takes ticks a second"},
        {"tracetab info absent.txt", 2, "", "absent.txt: No such file"},
        {"tracetab info t", 0, "354 on 4 CPUs", ""},
        {"tracetab info t --top 2", 0, "and 15 more", ""},
        {"tracetab info - --json < t", 0, "\"sched_cpus\": 4", ""},
        {"tracetab info lossy", 0, "2,108 events", ""},
        {"tracetab csv t", 2, "", "17 tables"},
        {"tracetab csv t -e sched_swich", 2, "", "did you mean \"sched_switch\""},
        {"tracetab csv t -e cpu_idle -c stat", 2, "", "did you mean \"state\""},
        {"tracetab -e cpu_idle csv t -c state,__line --window .0005:", 0, "state,__line\n-1,9\n",
         ""},
        {"tracetab csv t -e cpu_frequency", 0, "__flags,frequency,cpu\n", ""},
        {"tracetab csv lossy -e sched_switch -c __line", 0, "__line\n0\n", "lost 2,108 events"},
        {"tracetab csv lossy -e _lost", 0, "3,,2108,,,kernel\n", "lost 2,108 events"},
        {"tracetab csv lossy -e sched_switch --strict", 2, "", "--strict"},
        {"tracetab csv lossy -e sched_switch -c __line -o a/b && cat a/b/_lost.csv", 0, "2108",
         "lost"},
        {"tracetab csv t -e cpu_idle > /dev/full", 2, "", "No space left"},
        {"tracetab info t > /dev/full", 2, "", "No space left"},
        {"set -o pipefail; tracetab csv long | head -1", 0, "Time,", ""},
        {"set -o pipefail; tracetab stream long | head -1", 0, "__event", ""},
        {"printf 'a-1 [000] 1.0: e\\033[2J: k=1\\n' | tracetab info -", 0, "e\\x1b[2J", ""},
    };
    (void)state;
    run("cp testdata/captured/same-default.txt t; cp testdata/captured/overwritten.txt lossy;"
        "seq -f 'a-1 [000] %%g.0: ev: k=1' 50000 > long");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const command_result result = run("%s", cases[i].command);
        if (result.status != cases[i].status || !strstr(result.out, cases[i].out) ||
            !strstr(result.err, cases[i].err) || !*result.out != !*cases[i].out ||
            !*result.err != !*cases[i].err)
            fail_msg("%s: status %d\n%.300s\n%s", cases[i].command, result.status, result.out,
                     result.err);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_gives_its_output_and_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
