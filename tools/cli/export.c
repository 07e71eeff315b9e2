#include "commands.h"
#include "terminal.h"

#include <string.h>

exit_status run_export(const invocation *call)
{
    const char *format = option_value(call, OPTION_TO);
    if (!format)
        return complain("export needs --to chrome or --to sqlite");
    if (strcmp(format, "chrome") != 0)
        return complain("cannot export to \"%s\"; use --to chrome", format);
    if (!option_value(call, OPTION_OUTPUT))
        return complain("export needs -o FILE");
    return run_export_chrome(call);
}
