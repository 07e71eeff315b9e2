/* A verdict as JUnit XML. */
#include "base/error.h"
#include "base/file.h"
#include "base/number.h"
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

static void add_quantity(tt_buffer *xml, const char *before, double value, tt_unit unit)
{
    tt_number_text scratch;
    tt_buffer_printf(xml, "%s%s", before, tt_quantity_text(value, unit, &scratch));
}

static void add_description(tt_buffer *xml, const tt_finding *finding)
{
    const tt_metric *metric = &finding->metric;
    if (!isnan(metric->value)) {
        add_quantity(xml, "measured ", metric->value, metric->unit);
        if (!finding->is_rule)
            add_quantity(xml, ", baseline ", finding->expected, metric->unit);
        if (isfinite(finding->limit))
            add_quantity(xml, ", limit ", finding->limit, metric->unit);
        if (metric->worst_at_ns != TT_NO_MOMENT) {
            char seconds[TT_NUMBER_ROOM];
            tt_buffer_add_text(xml, ", worst at ");
            tt_buffer_add(xml, tt_str_span(seconds, tt_put_seconds(seconds, metric->worst_at_ns)));
        }
        tt_buffer_add_text(xml, finding->remark[0] ? "; " : "");
    }
    add_escaped(xml, finding->remark);
}

/* The element that marks a test case, or NULL if it passed. */
static const char *mark_of(const tt_finding *finding)
{
    if (finding->outcome <= TT_FINDING_MISSING)
        return "failure";
    const bool judged =
        finding->outcome != TT_FINDING_GONE && finding->outcome != TT_FINDING_UNJUDGED;
    return judged ? NULL : "skipped";
}

static void add_finding(tt_buffer *xml, const tt_finding *finding)
{
    tt_buffer_printf(xml, "    <testcase classname=\"%s\" name=\"",
                     finding->is_rule ? "rules" : "baseline");
    add_escaped(xml, finding->label);
    tt_buffer_add_text(xml, "\">");
    const char *mark = mark_of(finding);
    if (mark) {
        tt_buffer_printf(xml, "<%s message=\"", mark);
        add_description(xml, finding);
        tt_buffer_add_text(xml, "\">");
    } else {
        mark = "system-out";
        tt_buffer_add_text(xml, "<system-out>");
    }
    add_description(xml, finding);
    tt_buffer_printf(xml, "</%s></testcase>\n", mark);
}

static void add_verdict(tt_buffer *xml, const tt_verdict *verdict, const char *suite)
{
    size_t failures = 0;
    size_t skipped = 0;
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const bool failed = verdict->findings[i].outcome <= TT_FINDING_MISSING;
        failures += failed;
        skipped += !failed && mark_of(&verdict->findings[i]);
    }
    const size_t errors = verdict->trouble != NULL;
    tt_buffer_add_text(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                            "<testsuites>\n  <testsuite name=\"");
    add_escaped(xml, suite);
    tt_buffer_printf(xml, "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
                     verdict->finding_count + errors, failures, errors, skipped);
    if (verdict->trouble) {
        tt_buffer_add_text(xml, "    <testcase classname=\"check\" name=\"can be judged\">"
                                "<error message=\"");
        add_escaped(xml, verdict->trouble);
        tt_buffer_add_text(xml, "\"/></testcase>\n");
    }
    for (size_t i = 0; i < verdict->finding_count; i++)
        add_finding(xml, &verdict->findings[i]);
    tt_buffer_add_text(xml, "  </testsuite>\n</testsuites>\n");
}

tt_status tt_gate_write_junit(const tt_gate *gate, const tt_verdict *verdict, const char *suite,
                              const char *path, tt_error *err)
{
    static const tt_allocator c_library = {0};
    tt_buffer xml = {.alloc = gate ? &gate->alloc : &c_library};
    add_verdict(&xml, verdict, suite);
    tt_new_file file;
    tt_status status = tt_new_file_open(&file, xml.alloc, path, err);
    if (status == TT_OK)
        status = tt_buffer_flush(&xml, file.fd, path, err);
    if (status == TT_OK)
        status = tt_new_file_commit(&file, err);
    tt_new_file_free(&file);
    tt_buffer_free(&xml);
    return status;
}
