/* Each objective's gradient and hessian against finite differences of its loss. */
#include "training.h"
#include "tree/objectives/metric_rule.h"
#include "tree/objectives/ranking_rule.h"
#include "tree/settings/settings.h"

#define STEP 1e-4
enum { CLASSES = 3, GROUP = 7 };

static void assert_slope(double claimed, double above, double below)
{
    const double slope = (above - below) / (2 * STEP);
    cr_assert(fabs(claimed - slope) <= 1e-6 * (1 + fabs(slope)), "%g is not %g (%s)", claimed,
              slope, replay());
}

/* From the textbook, with the system's functions. Only the first margin moves. */
static double loss(const rt_settings *s, const double *margins, double y)
{
    const double m = margins[0], power = s->tweedie_power, slope = s->huber_slope;
    switch (s->objective) {
    case RT_OBJECTIVE_BINARY:
        return y == 1 ? s->scale_pos_weight * log1p(exp(-m)) : log1p(exp(m));
    case RT_OBJECTIVE_MULTICLASS:
        return log(exp(m) + exp(margins[1]) + exp(margins[2])) - margins[(size_t)y];
    case RT_OBJECTIVE_POISSON:
        return exp(m) - y * m + lgamma(y + 1);
    case RT_OBJECTIVE_GAMMA:
        return m - log(y) + y * exp(-m) - 1;
    case RT_OBJECTIVE_TWEEDIE:
        return pow(exp(m), 2 - power) / (2 - power) - y * pow(exp(m), 1 - power) / (1 - power);
    case RT_OBJECTIVE_HUBER:
        return slope * slope * (hypot(1, (m - y) / slope) - 1);
    case RT_OBJECTIVE_ABSOLUTE:
        return fabs(m - y);
    case RT_OBJECTIVE_QUANTILE:
        return fmax(s->quantiles.at[0] * (y - m), (1 - s->quantiles.at[0]) * (m - y));
    default:
        return (m - y) * (m - y) / 2;
    }
}

typedef struct point {
    double loss, gradient, hessian;
} point;

static point at(const rt_settings *s, double m, double y)
{
    const double margins[CLASSES] = {m, 0.3, -1}, weight = 1;
    const size_t outputs = s->objective == RT_OBJECTIVE_MULTICLASS ? CLASSES : 1;
    double responses[CLASSES * RT_BLOCK_ROWS];
    rt_pair pair = {0};
    rt_respond(responses, rt_objective_in(s)->link, margins, 1, outputs, 1, false);
    rt_differentiate(&pair, rt_loss_of(s, 0),
                     (rt_row_block){margins, responses, &y, &weight, 1, outputs, false}, 0);
    return (point){loss(s, margins, y), rt_sum_value(RT_SUMS_FLOAT64, pair.gradient),
                   rt_sum_value(RT_SUMS_FLOAT64, pair.hessian)};
}

static const rt_settings *settings_for(rt_objective objective)
{
    return settings_of("objective=%s scale-pos-weight=3 tweedie-variance-power=1.3 huber-slope=0.7 "
                       "quantile-alpha=0.2 step-rule=newton",
                       rt_objectives[objective].name);
}

Test(derivatives, of_each_loss)
{
    for_each_trial(50) {
        for (rt_objective o = RT_OBJECTIVE_REGRESSION; o < RT_OBJECTIVE_COUNT; o++) {
            if (rt_objectives[o].ranks)
                continue;
            const rt_settings *s = settings_for(o);
            const double y = (double)random_below(2) +
                             (rt_has_classes(&rt_objectives[o]) ? 0 : 0.5),
                         m = (floor(8 * random_normal()) + 0.5) / 8;
            const point here = at(s, m, y), above = at(s, m + STEP, y), below = at(s, m - STEP, y);
            assert_slope(here.gradient, above.loss, below.loss);
            const double factor = o == RT_OBJECTIVE_MULTICLASS ? CLASSES / (CLASSES - 1.0) : 1;
            if (rt_objectives[o].leaves != RT_LEAVES_AT_CENTRE)
                assert_slope(here.hessian / factor, above.gradient, below.gradient);
        }
    }
}

Test(derivatives, are_those_of_the_metrics)
{
    static const struct {
        rt_objective objective;
        rt_metric_kind metric;
        double factor;
    } own[] = {{RT_OBJECTIVE_POISSON, RT_METRIC_POISSON, 1},
               {RT_OBJECTIVE_GAMMA, RT_METRIC_GAMMA, 2},
               {RT_OBJECTIVE_TWEEDIE, RT_METRIC_TWEEDIE, 1},
               {RT_OBJECTIVE_HUBER, RT_METRIC_HUBER, 1},
               {RT_OBJECTIVE_QUANTILE, RT_METRIC_QUANTILE, 1}};
    for_each_trial(100) {
        for (size_t i = 0; i < sizeof own / sizeof *own; i++) {
            const rt_settings *s = settings_for(own[i].objective);
            const double m = random_normal(), y = exp(2 * random_normal());
            const double metric =
                rt_value_loss(own[i].metric, rt_loss_of(s, 0),
                              rt_objective_in(s)->link == RT_LINK_LOG ? exp(m) : m, y);
            const double expected = own[i].factor * loss(s, &m, y);
            cr_assert(fabs(metric - expected) <= 1e-13 * (1 + fabs(expected)), "%s", replay());
        }
    }
}

/* The pairs' logistic losses, with the weights that they have at `rows`, when one row moves. */
static double pairwise_loss(const rt_ranked_row *rows, double ideal, size_t moved, double by)
{
    double sum = 0;
    for (size_t u = 0; u < GROUP; u++) {
        for (size_t v = 0; v < GROUP; v++) {
            const double lead = rows[u].score - rows[v].score;
            const double change = (exp2(rows[u].relevance) - exp2(rows[v].relevance)) *
                                  fabs(1 / log2((double)u + 2) - 1 / log2((double)v + 2)) / ideal;
            if (change > 0)
                sum += change / (fabs(lead) + 0.01) *
                       log1p(exp(-lead - by * ((u == moved) - (v == moved))));
        }
    }
    return sum;
}

Test(derivatives, of_ranking)
{
    for_each_trial(50) {
        rt_ranked_row rows[GROUP];
        double discounts[GROUP], score = 0;
        for (size_t i = 0; i < GROUP; i++) {
            score -= fabs(random_normal());
            rows[i] =
                (rt_ranked_row){.score = score, .relevance = (uint32_t)random_below(3) + (i == 3)};
            discounts[i] = rt_discount(i);
        }
        const rt_ranked_group group = {rows, GROUP, discounts};
        rt_add_lambdas(group, GROUP, false);
        const double ideal = rt_ideal_dcg(group, GROUP);
        for (size_t i = 0; i < GROUP; i++)
            assert_slope(rows[i].gradient, pairwise_loss(rows, ideal, i, STEP),
                         pairwise_loss(rows, ideal, i, -STEP));
    }
}
