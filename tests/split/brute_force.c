#include "brute_force.h"

#include <stdlib.h>

static double lambda_of(const search *s)
{
    return ldexp(s->options.lambda, -s->hessian_exponent);
}

static double alpha_of(const search *s)
{
    return ldexp(s->options.alpha, -s->gradient_exponent);
}

static double gamma_of(const search *s)
{
    return ldexp(s->options.gamma, s->hessian_exponent - 2 * s->gradient_exponent);
}

static double shrink(const search *s, int64_t gradient)
{
    return copysign(fmax(fabs((double)gradient) - alpha_of(s), 0), (double)gradient);
}

static double clip(const search *s, int64_t gradient)
{
    return copysign(fmin(fabs((double)gradient), alpha_of(s)), (double)gradient);
}

double specified_step(const search *s, rt_pair total)
{
    if (total.hessian == 0)
        return 0;
    return ldexp(-shrink(s, total.gradient) / ((double)total.hessian + lambda_of(s)),
                 s->gradient_exponent - s->hessian_exponent);
}

static double gain_if_allowed(const search *s, rt_pair total, rt_pair left)
{
    const double lambda = lambda_of(s), h = (double)total.hessian;
    const double hl = (double)left.hessian, hr = (double)(total.hessian - left.hessian);
    const double t = shrink(s, total.gradient), l = shrink(s, left.gradient);
    const double r = shrink(s, total.gradient - left.gradient);
    const double a = hl + lambda, b = hr + lambda, d = l * b - r * a;
    double spread = d * d / (a * b);
    const double clipped = clip(s, left.gradient) + clip(s, total.gradient - left.gradient);
    if (alpha_of(s) > 0)
        spread = spread + (clip(s, total.gradient) - clipped) * (l + r + t);
    const double gain = (spread - t * t * (lambda / (h + lambda))) * (1 / (h + 2 * lambda));

    const double least = fmax(ldexp(s->options.min_child_weight, -s->hessian_exponent), 0x1p-1022);
    return fmin(hl, hr) >= least && isfinite(gain) && gain > gamma_of(s) ? gain : 0;
}

static double gain_once_charged(const search *s, uint32_t segment, double gain, size_t levels)
{
    if (!s->options.charges)
        return gain;
    const rt_charge charge = s->options.charges[segment];
    const double paid = charge.per_split * s->noise + charge.per_level * s->noise * (double)levels;
    return gain - paid > gamma_of(s) ? gain - paid : 0;
}

static bool is_seen(rt_pair cell)
{
    return cell.gradient != 0 || cell.hessian != 0;
}

static rt_pair plus(rt_pair a, rt_pair b)
{
    return (rt_pair){a.gradient + b.gradient, a.hessian + b.hessian};
}

typedef struct candidate {
    double key;
    uint32_t bin, place;
} candidate;

static int by_key_then_bin(const void *a_, const void *b_)
{
    const candidate *a = a_, *b = b_;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (int)a->bin - (int)b->bin;
}

static size_t list_candidates(candidate *list, const search *s, const rt_pair *cells, size_t bins,
                              bool ordered)
{
    size_t count = 0;
    for (uint32_t bin = 0; bin < bins; bin++) {
        if (is_seen(cells[bin])) {
            const double h = (double)cells[bin].hessian + lambda_of(s);
            list[count++] = (candidate){(double)cells[bin].gradient / h, bin, bin};
        }
    }
    if (ordered) {
        qsort(list, count, sizeof *list, by_key_then_bin);
        for (uint32_t place = 0; place < count; place++)
            list[place].place = place;
    }
    return count;
}

/* Splits are tried in the order that breaks ties, so only a higher gain replaces the best. */
static void try_segment(verdict *best, const search *s, uint32_t index, const rt_pair *cells,
                        rt_pair total)
{
    const rt_segment *segment = rt_cuts_segment(s->cuts, index);
    const bool one_hot = segment->categorical && segment->bins < s->options.max_cat_to_onehot;
    const rt_pair missing = cells[segment->bins];
    candidate *list = ARRAY(candidate, segment->bins);
    const size_t count =
        list_candidates(list, s, cells, segment->bins, segment->categorical && !one_hot);

    size_t winner = count;
    rt_pair present = {0};
    for (size_t i = 0; i < count; i++) {
        present = one_hot ? cells[list[i].bin] : plus(present, cells[list[i].bin]);
        const bool heavier = (double)present.hessian >= (double)(total.hessian - present.hessian);
        const size_t on_left = one_hot ? 1 : i + 1, on_right = count - on_left;
        const size_t levels = !segment->categorical ? 0 : on_left < on_right ? on_left : on_right;
        for (int missing_left = 1; missing_left >= 0; missing_left--) {
            const rt_pair left = missing_left ? plus(present, missing) : present;
            const double gain =
                gain_once_charged(s, index, gain_if_allowed(s, total, left), levels);
            if (gain > best->split.gain && (is_seen(missing) || missing_left == heavier)) {
                *best = (verdict){{gain, index, list[i].place, missing_left, left}, NULL};
                winner = i;
            }
        }
    }
    if (winner < count && segment->categorical) {
        bool *apart = ARRAY(bool, segment->bins);
        for (size_t i = 0; i < count; i++)
            apart[list[i].bin] = (one_hot ? i == winner : i <= winner) != best->split.missing_left;
        best->apart = apart;
    }
}

verdict try_every_split(const search *s, const rt_pair *cells, const rt_split_node *node)
{
    verdict best = {0};
    for (uint32_t i = 0; i < rt_cuts_segments(s->cuts); i++)
        if (!node->mask || node->mask[i])
            try_segment(&best, s, i, cells + rt_cuts_segment(s->cuts, i)->first_cell, node->total);
    return best;
}

void assert_same_split(const rt_split *got, const rt_split *expected)
{
    cr_assert(got->segment == expected->segment && got->bin == expected->bin &&
                  got->missing_left == expected->missing_left,
              "segment %u, bin %u, missing left %d, gain %a; not %u, %u, %d, %a (%s)", got->segment,
              got->bin, got->missing_left, got->gain, expected->segment, expected->bin,
              expected->missing_left, expected->gain, replay());
    assert_same_bits(got->gain, expected->gain);
    assert_that(got->left.gradient == expected->left.gradient);
    assert_that(got->left.hessian == expected->left.hessian);
}
