/* Random values, printed through random layouts, read back the same. */
#include "support/support.h"

#include <inttypes.h>
#include <string.h>
#include <tracetab/classes.h>

enum {
    ROUNDS = 150,
    ROWS = 12,
    MOST_FIELDS = 8,
};

typedef enum {
    INT,
    HEX,
    DECIMAL,
    WORD,
    ARRAY,
    TEXT,
    TYPE_COUNT,
} field_type;

typedef struct {
    const char *mark;      /* between a key and its value */
    const char *separator; /* between pairs */
    size_t count;
    field_type types[MOST_FIELDS];
} form;

static const char *pick(uint64_t *seed, const char *const *choices)
{
    size_t count = 0;
    while (choices[count])
        count++;
    return choices[random_below(seed, count)];
}

static form random_form(uint64_t *seed)
{
    form f = {.mark = pick(seed, (const char *const[]){"=", " = ", ": ", " ", NULL})};
    f.separator = pick(seed, (const char *const[]){" ", ", ", "; ", NULL});
    f.count = 2 + random_below(seed, MOST_FIELDS - 1);
    /* A first number shows that this is no sentence. With no mark, text has no clear end. */
    for (size_t i = 1; i < f.count; i++)
        f.types[i] = (field_type)random_below(seed, strchr(f.mark, '=') ? TYPE_COUNT : TEXT);
    return f;
}

static char *key_of(const form *f, size_t field)
{
    return formatted("%c%s", (char)('p' + field), f->types[field] == TEXT ? "_name" : "_key");
}

static char *layout_of(const form *f)
{
    static const char *const names[] = {"int", "hex", "decimal", "word", "array", "text"};
    blob layout = {0};
    for (size_t i = 0; i < f->count; i++)
        append(&layout, "%s%s%s{%s:%s}", i ? f->separator : "", key_of(f, i), f->mark, key_of(f, i),
               names[f->types[i]]);
    return layout.data;
}

static char *random_scalar(uint64_t *seed, field_type type)
{
    static const char *const words[] = {"GFP_KERNEL", "A|B|0x40", "/dev/null", "sda1", "007", NULL};
    static const char *const texts[] = {"io pool 2",   "kworker/0:1H", "a-1 [002] b", "x",
                                        "caf\xc3\xa9", "(sd-pam)",     "Job #12",     NULL};
    const uint64_t magnitude = random_below(seed, 1ULL << random_below(seed, 63));
    switch (type) {
    case INT:
        return formatted("%" PRId64,
                         random_below(seed, 3) ? (int64_t)magnitude : -(int64_t)magnitude);
    case HEX:
        return formatted("0x%" PRIx64, magnitude);
    case DECIMAL:
        return formatted("%" PRIu64 ".%03" PRIu64, magnitude % 1000, random_below(seed, 1000));
    default:
        return formatted("%s", pick(seed, type == WORD ? words : texts));
    }
}

static void print_array(uint64_t *seed, const char *key, blob *payload, blob *cells)
{
    const uint64_t count = 1 + random_below(seed, 4);
    for (uint64_t i = 0; i < count; i++) {
        const char *value = random_scalar(seed, INT);
        append(payload, "%s%s", i ? " " : "{", value);
        append(cells, ";%s%" PRIu64 "=%s", key, i, value);
    }
    append(payload, "}");
}

/* Appends an event to trace, and returns its cells as fields_text() spells them. */
static char *print_row(uint64_t *seed, const form *f, blob *trace)
{
    blob payload = {0};
    blob cells = {0};
    for (size_t i = 0; i < f->count; i++) {
        append(&payload, "%s%s%s", i ? f->separator : "ev: ", key_of(f, i), f->mark);
        if (f->types[i] == ARRAY) {
            print_array(seed, key_of(f, i), &payload, &cells);
            continue;
        }
        const char *value = random_scalar(seed, f->types[i]);
        append(&payload, "%s", value);
        append(&cells, ";%s=%s", key_of(f, i), value);
    }
    append(trace, "%s", event_line("1.000000", 0, payload.data));
    return cells.data + 1;
}

static void assert_reads_back(blob text, const char *layout, char *const *rows)
{
    const tt_options options = {.size = sizeof options, .threads = 1};
    const tt_class_spec spec = {sizeof spec, "ev", .layouts = &layout,
                                .layout_count = layout != NULL};
    tt_error err;
    tt_parser *parser = NULL;
    tt_trace *trace = NULL;
    assert_ok(tt_parser_new(&options, &parser, &err), &err);
    assert_ok(tt_parser_add_class(parser, &spec, &err), &err);
    assert_ok(tt_parser_feed(parser, text.data, text.len, &err), &err);
    assert_ok(tt_parser_finish(parser, &trace, &err), &err);
    for (size_t row = 0; row < ROWS; row++) {
        const char *found = fields_text(table_of(trace, "ev"), row);
        if (strcmp(found, rows[row]) != 0)
            fail_msg("%s gives %s, not %s, in\n%s", layout ? layout : "inference", found, rows[row],
                     text.data);
    }
    tt_trace_free(trace);
    tt_parser_free(parser);
}

static void values_read_back_by_layout_and_by_inference(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (unsigned round = 0; round < ROUNDS; round++) {
        const form f = random_form(&seed);
        blob text = {0};
        char *rows[ROWS];
        for (size_t row = 0; row < ROWS; row++)
            rows[row] = print_row(&seed, &f, &text);
        assert_reads_back(text, layout_of(&f), rows);
        assert_reads_back(text, NULL, rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_read_back_by_layout_and_by_inference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
