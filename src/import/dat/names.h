/* What a trace.dat calls numbers: tasks by pid, and functions and strings by address. */
#ifndef TT_IMPORT_DAT_NAMES_H
#define TT_IMPORT_DAT_NAMES_H

#include "import/dat/file.h"

/* Start from {0}. It is empty until it is loaded, and points into the file's sections. */
typedef struct {
    bool loaded;
    tt_vector entries; /* by number */
} tt_dat_names;

typedef struct {
    tt_str name;
    tt_str module; /* in its brackets, or empty */
    uint64_t offset;
    uint64_t size; /* 0 if unknown */
} tt_dat_symbol;

/* From TT_DAT_SYMBOLS, TT_DAT_PRINTK_FORMATS or TT_DAT_TASK_NAMES. A second call does nothing. */
tt_status tt_dat_names_load(tt_dat_names *names, tt_dat *dat, tt_dat_section_id id, tt_error *err);

/* A string is given as the kernel lists it, with escapes. */
bool tt_dat_names_find(const tt_dat_names *names, uint64_t number, tt_str *name);

/* The symbol that an address lies in. */
bool tt_dat_names_find_symbol(const tt_dat_names *names, uint64_t address, tt_dat_symbol *symbol);

#endif
