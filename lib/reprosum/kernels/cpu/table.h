/* The kernels are written once. Each instruction set's file chooses VECTOR_BYTES, and includes this
 * to compile them into its table. */
#include "reprosum/kernels/cpu/buckets.h"
#include "reprosum/kernels/cpu/elementwise.h"
#include "reprosum/kernels/cpu/plain.h"
#include "reprosum/kernels/cpu/slices.h"

/* NOLINTNEXTLINE(misc-definitions-in-headers): each includer names another table */
const rs_kernels KERNELS = {
    .affordable_slices = AFFORDABLE_SLICES,
    .slice = slice,
    .slice_exactly = slice_exactly,
    .fill_buckets = fill_buckets,
    .survey = survey,
    .largest_finite = largest_finite,
    .widen = widen,
    .take_magnitudes = take_magnitudes,
    .multiply = multiply,
    .multiply_exactly = multiply_exactly,
    .part_signs = part_signs,
    .count_steps = count_steps,
    .total_steps = total_steps,
    .add_doubles = add_doubles,
    .add_floats = add_floats,
};
