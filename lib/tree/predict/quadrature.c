#include "tree/predict/quadrature.h"

/* The Legendre polynomial of degree n >= 1, and its slope, at -1 < x < 1. */
static double legendre(double *slope, size_t n, double x)
{
    double before = 1, value = x;
    for (size_t k = 1; k < n; k++) {
        const double next =
            ((double)(2 * k + 1) * x * value - (double)k * before) / (double)(k + 1);
        before = value;
        value = next;
    }
    *slope = (double)n * (before - x * value) / ((1 - x) * (1 + x));
    return value;
}

/* The usual first guesses need a cosine, and so libm. But the roots of degree n lie one in each
 * gap that the roots of degree n - 1 leave in (-1, 1), so bisection finds them. */
static double root_between(double low, double high, size_t n, bool rising)
{
    double slope = 0;
    for (int halving = 0; halving < 60; halving++) {
        const double middle = (low + high) / 2;
        *((legendre(&slope, n, middle) > 0) == rising ? &high : &low) = middle;
    }
    return low;
}

rt_quadrature rt_gauss_legendre(size_t count)
{
    double roots[RT_MAX_POINTS];
    for (size_t n = 1; n <= count; n++) {
        roots[n - 1] = 1;
        for (size_t i = n; i-- > 0;)
            roots[i] = root_between(i ? roots[i - 1] : -1, roots[i], n, (n - i) % 2);
    }
    rt_quadrature rule = {.count = count};
    for (size_t i = 0; i < count; i++) {
        double slope = 0;
        legendre(&slope, count, roots[i]);
        rule.points[i] = (1 + roots[i]) / 2;
        rule.weights[i] = 1 / ((1 - roots[i]) * (1 + roots[i]) * slope * slope);
    }
    return rule;
}
