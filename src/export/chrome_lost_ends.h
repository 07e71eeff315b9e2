/*
 * A viewer draws a slice with no end up to the end of the trace, and nests all that follows in it.
 * That is wrong for one whose end was lost, which shows by a later slice that lies outside it.
 */
#ifndef TT_EXPORT_CHROME_LOST_ENDS_H
#define TT_EXPORT_CHROME_LOST_ENDS_H

#include "export/chrome_tracks.h"

/* Call once the tracks are placed. Whether or not it succeeds, free chrome->lost_ends. */
tt_status tt_chrome_find_lost_ends(tt_chrome *chrome, tt_error *err);

static inline bool tt_chrome_end_was_lost(const tt_chrome *chrome, size_t slice_row)
{
    return tt_id_map_find(&chrome->lost_ends, slice_row) != NULL;
}

#endif
