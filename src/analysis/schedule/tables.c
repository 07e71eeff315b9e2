#include "analysis/derived.h"

const tt_derived tt_schedule_tables[] = {{NULL}};
