/* A trace.dat as a container: its machine, its sections, and where each CPU's pages are. */
#ifndef TT_IMPORT_DAT_FILE_H
#define TT_IMPORT_DAT_FILE_H

#include "base/store.h"
#include "import/dat/clock.h"
#include "io/source.h"

#include <tracetab/parser.h>

enum {
    TT_DAT_MAX_SECTION = 256 << 20, /* bytes in a section or a chunk, once unpacked */
    TT_DAT_MAX_INSTANCES = 1024,
    TT_DAT_MAX_STREAMS = 1 << 16,
    TT_DAT_CHUNK_HEADER = 8, /* the packed size and the unpacked size */
};

/* The first six are in the order of the file, and of their IDs. */
typedef enum {
    TT_DAT_HEADERS,
    TT_DAT_FTRACE_FORMATS,
    TT_DAT_EVENT_FORMATS,
    TT_DAT_SYMBOLS,
    TT_DAT_PRINTK_FORMATS,
    TT_DAT_TASK_NAMES,
    TT_DAT_MODULES,
    TT_DAT_SECTION_COUNT,
} tt_dat_section_id;

/* The symbols, strings and task names each start with their size, in this many bytes. */
static inline size_t tt_dat_size_width(tt_dat_section_id id)
{
    return id == TT_DAT_TASK_NAMES ? 8 : 4;
}

typedef enum {
    TT_DAT_UNCOMPRESSED,
    TT_DAT_ZSTD,
    TT_DAT_ZLIB,
} tt_dat_codec;

/* A stretch of the file. Its size is 0 if it is absent. */
typedef struct {
    uint64_t offset;
    uint64_t size;
    bool compressed;
} tt_dat_extent;

/* The pages of one CPU in one instance, which are in time order. */
typedef struct {
    tt_str instance; /* empty for the top one */
    uint32_t cpu;
    uint32_t page_size;
    bool counts_ticks;
    size_t first_run; /* its runs are these in tt_dat.runs */
    size_t end_run;
    uint64_t largest_run; /* in bytes, once unpacked */
} tt_dat_stream;

typedef struct {
    tt_str name;
    uint64_t offset;
} tt_dat_instance;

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
    unsigned kernel_version; /* see tt_kernel_version() */
    tt_dat_clock clock;
    bool counts_ticks; /* the top instance's clock, for an instance that names none */

    tt_dat_extent sections[TT_DAT_SECTION_COUNT];
    tt_vector streams;    /* tt_dat_stream, by instance, then CPU */
    tt_vector runs;       /* tt_dat_extent: pages, or chunks of them, that are loaded together */
    tt_vector instances;  /* tt_dat_instance */
    tt_vector last_boots; /* tt_str: an instance's name, a colon, and its last_boot_info file */
    tt_buffer cpu_stats;  /* see stats.h */
    tt_dat_extent text;   /* what a latency tracer printed, in place of pages */
    tt_error damage;      /* the first that was found, if its status is set */

    tt_str start_sections[TT_DAT_SYMBOLS]; /* these few are read on opening */
    tt_buffer start_memory[TT_DAT_SYMBOLS];
    uint64_t claimed; /* see tt_dat_claim() */
    uint64_t end;     /* of the last part that the file lists */
    tt_options copy_options;
    tt_source *copy;
    int copy_fd;
} tt_dat;

bool tt_is_trace_dat(tt_str start);

/*
 * A source with no read_at is first copied to a temporary file. Damage after the formats is left
 * in dat->damage. Whether or not this succeeds, end with tt_dat_close().
 */
tt_status tt_dat_open(tt_dat *dat, const tt_options *options, tt_source *source, tt_error *err);
void tt_dat_close(tt_dat *dat);

typedef tt_status (*tt_dat_format_visitor)(void *user, tt_str text, tt_error *err);

/* Shows every format file. The text lasts until the file is closed. */
tt_status tt_dat_each_format(const tt_dat *dat, tt_dat_format_visitor visit, void *user,
                             tt_error *err);

#endif
