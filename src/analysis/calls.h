/* The derived tables of calls: into kernel functions, and between Android's processes. */
#ifndef TT_ANALYSIS_CALLS_H
#define TT_ANALYSIS_CALLS_H

#include "analysis/derived.h"

#define TT_FUNCTION_CALL_EVENTS "funcgraph_entry funcgraph_exit"
#define TT_BINDER_CALL_EVENTS "binder_transaction binder_transaction_received binder_return"

tt_derived_build tt_build_function_call;
tt_derived_build tt_build_binder_call;

#endif
