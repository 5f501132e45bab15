/* Scans and segments. Every result is rounded from its own exact total, as on the CPU. Where
 * running sums (running.cu) cannot prove them all, what is scanned are whole accumulators. Each
 * thread takes one piece of the terms. It reduces, then scans:
 *
 *  1. Each piece adds the terms of the segment that it leaves open.
 *  2. A segmented scan over those accumulators, up and down a tree, gives each piece its carry.
 *  3. Each piece goes through its terms from its carry, by the CPU's rules.
 *
 * An rs_exact is never on a stack: the driver would set that much aside for every thread that the
 * device can hold. It is worked on where it lies in the scratch memory. */
#include "reprosum/cuda/scans.cuh"
#include "reprosum/cuda/slicer.cuh"
#include "reprosum/math/environment.h"

namespace rs
{
namespace
{

constexpr size_t least_piece = 16, pieces_per_processor = 256, fan_in = 16;
constexpr rs_intake unrounded = {0, 0, INFINITY};

/* ---- Accumulators that take one term at a time ---- */

struct exact_method {
    using state = rs_exact;

    RS_DEVICE static void begin(state *sum)
    {
        memset(sum, 0, sizeof *sum);
    }

    RS_DEVICE static void add(state *sum, double x)
    {
        if (fabs(x) <= DBL_MAX)
            rs_deposit_double(sum, x);
        rs_exact_note(sum, 1, rs_kinds_of(x));
    }

    RS_DEVICE static void merge(state *sum, const state *other)
    {
        rs_exact_merge_rule(sum, other);
    }

    RS_DEVICE static void total(rs_exact *copy, const state *sum)
    {
        *copy = *sum;
    }

    RS_DEVICE static rs_intake intake(const state * /* unused */)
    {
        return unrounded;
    }
};

struct binned_method {
    using state = rs_binned;
    int folds;

    RS_DEVICE void begin(state *sum) const
    {
        *sum = rs_binned_empty(folds);
    }

    RS_DEVICE void add(state *sum, double x) const
    {
        sum->terms++;
        sum->seen |= rs_kinds_of(x);
        if (fabs(x) <= DBL_MAX) {
            rs_binned_raise(sum, bin_of(x));
            slice(x, sum->top_bin, folds,
                  [=](int fold, int64_t steps) { rs_add_to_bin(sum, fold, steps); });
        }
    }

    RS_DEVICE static void merge(state *sum, const state *other)
    {
        rs_binned_merge_rule(sum, *other);
    }

    RS_DEVICE static void total(rs_exact *copy, const state *sum)
    {
        rs_binned_total(copy, sum);
    }

    RS_DEVICE static rs_intake intake(const state *sum)
    {
        return rs_binned_intake(sum);
    }
};

struct grid_method {
    using state = rs_gridded;
    rs_grid grid;
    bool classic;

    RS_DEVICE void begin(state *sum) const
    {
        *sum = {grid, 0, 0, 0, 0};
    }

    RS_DEVICE void add(state *sum, double x) const
    {
        sum->terms++;
        sum->seen |= rs_kinds_of(x);
        if (fabs(x) <= DBL_MAX) {
            const auto steps = (int64_t)fabs(rs_whole_steps(x, rs_scale_of(grid), classic));
            (x < 0 ? sum->negative : sum->positive) += steps;
        }
    }

    RS_DEVICE static void merge(state *sum, const state *other)
    {
        sum->terms += other->terms;
        sum->seen |= other->seen;
        sum->positive += other->positive;
        sum->negative += other->negative;
    }

    RS_DEVICE static void total(rs_exact *copy, const state *sum)
    {
        rs_gridded_total(copy, sum);
    }

    RS_DEVICE rs_intake intake(const state * /* unused */) const
    {
        return rs_gridded_intake(grid, classic);
    }
};

/* ---- Kernels ---- */

template <class Method> using summary = simt::open_segment<typename Method::state>;

/* The accumulator itself if it is long, and otherwise a copy. */
template <class State>
using at_hand = std::conditional_t<sizeof(State) < sizeof(rs_exact), State, State &>;

template <class Method>
RS_DEVICE void add_span(typename Method::state *sum, Method method, rs_array x, rs_span span)
{
    for (size_t i = span.first; i < span.first + span.count; i++)
        method.add(sum, rs_element(&x, i));
}

template <class Method> RS_NARROW_KERNEL sum_pieces(summary<Method> *open, Method method, problem p)
{
    const size_t piece = simt::grid_thread();
    if (piece >= p.pieces)
        return;
    const size_t first = piece * p.piece_terms, end = p.end_of_piece(piece);
    const size_t head = p.start_of(p.segment_of(end - 1)), from = head > first ? head : first;
    at_hand<typename Method::state> sum = open[piece].value;
    method.begin(&sum);
    add_span(&sum, method, p.x, {from, end - from});
    open[piece].value = sum;
    open[piece].has_head = head >= first;
}

template <class Method>
RS_DEVICE void take_in(summary<Method> *later, const summary<Method> *earlier)
{
    if (later->has_head)
        return;
    Method::merge(&later->value, &earlier->value);
    later->has_head = earlier->has_head;
}

/* Each thread scans `fan_in` children in place, and gives their parent the last. */
template <class Method>
RS_KERNEL sweep_up(summary<Method> *parents, summary<Method> *children, size_t count)
{
    const size_t parent = simt::grid_thread(), first = parent * fan_in;
    if (first >= count)
        return;
    size_t c = first + 1;
    for (; c < first + fan_in && c < count; c++)
        take_in<Method>(&children[c], &children[c - 1]);
    if (parents)
        parents[parent] = children[c - 1];
}

/* Each thread gives one child what came before its parent. */
template <class Method>
RS_KERNEL sweep_down(summary<Method> *children, const summary<Method> *parents, size_t count)
{
    const size_t child = simt::grid_thread();
    if (child >= fan_in && child < count)
        take_in<Method>(&children[child], &parents[child / fan_in - 1]);
}

template <class Method>
RS_DEVICE double value_of(const typename Method::state *sum, rs_exact *spare, const problem &p)
{
    if constexpr (std::is_same_v<typename Method::state, rs_exact>)
        return rs_exact_value_rule(sum, p.precision, p.rounding);
    Method::total(spare, sum);
    return rs_exact_value_rule(spare, p.precision, p.rounding);
}

/* As rs_scan_by_total. */
template <class Method>
RS_DEVICE void scan_span(typename Method::state *sum, rs_exact *spare, Method method,
                         const problem &p, rs_span rest)
{
    for (;;) {
        Method::total(spare, sum);
        const size_t proved = rs_scan_on(p.sums + rest.first, rs_running_from(spare),
                                         method.intake(sum), p.x, rest, p.precision, p.rounding);
        if (proved == rest.count)
            return;
        add_span(sum, method, p.x, {rest.first, proved + 1});
        p.sums[rest.first + proved] = value_of<Method>(sum, spare, p);
        rest = {rest.first + proved + 1, rest.count - proved - 1};
    }
}

/* A piece takes over the accumulator of the one before. The first starts a segment, and so can have
 * that of the last. */
template <class Method>
RS_NARROW_KERNEL finish_pieces(summary<Method> *through, rs_exact *spares, Method method, problem p)
{
    const size_t piece = simt::grid_thread();
    if (piece >= p.pieces)
        return;
    const size_t end = p.end_of_piece(piece);
    at_hand<typename Method::state> sum = through[(piece > 0 ? piece : p.pieces) - 1].value;
    for (size_t first = piece * p.piece_terms; first < end;) {
        const size_t segment = p.segment_of(first), segment_end = p.start_of(segment + 1);
        const rs_span span = {first, (segment_end < end ? segment_end : end) - first};
        if (first == p.start_of(segment))
            method.begin(&sum);
        if (p.scans) {
            scan_span(&sum, &spares[piece], method, p, span);
        } else if (segment_end <= end) {
            add_span(&sum, method, p.x, span);
            p.sums[segment] = value_of<Method>(&sum, &spares[piece], p);
        }
        first += span.count;
    }
}

struct offset_pairs {
    const size_t *offsets;
    size_t segments, terms;

    /* Whether offset `s` is out of place. */
    RS_DEVICE size_t operator()(size_t s) const
    {
        const bool wrong = (s == 0 && offsets[s] != 0) ||
                           (s == segments ? offsets[s] != terms : offsets[s] > offsets[s + 1]);
        return wrong ? 1 : 0;
    }
};

struct fault_adder {
    enum { TALLIES = 1 };
    size_t faults;

    RS_DEVICE void add(block_tally * /* unused */, size_t fault)
    {
        faults += fault;
    }

    RS_DEVICE void end(block_tally *tally) const
    {
        tally->note_largest(faults);
    }
};

/* ---- Launches ---- */

template <class... Parameters, class... Arguments>
rs_status launch_threads(void (*kernel)(Parameters...), const rs_cuda *gpu, size_t threads,
                         const Arguments &...arguments)
{
    const unsigned each = std::min<unsigned>(gpu->setting.threads, RS_USUAL_BLOCK_THREADS);
    return checked(simt::enqueue(kernel, {divided_up(threads, each), each, 0, gpu->setting.stream},
                                 arguments...));
}

/* An inclusive scan. Each level of the tree lies after the one below it. */
template <class Method>
rs_status scan_summaries(summary<Method> *level, size_t count, const rs_cuda *gpu)
{
    const size_t parent_count = divided_up(count, fan_in);
    summary<Method> *parents = parent_count > 1 ? level + count : nullptr;
    RS_TRY(launch_threads(sweep_up<Method>, gpu, parent_count, parents, level, count));
    if (!parents)
        return RS_OK;
    RS_TRY(scan_summaries<Method>(parents, parent_count, gpu));
    return launch_threads(sweep_down<Method>, gpu, count, level, parents, count);
}

template <class Method> rs_status solve(problem p, rs_cuda *gpu, Method method)
{
    const pass_setting &on = gpu->setting;
    const size_t most_pieces =
        on.blocks ? on.blocks * on.threads : (size_t)on.processors * pieces_per_processor;
    p.piece_terms = std::max(divided_up(p.x.count, most_pieces), least_piece);
    p.pieces = divided_up(p.x.count, p.piece_terms);
    size_t summaries = p.pieces;
    for (size_t level = p.pieces; level > fan_in; summaries += level)
        level = divided_up(level, fan_in);
    RS_TRY(reserve_scratch(gpu, p.pieces * sizeof(rs_exact) + summaries * sizeof(summary<Method>)));
    auto *const spares = static_cast<rs_exact *>(gpu->scratch);
    auto *const open = reinterpret_cast<summary<Method> *>(spares + p.pieces);

    RS_TRY(launch_threads(sum_pieces<Method>, gpu, p.pieces, open, method, p));
    RS_TRY(scan_summaries<Method>(open, p.pieces, gpu));
    RS_TRY(launch_threads(finish_pieces<Method>, gpu, p.pieces, open, spares, method, p));
    return checked(cudaStreamSynchronize(on.stream));
}

rs_status check_offsets(const problem &p, const rs_cuda *gpu)
{
    RS_TRY(check_reachable(p.offsets, sizeof *p.offsets));
    tally found;
    RS_TRY(checked(run_pass(&found, gpu->setting, fault_adder{},
                            offset_pairs{p.offsets, p.segments, p.x.count}, p.segments + 1)));
    return found.largest ? RS_ERROR_LENGTH : RS_OK;
}

rs_status run(double *sums, bool scans, rs_cuda *gpu, rs_array x, const size_t *offsets,
              size_t segments, const rs_options *options)
{
    rs_job job;
    RS_TRY(init_job(&job, gpu, x, options));
    const problem p = {sums, scans, x, offsets, segments, job.precision, job.options.rounding,
                       0,    0};
    if (offsets)
        RS_TRY(check_offsets(p, gpu));
    const size_t outputs = scans ? x.count : segments;
    RS_TRY(rs_check_output(sums, outputs, sizeof *sums, x));
    if (outputs)
        RS_TRY(check_reachable(sums, sizeof *sums));
    RS_DEFAULT_ENVIRONMENT();
    RS_TRY(prepare_job(&job, gpu));

    if (!p.scans && p.segments) /* no piece writes the sum of an empty segment, which is +0 */
        RS_TRY(
            checked(cudaMemsetAsync(p.sums, 0, p.segments * sizeof *p.sums, gpu->setting.stream)));

    /* The binned method's intake changes as it goes. */
    const rs_method method = job.options.method;
    const bool classic = method == RS_GRID_CLASSIC;
    bool proved = false;
    if (method != RS_BINNED)
        RS_TRY(try_running_sums(&proved, p, gpu,
                                method == RS_EXACT ? unrounded
                                                   : rs_gridded_intake(job.grid, classic)));
    if (proved)
        return RS_OK;
    return method == RS_EXACT    ? solve(p, gpu, exact_method{})
           : method == RS_BINNED ? solve(p, gpu, binned_method{job.options.folds})
                                 : solve(p, gpu, grid_method{job.grid, classic});
}

} // namespace

rs_status reserve_scratch(rs_cuda *gpu, size_t bytes)
{
    if (bytes <= gpu->scratch_bytes)
        return RS_OK;
    void *larger = nullptr;
    RS_TRY(checked(cudaMalloc(&larger, bytes)));
    cudaFree(gpu->scratch);
    gpu->scratch = larger;
    gpu->scratch_bytes = bytes;
    return RS_OK;
}

} // namespace rs

rs_status rs_cuda_scan(double *sums, rs_cuda *gpu, rs_array x, const rs_options *options)
{
    return rs::run(sums, true, gpu, x, nullptr, 1, options);
}

rs_status rs_cuda_segmented_sum(double *sums, rs_cuda *gpu, rs_array x, const size_t *offsets,
                                size_t segments, const rs_options *options)
{
    return offsets ? rs::run(sums, false, gpu, x, offsets, segments, options) : RS_ERROR_ARGUMENT;
}

rs_status rs_cuda_segmented_scan(double *sums, rs_cuda *gpu, rs_array x, const size_t *offsets,
                                 size_t segments, const rs_options *options)
{
    return offsets ? rs::run(sums, true, gpu, x, offsets, segments, options) : RS_ERROR_ARGUMENT;
}
