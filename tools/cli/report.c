#include "commands.h"
#include "terminal.h"

exit_status run_report(const invocation *call)
{
    (void)call;
    return complain("report is not supported yet");
}
