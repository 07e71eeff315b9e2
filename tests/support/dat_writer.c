#include "support/dat_writer.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

enum {
    SECTIONS = 6,
    DELTA_BITS = 27,
    TIME_EXTEND = 30,
    LONGEST_SHORT_RECORD = 112,
};

static const char *const instance_names[DAT_INSTANCES] = {"", "extra"};

char *format_file(const char *name, unsigned id, size_t long_size, const char *fields,
                  const char *print)
{
    blob text = {0};
    append(&text, "name: %s\nID: %u\nformat:\n", name, id);
    char *rest = formatted("unsigned short common_type:2;unsigned char common_flags:1;"
                           "unsigned char common_preempt_count:1;int common_pid:4;%s",
                           fields);
    size_t offset = 0;
    for (char *field = strsep(&rest, ";"); field && *field; field = strsep(&rest, ";")) {
        const char *declaration = strsep(&field, ":");
        const size_t size = *field == 'L' ? long_size : strtoul(field, NULL, 10);
        append(&text, "\tfield:%s;\toffset:%zu;\tsize:%zu;\tsigned:%d;\n%s", declaration, offset,
               size, declaration[0] != 'u' && !strchr(declaration, '*'), offset == 4 ? "\n" : "");
        offset += size;
    }
    append(&text, "\nprint fmt: %s\n", print);
    return text.data;
}

static void put_number(const dat_file *file, char *out, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size && i < sizeof number; i++)
        out[file->big_endian ? size - 1 - i : i] = (char)(number >> 8 * i);
}

void dat_number(const dat_file *file, blob *out, uint64_t number, size_t size)
{
    char bytes[8];
    put_number(file, bytes, number, size);
    append_bytes(out, bytes, size);
}

void dat_text(blob *out, const char *text, size_t size)
{
    append(out, "%s", text);
    for (size_t i = strlen(text); i < size; i++)
        append_bytes(out, "", 1);
}

static void add_string(blob *out, const char *text)
{
    dat_text(out, text, strlen(text) + 1);
}

static void add_blob(blob *out, blob more)
{
    append_bytes(out, more.len ? more.data : "", more.len);
}

static void add_counted(const dat_file *file, blob *out, const char *text, size_t size)
{
    dat_number(file, out, text ? strlen(text) : 0, size);
    append(out, "%s", text ? text : "");
}

static void align(blob *out, size_t unit)
{
    dat_text(out, "", (unit - out->len % unit) % unit);
}

unsigned dat_format(dat_file *file, const char *name, const char *fields, const char *print)
{
    const unsigned id = ++file->format_count;
    add_counted(file, &file->formats, format_file(name, id, file->long_size, fields, print), 8);
    return id;
}

static void add_option(const dat_file *file, blob *out, unsigned id, blob data)
{
    dat_number(file, out, id, 2);
    dat_number(file, out, data.len, 4);
    add_blob(out, data);
}

void dat_option(dat_file *file, unsigned id, blob data)
{
    add_option(file, &file->options, id, data);
}

blob dat_record(const dat_file *file, unsigned id, int pid)
{
    blob record = {0};
    dat_number(file, &record, id, 2);
    append_bytes(&record, "\x09\x02", 2); /* d.h2 */
    dat_number(file, &record, (uint32_t)pid, 4);
    return record;
}

static void end_page(const dat_file *file, dat_cpu *cpu)
{
    if (!cpu->entries.len)
        return;
    const uint64_t marks = (cpu->lost ? 1U << 31 : 0) | (cpu->lost > 0 ? 1U << 30 : 0);
    dat_number(file, &cpu->pages, cpu->page_time, 8);
    dat_number(file, &cpu->pages, cpu->entries.len | marks, file->long_size);
    add_blob(&cpu->pages, cpu->entries);
    dat_number(file, &cpu->pages, cpu->lost > 0 ? (uint64_t)cpu->lost : 0, file->long_size);
    align(&cpu->pages, DAT_PAGE);
    cpu->entries = (blob){0};
    cpu->lost = 0;
}

static void add_entry_header(const dat_file *file, dat_cpu *cpu, uint64_t type, uint64_t delta)
{
    dat_number(file, &cpu->entries,
               file->big_endian ? type << DELTA_BITS | delta : delta << 5 | type, 4);
}

void dat_entry(const dat_file *file, dat_cpu *cpu, unsigned type, uint32_t delta, uint32_t word)
{
    add_entry_header(file, cpu, type, delta);
    dat_number(file, &cpu->entries, word, 4);
}

void dat_event(dat_file *file, dat_cpu *cpu, uint64_t time, blob record)
{
    align(&record, 4);
    if (cpu->entries.len + record.len + 40 > DAT_PAGE)
        end_page(file, cpu);
    if (!cpu->entries.len)
        cpu->page_time = cpu->time = time;
    uint64_t delta = time - cpu->time;
    if (delta >> DELTA_BITS) {
        dat_entry(file, cpu, TIME_EXTEND, (uint32_t)(delta % (1 << DELTA_BITS)),
                  (uint32_t)(delta >> DELTA_BITS));
        delta = 0;
    }
    if (record.len > LONGEST_SHORT_RECORD)
        dat_entry(file, cpu, 0, (uint32_t)delta, (uint32_t)record.len + 4);
    else
        add_entry_header(file, cpu, record.len / 4, delta);
    add_blob(&cpu->entries, record);
    cpu->time = time;
}

void dat_lose(dat_file *file, dat_cpu *cpu, int64_t count)
{
    end_page(file, cpu);
    cpu->lost = count;
}

static void make_sections(const dat_file *file, blob sections[SECTIONS])
{
    add_string(&sections[0], "header_page");
    const size_t header = 8 + file->long_size;
    add_counted(file, &sections[0],
                formatted("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                          "\tfield: local_t commit;\toffset:8;\tsize:%zu;\tsigned:1;\n"
                          "\tfield: char data;\toffset:%zu;\tsize:%zu;\tsigned:1;\n",
                          file->long_size, header, DAT_PAGE - header),
                8);
    add_string(&sections[0], "header_event");
    add_counted(file, &sections[0], NULL, 8);
    dat_number(file, &sections[1], 0, 4);
    dat_number(file, &sections[2], 1, 4);
    add_string(&sections[2], "system");
    dat_number(file, &sections[2], file->format_count, 4);
    add_blob(&sections[2], file->formats);
    add_counted(file, &sections[3], file->symbols, 4);
    add_counted(file, &sections[4], file->strings, 4);
    add_counted(file, &sections[5], file->tasks, 8);
}

static void add_v6_pages(const dat_file *file, const dat_cpu *cpus, blob *out)
{
    add_string(out, "flyrecord");
    const size_t table = out->len;
    dat_text(out, "", 16 * DAT_CPUS);
    for (size_t i = 0; i < DAT_CPUS; i++) {
        align(out, DAT_PAGE);
        put_number(file, out->data + table + 16 * i, out->len, 8);
        put_number(file, out->data + table + 16 * i + 8, cpus[i].pages.len, 8);
        add_blob(out, cpus[i].pages);
    }
}

static void finish_v6(const dat_file *file, const blob *sections, blob *out)
{
    for (size_t i = 0; i < SECTIONS; i++)
        add_blob(out, sections[i]);
    dat_number(file, out, DAT_CPUS, 4);
    add_string(out, "options  ");
    add_blob(out, file->options);
    blob instance = {0};
    dat_number(file, &instance, 0, 8);
    add_string(&instance, instance_names[1]);
    add_option(file, out, 3, instance);
    const size_t instance_at = out->len - instance.len;
    dat_number(file, out, 0, 2);
    if (file->latency_text) {
        add_string(out, "latency  ");
        append(out, "%s", file->latency_text);
        return;
    }
    add_v6_pages(file, file->cpus[0], out);
    put_number(file, out->data + instance_at, out->len, 8);
    add_v6_pages(file, file->cpus[1], out);
}

static bool is_compressed(const dat_file *file)
{
    return strcmp(file->codec, "none") != 0;
}

static void add_chunk(const dat_file *file, blob *out, blob content)
{
    const size_t room = ZSTD_compressBound(content.len) + compressBound(content.len);
    char *packed = malloc(room);
    assert_non_null(packed);
    uLongf size = room;
    if (strcmp(file->codec, "zlib") == 0)
        assert_int_equal(compress((Bytef *)packed, &size, (Bytef *)content.data, content.len),
                         Z_OK);
    else
        size = ZSTD_compress(packed, room, content.data, content.len, 1);
    assert_true(size <= room);
    dat_number(file, out, size, 4);
    dat_number(file, out, content.len, 4);
    append_bytes(out, packed, size);
    free(packed);
}

/* Returns where the section starts, for end_section(). */
static size_t start_section(const dat_file *file, blob *out, unsigned id, bool compressed)
{
    dat_number(file, out, id, 2);
    dat_number(file, out, compressed, 2);
    dat_text(out, "", 12);
    return out->len - 16;
}

static void end_section(const dat_file *file, blob *out, size_t start)
{
    put_number(file, out->data + start + 8, out->len - start - 16, 8);
}

static void add_number_option(const dat_file *file, blob *out, unsigned id, uint64_t number,
                              size_t size)
{
    blob data = {0};
    dat_number(file, &data, number, size);
    add_option(file, out, id, data);
}

/* *link is where the offset of the next section of options belongs. */
static void add_options(const dat_file *file, blob *out, blob options, size_t *link)
{
    const size_t start = start_section(file, out, 0, false);
    add_blob(out, options);
    add_number_option(file, out, 0, 0, 8);
    end_section(file, out, start);
    put_number(file, out->data + *link, start, 8);
    *link = out->len - 8;
}

static void add_v7_cpu(const dat_file *file, blob *out, blob pages)
{
    if (!is_compressed(file)) {
        add_blob(out, pages);
        return;
    }
    dat_number(file, out, pages.len / DAT_PAGE, 4);
    for (size_t at = 0; at < pages.len; at += DAT_PAGE)
        add_chunk(file, out, (blob){pages.data + at, DAT_PAGE});
}

static void add_v7_instance(const dat_file *file, size_t instance, blob *out, size_t *link)
{
    const size_t start = start_section(file, out, 3, is_compressed(file));
    blob list = {0};
    for (size_t i = 0; i < DAT_CPUS; i++) {
        if (!file->cpus[instance][i].pages.len)
            continue;
        align(out, DAT_PAGE);
        const size_t offset = out->len;
        add_v7_cpu(file, out, file->cpus[instance][i].pages);
        dat_number(file, &list, i, 4);
        dat_number(file, &list, offset, 8);
        dat_number(file, &list, out->len - offset, 8);
    }
    end_section(file, out, start);
    blob buffer = {0};
    dat_number(file, &buffer, start, 8);
    add_string(&buffer, instance_names[instance]);
    add_string(&buffer, "local");
    dat_number(file, &buffer, DAT_PAGE, 4);
    dat_number(file, &buffer, list.len / 20, 4);
    add_blob(&buffer, list);
    blob options = {0};
    add_option(file, &options, 3, buffer);
    add_options(file, out, options, link);
}

static blob cpu_statistics(const dat_file *file)
{
    blob text = {0};
    for (size_t instance = 0; instance < DAT_INSTANCES; instance++) {
        if (instance)
            append(&text, "\nBuffer: %s\n\n", instance_names[instance]);
        for (size_t i = 0; i < DAT_CPUS; i++)
            append(&text, "CPU: %zu\nread events: %d\n", i, file->cpus[instance][i].pages.len > 0);
    }
    return text;
}

/* Also adds the option that points to it. */
static void add_section(const dat_file *file, unsigned id, blob content, blob *out, blob *options)
{
    const size_t start = start_section(file, out, id, is_compressed(file));
    if (is_compressed(file))
        add_chunk(file, out, content);
    else
        add_blob(out, content);
    end_section(file, out, start);
    add_number_option(file, options, id, start, 8);
}

static void finish_v7(const dat_file *file, const blob *sections, blob *out)
{
    add_string(out, file->codec);
    add_string(out, "1");
    size_t link = out->len;
    dat_number(file, out, 0, 8);
    blob options = {0};
    add_blob(&options, file->options);
    for (unsigned i = 0; i < SECTIONS; i++)
        add_section(file, 16 + i, sections[i], out, &options);
    if (file->modules)
        add_section(file, 25, (blob){formatted("%s", file->modules), strlen(file->modules)}, out,
                    &options);
    add_number_option(file, &options, 8, DAT_CPUS, 4);
    add_option(file, &options, 2, cpu_statistics(file));
    add_options(file, out, options, &link);
    for (size_t instance = 0; instance < DAT_INSTANCES; instance++)
        add_v7_instance(file, instance, out, &link);
}

blob dat_finish(dat_file *file)
{
    for (size_t instance = 0; instance < DAT_INSTANCES; instance++)
        for (size_t i = 0; i < DAT_CPUS; i++)
            end_page(file, &file->cpus[instance][i]);
    blob out = {0};
    add_string(&out, formatted("\x17\x08\x44tracing%d", file->version));
    dat_number(file, &out, file->big_endian, 1);
    dat_number(file, &out, 4, 1); /* trace-cmd's own long, whatever the kernel's */
    dat_number(file, &out, DAT_PAGE, 4);
    blob sections[SECTIONS] = {0};
    make_sections(file, sections);
    if (file->version == 6)
        finish_v6(file, sections, &out);
    else
        finish_v7(file, sections, &out);
    return out;
}
