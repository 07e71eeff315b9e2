/* Ctrl-C and SIGTERM. The first is taken as a request to wind up; a second ends the program. */
#ifndef TT_CLI_INTERRUPT_H
#define TT_CLI_INTERRUPT_H

#include <tracetab/parser.h>

/* Until release_interrupts(), a request ends the parser's input. parser may be NULL. */
void catch_interrupts(tt_parser *parser);

/* Whether a request has come since catch_interrupts(). */
bool interrupted(void);

void release_interrupts(void);

#endif
