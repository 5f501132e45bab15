/* Gauss-Legendre quadrature on [0, 1], with the same bits on every machine. */
#ifndef RT_TREE_PREDICT_QUADRATURE_H
#define RT_TREE_PREDICT_QUADRATURE_H

#include <reprotree/tree.h>

enum { RT_MAX_POINTS = RT_MAX_DEPTH / 2 };

typedef struct rt_quadrature {
    size_t count;
    double points[RT_MAX_POINTS], weights[RT_MAX_POINTS];
} rt_quadrature;

/* The rule of `count` points, which is exact for polynomials of degree below 2 * count. Needs
 * the standard state. */
rt_quadrature rt_gauss_legendre(size_t count);

#endif
