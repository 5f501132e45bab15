/* Exact ratios of MPFR numbers. They are exact for as long as MPFR's inexact flag stays clear. */
#ifndef RT_TREE_CHECK_ORACLE_FRACTION_H
#define RT_TREE_CHECK_ORACLE_FRACTION_H

#include "runtime/arena.h"

#include <mpfr.h>

/* Zeros that live in an arena, or NULL. */
mpfr_ptr rt_new_numbers(rt_arena *arena, size_t count, mpfr_prec_t precision);

typedef struct rt_fraction {
    mpfr_ptr top, bottom; /* the bottom is positive */
} rt_fraction;

/* Each operation needs two spare numbers. */
typedef struct rt_spare {
    mpfr_ptr a, b;
} rt_spare;

void rt_fraction_set(rt_fraction to, rt_fraction from);
void rt_fraction_set_double(rt_fraction to, double value);
void rt_fraction_add(rt_fraction sum, rt_fraction x, int sign, rt_fraction y, rt_spare spare);
int rt_fraction_compare(rt_fraction x, rt_fraction y, rt_spare spare);

/* Rounded, without raising the flag. */
double rt_fraction_value(rt_fraction x);

#endif
