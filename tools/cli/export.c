#include "commands.h"
#include "terminal.h"

#include <stdio.h>
#include <string.h>

/* A new format is a row here, and a word in the value of --to. */
static const struct {
    const char *name;
    exit_status (*run)(const invocation *call); /* NULL if the build leaves it out */
} formats[] = {
    {"chrome", run_export_chrome},
    {"sqlite", run_export_sqlite},
};

exit_status run_export(const invocation *call)
{
    char choices[128] = "";
    for (size_t i = 0, len = 0; i < sizeof formats / sizeof *formats; i++, len = strlen(choices))
        (void)snprintf(choices + len, sizeof choices - len, "%s--to %s", i ? " or " : "",
                       formats[i].name);
    const char *name = option_value(call, OPTION_TO);
    if (!name)
        return complain("export needs %s", choices);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (strcmp(name, formats[i].name) != 0)
            continue;
        if (!formats[i].run)
            return complain("this build of tracetab leaves out export to %s", name);
        return option_value(call, OPTION_OUTPUT) ? formats[i].run(call)
                                                 : complain("export needs -o FILE");
    }
    return complain("cannot export to \"%s\"; use %s", name, choices);
}
