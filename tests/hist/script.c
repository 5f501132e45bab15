#include "script.h"

#include "runtime/collective/collective.h"
#include "support/float_modes.h"

#include <string.h>

/* NULL for all rows in order, else a shuffle or an ascending subset. Sets its length. */
static const uint32_t *random_list(size_t *length, size_t rows)
{
    *length = rows;
    if (one_in(3))
        return NULL;
    if (one_in(2))
        return random_order(rows);
    uint32_t *list = ARRAY(uint32_t, rows);
    const double share = one_in(4) ? 1 : random_uniform();
    *length = 0;
    for (uint32_t row = 0; row < rows; row++)
        if (random_uniform() < share)
            list[(*length)++] = row;
    return memcpy(ARRAY(uint32_t, *length), list, *length * sizeof *list);
}

static void plan_shard(script *sc, batch *b, size_t s, const uint32_t *slots)
{
    size_t length = 0;
    const uint32_t *list = b->lists[s] = random_list(&length, sc->ends[s + 1] - sc->ends[s]);
    uint32_t *rows = ARRAY(uint32_t, length);
    for (size_t i = 0; i < length; i++)
        rows[i] = sc->order[sc->ends[s] + (list ? list[i] : i)];

    const size_t parts = b->count * (one_in(2) ? 1 : 2); /* a learner skips every other child */
    const size_t *ends = random_boundaries(length, parts);
    const uint32_t *picks = random_order(parts);
    b->tasks[s] = ARRAY(rt_histogram_task, b->count);
    for (size_t t = 0; t < b->count; t++) {
        const size_t first = ends[picks[t]], count = ends[picks[t] + 1] - first;
        b->tasks[s][t] = (rt_histogram_task){.slot = slots[t], .first = first, .count = count};
        add_rows(sc->expected[slots[t]], &sc->reference, b->mask, rows + first, count);
    }
}

script random_script(const problem *whole, size_t shards, size_t most_slots)
{
    const size_t rows = whole->table.rows;
    script sc = {.problem = whole, .reference = reference_of(whole), .shards = shards};
    sc.slots = 1 + random_length(most_slots - 1);
    sc.order = one_in(2) ? identity_order(rows) : random_order(rows);
    sc.ends = random_boundaries(rows, shards);
    sc.expected = ARRAY(rt_pair *, sc.slots);
    sc.batch_count = 1 + random_below(MOST_BATCHES);
    for (batch *b = sc.batches; b < sc.batches + sc.batch_count; b++) {
        const uint32_t *slots = random_order(sc.slots);
        b->count = one_in(20) ? 0 : 1 + random_below(sc.slots);
        b->mask = one_in(3) ? random_flags(sc.reference.cuts.count) : NULL;
        for (size_t t = 0; t < b->count; t++)
            sc.expected[slots[t]] = ARRAY(rt_pair, sc.reference.cuts.cells);
        for (size_t s = 0; b->count && s < shards; s++)
            plan_shard(&sc, b, s, slots);
    }
    return sc;
}

static rt_status play_shard(const rt_context *context, void *script_)
{
    script *sc = script_;
    const size_t s = rt_rank(context);
    pipeline *p = &sc->pipelines[s];
    RT_TRY(pipeline_start(p, context, sc->slots));
    for (const batch *b = sc->batches; b < sc->batches + sc->batch_count; b++)
        RT_TRY(rt_histograms_build(p->histograms, p->gradients, b->lists[s], b->mask, b->tasks[s],
                                   b->count));
    const size_t cells = rt_cuts_cells(p->cuts);
    for (size_t slot = 0; cells == sc->reference.cuts.cells && slot < sc->slots; slot++)
        RT_TRY(rt_histograms_read(sc->built[s] + slot * cells, p->histograms, slot));
    return RT_OK;
}

void assert_plays(script sc, const rt_context *context, int float_mode)
{
    const size_t cells = sc.reference.cuts.cells;
    for (size_t s = 0; s < sc.shards; s++) {
        sc.pipelines[s] =
            pipeline_of_rows(sc.problem, sc.order + sc.ends[s], sc.ends[s + 1] - sc.ends[s]);
        sc.built[s] = ARRAY(rt_pair, sc.slots * cells);
    }
    set_float_mode(float_mode);
    const rt_status status = sc.shards == 1
                                 ? play_shard(context, &sc)
                                 : rt_run_shards(context, (int)sc.shards, play_shard, &sc);
    leave_float_mode(float_mode);
    assert_ok(status);

    for (pipeline *p = sc.pipelines; p < sc.pipelines + sc.shards; p++) {
        assert_same_cuts(p->cuts, sc.reference.cuts);
        assert_same_summary(rt_gradients_summary(p->gradients), &sc.reference);
        for (size_t slot = 0; slot < sc.slots; slot++)
            if (sc.expected[slot])
                assert_same_cells(sc.built[p - sc.pipelines] + slot * cells,
                                  as_sums(&sc.reference, sc.expected[slot], cells), cells);
        pipeline_free(p);
    }
}
