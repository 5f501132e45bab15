/* Where two models first part. */
#include "runtime/host_state.h"
#include "runtime/sorting.h"
#include "tree/io/common_tree.h"
#include "tree/io/xgboost/xgboost.h"

#include <stdlib.h>

/* The number of steps from one double, or float, to the other. -0 is a step below 0. */
static uint64_t ulps_between(double a, double b, bool floats)
{
    uint64_t places[2];
    for (size_t side = 0; side < 2; side++) {
        const double value = side ? b : a;
        const float narrow = fabsf((float)value);
        uint32_t narrow_bits = 0;
        memcpy(&narrow_bits, &narrow, sizeof narrow);
        const uint64_t magnitude = floats ? narrow_bits : rs_bits_of(fabs(value));
        places[side] = signbit(value) ? RS_SIGN_BIT - 1 - magnitude : RS_SIGN_BIT + magnitude;
    }
    return places[0] > places[1] ? places[0] - places[1] : places[1] - places[0];
}

typedef struct comparison {
    rt_difference *found;
    const rt_common_model *sides; /* two, both ours or both XGBoost's */
    const uint32_t *ranks[2];     /* features match where these do; NULL stands for their indices */
    bool with_codes;  /* both are files of XGBoost's, so the codes of levels count too */
    size_t *partners; /* of each feature of the first that is split by levels: 1 + the second's */
    FILE *texts[2];
} comparison;

static bool numbers_differ(const comparison *c, double a, double b)
{
    c->found->ulps = ulps_between(a, b, c->found->in_floats);
    return c->found->ulps > 0;
}

/* ---- Nodes ---- */

static size_t rank_of(const comparison *c, size_t side, const rt_common_node *node)
{
    return c->ranks[side] ? c->ranks[side][node->feature] : node->feature;
}

static bool yes_is_left(const rt_common_node *node)
{
    return node->yes < node->no;
}

/* For a node of XGBoost's that lists the codes which go with missing values. This lists the others,
 * as ours do, so that the levels which a model does not name play no part. */
static rt_status list_levels_apart(rt_common_node *node, rt_arena *arena, const rt_levels *levels)
{
    bool *listed = RT_NEW(arena, bool, levels->count);
    size_t *codes = RT_NEW(arena, size_t, levels->count), count = 0;
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < node->code_count; i++)
        listed[node->codes[i]] = true;
    for (size_t code = 0; code < levels->count; code++)
        if (!listed[code])
            codes[count++] = code;
    node->codes = codes;
    node->code_count = count;
    node->yes = node->no;
    node->no = node->missing;
    return RT_OK;
}

/* By name where both models have names, since one level may have two codes. */
static rt_status compare_levels(bool *same, rt_arena *arena, const comparison *c,
                                rt_common_node n[2])
{
    const rt_levels *levels[2] = {c->sides[0].features[n[0].feature].levels,
                                  c->sides[1].features[n[1].feature].levels};
    const bool named = levels[0] && levels[1];
    const bool both_list_missing = n[0].missing == n[0].yes && n[1].missing == n[1].yes;
    for (size_t side = 0; named && both_list_missing && side < 2; side++)
        RT_TRY(list_levels_apart(&n[side], arena, levels[side]));
    const size_t count = n[0].code_count;
    *same = count == n[1].code_count;
    if (!*same || !named) {
        *same = *same && !memcmp(n[0].codes, n[1].codes, count * sizeof *n[0].codes);
        return RT_OK;
    }
    const char **names = RT_NEW(arena, const char *, 2 * count);
    RT_TRY(rt_arena_status(arena));
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < count; i++)
            names[side * count + i] = levels[side]->names[n[side].codes[i]];
        qsort(names + side * count, count, sizeof *names, rt_by_text);
    }
    for (size_t i = 0; i < count; i++)
        *same &= !strcmp(names[i], names[count + i]);
    return RT_OK;
}

/* May restate the nodes, with memory from `arena`. */
static rt_status compare_nodes(const comparison *c, rt_arena *arena, rt_common_node n[2])
{
    bool same_split = n[0].leaf == n[1].leaf && !n[0].codes == !n[1].codes &&
                      (n[0].leaf || rank_of(c, 0, &n[0]) == rank_of(c, 1, &n[1]));
    if (same_split && n[0].codes)
        RT_TRY(compare_levels(&same_split, arena, c, n));
    if (!same_split)
        c->found->kind = RT_DIFFER_IN_SPLIT;
    else if (!n[0].codes && numbers_differ(c, n[0].value, n[1].value))
        c->found->kind = n[0].leaf ? RT_DIFFER_IN_LEAF : RT_DIFFER_IN_CUT;
    else if ((n[0].missing == n[0].yes) != (n[1].missing == n[1].yes) ||
             (n[0].codes && yes_is_left(&n[0]) != yes_is_left(&n[1])))
        c->found->kind = RT_DIFFER_IN_MISSING;
    return RT_OK;
}

/* ---- Trees ---- */

static void compare_roles(const comparison *c, size_t t)
{
    const rt_common_tree *a = &c->sides[0].trees[t], *b = &c->sides[1].trees[t];
    if (a->output == b->output && a->round == b->round &&
        c->sides[0].parallel_trees == c->sides[1].parallel_trees &&
        !numbers_differ(c, a->weight, b->weight))
        return;
    c->found->kind = RT_DIFFER_IN_ROLE;
    c->found->tree = t;
    for (size_t side = 0; side < 2; side++) {
        const rt_common_tree *tree = side ? b : a;
        fprintf(c->texts[side], "tree %zu: output %zu, round %zu, num_parallel_tree %zu, weight ",
                t, tree->output, tree->round, c->sides[side].parallel_trees);
        rt_write_number(c->texts[side], &c->sides[side], tree->weight);
    }
}

/* Depth by depth, with each tree's own numbers for its nodes. */
static rt_status compare_trees(const comparison *c, size_t t)
{
    const rt_common_tree *trees[2] = {&c->sides[0].trees[t], &c->sides[1].trees[t]};
    RT_SCOPED rt_arena scratch = {0};
    size_t(*queue)[2] = rt_arena_array(&scratch, trees[0]->count, sizeof *queue);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t next = 0, queued = 1; next < queued; next++) {
        RT_SCOPED rt_arena lists = {0};
        rt_common_node n[2] = {trees[0]->nodes[queue[next][0]], trees[1]->nodes[queue[next][1]]};
        RT_TRY(compare_nodes(c, &lists, n));
        if (c->found->kind != RT_SAME) {
            c->found->tree = t;
            c->found->gain_ulps = ulps_between(n[0].gain, n[1].gain, c->found->in_floats);
            for (size_t side = 0; side < 2; side++) {
                c->found->nodes[side] = queue[next][side];
                c->found->gains[side] = n[side].leaf ? NAN : n[side].gain;
                rt_write_node(c->texts[side], &c->sides[side], &n[side]);
            }
            break;
        }
        if (n[0].codes)
            c->partners[n[0].feature] = n[1].feature + 1;
        const bool yes_first = yes_is_left(&n[0]);
        for (size_t side = 0; !n[0].leaf && side < 2; side++) {
            queue[queued + !yes_first][side] = n[side].yes;
            queue[queued + yes_first][side] = n[side].no;
        }
        queued += n[0].leaf ? 0 : 2;
    }
    return RT_OK;
}

/* ---- Models ---- */

static bool same_task(const rt_common_model *a, const rt_common_model *b)
{
    bool same = !strcmp(a->objective, b->objective) && a->outputs == b->outputs;
    for (size_t k = 0; same && a->classes && k < a->classes->count; k++)
        same = !strcmp(a->classes->names[k], b->classes->names[k]);
    return same;
}

static void write_task(FILE *stream, const rt_common_model *form)
{
    rt_write_quoted(stream, form->objective);
    if (!form->classes && form->outputs > 1)
        fprintf(stream, " with %zu outputs", form->outputs);
    for (size_t k = 0; form->classes && k < form->classes->count; k++) {
        fputs(k ? ", " : " of ", stream);
        rt_write_quoted(stream, form->classes->names[k]);
    }
}

static void compare_lengths(const comparison *c)
{
    const rt_common_model *a = &c->sides[0], *b = &c->sides[1];
    if (a->tree_count == b->tree_count && a->best_trees == b->best_trees)
        return;
    c->found->kind = RT_DIFFER_IN_LENGTH;
    c->found->tree = a->best_trees != b->best_trees ? rt_min(a->best_trees, b->best_trees)
                                                    : rt_min(a->tree_count, b->tree_count);
    for (size_t side = 0; side < 2; side++) {
        const rt_common_model *form = &c->sides[side];
        fprintf(c->texts[side], "%zu trees", form->tree_count);
        if (form->of_xgboost && form->best_trees < form->tree_count)
            fprintf(c->texts[side], ", or %zu up to best_iteration", form->best_trees);
    }
}

static void write_levels(FILE *stream, const rt_common_model *form, size_t feature)
{
    const rt_levels *levels = form->features[feature].levels;
    fprintf(stream, "f%zu: %s", feature, levels ? "" : "no names");
    for (size_t code = 0; levels && code < levels->count; code++) {
        fputs(code ? ", " : "", stream);
        rt_write_quoted(stream, levels->names[code]);
    }
}

/* Equal splits by name still part on an array of codes, and on a category that one model lacks. */
static void compare_codes(const comparison *c)
{
    for (size_t f = 0; f < c->sides[0].feature_count; f++) {
        const size_t partner = c->partners[f] - 1;
        if (c->partners[f] && !rt_same_xgboost_codes(&c->sides[0], f, &c->sides[1], partner)) {
            c->found->kind = RT_DIFFER_IN_CODES;
            for (size_t side = 0; side < 2; side++)
                write_levels(c->texts[side], &c->sides[side], side ? partner : f);
            return;
        }
    }
}

static rt_status compare_common_models(const comparison *c)
{
    const rt_common_model *a = &c->sides[0], *b = &c->sides[1];
    rt_difference *found = c->found;
    found->in_floats = a->of_xgboost;
    found->cuts_known = a->cuts_hash && b->cuts_hash;
    found->cuts_differ = found->cuts_known && strcmp(a->cuts_hash, b->cuts_hash) != 0;
    found->gains[0] = found->gains[1] = NAN;
    if (!same_task(a, b)) {
        found->kind = RT_DIFFER_IN_OBJECTIVE;
        for (size_t side = 0; side < 2; side++)
            write_task(c->texts[side], &c->sides[side]);
        return RT_OK;
    }
    for (size_t k = 0; k < a->outputs; k++) {
        if (numbers_differ(c, a->base_scores[k], b->base_scores[k])) {
            found->kind = RT_DIFFER_IN_BASE_SCORE;
            for (size_t side = 0; side < 2; side++) {
                if (a->outputs > 1)
                    fprintf(c->texts[side], "output %zu: ", k);
                rt_write_number(c->texts[side], a, c->sides[side].base_scores[k]);
            }
            return RT_OK;
        }
    }
    for (size_t t = 0; t < rt_min(a->tree_count, b->tree_count) && found->kind == RT_SAME; t++) {
        RT_TRY(compare_trees(c, t));
        if (found->kind == RT_SAME)
            compare_roles(c, t);
    }
    if (found->kind == RT_SAME)
        compare_lengths(c);
    if (found->kind == RT_SAME && c->with_codes)
        compare_codes(c);
    return RT_OK;
}

/* `c` has its sides, its ranks and `with_codes`. */
static rt_status compare(rt_difference **difference, comparison c)
{
    RT_SCOPED rt_arena scratch = {0};
    c.partners = RT_NEW(&scratch, size_t, c.sides[0].feature_count);
    RT_TRY(rt_arena_status(&scratch));
    c.found = calloc(1, sizeof *c.found);
    size_t lengths[2];
    for (size_t side = 0; c.found && side < 2; side++)
        c.texts[side] = open_memstream(&c.found->texts[side], &lengths[side]);
    bool whole = c.found && c.texts[0] && c.texts[1];
    rt_status status = whole ? compare_common_models(&c) : RT_OK;
    for (size_t side = 0; side < 2; side++)
        whole &= c.texts[side] && fclose(c.texts[side]) == 0;
    if (!whole)
        status = RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    if (status == RT_OK)
        *difference = c.found;
    else
        rt_difference_free(c.found);
    return status;
}

void rt_difference_free(rt_difference *difference)
{
    for (size_t side = 0; difference && side < 2; side++)
        free(difference->texts[side]);
    free(difference);
}

/* ---- Matching features ---- */

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const rt_field *const *)a)->name, (*(const rt_field *const *)b)->name);
}

/* Leaves `ranks` NULL unless the models have the same distinct names. */
static rt_status rank_by_name(const uint32_t *ranks[2], rt_arena *arena,
                              const rt_common_model sides[2])
{
    const size_t count = sides[0].feature_count;
    if (count != sides[1].feature_count)
        return RT_OK;
    const rt_field **fields = RT_NEW(arena, const rt_field *, 2 * count);
    uint32_t *places = RT_NEW(arena, uint32_t, 2 * count);
    RT_TRY(rt_arena_status(arena));
    for (size_t side = 0; side < 2; side++) {
        const rt_field **sorted = fields + side * count;
        for (size_t f = 0; f < count; f++)
            if (!(sorted[f] = &sides[side].features[f])->name)
                return RT_OK;
        if (rt_sort_distinct(sorted, count, sizeof(const rt_field *), by_name) < count)
            return RT_OK;
        for (size_t i = 0; i < count; i++)
            places[side * count + (size_t)(sorted[i] - sides[side].features)] = (uint32_t)i;
    }
    for (size_t i = 0; i < count; i++)
        if (by_name(&fields[i], &fields[count + i]))
            return RT_OK;
    ranks[0] = places;
    ranks[1] = places + count;
    return RT_OK;
}

/* Features match as prediction would match them: by name, or else by position. But two of our
 * models that do not share their names are also the same if they agree by rank, as fingerprints
 * do. */
static rt_status match_and_compare(rt_difference **difference, const rt_common_model sides[2],
                                   bool with_codes)
{
    RT_SCOPED rt_arena scratch = {0};
    comparison matched = {.sides = sides, .with_codes = with_codes};
    RT_TRY(rank_by_name(matched.ranks, &scratch, sides));
    if (!matched.ranks[0] && sides[0].ranks && sides[1].ranks) {
        const comparison ranked = {.sides = sides, .ranks = {sides[0].ranks, sides[1].ranks}};
        rt_difference *found = NULL;
        RT_TRY(compare(&found, ranked));
        if (found->kind == RT_SAME) {
            *difference = found;
            return RT_OK;
        }
        rt_difference_free(found);
    }
    return compare(difference, matched);
}

/* ---- Files ---- */

typedef struct sources {
    json_t *documents[2];
    rt_model *models[2];
    rt_common_model forms[2];
} sources;

static void release_sources(sources *s)
{
    for (size_t side = 0; side < 2; side++) {
        rt_arena_release(&s->forms[side].arena);
        rt_model_free(s->models[side]);
        json_decref(s->documents[side]);
    }
}

static rt_xgboost_scores scores_of(const rt_common_model *form)
{
    for (size_t k = 1; k < form->outputs; k++)
        if (form->base_scores[k] != form->base_scores[0])
            return RT_LIST_OF_BASE_SCORES;
    return RT_ONE_BASE_SCORE;
}

rt_status rt_compare_model_files(rt_difference **difference, const char *first, const char *second)
{
    RT_STANDARD_STATE();
    const char *paths[2] = {first, second};
    __attribute__((cleanup(release_sources))) sources s = {0};
    for (size_t side = 0; side < 2; side++) {
        const char *suffix = strrchr(paths[side], '.');
        if (suffix && !strcmp(suffix, ".ubj"))
            return RT_FAIL(RT_ERROR_DATA,
                           "%s is XGBoost's binary format; save it with save_model(\"model.json\")",
                           paths[side]);
        RT_TRY(rt_json_read_file(&s.documents[side], paths[side]));
        if (json_object_get(s.documents[side], "learner")) {
            RT_TRY(rt_common_model_of_xgboost(&s.forms[side], s.documents[side], paths[side]));
            continue;
        }
        RT_TRY(rt_model_from_json(&s.models[side], s.documents[side], paths[side]));
        json_decref(s.documents[side]);
        s.documents[side] = NULL;
    }
    for (size_t side = 0; side < 2; side++) {
        const rt_model *model = s.models[side];
        if (model && s.models[!side]) {
            RT_TRY(rt_common_model_of(&s.forms[side], model, (rt_range){0, rt_model_trees(model)}));
        } else if (model) {
            RT_TRY(rt_xgboost_document(&s.documents[side], model, scores_of(&s.forms[!side])));
            RT_TRY(rt_common_model_of_xgboost(&s.forms[side], s.documents[side], paths[side]));
        }
    }
    return match_and_compare(difference, s.forms, !s.models[0] && !s.models[1]);
}
