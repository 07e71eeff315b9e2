#include "classes/chain.h"

/* What follows a symbol under the options sym-offset and sym-addr, or in a module. */
static void skip_symbol_details(tt_str *text)
{
    while (tt_str_starts(*text, " [") || tt_str_starts(*text, " <")) {
        tt_str rest = tt_str_from(*text, 2);
        if (!tt_str_take_while(&rest, tt_is_name_char).len ||
            !(tt_str_take(&rest, "]") || tt_str_take(&rest, ">")))
            return;
        *text = rest;
    }
}

/* Takes "word: " off the front. */
static bool take_link(tt_str *text, tt_str *word)
{
    tt_str rest = *text;
    const char *blank = memchr(rest.ptr, ' ', rest.len);
    *word = blank ? tt_str_span(rest.ptr, blank) : rest;
    rest = tt_str_from(rest, word->len);
    if (tt_str_ends(*word, ":")) {
        word->len--;
    } else {
        skip_symbol_details(&rest);
        if (!tt_str_take(&rest, ":") || (rest.len && !tt_is_blank(rest.ptr[0])))
            return false;
    }
    const char *offset = memchr(word->ptr, '+', word->len);
    if (offset && tt_str_starts(tt_str_span(offset, tt_str_end(*word)), "+0x"))
        *word = tt_str_span(word->ptr, offset);
    if (!word->len || memchr(word->ptr, '\0', word->len))
        return false;
    *text = tt_str_trim_start(rest);
    return true;
}

/* `trace-cmd report -R` spells a marker's caller and text as fields. */
static bool take_raw_link(tt_str *text, tt_str *word)
{
    tt_str rest = *text;
    if (!tt_str_take(&rest, "ip="))
        return false;
    *word = tt_str_take_while(&rest, tt_is_not_blank);
    if (tt_str_take(&rest, " (")) /* the kernel's `fields` option prints the address too */
        tt_str_take_until(&rest, ')');
    *word = tt_str_take_until(&(tt_str){word->ptr, word->len}, '+');
    if (!tt_str_take(&rest, " buf="))
        return false;
    *text = tt_str_trim_start(rest);
    return true;
}

static bool is_address(tt_str word)
{
    if (!tt_str_take(&word, "0x") || !tt_str_take_while(&word, tt_is_hex_digit).len)
        return false;
    return word.len == 0 || tt_str_is(word, "s");
}

static void route_to(tt_route *route, tt_str word, tt_str payload)
{
    tt_str rest = payload;
    tt_str link;
    const bool has_link =
        tt_str_starts(rest, "0x") ? take_link(&rest, &link) : take_raw_link(&rest, &link);
    route->word = word;
    route->payload = has_link && is_address(link) ? rest : payload;
    tt_str_take(&route->payload, "[FAILED TO PARSE] ");
}

static const tt_class *class_of_link(const tt_registry *registry, tt_str word)
{
    const tt_class *found = tt_registry_find_word(registry, word);
    if (found || !memchr(word.ptr, '.', word.len))
        return found;
    /* The compiler may have renamed the caller: tracing_mark_write.llvm.123 */
    found = tt_registry_find_word(registry, tt_str_take_until(&word, '.'));
    return found && found->role == TT_ROLE_FALLBACK ? found : NULL;
}

void tt_route_named_event(const tt_registry *registry, tt_str word, tt_str rest, tt_route *route)
{
    if (is_address(word) || tt_str_is(word, "0"))
        word = tt_str_of("print");
    route_to(route, word, rest);

    bool is_first = true;
    do {
        const tt_class *found = class_of_link(registry, word);
        if (found && (is_first || tt_class_takes_markers(found))) {
            route_to(route, tt_str_of(found->spec.word), rest);
            if (found->role != TT_ROLE_FALLBACK)
                return;
        }
        is_first = false;
    } while (take_link(&rest, &word) || take_raw_link(&rest, &word));
}

/* What follows "sys_fillrect(" where that is a traced function: "info=0xff10) <-drm_fillrect" */
static bool is_traced_call(tt_str arguments)
{
    tt_str_take_while(&arguments, tt_is_name_char);
    return tt_str_starts(arguments, "=") || tt_str_starts(arguments, ") <-");
}

/* sys_read(fd: 3, count: 10) and sys_read -> 0x10 */
static bool route_syscall(tt_str text, tt_route *route)
{
    if (!tt_str_take(&text, "sys_"))
        return false;
    const tt_str name = tt_str_take_while(&text, tt_is_name_char);
    const bool enters = tt_str_take(&text, "(");
    if (name.len + sizeof "sys_enter_" > sizeof route->composed ||
        !(enters ? !is_traced_call(text) : tt_str_take(&text, " -> ")))
        return false;
    char *end = stpcpy(route->composed, enters ? "sys_enter_" : "sys_exit_");
    route->word = tt_str_span(route->composed, mempcpy(end, name.ptr, name.len));
    route->payload = tt_str_trim_end(text);
    route->payload.len -= enters && tt_str_ends(route->payload, ")");
    return true;
}

static bool is_number_char(char c)
{
    return tt_is_digit(c) || c == '.' || c == ' ';
}

/* "#7     context    irq ..." or "#7     inner/outer(us): ..." */
static const char *word_of_sample(tt_str text)
{
    if (!tt_str_take(&text, "#") || !tt_str_take_while(&text, tt_is_digit).len)
        return NULL;
    text = tt_str_trim_start(text);
    return tt_str_starts(text, "context ") ? "timerlat"
           : tt_str_starts(text, "inner/") ? "hwlat"
                                           : NULL;
}

/* osnoise's nine numbers, or the wakeup tracers' "0:120:R   + [002]     77: 98:R mixer" */
static const char *word_of_numbers(tt_str text)
{
    tt_str rest = text;
    size_t words = 0;
    for (; tt_str_take_while(&rest, is_number_char).len && !rest.len && text.len; words++) {
        tt_str_take_while(&text, tt_is_not_blank);
        rest = text = tt_str_trim_start(text);
    }
    if (words == 9)
        return "osnoise";
    if (!tt_str_take(&rest, ":") || !tt_str_take_while(&rest, is_number_char).len || rest.len < 2 ||
        rest.ptr[0] != ':')
        return NULL;
    rest = tt_str_from(rest, strlen(":R"));
    return tt_str_starts(rest, "   + [")   ? "wakeup"
           : tt_str_starts(rest, " ==> [") ? "context_switch"
                                           : NULL;
}

static bool is_symbol_char(char c)
{
    return c != '(' && !tt_is_blank(c);
}

/* "vfs_read(count=16) <-ksys_read (repeats: 3, ...)", where only the first name must be. */
static const char *word_of_call(tt_str text)
{
    if (!text.len || !(tt_is_name_char(text.ptr[0]) || tt_str_starts(text, "[unknown/")))
        return NULL;
    tt_str_take_while(&text, is_symbol_char);
    skip_symbol_details(&text);
    if (tt_str_take(&text, "("))
        tt_str_take_until(&text, ')');
    if (tt_str_find(text, " (repeats: "))
        return "func_repeats";
    return !tt_str_trim_start(text).len || tt_str_starts(text, " <-") ? "function" : NULL;
}

/* The kernel prints the tracers' own records with no name. NULL for any other text. */
static const char *word_of_unnamed(tt_str text)
{
    if (tt_str_starts(text, "<stack trace>"))
        return "kernel_stack";
    if (tt_str_starts(text, "<user stack trace>"))
        return "user_stack";
    if (tt_str_starts(text, "# ") && tt_str_find(text, " buf:"))
        return "raw_data";
    const char *word = word_of_sample(text);
    return word ? word : word_of_call(text);
}

/* No event is named so, but a marker may start with one. "0" is a caller with no symbol. */
static bool is_plain_number(tt_str word)
{
    return !tt_str_is(word, "0") && tt_str_take_while(&word, tt_is_digit).len && !word.len;
}

void tt_route_event(const tt_registry *registry, tt_str text, tt_route *route)
{
    tt_str rest = text;
    tt_str word;
    if (route_syscall(text, route))
        return;
    const char *tracer = text.len && tt_is_digit(text.ptr[0]) ? word_of_numbers(text) : NULL;
    if (!tracer && take_link(&rest, &word) && !is_plain_number(word)) {
        tt_route_named_event(registry, word, rest, route);
        return;
    }
    /* Before Linux 4.13, a caller with no symbol prints as nothing before its colon. */
    rest = text;
    if (tt_str_take(&rest, ": ")) {
        tt_route_named_event(registry, tt_str_of("print"), rest, route);
        return;
    }
    tracer = tracer ? tracer : word_of_unnamed(text);
    route->word = tt_str_of(tracer ? tracer : "print");
    route->payload = text;
}
