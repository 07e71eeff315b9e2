/* Reading parts of a trace.dat, and unpacking them. Calls on a const tt_dat are thread-safe. */
#ifndef TT_IMPORT_DAT_ACCESS_H
#define TT_IMPORT_DAT_ACCESS_H

#include "import/dat/file.h"

/* One thread's state for unpacking. Start from {0}. */
typedef struct {
    struct ZSTD_DCtx_s *zstd;
} tt_dat_unpacker;

/* A section of version 7. */
typedef struct {
    uint16_t id;
    tt_dat_extent content;
} tt_dat_section;

/* A section's content, read a step at a time. Start from {0}, with `rest` set. */
typedef struct {
    tt_dat_extent rest; /* still to be read; its size is 0 at the end */
    tt_buffer bytes;    /* what has been read, which never moves */
    uint64_t size;      /* of all the bytes */
    tt_dat_unpacker unpacker;
} tt_dat_gradual;

/* Gives dat a source with read_at. */
tt_status tt_dat_attach(tt_dat *dat, const tt_options *options, tt_source *source, tt_error *err);

/* TT_ERR_DAMAGED, for a file that ends before what it promises. */
tt_status tt_dat_fail_cut(const tt_dat *dat, tt_error *err);

/* Moves TT_ERR_DAMAGED, which is described in err, into dat->damage. Other failures stay. */
tt_status tt_dat_forgive(tt_dat *dat, tt_status status, const tt_error *err);

static inline void tt_dat_extend_to(tt_dat *dat, uint64_t end)
{
    dat->end = end > dat->end ? end : dat->end;
}

tt_status tt_dat_read_exactly(const tt_dat *dat, uint64_t offset, char *out, size_t size,
                              tt_error *err);

/* Reads a number of 1, 2, 4 or 8 bytes, and moves *offset past it. */
tt_status tt_dat_take_number(const tt_dat *dat, uint64_t *offset, size_t size, uint64_t *number,
                             tt_error *err);

/* Appends to out. */
tt_status tt_dat_append(const tt_dat *dat, uint64_t offset, uint64_t size, tt_buffer *out,
                        tt_error *err);

/* The same, in place of what out held. */
tt_status tt_dat_read(const tt_dat *dat, uint64_t offset, uint64_t size, tt_buffer *out,
                      tt_error *err);

/* Takes a compressed chunk off packed, and appends its content to out. */
tt_status tt_dat_unpack(const tt_dat *dat, tt_dat_unpacker *unpacker, tt_bytes *packed,
                        tt_buffer *out, tt_error *err);
void tt_dat_unpacker_free(tt_dat_unpacker *unpacker);

/* Reads the header of the section at offset. */
tt_status tt_dat_find_section(const tt_dat *dat, uint64_t offset, tt_dat_section *section,
                              tt_error *err);

/* Replaces what out held. A compressed section is one chunk. */
tt_status tt_dat_read_content(const tt_dat *dat, tt_dat_extent content, tt_buffer *out,
                              tt_error *err);

/* Adds to gradual->bytes. After a failure there is no more to read. */
tt_status tt_dat_read_step(const tt_dat *dat, tt_dat_gradual *gradual, tt_error *err);
void tt_dat_gradual_free(tt_dat_gradual *gradual);

static inline tt_bytes tt_dat_bytes(const tt_dat *dat, tt_str bytes)
{
    return (tt_bytes){bytes.ptr ? bytes : tt_str_of(""), dat->big_endian, false};
}

#endif
