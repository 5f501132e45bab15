/* Which segments a block fills together, and whether in shared memory. */
#include "hist/histograms/cuda/workspace.cuh"

namespace rt
{
namespace
{

constexpr size_t reserved_bytes = 1024; /* of shared memory, which the driver keeps in each block */
constexpr size_t skew = quad; /* cells after a plane, so that the next starts in other banks */

/* Of a row, where a quad costs 1. A sparse row costs at least a warp's worth of entries. */
constexpr size_t column_cost = 2, entry_cost = 2;

class planner
{
  public:
    /* A block's share of a processor's memory follows its share of 1,024 threads. */
    explicit planner(const rt_histograms *h) : matrix(h->matrix), work(workspace_of(h))
    {
        const size_t share = (h->context->gpu.shared_bytes + reserved_bytes) *
                             builder_threads(h->context) / RS_MOST_BLOCK_THREADS;
        room = (share - rt_min(share, reserved_bytes)) / sizeof(rt_pair);
    }

    /* A group of too few quads for the width has several copies, which take rows in turn. */
    void add_quads()
    {
        for (size_t s = 0; s < matrix->cuts->segment_count; s++)
            if (rt_has_lane(&matrix->columns[s]))
                add_member(s);
        while (member_count % quad != 0)
            work->members.host[member_count++] = {};

        work->width = RS_WARP / quad;
        while (work->width > 1 && cells_of(0, member_count, quad * work->width) > room)
            work->width /= 2;
        const size_t columns = size_t{quad} * work->width;
        for (size_t first = 0; first < member_count; first += columns) {
            const size_t count = rt_min(columns, member_count - first), copies = columns / count;
            group *g = add_group(group_kind::quads, {first, count},
                                 rt_ceil_div(work->width, copies), cells_of(first, count, columns));
            g->first_quad = first / quad;
            g->copies = (uint32_t)copies;
        }
    }

    void add_columns()
    {
        for (size_t s = 0; s < matrix->cuts->segment_count; s++) {
            const rt_bin_column *column = &matrix->columns[s];
            if (column->sparse || rt_has_lane(column))
                continue;
            add_member(s);
            group *g = add_group(group_kind::column, {member_count - 1, 1}, column_cost,
                                 cells_of(member_count - 1, 1, 1));
            g->bins = column->bins;
            g->log_width = column->log_width;
        }
    }

    void add_panels()
    {
        const size_t first = member_count;
        for (size_t p = 0; p < matrix->panel_count; p++) {
            const rt_panel *panel = &matrix->panels[p];
            const size_t entries = rt_max(panel->entries / rt_max(matrix->rows, 1), RS_WARP);
            group *g = add_group(group_kind::sparse, {}, entries * entry_cost, 0);
            g->row_starts = panel->row_starts;
            g->entry_cells = panel->entry_cells;
            g->first_cell = panel->cells.first;
            g->adds_total = member_count == first;
            for (size_t i = 0; i < panel->count; i++)
                add_member(panel->segments[i]);
        }
        work->sparse_members = {first, member_count - first};
    }

  private:
    void add_member(size_t s)
    {
        const rt_segment *segment = &matrix->cuts->segments[s];
        work->members.host[member_count++] = {segment->first_cell, (uint32_t)s,
                                              (uint32_t)segment->bins + 1,
                                              matrix->columns[s].zero_bin};
    }

    /* In shared memory, with so many columns as tall as the tallest of these members. */
    size_t cells_of(size_t first, size_t count, size_t columns) const
    {
        size_t tallest = 0;
        for (size_t m = first; m < first + count; m++)
            tallest = rt_max(tallest, work->members.host[m].cells);
        return tallest * columns + skew;
    }

    group *add_group(group_kind kind, rt_range members, size_t cost, size_t cells)
    {
        group *g = &work->groups.host[work->group_count++];
        g->kind = kind;
        g->members = work->members.device + members.first;
        g->member_count = (uint32_t)members.count;
        g->shared_cells = cells <= room ? (uint32_t)cells : 0;
        g->copies = 1;
        g->cost = (uint32_t)cost;
        g->cost_before = work->cost;
        work->cost += cost;
        work->shared_cells = rt_max(work->shared_cells, g->shared_cells);
        return g;
    }

    const rt_matrix *matrix;
    hist_workspace *work;
    size_t room, member_count = 0;
};

} // namespace

rt_status plan_groups(rt_histograms *h)
{
    hist_workspace *work = workspace_of(h);
    const size_t segments = h->matrix->cuts->segment_count;
    RT_TRY(work->members.reserve(&h->arena, h->context, segments + quad));
    RT_TRY(work->groups.reserve(&h->arena, h->context, segments));
    planner plan(h);
    plan.add_quads();
    plan.add_columns();
    plan.add_panels();
    RT_TRY(work->members.send(h->context, work->members.capacity));
    return work->groups.send(h->context, work->group_count);
}

} // namespace rt
