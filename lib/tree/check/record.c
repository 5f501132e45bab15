#include "tree/check/record.h"

#include "runtime/collective/collective.h"
#include "runtime/loops.h"
#include "tree/io/model_json.h"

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

bool rt_take_reading_options(rt_read_options *options, const rt_record *record, size_t set)
{
    const json_t *holder =
        set ? json_array_get(json_object_get(record->json, "data"), set) : record->json;
    const json_t *object = json_object_get(holder, "reading"),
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
    return object != NULL;
}

static void release_json(void *json)
{
    json_decref(json);
}

/* Takes over `json`. */
static rt_status wrap(rt_record **record, json_t *json, const char *path)
{
    RT_SCOPED rt_arena arena = {0};
    RT_TRY(rt_arena_adopt(&arena, json, release_json));
    rt_record *made = RT_NEW(&arena, rt_record, 1);
    path = rt_arena_string(&arena, path);
    RT_TRY(rt_arena_status(&arena));
    *made = (rt_record){rt_arena_take(&arena), json, path};
    *record = made;
    return RT_OK;
}

void rt_record_free(rt_record *record)
{
    if (record)
        rt_arena_release(&record->arena);
}

static rt_status note_reading(json_t *holder, const rt_read_options *given)
{
    rt_read_options reading;
    RT_TRY(rt_copy_sized(&reading, sizeof reading, given, "rt_read_options"));
    json_object_set_new(holder, "reading", reading_json(reading));
    return RT_OK;
}

static rt_status describe_set(json_t **list, const rt_context *context, const rt_model *model,
                              const rt_data *set)
{
    if (!set->table)
        return RT_FAIL(RT_ERROR_ARGUMENT, "a record needs the table of every set");
    char hash[RT_FINGERPRINT_BYTES];
    RT_TRY(rt_hash_rows(hash, context, model, set->table));
    size_t rows = rt_table_rows(set->table);
    RT_TRY(rt_all_reduce_size(context, &rows, RT_SUM_INT64));
    json_t *files = json_array();
    for (size_t i = 0; i < set->path_count; i++)
        rt_json_append(&files, json_string(set->paths[i]));
    rt_json_append(list,
                   json_pack("{so sI ss}", "files", files, "rows", (json_int_t)rows, "hash", hash));
    return RT_OK;
}

static rt_status check_replayable(const rt_model *model, const rt_fit *fit)
{
    const rt_settings *s = &model->settings;
    bool has_callbacks = s->callback_gradients;
    for (size_t m = 0; m < s->metrics.count; m++)
        has_callbacks |= rt_info_of(s->metrics.at[m])->judges == RT_OF_CALLBACK;
    if (has_callbacks)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "a record cannot hold a metric or an objective of your own");
    if (fit->set_count < 1U + (rt_model_stops_early(model) && !rt_model_holds_out(model)))
        return RT_FAIL(
            RT_ERROR_ARGUMENT,
            "a record needs the training rows, and with early stopping those of {valid}");
    return RT_OK;
}

rt_status rt_record_create(rt_record **record, const rt_context *context, const rt_model *model,
                           const rt_fit *given)
{
    rt_fit fit;
    RT_TRY(rt_copy_sized(&fit, sizeof fit, given, "rt_fit"));
    RT_TRY(check_replayable(model, &fit));
    json_auto_t *data = json_array();
    rt_read_options reading;
    RT_TRY(rt_copy_sized(&reading, sizeof reading, fit.sets->reading, "rt_read_options"));
    for (size_t set = 0; set < fit.set_count; set++) {
        RT_TRY(describe_set(&data, context, model, &fit.sets[set]));
        if (set && fit.sets[set].reading)
            RT_TRY(note_reading(json_array_get(data, set), fit.sets[set].reading));
    }
    char fingerprint[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, model);
    json_t *json = json_pack("{ss si ss sO so so so}", "format", RECORD_FORMAT, "version",
                             RECORD_VERSION, "fingerprint", fingerprint, "data", data, "reading",
                             reading_json(reading), "settings", rt_settings_json(&model->settings),
                             "machine", rt_machine_json(context, fit.mpi));
    return json ? wrap(record, json, NULL)
                : RT_FAIL(RT_ERROR_DATA,
                          "cannot make the record: a file's name is not UTF-8, or memory ran out");
}

static rt_status write_record(FILE *stream, const void *record)
{
    rt_json_write(stream, record, 2);
    fputc('\n', stream);
    return RT_OK;
}

const rt_output_kind rt_record_output = {"a record", .json_mark = "\"" RECORD_FORMAT "\""};

rt_status rt_record_save(const rt_record *record, const char *path)
{
    return rt_write_output(path, &rt_record_output, write_record, record->json);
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
            !json_is_array(files))
            return false;
        for (size_t i = 0; i < json_array_size(files); i++)
            if (!json_is_string(json_array_get(files, i)))
                return false;
    }
    return json_array_size(data) > 0;
}

rt_status rt_record_load(rt_record **record, const char *path)
{
    json_auto_t *json = NULL;
    RT_TRY(rt_json_read_file(&json, path));
    const char *format = "";
    int version = 0;
    if (json_unpack(json, "{ss si}", "format", &format, "version", &version) != 0 ||
        strcmp(format, RECORD_FORMAT) != 0)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s is not a record; give the record of a fit, and not its model", path);
    if (version > RECORD_VERSION)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s has format version %d, and this reprotree reads up to %d; upgrade it",
                       path, version, RECORD_VERSION);
    return is_whole(json)
               ? wrap(record, json_incref(json), path)
               : RT_FAIL(RT_ERROR_DATA, "%s lacks part of its record, so it was edited or damaged",
                         path);
}
