#include "report/json.h"

#include "base/text.h"

static void start_member(tt_buffer *json, const char *key)
{
    if (json->len && json->data[json->len - 1] != '{' && json->data[json->len - 1] != '[')
        tt_buffer_add_char(json, ',');
    if (key) {
        tt_buffer_add_json(json, tt_str_of(key));
        tt_buffer_add_char(json, ':');
    }
}

void tt_page_int(tt_buffer *json, const char *key, int64_t number)
{
    start_member(json, key);
    tt_buffer_add_int(json, number);
}

void tt_page_text(tt_buffer *json, const char *key, tt_str text, tt_page_text_limit limit)
{
    char shown[TT_PAGE_SENTENCE + sizeof "…"];
    tt_printable(text.ptr, text.len, shown, (size_t)limit + 1);
    if (strlen(shown) < text.len)
        memcpy(shown + strlen(shown), "…", sizeof "…");
    tt_buffer quoted = {.alloc = json->alloc};
    tt_buffer_add_json(&quoted, tt_str_of(shown));

    /* With no "<", nothing can end the script element or start a comment in it. */
    start_member(json, key);
    for (size_t i = 0; i < quoted.len; i++) {
        if (quoted.data[i] == '<')
            tt_buffer_add_text(json, "\\u003c");
        else
            tt_buffer_add_char(json, quoted.data[i]);
    }
    json->failed |= quoted.failed;
    tt_buffer_free(&quoted);
}

void tt_page_sentence(tt_buffer *json, const char *key, const char *text)
{
    if (text)
        tt_page_text(json, key, tt_str_of(text), TT_PAGE_SENTENCE);
}

void tt_page_open(tt_buffer *json, const char *key, char bracket)
{
    start_member(json, key);
    tt_buffer_add_char(json, bracket);
}
