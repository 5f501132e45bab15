/* One output's gradients, as kernels and the layers above see them. */
#ifndef RT_HIST_GRADIENTS_GRADIENTS_H
#define RT_HIST_GRADIENTS_GRADIENTS_H

#include "runtime/device/device.h"
#include "runtime/loops.h"

#include <reprotree/hist.h>

struct rt_gradients {
    rt_arena arena;
    const rt_context *context;
    size_t rows;
    bool on_grid; /* not a control */
    int grid_bits;
    rt_grid_bound bound;
    RT_MIRROR(rt_pair) pairs; /* before rounding, each member holds the bits of a double */
    rt_gradient_summary summary;

    /* A row that stands for n copies has n times the noise that they would. `shares`, on the
     * device, has 1/n for each row, or is NULL if all are 1. */
    const double *shares;
    double squares_of_copies; /* the sum of the squared gradients by their shares, in steps */

    void *work; /* the backend's own */
};

/* Rounds the pairs in place. The grids suit all rows, but the summary's total and noise leave out
 * those for which `dropped`, unless NULL, is not 0. Pairs and flags are on the device. */
RT_CHECKED rt_status rt_gradients_round(rt_gradients *gradients, const uint8_t *dropped);

/* Of this rank's rows, once they are rounded, in steps. */
RT_CHECKED rt_status rt_greatest_hessian(double *steps, const rt_gradients *gradients);

#endif
