/* No command destroys a file, and none leaves a hidden one behind. */
#include "base/file.h"
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

static int start_afresh(void **state)
{
    (void)state;
    return run("find . -mindepth 1 -maxdepth 1 ! -name testdata -exec rm -rf {} +;"
               "cp testdata/captured/same-default.txt t;"
               "for e in a b c; do echo \"x-1 [000] 1.0: $e: n=1\" > $e; done; cat a b > ab")
        .status;
}

static void expect(int status, const char *message, const char *command)
{
    const command_result result = run("%s", command);
    if (result.status != status || !strstr(result.err, message))
        fail_msg("%s: status %d\n%s", command, result.status, result.err);
}

static char *entries(void)
{
    return run("LC_ALL=C ls -A out | tr '\\n' ' '").out;
}

static char *listed(void)
{
    return run("grep -oP '\"path\": \"\\K[^\"]+' out/datapackage.json | sort | tr '\\n' ' '").out;
}

static void an_output_that_is_an_input_is_refused(void **state)
{
    static const char *const commands[] = {
        "report t -o t",
        "report t -o ./soft --force",
        "export soft --to chrome -o hard",
        "export t --to sqlite -o runs/../t",
        "export - --to chrome -o t < t",
        "stream t >> t",
        "check a --rules t --junit t",
        "report a --baseline soft -o t",
        "report a --classes t -o t",
        "report a --formats events -o t",
        "compare runs runs --junit t",
        "csv t -o out --force",
        "csv t -o package",
    };
    (void)state;
    run("mkdir -p runs out package events/x/y; ln -s t soft;"
        "for name in hard runs/1 out/cpu_idle.csv package/datapackage.json events/x/y/format; do "
        "ln t $name; done");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        expect(2, "which this command reads", formatted("tracetab %s", commands[i]));
    expect(0, "", "cmp t testdata/captured/same-default.txt");
}

static void a_folder_keeps_the_users_files(void **state)
{
    (void)state;
    run("mkdir out; echo mine > out/a.csv");
    expect(2, "a.csv; --force", "tracetab csv ab -o out");
    assert_string_equal(entries(), "a.csv ");
    assert_string_equal(read_file("out/a.csv").data, "mine\n");
    expect(0, "", "tracetab csv ab -o out --force");

    /* The edit keeps the file's size and time. */
    run("cp -p out/a.csv was; sed -i s/,x,/,y,/ out/a.csv; touch -r was out/a.csv");
    expect(2, "a.csv; --force", "tracetab csv a -o out");
    const command_result result = run("tracetab csv c -o out --quiet");
    assert_contains(result.err, "lacks: b.csv\n");
    assert_contains(result.err, "no longer lists: a.csv\n");
    assert_string_equal(entries(), "a.csv c.csv datapackage.json ");
    assert_string_equal(listed(), "c.csv ");
    assert_contains(read_file("out/a.csv").data, ",y,");
}

static void a_copied_folder_is_still_ours(void **state)
{
    (void)state;
    expect(0, "", "tracetab csv ab -o first && cp -r first out && touch -d tomorrow out/*.csv");
    expect(0, "b.csv", "chmod 600 out/a.csv; sed s/n=1/n=2/ a | tracetab csv - -o out");
    assert_string_equal(entries(), "a.csv datapackage.json ");
    assert_string_equal(run("stat -c %%a out/a.csv").out, "600\n");
}

static void an_edited_manifest_is_kept(void **state)
{
    (void)state;
    run("tracetab csv a -o out; sed -i '1a \"title\": \"My runs\",' out/datapackage.json");
    expect(0, "datapackage.json.~1~", "tracetab csv b -o out");
    assert_contains(read_file("out/datapackage.json.~1~").data, "My runs");
    assert_string_equal(entries(), "b.csv datapackage.json datapackage.json.~1~ ");
}

static void a_manifest_with_no_checksums_goes_by_time(void **state)
{
    (void)state;
    run("mkdir out; touch -d yesterday out/a.csv; touch -d tomorrow out/b.csv");
    write_text(
        "out/datapackage.json",
        "{\"tracetab\": \"0.1.0\", \"resources\": ["
        "{\"title\": \"a\", \"path\": \"a.csv\"}, {\"title\": \"b\", \"path\": \"b.csv\"}]}");
    expect(0, "", "tracetab csv c -o out");
    assert_string_equal(entries(), "b.csv c.csv datapackage.json ");
}

static void the_manifest_is_true_after_several_runs(void **state)
{
    (void)state;
    run("cat a b c > abc; for e in a b c; do tracetab csv abc -e $e -o out & done; wait");
    assert_string_equal(listed(), "a.csv b.csv c.csv ");
    run("rm out/b.csv; tracetab csv a -e a -o out");
    assert_string_equal(listed(), "a.csv c.csv ");
    run("for e in a b c; do tracetab csv $e -o out & done; wait");
    assert_string_equal(entries(), formatted("%sdatapackage.json ", listed()));
    const char *manifest = read_file("out/datapackage.json").data;
    assert_contains(manifest, "\"encoding\": \"utf-8\"");
    assert_contains(manifest, "\"lineTerminator\": \"\\n\"");
}

static void standard_output_is_a_stream(void **state)
{
    (void)state;
    assert_contains(run("tracetab report t -o -").out, "<html");
    assert_contains(run("tracetab csv a -o /dev/stdout").out, "Time,");
    run("echo first > log; tracetab export a --to chrome -o /dev/stdout >> log");
    run("echo first > log3; tracetab export a --to chrome -o /dev/fd/3 3>> log3");
    assert_contains(read_file("log").data, "first\n{");
    assert_contains(read_file("log3").data, "first\n{");
    expect(2, "standard output", "tracetab export t --to sqlite -o -");
    expect(2, "needs a file", "tracetab check t --rules a --junit -");
    expect(1, "", "test -e ./-");
}

static pid_t start(const char *command, int out, void (*on_interrupt)(int))
{
    const pid_t child = fork();
    if (child == 0) {
        dup2(out, STDOUT_FILENO);
        signal(SIGINT, on_interrupt);
        execlp("bash", "bash", "-c", command, (char *)NULL);
        _exit(127);
    }
    return child;
}

static int status_of(pid_t child)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

/* The command waits for the folder's lock with all of its files staged. */
static void a_signal_leaves_no_hidden_file(void **state)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); /* TSan holds a signal back until flock() returns */
#endif
    run("mkdir out");
    const int folder = open("out", O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(folder, LOCK_EX), 0);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        const pid_t child = start("exec tracetab csv t -o out", STDOUT_FILENO, SIG_DFL);
        expect(0, "", "until ls out/.*.part/*.csv; do sleep 0.01; done");
        kill(child, signals[i]);
        assert_int_equal(status_of(child), -signals[i]);
        assert_string_equal(entries(), "");
    }
    const pid_t child = start("exec tracetab csv ab -o out", STDOUT_FILENO, SIG_IGN);
    expect(0, "", "until ls out/.*.part/*.csv; do sleep 0.01; done");
    kill(child, SIGINT);
    close(folder);
    assert_int_equal(status_of(child), 0);
    assert_string_equal(entries(), "a.csv b.csv datapackage.json ");
}

static void an_abandoned_file_leaves_the_old_one(void **state)
{
    (void)state;
    run("mkdir out; echo old > out/page");
    const pid_t child = fork();
    if (child == 0) {
        const tt_allocator heap = {0};
        tt_new_file file;
        const bool began = tt_new_file_open(&file, &heap, "out/page", NULL) == TT_OK &&
                           access(file.temp_path, F_OK) == 0;
        tt_abandon_writes();
        _exit(!began);
    }
    assert_int_equal(status_of(child), 0);
    assert_string_equal(entries(), "page ");
    assert_string_equal(read_file("out/page").data, "old\n");
}

static void a_non_blocking_pipe_gets_everything(void **state)
{
    static const char *const commands[] = {"tracetab stream many", "tracetab info many"};
    (void)state;
    run("seq -f 'x-1 [000] 1.0: event%%g: n=1' 400 > many");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        int ends[2];
        assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
        fcntl(ends[1], F_SETPIPE_SZ, 4096);
        fcntl(ends[1], F_SETFL, O_NONBLOCK);
        const pid_t child = start(commands[i], ends[1], SIG_DFL);
        close(ends[1]);
        blob got = {0};
        char block[4096];
        for (ssize_t len = 0; (len = read(ends[0], block, sizeof block)) > 0; usleep(2000))
            append_bytes(&got, block, (size_t)len);
        close(ends[0]);
        assert_int_equal(status_of(child), 0);
        assert_string_equal(got.data, run("%s", commands[i]).out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_output_that_is_an_input_is_refused, start_afresh),
        cmocka_unit_test_setup(a_folder_keeps_the_users_files, start_afresh),
        cmocka_unit_test_setup(a_copied_folder_is_still_ours, start_afresh),
        cmocka_unit_test_setup(an_edited_manifest_is_kept, start_afresh),
        cmocka_unit_test_setup(a_manifest_with_no_checksums_goes_by_time, start_afresh),
        cmocka_unit_test_setup(the_manifest_is_true_after_several_runs, start_afresh),
        cmocka_unit_test_setup(standard_output_is_a_stream, start_afresh),
        cmocka_unit_test_setup(a_signal_leaves_no_hidden_file, start_afresh),
        cmocka_unit_test_setup(an_abandoned_file_leaves_the_old_one, start_afresh),
        cmocka_unit_test_setup(a_non_blocking_pipe_gets_everything, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
