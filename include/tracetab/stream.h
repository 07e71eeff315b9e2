/**
 * Taking events as they arrive, with no tables kept and flat memory. Set one stream on a parser,
 * then read and finish as usual: the trace that comes out has only its summary and notes.
 *
 * Events come in arrival order, within the selection and windows, which count from the first
 * event. Each cell is typed alone, and `Time` has no tie steps. A trace.dat or Perfetto trace is
 * not in time order as stored, so its events come during tt_parser_finish().
 */
#ifndef TRACETAB_STREAM_H
#define TRACETAB_STREAM_H

#include <tracetab/csv.h>
#include <tracetab/parser.h>

/** Valid only during the callback, as is the text of its cells. */
typedef struct tt_event tt_event;

/**
 * Return false to stop, which fails the read with TT_STOPPED. Calls never overlap, and come only
 * while you are in a call to the parser, though perhaps on another thread.
 */
typedef bool (*tt_event_callback)(void *user, const tt_event *event);

TT_API tt_status tt_parser_stream(tt_parser *parser, tt_event_callback callback, void *user,
                                  tt_error *err);

/** Write JSON Lines: for each event an object with `__event`, then its columns. */
TT_API tt_status tt_parser_stream_json(tt_parser *parser, int fd, tt_error *err);
TT_API tt_status tt_parser_stream_json_to(tt_parser *parser, const tt_sink *sink, tt_error *err);

/**
 * Write the one selected table as CSV. The header cannot wait for later events, so it has the
 * first event's columns, and `__other` for any more that later ones have, as a JSON object.
 * The options `verbatim`, `printable` and `columns` apply, and must last until the parser is
 * finished.
 */
TT_API tt_status tt_parser_stream_csv(tt_parser *parser, const tt_csv_options *options, int fd,
                                      tt_error *err);

TT_API tt_status tt_parser_stream_csv_to(tt_parser *parser, const tt_csv_options *options,
                                         const tt_sink *sink, tt_error *err);

/** The name of the event's table. */
TT_API const char *tt_event_name(const tt_event *event);

/** The common columns, then the fields that this event has, then any `__instance`. */
TT_API size_t tt_event_columns(const tt_event *event);
TT_API const char *tt_event_column_name(const tt_event *event, size_t column);
TT_API tt_value tt_event_cell(const tt_event *event, size_t column);

/** The cell of the column with this name, or a null. */
TT_API tt_value tt_event_find(const tt_event *event, const char *name);

#endif
