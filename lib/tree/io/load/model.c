/* A model from its JSON. */
#include "runtime/collective/packet.h"
#include "runtime/host_state.h"
#include "runtime/loops.h"
#include "runtime/messages/error.h"
#include "tree/io/load/members.h"
#include "tree/metrics/measure.h"
#include "tree/model/digest.h"
#include "tree/train/stop_vote.h"
#include "tree/train/stopping.h"

static bool read_hash(char hash[RT_FINGERPRINT_BYTES], const json_t *json)
{
    if (!json_is_string(json) || json_string_length(json) >= RT_FINGERPRINT_BYTES)
        return false;
    memcpy(hash, json_string_value(json), json_string_length(json));
    return true;
}

/* One for each output. */
static bool read_reals(double *values, const rt_model *model, const json_t *json)
{
    if (!values || json_array_size(json) != model->outputs)
        return false;
    for (size_t k = 0; k < model->outputs; k++)
        if (!rt_json_to_real(&values[k], json_array_get(json, k)) || !isfinite(values[k]))
            return false;
    return true;
}

static bool read_base_margins(rt_model *model, const json_t *json)
{
    model->base_margins = RT_NEW(&model->arena, double, model->outputs);
    return read_reals(model->base_margins, model, json);
}

static bool read_gradient_scales(rt_model *model, const json_t *json)
{
    model->gradient_scales = RT_NEW(&model->arena, double, model->outputs);
    return !json || read_reals(model->gradient_scales, model, json);
}

static bool read_curve(rt_model *model, const json_t *json)
{
    const json_t *values = json_object_get(json, "values");
    const char *name = json_string_value(json_object_get(json, "metric"));
    const size_t before = model->curve_count;
    size_t set = 0;
    rt_metric metric = 0;
    rt_tracked_curve *curve = NULL;
    if (!name || rt_metric_by_name(&metric, name) != RT_OK ||
        !rt_json_to_index(&set, json_object_get(json, "set"), INT32_MAX) || set == 0 ||
        json_array_size(values) != model->rounds ||
        rt_open_curve(&curve, model, set, metric) != RT_OK || model->curve_count == before)
        return false;
    for (size_t round = 0; round < model->rounds; round++) {
        const json_t *cell = json_array_get(values, round);
        double value = NAN;
        if (!json_is_null(cell) && !rt_json_to_real(&value, cell))
            return false;
        rt_extend_curve(curve, &model->settings, round, value);
    }
    return true;
}

static bool read_curves(rt_model *model, const json_t *json)
{
    for (size_t c = 0; c < json_array_size(json); c++)
        if (!read_curve(model, json_array_get(json, c)))
            return false;
    return json_is_array(json);
}

static bool read_votes(rt_model *model, const json_t *json)
{
    if (RT_RESERVE(&model->arena, model->votes, json_array_size(json)) != RT_OK)
        return false;
    for (; model->vote_count < json_array_size(json); model->vote_count++) {
        const char *name = json_string_value(json_array_get(json, model->vote_count));
        int vote = RT_ABSTAINS;
        while (name && rt_vote_name(vote) && strcmp(name, rt_vote_name(vote)) != 0)
            vote++;
        if (!name || !rt_vote_name(vote))
            return false;
        model->votes[model->vote_count] = (rt_vote)vote;
    }
    return json_is_array(json);
}

static bool read_stop(rt_model *model, const json_t *json)
{
    const char *check = json_string_value(json_object_get(json, "check"));
    for (rt_stop stop = RT_STOP_NON_FINITE; check && rt_stop_name(stop); stop++)
        if (!strcmp(check, rt_stop_name(stop)))
            model->stop = stop;
    return json_is_null(json) ||
           (model->stop && read_votes(model, json_object_get(json, "votes")) &&
            rt_json_to_index(&model->stop_curve, json_object_get(json, "curve"),
                             model->curve_count));
}

/* It is -1 if no round is used. */
static bool read_best_round(rt_model *model, const json_t *json)
{
    model->used_rounds = (size_t)json_integer_value(json) + 1;
    return json_is_integer(json) && model->used_rounds <= model->rounds;
}

/* A setting that the file lacks is newer than the file, and its default under the file's numerics
 * is the old behaviour. */
static bool read_settings(rt_settings *settings, json_t *json)
{
    *settings = rt_default_settings();
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        const char *value = json_string_value(json_object_iter_value(at));
        if (!value || rt_settings_set(settings, json_object_iter_key(at), value) != RT_OK)
            return false;
    }
    return settings->objective != RT_OBJECTIVE_AUTO && rt_check_metrics(settings) == RT_OK;
}

/* The member that is wrong, or NULL. */
static const char *read_members(rt_model *model, json_t *document, json_int_t version)
{
    if (!read_settings(&model->settings, json_object_get(document, "settings")))
        return "settings";
    if (!read_hash(model->rows_hash, json_object_get(document, "rows_hash")))
        return "rows_hash";
    if (!read_hash(model->cuts_hash, json_object_get(document, "cuts_hash")))
        return "cuts_hash";
    if (!read_hash(model->shards_hash, json_object_get(document, "shards_hash")))
        return "shards_hash";
    static const struct {
        const char *name;
        bool (*read)(rt_model *, const json_t *);
        int since; /* the first version to have it */
    } members[] = {{"features", rt_read_model_features, 1},
                   {"weight", rt_read_model_weight, 1},
                   {"group", rt_read_model_group, 1},
                   {"later_labels", rt_read_model_later_labels, 2},
                   {"base_margin_columns", rt_read_model_base_margin_columns, 1},
                   {"layout", rt_read_model_layout, 1},
                   {"label", rt_read_model_label, 1},
                   {"base_margins", read_base_margins, 1},
                   {"gradient_scales", read_gradient_scales, 2},
                   {"score_splits", rt_read_model_score_splits, 2},
                   {"stale_score_splits", rt_read_model_stale_score_splits, 2},
                   {"trees", rt_read_model_trees, 1},
                   {"curves", read_curves, 1},
                   {"stop", read_stop, 1},
                   {"best_round", read_best_round, 1}};
    for (size_t i = 0; i < RT_COUNT_OF(members); i++) {
        const json_t *json = json_object_get(document, members[i].name);
        if ((!json && version >= members[i].since) || !members[i].read(model, json))
            return members[i].name;
    }
    return NULL;
}

static bool member_is(const json_t *document, const char *name, const char *expected)
{
    const char *text = json_string_value(json_object_get(document, name));
    return text && strcmp(text, expected) == 0;
}

static rt_status read_model(rt_model *model, json_t *document, const char *path)
{
    if (!member_is(document, "format", RT_MODEL_FORMAT))
        return RT_FAIL(RT_ERROR_DATA, "%s is not a reprotree model; give a file that train wrote",
                       path);
    const json_int_t version = json_integer_value(json_object_get(document, "version"));
    if (version > RT_MODEL_VERSION)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s has format version %lld, and this reprotree reads up to %d; upgrade it",
                       path, (long long)version, RT_MODEL_VERSION);

    const char *wrong = version < 1 ? "version" : read_members(model, document, version);
    RT_TRY(rt_arena_status(&model->arena));
    char hash[RT_FINGERPRINT_BYTES];
    if (!wrong) {
        rt_model_fingerprint(hash, model);
        wrong = member_is(document, "fingerprint", hash) ? NULL : "fingerprint";
    }
    rt_json_checksum(hash, document, NULL);
    const bool intact = member_is(document, "checksum", hash);
    if (wrong || !intact)
        return RT_FAIL(RT_ERROR_DATA, "%s: \"%s\" does not fit the rest of the model, %s", path,
                       wrong ? wrong : "checksum",
                       intact ? "which a newer reprotree may have written; upgrade this one"
                              : "so it was edited or damaged; restore it, or train it again");
    return RT_OK;
}

rt_status rt_model_from_json(rt_model **model, json_t *document, const char *path)
{
    rt_model *made = NULL;
    RT_TRY(rt_model_blank(&made));
    const rt_status status = read_model(made, document, path);
    if (status == RT_OK)
        *model = made;
    else
        rt_model_free(made);
    return status;
}

rt_status rt_model_load(rt_model **model, const char *path)
{
    RT_STANDARD_STATE();
    json_t *document = NULL;
    RT_TRY(rt_json_read_file(&document, path));
    const rt_status status = rt_model_from_json(model, document, path);
    json_decref(document);
    return status;
}

rt_status rt_model_parse(rt_model **model, const char *text, size_t bytes)
{
    RT_STANDARD_STATE();
    json_auto_t *document = NULL;
    RT_TRY(rt_json_parse(&document, text, bytes, "the text"));
    return rt_model_from_json(model, document, "the text");
}

static rt_status share_document(json_t **document, const rt_context *context, const char *path)
{
    RT_SCOPED_PACKET packet = {0};
    if (rt_rank(context) == 0)
        RT_TRY(rt_json_read_text(&packet.bytes, &packet.length, &packet.arena, path));
    if (rt_ranks(context) > 1)
        RT_TRY(rt_packet_gather(&packet, context));
    return rt_json_parse(document, packet.bytes, packet.length, path);
}

rt_status rt_model_load_on_ranks(rt_model **model, const rt_context *context, const char *path)
{
    RT_STANDARD_STATE();
    json_auto_t *document = NULL;
    RT_TRY(rt_abort_on_failure(context, share_document(&document, context, path)));
    return rt_abort_on_failure(context, rt_model_from_json(model, document, path));
}
