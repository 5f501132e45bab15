/* The operations that give one number. A pass leaves a tally, which becomes the method's own
 * accumulator; choosing grids and rounding results are the host's, as they are for the CPU. */
#include "reprosum/cuda/gpu.cuh"
#include "reprosum/cuda/slicer.cuh"
#include "reprosum/math/environment.h"

namespace rs
{
namespace
{

template <class Element> struct strided {
    const Element *first;
    ptrdiff_t step;
    uint64_t kept_bits; /* all, or all but the sign */

    RS_DEVICE double operator()(size_t index) const
    {
        return rs_from_bits(rs_bits_of(first[(ptrdiff_t)index * step]) & kept_bits);
    }
};

struct terms {
    rs_array x;
    rs_form form;
};

template <class Element> strided<Element> elements_of(terms t)
{
    return {static_cast<const Element *>(t.x.data), t.x.stride / (ptrdiff_t)sizeof(Element),
            t.form == RS_MAGNITUDES ? ~RS_SIGN_BIT : UINT64_MAX};
}

template <class Adder> rs_status pass(tally *result, const rs_cuda *gpu, Adder adder, terms t)
{
    static_assert((int)Adder::TALLIES <= MOST_TALLIES);
    return checked(t.x.type == RS_FLOAT
                       ? run_pass(result, gpu->setting, adder, elements_of<float>(t), t.x.count)
                       : run_pass(result, gpu->setting, adder, elements_of<double>(t), t.x.count));
}

/* ---- Exact ---- */

struct exact_adder {
    enum { TALLIES = 1 };
    expansion sum;
    unsigned kinds = 0;

    RS_DEVICE void add(block_tally *tally, double x)
    {
        kinds |= rs_kinds_of_finite(x);
        sum.add(tally, x);
    }

    RS_DEVICE void end(block_tally *tally)
    {
        sum.end(tally);
        tally->note_kinds(kinds);
    }
};

rs_status add_exactly(rs_exact *sum, const rs_cuda *gpu, terms t)
{
    tally result;
    RS_TRY(pass(&result, gpu, exact_adder{}, t));
    merge_exact(sum, result, t.x.count);
    return RS_OK;
}

/* ---- Binned ---- */

enum { BIN_DIGITS = 3 };
static_assert(BIN_DIGITS * (RS_HIGHEST_BIN + 1) <= TALLY_DIGITS);

/* A thread keeps the bins below its own largest term. Those include all that it can add to the
 * bins below the largest term of all. */
struct binned_adder {
    enum { TALLIES = 1 };
    int folds, top_bin;
    unsigned kinds;
    int64_t totals[RS_MAX_FOLDS];

    RS_DEVICE void raise_to(int bin)
    {
        for (; top_bin < bin; top_bin++) {
#pragma unroll
            for (int fold = RS_MAX_FOLDS - 1; fold > 0; fold--)
                totals[fold] = totals[fold - 1];
            totals[0] = 0;
        }
    }

    RS_DEVICE void add(block_tally * /* unused */, double x)
    {
        if (!(fabs(x) <= DBL_MAX)) {
            kinds |= rs_kinds_of(x);
            return;
        }
        kinds |= rs_kinds_of_finite(x);
        raise_to(bin_of(x));
        slice(x, top_bin, folds, [&](int fold, int64_t steps) { totals[fold] += steps; });
    }

    RS_DEVICE void end(block_tally *tally)
    {
        raise_to(simt::warp_max(top_bin));
#pragma unroll
        for (int fold = 0; fold < RS_MAX_FOLDS; fold++)
            if (fold < folds)
                tally->add_words(BIN_DIGITS * (unsigned)(top_bin - fold), totals[fold]);
        tally->note_largest((simt::word)top_bin);
        tally->note_kinds(kinds);
    }
};

/* The number in three digits that are not carried. */
rs_int128 value_of(const int64_t *digits)
{
    constexpr rs_int128 base = INT64_C(1) << RS_DIGIT_BITS;
    return digits[0] + base * (digits[1] + base * digits[2]);
}

rs_status add_in_bins(rs_binned *sum, const rs_cuda *gpu, terms t)
{
    rs_binned more = rs_binned_empty(sum->folds);
    tally result;
    RS_TRY(pass(&result, gpu, binned_adder{more.folds, more.top_bin, 0, {}}, t));
    more.top_bin = (int32_t)result.largest;
    more.terms = (int64_t)t.x.count;
    more.seen = result.kinds;
    for (int fold = 0; fold < more.folds; fold++)
        rs_add_to_bin(&more, fold, value_of(result.digits + BIN_DIGITS * (more.top_bin - fold)));
    rs_binned_merge_rule(sum, more);
    return RS_OK;
}

/* ---- Grids ---- */

struct largest_adder {
    enum { TALLIES = 1 };
    double largest;

    RS_DEVICE void add(block_tally * /* unused */, double x)
    {
        largest = fabs(x) > largest && fabs(x) <= DBL_MAX ? fabs(x) : largest;
    }

    RS_DEVICE void end(block_tally *tally) const
    {
        tally->note_largest(rs_bits_of(largest));
    }
};

rs_status add_to_bound(rs_bound *bound, const rs_cuda *gpu, terms t)
{
    tally result[bound_adder::TALLIES];
    RS_TRY(pass(result, gpu, bound_adder{}, t));
    bound_adder::merge(bound, result, t.x.count);
    return RS_OK;
}

/* The grid was chosen for these terms, so their steps cannot overflow. */
struct step_adder {
    enum { TALLIES = 1 };
    rs_scale scale;
    bool classic;
    unsigned kinds;
    int64_t steps;

    RS_DEVICE void add(block_tally * /* unused */, double x)
    {
        kinds |= rs_kinds_of(x);
        steps += fabs(x) <= DBL_MAX ? (int64_t)rs_whole_steps(x, scale, classic) : 0;
    }

    RS_DEVICE void end(block_tally *tally) const
    {
        tally->add_words(0, steps);
        tally->note_kinds(kinds);
    }
};

rs_status add_steps(rs_gridded *sum, const rs_cuda *gpu, terms t, bool classic)
{
    tally result;
    RS_TRY(pass(&result, gpu, step_adder{rs_scale_of(sum->grid), classic, 0, 0}, t));
    const auto steps = (int64_t)value_of(result.digits);
    (steps < 0 ? sum->negative : sum->positive) = std::abs(steps);
    sum->terms = (int64_t)t.x.count;
    sum->seen = result.kinds;
    return RS_OK;
}

rs_status reduce(double *result, const rs_cuda *gpu, terms t, rs_finish finish,
                 const rs_options *options)
{
    if (!result)
        return RS_ERROR_ARGUMENT;
    rs_job job;
    RS_TRY(init_job(&job, gpu, t.x, options));
    job.form = t.form;
    job.finish = finish;
    RS_DEFAULT_ENVIRONMENT();
    RS_TRY(prepare_job(&job, gpu));

    rs_state state;
    job.summer->begin(&state, &job);
    const rs_method method = job.options.method;
    RS_TRY(method == RS_EXACT    ? add_exactly(&state.exact, gpu, t)
           : method == RS_BINNED ? add_in_bins(&state.binned, gpu, t)
                                 : add_steps(&state.gridded, gpu, t, method == RS_GRID_CLASSIC));
    *result = job.summer->result(&state, &job);
    return RS_OK;
}

} // namespace

cudaError_t add_doubles(rs_exact *sum, const pass_setting &on, const double *x, size_t count)
{
    tally result;
    const cudaError_t error =
        run_pass(&result, on, exact_adder{}, strided<double>{x, 1, UINT64_MAX}, count);
    if (error == cudaSuccess)
        merge_exact(sum, result, count);
    return error;
}

rs_status prepare_job(rs_job *job, const rs_cuda *gpu)
{
    if (job->summer != &rs_gridded_summer)
        return RS_OK;
    RS_TRY(rs_check_grid_bits(job));
    const terms t = {job->x, job->form};
    rs_bound bound = {};
    tally found = {};
    RS_TRY(job->options.bound == RS_BOUND_LARGEST ? pass(&found, gpu, largest_adder{}, t)
                                                  : add_to_bound(&bound, gpu, t));
    job->grid = rs_grid_after_pass(job, bound, rs_from_bits(found.largest));
    return RS_OK;
}

} // namespace rs

rs_status rs_cuda_sum(double *result, rs_cuda *gpu, rs_array x, const rs_options *options)
{
    return rs::reduce(result, gpu, {x, RS_VALUES}, RS_TOTAL, options);
}

rs_status rs_cuda_abs_sum(double *result, rs_cuda *gpu, rs_array x, const rs_options *options)
{
    return rs::reduce(result, gpu, {x, RS_MAGNITUDES}, RS_TOTAL, options);
}

rs_status rs_cuda_mean(double *result, rs_cuda *gpu, rs_array x, const rs_options *options)
{
    return rs::reduce(result, gpu, {x, RS_VALUES}, RS_AVERAGE, options);
}

rs_status rs_cuda_exact_add(rs_exact *sum, rs_cuda *gpu, rs_array x)
{
    RS_TRY(rs::check_terms(gpu, x));
    return rs::add_exactly(sum, gpu, {x, RS_VALUES});
}

rs_status rs_cuda_binned_add(rs_binned *sum, rs_cuda *gpu, rs_array x)
{
    RS_TRY(rs::check_terms(gpu, x));
    return rs_has_folds(sum->folds) ? rs::add_in_bins(sum, gpu, {x, RS_VALUES}) : RS_ERROR_ARGUMENT;
}

rs_status rs_cuda_bound_add(rs_bound *bound, rs_cuda *gpu, rs_array x)
{
    RS_TRY(rs::check_terms(gpu, x));
    return rs::add_to_bound(bound, gpu, {x, RS_VALUES});
}
