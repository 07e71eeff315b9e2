#include "heap.h"
#include "help.h"
#include "outputs.h"
#include "terminal.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static exit_status dispatch(invocation *call)
{
    if (option_value(call, OPTION_VERSION)) {
        printf("tracetab %s\n", tt_version());
        return EXIT_OK;
    }
    if (option_value(call, OPTION_HELP)) {
        print_help(stdout, call->command);
        return EXIT_OK;
    }
    if (call->command == COMMAND_COUNT) {
        print_help(stderr, COMMAND_COUNT);
        return EXIT_TROUBLE;
    }
    set_quiet(option_value(call, OPTION_QUIET) != NULL);
    if (!commands[call->command].run)
        return complain("this build of tracetab leaves out %s", commands[call->command].name);
    return prepare_outputs(call) ? commands[call->command].run(call) : EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    put_heap_on_huge_pages();
    /* These come back as errors instead, so that half-written files are removed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    wait_for_slow_readers();
    start_progress_clock();

    invocation call;
    exit_status status = invocation_parse(&call, argc, argv) ? dispatch(&call) : EXIT_TROUBLE;
    invocation_free(&call);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        status = complain("cannot write the output: %s", strerror(errno));
    return (int)status;
}
