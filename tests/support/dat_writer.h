/* Writing small trace.dat files, as machines of any word size and byte order would. */
#ifndef TT_TESTS_DAT_WRITER_H
#define TT_TESTS_DAT_WRITER_H

#include "support/support.h"

enum {
    DAT_PAGE = 512,
    DAT_CPUS = 3,
    DAT_INSTANCES = 2, /* the top one, and "extra" */
};

typedef struct {
    blob pages;
    blob entries; /* of the page being filled */
    uint64_t page_time;
    uint64_t time;
    int64_t lost; /* before that page; -1 if they were not counted */
} dat_cpu;

/* Set the first four, and any texts. Formats get the IDs 1, 2 and so on. */
typedef struct {
    int version;
    bool big_endian;
    size_t long_size;
    const char *codec; /* of version 7: none, zlib or zstd */
    const char *symbols;
    const char *strings;
    const char *tasks;
    const char *modules; /* in version 7 */
    const char *latency_text;
    blob options;
    blob formats;
    unsigned format_count;
    dat_cpu cpus[DAT_INSTANCES][DAT_CPUS];
} dat_file;

/*
 * A format file. fields is such as "int a:4;char b[8]:8;unsigned long c:L", with sizes after the
 * colons; they follow the common fields with no padding.
 */
char *format_file(const char *name, unsigned id, size_t long_size, const char *fields,
                  const char *print);

/* Returns its ID. */
unsigned dat_format(dat_file *file, const char *name, const char *fields, const char *print);

void dat_number(const dat_file *file, blob *out, uint64_t number, size_t size);
void dat_option(dat_file *file, unsigned id, blob data);

/* The common fields, to which the caller appends the others. */
blob dat_record(const dat_file *file, unsigned id, int pid);

/* Appends text, padded with zeroes to size. */
void dat_text(blob *out, const char *text, size_t size);

void dat_event(dat_file *file, dat_cpu *cpu, uint64_t time, blob record);

/* A ring-buffer entry that is no event, with the word that follows its header. */
void dat_entry(const dat_file *file, dat_cpu *cpu, unsigned type, uint32_t delta, uint32_t word);

/* Ends the page, and marks the next as coming after lost events. */
void dat_lose(dat_file *file, dat_cpu *cpu, int64_t count);

blob dat_finish(dat_file *file);

#endif
