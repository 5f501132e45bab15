/* Training again as a record says, and comparing the new record with it. */
#include "runtime/collective/collective.h"
#include "runtime/loops.h"
#include "tree/check/record.h"
#include "tree/settings/settings.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct rt_replay {
    rt_open_fit open; /* its arena holds all of this */
    rt_change *changes;
    size_t change_count;
};

typedef struct job {
    rt_replay *replay;
    rt_arena *arena;
    const rt_context *context;
    const rt_record *record;
    const char *name; /* of the record */
    rt_fit fit;
} job;

/* ---- Following the record ---- */

static bool exists(const job *j, const char *path)
{
    path = j->fit.by_rank ? rt_path_of_rank(j->arena, path, rt_rank(j->context)) : path;
    return path && access(path, F_OK) == 0;
}

/* A recorded file is at its path from here, or from the record, or else beside the record. */
static rt_status locate(const char **path, const job *j, const char *recorded)
{
    const char *own = j->record->path ? j->record->path : ".";
    if (!strcmp(recorded, "-"))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s was trained from standard input; give the data too",
                       j->name);
    if (exists(j, *path = recorded))
        return RT_OK;
    char *folder = rt_arena_string(j->arena, own), *file = rt_arena_string(j->arena, recorded);
    const size_t bytes = strlen(own) + strlen(recorded) + sizeof "./.";
    char *beside = RT_NEW(j->arena, char, bytes);
    RT_TRY(rt_arena_status(j->arena));
    folder = dirname(folder);
    snprintf(beside, bytes, "%s/%s", folder, file);
    if (!exists(j, beside))
        snprintf(beside, bytes, "%s/%s", folder, basename(file));
    if (!exists(j, *path = beside))
        return RT_FAIL(RT_ERROR_FILE,
                       "cannot find %s, here or beside %s; give the data too, and "
                       "validation sets with {valid}",
                       rt_quote(recorded).text, j->name);
    return RT_OK;
}

static rt_status find_files(rt_data *set, const job *j, const json_t *recorded, bool is_valid)
{
    const json_t *files = json_object_get(recorded, "files");
    if (!json_array_size(files))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       is_valid ? "%s names no file for a validation set; give it with {valid}"
                                : "%s names no file for the training rows; give the data too",
                       j->name);
    const char **paths = RT_NEW(j->arena, const char *, json_array_size(files));
    RT_TRY(rt_arena_status(j->arena));
    for (set->paths = paths; set->path_count < json_array_size(files); set->path_count++)
        RT_TRY(locate(&paths[set->path_count], j,
                      json_string_value(json_array_get(files, set->path_count))));
    return RT_OK;
}

/* A validation set that is given replaces the recorded one, with its options. */
static rt_status choose_reading(rt_data *data, const job *j, size_t set)
{
    rt_read_options *reading = RT_NEW(j->arena, rt_read_options, 1);
    RT_TRY(rt_arena_status(j->arena));
    RT_TRY(rt_copy_sized(reading, sizeof *reading, data->reading, "rt_read_options"));
    reading->as_is = true; /* the recorded hashes show whether the rows are those meant */
    const bool is_recorded =
        (!set || set >= j->fit.set_count) && rt_take_reading_options(reading, j->record, set);
    data->reading = data->reading || is_recorded ? reading : NULL;
    return RT_OK;
}

static rt_status choose_sets(rt_data **chosen, job *j)
{
    const json_t *data = json_object_get(j->record->json, "data");
    const size_t count = j->fit.set_count > 1 ? j->fit.set_count : json_array_size(data);
    rt_data *sets = *chosen = RT_NEW(j->arena, rt_data, count);
    RT_TRY(rt_arena_status(j->arena));
    for (size_t set = 0; set < count; set++) {
        if (set < j->fit.set_count)
            sets[set] = j->fit.sets[set];
        if (!sets[set].table && !sets[set].path_count)
            RT_TRY(find_files(&sets[set], j, json_array_get(data, set), set > 0));
        RT_TRY(choose_reading(&sets[set], j, set));
    }
    j->fit.sets = sets;
    j->fit.set_count = count;
    return RT_OK;
}

static rt_status take_settings(rt_settings *settings, const job *j)
{
    json_t *recorded = json_object_get(j->record->json, "settings");
    for (void *at = json_object_iter(recorded); at; at = json_object_iter_next(recorded, at)) {
        const char *name = json_object_iter_key(at),
                   *value = json_string_value(json_object_iter_value(at));
        if (!rt_settings_were_given(settings, name) &&
            rt_settings_set(settings, name, value ? value : "?") != RT_OK)
            return RT_FAIL(RT_ERROR_DATA, "%s: %s; a newer reprotree may have written it", j->name,
                           rt_error_message());
    }
    return RT_OK;
}

/* ---- Comparing ---- */

static rt_status spell(const char **text, rt_arena *arena, const json_t *json)
{
    char *bytes = NULL;
    size_t count = 0;
    FILE *memory = open_memstream(&bytes, &count);
    if (memory)
        rt_json_write(memory, json ? json : json_null(), RT_JSON_SPACED);
    *text = memory && fclose(memory) == 0 ? rt_arena_string(arena, bytes) : NULL;
    free(bytes);
    return *text ? RT_OK : RT_FAIL(RT_ERROR_MEMORY, "out of memory");
}

static rt_status compare_value(const job *j, rt_record_part part, const char *name,
                               const json_t *then, const json_t *now)
{
    if (json_equal(then, now))
        return RT_OK;
    rt_replay *r = j->replay;
    RT_TRY(RT_RESERVE(j->arena, r->changes, r->change_count + 1));
    rt_change *change = &r->changes[r->change_count++];
    *change = (rt_change){part, .name = rt_arena_string(j->arena, name)};
    RT_TRY(spell(&change->recorded, j->arena, then));
    RT_TRY(spell(&change->now, j->arena, now));
    return rt_arena_status(j->arena);
}

/* Only those that were recorded, since a later version has more. */
static rt_status compare_members(const job *j, rt_record_part part, const char *key,
                                 const json_t *record)
{
    json_t *then = json_object_get(j->record->json, key), *now = json_object_get(record, key);
    for (void *at = json_object_iter(then); at; at = json_object_iter_next(then, at)) {
        const char *name = json_object_iter_key(at);
        RT_TRY(
            compare_value(j, part, name, json_object_iter_value(at), json_object_get(now, name)));
    }
    return RT_OK;
}

static const json_t *hash_of(const json_t *record, size_t set)
{
    return json_object_get(json_array_get(json_object_get(record, "data"), set), "hash");
}

static rt_status compare(const job *j, const json_t *now)
{
    const json_t *then = j->record->json;
    RT_TRY(compare_members(j, RT_RECORDED_MACHINE, "machine", now));
    for (size_t set = 0; hash_of(then, set) || hash_of(now, set); set++) {
        char name[RT_SCORE_NAME_BYTES];
        rt_score_name(name, set, "rows");
        RT_TRY(compare_value(j, RT_RECORDED_DATA, name, hash_of(then, set), hash_of(now, set)));
    }
    RT_TRY(compare_members(j, RT_RECORDED_SETTINGS, "settings", now));
    return compare_value(j, RT_RECORDED_RESULT, "fingerprint", json_object_get(then, "fingerprint"),
                         json_object_get(now, "fingerprint"));
}

/* ---- The API ---- */

static rt_status run(job *j, const rt_fit *given, const rt_settings *changed)
{
    rt_open_fit *open = &j->replay->open;
    rt_settings *settings = NULL;
    rt_data *sets = NULL;
    RT_TRY(rt_copy_sized(&j->fit, sizeof j->fit, given, "rt_fit"));
    RT_TRY(choose_sets(&sets, j));
    RT_TRY(rt_settings_create(&settings, changed));
    RT_TRY(rt_arena_adopt(j->arena, settings, rt_release_settings));
    RT_TRY(take_settings(settings, j));

    const rt_status opened = rt_fit_open(open, j->context, j->context, &j->fit, settings);
    if (opened == RT_ERROR_ARGUMENT && !open->count)
        return RT_FAIL(
            opened,
            "%s (the record's options apply too; an empty value, as in {label=''}, leaves one out)",
            rt_error_message());
    RT_TRY(opened);
    RT_TRY(rt_train_up_to(SIZE_MAX, open->model, j->context, open, j->context));

    for (size_t set = 0; set < open->count; set++)
        sets[set].table = open->tables[set];
    rt_record *now = NULL;
    RT_TRY(rt_record_create(&now, j->context, open->model, &j->fit));
    const rt_status status = compare(j, now->json);
    rt_record_free(now);
    return status == RT_OK ? rt_model_trim(open->model) : status;
}

rt_status rt_record_replay(rt_replay **replay, const rt_context *context, const rt_record *record,
                           const rt_fit *fit, const rt_settings *settings)
{
    rt_arena arena = {0};
    rt_replay *made = RT_NEW(&arena, rt_replay, 1);
    RT_TRY(rt_abort_on_failure(context, rt_arena_status(&arena)));
    made->open.arena = arena;
    job j = {made, &made->open.arena, context, record,
             .name = record->path ? record->path : "the record"};
    const rt_status status = run(&j, fit, settings);
    if (status == RT_OK)
        *replay = made;
    else
        rt_replay_free(made);
    return rt_abort_on_failure(context, status);
}

void rt_replay_free(rt_replay *replay)
{
    if (replay)
        rt_arena_release(&replay->open.arena);
}

const rt_change *rt_replay_change(const rt_replay *replay, size_t index)
{
    return index < replay->change_count ? &replay->changes[index] : NULL;
}

bool rt_replay_holds(const rt_replay *replay)
{
    return !replay->change_count ||
           replay->changes[replay->change_count - 1].part == RT_RECORDED_MACHINE;
}

const rt_model *rt_replay_model(const rt_replay *replay)
{
    return replay->open.model;
}
