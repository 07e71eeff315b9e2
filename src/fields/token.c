#include "fields/token.h"

#include "base/number.h"

enum {
    ENDS_TOKEN = 1,
    IN_NUMBER = 2,
    LOWER = 4,
    WORDY = 8, /* a letter, a digit, or a part of a character past ASCII */
    NOT_IN_NAME = 16,
    PLUS = 32,
    SLASH = 64,
};

/* Short names for the table alone. */
enum {
    E = ENDS_TOKEN,
    O = NOT_IN_NAME,
    P = NOT_IN_NAME | PLUS,
    S = NOT_IN_NAME | SLASH,
    T = NOT_IN_NAME | IN_NUMBER,
    U = WORDY,
    D = WORDY | IN_NUMBER,
    L = WORDY | LOWER,
    H = WORDY | LOWER | IN_NUMBER,
    X = WORDY | NOT_IN_NAME,
};

/* clang-format off */
static const uint8_t traits[256] = {
    O, O, O, O, O, O, O, O, O, E, E, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O,
/*     !  "  #  $  %  &  '  (  )  *  +  ,  -  .  /  0  1  2  3  4  5  6  7  8  9  :  ;  <  =  >  ? */
    E, O, E, O, O, O, O, E, E, E, O, P, E, O, T, S, D, D, D, D, D, D, D, D, D, D, E, E, E, E, E, O,
/*  @  A  B  C  D  E  F  G  H  I  J  K  L  M  N  O  P  Q  R  S  T  U  V  W  X  Y  Z  [  \  ]  ^  _ */
    O, D, D, D, D, D, D, U, U, U, U, U, U, U, U, U, U, U, U, U, U, U, U, U, U, U, U, E, O, E, O, U,
/*  `  a  b  c  d  e  f  g  h  i  j  k  l  m  n  o  p  q  r  s  t  u  v  w  x  y  z  {  |  }  ~    */
    O, H, H, H, H, H, H, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, E, O, E, O, O,
    X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X,
    X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X,
    X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X,
    X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X,
};
/* clang-format on */

static unsigned traits_of(char c)
{
    return traits[(unsigned char)c];
}

static bool is_in_number(char c)
{
    return traits_of(c) & IN_NUMBER;
}

static bool is_in_decimal(char c)
{
    return tt_is_digit(c) || c == '.';
}

static bool is_wordy(char c)
{
    return traits_of(c) & WORDY;
}

bool tt_is_unit(tt_str word)
{
    static const char units[][8] = {
        "ns", "us",  "ms",  "s",   "nsec", "usec",  "msec",  "sec",     "nsecs", "usecs", "msecs",
        "Hz", "kHz", "KHz", "khz", "MHz",  "mhz",   "GHz",   "kB",      "KB",    "kb",    "KiB",
        "MB", "MiB", "GB",  "GiB", "K",    "bytes", "pages", "jiffies", "uV",    "mV",    "uA",
        "mA", "uW",  "mW",  "mC",  "dB",   "dBm",   "kbps",  "Mbps",    "KBps",  "MBps",  "fps",
    };
    char padded[sizeof *units] = {0};
    if (word.len == 0 || word.len >= sizeof padded)
        return false;
    memcpy(padded, word.ptr, word.len);
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (memcmp(padded, units[i], sizeof padded) == 0)
            return true;
    }
    return false;
}

/* The `fields` option prints a number twice, the second time signed and at the field's width. */
__attribute__((noinline)) static bool is_echoed(tt_str hex, tt_str rest)
{
    uint64_t bits = 0;
    if (!tt_take_hex(&hex, &bits) || hex.len)
        return false;
    const bool negative = tt_str_take(&rest, "-");
    uint64_t magnitude = 0;
    if (!tt_take_uint(&rest, &magnitude) || !tt_str_starts(rest, ")"))
        return false;
    if (!negative)
        return magnitude == bits;
    const uint64_t sum = bits + magnitude;
    return sum == 0 || sum == 1ULL << 8 || sum == 1ULL << 16 || sum == 1ULL << 32;
}

static tt_token_kind take_quantity(tt_str *text)
{
    tt_str rest = *text;
    tt_str_take(&rest, "-");
    tt_str_take_while(&rest, is_in_decimal);
    tt_str after = rest;
    if (!tt_is_unit(tt_str_take_while(&after, is_wordy)))
        return TT_TOKEN_NONE;
    *text = rest;
    return TT_TOKEN_QUANTITY;
}

/* Whether hex digits that start with a letter are a number: f822e and deadbeef, but not a0. */
static bool is_bare_hex(tt_str digits)
{
    if (digits.len < 4)
        return false;
    return digits.len >= 8 ? tt_is_letter(*digits.ptr)
                           : tt_str_take_while(&digits, tt_is_letter).len && digits.len;
}

static tt_token_kind take_number(tt_str *text)
{
    tt_str rest = *text;
    const bool negative = tt_str_take(&rest, "-");
    const bool starts_with_digit = rest.len && tt_is_digit(*rest.ptr);
    if (negative && !starts_with_digit)
        return TT_TOKEN_NONE;
    const bool has_0x = tt_str_take(&rest, "0x");
    const tt_str digits = tt_str_take_while(&rest, is_in_number);
    if (rest.len && is_wordy(*rest.ptr))
        return starts_with_digit ? take_quantity(text) : TT_TOKEN_NONE;
    if (!starts_with_digit && !is_bare_hex(digits))
        return TT_TOKEN_NONE;
    *text = rest;
    const bool may_be_echoed = has_0x && !negative && tt_str_take(&rest, " (");
    return may_be_echoed && is_echoed(digits, rest) ? TT_TOKEN_ECHOED : TT_TOKEN_NUMBER;
}

static tt_token_kind take_text_token(tt_str *text)
{
    const tt_token_kind number = take_number(text);
    if (number != TT_TOKEN_NONE)
        return number;

    unsigned seen = 0;
    size_t len = 0;
    for (; len < text->len && traits_of(text->ptr[len]) != ENDS_TOKEN; len++)
        seen |= traits_of(text->ptr[len]);
    if (len == 0)
        return TT_TOKEN_NONE;
    const bool starts_with_digit = tt_is_digit(*text->ptr);
    *text = tt_str_from(*text, len);
    if (!(seen & WORDY))
        return TT_TOKEN_SIGN;
    if ((seen & (LOWER | NOT_IN_NAME)) == LOWER && !starts_with_digit)
        return TT_TOKEN_NAME;
    return (seen & (PLUS | SLASH)) == (PLUS | SLASH) ? TT_TOKEN_SYMBOL : TT_TOKEN_OTHER;
}

tt_token_kind tt_take_text_token(tt_str *text)
{
    return take_text_token(text);
}

bool tt_has_echoed_number(tt_str payload)
{
    for (const char *equals; (equals = tt_str_find(payload, "=0x"));) {
        payload = tt_str_span(equals + 1, tt_str_end(payload));
        if (take_text_token(&payload) == TT_TOKEN_ECHOED)
            return true;
    }
    return false;
}

/* Flattened, so that the text stays in registers. */
__attribute__((flatten)) size_t tt_match_form(tt_str form, tt_str text)
{
    tt_str rest = text;
    for (size_t i = 0; i < form.len; i++) {
        const unsigned wanted = (unsigned char)form.ptr[i];
        if (tt_is_text_token(wanted)) {
            if (take_text_token(&rest) != wanted)
                return TT_NO_MATCH;
        } else if (rest.len && *rest.ptr == form.ptr[i]) {
            rest = tt_str_from(rest, 1);
        } else {
            return TT_NO_MATCH;
        }
    }
    return text.len - rest.len;
}
