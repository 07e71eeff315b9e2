/*
 * What a thread did during each slice or frame that the page lists: its nested slices and its
 * states. When there are too many, those that would be drawn narrowest go first.
 */
#ifndef TT_REPORT_DETAILS_H
#define TT_REPORT_DETAILS_H

#include "analysis/model/blame.h"
#include "analysis/model/play.h"
#include "report/page.h"

/* A track, a thread or both, for the time of one slice or frame. */
typedef struct tt_look {
    tt_interval time;
    int64_t track_id;        /* or TT_UNKNOWN */
    const tt_thread *thread; /* or NULL */
    int64_t tid;             /* or TT_UNKNOWN */
    tt_str name;
    int64_t state_ns[TT_SLEEPING + 1]; /* exact, whatever is dropped */
    const tt_blame *blame;             /* for its waits meanwhile, or NULL if it had none */
    struct tt_look *next_of_track;     /* in order of start, margin included */
    struct tt_look *next_of_thread;
} tt_look;

/* A slice, or a spell in one state. */
typedef struct {
    tt_interval time;
    int64_t owner; /* a track's id, or a thread's number */
    int64_t level; /* a slice's depth, or a tt_state_kind */
    tt_str name;   /* of the slice, or of the function that the thread blocked in */
    double width;  /* its length over that of the shortest look that shows it */
    int64_t cpu;
    int64_t other_tid; /* who woke it from a sleep, or held its CPU in a wait; or TT_UNKNOWN */
    tt_str other_name;
    bool io_wait;
} tt_detail;

typedef struct {
    tt_vector items; /* tt_detail */
    double least_width;
} tt_detail_list;

/* Start from zeroes and the allocator. Fill looks, then call the next four in order. */
typedef struct {
    const tt_allocator *alloc;
    tt_vector looks; /* tt_look */
    const tt_model *model;
    tt_vector by_track;  /* tt_look *: the first that is not over yet */
    tt_vector by_thread; /* the same, with the thread's last state */
    tt_vector blame;     /* tt_blame: the looks with waits, which the caller is to explain */
    tt_detail_list slices;
    tt_detail_list states;
} tt_details;

/* Each is false when out of memory. Slices come in order of start. */
bool tt_details_start(tt_details *details, const tt_model *model, size_t track_count);
bool tt_details_add_slice(tt_details *details, const tt_detail *slice);
bool tt_details_add_state(tt_details *details, const tt_state *state);
bool tt_details_finish(tt_details *details);

void tt_details_free(tt_details *details);

/* Adds an element. */
void tt_page_add_look(tt_json *json, const tt_look *look);

/* Adds the member "details". */
void tt_page_add_details(tt_json *json, tt_details *details, int64_t origin_ns);

#endif
