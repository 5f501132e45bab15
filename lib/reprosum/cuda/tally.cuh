/* One pass over an array, to a result that no launch geometry can change.
 *
 * Each thread adds its share of the terms in registers, with an *adder*. What the adders end with
 * are integers, which atomics total in a block's shared memory and then in the device's. */
#ifndef RS_CUDA_TALLY_CUH
#define RS_CUDA_TALLY_CUH

#include "reprosum/cuda/rules.cuh"

namespace rs
{

/* Enough for an rs_exact, and for three digits in each bin of an rs_binned. */
enum { TALLY_DIGITS = 160 };

/* An adder uses the members that it needs. */
struct tally {
    int64_t digits[TALLY_DIGITS]; /* in base 2^32, not carried */
    simt::word count, largest;
    unsigned kinds;
};

/* The same in shared memory. A digit takes 2^31 parts. */
struct block_tally {
    uint32_t low[TALLY_DIGITS], high[TALLY_DIGITS];
    simt::word largest;
    unsigned count, kinds;

    RS_DEVICE void add_part(unsigned digit, int64_t part)
    {
        if (part != 0)
            atomicAdd(&high[digit], simt::add_low_half(&low[digit], part));
    }

    /* The rest are called by all lanes, and take each one's value. */

    RS_DEVICE void add_words(unsigned digit, int64_t value)
    {
        const int64_t lows = simt::warp_sum(value & UINT32_MAX),
                      highs = simt::warp_sum(value >> 32);
        if (simt::lane() == 0) {
            add_part(digit, lows);
            add_part(digit + 1, highs);
        }
    }

    RS_DEVICE void note_kinds(unsigned seen)
    {
        seen = simt::warp_reduce(seen, [](unsigned a, unsigned b) { return a | b; });
        if (simt::lane() == 0)
            atomicOr(&kinds, seen);
    }

    RS_DEVICE void note_largest(simt::word value)
    {
        value = simt::warp_max(value);
        if (simt::lane() == 0)
            atomicMax(&largest, value);
    }

    RS_DEVICE void add_to_count(unsigned more)
    {
        more = simt::warp_sum(more);
        if (simt::lane() == 0)
            atomicAdd(&count, more);
    }

    /* By the whole block. It adds under 2^33 to any digit. */
    RS_DEVICE void add_to(tally *total) const
    {
        for (unsigned d = threadIdx.x; d + 1 < TALLY_DIGITS; d += blockDim.x) {
            const int64_t digit = simt::join_halves(low[d], high[d]);
            if (digit != 0) {
                simt::add_atomically(&total->digits[d], digit & UINT32_MAX);
                simt::add_atomically(&total->digits[d + 1], digit >> 32);
            }
        }
        if (threadIdx.x == 0) {
            atomicAdd(&total->count, (simt::word)count);
            atomicMax(&total->largest, largest);
            atomicOr(&total->kinds, kinds);
        }
    }
};

/* An exact sum in three doubles. Each takes what the one before had to round away, so that terms
 * within about 2^100 of each other leave nothing over. What is left over goes to the digits. */
class expansion
{
  public:
    /* Terms that are not finite are left out. */
    RS_DEVICE void add(block_tally *tally, double x)
    {
        if (fabs(x) < 0x1p960) { /* so that no sum of them overflows */
            high = rs_two_sum(&x, high, x);
            middle = rs_two_sum(&x, middle, x);
            if (x == 0)
                return;
            low = rs_two_sum(&x, low, x);
        }
        if (x != 0)
            deposit(tally, x);
    }

    /* By all lanes. */
    RS_DEVICE void end(block_tally *tally)
    {
        if (simt::ballot(high != 0 || middle != 0 || low != 0) == 0)
            return;
#pragma unroll 1
        for (unsigned distance = RS_WARP / 2; distance > 0; distance /= 2) {
            const expansion other = simt::from_lane(*this, simt::lane() ^ distance);
            if (simt::lane() < distance) {
                add(tally, other.high);
                add(tally, other.middle);
                if (other.low != 0)
                    add(tally, other.low);
            }
        }
        if (simt::lane() == 0) {
            deposit(tally, high);
            deposit(tally, middle);
            deposit(tally, low);
        }
    }

  private:
    static __device__ __attribute__((noinline)) void deposit(block_tally *tally, double x)
    {
        if (!(fabs(x) <= DBL_MAX)) {
            atomicOr(&tally->kinds, rs_kinds_of(x));
            return;
        }
        const rs_unpacked term = rs_unpack(x);
        const auto position = (unsigned)(term.exponent - RS_LOWEST_DIGIT);
        const unsigned digit = position / RS_DIGIT_BITS;
        const rs_int128 value =
            (rs_int128)term.significand * (INT64_C(1) << position % RS_DIGIT_BITS);
        tally->add_part(digit, (uint32_t)value);
        tally->add_part(digit + 1, (uint32_t)(value >> RS_DIGIT_BITS));
        tally->add_part(digit + 2, (int64_t)(value >> 2 * RS_DIGIT_BITS));
    }

    double high = 0, middle = 0, low = 0;
};

/* Adds the digits and kinds that expansions left in a tally. */
inline void merge_exact(rs_exact *sum, const tally &from, size_t terms)
{
    rs_exact more = {};
    memcpy(more.digits, from.digits, sizeof more.digits);
    rs_exact_note(&more, (int64_t)terms, from.kinds);
    rs_exact_merge(sum, &more);
}

/* For an rs_bound: the magnitudes of the positive terms, and of the negative ones. */
struct bound_adder {
    enum { TALLIES = 2 };
    expansion positive, negative;
    unsigned negatives = 0;

    RS_DEVICE void add(block_tally *tallies, double x)
    {
        if (x < 0)
            negative.add(&tallies[1], -x);
        else
            positive.add(&tallies[0], x);
        negatives += x < 0 ? 1 : 0;
    }

    RS_DEVICE void end(block_tally *tallies)
    {
        positive.end(&tallies[0]);
        negative.end(&tallies[1]);
        tallies[1].add_to_count(negatives);
    }

    static void merge(rs_bound *bound, const tally *tallies, size_t terms)
    {
        rs_exact *const sides[] = {&bound->positive, &bound->negative};
        const size_t counts[] = {terms - tallies[1].count, tallies[1].count};
        for (int side = 0; side < TALLIES; side++) {
            tally own = tallies[side];
            own.kinds =
                (own.kinds & RS_SAW_NOT_FINITE) | (counts[side] ? RS_SAW_NOT_MINUS_ZERO : 0);
            merge_exact(sides[side], own, counts[side]);
        }
    }
};

/* `terms(i)` gives whatever the adder adds. */
template <class Adder, class Terms>
RS_KERNEL tally_terms(tally *totals, Adder adder, Terms terms, size_t count)
{
    auto *const tallies = simt::shared<block_tally>();
    constexpr unsigned words = Adder::TALLIES * sizeof(block_tally) / sizeof(uint32_t);
    for (unsigned w = threadIdx.x; w < words; w += blockDim.x)
        simt::shared<uint32_t>()[w] = 0;
    __syncthreads();

    using term = decltype(terms(0));
    /* These hide the latency of memory. Four tallies leave registers for fewer. */
    constexpr size_t in_flight = (Adder::TALLIES < 4 ? 64 : 48) / sizeof(term);
    const size_t stride = simt::grid_threads();
    size_t i = simt::grid_thread();
    for (; i + (in_flight - 1) * stride < count; i += in_flight * stride) {
        term loaded[in_flight];
#pragma unroll
        for (size_t k = 0; k < in_flight; k++)
            loaded[k] = terms(i + k * stride);
#pragma unroll
        for (size_t k = 0; k < in_flight; k++)
            adder.add(tallies, loaded[k]);
    }
#pragma unroll 1
    for (; i < count; i += stride)
        adder.add(tallies, terms(i));
    adder.end(tallies);
    __syncthreads();
    for (int t = 0; t < Adder::TALLIES; t++)
        tallies[t].add_to(&totals[t]);
}

/* Where a pass runs. `totals` is on the device, with room for the adder's tallies. */
struct pass_setting {
    cudaStream_t stream;
    unsigned threads;
    size_t blocks; /* or 0 to fill the device */
    int processors;
    tally *totals;
};

/* Waits for the tallies, and puts them in `result` on the host. */
template <class Adder, class Terms>
cudaError_t run_pass(tally *result, const pass_setting &on, Adder adder, Terms terms, size_t count)
{
    /* A thread gets enough terms to repay its ending, and too few to overflow anything. */
    constexpr size_t least_terms = 4, most_terms = size_t{1} << 20;
    const auto kernel = tally_terms<Adder, Terms>;
    simt::shape s = {on.blocks, on.threads, Adder::TALLIES * sizeof(block_tally), on.stream};
    if (!s.blocks)
        s.blocks = std::min(simt::resident_blocks(kernel, s, on.processors),
                            count / (least_terms * on.threads) + 1);
    s.blocks = std::max(s.blocks, count / (most_terms * on.threads) + 1);

    constexpr size_t bytes = Adder::TALLIES * sizeof(tally);
    cudaError_t error = cudaMemsetAsync(on.totals, 0, bytes, on.stream);
    if (error == cudaSuccess)
        error = simt::enqueue(kernel, s, on.totals, adder, terms, count);
    return error == cudaSuccess ? simt::fetch(result, on.totals, bytes, on.stream) : error;
}

/* Adds an array on the device exactly, and waits. */
cudaError_t add_doubles(rs_exact *sum, const pass_setting &on, const double *x, size_t count);

} // namespace rs

#endif
