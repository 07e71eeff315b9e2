#include "export/manifest.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"

#include <errno.h>
#include <inttypes.h>
#include <json-c/json.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    MAX_MANIFEST_BYTES = 1 << 30
};

/* A manifest ends with the hash of all that comes before, which shows whether it was edited. */
#define ENDING_FORMAT ",\n  \"xxh3\": \"%016" PRIx64 "\"\n}\n"

typedef struct {
    char text[sizeof ",\n  \"xxh3\": \"0123456789abcdef\"\n}\n"];
} ending;

static ending ending_for(tt_str body)
{
    ending result;
    (void)snprintf(result.text, sizeof result.text, ENDING_FORMAT, tt_hash(body, 0));
    return result;
}

static bool is_unedited(tt_str text)
{
    const size_t ending_len = sizeof(ending) - 1;
    return text.len > ending_len &&
           tt_str_ends(text, ending_for((tt_str){text.ptr, text.len - ending_len}).text);
}

static const char *string_in(const json_object *object, const char *key)
{
    json_object *value = json_object_object_get(object, key);
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static bool read_checksum(const json_object *resource, tt_checksum *checksum)
{
    const char *hash = string_in(resource, "xxh3");
    tt_str digits = tt_str_of(hash ? hash : "");
    checksum->size = json_object_get_uint64(json_object_object_get(resource, "bytes"));
    return tt_take_hex(&digits, &checksum->hash);
}

static tt_status list_resources(tt_old_manifest *old, tt_str text, tt_error *err)
{
    const char *version = string_in(old->root, "tracetab");
    const json_object *resources = json_object_object_get(old->root, "resources");
    const bool is_ours = version && json_object_is_type(resources, json_type_array);
    const bool has_checksums =
        !is_ours || strcmp(version, "0.1.0") != 0 || string_in(old->root, "xxh3");
    old->foreign = !is_ours || (has_checksums && !is_unedited(text));
    for (size_t i = 0; is_ours && i < json_object_array_length(resources); i++) {
        json_object *resource = json_object_array_get_idx(resources, i);
        tt_listed_csv csv = {string_in(resource, "title"), string_in(resource, "path"),
                             .resource = resource};
        csv.has_checksum = read_checksum(resource, &csv.checksum);
        /* What is listed may be removed, so it must be our own CSV in this very folder. */
        if (!csv.table || !csv.file_name || strchr(csv.file_name, '/') ||
            !tt_str_ends(tt_str_of(csv.file_name), ".csv") || csv.has_checksum != has_checksums)
            continue;
        tt_listed_csv *listed = tt_vector_push(&old->listed, old->alloc, sizeof *listed);
        if (!listed)
            return tt_fail_memory(err);
        *listed = csv;
    }
    return TT_OK;
}

tt_status tt_read_manifest(tt_old_manifest *old, const char *path, tt_error *err)
{
    struct stat about;
    if (lstat(path, &about) != 0)
        return errno == ENOENT ? TT_OK : tt_fail_system(err, errno, "%s", path);
    old->written = about.st_mtim;
    old->foreign = !S_ISREG(about.st_mode);
    if (old->foreign)
        return TT_OK;
    tt_buffer text = {.alloc = old->alloc};
    tt_status status = tt_read_file(path, MAX_MANIFEST_BYTES, &text, err);
    if (status == TT_OK && !tt_buffer_terminate(&text))
        status = tt_fail_memory(err);
    if (status == TT_OK) {
        old->root = json_tokener_parse(text.data);
        status = list_resources(old, tt_buffer_str(&text), err);
    }
    tt_buffer_free(&text);
    return status;
}

void tt_old_manifest_free(tt_old_manifest *old)
{
    json_object_put(old->root);
    tt_vector_free(&old->listed, old->alloc);
}

static void add_field(tt_json *json, const tt_column *column)
{
    /* Frictionless has no type for an integer that is written in hex. */
    const bool is_hex = column->has_hex && column->type != TT_TYPE_TEXT;
    const char *number = column->type == TT_TYPE_REAL ? "\"number\"" : "\"integer\"";
    tt_json_open(json, NULL, '{');
    json->one_line = true;
    tt_json_string(json, "name", column->name);
    tt_json_raw(json, "type",
                tt_str_of(is_hex || column->type == TT_TYPE_TEXT ? "\"string\"" : number));
    if (is_hex)
        tt_json_string(json, "description", "an integer, in hex where it has 0x");
    tt_json_close(json, '}');
    json->one_line = false;
}

static void add_dialect(tt_json *json)
{
    tt_json_open(json, "dialect", '{');
    json->one_line = true;
    tt_json_string(json, "delimiter", ",");
    tt_json_string(json, "lineTerminator", "\n");
    tt_json_string(json, "quoteChar", "\"");
    tt_json_bool(json, "doubleQuote", true);
    tt_json_bool(json, "skipInitialSpace", false);
    tt_json_bool(json, "header", true);
    tt_json_close(json, '}');
    json->one_line = false;
}

/* The members that say how to read a file, and whether it has changed. */
static void add_file_members(tt_json *json, const char *table, const char *file_name,
                             tt_checksum checksum)
{
    char name[256];
    size_t len = 0;
    for (; len < sizeof name && len + strlen(".csv") < strlen(file_name); len++)
        name[len] = (char)(tt_is_letter(file_name[len]) ? file_name[len] | 0x20 : file_name[len]);
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, checksum.hash);
    tt_json_text(json, "name", (tt_str){name, len});
    tt_json_string(json, "title", table);
    tt_json_string(json, "path", file_name);
    tt_json_string(json, "profile", "tabular-data-resource");
    tt_json_string(json, "format", "csv");
    tt_json_string(json, "encoding", "utf-8");
    add_dialect(json);
    tt_json_uint(json, "bytes", checksum.size);
    tt_json_string(json, "xxh3", hash);
}

static void add_resource(tt_json *json, const tt_csv_file *file)
{
    tt_json_open(json, NULL, '{');
    add_file_members(json, file->table->name, strrchr(file->path, '/') + 1, file->file.checksum);
    tt_json_open(json, "schema", '{');
    tt_json_open(json, "fields", '[');
    const tt_column *columns = file->columns.items;
    for (size_t i = 0; i < file->columns.count; i++)
        add_field(json, &columns[i]);
    tt_json_close(json, ']');
    tt_json_close(json, '}');
    tt_json_close(json, '}');
}

static void add_old_resource(tt_json *json, const tt_listed_csv *listed)
{
    const char *schema =
        json_object_to_json_string(json_object_object_get(listed->resource, "schema"));
    json->out->failed |= !schema;
    tt_json_open(json, NULL, '{');
    add_file_members(json, listed->table, listed->file_name, listed->checksum);
    tt_json_raw(json, "schema", tt_str_of(schema ? schema : ""));
    tt_json_close(json, '}');
}

void tt_add_manifest(tt_buffer *out, const tt_csv_file *files, size_t count,
                     const tt_old_manifest *old)
{
    tt_json json = {.out = out, .indents = true};
    tt_json_open(&json, NULL, '{');
    tt_json_string(&json, "profile", "tabular-data-package");
    tt_json_string(&json, "tracetab", tt_version());
    tt_json_open(&json, "resources", '[');
    const tt_listed_csv *listed = old->listed.items;
    for (size_t i = 0; i < old->listed.count; i++)
        if (listed[i].carried_over)
            add_old_resource(&json, &listed[i]);
    for (size_t i = 0; i < count; i++)
        add_resource(&json, &files[i]);
    tt_json_close(&json, ']');
    tt_buffer_add_text(out, ending_for(tt_buffer_str(out)).text);
}
