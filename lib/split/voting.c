#include "split/voting.h"

#include "hist/histograms/staging.h"
#include "runtime/collective/collective.h"

#include <stdlib.h>

/* A gain of 0 leaves a place on the ballot blank. */
typedef struct nominee {
    double gain;
    uint64_t segment;
} nominee;

typedef struct candidate {
    size_t votes, segment;
    double gain; /* the best on any rank */
} candidate;

struct rt_voter {
    rt_arena arena;
    const rt_context *context;
    const rt_cuts *cuts;
    rt_splitter *splitter, *own_splitter;
    rt_histograms *pools[2]; /* of gradients, and of counts or NULL */
    size_t top_k;
    candidate *candidates; /* for each segment */

    /* The batch in hand. */
    rt_split_node *nodes;
    rt_split *own_splits;           /* for each node and segment */
    nominee *ballots, *all_ballots; /* `top_k` for each node, and the same for each rank */
    bool *elected;                  /* for each node and segment */
    rt_pair *own_cells[2];          /* of the elected segments, while the sums take their place */
};

/* A rank with a share of the rows has that share of each penalty and limit. */
static rt_status create_own_splitter(rt_voter *v)
{
    size_t rows = v->pools[0]->matrix->rows;
    RT_TRY(rt_all_reduce_size(v->context, &rows, RT_SUM_INT64));
    const double share = (double)v->pools[0]->matrix->rows / (double)rows;
    rt_split_options o = v->splitter->options;
    o.lambda *= share;
    o.alpha *= share;
    o.gamma *= share;
    o.min_child_weight *= share;
    o.min_child_samples = (size_t)((double)o.min_child_samples * share);
    return rt_splitter_create_with(&v->own_splitter, v->pools[0], &o, RT_EVALUATOR_PER_SEGMENT,
                                   NULL);
}

rt_status rt_voter_create(rt_voter **voter, rt_splitter *splitter, rt_histograms *histograms,
                          rt_histograms *counts, size_t top_k)
{
    rt_arena arena = {0};
    rt_voter *v = *voter = RT_NEW(&arena, rt_voter, 1);
    RT_TRY(rt_arena_status(&arena));
    *v = (rt_voter){.arena = arena,
                    .context = histograms->context,
                    .cuts = splitter->cuts,
                    .splitter = splitter,
                    .pools = {histograms, counts},
                    .top_k = rt_min(top_k, splitter->cuts->segment_count)};
    RT_TRY(RT_RESERVE(&v->arena, v->candidates, v->cuts->segment_count));
    return create_own_splitter(v);
}

void rt_voter_free(rt_voter *v)
{
    if (!v)
        return;
    rt_splitter_free(v->own_splitter);
    rt_arena_release(&v->arena);
}

static rt_status reserve_batch(rt_voter *v, size_t count)
{
    RT_TRY(RT_RESERVE(&v->arena, v->nodes, count));
    RT_TRY(RT_RESERVE(&v->arena, v->own_splits, count * v->cuts->segment_count));
    RT_TRY(RT_RESERVE(&v->arena, v->ballots, count * v->top_k));
    RT_TRY(RT_RESERVE(&v->arena, v->all_ballots, rt_ranks(v->context) * count * v->top_k));
    return RT_RESERVE(&v->arena, v->elected, count * v->cuts->segment_count);
}

static rt_range cells_of(const rt_voter *v, size_t segment)
{
    return (rt_range){v->cuts->segments[segment].first_cell, v->cuts->segments[segment].bins + 1};
}

static int by_standing(const void *a_, const void *b_)
{
    const candidate *a = a_, *b = b_;
    if (a->votes != b->votes)
        return a->votes > b->votes ? -1 : 1;
    if (a->gain != b->gain)
        return a->gain > b->gain ? -1 : 1;
    return a->segment < b->segment ? -1 : 1;
}

/* Moves the candidates that have a vote to the front, in order, and counts them. */
static size_t rank_candidates(const rt_voter *v)
{
    size_t count = 0;
    for (size_t s = 0; s < v->cuts->segment_count; s++)
        if (v->candidates[s].votes)
            v->candidates[count++] = v->candidates[s];
    qsort(v->candidates, count, sizeof *v->candidates, by_standing);
    return count;
}

/* ---- Nominating ---- */

/* The cells of any segment that was built add up to the node's total on this rank. */
static rt_status find_own_totals(rt_voter *v, const rt_split_node *nodes, size_t count)
{
    rt_histograms *h = v->pools[0];
    h->piece_count = 0;
    for (size_t n = 0; n < count; n++) {
        size_t segment = 0;
        while (segment + 1 < v->cuts->segment_count && !rt_may_split(&nodes[n], segment))
            segment++;
        rt_list_piece(h, nodes[n].slot, cells_of(v, segment));
    }
    RT_TRY(rt_stage(h));
    for (size_t n = 0; n < count; n++) {
        const rt_piece piece = h->pieces.host[n];
        v->nodes[n] = nodes[n];
        v->nodes[n].total = (rt_pair){0};
        for (size_t i = piece.first_staged; i < piece.first_staged + piece.count; i++)
            v->nodes[n].total = rt_pair_add(h->sums, v->nodes[n].total, h->staging.host[i]);
    }
    return RT_OK;
}

static void fill_ballot(nominee *ballot, const rt_voter *v, const rt_split *splits)
{
    for (size_t s = 0; s < v->cuts->segment_count; s++)
        v->candidates[s] = (candidate){splits[s].gain > 0, s, splits[s].gain};
    const size_t count = rank_candidates(v);
    for (size_t i = 0; i < v->top_k; i++)
        ballot[i] =
            i < count ? (nominee){v->candidates[i].gain, v->candidates[i].segment} : (nominee){0};
}

static rt_status cast_ballots(rt_voter *v, const rt_gradient_summary *summary,
                              const rt_split_node *nodes, size_t count)
{
    RT_TRY(find_own_totals(v, nodes, count));
    RT_TRY(rt_splitter_evaluate_segments(v->own_splits, v->own_splitter, summary, v->nodes, count));
    for (size_t n = 0; n < count; n++)
        fill_ballot(v->ballots + n * v->top_k, v, v->own_splits + n * v->cuts->segment_count);
    return rt_all_gather_equal(v->all_ballots, v->context, v->ballots,
                               count * v->top_k * sizeof *v->ballots);
}

/* ---- Electing ---- */

/* A rank's ballot for the node is `stride` after that of the rank before. Seats that the votes
 * leave open go to the lowest segments. */
static void elect(bool *elected, const rt_voter *v, const rt_split_node *node,
                  const nominee *ballots, size_t stride)
{
    const size_t segments = v->cuts->segment_count, seats = RT_SEATS_PER_NOMINEE * v->top_k;
    for (size_t s = 0; s < segments; s++) {
        v->candidates[s] = (candidate){.segment = s};
        elected[s] = false;
    }
    for (size_t rank = 0; rank < rt_ranks(v->context); rank++) {
        const nominee *ballot = ballots + rank * stride;
        for (size_t i = 0; i < v->top_k && ballot[i].gain > 0; i++) {
            candidate *c = &v->candidates[ballot[i].segment];
            c->votes++;
            c->gain = fmax(c->gain, ballot[i].gain);
        }
    }
    size_t taken = rt_min(rank_candidates(v), seats);
    for (size_t i = 0; i < taken; i++)
        elected[v->candidates[i].segment] = true;
    for (size_t s = 0; s < segments && taken < seats; s++) {
        taken += !elected[s] && rt_may_split(node, s);
        elected[s] |= rt_may_split(node, s);
    }
}

/* The sums stand in the slots only for the evaluation: children are found by subtracting a rank's
 * own cells. */
static rt_status add_elected(rt_voter *v, size_t pool, size_t count)
{
    rt_histograms *h = v->pools[pool];
    h->piece_count = 0;
    for (size_t n = 0; n < count; n++)
        for (size_t s = 0; s < v->cuts->segment_count; s++)
            if (v->nodes[n].mask[s])
                rt_list_piece(h, v->nodes[n].slot, cells_of(v, s));
    RT_TRY(rt_stage(h));
    RT_TRY(RT_RESERVE(&v->arena, v->own_cells[pool], rt_listed_cells(h)));
    memcpy(v->own_cells[pool], h->staging.host, rt_listed_cells(h) * sizeof(rt_pair));
    RT_TRY(rt_add_staged(h));
    return rt_unstage(h);
}

static rt_status restore_elected(const rt_voter *v, size_t pool)
{
    rt_histograms *h = v->pools[pool];
    memcpy(h->staging.host, v->own_cells[pool], rt_listed_cells(h) * sizeof(rt_pair));
    return rt_unstage(h);
}

rt_status rt_voter_evaluate(rt_split *splits, rt_voter *v, const rt_gradient_summary *summary,
                            const rt_split_node *nodes, size_t count)
{
    if (!v->cuts->segment_count)
        return rt_splitter_evaluate(splits, v->splitter, summary, nodes, count);
    RT_TRY(reserve_batch(v, count));
    RT_TRY(cast_ballots(v, summary, nodes, count));
    for (size_t n = 0; n < count; n++) {
        bool *elected = v->elected + n * v->cuts->segment_count;
        elect(elected, v, &nodes[n], v->all_ballots + n * v->top_k, count * v->top_k);
        v->nodes[n] = nodes[n];
        v->nodes[n].mask = elected;
    }
    const size_t pools = v->pools[1] ? 2 : 1;
    for (size_t pool = 0; pool < pools; pool++)
        RT_TRY(add_elected(v, pool, count));
    RT_TRY(rt_splitter_evaluate(splits, v->splitter, summary, v->nodes, count));
    for (size_t pool = 0; pool < pools; pool++)
        RT_TRY(restore_elected(v, pool));
    return RT_OK;
}
