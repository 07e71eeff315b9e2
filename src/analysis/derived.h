/* Tables that are built from other tables when they are first looked up. */
#ifndef TT_ANALYSIS_DERIVED_H
#define TT_ANALYSIS_DERIVED_H

#include "table/builder.h"

/* Publishes a table, and may publish others with it. It applies the window itself. */
typedef tt_status tt_derived_build(tt_trace *trace, tt_error *err);

typedef struct {
    const char *name;
    const char *needs; /* the event tables and derived tables that it reads, between spaces */
    tt_derived_build *build;
    const char *uses; /* more that improve it, but need not be selected; or NULL */
    bool overridable; /* a user's class may have its name, as one could before it was added */
} tt_derived;

/* Ends with a row whose name is NULL. A Perfetto trace lists these unasked. */
extern const tt_derived tt_track_tables[];

/* NULL if no derived table has this name. */
const tt_derived *tt_find_derived(tt_str name);

/* Each in turn, then NULL. */
const tt_derived *tt_derived_at(size_t index);

/* TT_ERR_NOT_FOUND, with the table whose unique word this is, or with near names. */
tt_status tt_fail_no_table(const tt_trace *trace, const char *name, tt_error *err);

#endif
