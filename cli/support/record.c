#include "support/record.h"

#include "runtime/file.h"
#include "runtime/loops.h"
#include "support/report.h"
#include "tree/io/json_text.h"
#include "tree/io/model_json.h"
#include "tree/io/settings_json.h"

#include <string.h>

#define RECORD_FORMAT "reprotree record"
enum { RECORD_VERSION = 2 };

static const struct {
    const char *name;
    size_t offset;
} text_options[] = {
    {"label", offsetof(rt_read_options, label)},
    {"weight", offsetof(rt_read_options, weight)},
    {"group", offsetof(rt_read_options, group)},
    {"base-margin", offsetof(rt_read_options, base_margin)},
    {"ignore", offsetof(rt_read_options, ignore)},
    {"categorical", offsetof(rt_read_options, categorical)},
    {"missing", offsetof(rt_read_options, missing)},
    {"encoding", offsetof(rt_read_options, encoding)},
    {"decimal", offsetof(rt_read_options, decimal)},
    {"date-order", offsetof(rt_read_options, date_order)},
};

static const char **text_option(rt_read_options *options, size_t index)
{
    return (const char **)((char *)options + text_options[index].offset);
}

static json_t *reading_json(rt_read_options options)
{
    json_t *object = json_object();
    for (size_t i = 0; i < RT_COUNT_OF(text_options); i++)
        if (*text_option(&options, i))
            json_object_set_new(object, text_options[i].name,
                                json_string(*text_option(&options, i)));
    if (options.header != RT_HEADER_AUTO)
        json_object_set_new(object, "header", json_boolean(options.header == RT_HEADER_YES));
    if (options.delimiter)
        json_object_set_new(object, "delimiter", json_stringn(&options.delimiter, 1));
    return object;
}

void take_reading_options(rt_read_options *options, const json_t *record)
{
    const json_t *object = json_object_get(record, "reading"),
                 *header = json_object_get(object, "header");
    const char *delimiter = json_string_value(json_object_get(object, "delimiter"));
    for (size_t i = 0; i < RT_COUNT_OF(text_options); i++) {
        const char **option = text_option(options, i);
        if (!*option)
            *option = json_string_value(json_object_get(object, text_options[i].name));
        else if (!**option)
            *option = NULL;
    }
    if (header && options->header == RT_HEADER_AUTO)
        options->header = json_is_true(header) ? RT_HEADER_YES : RT_HEADER_NO;
    if (delimiter && !options->delimiter)
        options->delimiter = *delimiter;
}

static rt_status describe_set(json_t **list, const char *const *paths, size_t count,
                              const rt_context *context, const rt_model *model,
                              const rt_table *table)
{
    char hash[RT_FINGERPRINT_BYTES];
    RT_TRY(rt_hash_rows(hash, context, model, table));
    size_t rows = rt_table_rows(table);
    RT_TRY(rt_all_reduce_size(context, &rows, RT_SUM_INT64));
    json_t *files = json_array();
    for (size_t i = 0; i < count; i++)
        rt_json_append(&files, json_string(paths[i]));
    rt_json_append(list,
                   json_pack("{so sI ss}", "files", files, "rows", (json_int_t)rows, "hash", hash));
    return RT_OK;
}

rt_status make_record(json_t **record, const request *r, const rt_context *context,
                      const rt_model *model, const table_list *sets)
{
    json_auto_t *data = json_array();
    RT_TRY(describe_set(&data, r->operands, r->operand_count, context, model, sets->tables[0]));
    for (size_t i = 0; i < r->valid_count; i++)
        RT_TRY(describe_set(&data, &r->valid[i], 1, context, model, sets->tables[1 + i]));
    char fingerprint[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, model);
    *record = json_pack(
        "{ss si ss sO so so so}", "format", RECORD_FORMAT, "version", RECORD_VERSION, "fingerprint",
        fingerprint, "data", data, "reading", reading_json(r->reading), "settings",
        rt_settings_json(rt_model_settings(model)), "machine", machine_json(context));
    return *record
               ? RT_OK
               : RT_FAIL(RT_ERROR_DATA,
                         "cannot make the record: a file's name is not UTF-8, or memory ran out");
}

static rt_status write_record(FILE *stream, const void *record)
{
    rt_json_write(stream, record, 2);
    fputc('\n', stream);
    return RT_OK;
}

const rt_output_kind record_output = {"a record", .json_mark = "\"" RECORD_FORMAT "\""};

rt_status save_record(const json_t *record, const char *path)
{
    return rt_write_output(path, &record_output, write_record, record);
}

static bool is_whole(json_t *record)
{
    const char *text = NULL;
    json_t *data = NULL;
    if (json_unpack(record, "{ss so s{} s{}}", "fingerprint", &text, "data", &data, "reading",
                    "settings") != 0)
        return false;
    for (size_t set = 0; set < json_array_size(data); set++) {
        json_t *files = NULL;
        if (json_unpack(json_array_get(data, set), "{ss so}", "hash", &text, "files", &files) !=
                0 ||
            !json_array_size(files))
            return false;
        for (size_t i = 0; i < json_array_size(files); i++)
            if (!json_is_string(json_array_get(files, i)))
                return false;
    }
    return json_array_size(data) > 0;
}

rt_status load_record(json_t **record, const char *path)
{
    RT_TRY(rt_json_read_file(record, path));
    const char *format = "";
    int version = 0;
    if (json_unpack(*record, "{ss si}", "format", &format, "version", &version) != 0 ||
        strcmp(format, RECORD_FORMAT) != 0)
        return RT_FAIL(RT_ERROR_DATA, "%s is not a record; give a file that train --record wrote",
                       path);
    if (version > RECORD_VERSION)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s has format version %d, and this reprotree reads up to %d; upgrade it",
                       path, version, RECORD_VERSION);
    return is_whole(*record)
               ? RT_OK
               : RT_FAIL(RT_ERROR_DATA, "%s lacks part of its record, so it was edited or damaged",
                         path);
}
