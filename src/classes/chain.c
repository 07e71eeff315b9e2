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

static void follow_chain(const tt_registry *registry, tt_str word, tt_str rest, tt_route *route)
{
    const char *system_end = memrchr(word.ptr, ':', word.len); /* perf: sched:sched_switch */
    if (system_end && system_end + 1 != tt_str_end(word))
        word = tt_str_span(system_end + 1, tt_str_end(word));
    if (is_address(word) || tt_str_is(word, "0"))
        word = tt_str_of("print");
    route_to(route, word, rest);

    bool is_first = true;
    do {
        const tt_class *found = class_of_link(registry, word);
        if (found && (is_first || (found->role != TT_ROLE_TRACER && !found->overridable))) {
            route_to(route, tt_str_of(found->spec.word), rest);
            if (found->role != TT_ROLE_FALLBACK)
                return;
        }
        is_first = false;
    } while (take_link(&rest, &word) || take_raw_link(&rest, &word));
}

/* sys_read(fd: 3, count: 10) and sys_read -> 0x10 */
static bool route_syscall(tt_str text, tt_route *route)
{
    if (!tt_str_take(&text, "sys_"))
        return false;
    const tt_str name = tt_str_take_while(&text, tt_is_name_char);
    const bool enters = tt_str_take(&text, "(");
    if (name.len + sizeof "sys_enter_" > sizeof route->composed ||
        !(enters || tt_str_take(&text, " -> ")))
        return false;
    char *end = stpcpy(route->composed, enters ? "sys_enter_" : "sys_exit_");
    route->word = tt_str_span(route->composed, mempcpy(end, name.ptr, name.len));
    route->payload = tt_str_trim_end(text);
    route->payload.len -= enters && tt_str_ends(route->payload, ")");
    return true;
}

/* The kernel prints these tracers' records with no name. */
static const char *word_of_unnamed(tt_str text)
{
    if (tt_str_starts(text, "<stack trace>"))
        return "kernel_stack";
    if (tt_str_starts(text, "<user stack trace>"))
        return "user_stack";
    if (tt_str_starts(text, "# ") && tt_str_find(text, " buf:"))
        return "raw_data";
    const bool has_symbol = text.len && tt_is_name_char(text.ptr[0]);
    tt_str_take_while(&text, tt_is_not_blank);
    skip_symbol_details(&text);
    const bool is_call = !tt_str_trim_start(text).len || tt_str_starts(text, " <-");
    return has_symbol && is_call ? "function" : "print";
}

void tt_route_event(const tt_registry *registry, tt_str text, tt_route *route)
{
    tt_str rest = text;
    tt_str word;
    if (route_syscall(text, route))
        return;
    if (take_link(&rest, &word)) {
        follow_chain(registry, word, rest, route);
        return;
    }
    route->word = tt_str_of(word_of_unnamed(text));
    route->payload = text;
}
