/* How the command's process gets its memory. The library leaves that to its caller. */
#ifndef TT_CLI_HEAP_H
#define TT_CLI_HEAP_H

/* Call it first, while there is one thread. It changes only speed. */
void put_heap_on_huge_pages(void);

#endif
