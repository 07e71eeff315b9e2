/* Borrowed text with a length, and the character tests that parsers share. */
#ifndef TT_BASE_STR_H
#define TT_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *ptr;
    size_t len;
} tt_str;

static inline tt_str tt_str_of(const char *text)
{
    return (tt_str){text, strlen(text)};
}

static inline tt_str tt_str_span(const char *begin, const char *end)
{
    return (tt_str){begin, (size_t)(end - begin)};
}

static inline const char *tt_str_end(tt_str text)
{
    return text.ptr + text.len;
}

static inline tt_str tt_str_from(tt_str text, size_t offset)
{
    return (tt_str){text.ptr + offset, text.len - offset};
}

static inline bool tt_str_equal(tt_str a, tt_str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool tt_str_is(tt_str text, const char *other)
{
    return tt_str_equal(text, tt_str_of(other));
}

static inline bool tt_str_starts(tt_str text, const char *prefix)
{
    const size_t len = strlen(prefix);
    return text.len >= len && memcmp(text.ptr, prefix, len) == 0;
}

static inline bool tt_str_ends(tt_str text, const char *suffix)
{
    const size_t len = strlen(suffix);
    return text.len >= len && memcmp(tt_str_end(text) - len, suffix, len) == 0;
}

/* Where needle first stands in text, or NULL. */
static inline const char *tt_str_find(tt_str text, const char *needle)
{
    return text.len ? memmem(text.ptr, text.len, needle, strlen(needle)) : NULL;
}

/* Steps over prefix if text starts with it. */
static inline bool tt_str_take(tt_str *text, const char *prefix)
{
    if (!tt_str_starts(*text, prefix))
        return false;
    *text = tt_str_from(*text, strlen(prefix));
    return true;
}

/* Steps over the leading characters that pass the test, and returns them. */
static inline tt_str tt_str_take_while(tt_str *text, bool (*test)(char))
{
    tt_str taken = {text->ptr, 0};
    while (taken.len < text->len && test(text->ptr[taken.len]))
        taken.len++;
    *text = tt_str_from(*text, taken.len);
    return taken;
}

/* Steps over the next separator, or to the end, and returns what stood before it. */
static inline tt_str tt_str_take_until(tt_str *text, char separator)
{
    const char *found = text->len ? memchr(text->ptr, separator, text->len) : NULL;
    const tt_str taken = found ? tt_str_span(text->ptr, found) : *text;
    *text = tt_str_from(*text, taken.len + (found != NULL));
    return taken;
}

/* These ignore the locale, unlike <ctype.h>. */
static inline bool tt_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool tt_is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool tt_is_hex_digit(char c)
{
    /* With no branch, since digits and letters come in no order. */
    return ((unsigned char)(c - '0') < 10) | ((unsigned char)((c | 0x20) - 'a') < 6);
}

static inline bool tt_is_name_char(char c)
{
    return tt_is_letter(c) || tt_is_digit(c) || c == '_';
}

static inline bool tt_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool tt_is_not_blank(char c)
{
    return !tt_is_blank(c);
}

static inline tt_str tt_str_trim_start(tt_str text)
{
    tt_str_take_while(&text, tt_is_blank);
    return text;
}

static inline tt_str tt_str_trim_end(tt_str text)
{
    while (text.len && tt_is_blank(text.ptr[text.len - 1]))
        text.len--;
    return text;
}

static inline tt_str tt_str_trim(tt_str text)
{
    return tt_str_trim_end(tt_str_trim_start(text));
}

/* The precision for "%.*s" that keeps a quotation in a message short. */
static inline int tt_str_quoted_len(tt_str text)
{
    return text.len < 80 ? (int)text.len : 80;
}

#endif
