#include "report/page.h"

#include "base/error.h"
#include "base/output.h"
#include "table/table.h"

#include <math.h>

static const char data_element[] = "<script id=\"data\" type=\"application/json\">";

/* How much of the text fits in room bytes once "<" has become \u003c, and a quote \". */
static size_t fitting_length(const char *text, size_t room)
{
    size_t len = 0;
    for (size_t used = 0; text[len]; len++) {
        used += text[len] == '<' ? 6 : text[len] == '"' || text[len] == '\\' ? 2 : 1;
        const bool continues_character = (text[len] & 0xc0) == 0x80;
        if (used > room && !continues_character)
            break;
    }
    return len;
}

void tt_page_text(tt_json *json, const char *key, tt_str text, tt_page_text_limit limit)
{
    char shown[TT_PAGE_SENTENCE + sizeof "…"];
    tt_printable(text.ptr, text.len, shown, (size_t)limit + 1);
    const size_t len = fitting_length(shown, 3 * (size_t)limit / 2);
    if (shown[len] || len < text.len)
        memcpy(shown + len, "…", sizeof "…");
    tt_json_string(json, key, shown);
}

void tt_page_sentence(tt_json *json, const char *key, const char *text)
{
    if (text)
        tt_page_text(json, key, tt_str_of(text), TT_PAGE_SENTENCE);
}

void tt_page_known(tt_json *json, const char *key, int64_t number)
{
    if (number == TT_UNKNOWN)
        tt_json_string(json, key, NULL);
    else
        tt_json_int(json, key, number);
}

void tt_page_quantity(tt_json *json, const char *key, double value, tt_unit unit)
{
    tt_number_text scratch;
    if (isfinite(value))
        tt_page_sentence(json, key, tt_quantity_text(value, unit, &scratch));
}

void tt_page_name(tt_json *json, const char *key, tt_map *names, tt_str name)
{
    const size_t number = tt_map_add(names, name);
    json->out->failed |= number == TT_MAP_NONE;
    tt_json_uint(json, key, number);
}

void tt_page_add_names(tt_json *json, tt_map *names)
{
    tt_json_open(json, "names", '[');
    for (size_t i = 0; i < names->count; i++)
        tt_page_text(json, NULL, tt_map_key(names, i), TT_PAGE_NAME);
    tt_json_close(json, ']');
    tt_map_free(names);
}

bool tt_page_undo_if_over(tt_json *json, tt_page_mark mark, size_t room)
{
    if (json->out->failed || json->out->len - mark.len <= room)
        return false;
    *json = mark.json;
    json->out->len = mark.len;
    return true;
}

tt_status tt_page_table(tt_trace *trace, const char *name, const tt_table **table, tt_error *err)
{
    tt_error cause;
    const tt_status status = tt_trace_table(trace, name, table, &cause);
    if (status != TT_OK || (*table)->holds_events)
        *table = NULL;
    const bool is_absent = status == TT_ERR_NOT_FOUND || status == TT_ERR_ARGUMENT;
    return status == TT_OK || is_absent ? TT_OK : tt_fail_as(err, &cause);
}

tt_status tt_page_read_options(tt_report_options *out, const tt_report_options *options,
                               tt_error *err)
{
    const size_t first_size = offsetof(tt_report_options, baseline_name) + sizeof(const char *);
    return tt_read_options(out, sizeof *out, first_size, options, err);
}

static tt_status write_parts(const tt_output *output, tt_str template, tt_buffer *parts,
                             size_t count, tt_error *err)
{
    const size_t place =
        (size_t)(tt_str_find(template, data_element) - template.ptr) + strlen(data_element);
    tt_buffer text = {.alloc = parts->alloc};
    tt_buffer_add(&text, (tt_str){template.ptr, place});
    tt_status status = tt_output_flush(output, &text, err);
    for (size_t i = 0; status == TT_OK && i < count; i++)
        status = tt_output_flush(output, &parts[i], err);
    tt_buffer_add(&text, (tt_str){template.ptr + place, template.len - place});
    if (status == TT_OK)
        status = tt_output_flush(output, &text, err);
    tt_buffer_free(&text);
    return status;
}

tt_status tt_page_write(tt_str template, tt_buffer *parts, size_t count, tt_page_target target,
                        tt_error *err)
{
    if (!target.path)
        return write_parts(&(tt_output){"the page", .sink = *target.sink}, template, parts, count,
                           err);
    tt_new_file file;
    tt_status status = tt_new_file_open(&file, parts->alloc, target.path, err);
    if (status == TT_OK)
        status = write_parts(&(tt_output){target.path, .file = &file}, template, parts, count, err);
    if (status == TT_OK)
        status = tt_new_file_commit(&file, err);
    tt_new_file_free(&file);
    return status;
}
