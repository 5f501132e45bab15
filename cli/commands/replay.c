#include "runtime/loops.h"
#include "runtime/phrase.h"
#include "support/record.h"
#include "support/report.h"
#include "tree/io/json_text.h"
#include "tree/settings/settings.h"

#include <libgen.h>
#include <string.h>

/* A recorded file is at its path from here, or from the record, or else beside the record. */
static rt_status locate(const char **path, request *r, const char *record, const json_t *name)
{
    *path = json_string_value(name);
    if (!strcmp(*path, "-"))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s was trained from standard input; name the data after it", record);
    if (file_exists(r, *path, r->rank))
        return RT_OK;
    char *folder = rt_arena_string(&r->arena, record), *file = rt_arena_string(&r->arena, *path);
    const size_t bytes = strlen(record) + strlen(*path) + sizeof "./.";
    char *beside = RT_NEW(&r->arena, char, bytes);
    RT_TRY(rt_arena_status(&r->arena));
    folder = dirname(folder);
    snprintf(beside, bytes, "%s/%s", folder, file);
    if (!file_exists(r, beside, r->rank))
        snprintf(beside, bytes, "%s/%s", folder, basename(file));
    if (!file_exists(r, beside, r->rank))
        return RT_FAIL(RT_ERROR_FILE,
                       "cannot find %s, here or beside %s; name the data after the record, and "
                       "validation sets with --valid",
                       rt_quote(*path).text, record);
    *path = beside;
    return RT_OK;
}

static rt_status add_files(const char ***paths, size_t *count, request *r, const char *record,
                           const json_t *set)
{
    const json_t *files = json_object_get(set, "files");
    RT_TRY(RT_RESERVE(&r->arena, *paths, *count + json_array_size(files)));
    for (size_t i = 0; i < json_array_size(files); i++)
        RT_TRY(locate(&(*paths)[(*count)++], r, record, json_array_get(files, i)));
    return RT_OK;
}

/* Turns the request into the recorded one, but for what it names itself. */
static rt_status follow_record(request *r, json_t *record)
{
    const char *path = r->operands[0];
    const json_t *data = json_object_get(record, "data");
    memmove(r->operands, r->operands + 1, --r->operand_count * sizeof *r->operands);
    if (!r->operand_count)
        RT_TRY(add_files(&r->operands, &r->operand_count, r, path, json_array_get(data, 0)));
    for (size_t set = r->valid_count ? SIZE_MAX : 1; set < json_array_size(data); set++)
        RT_TRY(add_files(&r->valid, &r->valid_count, r, path, json_array_get(data, set)));
    take_reading_options(&r->reading, record);
    r->reading.as_is = true; /* the recorded hashes show whether the rows are those meant */

    json_t *settings = json_object_get(record, "settings");
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *name = json_object_iter_key(at),
                   *value = json_string_value(json_object_iter_value(at));
        if (!rt_settings_were_given(r->settings, name) &&
            rt_settings_set(r->settings, name, value ? value : "?") != RT_OK)
            return RT_FAIL(RT_ERROR_DATA, "%s: %s; a newer reprotree may have written it", path,
                           rt_error_message());
    }
    return RT_OK;
}

static rt_status rerun(json_t **record, const request *r, const rt_context *context)
{
    SCOPED_TABLES table_list sets = {0};
    OWNED(rt_model) model = NULL;
    RT_TRY(open_table_list(&sets, r));
    const rt_status status =
        read_table(&sets.tables[0], r, context, r->operands, r->operand_count, r->reading);
    if (status == RT_ERROR_ARGUMENT)
        return RT_FAIL(
            status,
            "%s (the record's options apply too; an empty value, as in --label '', leaves one out)",
            rt_error_message());
    RT_TRY(status);
    RT_TRY(rt_model_create(&model, context, sets.tables[0], r->settings));
    RT_TRY(read_validation_sets(&sets, r, context, model));
    RT_TRY(train_up_to(SIZE_MAX, model, context, &sets));
    if (r->output && r->rank == 0)
        RT_TRY(rt_model_save(model, r->output));
    return make_record(record, r, context, model, &sets);
}

/* An object with the recorded and the present value of each of `then`'s members that has changed.
 */
static json_t *changes(json_t *then, const json_t *now)
{
    json_t *changed = json_object();
    for (void *at = json_object_iter(then); at; at = json_object_iter_next(then, at)) {
        json_t *before = json_object_iter_value(at),
               *after = json_object_get(now, json_object_iter_key(at));
        if (!json_equal(before, after))
            json_object_set_new(changed, json_object_iter_key(at),
                                json_pack("{sO sO?}", "recorded", before, "now", after));
    }
    return changed;
}

static json_t *hashes_of(const json_t *record, size_t sets)
{
    json_t *hashes = json_object();
    for (size_t set = 0; set < sets; set++) {
        char name[RT_SCORE_NAME_BYTES];
        rt_score_name(name, set, "rows");
        json_t *hash =
            json_object_get(json_array_get(json_object_get(record, "data"), set), "hash");
        json_object_set(hashes, name, hash ? hash : json_null());
    }
    return hashes;
}

static void print_changes(const char *subject, json_t *changed, const char *verdict)
{
    printf("%-9s %s\n", subject, json_object_size(changed) ? verdict : "same");
    for (void *at = json_object_iter(changed); at; at = json_object_iter_next(changed, at)) {
        printf("  %s: ", rt_quote(json_object_iter_key(at)).text);
        rt_json_write(stdout, json_object_get(json_object_iter_value(at), "recorded"),
                      RT_JSON_SPACED);
        fputs(", now ", stdout);
        rt_json_write(stdout, json_object_get(json_object_iter_value(at), "now"), RT_JSON_SPACED);
        putchar('\n');
    }
}

static rt_status report(request *r, json_t *then, json_t *now)
{
    const size_t sets = rt_max(json_array_size(json_object_get(then, "data")), 1 + r->valid_count);
    json_auto_t *old_hashes = hashes_of(then, sets), *new_hashes = hashes_of(now, sets);
    json_auto_t *old_result =
        json_pack("{sO}", "fingerprint", json_object_get(then, "fingerprint"));
    json_auto_t *data = changes(old_hashes, new_hashes), *result = changes(old_result, now);
    json_auto_t *settings =
        changes(json_object_get(then, "settings"), json_object_get(now, "settings"));
    json_auto_t *machine =
        changes(json_object_get(then, "machine"), json_object_get(now, "machine"));
    json_t *fingerprint = json_object_get(now, "fingerprint");
    r->found_difference =
        json_object_size(data) || json_object_size(settings) || json_object_size(result);
    if (r->json)
        return print_json(json_pack("{sb sO sO sO sO sO}", "same", !r->found_difference, "data",
                                    data, "settings", settings, "result", result, "machine",
                                    machine, "fingerprint", fingerprint));
    print_changes("machine", machine, "another, which is to change nothing");
    print_changes("data", data, "DIFFER");
    print_changes("settings", settings, "DIFFER");
    print_changes("result", result, "DIFFERS");
    printf("fingerprint %s\n", json_string_value(fingerprint));
    return RT_OK;
}

static rt_status replay(request *r, const rt_context *context)
{
    json_auto_t *then = NULL, *now = NULL;
    if (r->output)
        RT_TRY(check_model_output(r));
    RT_TRY(load_record(&then, r->operands[0]));
    RT_TRY(follow_record(r, then));
    if (r->output)
        RT_TRY(check_model_output(r));
    RT_TRY(rerun(&now, r, context));
    return report(r, then, now);
}

const command replay_command = {
    .name = "replay",
    .operands = "RECORD [DATA...]",
    .summary = "Rerun what train --record wrote, and compare data, settings and result",
    .details = "The recorded files are looked for where they were, and then from the record's "
               "folder. DATA, "
               "--valid and any option take the place of what is recorded. The exit status is 1 if "
               "the data, the settings or the result differ.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes = TAKES_FILES | TAKES_TRAINING | TAKES_EXECUTION | TAKES_JSON | TAKES_MPI,
    .options =
        (const struct argp_option[]){
            OPTION("output", KEY_OUTPUT, "MODEL", "Also write the model"), VALID_OPTION, {0}},
    .run = replay};
