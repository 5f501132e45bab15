/* Each quantile's key lies in a range, which all ranks halve together until it has only that. */
#include "hist/cuts/quantiles.h"

#include "hist/cuts/kernels.h"
#include "runtime/collective/collective.h"
#include "runtime/threads/parallel.h"

enum { PROBES_PER_ITEM = 256 };

/* The greatest key is negated, so that both reduce by a minimum. */
typedef struct extremes {
    int64_t least, minus_greatest;
} extremes;

typedef struct weights {
    int64_t below, at;
} weights;

typedef struct search {
    const rt_context *context;
    rt_quantile *quantiles;
    extremes *ranges;
    /* The rest has an item for each quantile that the latest step took. */
    size_t count;
    size_t *open;
    rt_probe *probes;
    rt_place *places;
    extremes *neighbours;
    weights *weights;
} search;

static void answer_on_host(void *search_, rt_range block, size_t thread)
{
    (void)thread;
    const search *s = search_;
    for (size_t i = block.first; i < block.first + block.count; i++)
        if (!s->probes[i].list.on_gpu)
            s->places[i] = rt_answer_probe(s->probes[i]);
}

static rt_status answer_probes(search *s)
{
    bool any_on_gpu = false;
    for (size_t i = 0; i < s->count; i++)
        any_on_gpu |= s->probes[i].list.on_gpu;
    if (any_on_gpu)
        RT_TRY(rt_cuda_answer_probes(s->places, s->context, s->probes, s->count));
    rt_parallel_for_blocks(s->context, s->count, PROBES_PER_ITEM, answer_on_host, s);
    return RT_OK;
}

/* The places become those among all ranks' keys. */
static rt_status probe_all_ranks(search *s)
{
    RT_TRY(answer_probes(s));
    for (size_t i = 0; i < s->count; i++) {
        s->neighbours[i] = (extremes){s->places[i].next_key, -s->places[i].key};
        s->weights[i] = (weights){s->places[i].below, s->places[i].weight};
    }
    RT_TRY(rt_all_reduce(s->context, s->neighbours, 2 * s->count, RT_MIN_INT64));
    RT_TRY(rt_all_reduce(s->context, s->weights, 2 * s->count, RT_SUM_INT64));
    for (size_t i = 0; i < s->count; i++)
        s->places[i] = (rt_place){-s->neighbours[i].minus_greatest, s->neighbours[i].least,
                                  s->weights[i].below, s->weights[i].at};
    return RT_OK;
}

/* This rank's part of a target, rounded up. */
static int64_t own_target(const rt_quantile *q)
{
    __extension__ typedef unsigned __int128 wide;
    const rt_sorted *list = q->list;
    const int64_t own = list->on_gpu ? list->gpu_weight : rt_weight_before(list, list->count);
    return (int64_t)(((wide)q->target * (wide)own + (wide)list->total - 1) / (wide)list->total);
}

/* Each rank has found the same quantile of its own share. At the greatest of those every rank has
 * reached its part of the target, and below the least none has, so the answer lies between them. */
static rt_status open_ranges(search *s)
{
    for (size_t q = 0; q < s->count; q++) {
        s->open[q] = q;
        s->ranges[q] = s->probes[q].list.count ? (extremes){s->places[q].key, -s->places[q].key}
                                               : (extremes){INT64_MAX, INT64_MAX};
    }
    return rt_all_reduce(s->context, s->ranges, 2 * s->count, RT_MIN_INT64);
}

static void settle(rt_quantile *q, rt_place place)
{
    *q = (rt_quantile){q->list, q->target, place.key, place.next_key, place.below, place.weight};
}

/* Probes the middle of each open range, and keeps the half that has the answer. */
static rt_status halve_ranges(search *s)
{
    for (size_t i = 0; i < s->count; i++) {
        const extremes range = s->ranges[s->open[i]];
        const uint64_t width = (uint64_t)-range.minus_greatest - (uint64_t)range.least;
        s->probes[i] = (rt_probe){*s->quantiles[s->open[i]].list,
                                  (int64_t)((uint64_t)range.least + width / 2), false};
    }
    RT_TRY(probe_all_ranks(s));
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++) {
        const size_t q = s->open[i];
        const rt_place place = s->places[i];
        if (place.below + place.weight < s->quantiles[q].target) {
            s->ranges[q].least = place.next_key;
        } else if (place.below < s->quantiles[q].target) {
            settle(&s->quantiles[q], place);
            continue;
        } else {
            s->ranges[q].minus_greatest = -place.key;
        }
        s->open[kept++] = q;
    }
    s->count = kept;
    return RT_OK;
}

rt_status rt_find_quantiles(rt_quantile *quantiles, size_t count, const rt_context *context)
{
    RT_SCOPED rt_arena scratch = {0};
    search s = {.context = context,
                .quantiles = quantiles,
                .count = count,
                .probes = RT_NEW(&scratch, rt_probe, count),
                .places = RT_NEW(&scratch, rt_place, count)};
    RT_TRY(rt_arena_status(&scratch));
    for (size_t q = 0; q < count; q++)
        s.probes[q] = (rt_probe){*quantiles[q].list, own_target(&quantiles[q]), true};
    RT_TRY(answer_probes(&s));
    if (rt_ranks(context) == 1) {
        for (size_t q = 0; q < count; q++)
            settle(&quantiles[q], s.places[q]);
        return RT_OK;
    }

    s.ranges = RT_NEW(&scratch, extremes, count);
    s.open = RT_NEW(&scratch, size_t, count);
    s.neighbours = RT_NEW(&scratch, extremes, count);
    s.weights = RT_NEW(&scratch, weights, count);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(open_ranges(&s));
    while (s.count) /* at most 65 times */
        RT_TRY(halve_ranges(&s));
    return RT_OK;
}
