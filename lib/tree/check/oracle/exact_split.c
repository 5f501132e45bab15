#include "tree/check/oracle/exact_split.h"

#include "split/splitter.h"

#include <stdlib.h>

enum { WHOLE, RUNNING, LEFT, RIGHT, SUM_COUNT };

/* A node's step, and by how much it lowers twice the regularised loss. */
typedef struct outcome {
    rt_fraction step, score;
} outcome;

struct rt_exact_search {
    const rt_splitter *splitter;
    const rt_growing_node *node;
    rt_exact_sums *sums;
    rt_spare spare;
    outcome whole, left, right;
    rt_fraction bound, gain, best_gain, own_gain;
    rt_choice_of_split best;
    uint32_t seen; /* bins of the segment in hand */
    bool own_is_allowed, best_is_own;
};

rt_exact_sums *rt_new_sums(rt_arena *arena, size_t count, mpfr_prec_t precision)
{
    rt_exact_sums *sums = RT_NEW(arena, rt_exact_sums, count);
    mpfr_ptr numbers = rt_new_numbers(arena, 2 * count, precision);
    for (size_t i = 0; sums && numbers && i < count; i++)
        sums[i] = (rt_exact_sums){numbers + 2 * i, numbers + 2 * i + 1, 0};
    return numbers ? sums : NULL;
}

void rt_clear_sums(rt_exact_sums *sums)
{
    mpfr_set_zero(sums->gradient, 1);
    mpfr_set_zero(sums->hessian, 1);
    sums->rows = 0;
}

static void combine(rt_exact_sums *result, const rt_exact_sums *a, int sign, const rt_exact_sums *b)
{
    (sign > 0 ? mpfr_add : mpfr_sub)(result->gradient, a->gradient, b->gradient, MPFR_RNDN);
    (sign > 0 ? mpfr_add : mpfr_sub)(result->hessian, a->hessian, b->hessian, MPFR_RNDN);
    result->rows = sign > 0 ? a->rows + b->rows : a->rows - b->rows;
}

static bool is_seen(const rt_exact_sums *cell)
{
    return !mpfr_zero_p(cell->gradient) || !mpfr_zero_p(cell->hessian);
}

static rt_fraction pair_at(mpfr_ptr numbers, size_t index)
{
    return (rt_fraction){numbers + 2 * index, numbers + 2 * index + 1};
}

rt_status rt_search_begin(rt_exact_search **search, rt_arena *arena, mpfr_prec_t precision,
                          const rt_splitter *splitter, const rt_growing_node *node)
{
    rt_exact_search *s = *search = RT_NEW(arena, rt_exact_search, 1);
    RT_TRY(rt_arena_status(arena));
    *s = (rt_exact_search){.splitter = splitter,
                           .node = node,
                           .sums = rt_new_sums(arena, SUM_COUNT, precision),
                           .best_is_own = node->split.gain == 0};
    mpfr_ptr numbers = rt_new_numbers(arena, 22, precision);
    RT_TRY(rt_arena_status(arena));
    s->spare = (rt_spare){numbers, numbers + 1};
    s->whole = (outcome){pair_at(numbers, 1), pair_at(numbers, 2)};
    s->left = (outcome){pair_at(numbers, 3), pair_at(numbers, 4)};
    s->right = (outcome){pair_at(numbers, 5), pair_at(numbers, 6)};
    s->bound = pair_at(numbers, 7);
    s->gain = pair_at(numbers, 8);
    s->best_gain = pair_at(numbers, 9);
    s->own_gain = pair_at(numbers, 10);
    rt_fraction_set_double(s->best_gain, splitter->options.gamma);
    rt_fraction_set_double(s->own_gain, 0);
    return RT_OK;
}

/* Whether the step lies beyond a bound, on the side that `sign` gives. */
static bool passes(rt_exact_search *s, rt_fraction step, int sign, double bound)
{
    rt_fraction_set_double(s->bound, bound);
    return isfinite(bound) && rt_fraction_compare(step, s->bound, s->spare) * sign > 0;
}

/* The score of a step w is -(2 G w + (H + lambda) w^2 + 2 alpha |w|). Needs H > 0. */
static void solve(outcome out, rt_exact_search *s, const rt_exact_sums *sums)
{
    const rt_split_options *o = &s->splitter->options;
    const int sign = mpfr_cmp_d(sums->gradient, o->alpha) > 0    ? 1
                     : mpfr_cmp_d(sums->gradient, -o->alpha) < 0 ? -1
                                                                 : 0;
    mpfr_d_sub(out.step.top, sign * o->alpha, sums->gradient, MPFR_RNDN);
    if (!sign)
        mpfr_set_zero(out.step.top, 1);
    mpfr_add_d(out.step.bottom, sums->hessian, o->lambda, MPFR_RNDN);

    const rt_bounds bounds = s->node->bounds;
    const bool below = passes(s, out.step, -1, bounds.lower);
    if (!below && !passes(s, out.step, 1, bounds.upper)) {
        rt_fraction_set(out.score, out.step);
        mpfr_sqr(out.score.top, out.score.top, MPFR_RNDN);
        return;
    }
    const double w = below ? bounds.lower : bounds.upper;
    rt_fraction_set_double(out.score, copysign(o->alpha, w));
    mpfr_add(out.score.top, out.score.top, sums->gradient, MPFR_RNDN);
    mpfr_mul_d(out.score.top, out.score.top, 2, MPFR_RNDN);
    mpfr_mul_d(s->spare.a, out.step.bottom, w, MPFR_RNDN);
    mpfr_add(out.score.top, out.score.top, s->spare.a, MPFR_RNDN);
    mpfr_mul_d(out.score.top, out.score.top, -w, MPFR_RNDN);
    rt_fraction_set_double(out.step, w);
}

static bool is_large_enough(const rt_exact_search *s, const rt_exact_sums *child)
{
    const rt_split_options *o = &s->splitter->options;
    return mpfr_cmp_d(child->hessian, o->min_child_weight) >= 0 &&
           child->rows >= o->min_child_samples;
}

/* Sets `gain` for the split with LEFT, of so many levels, on its left, and says whether that split
 * is allowed. The charge counts as a setting, and is the splitter's own. */
static bool weigh_split(rt_exact_search *s, size_t segment, uint32_t levels)
{
    rt_exact_sums *sums = s->sums;
    combine(&sums[RIGHT], &sums[WHOLE], -1, &sums[LEFT]);
    if (mpfr_zero_p(sums[LEFT].hessian) || mpfr_zero_p(sums[RIGHT].hessian))
        return false;
    solve(s->left, s, &sums[LEFT]);
    solve(s->right, s, &sums[RIGHT]);
    rt_fraction_add(s->gain, s->left.score, 1, s->right.score, s->spare);
    rt_fraction_add(s->gain, s->gain, -1, s->whole.score, s->spare);
    const rt_split charge = {
        .gain = rt_charge_for(rt_charge_of(s->splitter, segment), levels, s->seen)};
    rt_fraction_set_double(s->bound, fmin(rt_split_gain(s->splitter, &charge), DBL_MAX));
    rt_fraction_add(s->gain, s->gain, -1, s->bound, s->spare);
    const int direction = rt_direction_of(s->splitter, segment);
    return is_large_enough(s, &sums[LEFT]) && is_large_enough(s, &sums[RIGHT]) &&
           (!direction ||
            rt_fraction_compare(s->right.step, s->left.step, s->spare) * direction > 0);
}

typedef struct place {
    size_t bin;
    rt_fraction key;
    rt_spare spare;
} place;

static int by_key(const void *a_, const void *b_)
{
    const place *a = a_, *b = b_;
    const int order = rt_fraction_compare(a->key, b->key, a->spare);
    return order ? order : a->bin < b->bin ? -1 : 1;
}

/* Lists the bins that the node has seen, in the order in which they are split. */
static rt_status list_places(place **places, size_t *count, rt_arena *arena,
                             const rt_exact_search *s, const rt_segment *segment,
                             const rt_exact_sums *cells)
{
    const bool ordered = rt_is_ordered(s->splitter, segment);
    *places = RT_NEW(arena, place, segment->bins);
    mpfr_ptr bottoms =
        rt_new_numbers(arena, ordered ? segment->bins : 0, mpfr_get_prec(s->spare.a));
    RT_TRY(rt_arena_status(arena));
    for (size_t bin = 0; bin < segment->bins; bin++) {
        if (!is_seen(&cells[bin]))
            continue;
        if (ordered)
            mpfr_add_d(bottoms + bin, cells[bin].hessian, s->splitter->options.lambda, MPFR_RNDN);
        (*places)[(*count)++] =
            (place){bin, {cells[bin].gradient, ordered ? bottoms + bin : NULL}, s->spare};
    }
    if (ordered)
        qsort(*places, *count, sizeof **places, by_key);
    return RT_OK;
}

static void weigh_own_split(rt_exact_search *s, const rt_exact_sums *cells)
{
    const rt_split *own = &s->node->split;
    const size_t bins = s->splitter->cuts->segments[own->segment].bins;
    const rt_route route = {.last_left = own->bin,
                            .missing_bin = (uint32_t)bins,
                            .missing_left = own->missing_left,
                            .apart = s->node->apart};
    rt_clear_sums(&s->sums[LEFT]);
    uint32_t levels = 0;
    for (uint32_t bin = 0; bin <= bins; bin++) {
        if (rt_bin_goes_left(&route, bin)) {
            combine(&s->sums[LEFT], &s->sums[LEFT], 1, &cells[bin]);
            levels += bin < bins && is_seen(&cells[bin]);
        }
    }
    rt_fraction_set_double(s->gain, 0);
    s->own_is_allowed = weigh_split(s, own->segment, levels);
    rt_fraction_set(s->own_gain, s->gain);
}

/* `next` is the next bin that the node has seen, or the number of bins. */
static void offer(rt_exact_search *s, size_t index, size_t bin, size_t next, uint32_t levels,
                  bool missing_left, bool saw_missing)
{
    if (!weigh_split(s, index, levels) || rt_fraction_compare(s->gain, s->best_gain, s->spare) <= 0)
        return;
    const rt_segment *segment = &s->splitter->cuts->segments[index];
    const rt_split *own = &s->node->split;
    rt_fraction_set(s->best_gain, s->gain);
    s->best = (rt_choice_of_split){
        true, segment->feature, segment->categorical ? NAN : rt_threshold_after(segment, bin, next),
        saw_missing ? missing_left
                    : mpfr_greaterequal_p(s->sums[LEFT].hessian, s->sums[RIGHT].hessian),
        0};
    s->best_is_own =
        own->gain > 0 && own->segment == index &&
        (segment->categorical
             ? s->own_is_allowed && rt_fraction_compare(s->gain, s->own_gain, s->spare) == 0
             : s->best.threshold == s->node->threshold &&
                   s->best.missing_left == own->missing_left);
}

rt_status rt_search_segment(rt_exact_search *s, size_t index, const rt_exact_sums *cells)
{
    const rt_segment *segment = &s->splitter->cuts->segments[index];
    const rt_exact_sums *missing = &cells[segment->bins];
    rt_exact_sums *sums = s->sums;
    rt_clear_sums(&sums[WHOLE]);
    for (size_t bin = 0; bin <= segment->bins; bin++)
        combine(&sums[WHOLE], &sums[WHOLE], 1, &cells[bin]);
    if (mpfr_zero_p(sums[WHOLE].hessian))
        return RT_OK;
    solve(s->whole, s, &sums[WHOLE]);

    RT_SCOPED rt_arena scratch = {0};
    place *places = NULL;
    size_t count = 0;
    RT_TRY(list_places(&places, &count, &scratch, s, segment, cells));
    s->seen = (uint32_t)count;
    if (s->node->split.gain > 0 && s->node->split.segment == index)
        weigh_own_split(s, cells);
    for (size_t i = 0; i < count; i++) {
        const size_t bin = places[i].bin, next = i + 1 < count ? places[i + 1].bin : segment->bins;
        const uint32_t levels = rt_is_one_hot(s->splitter, segment) ? 1 : (uint32_t)i + 1;
        if (levels == 1)
            rt_clear_sums(&sums[RUNNING]);
        combine(&sums[RUNNING], &sums[RUNNING], 1, &cells[bin]);
        combine(&sums[LEFT], &sums[RUNNING], 1, missing);
        if (is_seen(missing))
            offer(s, index, bin, next, levels, true, true);
        combine(&sums[LEFT], &sums[LEFT], -1, missing);
        offer(s, index, bin, next, levels, false, is_seen(missing));
    }
    return RT_OK;
}

bool rt_search_dissents(rt_dissent *dissent, rt_exact_search *s)
{
    const rt_split *own = &s->node->split;
    if (own->gain > 0)
        dissent->chosen =
            (rt_choice_of_split){true, s->splitter->cuts->segments[own->segment].feature,
                                 s->node->apart ? NAN : s->node->threshold, own->missing_left,
                                 rt_fraction_value(s->own_gain)};
    dissent->exact = s->best;
    dissent->exact.gain = s->best.splits ? rt_fraction_value(s->best_gain) : 0;
    return !s->best_is_own;
}
