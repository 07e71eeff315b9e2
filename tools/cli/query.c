#include "commands.h"
#include "terminal.h"

exit_status run_query(const invocation *call)
{
    (void)call;
    return complain("query is not supported yet");
}
