/* The payloads of sys_enter_* and sys_exit_* events. */
#ifndef TT_FIELDS_SYSCALL_H
#define TT_FIELDS_SYSCALL_H

#include "fields/fields.h"

/*
 * Appends a system call's arguments or result, as hex. False if the payload is none of these:
 *
 *     fd: b, count: 10                       the kernel's; newer ones and trace-cmd add 0x
 *     unsigned int fd: 3                     with the option `verbose`
 *     filename: 0x7f00 "/etc"                with a user's string, which becomes filename_val
 *     buf: 0x7f00 (68:69) "hi", count: 2     with a user's bytes: buf_val is 68:69
 *     dfd: 10, ..., flags: O_RDWR            openat, in decimal and with its flags by name
 *     __syscall_nr=0 fd=11                   trace-cmd's raw spelling
 *     0x10                                   a result
 */
bool tt_split_syscall(tt_str payload, tt_fields *fields);

#endif
