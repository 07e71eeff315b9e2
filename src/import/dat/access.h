/* Reading parts of a trace.dat, and unpacking them. */
#ifndef TT_IMPORT_DAT_ACCESS_H
#define TT_IMPORT_DAT_ACCESS_H

#include "import/dat/file.h"

/* One thread's state for unpacking. Start from {0}. */
typedef struct {
    struct ZSTD_DCtx_s *zstd;
} tt_dat_unpacker;

typedef struct {
    uint16_t id;
    bool compressed;
    uint64_t offset; /* of its content */
    uint64_t size;
} tt_dat_section_header;

/* Gives dat a source with read_at. */
tt_status tt_dat_attach(tt_dat *dat, const tt_options *options, tt_source *source, tt_error *err);

/* TT_ERR_DAMAGED, for a file that ends before what it promises. */
tt_status tt_dat_fail_cut(const tt_dat *dat, tt_error *err);

/* Moves TT_ERR_DAMAGED, which is described in err, into dat->damage. Other failures stay. */
tt_status tt_dat_forgive(tt_dat *dat, tt_status status, const tt_error *err);

/* Thread-safe. Replaces out's contents; zeroes follow them, for readers that look ahead. */
tt_status tt_dat_read(const tt_dat *dat, uint64_t offset, uint64_t size, tt_buffer *out,
                      tt_error *err);

/* size is 1, 2, 4 or 8. */
tt_status tt_dat_read_number(const tt_dat *dat, uint64_t offset, size_t size, uint64_t *number,
                             tt_error *err);

/* Takes a compressed chunk off packed, and appends its content to out, likewise with zeroes. */
tt_status tt_dat_unpack(const tt_dat *dat, tt_dat_unpacker *unpacker, tt_bytes *packed,
                        tt_buffer *out, tt_error *err);
void tt_dat_unpacker_free(tt_dat_unpacker *unpacker);

/* These two are for version 7. */
tt_status tt_dat_read_section_header(const tt_dat *dat, uint64_t offset,
                                     tt_dat_section_header *header, tt_error *err);
tt_status tt_dat_read_content(const tt_dat *dat, const tt_dat_section_header *header,
                              tt_buffer *out, tt_error *err);

static inline tt_bytes tt_dat_bytes(const tt_dat *dat, tt_str bytes)
{
    return (tt_bytes){bytes.ptr ? bytes : tt_str_of(""), dat->big_endian, false};
}

#endif
