/* Each histogram is summed again from the table's own values, so binning is checked with it. */
#include "runtime/collective/collective.h"
#include "split/splitter.h"
#include "tree/check/oracle/exact_split.h"

#include <stdlib.h>

enum { FIRST_PRECISION = 512 };

struct rt_oracle {
    rt_arena arena;
    rt_observer observer;
    rt_findings findings;
    rt_dissent *dissents;
    size_t tree, earlier_dissents; /* than that tree */
    mpfr_prec_t precision;         /* doubled whenever it proves too small to be exact */
    const rt_inputs *inputs;
    rt_pair *unrounded;
};

static size_t bin_of(const rt_segment *segment, double x)
{
    if (isnan(x) || segment->categorical)
        return isnan(x) ? segment->bins : (size_t)x;
    size_t low = 0, high = segment->bins - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (x <= segment->thresholds[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void sum_cells(rt_exact_sums *cells, const rt_oracle *o, const rt_segment *segment,
                      const uint32_t *rows, rt_range stretch)
{
    for (size_t bin = 0; bin <= segment->bins; bin++)
        rt_clear_sums(&cells[bin]);
    for (const uint32_t *row = rows + stretch.first; row < rows + stretch.first + stretch.count;
         row++) {
        double x;
        rt_column_read(&x, &o->inputs->table.features[segment->feature], *row, 1);
        rt_exact_sums *cell = &cells[bin_of(segment, x)];
        mpfr_add_d(cell->gradient, cell->gradient,
                   rt_sum_value(RT_SUMS_FLOAT64, o->unrounded[*row].gradient), MPFR_RNDN);
        mpfr_add_d(cell->hessian, cell->hessian,
                   rt_sum_value(RT_SUMS_FLOAT64, o->unrounded[*row].hessian), MPFR_RNDN);
        cell->rows++;
    }
}

typedef struct claim {
    rt_sum_type type;
    int64_t sum;
    int exponent;
    double bound; /* in steps */
} claim;

static void judge(rt_cell_errors *errors, mpfr_ptr gap, claim c, mpfr_srcptr truth)
{
    if (c.type == RT_SUMS_EXACT)
        mpfr_set_si(gap, c.sum, MPFR_RNDN);
    else
        mpfr_set_d(gap, rt_sum_value(c.type, c.sum), MPFR_RNDN);
    mpfr_mul_2si(gap, gap, c.exponent, MPFR_RNDN);
    mpfr_sub(gap, gap, truth, MPFR_RNDN);
    const mpfr_flags_t flags = mpfr_flags_save();
    const double error = fabs(mpfr_get_d(gap, MPFR_RNDA));
    mpfr_mul_2si(gap, gap, -c.exponent, MPFR_RNDN);
    if (error > 0)
        errors->worst_share = fmax(errors->worst_share, fabs(mpfr_get_d(gap, MPFR_RNDA)) / c.bound);
    if (error > errors->largest) {
        errors->largest = error;
        errors->bound = ldexp(c.bound, c.exponent);
    }
    mpfr_flags_restore(flags, MPFR_FLAGS_ALL);
}

static void judge_cells(rt_findings *f, mpfr_ptr gap, const rt_gradient_summary *summary,
                        const rt_pair *claimed, const rt_exact_sums *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double steps = summary->sums == RT_SUMS_EXACT ? (double)cells[i].rows : INFINITY;
        judge(
            &f->gradients, gap,
            (claim){summary->sums, claimed[i].gradient, summary->gradient_grid.exponent, steps / 2},
            cells[i].gradient);
        judge(&f->hessians, gap,
              (claim){summary->sums, claimed[i].hessian, summary->hessian_grid.exponent, steps},
              cells[i].hessian);
    }
    f->cells += count;
}

/* The search knows only the learner's columns. */
static void name_feature(rt_choice_of_split *choice, const rt_inputs *inputs)
{
    if (!choice->splits)
        return;
    const rt_input *input = &inputs->columns[choice->feature];
    choice->feature = input->feature;
    if (input->scores)
        choice->threshold = NAN;
}

static rt_status check_node(rt_oracle *o, const rt_splitter *splitter,
                            const rt_split_node *question, const rt_growing_node *node,
                            size_t index, const uint32_t *rows)
{
    RT_SCOPED rt_arena scratch = {0};
    const rt_cuts *cuts = splitter->cuts;
    size_t most_bins = 0;
    for (size_t s = 0; s < cuts->segment_count; s++)
        most_bins = rt_max(most_bins, cuts->segments[s].bins);
    rt_exact_sums *cells = rt_new_sums(&scratch, most_bins + 1, o->precision);
    mpfr_ptr gap = rt_new_numbers(&scratch, 1, o->precision);
    rt_pair *claimed = RT_NEW(&scratch, rt_pair, cuts->cells);
    rt_exact_search *search = NULL;
    RT_TRY(rt_search_begin(&search, &scratch, o->precision, splitter, node));
    RT_TRY(rt_histograms_read(claimed, splitter->histograms, question->slot));

    for (size_t s = 0; s < cuts->segment_count; s++) {
        const rt_segment *segment = &cuts->segments[s];
        if (!rt_may_split(question, s))
            continue;
        sum_cells(cells, o, segment, rows, node->rows[RT_DRAWN]);
        /* A packed slot claims nothing of a segment that it dropped. The search still tries it. */
        if (!splitter->histograms->packed ||
            rt_segment_cells(splitter->histograms, question->slot, s).at)
            judge_cells(&o->findings, gap, &splitter->summary, claimed + segment->first_cell, cells,
                        segment->bins + 1);
        RT_TRY(rt_search_segment(search, s, cells));
    }
    RT_TRY(RT_RESERVE(&o->arena, o->dissents, o->findings.dissent_count + 1));
    rt_dissent *dissent = &o->dissents[o->findings.dissent_count];
    *dissent = (rt_dissent){.tree = o->tree, .node = index};
    o->findings.dissent_count += rt_search_dissents(dissent, search);
    name_feature(&dissent->chosen, o->inputs);
    name_feature(&dissent->exact, o->inputs);
    o->findings.histograms++;
    return RT_OK;
}

static rt_status on_node(void *self, const rt_splitter *splitter, const rt_split_node *question,
                         const rt_growing_node *nodes, size_t index, const uint32_t *rows)
{
    rt_oracle *o = self;
    if (rt_ranks(splitter->histograms->context) > 1)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the oracle needs all of the rows on one rank");
    for (const rt_findings before = o->findings;; o->findings = before, o->precision *= 2) {
        mpfr_clear_inexflag();
        const rt_status status = check_node(o, splitter, question, &nodes[index], index, rows);
        o->findings.dissents = o->dissents;
        if (status != RT_OK || !mpfr_inexflag_p())
            return status;
    }
}

static rt_status on_gradients(void *self, const rt_gradients *gradients, const rt_inputs *inputs)
{
    rt_oracle *o = self;
    o->inputs = inputs;
    RT_TRY(RT_RESERVE(&o->arena, o->unrounded, gradients->rows + 1));
    return rt_fetch(o->unrounded, gradients->context, gradients->pairs.device,
                    gradients->pairs.whole.bytes);
}

static int by_node(const void *a, const void *b)
{
    return ((const rt_dissent *)a)->node < ((const rt_dissent *)b)->node ? -1 : 1;
}

static rt_status on_tree(void *self, const rt_gradients *rounded, const uint32_t *numbers)
{
    rt_oracle *o = self;
    RT_TRY(RT_FETCH(rounded->context, rounded->pairs));
    o->findings.terms += rounded->rows;
    for (size_t row = 0; row < rounded->rows; row++)
        o->findings.zeroed_gradients +=
            rt_sum_value(RT_SUMS_FLOAT64, o->unrounded[row].gradient) != 0 &&
            rt_sum_value(rounded->summary.sums, rounded->pairs.host[row].gradient) == 0;
    rt_dissent *first = o->dissents + o->earlier_dissents;
    const size_t count = o->findings.dissent_count - o->earlier_dissents;
    for (size_t i = 0; i < count; i++)
        first[i].node = numbers[first[i].node];
    qsort(first, count, sizeof *first, by_node);
    o->earlier_dissents += count;
    o->tree++;
    return RT_OK;
}

rt_status rt_oracle_create(rt_oracle **oracle, rt_trainer *trainer)
{
    rt_arena arena = {0};
    rt_oracle *o = *oracle = RT_NEW(&arena, rt_oracle, 1);
    RT_TRY(rt_arena_status(&arena));
    *o = (rt_oracle){.arena = arena,
                     .observer = {o, on_gradients, on_node, on_tree},
                     .precision = FIRST_PRECISION};
    rt_trainer_observe(trainer, &o->observer);
    return RT_OK;
}

void rt_oracle_free(rt_oracle *oracle)
{
    if (oracle)
        rt_arena_release(&oracle->arena);
}

const rt_findings *rt_oracle_findings(const rt_oracle *oracle)
{
    return &oracle->findings;
}
