/* The bounds behind a round's grids, and rounding to them. */
#include "hist/gradients/cuda/cuda.cuh"
#include "reprosum/cuda/tally.cuh"

namespace rt
{
namespace
{

struct unrounded_pairs {
    const rt_pair *pairs;

    RS_DEVICE rt_pair operator()(size_t row) const
    {
        return pairs[row];
    }
};

struct bounds_adder {
    enum { EACH = rs::bound_adder::TALLIES, TALLIES = 2 * EACH };
    rs::bound_adder gradients, hessians;

    RS_DEVICE void add(rs::block_tally *tallies, rt_pair pair)
    {
        gradients.add(tallies, rt_sum_value(RT_SUMS_FLOAT64, pair.gradient));
        hessians.add(tallies + EACH, rt_sum_value(RT_SUMS_FLOAT64, pair.hessian));
    }

    RS_DEVICE void end(rs::block_tally *tallies)
    {
        gradients.end(tallies);
        hessians.end(tallies + EACH);
    }
};

struct magnitudes_adder {
    enum { TALLIES = 2 };
    rt_pair largest;

    RS_DEVICE void add(rs::block_tally * /* unused */, rt_pair pair)
    {
        largest = {rt_larger_magnitude(largest.gradient, pair.gradient),
                   rt_larger_magnitude(largest.hessian, pair.hessian)};
    }

    RS_DEVICE void end(rs::block_tally *tallies) const
    {
        tallies[0].note_largest((simt::word)largest.gradient);
        tallies[1].note_largest((simt::word)largest.hessian);
    }
};

struct results {
    rs::tally tallies[bounds_adder::TALLIES];
    rt_rounded rounded;
};

results *results_of(const rt_gradients *gradients)
{
    return static_cast<results *>(gradients->work);
}

template <class Adder> rt_status pass(rs::tally *found, const rt_gradients *gradients)
{
    const rt_context *context = gradients->context;
    const rs::pass_setting on = {nullptr, block_threads(context), 0, context->gpu.processors,
                                 results_of(gradients)->tallies};
    return checked(rs::run_pass(found, on, Adder{}, unrounded_pairs{gradients->pairs.device},
                                gradients->rows));
}

template <rt_sum_type type>
RS_KERNEL round_rows(rt_rounded *result, rt_pair *pairs, const double *shares,
                     const uint8_t *dropped, size_t rows, rt_pair_grids grids)
{
    const rt_sum_type of_squares = rt_type_of_squares(type, grids);
    rt_rounded own = {};
    for (size_t row = simt::grid_thread(); row < rows; row += simt::grid_threads()) {
        const rt_pair unrounded = pairs[row];
        const rt_pair rounded = rt_rounded_pair(type, &own.faint, unrounded, grids);
        pairs[row] = rounded;
        if (dropped && dropped[row] != 0)
            continue;
        const rt_pair squares = {
            rt_square_term(of_squares, unrounded.gradient, 1, grids),
            shares ? rt_square_term(of_squares, unrounded.gradient, shares[row], grids) : 0};
        own.total = rt_pair_add(type, own.total, rounded);
        own.squares = rt_pair_add(of_squares, own.squares, squares);
    }
    const rt_rounded all = simt::block_reduce(
        simt::shared<simt::per_warp<rt_rounded>>(), own,
        [grids](rt_rounded a, rt_rounded b) { return rt_rounded_sum(type, grids, a, b); });
    if (threadIdx.x != 0)
        return;
    add_atomically<type>(&result->total, all.total);
    add_atomically<RT_SUMS_EXACT>(&result->faint, all.faint);
    if (of_squares == RT_SUMS_EXACT)
        add_atomically<RT_SUMS_EXACT>(&result->squares, all.squares);
    else
        add_atomically<RT_SUMS_FLOAT64>(&result->squares, all.squares);
}

} // namespace

rt_status prepare_rounding(rt_gradients *gradients)
{
    return rt_device_array(&gradients->work, &gradients->arena, gradients->context, 1,
                           sizeof(results));
}

rt_status find_bounds(rs_bound bounds[2], const rt_gradients *gradients)
{
    rs::tally found[bounds_adder::TALLIES];
    RT_TRY(pass<bounds_adder>(found, gradients));
    for (size_t k = 0; k < 2; k++)
        rs::bound_adder::merge(&bounds[k], found + k * bounds_adder::EACH, gradients->rows);
    return RT_OK;
}

rt_status find_largest(int64_t largest[2], const rt_gradients *gradients)
{
    rs::tally found[magnitudes_adder::TALLIES];
    RT_TRY(pass<magnitudes_adder>(found, gradients));
    for (size_t k = 0; k < 2; k++)
        largest[k] = (int64_t)found[k].largest;
    return RT_OK;
}

rt_status round_pairs(rt_rounded *result, rt_gradients *gradients, const uint8_t *dropped)
{
    const rt_context *context = gradients->context;
    rt_rounded *total = &results_of(gradients)->rounded;
    const size_t count = rt_min(device_blocks(context), threads(context, gradients->rows).blocks);
    RT_TRY(checked(cudaMemsetAsync(total, 0, sizeof *total, nullptr)));
    RT_TRY(launch(RT_KERNEL_FOR(gradients->summary.sums, round_rows),
                  blocks(context, count, sizeof(simt::per_warp<rt_rounded>)), total,
                  gradients->pairs.device, gradients->shares, dropped, gradients->rows,
                  rt_grids_of(&gradients->summary, gradients->on_grid)));
    return rt_fetch(result, context, total, sizeof *result);
}

} // namespace rt

void rt_rounding_use_cuda(rt_rounding_kernels *kernels)
{
    kernels->prepare_rounding = rt::prepare_rounding;
    kernels->bound = rt::find_bounds;
    kernels->largest = rt::find_largest;
    kernels->round = rt::round_pairs;
}
