/* Naming and checking what callers pass, and reading their arrays. */
#ifndef RS_MATH_ARGUMENTS_H
#define RS_MATH_ARGUMENTS_H

#include "reprosum/math/ieee.h"

#include <reprosum.h>

#define RS_TRY(call)                                                                               \
    do {                                                                                           \
        const rs_status tried = (call);                                                            \
        if (tried != RS_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

enum { RS_USUAL_FOLDS = 3 };

static inline bool rs_has_folds(int folds)
{
    return folds >= RS_MIN_FOLDS && folds <= RS_MAX_FOLDS;
}

static inline bool rs_has_grid_bits(int bits)
{
    return bits >= RS_MIN_GRID_BITS && bits <= RS_MAX_GRID_BITS;
}

/* Copies a struct that starts with its size, where 0 stands for `first_size`, that of its first
 * release. Members that the caller lacks become 0, and those that we lack must be 0. */
bool rs_copy_sized(void *ours, size_t our_size, const void *theirs, size_t first_size);

#define RS_SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

/* Copies and checks `given`, which may be NULL, for terms of this type. It fills in `folds`,
 * `grid_bits` and `isa`, but leaves `threads` at 0. */
RS_CHECKED rs_status rs_resolve_options(rs_options *options, const rs_options *given, rs_type type);

RS_CHECKED rs_status rs_check_array(rs_array x);

/* Checks that `count` results of `size` bytes can be written without touching the terms. */
RS_CHECKED rs_status rs_check_output(const void *out, size_t count, size_t size, rs_array x);

typedef struct rs_span {
    size_t first, count;
} rs_span;

/* The type that sums of such terms are computed in and rounded to. */
static inline rs_type rs_precision_of(rs_type type, const rs_options *options)
{
    return options->widen ? RS_DOUBLE : type;
}

RS_INLINE int rs_significand_bits(rs_type type)
{
    return type == RS_FLOAT ? FLT_MANT_DIG : DBL_MANT_DIG;
}

static inline size_t rs_size_of(rs_type type)
{
    return type == RS_FLOAT ? sizeof(float) : sizeof(double);
}

/* Whether it is an ordinary C array. */
static inline bool rs_is_packed(const rs_array *x)
{
    const size_t size = rs_size_of(x->type);
    return x->stride == (ptrdiff_t)size && ((uintptr_t)x->data & (size - 1)) == 0;
}

/* A double rounded to the type. One + - * / or sqrt of floats, done in double and then narrowed,
 * has the bits of the float operation. */
RS_INLINE double rs_narrow(rs_type type, double x)
{
    return type == RS_FLOAT ? (float)x : x;
}

/* Widening a subnormal float needs the default environment. */
#ifdef __CUDA_ARCH__ /* where terms are aligned, or else would be read a byte at a time */
#define RS_TERM_AT(address, type) __builtin_assume_aligned(address, sizeof(type))
#else
#define RS_TERM_AT(address, type) (address)
#endif

RS_INLINE double rs_element(const rs_array *x, size_t index)
{
    const char *at = (const char *)x->data + (ptrdiff_t)index * x->stride;
    if (x->type == RS_FLOAT) {
        float narrow;
        memcpy(&narrow, RS_TERM_AT(at, float), sizeof narrow);
        return narrow;
    }
    double wide;
    memcpy(&wide, RS_TERM_AT(at, double), sizeof wide);
    return wide;
}

#endif
