/*
 * The hidden files and folders that writers are filling. The process keeps one list of them, so
 * that tt_abandon_writes() can remove them all when a signal ends it.
 */
#ifndef TT_BASE_UNFINISHED_H
#define TT_BASE_UNFINISHED_H

#include "base/buffer.h"

/* Start from {0}. It must not move while it has a path. */
typedef struct tt_unfinished {
    const tt_allocator *alloc;
    char *path; /* NULL once it is finished or removed */
    struct tt_unfinished *next;
} tt_unfinished;

/*
 * Makes a hidden file beside final_path and opens it: "out/a.json" gives "out/.a.json.PID-0.part".
 * With a NULL fd it makes a folder. Returns 0 or an errno.
 */
int tt_unfinished_make(tt_unfinished *entry, const tt_allocator *alloc, const char *final_path,
                       int *fd);

/* Gives it its final name. Returns 0 or an errno. */
int tt_unfinished_rename(tt_unfinished *entry, const char *final_path);

/* Removes it, with any files inside. Does nothing if it was renamed. */
void tt_unfinished_remove(tt_unfinished *entry);

/*
 * Between these two, tt_abandon_writes() waits, so that a series of renames is done whole. Call
 * nothing else of this file in between.
 */
void tt_unfinished_lock(void);
void tt_unfinished_unlock(void);

#endif
