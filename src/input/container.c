#include "input/container.h"

tt_status tt_open_containers(tt_source **source, tt_form *form, tt_buffer *names, tt_error *err)
{
    (void)source;
    (void)names;
    (void)err;
    *form = TT_FORM_TEXT;
    return TT_OK;
}
