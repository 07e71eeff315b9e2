#include <tracetab/base.h>

const char *tt_version(void)
{
    return TT_VERSION;
}
