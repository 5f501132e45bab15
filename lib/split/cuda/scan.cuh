/* What both evaluators are made of: reading a segment's cells in order, and scoring a place. */
#ifndef RT_SPLIT_CUDA_SCAN_CUH
#define RT_SPLIT_CUDA_SCAN_CUH

#include "split/cuda/cuda.cuh"

namespace rt
{

/* What is scanned. The usual one is smaller, and its type is a constant. */

struct plain_sum {
    static constexpr bool is_plain = true;
    rt_pair pair;
};

struct any_sum {
    static constexpr bool is_plain = false;
    rt_pair pair;
    int64_t rows;
};

template <class Sum> RS_DEVICE rt_sum_type type_of(const batch_view &batch)
{
    return Sum::is_plain ? RT_SUMS_EXACT : batch.type;
}

template <class Sum> struct sum_adder {
    rt_sum_type type;

    RS_DEVICE explicit sum_adder(const batch_view &batch) : type(type_of<Sum>(batch))
    {
    }

    RS_DEVICE Sum operator()(Sum a, Sum b) const
    {
        a.pair = rt_pair_add(type, a.pair, b.pair);
        if constexpr (!Sum::is_plain)
            a.rows += b.rows;
        return a;
    }
};

struct better_split {
    RS_DEVICE rt_split operator()(const rt_split &a, const rt_split &b) const
    {
        return rt_split_beats(&b, &a) ? b : a;
    }
};

RS_DEVICE bool may_split(const node_view *node, size_t segment)
{
    return !node->mask || node->mask[segment];
}

/* One segment of one node. */
template <class Sum> class segment_scan
{
  public:
    RS_DEVICE segment_scan(const batch_view &batch, size_t node_index, size_t segment_index)
        : node(&batch.nodes[node_index]), index((uint32_t)segment_index),
          segment(batch.segments[segment_index]),
          order(segment.ordered
                    ? batch.orders + node_index * batch.order_length + segment.order_start
                    : nullptr),
          places(may_split(node, segment_index) ? segment.bins : 0)
    {
    }

    /* The cell at a place in the scan. It is empty past the last, and in a segment that may not be
     * split. */
    RS_DEVICE Sum at(size_t place) const
    {
        return place < places ? cell(level_at(place)) : Sum{};
    }

    RS_DEVICE size_t level_at(size_t place) const
    {
        return order ? order[place].level : place;
    }

    const node_view *node;
    uint32_t index;
    segment_view segment;
    const rt_ranked_level *order;
    uint32_t places;

  protected:
    RS_DEVICE Sum cell(size_t bin) const
    {
        Sum sum = {};
        sum.pair = simt::load(node->cells + segment.first_cell + bin);
        if constexpr (!Sum::is_plain)
            sum.rows = node->counts ? node->counts[segment.first_cell + bin].hessian : 0;
        return sum;
    }
};

/* The same, with all that scoring its places takes. */
template <class Sum> class segment_scorer : public segment_scan<Sum>
{
    using scan = segment_scan<Sum>;

  public:
    using scan::index, scan::node, scan::segment;

    RS_DEVICE segment_scorer(const batch_view &batch, size_t node_index, size_t segment_index)
        : scan(batch, node_index, segment_index),
          missing(scan::places > 0 ? scan::cell(segment.bins) : Sum{}),
          charge(rt_charge_in_steps(segment.charge, batch.noise)),
          seen(scan::places > 0 && charge.per_level > 0
                   ? batch.seen[node_index * batch.segment_count + segment_index]
                   : 0),
          held(node->bounded || segment.direction != 0)
    {
    }

    /* Offers `best` the splits at a place, given its cell and the sum up to and including it. */
    RS_DEVICE void offer(rt_split *best, const batch_view &batch, uint32_t place, Sum own,
                         Sum through) const
    {
        if (rt_pair_is_empty(own.pair))
            return;
        const bool saw_missing = !rt_pair_is_empty(missing.pair);
        Sum left = segment.one_hot ? own : through;
#pragma unroll 1
        for (int missing_left = 0; missing_left <= (saw_missing ? 1 : 0); missing_left++) {
            if (missing_left != 0)
                left = sum_adder<Sum>(batch)(left, missing);
            rt_split split = score(batch, left);
            if (!rt_is_free(charge))
                split.gain =
                    rt_charged_gain(batch.penalties, split.gain,
                                    rt_charge_for(charge, segment.one_hot ? 1 : place + 1, seen));
            split.bin = place;
            if (saw_missing)
                split.missing_left = missing_left != 0;
            if (split.gain > 0 && rt_split_beats(&split, best))
                *best = split;
        }
    }

  private:
    Sum missing;
    rt_charge charge;
    uint32_t seen; /* levels */
    bool held;

    RS_DEVICE rt_split score(const batch_view &batch, Sum left) const
    {
        const rt_sum_type type = type_of<Sum>(batch);
        const rt_penalties p = batch.penalties;
        const rt_pair right = rt_pair_subtract(type, node->total, left.pair);
        const double gl = rt_sum_value(type, left.pair.gradient),
                     gr = rt_sum_value(type, right.gradient);
        const double hl = rt_sum_value(type, left.pair.hessian),
                     hr = rt_sum_value(type, right.hessian);
        double gain = held ? rt_held_gain(p, node->parent, node->bounds, segment.direction,
                                          node->own, gl, hl, gr, hr)
                           : rt_gain(p, p.alpha > 0, node->parent, gl, hl, gr, hr);
        if constexpr (!Sum::is_plain)
            if (batch.counted &&
                !rt_sides_have_rows(left.rows, (int64_t)node->rows, batch.least_rows))
                gain = 0;
        return {gain, index, 0, rt_left_is_heavier(hl, hr), left.pair};
    }
};

} // namespace rt

#endif
