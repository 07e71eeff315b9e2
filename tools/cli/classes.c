#include "commands.h"
#include "terminal.h"

exit_status run_classes(const invocation *call)
{
    (void)call;
    return complain("classes is not supported yet");
}
