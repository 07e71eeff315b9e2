#include "classes/formats.h"

tt_status tt_formats_layouts(tt_formats *formats, tt_str event, const tt_str **layouts,
                             size_t *count, tt_error *err)
{
    (void)formats;
    (void)event;
    (void)err;
    *layouts = NULL;
    *count = 0;
    return TT_OK;
}

void tt_formats_free(tt_formats *formats)
{
    (void)formats;
}
