#include "commands.h"
#include "terminal.h"

exit_status run_metrics(const invocation *call)
{
    (void)call;
    return complain("metrics is not supported yet");
}
