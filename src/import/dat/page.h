/* Loading a run of ring-buffer pages, and finding the records in them. */
#ifndef TT_IMPORT_DAT_PAGE_H
#define TT_IMPORT_DAT_PAGE_H

#include "import/dat/access.h"

/* One record in a loaded run. */
typedef struct {
    int64_t ns; /* negative if it is out of range */
    uint32_t offset;
    uint32_t size;
} tt_dat_entry;

/* A page's notice that events before it were lost. */
typedef struct {
    size_t stream;
    int64_t ns;     /* of the next event; negative if that is unknown */
    uint64_t count; /* 0 if the page had no room for it */
} tt_dat_loss;

/* A run in memory. Start from {0}; it may be loaded again and again. */
typedef struct {
    tt_buffer bytes;
    tt_vector entries; /* tt_dat_entry */
    tt_vector losses;  /* tt_dat_loss */
    tt_error damage;   /* the first, if its status is set */
} tt_dat_pages;

/* One thread's state for loading. Start from {.dat = dat}. */
typedef struct {
    const tt_dat *dat;
    tt_dat_unpacker unpacker;
    tt_buffer packed;
} tt_dat_loader;

/* Damage is no failure. It ends a page or a chunk, and the others are still read. */
tt_status tt_dat_load(tt_dat_loader *loader, size_t stream, size_t run, tt_dat_pages *pages,
                      tt_error *err);

void tt_dat_loader_free(tt_dat_loader *loader);
void tt_dat_pages_free(tt_dat_pages *pages, const tt_allocator *alloc);

#endif
