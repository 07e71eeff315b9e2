/* An event that has a class gives the same columns and cells from text, trace.dat and Perfetto. */
#include "support/dat_writer.h"
#include "support/proto.h"

#include "fields/layout.h"
#include "import/perfetto/kernel_schema.h"

#include <stdlib.h>
#include <string.h>
#include <tracetab/classes.h>

static bool is_listed(const char *list, const char *table, const char *column)
{
    return strstr(list, formatted(" %s.%s ", table, column)) != NULL;
}

/* The kernel hashes pointers in text. */
static bool is_pointer(const char *cell)
{
    return strncmp(cell, "0xffff", 6) == 0;
}

/* Every cell of text's rows must be in binary's, but for those listed as " table.column ". */
static void compare_tables(const tt_table *text, const tt_table *binary, const char *exceptions,
                           blob *faults)
{
    const char *name = tt_table_name(text);
    assert_int_equal(tt_table_rows(text), tt_table_rows(binary));
    for (size_t i = 0; i < tt_table_columns(text) + tt_table_columns(binary); i++) {
        const bool of_text = i < tt_table_columns(text);
        const char *column = of_text ? tt_table_column_name(text, i)
                                     : tt_table_column_name(binary, i - tt_table_columns(text));
        if (column[0] == '_' || strcmp(column, "Time") == 0 || is_listed(exceptions, name, column))
            continue;
        size_t index = 0;
        if (tt_table_find_column(of_text ? binary : text, column, &index, NULL) != TT_OK) {
            append(faults, "%s.%s is only in %s\n", name, column, of_text ? "text" : "binary");
            continue;
        }
        for (size_t row = 0; of_text && row < tt_table_rows(text); row++) {
            const char *wanted = cell_text(text, row, column);
            const char *got = cell_text(binary, row, column);
            if (strcmp(wanted, got) != 0 && !is_pointer(got))
                append(faults, "%s.%s is %s, but %s in text\n", name, column, got, wanted);
        }
    }
}

static void assert_no_faults(blob faults)
{
    if (faults.len)
        fail_msg("%s", faults.data);
}

static void compare_capture(const char *path, size_t least_tables, const char *exceptions)
{
    tt_trace *text = load_path("testdata/captured/classes.txt");
    tt_trace *binary = load_path(path);
    assert_true(tt_trace_table_count(binary) >= least_tables);
    blob faults = {0};
    for (size_t i = 0; i < tt_trace_table_count(binary); i++) {
        const tt_table *table = tt_trace_table_at(binary, i);
        if (tt_table_rows(table))
            compare_tables(table_of(text, tt_table_name(table)), table, exceptions, &faults);
    }
    tt_trace_free(text);
    tt_trace_free(binary);
    assert_no_faults(faults);
}

static void a_real_kernels_records_give_its_text(void **state)
{
    (void)state;
    /* The format names this enum's constants, but not their values. */
    compare_capture("testdata/captured/classes.dat", 65, " f2fs_sync_file_exit.cp_reason ");
}

static void the_same_records_as_protobuf_give_that_text(void **state)
{
    (void)state;
    compare_capture(
        "testdata/generated/classes.pftrace", 48,
        /* Perfetto does not record these. */
        " kmem_cache_alloc.node kmem_cache_alloc.accounted kmem_cache_free.name"
        " mm_filemap_add_to_page_cache.order mm_filemap_delete_from_page_cache.order"
        /* These need what only the kernel knows: its page size, its enums, a symbol's module. */
        " mm_filemap_add_to_page_cache.ofs mm_filemap_delete_from_page_cache.ofs"
        " mm_filemap_add_to_page_cache.index mm_filemap_delete_from_page_cache.index"
        " kmem_cache_alloc.gfp_flags mm_shrink_slab_start.gfp_flags rss_stat.member"
        " f2fs_sync_file_exit.cp_reason workqueue_execute_start.function ");
}

/* One event as a kernel that prints a given layout would declare, record and print it. */
typedef struct {
    dat_file file;
    blob fields;
    blob print;
    blob arguments;
    blob body;
    blob text;
    unsigned count;
} made_event;

static void add_literal(made_event *e, tt_str literal)
{
    append_bytes(&e->text, literal.ptr, literal.len);
    for (size_t i = 0; i < literal.len; i++) {
        const char c = literal.ptr[i];
        append(&e->print, "%s%c", c == '%' ? "%" : "", c);
    }
}

static void add_number(made_event *e, const char *type, const char *conversion, int64_t number,
                       const char *printed)
{
    append(&e->fields, "%s f%u:8;", type, e->count);
    append(&e->print, "%s", conversion);
    append(&e->arguments, ", REC->f%u", e->count++);
    dat_number(&e->file, &e->body, (uint64_t)number, 8);
    append(&e->text, "%s", printed);
}

static void add_string(made_event *e, const char *text)
{
    append(&e->fields, "char f%u[24]:24;", e->count);
    append(&e->print, "%%s");
    append(&e->arguments, ", REC->f%u", e->count++);
    dat_text(&e->body, text, 24);
    append(&e->text, "%s", text);
}

static void add_field(made_event *e, const tt_layout_field *field)
{
    const int64_t number = 100 + e->count;
    switch (field->type) {
    case TT_FIELD_INT:
    case TT_FIELD_DECIMAL:
        add_number(e, "s64", "%lld", -number, formatted("%d", (int)-number));
        break;
    case TT_FIELD_INT32:
        add_number(e, "u64", "%llu", UINT32_MAX, "4294967295");
        break;
    case TT_FIELD_BITS:
    case TT_FIELD_WORD:
        add_number(e, "u64", "%llu", number, formatted("%d", (int)number));
        break;
    case TT_FIELD_HEX:
        add_number(e, "u64", "%llx", 0x10, "10");
        break;
    case TT_FIELD_SECONDS:
        add_number(e, "u64", "%llu.", 12, "12.");
        add_number(e, "u64", "%09llu", 345, "000000345");
        break;
    case TT_FIELD_DEV:
        add_number(e, "u64", "%llu:", 8, "8:");
        add_number(e, "u64", "%llu", 1, "1");
        break;
    case TT_FIELD_ARRAY:
        add_string(e, "{0x1,0x20}");
        break;
    case TT_FIELD_ARGS:
        add_string(e, "(1, 2, 3, 4, 5, ff)");
        break;
    case TT_FIELD_ONE_OF:
        add_literal(e, (tt_str){field->choices.ptr, 1});
        break;
    case TT_FIELD_BLANKS:
        add_literal(e, tt_str_of(" "));
        break;
    default:
        add_string(e, field->type == TT_FIELD_TASK ? "007" : "abc");
    }
    add_literal(e, field->literal);
}

static void add_layout(dat_file *file, blob *lines, const char *word, const char *source)
{
    tt_store store;
    tt_store_init(&store, &(tt_allocator){0});
    tt_arena arena = {.store = &store};
    tt_layout layout;
    tt_error err;
    assert_ok(tt_layout_compile(&arena, tt_str_of(source), &layout, NULL, &err), &err);
    made_event e = {*file};
    add_literal(&e, layout.prefix);
    for (size_t i = 0; i < layout.count; i++)
        add_field(&e, &layout.fields[i]);
    tt_store_free(&store);

    const char *print = formatted("\"%s\"%s", e.print.data, e.count ? e.arguments.data : "");
    const unsigned id = dat_format(file, word, e.count ? e.fields.data : "", print);
    blob record = dat_record(file, id, 7);
    append_bytes(&record, e.count ? e.body.data : "", e.body.len);
    dat_event(file, &file->cpus[0][0], id, record);
    append(lines, "%s",
           event_line(formatted("%u.0", id), 0, formatted("%s: %s", word, e.text.data)));
}

/* The tracers do not print their records by their formats; test_dat_fields.c has those. */
static bool is_tracers(const char *name)
{
    return strstr(" function func_repeats funcgraph_entry funcgraph_exit kernel_stack user_stack "
                  "raw_data timerlat osnoise hwlat wakeup context_switch ",
                  formatted(" %s ", name)) != NULL;
}

static void every_layout_of_every_class_gives_the_same_from_trace_dat(void **state)
{
    (void)state;
    tt_parser *parser = NULL;
    tt_error err;
    assert_ok(tt_parser_new(NULL, &parser, &err), &err);
    dat_file file = {6, false, 8};
    blob lines = {0};
    for (size_t i = 0; i < tt_parser_class_count(parser); i++) {
        const tt_class_spec *spec = tt_parser_class_at(parser, i);
        for (size_t k = 0; k < spec->layout_count && !is_tracers(spec->name); k++)
            add_layout(&file, &lines, spec->word, spec->layouts[k]);
    }
    tt_parser_free(parser);
    assert_true(file.format_count > 200);

    const blob bytes = dat_finish(&file);
    tt_trace *binary = load_bytes(bytes.data, bytes.len, NULL);
    tt_trace *text = load_text(lines.data);
    assert_int_equal(tt_trace_table_count(binary), tt_trace_table_count(text));
    blob faults = {0};
    for (size_t i = 0; i < tt_trace_table_count(text); i++)
        compare_tables(tt_trace_table_at(text, i), tt_trace_table_at(binary, i), "", &faults);
    tt_trace_free(text);
    tt_trace_free(binary);
    assert_no_faults(faults);
}

/* A message in proto()'s notation that has every field. */
static char *full_message(const char *fields)
{
    blob notation = {0};
    append(&notation, "%s", "");
    char *rest = formatted("%s", fields);
    for (unsigned number = 1; rest; number++) {
        const char *field = strsep(&rest, " ");
        const char *type = strchr(field, ':');
        const bool is_text = type && (type[1] == TT_KERNEL_TEXT || type[1] == TT_KERNEL_COMM ||
                                      type[1] == TT_KERNEL_BYTES);
        if (*field && *field != '-')
            append(&notation, is_text ? "%u'abc' " : "%u:1 ", number);
    }
    return notation.data;
}

static void find_null_columns(const tt_class_spec *spec, unsigned number, const char *fields,
                              blob *faults)
{
    tt_trace *trace =
        load_packets(formatted("10:1 1{1:0 2{1:1000 2:7 %u{%s}}}", number, full_message(fields)));
    const tt_table *table = table_of(trace, spec->name);
    assert_int_equal(tt_table_rows(table), 1);
    tt_layout_field field;
    for (tt_str source = tt_str_of(spec->layouts[0]); tt_layout_next_field(&source, &field);) {
        const bool is_array = field.type == TT_FIELD_ARRAY || field.type == TT_FIELD_ARGS;
        const char *column =
            formatted("%.*s%s", (int)field.name.len, field.name.ptr, is_array ? "0" : "");
        if (field.name.len && strcmp(cell_text(table, 0, column), "NULL") == 0)
            append(faults, "%s.%s ", spec->name, column);
    }
    tt_trace_free(trace);
}

static void every_class_gets_its_columns_from_perfetto(void **state)
{
    (void)state;
    tt_parser *parser = NULL;
    tt_error err;
    assert_ok(tt_parser_new(NULL, &parser, &err), &err);
    blob missing = {0};
    append(&missing, "%s", "");
    for (size_t i = 0; i < tt_parser_class_count(parser); i++) {
        const tt_class_spec *spec = tt_parser_class_at(parser, i);
        if (strstr("print tracing_mark_write", spec->word)) /* their cells depend on their text */
            continue;
        const char *wanted = formatted("=%s ", spec->word);
        for (const tt_kernel_message *message = tt_kernel_messages; message->events; message++) {
            const char *events = formatted(" %s ", message->events);
            const char *found = strstr(events, wanted);
            while (found && *found != ' ')
                found--;
            if (found)
                find_null_columns(spec, (unsigned)strtoul(found, NULL, 10), message->fields,
                                  &missing);
        }
    }
    tt_parser_free(parser);
    /* The kernel works these out as it prints, and Perfetto has only what they come from. */
    for (char *rest = missing.data, *column; *(column = strsep(&rest, " "));)
        assert_contains("timer_start.timeout mm_filemap_add_to_page_cache.ofs "
                        "mm_filemap_delete_from_page_cache.ofs",
                        column);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_kernels_records_give_its_text),
        cmocka_unit_test(the_same_records_as_protobuf_give_that_text),
        cmocka_unit_test(every_layout_of_every_class_gives_the_same_from_trace_dat),
        cmocka_unit_test(every_class_gets_its_columns_from_perfetto),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
