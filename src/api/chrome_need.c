#include <tracetab/chrome.h>

#include "export/chrome_tracks.h"

tt_status tt_parser_need_chrome(tt_parser *parser, tt_error *err)
{
    tt_status status = tt_parser_need(parser, "sched_slice", err);
    if (status == TT_OK)
        status = tt_parser_need(parser, "signal", err);
    for (size_t i = 0; i < TT_CHROME_TABLES && status == TT_OK; i++)
        status = tt_parser_need(parser, tt_chrome_table_names[i], err);
    return status;
}
