/* The manual page and the shell completions, written from the command's own option table. */
#ifndef TT_MANUAL_H
#define TT_MANUAL_H

#include "../cli/options.h"

#include <stdio.h>

void write_man_page(void);

/* class_names has a space between names. */
void write_bash_completion(const char *class_names);
void write_zsh_completion(const char *class_names);

#endif
