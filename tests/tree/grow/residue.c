/* Float learners find rows where there are none: in the residue of a subtraction. */
#include "training.h"
#include "tree/model/model.h"

#include <string.h>

enum { ROWS = 1000, DEPTH = 8, MOST_CELLS = 257 };
enum { PARENT, LEFT, RIGHT, SLOTS };

typedef struct walk {
    const rt_tree *tree;
    const rt_cuts *cuts;
    rt_histograms *histograms;
    const rt_gradients *gradients;
    size_t leaves;
} walk;

/* The feature of row i is i, so a node's rows are a stretch. */
static void check_node(walk *w, size_t index, size_t first, size_t end)
{
    cr_assert_lt(first, end, "node %zu has no row", index);
    if (rt_is_leaf(w->tree->nodes, index)) {
        w->leaves++;
        return;
    }
    const rt_node *node = &w->tree->nodes[index];
    const size_t middle = (size_t)node->threshold + 1, cells = rt_cuts_cells(w->cuts);
    const rt_histogram_task tasks[SLOTS] = {
        {PARENT, first, end - first}, {LEFT, first, middle - first}, {RIGHT, middle, end - middle}};
    assert_ok(rt_histograms_build(w->histograms, w->gradients, NULL, NULL, tasks, SLOTS));
    assert_ok(rt_histograms_subtract(w->histograms, &(rt_subtraction){PARENT, LEFT}, 1));

    rt_pair subtracted[MOST_CELLS], built[MOST_CELLS];
    assert_ok(rt_histograms_read(subtracted, w->histograms, PARENT));
    assert_ok(rt_histograms_read(built, w->histograms, RIGHT));
    cr_assert_arr_eq(subtracted, built, cells * sizeof *built);
    cr_assert(subtracted[cells - 1].gradient == 0 && subtracted[cells - 1].hessian == 0);
    check_node(w, node->left, first, middle);
    check_node(w, node->left + 1, middle, end);
}

Test(residue, is_zero_throughout_a_deep_weighted_tree)
{
    double x[ROWS], y[ROWS], weights[ROWS], gradient[ROWS];
    for (int i = 0; i < ROWS; i++) {
        x[i] = i;
        y[i] = 0.1 * i;
        weights[i] = 1.0 / (i + 1);
        gradient[i] = -y[i] * weights[i];
    }
    const rt_context *context = random_context();
    const rt_table *table = table_of(ROWS, 1, x, y, weights);
    const rt_model *model = trained(context, table, settings_of(STUMP "max-depth=%d", DEPTH));

    rt_cuts *cuts = NULL;
    rt_matrix *matrix = NULL;
    rt_gradients *gradients = NULL;
    rt_histograms *histograms = NULL;
    assert_ok(rt_cuts_compute(&cuts, context, table, NULL));
    assert_ok(rt_matrix_create(&matrix, context, table, cuts));
    assert_ok(rt_gradients_create(&gradients, context, ROWS, NULL));
    assert_ok(rt_gradients_set(gradients, gradient, weights));
    assert_ok(rt_histograms_create(&histograms, context, matrix, SLOTS));

    walk w = {&model->trees[0], cuts, histograms, gradients, 0};
    check_node(&w, 0, 0, ROWS);
    cr_assert_gt(w.leaves, 100);
    rt_histograms_free(histograms);
    rt_gradients_free(gradients);
    rt_matrix_free(matrix);
    rt_cuts_free(cuts);
}
