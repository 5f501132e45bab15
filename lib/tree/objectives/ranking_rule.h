/* LambdaMART, NDCG and average precision on one group ("Ranking" in docs/numerics.md). */
#ifndef RT_TREE_OBJECTIVES_RANKING_RULE_H
#define RT_TREE_OBJECTIVES_RANKING_RULE_H

#include "tree/objectives/objective_rule.h"

enum { RT_MOST_RELEVANCE = 31 };

typedef struct rt_ranked_row {
    double score;
    uint32_t member; /* ascends with the row's identity */
    uint32_t relevance;
    double gradient, hessian;
} rt_ranked_row;

/* A group's rows by falling score, and the discount of each place. */
typedef struct rt_ranked_group {
    rt_ranked_row *rows;
    size_t count;
    const double *discounts;
} rt_ranked_group;

RS_INLINE double rt_log2(double x, bool system_log)
{
    return (system_log ? log(x) : rs_log_rule(x)) / 0x1.62e42fefa39efp-1;
}

RS_INLINE double rt_discount(size_t place)
{
    return 1 / rt_log2((double)(place + 2), false);
}

RS_INLINE double rt_relevance_gain(uint32_t relevance)
{
    return (double)((UINT64_C(1) << relevance) - 1);
}

RS_INLINE double rt_ideal_dcg(rt_ranked_group group, size_t cutoff)
{
    size_t rows_at[RT_MOST_RELEVANCE + 1] = {0}, place = 0;
    for (size_t i = 0; i < group.count; i++)
        rows_at[group.rows[i].relevance]++;
    double sum = 0;
    for (uint32_t relevance = RT_MOST_RELEVANCE; relevance > 0; relevance--)
        for (size_t i = 0; i < rows_at[relevance] && place < cutoff; i++)
            sum += rt_relevance_gain(relevance) * group.discounts[place++];
    return sum;
}

/* Rows with equal scores share their mean gain, which is the mean over all of their orders. */
RS_INLINE double rt_ndcg(rt_ranked_group group, size_t cutoff)
{
    double sum = 0;
    for (size_t first = 0, end = 0; first < group.count && first < cutoff; first = end) {
        uint64_t gains = 0;
        for (; end < group.count &&
               (end == first || group.rows[end].score == group.rows[first].score);
             end++)
            gains += (uint64_t)rt_relevance_gain(group.rows[end].relevance);
        for (size_t place = first; place < end && place < cutoff; place++)
            sum += (double)gains / (double)(end - first) * group.discounts[place];
    }
    const double ideal = rt_ideal_dcg(group, cutoff);
    return ideal > 0 ? sum / ideal : 1;
}

/* Any relevance above 0 is a hit. Like NDCG, it is the mean over all orders of equal scores. */
RS_INLINE double rt_average_precision(rt_ranked_group group, size_t cutoff)
{
    double sum = 0, above = 0;
    for (size_t first = 0, end = 0; first < group.count; first = end) {
        double hits = 0;
        for (; end < group.count &&
               (end == first || group.rows[end].score == group.rows[first].score);
             end++)
            hits += group.rows[end].relevance > 0;
        const double tied = (double)(end - first), rate = tied > 1 ? (hits - 1) / (tied - 1) : 0;
        for (size_t place = first; place < end && place < cutoff; place++)
            sum +=
                hits / tied * ((above + 1 + (double)(place - first) * rate) / (double)(place + 1));
        above += hits;
    }
    return above > 0 ? sum / (above < (double)cutoff ? above : (double)cutoff) : 1;
}

/* Adds to each row's gradient and hessian, and returns the factor on them all. The order of the
 * additions is that of the places, which no row order changes. */
RS_INLINE double rt_add_lambdas(rt_ranked_group group, size_t cutoff, bool system_exp)
{
    rt_ranked_row *rows = group.rows;
    const double ideal = rt_ideal_dcg(group, cutoff);
    const bool spread = rows[0].score != rows[group.count - 1].score;
    double total = 0;
    for (size_t i = 0; i < group.count && i < cutoff; i++) {
        for (size_t j = i + 1; j < group.count; j++) {
            if (rows[i].relevance == rows[j].relevance)
                continue;
            const bool in_order = rows[i].relevance > rows[j].relevance;
            rt_ranked_row *better = &rows[in_order ? i : j], *worse = &rows[in_order ? j : i];
            const double lead = better->score - worse->score;
            double stake =
                (rt_relevance_gain(better->relevance) - rt_relevance_gain(worse->relevance)) *
                (group.discounts[i] - group.discounts[j]) / ideal;
            if (spread)
                stake /= fabs(lead) + 0.01;
            double wrong, right;
            rt_logistic(&wrong, &right, &lead, 1, system_exp);
            const double lambda = wrong * stake, curvature = 2 * (right * lambda);
            better->gradient -= lambda;
            worse->gradient += lambda;
            better->hessian += curvature;
            worse->hessian += curvature;
            total += 2 * lambda;
        }
    }
    return total > 0 ? rt_log2(1 + total, system_exp) / total : 1;
}

#endif
