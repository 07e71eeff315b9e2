/* The tokens of the C source that a print format's arguments are. */
#ifndef TT_KERNEL_TOKEN_H
#define TT_KERNEL_TOKEN_H

#include "base/str.h"

/* Takes a name, a number, a literal with its quotes, or an operator. Empty at the end. */
tt_str tt_take_token(tt_str *source);

/* Takes the next token if it is this one. */
bool tt_take_this_token(tt_str *source, const char *token);

/* Takes all before the next comma or closing bracket that is not inside other brackets. */
tt_str tt_take_argument(tt_str *source);

#endif
