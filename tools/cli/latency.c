#include "commands.h"
#include "terminal.h"

exit_status run_latency(const invocation *call)
{
    (void)call;
    return complain("latency is not supported yet");
}
