#include "classes/builtin.h"

const tt_builtin tt_kernel_classes[] = {
    {0},
};
