#include "analysis/derived.h"

const tt_derived tt_track_tables[] = {{NULL}};
