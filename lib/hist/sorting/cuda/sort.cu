/* A radix sort from the lowest byte up. Each pass counts the digits of every strip, turns the
 * counts into places, and moves the keys there in order. */
#include "hist/sorting/cuda/sort.cuh"

namespace rt
{
namespace
{

constexpr unsigned digit_bits = 8, digits = 1U << digit_bits, key_bits = 64;
constexpr size_t least_strip_length = size_t{4} * digits; /* to repay its counts */

size_t device_warps(const rt_context *context)
{
    return device_blocks(context) * block_threads(context) / RS_WARP;
}

RS_DEVICE unsigned digit_of(int64_t key, unsigned shift)
{
    return (unsigned)(((uint64_t)key ^ RS_SIGN_BIT) >> shift) % digits;
}

/* A warp's share of a pass. A warp past the last list has no keys. */
struct strip {
    bool exists;
    size_t list, first, end; /* among all items */
    uint32_t *counts;        /* `strips` apart */
    uint32_t *counters;      /* in shared memory, one for each digit */
};

RS_DEVICE strip strip_of_warp(const sorter &s)
{
    const size_t list = simt::grid_warp() / s.strips, index = simt::grid_warp() % s.strips;
    uint32_t *counters = simt::shared<uint32_t>() + (size_t)simt::warp() * digits;
    if (list >= s.lists)
        return {false, 0, 0, 0, nullptr, counters};
    const size_t start = list * s.length, end = (index + 1) * s.strip_length;
    return {true,
            list,
            start + index * s.strip_length,
            start + (end < s.length ? end : s.length),
            s.strip_counts + list * digits * s.strips + index,
            counters};
}

RS_KERNEL count_digits(sorter s, unsigned shift)
{
    const strip own = strip_of_warp(s);
    for (unsigned digit = simt::lane(); digit < digits; digit += RS_WARP)
        own.counters[digit] = 0;
    __syncthreads();
    for (size_t i = own.first + simt::lane(); i < own.end; i += RS_WARP)
        atomicAdd(&own.counters[digit_of(s.items.keys[i], shift)], 1U);
    __syncthreads();
    for (unsigned digit = simt::lane(); own.exists && digit < digits; digit += RS_WARP)
        own.counts[digit * s.strips] = own.counters[digit];
}

/* What the lanes before this one add to `*total`, which then takes the counts of all. */
RS_DEVICE uint32_t place_after(uint32_t *total, uint32_t count)
{
    const uint32_t through =
        *total + simt::warp_scan(count, [](uint32_t a, uint32_t b) { return a + b; });
    *total = simt::from_lane(through, RS_WARP - 1);
    return through - count;
}

/* A warp takes one digit of one list. Each strip's count becomes that of the strips before it. */
RS_KERNEL place_strips(sorter s)
{
    const size_t line = simt::grid_warp();
    if (line >= s.lists * digits)
        return;
    uint32_t *counts = s.strip_counts + line * s.strips, total = 0;
    for (size_t first = 0; first < s.strips; first += RS_WARP) {
        const size_t i = first + simt::lane();
        const uint32_t place = place_after(&total, i < s.strips ? counts[i] : 0);
        if (i < s.strips)
            counts[i] = place;
    }
    if (simt::lane() == 0)
        s.list_counts[line] = total;
}

/* The lanes that hold a key, and have this one's digit. */
RS_DEVICE unsigned lanes_with(unsigned digit, bool holds_a_key)
{
    unsigned peers = simt::ballot(holds_a_key);
#pragma unroll
    for (unsigned bit = 0; bit < digit_bits; bit++) {
        const bool is_set = (digit >> bit & 1) != 0;
        const unsigned set = simt::ballot(is_set);
        peers &= is_set ? set : ~set;
    }
    return peers;
}

RS_ROOMY_KERNEL move_keys(sorter s, unsigned shift)
{
    const strip own = strip_of_warp(s);
    uint32_t total = 0;
    for (unsigned digit = simt::lane(); own.exists && digit < digits; digit += RS_WARP)
        own.counters[digit] = place_after(&total, s.list_counts[own.list * digits + digit]) +
                              own.counts[digit * s.strips];
    __syncthreads();
    for (size_t first = own.first; first < own.end; first += RS_WARP) {
        const size_t i = first + simt::lane();
        const bool holds = i < own.end;
        const int64_t key = holds ? s.items.keys[i] : 0;
        const unsigned digit = digit_of(key, shift), peers = lanes_with(digit, holds);
        const unsigned leader = holds ? (unsigned)__ffs((int)peers) - 1 : simt::lane();
        const bool leads = holds && leader == simt::lane();
        const uint32_t taken = leads ? atomicAdd(&own.counters[digit], simt::count_of(peers)) : 0;
        const size_t place = own.list * s.length + simt::from_lane(taken, leader) +
                             simt::count_of(peers & ((1U << simt::lane()) - 1));
        if (holds)
            s.spare.keys[place] = key;
        if (holds && s.items.weights)
            s.spare.weights[place] = s.items.weights[i];
    }
}

/* Each strip's total goes to the spare weight where the strip begins. */
RS_KERNEL weigh_strips(sorter s)
{
    const strip own = strip_of_warp(s);
    int64_t total = 0;
    for (size_t i = own.first + simt::lane(); i < own.end; i += RS_WARP)
        total += s.items.weights[i];
    total = simt::warp_sum(total);
    if (own.first < own.end && simt::lane() == 0)
        s.spare.weights[own.first] = total;
}

RS_KERNEL accumulate_strips(sorter s)
{
    const strip own = strip_of_warp(s);
    int64_t before = 0;
    for (size_t i = own.list * s.length + simt::lane() * s.strip_length; i < own.first;
         i += RS_WARP * s.strip_length)
        before += s.spare.weights[i];
    before = simt::warp_sum(before);
    for (size_t first = own.first; first < own.end; first += RS_WARP) {
        const size_t i = first + simt::lane();
        const int64_t through =
            before + simt::warp_scan(i < own.end ? s.items.weights[i] : 0,
                                     [](int64_t a, int64_t b) { return a + b; });
        if (i < own.end)
            s.items.weights[i] = through;
        before = simt::from_lane(through, RS_WARP - 1);
    }
}

} // namespace

/* Strips are as short as keeps every warp of the device busy. */
void sorter::use(const rt_context *context, size_t list_count)
{
    lists = list_count;
    strip_length = rt_max(rt_ceil_div(lists * length, device_warps(context) * RS_WARP) * RS_WARP,
                          least_strip_length);
    strips = rt_max(rt_ceil_div(length, strip_length), 1);
}

rt_status sorter::create(rt_arena *arena, const rt_context *context, size_t list_count,
                         size_t list_length, bool weighted)
{
    length = list_length;
    use(context, list_count);
    const size_t most_strips =
        rt_min(lists * length / least_strip_length, device_warps(context)) + lists;
    for (rt_keys *keys : {&items, &spare}) {
        *keys = {};
        RT_TRY(RT_NEW_ON_DEVICE(keys->keys, arena, context, lists * length));
        if (weighted)
            RT_TRY(RT_NEW_ON_DEVICE(keys->weights, arena, context, lists * length));
    }
    RT_TRY(RT_NEW_ON_DEVICE(strip_counts, arena, context, most_strips * digits));
    return RT_NEW_ON_DEVICE(list_counts, arena, context, lists * digits);
}

rt_status sorter::sort(const rt_context *context, unsigned zero_bits)
{
    simt::shape each_strip = warps(context, lists * strips);
    each_strip.shared_bytes = size_t{each_strip.threads / RS_WARP} * digits * sizeof(uint32_t);
    for (unsigned shift = zero_bits - zero_bits % digit_bits; shift < key_bits;
         shift += digit_bits) {
        RT_TRY(launch(count_digits, each_strip, *this, shift));
        RT_TRY(launch(place_strips, warps(context, lists * digits), *this));
        RT_TRY(launch(move_keys, each_strip, *this, shift));
        std::swap(items, spare);
    }
    return RT_OK;
}

rt_status sorter::accumulate_weights(const rt_context *context) const
{
    RT_TRY(launch(weigh_strips, warps(context, lists * strips), *this));
    return launch(accumulate_strips, warps(context, lists * strips), *this);
}

} // namespace rt
