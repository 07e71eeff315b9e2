#ifndef TT_FIELDS_SYSCALL_H
#define TT_FIELDS_SYSCALL_H

#include "fields/fields.h"

/*
 * Appends a system call's arguments or result, as hex. The spellings are the kernel's
 * "fd: b, count: 10", trace-cmd's "fd: 0x0000000b", its raw "__syscall_nr=0 fd=11", and a lone
 * result. False if the payload is none of these.
 */
bool tt_split_syscall(tt_str payload, tt_fields *fields);

#endif
