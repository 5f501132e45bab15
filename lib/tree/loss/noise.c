#include "tree/loss/noise.h"

#include "hist/gradients/pair_rule.h"
#include "reprosum/math/elementary_rule.h"
#include "runtime/collective/collective.h"
#include "runtime/sums.h"
#include "tree/data/dataset.h"

#define USUAL_SHRINKAGE 10.0

/* No split gains more than the noise of all rows. So that a tiny table is still learned, the doubt
 * is at most that of this share of them. */
#define MOST_DOUBTED_SHARE 0.125

/* The rows that a whole split can fit by chance. */
#define ROWS_PER_SPLIT 10.0

static rt_status count_copies(rt_noise_meter *meter, rt_arena *arena, const rt_context *context,
                              const rt_settings *settings, const rt_table *table)
{
    const double positive = settings->callback_gradients ? 1 : settings->scale_pos_weight;
    size_t rows = table->rows;
    RT_TRY(rt_all_reduce_size(context, &rows, RT_SUM_INT64));
    meter->copies = (double)rows;
    if (!rt_table_weight(table) && positive == 1)
        return RT_OK;

    double *each = meter->shares = RT_NEW(arena, double, table->rows);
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
    meter->copies = rs_exact_value(&sum, RS_DOUBLE, RS_NEAREST);
    for (size_t row = 0; row < table->rows; row++)
        each[row] = 1 / each[row];
    return rt_move_to_device(&meter->shares, arena, context, table->rows * sizeof *each);
}

rt_status rt_noise_meter_init(rt_noise_meter *meter, rt_arena *arena, const rt_context *context,
                              const rt_model *model, const rt_table *table)
{
    *meter = (rt_noise_meter){.splits = RT_NEW(arena, size_t, model->outputs)};
    RT_TRY(rt_arena_status(arena));
    return count_copies(meter, arena, context, &model->settings, table);
}

static double shrinkage_of(const rt_settings *s)
{
    return !isnan(s->split_shrinkage) ? s->split_shrinkage
           : s->reg_lambda > 0        ? USUAL_SHRINKAGE
                                      : 0;
}

/* A classifier's gradients vanish as it learns its rows by heart, which is no sign that there was
 * more to learn. So do those of labels that are 0. This undoes that, by the splits so far for each
 * row. */
static double optimism_of(rt_noise_meter *meter, const rt_model *model, size_t output, double rows)
{
    if (!rt_has_classes(rt_objective_of(model)) && !rt_takes_counts(rt_objective_of(model)))
        return 1;
    for (; meter->trees < model->rounds * model->outputs; meter->trees++)
        meter->splits[meter->trees % model->outputs] += model->trees[meter->trees].count / 2;
    const double splits = (double)meter->splits[output];
    return rs_exp_rule(ROWS_PER_SPLIT * model->settings.learning_rate * splits / rows);
}

/* Gradients hold what is yet to be learned as well as noise. Where earlier rounds have removed most
 * of them, the rest is likely to go too, so it counts for less. */
rt_noise rt_measure_noise(rt_noise_meter *meter, rt_model *model, size_t output,
                          const rt_gradients *gradients)
{
    const rt_gradient_summary *summary = &gradients->summary;
    const int exponent = summary->gradient_grid.exponent;
    const double drawn = meter->copies * rt_row_share(&model->settings),
                 squares = gradients->squares_of_copies;
    const double mean = rt_sum_value(summary->sums, summary->total.gradient) / drawn;
    const double hessian = rt_sum_value(summary->sums, summary->total.hessian);
    double *first = &model->gradient_scales[output];
    if (!model->rounds)
        *first = fmin(ldexp(sqrt(fmax(squares / drawn - mean * mean, 0)), exponent), DBL_MAX);
    const double scale =
        ldexp(sqrt(squares / drawn), exponent) * optimism_of(meter, model, output, drawn);
    const double left = scale < *first ? scale / *first : 1;

    const double factor = fmin(shrinkage_of(&model->settings), MOST_DOUBTED_SHARE * drawn);
    const double dispersion = hessian > 0 ? squares / hessian : 0;
    return (rt_noise){.unit = (meter->counted ? dispersion : summary->noise) * left,
                      .doubt = factor > 0 ? factor * dispersion * left * left : 0,
                      .dispersion = dispersion};
}
