#include "commands.h"
#include "terminal.h"

exit_status run_export_chrome(const invocation *call)
{
    (void)call;
    return complain("the Chrome export is not supported yet");
}
