/* TreeSHAP by quadrature ("Contributions" in docs/examining.md).
 *
 * On the path to a node, let feature j's splits keep the share z of the cover, and let o be 1 if
 * the row obeys them all, else 0. Its factor is f(t) = z (1 - t) + o t. A leaf of value v gives j
 * the integral over [0, 1] of v (o - z) / f(t) times the product of all features' factors. That is
 * a polynomial of degree below the depth, so a few points integrate it exactly; and every factor is
 * positive, so deep trees lose no accuracy.
 *
 * Each edge credits its feature, for all the leaves below it at once, with the change that it makes
 * to the rate (o - z) / f. A row thus costs nodes x points. */
#include "tree/predict/cpu/cpu.h"
#include "tree/predict/cpu/tile.h"
#include "tree/predict/quadrature.h"

/* A feature, on the path so far. */
typedef struct factor {
    double share;
    bool obeyed;
    double inverse[RT_MAX_POINTS], rate[RT_MAX_POINTS];
} factor;

/* What one depth of the walk holds. It is not on the stack, which may be small in a thread. */
typedef struct frame {
    factor factor;
    double product[RT_MAX_POINTS], sums[RT_MAX_POINTS];
} frame;

typedef struct shapley_job {
    double *contributions;
    const rt_context *context;
    const rt_model *model;
    rt_quadrature rule;
    factor unused; /* of a feature that the path has not split */
    size_t frame_count;
    frame *frames;          /* for each thread */
    const factor **factors; /* for each thread and feature; NULL for the unused */
} shapley_job;

typedef struct walk {
    const shapley_job *job;
    const rt_node *nodes;
    const rt_tile *tile;
    size_t row;
    const factor **factors;
    double *credits; /* for each feature */
} walk;

static void visit(const walk *w, size_t n, frame *here);

/* Visits `child` from its parent's frame, and leaves its sums in the next frame. */
static void follow_edge(const walk *w, const rt_node *parent, size_t child, bool taken, frame *here)
{
    const rt_quadrature *rule = &w->job->rule;
    const double kept = rt_share_of_cover(w->nodes, parent, child);
    const factor *earlier = w->factors[parent->feature];
    const factor *before = earlier ? earlier : &w->job->unused;
    frame *below = here + 1;
    if (!before->obeyed) { /* f only scales, and the rate stays -1 / (1 - t) */
        for (size_t q = 0; q < rule->count; q++)
            below->product[q] = here->product[q] * kept;
        visit(w, child, below);
        return;
    }

    factor *after = &below->factor;
    after->share = before->share * kept;
    after->obeyed = taken;
    for (size_t q = 0; q < rule->count; q++) {
        const double t = rule->points[q], f = after->share * (1 - t) + (taken ? t : 0);
        after->inverse[q] = 1 / f;
        after->rate[q] = ((taken ? 1 : 0) - after->share) * after->inverse[q];
        below->product[q] = here->product[q] * before->inverse[q] * f;
    }
    w->factors[parent->feature] = after;
    visit(w, child, below);
    w->factors[parent->feature] = earlier;

    double credit = 0;
    for (size_t q = 0; q < rule->count; q++)
        credit += below->sums[q] * (after->rate[q] - before->rate[q]);
    w->credits[parent->feature] += credit;
}

/* Sets the frame's sums: over the leaves below, of value x product. */
static void visit(const walk *w, size_t n, frame *here)
{
    const rt_node *node = &w->nodes[n];
    const size_t points = w->job->rule.count;
    if (rt_is_leaf(w->nodes, n)) {
        for (size_t q = 0; q < points; q++)
            here->sums[q] = node->leaf * here->product[q];
        return;
    }
    const bool right = rt_tile_goes_right(w->tile, w->row, node);
    follow_edge(w, node, node->left, !right, here);
    memcpy(here->sums, here[1].sums, points * sizeof(double));
    follow_edge(w, node, node->left + 1, right, here);
    for (size_t q = 0; q < points; q++)
        here->sums[q] += here[1].sums[q];
}

static void explain_tile(void *tile_, size_t item, size_t thread)
{
    (void)item;
    const rt_tile tile = *(const rt_tile *)tile_;
    const shapley_job *job = tile.job;
    const rt_model *model = job->model;
    const size_t features = model->schema.feature_count;
    frame *root = job->frames + thread * job->frame_count;
    memcpy(root->product, job->rule.weights, sizeof root->product);
    walk w = {.job = job, .tile = &tile, .factors = job->factors + thread * features};
    for (size_t t = 0; t < rt_model_trees(model); t++) {
        w.nodes = model->trees[t].nodes;
        for (w.row = 0; w.row < tile.rows.count && !rt_is_cancelled(job->context); w.row++) {
            const size_t margin = (tile.rows.first + w.row) * model->outputs + t % model->outputs;
            w.credits = job->contributions + margin * (features + 1);
            visit(&w, 0, root);
        }
    }
}

rt_status rt_cpu_add_contributions(double *contributions, const rt_context *context,
                                   const rt_model *model, const rt_table *table)
{
    const size_t features = model->schema.feature_count, depth = rt_model_depth(model);
    RT_SCOPED rt_arena scratch = {0};
    shapley_job job = {.contributions = contributions,
                       .context = context,
                       .model = model,
                       .rule = rt_gauss_legendre(rt_ceil_div(rt_min(depth, features), 2)),
                       .unused = {.share = 1, .obeyed = true},
                       .frame_count = depth + 1,
                       .frames = RT_NEW(&scratch, frame, rt_threads(context) * (depth + 1)),
                       .factors = RT_NEW(&scratch, const factor *, rt_threads(context) * features)};
    RT_TRY(rt_arena_status(&scratch));
    for (size_t q = 0; q < RT_MAX_POINTS; q++)
        job.unused.inverse[q] = 1;
    return rt_for_each_tile(context, table, model->trees, rt_model_trees(model), RT_READ_OFTEN,
                            explain_tile, &job);
}
