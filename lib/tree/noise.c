#include "tree/noise.h"

#include "hist/pair_rule.h"
#include "runtime/collective.h"
#include "runtime/sums.h"
#include "tree/dataset.h"

#define USUAL_SHRINKAGE 10.0

/* No split gains more than the noise of all rows. So that a tiny table is still learned, the doubt
 * is at most that of this share of them. */
#define MOST_DOUBTED_SHARE 0.125

rt_status rt_count_copies(rt_copies *copies, rt_arena *arena, const rt_context *context,
                          const rt_settings *settings, const rt_table *table)
{
    const double positive = settings->callback_gradients ? 1 : settings->scale_pos_weight;
    size_t rows = table->rows;
    RT_TRY(rt_all_reduce_size(context, &rows, RT_SUM_INT64));
    *copies = (rt_copies){(double)rows, NULL};
    if (!rt_table_weight(table) && positive == 1)
        return RT_OK;

    double *each = copies->shares = RT_NEW(arena, double, table->rows);
    RT_TRY(rt_arena_status(arena));
    rt_read_weights(each, table, 0, table->rows);
    for (size_t row = 0; row < table->rows; row++) {
        double label;
        rt_column_read(&label, &table->label, row, 1);
        each[row] = fmax(each[row] * (label == 1 ? positive : 1), 1);
    }
    rs_exact sum = {0};
    rt_exact_add(&sum, context, each, table->rows);
    RT_TRY(rt_all_add(context, &sum, sizeof sum));
    copies->count = rs_exact_value(&sum, RS_DOUBLE, RS_NEAREST);
    for (size_t row = 0; row < table->rows; row++)
        each[row] = 1 / each[row];
    return rt_move_to_device(&copies->shares, arena, context, table->rows * sizeof *each);
}

static double shrinkage_of(const rt_settings *s)
{
    return !isnan(s->split_shrinkage) ? s->split_shrinkage
           : s->reg_lambda > 0        ? USUAL_SHRINKAGE
                                      : 0;
}

/* Gradients hold what is yet to be learned as well as noise. Where earlier rounds have removed most
 * of them, the rest is likely to go too, so it counts for less. */
rt_noise rt_measure_noise(rt_model *model, size_t output, const rt_gradients *gradients,
                          double copies)
{
    const rt_gradient_summary *summary = &gradients->summary;
    const int exponent = summary->gradient_grid.exponent;
    const double drawn = copies * model->settings.subsample, squares = gradients->squares_of_copies;
    const double mean = rt_sum_value(summary->sums, summary->total.gradient) / drawn;
    const double hessian = rt_sum_value(summary->sums, summary->total.hessian);
    double *first = &model->gradient_scales[output];
    if (!model->rounds)
        *first = fmin(ldexp(sqrt(fmax(squares / drawn - mean * mean, 0)), exponent), DBL_MAX);
    const double scale = ldexp(sqrt(squares / drawn), exponent);
    const double left = scale < *first ? scale / *first : 1;

    const double factor = fmin(shrinkage_of(&model->settings), MOST_DOUBTED_SHARE * drawn);
    return (rt_noise){summary->noise * left,
                      factor > 0 && hessian > 0 ? factor * (squares / hessian) * left * left : 0};
}
