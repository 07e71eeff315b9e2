#include "commands.h"
#include "terminal.h"

exit_status run_check(const invocation *call)
{
    (void)call;
    return complain("check is not supported yet");
}
