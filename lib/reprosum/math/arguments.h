/* Naming and checking what callers pass, and reading their arrays. */
#ifndef RS_MATH_ARGUMENTS_H
#define RS_MATH_ARGUMENTS_H

#include "reprosum/math/types.h"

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
 * `grid_bits`, `parts` and `isa`, but leaves `threads` at 0. */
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
    return options->widen ? options->result_type : type;
}

static inline size_t rs_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline int rs_clamp(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

/* Whether it is an ordinary C array. */
static inline bool rs_is_packed(const rs_array *x)
{
    const size_t size = rs_size_of(x->type);
    return x->stride == (ptrdiff_t)size && ((uintptr_t)x->data & (size - 1)) == 0;
}

RS_INLINE double rs_element(const rs_array *x, size_t index)
{
    return rs_load(x->type, (const char *)x->data + (ptrdiff_t)index * x->stride);
}

/* Each size is a constant, which makes it one move. */
static inline void rs_copy_element(void *to, const void *from, rs_type type)
{
    if (type == RS_DOUBLE)
        memcpy(to, from, sizeof(double));
    else if (type == RS_FLOAT)
        memcpy(to, from, sizeof(float));
    else
        memcpy(to, from, sizeof(uint16_t));
}

#endif
