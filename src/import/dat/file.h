/* A trace.dat as a container: what it says of the machine, its sections, and where its pages are.
 */
#ifndef TT_IMPORT_DAT_FILE_H
#define TT_IMPORT_DAT_FILE_H

#include "base/store.h"
#include "import/dat/clock.h"
#include "io/source.h"

#include <tracetab/parser.h>

enum {
    TT_DAT_MAX_SECTION = 256 << 20, /* bytes in a section or a chunk, once unpacked */
    TT_DAT_MAX_INSTANCES = 1024,
    TT_DAT_CHUNK_HEADER = 8,
};

/* In the order of the file, and of their IDs. */
typedef enum {
    TT_DAT_HEADERS,
    TT_DAT_FTRACE_FORMATS,
    TT_DAT_EVENT_FORMATS,
    TT_DAT_SYMBOLS,
    TT_DAT_PRINTK_FORMATS,
    TT_DAT_TASK_NAMES,
    TT_DAT_SECTION_COUNT,
} tt_dat_section_id;

typedef enum {
    TT_DAT_UNCOMPRESSED,
    TT_DAT_ZSTD,
    TT_DAT_ZLIB,
} tt_dat_codec;

typedef struct {
    uint64_t offset; /* 0 if it is absent, or was read with the header */
    tt_str bytes;
    tt_buffer memory;
} tt_dat_section;

/* Consecutive pages of one CPU in one instance: as they are, or as whole chunks. */
typedef struct {
    tt_str instance; /* empty for the top one */
    uint32_t cpu;
    uint32_t page_size;
    bool compressed;
    uint64_t offset;
    uint64_t size;
} tt_dat_run;

typedef struct {
    const tt_allocator *alloc;
    tt_source *source; /* it has read_at */
    tt_store store;
    tt_arena arena;

    bool big_endian;
    uint8_t long_size; /* the kernel's */
    uint32_t page_size;
    uint32_t cpus;
    tt_dat_codec codec;
    uint32_t kernel_version; /* 515 for Linux 5.15; 0 if unknown */
    tt_dat_clock clock;

    tt_dat_section sections[TT_DAT_SECTION_COUNT];
    tt_vector runs;      /* tt_dat_run, by instance, then CPU, then time; each suits one worker */
    tt_vector instances; /* tt_dat_instance */
    tt_dat_run text;     /* what a latency tracer printed, in place of pages; else its size is 0 */
    tt_error damage;     /* the first that was found, if its status is set */

    tt_buffer header;
    tt_buffer cpu_stats;
    uint64_t claimed; /* bytes that runs and options took, which no true file has twice */
    tt_options copy_options;
    tt_source *copy;
    int copy_fd;
} tt_dat;

typedef struct {
    tt_str name;
    uint64_t offset;
} tt_dat_instance;

bool tt_is_trace_dat(tt_str start);

/*
 * A source with no read_at is first copied to a temporary file. Damage after the formats is left
 * in dat->damage. Whether or not this succeeds, end with tt_dat_close().
 */
tt_status tt_dat_open(tt_dat *dat, const tt_options *options, tt_source *source, tt_error *err);
void tt_dat_close(tt_dat *dat);

/* Loads it on first use, so call from one thread at a time. Empty if absent or damaged. */
tt_status tt_dat_read_section(tt_dat *dat, tt_dat_section_id id, tt_bytes *bytes, tt_error *err);

typedef tt_status (*tt_dat_format_visitor)(void *user, tt_str text, tt_error *err);

/* Shows every format file. The text lasts until the file is closed. */
tt_status tt_dat_each_format(tt_dat *dat, tt_dat_format_visitor visit, void *user, tt_error *err);

#endif
