#include "classes/class_file.h"

#include "base/error.h"
#include "base/number.h"

typedef struct {
    size_t line;
    size_t column; /* both count from 1 */
} position;

typedef struct {
    tt_registry *registry;
    tt_trace *trace;
    tt_arena *scratch;
    tt_error *err;
    const char *line_start;
    position at; /* of what is being read, and so of an error */
    bool has_heading;

    /* The class being read, if spec.name is set. */
    tt_class_spec spec;
    position name_at;
    position word_at;
    bool has_scope;
    const char *layouts[TT_MAX_CLASS_LAYOUTS];
    tt_declared_field *columns;
    size_t column_count;

    tt_signal_rule signal; /* or the signal being read, if its name is set */
} reader;

void tt_buffer_add_escaped(tt_buffer *buffer, tt_str text)
{
    for (size_t i = 0; i < text.len; i++) {
        const char c = text.ptr[i];
        if (c == '\\' || c == '\t' || c == '\n')
            tt_buffer_printf(buffer, "\\%c", c == '\t' ? 't' : c == '\n' ? 'n' : c);
        else if (c < ' ' || c > '~' || (c == '#' && i == 0))
            tt_buffer_printf(buffer, "\\x%02x", (unsigned char)c);
        else
            tt_buffer_add_char(buffer, c);
    }
}

/* Takes one byte, as itself or as an escape. Gives 0, with text unchanged, for a bad escape. */
static char take_escaped(tt_str *text)
{
    if (tt_str_take(text, "\\\\"))
        return '\\';
    if (tt_str_take(text, "\\t"))
        return '\t';
    if (tt_str_take(text, "\\n"))
        return '\n';
    uint64_t byte = (unsigned char)*text->ptr;
    size_t len = 1;
    if (byte == '\\') {
        len = sizeof "\\x00" - 1;
        if (text->len < len || text->ptr[1] != 'x')
            return 0;
        tt_str digits = {text->ptr + 2, 2};
        if (!tt_take_hex(&digits, &byte) || digits.len || byte == 0)
            return 0;
    }
    *text = tt_str_from(*text, len);
    return (char)byte;
}

static void point_at(reader *r, const char *place)
{
    r->at.column = (size_t)(place - r->line_start) + 1;
}

static tt_status unescape(reader *r, tt_str text, const char **result)
{
    char *out = tt_arena_take(r->scratch, text.len + 1);
    if (!out)
        return tt_fail_memory(r->err);
    *result = out;
    for (; text.len; out++) {
        *out = take_escaped(&text);
        if (*out == 0) {
            point_at(r, text.ptr);
            return tt_fail(r->err, TT_ERR_FORMAT,
                           "bad escape: write \\\\, \\t, \\n, or \\x01 to \\xff");
        }
    }
    *out = '\0';
    return TT_OK;
}

/* The next word, or nothing at the end of the line or at a comment. */
static tt_str take_word(reader *r, tt_str *line)
{
    *line = tt_str_trim_start(*line);
    point_at(r, line->ptr);
    if (tt_str_starts(*line, "#"))
        line->len = 0;
    return tt_str_take_while(line, tt_is_not_blank);
}

static tt_status take_only_word(reader *r, tt_str line, const char *what, tt_str *word)
{
    *word = take_word(r, &line);
    if (!word->len)
        return tt_fail(r->err, TT_ERR_FORMAT, "expected %s", what);
    if (take_word(r, &line).len)
        return tt_fail(r->err, TT_ERR_FORMAT, "expected nothing after %s", what);
    point_at(r, word->ptr);
    return TT_OK;
}

static tt_status read_name(reader *r, tt_str line, const char **name, position *at)
{
    tt_str word;
    const tt_status status = take_only_word(r, line, "a name", &word);
    *at = r->at;
    return status == TT_OK ? unescape(r, word, name) : status;
}

/* The listed columns come first, in their order, with the types that the layouts give them. */
static tt_status pin_columns(reader *r, tt_class *added)
{
    tt_declared_field *all =
        tt_arena_take(&r->registry->arena, (r->column_count + added->declared_count) * sizeof *all);
    if (!all)
        return tt_fail_memory(r->err);
    memcpy(all, r->columns, r->column_count * sizeof *all);
    size_t count = r->column_count;
    for (size_t i = 0; i < added->declared_count; i++) {
        size_t listed = 0;
        while (listed < r->column_count && strcmp(all[listed].name, added->declared[i].name) != 0)
            listed++;
        if (listed < r->column_count)
            all[listed].type = added->declared[i].type;
        else
            all[count++] = added->declared[i];
    }
    added->declared = all;
    added->declared_count = count;
    return TT_OK;
}

static tt_status end_class(reader *r)
{
    if (!r->spec.name)
        return TT_OK;
    const bool name_is_free = !tt_registry_find(r->registry, tt_str_of(r->spec.name)) &&
                              !tt_registry_is_reserved(r->registry, tt_str_of(r->spec.name));
    tt_class *added = NULL;
    const tt_status status = tt_registry_add(r->registry, &r->spec, &added, r->err);
    if (status != TT_OK) {
        r->at = name_is_free && r->spec.word ? r->word_at : r->name_at;
        return status;
    }
    return r->columns ? pin_columns(r, added) : TT_OK;
}

typedef struct {
    const tt_allocator *alloc;
    tt_vector rules;
} rule_list;

static void free_rules(void *state)
{
    rule_list *list = state;
    tt_vector_free(&list->rules, list->alloc);
    tt_free(list->alloc, list);
}

const tt_signal_rule *tt_user_signals(const tt_trace *trace, size_t *count)
{
    const rule_list *list = trace->root->signals.state;
    *count = list ? list->rules.count : 0;
    return list ? list->rules.items : NULL;
}

static tt_status add_user_signal(tt_trace *trace, const tt_signal_rule *rule, tt_error *err)
{
    rule_list *list = trace->signals.state;
    if (!list) {
        list = tt_alloc(trace->alloc, sizeof *list);
        if (!list)
            return tt_fail_memory(err);
        *list = (rule_list){trace->alloc};
        trace->signals = (tt_attachment){list, free_rules};
    }
    if (list->rules.count == TT_MAX_SIGNAL_RULES)
        return tt_fail(err, TT_ERR_LIMIT, "more than the limit of %d signals", TT_MAX_SIGNAL_RULES);
    tt_signal_rule *added = tt_vector_push(&list->rules, trace->alloc, sizeof *added);
    if (!added)
        return tt_fail_memory(err);
    *added = *rule;
    return TT_OK;
}

static tt_status end_signal(reader *r)
{
    if (r->signal.event && r->signal.value)
        return add_user_signal(r->trace, &r->signal, r->err);
    r->at = r->name_at;
    return tt_fail(r->err, TT_ERR_FORMAT, "this signal needs a line \"%s\"",
                   r->signal.event ? "value FIELD" : "event NAME");
}

static tt_status end_block(reader *r)
{
    const tt_status status = r->signal.name ? end_signal(r) : end_class(r);
    r->spec.name = NULL;
    r->signal = (tt_signal_rule){0};
    return status;
}

static tt_status read_class(reader *r, tt_str line)
{
    const tt_status status = end_block(r);
    if (status != TT_OK)
        return status;
    r->spec = (tt_class_spec){.size = sizeof r->spec, .layouts = r->layouts};
    r->has_scope = false;
    r->columns = NULL;
    r->column_count = 0;
    return read_name(r, line, &r->spec.name, &r->name_at);
}

static tt_status fail_repeated(const reader *r, const char *keyword)
{
    return tt_fail(r->err, TT_ERR_FORMAT, "a %s has only one \"%s\" line",
                   r->signal.name ? "signal" : "class", keyword);
}

static tt_status read_word(reader *r, tt_str line)
{
    return r->spec.word ? fail_repeated(r, "word") : read_name(r, line, &r->spec.word, &r->word_at);
}

static tt_status read_scope(reader *r, tt_str line)
{
    static const char *const names[] = {[TT_SCOPE_NONE] = "none",
                                        [TT_SCOPE_SCHED] = "sched",
                                        [TT_SCOPE_THERMAL] = "thermal",
                                        [TT_SCOPE_ALL] = "all"};
    if (r->has_scope)
        return fail_repeated(r, "scope");
    tt_str word;
    const tt_status status = take_only_word(r, line, "a scope", &word);
    if (status != TT_OK)
        return status;
    for (size_t scope = 0; scope < sizeof names / sizeof *names; scope++) {
        if (tt_str_is(word, names[scope])) {
            r->spec.scope = (tt_scope)scope;
            r->has_scope = true;
            return TT_OK;
        }
    }
    return tt_fail(r->err, TT_ERR_FORMAT, "expected the scope sched, thermal, all or none");
}

static tt_status read_layout(reader *r, tt_str line)
{
    if (r->spec.layout_count == TT_MAX_CLASS_LAYOUTS)
        return tt_fail(r->err, TT_ERR_LIMIT, "more than the limit of %d layouts in a class",
                       TT_MAX_CLASS_LAYOUTS);
    line = tt_str_trim(line);
    point_at(r, line.ptr);
    if (!line.len)
        return tt_fail(r->err, TT_ERR_FORMAT, "expected a layout, such as id={id:int}");
    const char **source = &r->layouts[r->spec.layout_count++];
    tt_status status = unescape(r, line, source);
    if (status != TT_OK)
        return status;

    tt_layout layout;
    size_t error_at = 0;
    status = tt_layout_compile(r->scratch, tt_str_of(*source), &layout, &error_at, r->err);
    for (; status != TT_OK && error_at > 0 && line.len; error_at--)
        take_escaped(&line);
    point_at(r, line.ptr);
    return status;
}

static tt_status read_pattern(reader *r, tt_str line)
{
    if (r->spec.pattern)
        return fail_repeated(r, "pattern");
    line = tt_str_trim(line);
    r->spec.pattern = tt_arena_copy(r->scratch, line);
    if (!r->spec.pattern)
        return tt_fail_memory(r->err);
    tt_pattern *pattern = NULL;
    size_t error_at = 0;
    const tt_status status =
        tt_pattern_compile(r->registry->alloc, r->spec.pattern, &pattern, &error_at, r->err);
    tt_pattern_free(pattern);
    point_at(r, line.ptr + error_at);
    return status;
}

static tt_status add_column(reader *r, tt_str name)
{
    tt_str odd = name;
    tt_str_take_while(&odd, tt_is_name_char);
    if (odd.len || tt_is_common_column(name))
        return tt_fail(r->err, TT_ERR_FORMAT, "expected the name of a field's column");
    if (r->column_count == TT_MAX_FIELDS)
        return tt_fail(r->err, TT_ERR_LIMIT, "more than the limit of %d columns", TT_MAX_FIELDS);
    for (size_t i = 0; i < r->column_count; i++) {
        if (tt_str_is(name, r->columns[i].name))
            return tt_fail(r->err, TT_ERR_FORMAT, "this column is listed already");
    }
    const char *own = tt_arena_copy(&r->registry->arena, name);
    r->columns[r->column_count++] = (tt_declared_field){own, TT_TYPE_TEXT, true};
    return own ? TT_OK : tt_fail_memory(r->err);
}

static tt_status read_columns(reader *r, tt_str line)
{
    if (r->columns)
        return fail_repeated(r, "columns");
    r->columns = tt_arena_take(r->scratch, (line.len / 2 + 1) * sizeof *r->columns);
    tt_status status = r->columns ? TT_OK : tt_fail_memory(r->err);
    while (status == TT_OK) {
        const tt_str name = take_word(r, &line);
        if (!name.len)
            break;
        status = add_column(r, name);
    }
    return status;
}

/* A signal's texts last as long as the trace. */
static tt_status keep_text(reader *r, tt_str word, const char **text)
{
    const tt_status status = unescape(r, word, text);
    if (status != TT_OK)
        return status;
    *text = tt_arena_copy(&r->trace->arena, tt_str_of(*text));
    return *text ? TT_OK : tt_fail_memory(r->err);
}

static tt_status read_signal_part(reader *r, tt_str line, const char *keyword, const char **part)
{
    if (*part)
        return fail_repeated(r, keyword);
    tt_str word;
    const tt_status status = take_only_word(r, line, "a name", &word);
    return status == TT_OK ? keep_text(r, word, part) : status;
}

static tt_status read_signal(reader *r, tt_str line)
{
    tt_status status = end_block(r);
    if (status == TT_OK) {
        status = read_signal_part(r, line, "signal", &r->signal.name);
        r->name_at = r->at;
    }
    return status;
}

static tt_status read_event(reader *r, tt_str line)
{
    return read_signal_part(r, line, "event", &r->signal.event);
}

static tt_status read_value(reader *r, tt_str line)
{
    return read_signal_part(r, line, "value", &r->signal.value);
}

static tt_status read_key_of(reader *r, tt_str line, tt_keyed_by keyed_by)
{
    r->signal.keyed_by = keyed_by;
    return read_signal_part(r, line, "key\", \"cpu\" or \"task", &r->signal.key);
}

static tt_status read_key(reader *r, tt_str line)
{
    return read_key_of(r, line, TT_KEYED_BY_FIELD);
}

static tt_status read_cpu(reader *r, tt_str line)
{
    return read_key_of(r, line, TT_KEYED_BY_CPU);
}

static tt_status read_task(reader *r, tt_str line)
{
    return read_key_of(r, line, TT_KEYED_BY_TASK);
}

/* 0 if the word is no comparison. */
static unsigned comparison_of(tt_str word)
{
    static const char *const signs[] = {
        [TT_PASS_BELOW] = "<", [TT_PASS_EQUAL] = "=",    [TT_PASS_BELOW | TT_PASS_EQUAL] = "<=",
        [TT_PASS_ABOVE] = ">", [TT_PASS_UNEQUAL] = "!=", [TT_PASS_ABOVE | TT_PASS_EQUAL] = ">=",
    };
    for (unsigned passes = 1; passes < sizeof signs / sizeof *signs; passes++)
        if (tt_str_is(word, signs[passes]))
            return passes;
    return tt_str_is(word, "==") ? TT_PASS_EQUAL : 0;
}

static tt_status read_filter_values(reader *r, tt_str line, tt_signal_filter *filter)
{
    const bool orders = filter->passes != TT_PASS_EQUAL && filter->passes != TT_PASS_UNEQUAL;
    tt_status status = TT_OK;
    for (size_t count = 0; status == TT_OK; count++) {
        tt_str word = take_word(r, &line);
        if (!word.len)
            return count ? TT_OK : tt_fail(r->err, TT_ERR_FORMAT, "expected a value");
        if (orders && (count || tt_value_by_look(word).kind == TT_TEXT))
            return tt_fail(r->err, TT_ERR_FORMAT, "expected one number to compare with");
        if (count == TT_MAX_FILTER_VALUES)
            return tt_fail(r->err, TT_ERR_LIMIT, "more than the limit of %d values",
                           TT_MAX_FILTER_VALUES);
        if (word.len >= 2 && tt_str_starts(word, "\"") && tt_str_ends(word, "\""))
            word = (tt_str){word.ptr + 1, word.len - 2};
        status = keep_text(r, word, &filter->values[count]);
    }
    return status;
}

static tt_status read_where(reader *r, tt_str line)
{
    if (r->signal.filter)
        return fail_repeated(r, "where");
    tt_signal_filter *filter = tt_arena_zeroed(&r->trace->arena, 1, sizeof *filter);
    if (!filter)
        return tt_fail_memory(r->err);
    r->signal.filter = filter;
    const tt_status status = keep_text(r, take_word(r, &line), &filter->field);
    if (status != TT_OK)
        return status;
    filter->passes = comparison_of(take_word(r, &line));
    if (!filter->passes)
        return tt_fail(r->err, TT_ERR_FORMAT,
                       "expected =, !=, <, <=, > or >= between blanks, as in \"where path = /\"");
    return read_filter_values(r, line, filter);
}

static tt_status read_heading(reader *r, tt_str keyword, tt_str line)
{
    const position start = r->at;
    if (!tt_str_is(keyword, "tracetab") || !tt_str_is(take_word(r, &line), "classes")) {
        r->at = start;
        return tt_fail(r->err, TT_ERR_FORMAT, "a class file starts with the line \"%s %d\"",
                       TT_CLASS_FILE_HEADING, TT_CLASS_FILE_VERSION);
    }
    tt_str digits;
    const tt_status status = take_only_word(r, line, "a version", &digits);
    if (status != TT_OK)
        return status;
    uint64_t version = 0;
    if (!tt_take_uint(&digits, &version) || digits.len || version != TT_CLASS_FILE_VERSION)
        return tt_fail(r->err, TT_ERR_FORMAT, "this release reads class files of version %d",
                       TT_CLASS_FILE_VERSION);
    r->has_heading = true;
    return TT_OK;
}

static tt_status read_line(reader *r, tt_str line)
{
    static const struct {
        const char *keyword;
        tt_status (*read)(reader *r, tt_str line);
        const char *within; /* the keyword of its block, or NULL if it starts one */
    } settings[] = {
        {"class", read_class},
        {"word", read_word, "class"},
        {"scope", read_scope, "class"},
        {"layout", read_layout, "class"},
        {"pattern", read_pattern, "class"},
        {"columns", read_columns, "class"},
        {"signal", read_signal},
        {"event", read_event, "signal"},
        {"value", read_value, "signal"},
        {"key", read_key, "signal"},
        {"cpu", read_cpu, "signal"},
        {"task", read_task, "signal"},
        {"where", read_where, "signal"},
    };
    const char *nul = memchr(line.ptr, '\0', line.len);
    if (nul) {
        point_at(r, nul);
        return tt_fail(r->err, TT_ERR_FORMAT, "a NUL byte; save the file as UTF-8 text");
    }
    const tt_str keyword = take_word(r, &line);
    if (!keyword.len)
        return TT_OK;
    if (!r->has_heading)
        return read_heading(r, keyword, line);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        if (!tt_str_is(keyword, settings[i].keyword))
            continue;
        const char *within = settings[i].within;
        if (within && !(strcmp(within, "class") == 0 ? r->spec.name : r->signal.name))
            return tt_fail(r->err, TT_ERR_FORMAT, "expected \"%s NAME\" before this line", within);
        return settings[i].read(r, line);
    }
    return tt_fail(r->err, TT_ERR_FORMAT, "expected %s, not \"%.*s\"",
                   r->signal.name ? "signal, event, value, key, cpu, task, where or class"
                                  : "class, word, scope, layout, pattern, columns or signal",
                   tt_str_quoted_len(keyword), keyword.ptr);
}

static bool is_in_line(char c)
{
    return c != '\n' && c != '\r';
}

static tt_status read_lines(reader *r, tt_str text)
{
    tt_str_take(&text, "\xef\xbb\xbf");
    r->at = (position){0, 1};
    do {
        r->at.line++;
        r->line_start = text.ptr;
        const tt_status status = read_line(r, tt_str_take_while(&text, is_in_line));
        if (status != TT_OK)
            return status;
        tt_str_take(&text, "\r");
        tt_str_take(&text, "\n");
    } while (text.len);
    return r->has_heading ? end_block(r) : read_heading(r, text, text);
}

tt_status tt_read_class_file(tt_registry *registry, tt_trace *trace, tt_str text, const char *name,
                             tt_error *err)
{
    tt_store store;
    tt_store_init(&store, registry->alloc);
    tt_arena scratch = {.store = &store};
    reader r = {.registry = registry, .trace = trace, .scratch = &scratch, .err = err};
    const tt_status status = read_lines(&r, text);
    tt_store_free(&store);
    if (status == TT_OK || status == TT_ERR_NOMEM)
        return status;
    return tt_fail_in(err, status == TT_ERR_LIMIT ? status : TT_ERR_FORMAT, "%s:%zu:%zu", name,
                      r.at.line, r.at.column);
}
