/* Seeds: testdata/written/sql/names.sql */
#include "sql/tokens.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Tokens advance through the text, and a name is no longer than its token. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tt_str rest = {(const char *)data, size};
    tt_sql_token token;
    for (const char *last = rest.ptr; tt_sql_take_token(&rest, &token); last = rest.ptr)
        if (token.text.ptr < last || token.text.len == 0 || tt_str_end(token.text) != rest.ptr ||
            strlen(token.name) > token.text.len)
            abort();
    return 0;
}
