/* Sending a batch of nodes, choosing its evaluator, and bringing back its splits. */
#include "split/cuda/cuda.cuh"

namespace rt
{
namespace
{

/* A warp for each segment saves a launch, but it goes through a long segment serially, and leaves
 * most lanes idle on a short one. */
bool suits_device_wide(const rt_splitter *s)
{
    constexpr size_t long_segment = 16 * RS_WARP;
    size_t lanes = 0;
    for (size_t i = 0; i < s->cuts->segment_count; i++)
        lanes += rt_ceil_div(s->cuts->segments[i].bins, RS_WARP) * RS_WARP;
    return s->most_bins > long_segment || lanes > 2 * s->cuts->cells;
}

rt_status send_segments(rt_splitter *s)
{
    const rt_context *context = s->histograms->context;
    split_workspace *work = workspace_of(s);
    RT_TRY(work->segments.reserve(&s->arena, context, s->cuts->segment_count));
    RT_TRY(work->ordered.reserve(&s->arena, context, s->ordered_count));
    for (size_t i = 0; i < s->cuts->segment_count; i++) {
        const rt_segment *segment = &s->cuts->segments[i];
        const rt_charge charge = s->options.charges ? s->options.charges[i] : rt_charge{};
        work->charges_levels |= charge.per_level > 0;
        work->segments.host[i] = {.first_cell = segment->first_cell,
                                  .order_start = s->order_start[i],
                                  .charge = charge,
                                  .bins = (uint32_t)segment->bins,
                                  .direction = (int8_t)rt_direction_of(s, i),
                                  .one_hot = rt_is_one_hot(s, segment),
                                  .ordered = rt_is_ordered(s, segment),
                                  .has_values = segment->values != nullptr};
    }
    std::copy_n(s->ordered, s->ordered_count, work->ordered.host);
    RT_TRY(work->segments.send(context, s->cuts->segment_count));
    return work->ordered.send(context, s->ordered_count);
}

rt_status reserve_nodes(rt_splitter *s, size_t count)
{
    const rt_context *context = s->histograms->context;
    split_workspace *work = workspace_of(s);
    rt_arena *arena = &s->arena;
    RT_TRY(work->nodes.reserve(arena, context, count));
    count = work->nodes.capacity;
    RT_TRY(work->masks.reserve(arena, context, count * s->cuts->segment_count));
    RT_TRY(work->answers.create(arena, context, count));
    RT_TRY(RT_NEW_ON_DEVICE(work->orders, arena, context, count * s->order_length));
    if (work->charges_levels)
        RT_TRY(RT_NEW_ON_DEVICE(work->seen, arena, context, count * s->cuts->segment_count));
    RT_TRY(work->apart.create(arena, context, count * s->most_levels));
    RT_TRY(s->evaluator == RT_EVALUATOR_DEVICE_WIDE ? reserve_device_wide(s, count)
                                                    : reserve_per_segment(s, count));
    work->capacity = count;
    return RT_OK;
}

/* A learner's batch has a slot for each node, and so never needs more room. */
rt_status prepare(rt_splitter *s)
{
    split_workspace *work = nullptr;
    RT_TRY(create(&work, &s->work, &s->arena));
    RT_TRY(send_segments(s));
    if (s->evaluator == RT_EVALUATOR_AUTO)
        s->evaluator = suits_device_wide(s) ? RT_EVALUATOR_DEVICE_WIDE : RT_EVALUATOR_PER_SEGMENT;
    return reserve_nodes(s, s->histograms->slots);
}

node_view view_of(const rt_splitter *s, const rt_split_node *node, const bool *mask)
{
    const double gradient = rt_sum_value(s->summary.sums, node->total.gradient);
    const double hessian = rt_sum_value(s->summary.sums, node->total.hessian);
    const rt_bounds bounds = rt_bounds_in_steps(s, node);
    return {.cells = rt_slot_cells(s->histograms, node->slot),
            .counts = s->options.counts ? rt_slot_cells(s->options.counts, node->slot) : nullptr,
            .mask = mask,
            .total = node->total,
            .parent = rt_parent_of(s->penalties, gradient, hessian),
            .bounded = node->bounds != nullptr,
            .bounds = bounds,
            .own = rt_hold(s->penalties, bounds, gradient, hessian),
            .rows = 0};
}

/* Nodes in a row that have one mask share its copy. */
rt_status send_nodes(const rt_splitter *s)
{
    const split_workspace *work = workspace_of(s);
    const size_t segments = s->cuts->segment_count;
    size_t flags = 0;
    for (size_t n = 0; n < s->node_count; n++) {
        const bool *mask = s->nodes[n].mask;
        if (mask && (n == 0 || mask != s->nodes[n - 1].mask)) {
            std::copy_n(mask, segments, work->masks.host + flags);
            flags += segments;
        }
        work->nodes.host[n] =
            view_of(s, &s->nodes[n], mask ? work->masks.device + flags - segments : nullptr);
    }
    RT_TRY(work->masks.send(s->histograms->context, flags));
    return work->nodes.send(s->histograms->context, s->node_count);
}

rt_status make_offers(batch_view *scanned, rt_splitter *s)
{
    const split_workspace *work = workspace_of(s);
    if (s->node_count > work->capacity)
        RT_TRY(reserve_nodes(s, s->node_count));
    const batch_view batch = {.segments = work->segments.device,
                              .segment_count = s->cuts->segment_count,
                              .cells = s->cuts->cells,
                              .nodes = work->nodes.device,
                              .node_count = s->node_count,
                              .orders = work->orders,
                              .order_length = s->order_length,
                              .seen = work->seen,
                              .type = s->summary.sums,
                              .penalties = s->penalties,
                              .noise = s->summary.noise,
                              .counted = s->options.counts != nullptr,
                              .least_rows = s->least_rows};
    RT_TRY(send_nodes(s));
    RT_TRY(prepare_nodes(s, batch));
    *scanned = batch;
    return s->evaluator == RT_EVALUATOR_DEVICE_WIDE ? scan_device_wide(s, batch)
                                                    : scan_per_segment(s, batch);
}

rt_status evaluate_segments(rt_split *splits, rt_splitter *s)
{
    batch_view batch = {};
    RT_TRY(make_offers(&batch, s));
    return rt_fetch(splits, s->histograms->context, workspace_of(s)->offered.at,
                    s->node_count * s->cuts->segment_count * sizeof *splits);
}

rt_status start(rt_splitter *s)
{
    batch_view batch = {};
    RT_TRY(make_offers(&batch, s));
    RT_TRY(answer_nodes(s, batch));
    RT_TRY(workspace_of(s)->answers.request(s->node_count));
    return workspace_of(s)->apart.request(s->node_count * s->most_levels);
}

void collect(rt_split *splits, rt_splitter *s)
{
    const split_workspace *work = workspace_of(s);
    for (size_t n = 0; n < s->node_count; n++) {
        splits[n] = work->answers.host[n].split;
        s->next_bins[n] = work->answers.host[n].next_bin;
        const rt_segment *segment = &s->cuts->segments[splits[n].segment];
        if (splits[n].gain > 0 && segment->categorical)
            std::copy_n(work->apart.host + n * s->most_levels, segment->bins,
                        s->apart + n * s->most_levels);
    }
}

rt_status evaluate(rt_split *splits, rt_splitter *s)
{
    RT_TRY(start(s));
    RT_TRY(rt_finish(s->histograms->context));
    collect(splits, s);
    return RT_OK;
}

} // namespace
} // namespace rt

void rt_split_use_cuda(rt_split_kernels *kernels)
{
    *kernels = {rt::prepare, rt::evaluate, rt::evaluate_segments, rt::start, rt::collect};
}
