/**
 * A trace as Trace Event JSON, which Perfetto's UI and chrome://tracing open: its slices,
 * counters, signals and names, and a track for each CPU that shows what ran.
 *
 * The calls build derived tables. A parser with a selection must be told of those: see
 * tt_parser_need_chrome().
 */
#ifndef TRACETAB_CHROME_H
#define TRACETAB_CHROME_H

#include <tracetab/parser.h>

/** Calls tt_parser_need() for the tables that an export reads, so that no others are parsed. */
TT_API tt_status tt_parser_need_chrome(tt_parser *parser, tt_error *err);

/** @p fd stays open. */
TT_API tt_status tt_write_chrome(tt_trace *trace, int fd, tt_error *err);

/** The same bytes, handed to @p sink. */
TT_API tt_status tt_write_chrome_to(tt_trace *trace, const tt_sink *sink, tt_error *err);

/** The file appears whole, or an earlier one stays as it was. */
TT_API tt_status tt_write_chrome_path(tt_trace *trace, const char *path, tt_error *err);

#endif
