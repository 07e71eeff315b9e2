/* Seeds: testdata/captured/formats/?* */
#include "classes/format_layouts.h"
#include "fields/layout.h"
#include "import/dat/print.h"
#include "import/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const tt_options options = {.size = sizeof options};

/* As a source of formats, which may be a tar too. */
static void collect(tt_str input)
{
    const int in = memfd_create("input", 0);
    if (pwrite(in, input.ptr, input.len, 0) != (ssize_t)input.len)
        abort();
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", in);
    tt_options with_folder = options;
    with_folder.temp_dir = P_tmpdir;
    tt_formats *formats = NULL;
    tt_read_formats(&with_folder, path, &formats, NULL);
    tt_formats_free(formats);
    close(in);
}

static void check_layouts(tt_arena *arena, const tt_format *format)
{
    tt_vector sources = {0};
    tt_format_layouts(arena, format, &sources, NULL);
    for (size_t i = 0; i < sources.count; i++) {
        tt_layout layout;
        const tt_str source = ((const tt_str *)sources.items)[i];
        if (tt_layout_compile(arena, source, &layout, NULL, NULL) != TT_OK &&
            format->piece_count < TT_MAX_FIELDS / 3)
            abort();
    }
    tt_vector_free(&sources, &options.allocator);
}

/* The input serves as its own record, and as a trace_printk() with its arguments. */
static void print_record(const tt_format *format, tt_str input)
{
    tt_dat_name_cache cache = {0};
    const tt_dat empty = {.alloc = &options.allocator};
    tt_dat_names names;
    tt_dat_names_init(&names, &empty, TT_DAT_SYMBOLS);
    cache.names = &names;
    const tt_dat_kernel kernel = {input.len % 2 == 0, format->long_size, 0, &cache, &cache};
    const tt_dat_record record = {&kernel, input};
    tt_buffer out = {.alloc = &options.allocator};
    for (size_t i = 0; i < format->piece_count; i++, out.len = 0)
        tt_dat_print_piece(&out, &record, &format->pieces[i]);
    tt_dat_print_packed(&out, &kernel, input, input);
    tt_buffer_free(&out);
    tt_dat_names_free(&names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tt_str input = {(const char *)data, size};
    collect(input);
    tt_store store;
    tt_store_init(&store, &options.allocator);
    tt_arena arena = {.store = &store};
    tt_format format;
    if (tt_format_parse(&arena, input, size % 3 ? 8 : 4, &format, NULL) == TT_OK) {
        check_layouts(&arena, &format);
        print_record(&format, input);
    }
    tt_store_free(&store);
    return 0;
}
