/* `diff`: where two models first part. */
#include "support/command.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    const char *name, *phrase;
    bool at_node;
} kinds[] = {
    [RT_SAME] = {"same", "the models are the same", false},
    [RT_DIFFER_IN_OBJECTIVE] = {"objective", "the objectives or classes differ", false},
    [RT_DIFFER_IN_BASE_SCORE] = {"base-score", "the base scores differ", false},
    [RT_DIFFER_IN_SPLIT] = {"split", "the splits differ", true},
    [RT_DIFFER_IN_CUT] = {"cut", "one feature is cut at different thresholds", true},
    [RT_DIFFER_IN_MISSING] = {"missing", "missing values go different ways", true},
    [RT_DIFFER_IN_LEAF] = {"leaf", "the leaves differ", true},
    [RT_DIFFER_IN_LENGTH] = {"length", "one model goes on where the other ends", false},
    [RT_DIFFER_IN_ROLE] = {"role", "a tree has another output, round or weight", false},
    [RT_DIFFER_IN_CODES] = {"codes", "the categories of a feature have other codes", false},
};

static bool both_split(const rt_difference *d)
{
    return !isnan(d->gains[0]) && !isnan(d->gains[1]);
}

static void print_text(const rt_difference *d, const char *const *paths)
{
    if (kinds[d->kind].at_node)
        printf("tree %zu, node %zu: ", d->tree, d->nodes[0]);
    printf("%s%s\n", kinds[d->kind].phrase, d->in_floats ? " (in XGBoost's form and float32)" : "");
    if (d->kind == RT_SAME)
        return;
    for (size_t side = 0; side < 2; side++) {
        fputs("  ", stdout);
        rt_write_escaped(stdout, paths[side]);
        printf(": %s\n", d->texts[side]);
    }
    if (d->ulps)
        printf("ulps between the values: %" PRIu64 "\n", d->ulps);
    if (both_split(d))
        printf("ulps between the gains: %" PRIu64 "\n", d->gain_ulps);
    if (d->cuts_known)
        printf("the models were trained on %s cuts\n", d->cuts_differ ? "different" : "the same");
}

/* A distance may not fit JSON's integers, and is then rounded. */
static json_t *ulps_json(bool known, uint64_t ulps)
{
    if (!known)
        return json_null();
    return ulps <= INT64_MAX ? json_integer((json_int_t)ulps) : json_real((double)ulps);
}

static json_t *side_json(const rt_difference *d, size_t side)
{
    return json_pack("{ss so so}", "text", d->texts[side], "node",
                     kinds[d->kind].at_node ? json_integer((json_int_t)d->nodes[side])
                                            : json_null(),
                     "gain", isnan(d->gains[side]) ? json_null() : json_double(d->gains[side]));
}

static rt_status diff(request *r, const rt_context *context)
{
    (void)context;
    OWNED(rt_difference) d = NULL;
    RT_TRY(rt_compare_model_files(&d, r->operands[0], r->operands[1]));
    r->found_difference = d->kind != RT_SAME;
    if (!r->json) {
        print_text(d, r->operands);
        return RT_OK;
    }
    return print_json(json_pack(
        "{ss so s[oo] so so ss so}", "kind", kinds[d->kind].name, "tree",
        kinds[d->kind].at_node ? json_integer((json_int_t)d->tree) : json_null(), "models",
        side_json(d, 0), side_json(d, 1), "ulps", ulps_json(d->ulps > 0, d->ulps), "gain_ulps",
        ulps_json(both_split(d), d->gain_ulps), "precision", d->in_floats ? "float32" : "float64",
        "same_cuts", d->cuts_known ? json_boolean(!d->cuts_differ) : json_null()));
}

const command diff_command = {
    .name = "diff",
    .operands = "MODEL MODEL",
    .summary = "Find where two models first part",
    .details =
        "Either model may be XGBoost's, saved as JSON. Trees and nodes count from 0. The exit "
        "status is 1 if the models differ.",
    .least_operands = 2,
    .most_operands = 2,
    .takes = TAKES_JSON,
    .run = diff};
