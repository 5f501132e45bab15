/* The pairs of `auc`: each output's rows are sorted by score, and joined into ever longer runs. */
#include "hist/sorting/cuda/sort.cuh"
#include "tree/loss/cuda/rows.cuh"

extern "C" {
#include "hist/sorting/weights.h"
#include "tree/metrics/kernels.h"
}

namespace rt
{
namespace
{

constexpr size_t joined_at_once = 16; /* by a thread */

struct kept_scores {
    labelled_rows rows;
    const int64_t *steps; /* of each row's weight, or NULL */
    sorter sorted;        /* a list for each output */
    rt_scored_run *runs[2];
};

RS_KERNEL score_rows(rt_keys scored, labelled_rows rows, const int64_t *steps)
{
    const size_t outputs = rows.responses.outputs;
    for (size_t row = simt::grid_thread(); row < rows.count; row += simt::grid_threads()) {
        const double *scores =
            outputs == 1 ? rows.margins + row : rows.respond(row, RT_LINK_SOFTMAX);
        const int64_t weight = steps ? steps[row] : 1;
        for (size_t k = 0; k < outputs; k++) {
            scored.keys[k * rows.count + row] = rt_key_of(scores[k * RT_BLOCK_ROWS]);
            scored.weights[k * rows.count + row] =
                rows.labels[row] == rt_scored_class(k, outputs) ? weight : -weight;
        }
    }
}

RS_DEVICE rt_scored_run run_at(rt_keys rows, size_t i)
{
    return rt_run_of_row(rows.keys[i], rows.weights[i]);
}

RS_DEVICE rt_scored_run run_at(const rt_scored_run *runs, size_t i)
{
    return runs[i];
}

/* Shortens each of the lists from `length` items to `shorter`. */
template <class Items>
RS_NARROW_KERNEL join_runs(rt_scored_run *joined, Items items, size_t lists, size_t length,
                           size_t shorter)
{
    const size_t own = simt::grid_thread(), list = own / shorter;
    if (list >= lists)
        return;
    const size_t first = own % shorter * joined_at_once;
    rt_scored_run run = {};
    for (size_t i = first; i < first + joined_at_once && i < length; i++)
        run = rt_join_runs(run, run_at(items, list * length + i));
    joined[own] = run;
}

size_t shortened(size_t length)
{
    return rt_max(rt_ceil_div(length, joined_at_once), 1);
}

template <class Items>
rt_status join(rt_scored_run *joined, const rt_context *context, Items items, size_t lists,
               size_t length)
{
    return launch(join_runs<Items>, narrow_threads(context, lists * shortened(length)), joined,
                  items, lists, length, shortened(length));
}

rt_status keep_scores(rt_dataset *data, const rt_context *context, const rt_model *model)
{
    if (data->kept_scores)
        return RT_OK;
    rt_arena *arena = &data->arena;
    const size_t rows = data->table.rows, outputs = model->outputs;
    kept_scores made = {}, *kept = nullptr;
    RT_TRY(find_labelled_rows(&made.rows, data, context, model));
    RT_TRY(rt_weights_in_steps(&made.steps, arena, context, &data->table));
    if (made.steps)
        RT_TRY(rt_move_to_device(&made.steps, arena, context, rows * sizeof *made.steps));
    RT_TRY(made.sorted.create(arena, context, outputs, rows, true));
    RT_TRY(RT_NEW_ON_DEVICE(made.runs[0], arena, context, outputs * shortened(rows)));
    RT_TRY(RT_NEW_ON_DEVICE(made.runs[1], arena, context, outputs * shortened(shortened(rows))));
    RT_TRY(create(&kept, &data->kept_scores, arena));
    *kept = made;
    return RT_OK;
}

rt_status count_pairs(rt_scored_run *runs, const rt_context *context, const rt_dataset *data)
{
    auto *kept = static_cast<kept_scores *>(data->kept_scores);
    sorter &sorted = kept->sorted;
    RT_TRY(launch(score_rows, one_wave(context, sorted.length), sorted.items, kept->rows,
                  kept->steps));
    RT_TRY(sorted.sort(context, 0));
    rt_scored_run *latest = kept->runs[0], *next = kept->runs[1];
    RT_TRY(join(latest, context, sorted.items, sorted.lists, sorted.length));
    for (size_t length = shortened(sorted.length); length > 1; length = shortened(length)) {
        RT_TRY(join(next, context, latest, sorted.lists, length));
        std::swap(latest, next);
    }
    return rt_fetch(runs, context, latest, sorted.lists * sizeof *runs);
}

} // namespace
} // namespace rt

const rt_auc_kernels rt_cuda_auc_kernels = {rt::keep_scores, rt::count_pairs};
