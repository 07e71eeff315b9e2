/*
 * What a trace.dat calls numbers: tasks by pid, and functions and strings by address.
 *
 * A list is read only as far as look-ups need. A kernel's symbols take megabytes, and most traces
 * want only a few near their start, such as tracing_mark_write.
 */
#ifndef TT_IMPORT_DAT_NAMES_H
#define TT_IMPORT_DAT_NAMES_H

#include "import/dat/access.h"

typedef struct {
    const tt_dat *dat;
    tt_dat_section_id id;
    pthread_mutex_t lock;
    tt_dat_gradual text;
    size_t parsed;     /* bytes of text */
    bool is_long;      /* it took more than one step to read */
    tt_vector ordered; /* the entries that came in order: the kernel's own symbols */
    tt_vector others;  /* the rest, such as modules' symbols; sorted once all are read */
    tt_error failure;  /* which look-ups cannot report; they then find less */
} tt_dat_names;

typedef struct {
    tt_str name;   /* its ptr is NULL if there is none; a string still has its escapes */
    tt_str module; /* in its brackets, or empty */
    uint64_t offset;
    uint64_t size; /* 0 if unknown */
} tt_dat_name;

/* For TT_DAT_SYMBOLS, TT_DAT_PRINTK_FORMATS or TT_DAT_TASK_NAMES. Nothing is read yet. */
void tt_dat_names_init(tt_dat_names *names, const tt_dat *dat, tt_dat_section_id id);
void tt_dat_names_free(tt_dat_names *names);

/* Thread-safe. The symbol that an address lies in, or the string or task with this very number. */
tt_dat_name tt_dat_names_find(tt_dat_names *names, uint64_t number);

/* Thread-safe. The address of one of the kernel's own symbols, or 0. */
uint64_t tt_dat_names_address(tt_dat_names *names, const char *symbol);

#endif
