/* The last step of a load, which a window on a loaded trace takes again. */
#include "api/parser.h"

tt_status tt_list_in_window(tt_trace *trace, tt_error *err)
{
    tt_status status = tt_trace_apply_window(trace, err);
    for (size_t i = 0; i < trace->tables.count && status == TT_OK; i++) {
        const tt_table *table = ((tt_table **)trace->tables.items)[i];
        if (table->listing == TT_LISTED)
            status = tt_trace_table(trace, table->name, &table, err);
    }
    return status == TT_OK ? tt_trace_list_tables(trace, err) : status;
}

tt_status tt_trace_window(tt_trace *trace, const tt_window *window, const tt_window *abs_window,
                          tt_trace **part, tt_error *err)
{
    if (part)
        *part = NULL;
    if (!trace || !part)
        return tt_fail_null(err, __func__);
    tt_trace *made = NULL;
    tt_status status = tt_trace_share(trace, &made, err);
    if (status == TT_OK && window)
        tt_trace_narrow_window(made, window, made->summary.start_ns);
    if (status == TT_OK && abs_window)
        tt_trace_narrow_window(made, abs_window, 0);
    if (status == TT_OK)
        status = tt_list_in_window(made, err);
    if (status == TT_OK)
        *part = made;
    else
        tt_trace_free(made);
    return status;
}
