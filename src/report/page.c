#include "report/page.h"

#include "base/error.h"
#include "base/output.h"

static const char data_element[] = "<script id=\"data\" type=\"application/json\">";

void tt_page_text(tt_json *json, const char *key, tt_str text, tt_page_text_limit limit)
{
    char shown[TT_PAGE_SENTENCE + sizeof "…"];
    tt_printable(text.ptr, text.len, shown, (size_t)limit + 1);
    if (strlen(shown) < text.len)
        memcpy(shown + strlen(shown), "…", sizeof "…");
    tt_json_string(json, key, shown);
}

void tt_page_sentence(tt_json *json, const char *key, const char *text)
{
    if (text)
        tt_page_text(json, key, tt_str_of(text), TT_PAGE_SENTENCE);
}

tt_status tt_page_read_options(tt_report_options *out, const tt_report_options *options,
                               tt_error *err)
{
    const size_t first_size = offsetof(tt_report_options, baseline_name) + sizeof(const char *);
    return tt_read_options(out, sizeof *out, first_size, options, err);
}

static tt_status write_file(tt_buffer *page, const char *path, tt_error *err)
{
    tt_new_file file;
    tt_status status = tt_new_file_open(&file, page->alloc, path, err);
    if (status == TT_OK)
        status = tt_output_flush(&(tt_output){path, .file = &file}, page, err);
    if (status == TT_OK)
        status = tt_new_file_commit(&file, err);
    tt_new_file_free(&file);
    return status;
}

tt_status tt_page_write(tt_str template, tt_buffer *data, tt_page_target target, tt_error *err)
{
    if (data->failed)
        return tt_fail_memory(err);
    const char *place = tt_str_find(template, data_element) + strlen(data_element);
    tt_buffer page = {.alloc = data->alloc};
    tt_buffer_add(&page, tt_str_span(template.ptr, place));
    tt_buffer_add(&page, tt_buffer_str(data));
    tt_buffer_add(&page, tt_str_span(place, tt_str_end(template)));
    const tt_status status =
        target.path ? write_file(&page, target.path, err)
                    : tt_output_flush(&(tt_output){"the page", .sink = *target.sink}, &page, err);
    tt_buffer_free(&page);
    return status;
}
