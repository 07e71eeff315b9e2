/* Writing for a person: messages on stderr, and figures on stdout. */
#ifndef TT_CLI_TERMINAL_H
#define TT_CLI_TERMINAL_H

#include "options.h"

#include <tracetab/base.h>

/* One line on stderr after "tracetab: ", made printable. Returns EXIT_TROUBLE. */
__attribute__((format(printf, 1, 2))) exit_status complain(const char *format, ...);

/* The same for advice and other notes, which --quiet drops. */
__attribute__((format(printf, 1, 2))) void advise(const char *format, ...);
void set_quiet(bool quiet);

/* EXIT_OK for TT_OK and for a closed pipe; otherwise prints the error. */
exit_status conclude(tt_status status, const tt_error *err);

/* Short text by value, so that several can stand in one printf(). */
typedef struct {
    char text[40];
} figure;

figure figure_of_count(uint64_t count); /* 1,234,567 */
figure figure_of_duration(double ns);   /* 1.23 ms */
figure figure_of_timestamp(int64_t ns); /* 81.000250 */

/* Prints trace text safely, padded to width columns: on the right, or on the left if negative. */
void print_padded(const char *text, size_t len, int width);

/* Prints a bar of up to width columns, for a share from 0 to 1, and returns its width. */
unsigned print_bar(double share, unsigned width);

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_BAD,
} text_style;

/* The escape code for a style if stdout is a terminal and NO_COLOR is not set, else "". */
const char *style(text_style wanted);

/* Shows how far a step has come, if stderr is a terminal and the run has passed a second. */
void start_progress_clock(void);
void show_progress(const char *step, uint64_t done, uint64_t total);
void clear_progress(void);

#endif
