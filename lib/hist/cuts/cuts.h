/* The cuts of a table, as kernels and the layers above see them. */
#ifndef RT_HIST_CUTS_CUTS_H
#define RT_HIST_CUTS_CUTS_H

#include "runtime/arena.h"

#include <reprotree/hist.h>

struct rt_cuts {
    rt_arena arena;
    rt_segment *segments; /* thresholds are padded with infinities to a power of two */
    size_t segment_count, cells;
};

/* The threshold between neighbouring values a < b: at least a, and below b. */
static inline double rt_threshold_between(double a, double b)
{
    const double middle = a / 2 + b / 2;
    return middle >= a && middle < b ? middle : a;
}

#endif
