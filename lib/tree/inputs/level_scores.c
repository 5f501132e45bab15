#include "tree/inputs/level_scores.h"

#include "hist/gradients/pair_rule.h"
#include "runtime/collective/collective.h"
#include "runtime/sorting.h"
#include "runtime/sums.h"
#include "tree/objectives/objective_rule.h"

/* The edges between scores cut the levels' effects into so many equal spans, and again into so many
 * equal shares. Neither alone suits both skewed and even effects. */
enum { PARTS = 64, EDGES = 2 * (PARTS - 1) };

/* By how many of its standard deviations the variance among levels must exceed that within. */
#define SIGNIFICANCE 3.0

/* A level that outweighs the prior so many times is scored without folds. Its rows' own labels
 * hardly move its mean, whereas a deep tree could read a fold's labels from the others' score. */
#define SETTLED 32.0

rt_status rt_count_level_rows(rt_coded_column *coded, rt_arena *arena, const rt_context *context,
                              const rt_column *column, size_t rows)
{
    int64_t *level_rows = RT_NEW(arena, int64_t, column->level_count);
    RT_TRY(rt_arena_status(arena));
    *coded = (rt_coded_column){column->cells, rows, column->level_count, level_rows};
    for (size_t row = 0; row < rows; row++)
        if (!isnan(coded->codes[row]))
            level_rows[(size_t)coded->codes[row]]++;
    return rt_all_reduce(context, level_rows, coded->levels, RT_SUM_INT64);
}

static rt_status allocate(rt_scores *scores, rt_arena *arena, rt_coded_column column)
{
    *scores = (rt_scores){RT_NEW(arena, float, column.levels), RT_NEW(arena, float, column.rows)};
    return rt_arena_status(arena);
}

/* Four scores to each doubling: the exponent and the first two bits of the fraction. */
static float score_of_count(int64_t rows)
{
    return rows ? (float)((rs_bits_of((double)rows) - rs_bits_of(1)) >> (DBL_MANT_DIG - 3)) : NAN;
}

rt_status rt_score_by_count(rt_scores *scores, rt_arena *arena, rt_coded_column column)
{
    RT_TRY(allocate(scores, arena, column));
    for (size_t level = 0; level < column.levels; level++)
        scores->of_levels[level] = score_of_count(column.level_rows[level]);
    for (size_t row = 0; row < column.rows; row++)
        scores->of_rows[row] =
            isnan(column.codes[row]) ? NAN : scores->of_levels[(size_t)column.codes[row]];
    return RT_OK;
}

/* ---- Means ---- */

typedef struct level_sums {
    rt_pair *of_folds; /* level after level */
    rt_pair *of_levels, all;
    double squares;      /* of g^2 / h over the rows */
    double rows, levels; /* that are not missing, and that have rows */
} level_sums;

static double explained_by(rt_pair sums)
{
    return (double)sums.gradient * (double)sums.gradient / (double)sums.hessian;
}

static rt_status add_rows(level_sums *s, const rt_context *context, rt_coded_column column,
                          const rt_pair *pairs, rt_folds folds)
{
    rs_exact squares = {0};
    for (size_t first = 0; first < column.rows; first += RT_BLOCK_ROWS) {
        double terms[RT_BLOCK_ROWS];
        size_t count = 0;
        for (size_t row = first; row < rt_min(first + RT_BLOCK_ROWS, column.rows); row++) {
            if (isnan(column.codes[row]) || !pairs[row].hessian)
                continue;
            rt_pair *cell =
                &s->of_folds[(size_t)column.codes[row] * folds.count + folds.of_rows[row]];
            *cell = rt_pair_add(RT_SUMS_EXACT, *cell, pairs[row]);
            terms[count++] = explained_by(pairs[row]);
        }
        rt_exact_add(&squares, context, terms, count);
    }
    RT_TRY(rt_all_add(context, s->of_folds, column.levels * folds.count * sizeof *s->of_folds));
    RT_TRY(rt_all_add(context, &squares, sizeof squares));
    s->squares = rs_exact_value(&squares, RS_DOUBLE, RS_NEAREST);
    s->rows = (double)squares.terms;
    for (size_t level = 0; level < column.levels; level++) {
        rt_pair *sum = &s->of_levels[level];
        for (size_t fold = 0; fold < folds.count; fold++)
            *sum = rt_pair_add(RT_SUMS_EXACT, *sum, s->of_folds[level * folds.count + fold]);
        s->all = rt_pair_add(RT_SUMS_EXACT, s->all, *sum);
        s->levels += sum->hessian > 0;
    }
    return RT_OK;
}

/* A one-way analysis of variance. The prior is the variance within levels over that between them:
 * the weight of hessians at which a level's own mean earns half the trust. It is infinite if the
 * levels may all be alike. */
static double find_prior(const level_sums *s, size_t levels)
{
    if (s->levels < 2 || s->rows <= s->levels)
        return INFINITY;
    const double all = (double)s->all.hessian;
    double explained = 0, concentration = 0;
    for (size_t level = 0; level < levels; level++) {
        const double hessian = (double)s->of_levels[level].hessian;
        explained += hessian > 0 ? explained_by(s->of_levels[level]) : 0;
        concentration += hessian * hessian;
    }
    const double within = fmax(s->squares - explained, 0) / (s->rows - s->levels);
    const double among = (explained - explained_by(s->all)) / (s->levels - 1);
    const double deviation = sqrt(2 / (s->levels - 1) + 2 / (s->rows - s->levels));
    const double between = (among - within) * (s->levels - 1) / (all - concentration / all);
    const bool significant = among > within * (1 + SIGNIFICANCE * deviation) && between > 0;
    return significant ? within / between : INFINITY;
}

typedef struct estimator {
    double mean, prior;
    double edges[EDGES];
} estimator;

/* How far some rows' step is from that of all, drawn towards it by the prior. */
static double effect_of(const estimator *e, rt_pair sums)
{
    const double hessian = (double)sums.hessian;
    return (e->mean * hessian - (double)sums.gradient) / (hessian + e->prior);
}

static rt_status find_edges(estimator *e, const level_sums *s, size_t levels)
{
    RT_SCOPED rt_arena scratch = {0};
    double *effects = RT_NEW(&scratch, double, levels);
    RT_TRY(rt_arena_status(&scratch));
    size_t count = 0;
    for (size_t level = 0; level < levels; level++)
        if (s->of_levels[level].hessian)
            effects[count++] = effect_of(e, s->of_levels[level]);
    qsort(effects, count, sizeof *effects, rt_by_value);
    const double lowest = effects[0], span = effects[count - 1] - lowest;
    for (size_t j = 1; j < PARTS; j++) {
        const size_t below = (count - 1) * j / PARTS;
        e->edges[2 * j - 2] = lowest + span * (double)j / PARTS;
        e->edges[2 * j - 1] = effects[below] / 2 + effects[below + 1] / 2;
    }
    return RT_OK;
}

/* The number of edges below the effect. */
static float score_of_mean(const estimator *e, rt_pair sums)
{
    if (!sums.hessian)
        return NAN;
    const double effect = effect_of(e, sums);
    size_t score = 0;
    for (size_t j = 0; j < EDGES; j++)
        score += e->edges[j] < effect;
    return (float)score;
}

rt_status rt_score_by_mean(rt_scores *scores, rt_arena *arena, const rt_context *context,
                           rt_coded_column column, const rt_pair *pairs, rt_folds folds)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t cells = column.levels * folds.count;
    level_sums s = {.of_folds = RT_NEW(&scratch, rt_pair, cells),
                    .of_levels = RT_NEW(&scratch, rt_pair, column.levels)};
    float *out_of_fold = RT_NEW(&scratch, float, cells);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(add_rows(&s, context, column, pairs, folds));
    estimator e = {.prior = find_prior(&s, column.levels)};
    *scores = (rt_scores){0};
    if (isinf(e.prior))
        return RT_OK;
    e.mean = (double)s.all.gradient / (double)s.all.hessian;
    RT_TRY(find_edges(&e, &s, column.levels));

    RT_TRY(allocate(scores, arena, column));
    for (size_t level = 0; level < column.levels; level++) {
        scores->of_levels[level] = score_of_mean(&e, s.of_levels[level]);
        const bool settled = (double)s.of_levels[level].hessian >= SETTLED * e.prior;
        for (size_t cell = level * folds.count; cell < (level + 1) * folds.count; cell++) {
            const rt_pair others =
                rt_pair_subtract(RT_SUMS_EXACT, s.of_levels[level], s.of_folds[cell]);
            out_of_fold[cell] = settled ? scores->of_levels[level] : score_of_mean(&e, others);
        }
    }
    for (size_t row = 0; row < column.rows; row++)
        scores->of_rows[row] =
            isnan(column.codes[row])
                ? NAN
                : out_of_fold[(size_t)column.codes[row] * folds.count + folds.of_rows[row]];
    return RT_OK;
}
