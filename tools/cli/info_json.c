#include "info.h"
#include "terminal.h"

#include <json-c/json.h>
#include <stdio.h>
#include <string.h>

/* A failed allocation clears *whole. */
static void put(json_object *object, const char *key, json_object *value, bool *whole)
{
    char safe[1024]; /* a table's name may not be UTF-8 */
    tt_printable(key, strlen(key), safe, sizeof safe);
    if (object && value && json_object_object_add(object, safe, value) == 0)
        return;
    json_object_put(value);
    *whole = false;
}

static void put_summary(json_object *root, const tt_summary *summary, bool *whole)
{
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {
        {"lines", summary->lines},
        {"events", summary->events},
        {"unparsed", summary->unparsed},
        {"lost_events", summary->lost_events},
        {"out_of_order", summary->out_of_order},
        {"start_ns", (uint64_t)summary->start_ns},
        {"end_ns", (uint64_t)summary->end_ns},
        {"cpus", summary->cpus},
        {"sched_cpus", summary->sched_cpus},
    };
    put(root, "form", json_object_new_string(summary->form), whole);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        put(root, numbers[i].key, json_object_new_uint64(numbers[i].value), whole);
    if (summary->damage)
        put(root, "damage", json_object_new_string(summary->damage), whole);
}

exit_status print_info_json(const tt_trace *trace)
{
    json_object *root = json_object_new_object();
    json_object *tables = json_object_new_object();
    json_object *unsplit = json_object_new_object();
    json_object *notes = json_object_new_object();
    bool whole = true;
    put_summary(root, tt_trace_summary(trace), &whole);
    for (size_t i = 0; i < tt_trace_table_count(trace); i++) {
        const tt_table *table = tt_trace_table_at(trace, i);
        put(tables, tt_table_name(table), json_object_new_uint64(tt_table_rows(table)), &whole);
        if (tt_table_unsplit_rows(table))
            put(unsplit, tt_table_name(table), json_object_new_uint64(tt_table_unsplit_rows(table)),
                &whole);
    }
    for (size_t i = 0; i < tt_trace_note_count(trace); i++) {
        const tt_note note = tt_trace_note(trace, i);
        put(notes, note.what, json_object_new_uint64(note.count), &whole);
    }
    put(root, "tables", tables, &whole);
    put(root, "unsplit", unsplit, &whole);
    put(root, "notes", notes, &whole);

    const int flags =
        JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    const char *text = whole ? json_object_to_json_string_ext(root, flags) : NULL;
    if (text)
        puts(text);
    json_object_put(root);
    return text ? EXIT_OK : complain("out of memory");
}
