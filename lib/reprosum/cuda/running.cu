/* Scans and segments by running sums (running_rule.h), which nearly always prove their results.
 *
 * Two running sums add up to one, so they can be scanned. What each loses depends on the order of
 * the additions, but a result that is proved does not. Each block takes one piece of the terms:
 *
 *  1. It adds those of the segment that it leaves open.
 *  2. It finds its carry from the earlier blocks' sums, and goes through its piece a tile at a
 *     time. A tile lies in shared memory, where each thread has a strip of it. */
#include "reprosum/cuda/scans.cuh"

namespace rs
{
namespace
{

constexpr unsigned strip_terms = 15; /* odd, so that strips start in different banks */

using open_sum = simt::open_segment<rs_running>;

struct join {
    RS_DEVICE rs_running operator()(rs_running a, rs_running b) const
    {
        double error = 0;
        rs_advance(&a, b.high);
        a.low = rs_two_sum(&error, a.low, b.low);
        return {a.high, a.low, a.lost + b.lost + fabs(error), a.kinds | b.kinds};
    }
};

RS_DEVICE void take(rs_running *r, double term, const rs_intake &intake)
{
    rs_advance(r, rs_as_taken(term, &intake));
    r->kinds |= rs_kinds_of_finite(term);
    r->lost = fabs(term) < intake.limit ? r->lost : NAN;
}

RS_NARROW_KERNEL sum_open_segments(open_sum *open, problem p, rs_intake intake)
{
    constexpr unsigned in_flight = 8;
    const size_t first = blockIdx.x * p.piece_terms, end = p.end_of_piece(blockIdx.x);
    const size_t head = p.start_of(p.segment_of(end - 1));
    rs_running sum = {};
    for (size_t i = (head > first ? head : first) + threadIdx.x; i < end;) {
        double terms[in_flight];
#pragma unroll
        for (size_t k = 0; k < in_flight; k++)
            terms[k] = i + k * blockDim.x < end ? rs_element(&p.x, i + k * blockDim.x) : 0;
#pragma unroll
        for (size_t k = 0; k < in_flight; k++, i += blockDim.x)
            if (i < end)
                take(&sum, terms[k], intake);
    }
    sum = simt::block_reduce(simt::shared<simt::per_warp<rs_running>>(), sum, join{});
    if (threadIdx.x == 0)
        open[blockIdx.x] = {sum, head >= first};
}

struct tile_space {
    simt::per_warp<open_sum> sums;

    RS_DEVICE double *terms()
    {
        return reinterpret_cast<double *>(this + 1);
    }
};

RS_DEVICE open_sum carry_of_piece(const open_sum *open)
{
    const simt::by_segment<join> add = {};
    const unsigned each = (blockIdx.x + blockDim.x - 1) / blockDim.x;
    open_sum own = {};
    for (unsigned b = threadIdx.x * each; b < (threadIdx.x + 1) * each && b < blockIdx.x; b++)
        own = add(own, open[b]);
    return simt::block_scan(&simt::shared<tile_space>()->sums, own, add).all;
}

/* Calls visit(k, segment, starts, ends) for term k of a strip: whether it starts or ends that. */
template <class Visit> RS_DEVICE void walk_strip(const problem &p, rs_span strip, Visit visit)
{
    for (unsigned k = 0; k < strip.count;) {
        const size_t segment = p.segment_of(strip.first + k);
        const size_t end = p.start_of(segment + 1) - strip.first;
        const auto last = (unsigned)(end < strip.count ? end : strip.count) - 1;
        for (bool starts = p.start_of(segment) == strip.first + k; k <= last; k++, starts = false)
            visit(k, segment, starts, k == last && end <= strip.count);
    }
}

RS_NARROW_KERNEL scan_pieces(unsigned *unproved, const open_sum *open, problem p, rs_intake intake)
{
    const simt::by_segment<join> add = {};
    auto *const space = simt::shared<tile_space>();
    double *const tile = space->terms(), *const own = tile + threadIdx.x * strip_terms;
    const size_t end = p.end_of_piece(blockIdx.x), tile_terms = (size_t)blockDim.x * strip_terms;
    open_sum carry = carry_of_piece(open);
    bool proved = true;
    for (size_t first = blockIdx.x * p.piece_terms; first < end; first += tile_terms) {
        const auto count = (unsigned)(end - first < tile_terms ? end - first : tile_terms);
        double terms[strip_terms];
#pragma unroll
        for (unsigned k = 0; k < strip_terms; k++)
            terms[k] = rs_element(&p.x, first + umin(k * blockDim.x + threadIdx.x, count - 1));
#pragma unroll
        for (unsigned k = 0; k < strip_terms; k++)
            tile[k * blockDim.x + threadIdx.x] = terms[k];
        __syncthreads();

        const unsigned skipped = umin(threadIdx.x * strip_terms, count);
        const rs_span strip = {first + skipped, umin(count - skipped, strip_terms)};
        open_sum sum = {};
        walk_strip(p, strip, [&](unsigned k, size_t, bool starts, bool) {
            sum = starts ? open_sum{{}, true} : sum;
            take(&sum.value, own[k], intake);
        });
        const auto scanned = simt::block_scan(&space->sums, sum, add);
        rs_running through = add(carry, scanned.before).value;
        carry = add(carry, scanned.all);
        walk_strip(p, strip, [&](unsigned k, size_t segment, bool starts, bool ends) {
            through = starts ? rs_running{} : through;
            take(&through, own[k], intake);
            if (p.scans || ends)
                proved &= rs_try_to_round(&own[k], through, p.precision, p.rounding);
            if (!p.scans && ends)
                p.sums[segment] = own[k];
        });
        __syncthreads();
        for (unsigned i = threadIdx.x; p.scans && i < count; i += blockDim.x)
            p.sums[first + i] = tile[i];
    }
    if (simt::ballot(!proved) != 0 && simt::lane() == 0)
        atomicOr(unproved, 1U);
}

} // namespace

rs_status try_running_sums(bool *proved, problem p, rs_cuda *gpu, rs_intake intake)
{
    const pass_setting &on = gpu->setting;
    const unsigned threads = std::min<unsigned>(on.threads, RS_USUAL_BLOCK_THREADS);
    const size_t tile_terms = (size_t)threads * strip_terms;
    simt::shape s = {on.blocks, threads, sizeof(tile_space) + tile_terms * sizeof(double),
                     on.stream};
    const size_t most = s.blocks ? s.blocks : simt::resident_blocks(scan_pieces, s, on.processors);
    p.piece_terms = (p.x.count / (most * tile_terms) + 1) * tile_terms;
    s.blocks = p.pieces = divided_up(p.x.count, p.piece_terms);
    RS_TRY(reserve_scratch(gpu, p.pieces * sizeof(open_sum)));
    auto *const open = static_cast<open_sum *>(gpu->scratch);

    unsigned *const flag = &on.totals->kinds;
    unsigned unproved = 0;
    RS_TRY(checked(cudaMemsetAsync(flag, 0, sizeof *flag, on.stream)));
    RS_TRY(checked(simt::enqueue(sum_open_segments,
                                 {s.blocks, threads, sizeof(simt::per_warp<rs_running>), on.stream},
                                 open, p, intake)));
    RS_TRY(checked(simt::enqueue(scan_pieces, s, flag, open, p, intake)));
    RS_TRY(checked(simt::fetch(&unproved, flag, sizeof unproved, on.stream)));
    *proved = unproved == 0;
    return RS_OK;
}

} // namespace rs
