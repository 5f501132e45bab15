#include "hist/gradients/kernels.h"
#include "hist/gradients/pair_rule.h"
#include "runtime/collective/collective.h"
#include "runtime/host_state.h"
#include "runtime/sums.h"

#include <math.h>

static rt_status settle_rounding(rt_rounding *r, const rt_rounding *given)
{
    RT_TRY(rt_copy_sized(r, sizeof *r, given, "rt_rounding"));
    const bool float_grid = r->prerounded && r->sums != RT_SUMS_EXACT;
    const int significand = r->sums == RT_SUMS_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    if (!r->grid_bits)
        r->grid_bits = float_grid ? significand : RS_MAX_GRID_BITS;
    if ((unsigned)r->sums > RT_SUMS_FLOAT32 || (unsigned)r->bound > RT_GRID_BOUND_LARGEST ||
        r->grid_bits < RS_MIN_GRID_BITS || r->grid_bits > RS_MAX_GRID_BITS)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "rounding needs a known sum type and bound, and %d to %d grid bits",
                       RS_MIN_GRID_BITS, RS_MAX_GRID_BITS);
    if (float_grid && r->grid_bits > significand)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s sums cannot be exact on a grid of %d bits; set grid-bits to at most %d",
                       r->sums == RT_SUMS_FLOAT32 ? "float" : "double", r->grid_bits, significand);
    return RT_OK;
}

static rt_status prepare(rt_gradients *gradients)
{
    RT_TRY(RT_NEW_MIRROR(gradients->pairs, &gradients->arena, gradients->context, gradients->rows));
    return rt_rounding_kernels_for(gradients->context).prepare_rounding(gradients);
}

rt_status rt_gradients_create(rt_gradients **gradients, const rt_context *context, size_t rows,
                              const rt_rounding *rounding)
{
    rt_rounding r;
    RT_TRY(settle_rounding(&r, rounding));
    rt_arena arena = {0};
    rt_gradients *made = RT_NEW(&arena, rt_gradients, 1);
    RT_TRY(rt_arena_status(&arena));
    *made = (rt_gradients){.arena = arena,
                           .context = context,
                           .rows = rows,
                           .on_grid = r.sums == RT_SUMS_EXACT || r.prerounded,
                           .grid_bits = r.grid_bits,
                           .bound = r.bound,
                           .summary = {.size = sizeof made->summary, .sums = r.sums}};
    const rt_status status = prepare(made);
    if (status == RT_OK)
        *gradients = made;
    else
        rt_gradients_free(made);
    return status;
}

void rt_gradients_free(rt_gradients *gradients)
{
    if (gradients)
        rt_arena_release(&gradients->arena);
}

const rt_gradient_summary *rt_gradients_summary(const rt_gradients *gradients)
{
    return &gradients->summary;
}

static rt_status not_finite(void)
{
    return RT_FAIL(RT_ERROR_DATA, "a gradient or hessian is not finite; scale down the labels, "
                                  "the weights or the learning rate");
}

/* Replaces each bound with that of as many terms, all of the greatest magnitude. */
static rt_status bound_by_largest(rs_bound bounds[2], const rt_gradients *gradients)
{
    const rt_context *context = gradients->context;
    int64_t largest[2];
    RT_TRY(rt_rounding_kernels_for(context).largest(largest, gradients));
    RT_TRY(rt_all_reduce(context, largest, 2, RT_MAX_INT64));
    const double rows = (double)gradients->summary.rows;
    for (size_t k = 0; k < 2; k++) {
        const double term = rs_from_bits((uint64_t)largest[k]);
        bounds[k] = (rs_bound){0};
        const rs_status status = rs_exact_add_products(&bounds[k].positive, rs_doubles(&term, 1),
                                                       rs_doubles(&rows, 1), RT_TASK_SUMS(context));
        assert(status == RS_OK);
        (void)status;
        bounds[k].positive.terms = (int64_t)gradients->summary.rows;
    }
    return RT_OK;
}

static rt_status choose_grids(rt_gradients *gradients)
{
    const rt_context *context = gradients->context;
    rs_bound bounds[2] = {0};
    RT_TRY(rt_rounding_kernels_for(context).bound(bounds, gradients));
    RT_TRY(rt_all_add(context, bounds, sizeof bounds));

    rt_gradient_summary *summary = &gradients->summary;
    summary->rows = (size_t)(bounds[0].positive.terms + bounds[0].negative.terms);
    const bool negative_hessian = bounds[1].negative.terms;
    if (gradients->bound == RT_GRID_BOUND_LARGEST)
        RT_TRY(bound_by_largest(bounds, gradients));
    rs_status status = rs_grid_choose(&summary->gradient_grid, &bounds[0], gradients->grid_bits);
    if (status == RS_OK)
        status = rs_grid_choose(&summary->hessian_grid, &bounds[1], gradients->grid_bits);
    if (status == RS_ERROR_BITS)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "a grid of %d bits is too small for %zu rows; set grid-bits to at least %d",
                       gradients->grid_bits, summary->rows,
                       65 - __builtin_clzll(summary->rows - 1));
    if (status != RS_OK)
        return not_finite();
    if (negative_hessian)
        return RT_FAIL(RT_ERROR_DATA, "a hessian is negative");
    return RT_OK;
}

/* In square steps. */
static double sum_of_squares(const rt_gradients *gradients, int64_t squares)
{
    const rt_pair_grids grids = rt_grids_of(&gradients->summary, gradients->on_grid);
    return rt_sum_value(rt_type_of_squares(gradients->summary.sums, grids), squares) /
           grids.per_square;
}

static rt_status add_ranks(rt_rounded *rounded, const rt_gradients *gradients)
{
    const rt_context *context = gradients->context;
    const rt_sum_type type = gradients->summary.sums;
    if (type == RT_SUMS_EXACT)
        return rt_all_add(context, rounded, sizeof *rounded);
    RT_TRY(
        rt_all_reduce(context, &rounded->total, rt_values_per_pair(type), rt_reduction_of(type)));
    if (!gradients->on_grid)
        return rt_all_reduce(context, &rounded->squares, 2, RT_SUM_FLOAT64);
    RT_TRY(rt_all_add(context, &rounded->faint, sizeof rounded->faint));
    return rt_all_add(context, &rounded->squares, sizeof rounded->squares);
}

rt_status rt_gradients_round(rt_gradients *gradients, const uint8_t *dropped)
{
    const rt_context *context = gradients->context;
    rt_gradient_summary *summary = &gradients->summary;
    const rt_sum_type type = summary->sums;
    if (gradients->on_grid)
        RT_TRY(choose_grids(gradients));

    rt_rounded rounded;
    RT_TRY(rt_rounding_kernels_for(context).round(&rounded, gradients, dropped));
    RT_TRY(add_ranks(&rounded, gradients));

    summary->total = rounded.total;
    const double squares = sum_of_squares(gradients, rounded.squares.gradient);
    const double hessian = rt_sum_value(type, rounded.total.hessian);
    summary->noise = hessian > 0 ? squares / hessian : 0;
    gradients->squares_of_copies =
        gradients->shares ? sum_of_squares(gradients, rounded.squares.hessian) : squares;
    summary->faint_gradients = (size_t)rounded.faint.gradient;
    summary->faint_hessians = (size_t)rounded.faint.hessian;
    if (!isfinite(rt_sum_value(type, rounded.total.gradient)) ||
        !isfinite(rt_sum_value(type, rounded.total.hessian)))
        return not_finite();
    return RT_OK;
}

rt_status rt_gradients_set(rt_gradients *gradients, const double *gradient, const double *hessian)
{
    RT_STANDARD_STATE();
    const rt_context *context = gradients->context;
    for (size_t row = 0; row < gradients->rows; row++)
        gradients->pairs.host[row] = rt_unrounded_pair(gradient[row], hessian[row]);
    RT_TRY(rt_abort_on_failure(context, RT_SEND(context, gradients->pairs)));
    return rt_abort_on_failure(context, rt_gradients_round(gradients, NULL));
}

rt_status rt_greatest_hessian(double *steps, const rt_gradients *gradients)
{
    int64_t largest[2]; /* hessians are not negative, so in any type they order as their bits do */
    RT_TRY(rt_rounding_kernels_for(gradients->context).largest(largest, gradients));
    *steps = rt_sum_value(gradients->summary.sums, largest[1]);
    return RT_OK;
}
