/* Signals that end the program: Ctrl-C, SIGTERM, SIGHUP and SIGQUIT. One that is ignored stays so.
 */
#ifndef TT_CLI_INTERRUPT_H
#define TT_CLI_INTERRUPT_H

#include <tracetab/parser.h>

/* From now on, such a signal removes the files that are half written before it ends the program. */
void clean_up_on_signals(void);

/* Until release_interrupts(), the first Ctrl-C or SIGTERM only ends the parser's input. */
void catch_interrupts(tt_parser *parser);
void release_interrupts(void);

#endif
