#include "gate/junit.h"

#include "base/error.h"
#include "base/file.h"
#include "base/number.h"
#include "base/output.h"
#include "gate/gate.h"

#include <math.h>

static const char *entity_at(const char *text, size_t *len)
{
    /* The last two are valid UTF-8, but not characters to XML. */
    static const char *const entities[][2] = {
        {"&", "&amp;"},
        {"<", "&lt;"},
        {">", "&gt;"},
        {"\"", "&quot;"},
        {"\xef\xbf\xbe", "\xef\xbf\xbd"},
        {"\xef\xbf\xbf", "\xef\xbf\xbd"},
    };
    for (size_t i = 0; i < sizeof entities / sizeof *entities; i++) {
        *len = strlen(entities[i][0]);
        if (strncmp(text, entities[i][0], *len) == 0)
            return entities[i][1];
    }
    *len = 1;
    return NULL;
}

static void add_escaped(tt_buffer *xml, const char *text)
{
    char printable[2048];
    tt_printable(text, strlen(text), printable, sizeof printable);
    size_t len = 0;
    for (const char *at = printable; *at; at += len) {
        const char *entity = entity_at(at, &len);
        tt_buffer_add(xml, entity ? tt_str_of(entity) : (tt_str){at, 1});
    }
}

void tt_junit_open(tt_buffer *xml, const char *suite, const size_t counts[TT_JUNIT_RESULTS],
                   const char *trouble)
{
    const size_t errors = trouble != NULL;
    tt_buffer_add_text(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                            "<testsuites>\n  <testsuite name=\"");
    add_escaped(xml, suite);
    tt_buffer_printf(xml, "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
                     counts[TT_JUNIT_PASSED] + counts[TT_JUNIT_FAILED] + counts[TT_JUNIT_SKIPPED] +
                         errors,
                     counts[TT_JUNIT_FAILED], errors, counts[TT_JUNIT_SKIPPED]);
    if (!trouble)
        return;
    tt_buffer_add_text(xml, "    <testcase classname=\"check\" name=\"can be judged\">"
                            "<error message=\"");
    add_escaped(xml, trouble);
    tt_buffer_add_text(xml, "\"/></testcase>\n");
}

void tt_junit_add_case(tt_buffer *xml, const char *group, const char *name, tt_junit_result result,
                       tt_buffer *message)
{
    static const char *const elements[] = {"system-out", "failure", "skipped"};
    const char *text = tt_buffer_terminate(message);
    xml->failed |= !text;
    if (!text)
        return;
    tt_buffer_printf(xml, "    <testcase classname=\"%s\" name=\"", group);
    add_escaped(xml, name);
    tt_buffer_printf(xml, "\"><%s", elements[result]);
    if (result != TT_JUNIT_PASSED) {
        tt_buffer_add_text(xml, " message=\"");
        add_escaped(xml, text);
        tt_buffer_add_char(xml, '"');
    }
    tt_buffer_add_char(xml, '>');
    add_escaped(xml, text);
    tt_buffer_printf(xml, "</%s></testcase>\n", elements[result]);
    message->len = 0;
}

void tt_junit_close(tt_buffer *xml)
{
    tt_buffer_add_text(xml, "  </testsuite>\n</testsuites>\n");
}

static tt_status write_file(tt_buffer *text, const char *path, tt_error *err)
{
    tt_new_file file;
    tt_status status = tt_new_file_open(&file, text->alloc, path, err);
    if (status == TT_OK)
        status = tt_buffer_flush(text, file.fd, path, err);
    if (status == TT_OK)
        status = tt_new_file_commit(&file, err);
    tt_new_file_free(&file);
    return status;
}

tt_status tt_deliver(tt_buffer *text, const char *path, const tt_sink *sink, tt_error *err)
{
    tt_status status = TT_OK;
    if (path)
        status = write_file(text, path, err);
    else if (sink && sink->write)
        status = tt_output_flush(&(tt_output){"the result", .sink = *sink}, text, err);
    else
        status = tt_fail(err, TT_ERR_ARGUMENT, "the path or sink to write to is NULL");
    tt_buffer_free(text);
    return status;
}

static void add_quantity(tt_buffer *text, const char *before, double value, tt_unit unit)
{
    tt_number_text scratch;
    tt_buffer_printf(text, "%s%s", before, tt_quantity_text(value, unit, &scratch));
}

static void describe(tt_buffer *text, const tt_finding *finding, const tt_cause *cause)
{
    const tt_metric *metric = &finding->metric;
    if (!isnan(metric->value)) {
        add_quantity(text, "measured ", metric->value, metric->unit);
        if (!finding->is_rule)
            add_quantity(text, ", baseline ", finding->expected, metric->unit);
        if (isfinite(finding->limit))
            add_quantity(text, ", limit ", finding->limit, metric->unit);
        if (metric->worst_at_ns >= 0) {
            char seconds[TT_NUMBER_ROOM];
            tt_buffer_add_text(text, ", worst at ");
            tt_buffer_add(text, tt_str_span(seconds, tt_put_seconds(seconds, metric->worst_at_ns)));
        }
        if (cause && cause->in_the_way[0])
            tt_buffer_printf(text, " behind %s", cause->in_the_way);
        tt_buffer_add_text(text, finding->remark[0] ? "; " : "");
    }
    tt_buffer_add_text(text, finding->remark);
}

static tt_junit_result result_of(const tt_finding *finding)
{
    if (finding->outcome <= TT_FINDING_MISSING)
        return TT_JUNIT_FAILED;
    const bool judged =
        finding->outcome != TT_FINDING_GONE && finding->outcome != TT_FINDING_UNJUDGED;
    return judged ? TT_JUNIT_PASSED : TT_JUNIT_SKIPPED;
}

static void add_finding(tt_buffer *xml, const tt_finding *finding, const tt_cause *cause,
                        tt_buffer *message)
{
    describe(message, finding, cause);
    tt_junit_add_case(xml, finding->is_rule ? "rules" : "baseline", finding->label,
                      result_of(finding), message);
}

/* The causes come first. */
static void add_verdict(tt_buffer *xml, const tt_verdict *verdict, const char *suite)
{
    size_t counts[TT_JUNIT_RESULTS] = {0};
    for (size_t i = 0; i < verdict->finding_count; i++)
        counts[result_of(&verdict->findings[i])]++;
    tt_junit_open(xml, suite, counts, verdict->trouble);
    tt_buffer message = {.alloc = xml->alloc};
    bool *written = tt_alloc_zeroed(xml->alloc, verdict->finding_count, sizeof *written);
    xml->failed |= !written;
    for (size_t i = 0; written && i < verdict->cause_count; i++) {
        add_finding(xml, verdict->causes[i].finding, &verdict->causes[i], &message);
        written[verdict->causes[i].finding - verdict->findings] = true;
    }
    for (size_t i = 0; written && i < verdict->finding_count; i++)
        if (!written[i])
            add_finding(xml, &verdict->findings[i], NULL, &message);
    tt_free(xml->alloc, written);
    tt_buffer_free(&message);
    tt_junit_close(xml);
}

static tt_status write_verdict(const tt_gate *gate, const tt_verdict *verdict, const char *suite,
                               const char *path, const tt_sink *sink, tt_error *err)
{
    static const tt_allocator c_library = {0};
    if (!verdict || !suite)
        return tt_fail(err, TT_ERR_ARGUMENT, "the verdict or the suite's name is NULL");
    tt_buffer xml = {.alloc = gate ? &gate->alloc : &c_library};
    add_verdict(&xml, verdict, suite);
    return tt_deliver(&xml, path, sink, err);
}

tt_status tt_gate_write_junit(const tt_gate *gate, const tt_verdict *verdict, const char *suite,
                              const char *path, tt_error *err)
{
    return write_verdict(gate, verdict, suite, path, NULL, err);
}

tt_status tt_gate_write_junit_to(const tt_gate *gate, const tt_verdict *verdict, const char *suite,
                                 const tt_sink *sink, tt_error *err)
{
    return write_verdict(gate, verdict, suite, NULL, sink, err);
}
