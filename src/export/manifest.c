#include "export/manifest.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <json-c/json.h>

enum {
    MAX_MANIFEST_BYTES = 1 << 30
};

static const char *string_in(const json_object *object, const char *key)
{
    json_object *value = json_object_object_get(object, key);
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static tt_status list_resources(tt_old_manifest *old, tt_error *err)
{
    const json_object *resources = json_object_object_get(old->root, "resources");
    old->foreign =
        !string_in(old->root, "tracetab") || !json_object_is_type(resources, json_type_array);
    for (size_t i = 0; !old->foreign && i < json_object_array_length(resources); i++) {
        json_object *resource = json_object_array_get_idx(resources, i);
        const char *table = string_in(resource, "title");
        const char *path = string_in(resource, "path");
        /* What is listed may be removed, so it must be a CSV in this very folder. */
        if (!table || !path || strchr(path, '/') || !tt_str_ends(tt_str_of(path), ".csv"))
            continue;
        tt_listed_csv *listed = tt_vector_push(&old->listed, old->alloc, sizeof *listed);
        if (!listed)
            return tt_fail_memory(err);
        *listed = (tt_listed_csv){table, path, resource, false};
    }
    return TT_OK;
}

tt_status tt_read_manifest(tt_old_manifest *old, const char *path, tt_error *err)
{
    tt_buffer text = {.alloc = old->alloc};
    tt_error failure = {0};
    tt_status status = tt_read_file(path, MAX_MANIFEST_BYTES, &text, &failure);
    if (status == TT_OK && tt_buffer_terminate(&text)) {
        old->root = json_tokener_parse(text.data);
        status = list_resources(old, err);
    } else if (status == TT_OK) {
        status = tt_fail_memory(err);
    } else {
        status = failure.system_error == ENOENT ? TT_OK : tt_fail_as(err, &failure);
    }
    tt_buffer_free(&text);
    return status;
}

void tt_old_manifest_free(tt_old_manifest *old)
{
    json_object_put(old->root);
    tt_vector_free(&old->listed, old->alloc);
}

static const char *type_members(const tt_column *column)
{
    /* Frictionless has no type for an integer that is spelled in hex. */
    if (column->has_hex && column->type != TT_TYPE_TEXT)
        return "\"type\": \"string\", \"description\": \"an integer, in hex where it has 0x\"";
    if (column->type == TT_TYPE_TEXT)
        return "\"type\": \"string\"";
    return column->type == TT_TYPE_REAL ? "\"type\": \"number\"" : "\"type\": \"integer\"";
}

static void add_resource(tt_buffer *out, const tt_csv_file *file)
{
    const char *file_name = strrchr(file->path, '/') + 1;
    tt_buffer_add_text(out, "    {\"name\": \"");
    for (const char *c = file_name; c != file_name + strlen(file_name) - strlen(".csv"); c++)
        tt_buffer_add_char(out, (char)(tt_is_letter(*c) ? *c | 0x20 : *c));
    tt_buffer_add_text(out, "\", \"title\": ");
    tt_buffer_add_json(out, tt_str_of(file->table->name));
    tt_buffer_add_text(out, ", \"path\": ");
    tt_buffer_add_json(out, tt_str_of(file_name));
    tt_buffer_add_text(out, ", \"profile\": \"tabular-data-resource\", \"format\": \"csv\",\n"
                            "     \"schema\": {\"fields\": [");
    const tt_column *columns = file->columns.items;
    for (size_t i = 0; i < file->columns.count; i++) {
        tt_buffer_add_text(out, i ? ",\n       {\"name\": " : "\n       {\"name\": ");
        tt_buffer_add_json(out, tt_str_of(columns[i].name));
        tt_buffer_add_text(out, ", ");
        tt_buffer_add_text(out, type_members(&columns[i]));
        tt_buffer_add_char(out, '}');
    }
    tt_buffer_add_text(out, "]}}");
}

void tt_add_manifest(tt_buffer *out, const tt_csv_file *files, size_t count,
                     const tt_old_manifest *kept)
{
    tt_buffer_printf(out,
                     "{\n  \"profile\": \"tabular-data-package\",\n  \"tracetab\": \"%s\",\n"
                     "  \"resources\": [",
                     tt_version());
    const char *separator = "\n";
    for (size_t i = 0; kept && i < kept->listed.count; i++) {
        const tt_listed_csv *listed = (const tt_listed_csv *)kept->listed.items + i;
        if (listed->replaced)
            continue;
        const char *json = json_object_to_json_string(listed->resource);
        out->failed |= !json;
        tt_buffer_printf(out, "%s    %s", separator, json ? json : "");
        separator = ",\n";
    }
    for (size_t i = 0; i < count; i++, separator = ",\n") {
        tt_buffer_add_text(out, separator);
        add_resource(out, &files[i]);
    }
    tt_buffer_add_text(out, "\n  ]\n}\n");
}
