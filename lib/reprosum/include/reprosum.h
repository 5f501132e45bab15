/* Sums whose bits depend on nothing but their terms.
 *
 *     double total;
 *     rs_status status = rs_sum(&total, rs_doubles(x, n), NULL);
 *
 * Apart from the controls, no method depends on the order of the terms, on threads, on the
 * instruction set, or on how the terms are divided among accumulators. The caller's rounding mode
 * and flush-to-zero flags change nothing, and are left as they were. A function that fails changes
 * none of its outputs. docs/summation.md has the methods, their bounds and the special values. */
#ifndef REPROSUM_H
#define REPROSUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define RS_CHECKED __attribute__((warn_unused_result))

typedef enum rs_status {
    RS_OK,
    RS_ERROR_ARGUMENT,    /* an option or array is invalid */
    RS_ERROR_LENGTH,      /* arrays, offsets or groups do not fit each other */
    RS_ERROR_UNSUPPORTED, /* the method has no such operation or rounding */
    RS_ERROR_ISA,         /* this processor lacks the instruction set */
    RS_ERROR_MEMORY,
    RS_ERROR_NOT_FINITE, /* a term is NaN or infinite, and so has no number of steps */
    RS_ERROR_BITS,       /* the grid's width does not suit the terms or their type */
    RS_ERROR_OFF_GRID,   /* the terms lie outside the grid's bound */
    RS_ERROR_MISMATCH,   /* two accumulators, or two ranks, have different options */
    RS_ERROR_CORRUPT,    /* the bytes are not a saved state of this kind */
    RS_ERROR_DEVICE,     /* there is no usable GPU, or it failed */
    RS_ERROR_MPI,        /* MPI is not running, or one of its calls failed */
    RS_ERROR_BLAS        /* the BLAS of a matrix product failed */
} rs_status;

/* A phrase that gives the cause and, where there is one, the remedy. */
const char *rs_status_text(rs_status status);

/* ---- Arrays ---- */

/* The last two are IEEE 754's binary16, and the upper half of a float. */
typedef enum rs_type { RS_DOUBLE, RS_FLOAT, RS_FLOAT16, RS_BFLOAT16 } rs_type;

const char *rs_type_name(rs_type type); /* "float64", "bfloat16"...; NULL if unknown */

static inline size_t rs_size_of(rs_type type)
{
    return type == RS_DOUBLE ? sizeof(double) : type == RS_FLOAT ? sizeof(float) : sizeof(uint16_t);
}

typedef struct rs_array {
    const void *data; /* the first element; any alignment will do */
    size_t count;
    ptrdiff_t stride; /* in BYTES to the next element; 0 repeats one, and it may be negative */
    rs_type type;
} rs_array;

static inline rs_array rs_doubles(const double *data, size_t count)
{
    const rs_array array = {data, count, sizeof *data, RS_DOUBLE};
    return array;
}

static inline rs_array rs_floats(const float *data, size_t count)
{
    const rs_array array = {data, count, sizeof *data, RS_FLOAT};
    return array;
}

static inline rs_array rs_array_of(rs_type type, const void *data, size_t count)
{
    const rs_array array = {data, count, (ptrdiff_t)rs_size_of(type), type};
    return array;
}

/* With a step in elements, like the `incx` of BLAS. `data` is the first term for any step. */
static inline rs_array rs_doubles_by(const double *data, size_t count, ptrdiff_t step)
{
    const rs_array array = {data, count, step * (ptrdiff_t)sizeof *data, RS_DOUBLE};
    return array;
}

static inline rs_array rs_floats_by(const float *data, size_t count, ptrdiff_t step)
{
    const rs_array array = {data, count, step * (ptrdiff_t)sizeof *data, RS_FLOAT};
    return array;
}

/* Writes the elements end to end, each rounded to the nearest of `type`. */
RS_CHECKED rs_status rs_convert(void *out, rs_type type, rs_array x);

/* ---- Options ---- */

typedef enum rs_method {
    RS_EXACT,        /* the exact result, rounded once */
    RS_BINNED,       /* one pass, keeping `folds` bins of 40 bits below the largest term */
    RS_GRID,         /* two passes: every term is rounded to one grid, and then they add exactly */
    RS_GRID_CLASSIC, /* the same by (M + x) - M, which rounds positive terms twice as coarsely */
    RS_PLAIN,        /* controls, which depend on order: from left to right */
    RS_VECTOR,       /* in several vector registers, and so by the instruction set */
    RS_PAIRWISE,
    RS_KAHAN,
    RS_NEUMAIER,
    RS_METHOD_COUNT
} rs_method;

const char *rs_method_name(rs_method method); /* "exact", "grid-classic"...; NULL if unknown */
bool rs_method_is_reproducible(rs_method method);

typedef enum rs_rounding { RS_NEAREST, RS_DOWNWARD, RS_UPWARD, RS_TOWARD_ZERO } rs_rounding;

/* What a grid must have room for. */
typedef enum rs_grid_bound {
    RS_BOUND_SIGNS,    /* the greater of the positive terms' sum and the negative terms' */
    RS_BOUND_ABSOLUTE, /* the sum of |x| */
    RS_BOUND_LARGEST   /* n max|x| */
} rs_grid_bound;

typedef enum rs_isa {
    RS_ISA_AUTO,
    RS_ISA_PORTABLE,
    RS_ISA_AVX2,
    RS_ISA_AVX512,
    RS_ISA_NEON,
    RS_ISA_COUNT
} rs_isa;

const char *rs_isa_name(rs_isa isa); /* NULL if unknown */
bool rs_isa_available(rs_isa isa);
rs_isa rs_isa_best(void); /* what RS_ISA_AUTO stands for */

enum {
    RS_MIN_FOLDS = 2,
    RS_MAX_FOLDS = 6,
    RS_MIN_GRID_BITS = 2,
    RS_MAX_GRID_BITS = 62,
    RS_MAX_THREADS = 1024,
    RS_MAX_PARTS = 20 /* enough for any integer in the range of a double */
};

/* A member left at 0 takes its default, and a NULL pointer takes them all. */
typedef struct rs_options {
    size_t size; /* sizeof(rs_options), so that it can gain members; 0 for those up to `widen` */
    rs_method method;
    rs_rounding rounding; /* of the result; only RS_EXACT takes a direction */
    int folds;            /* for RS_BINNED; default 3 */
    rs_grid_bound bound;  /* for the grids */
    int grid_bits;        /* for the grids; default: the precision, as 53 for doubles */
    /* The terms are cut into this many parts, which long arrays add in parallel. A control then
     * adds the parts' results from left to right. The default is rs_default_threads, but 1 for a
     * control. In a forked child, one thread adds all the parts. */
    int threads;
    rs_isa isa;
    /* If not 0, work in `result_type` and not in that of the terms. Only RS_EXACT can take one that
     * does not hold them all. */
    int widen;
    rs_type result_type;

    /* The rest are for RS_EXACT, and for the functions that take or name an rs_operation. */
    int skip_nan; /* if not 0, leave out each row that has a NaN */
    /* For integers that one double cannot hold: each term is the exact sum of so many successive
     * elements. The first has the term's sign, and the others are finite. */
    int parts;
    double ddof; /* a variance or covariance of n rows divides by n - ddof */
} rs_options;

/* In C: rs_sum(&total, x, RS_OPTIONS(.method = RS_BINNED, .threads = 4)).
 * In C++, pass the address of an `rs_options options{}`. */
#define RS_OPTIONS(...) (&(const rs_options){.size = sizeof(rs_options), __VA_ARGS__})

/* OpenMP's number for this thread. Unless OMP_NUM_THREADS is set, it is at most the cores that the
 * process's control groups allow, which are read once. */
int rs_default_threads(void);

/* ---- Operations ----
 *
 * A result is a number of the terms' type, which a double holds exactly. Two arrays have one
 * length, and count as the narrowest type that holds both. Under RS_EXACT every result is the true
 * one rounded once, and nothing overflows or underflows midway. The other methods round each
 * product before they add it, and have no operation after RS_DOT. */

typedef enum rs_operation {
    RS_SUM,
    RS_ABS_SUM,
    RS_MEAN,
    RS_NORM, /* Euclidean */
    RS_DOT,
    RS_VAR,
    RS_STD,
    RS_COV,
    RS_CORR,          /* Pearson's */
    RS_WEIGHTED_MEAN, /* of x, by the weights y */
    RS_OPERATION_COUNT
} rs_operation;

const char *rs_operation_name(rs_operation operation); /* "abs-sum"...; NULL if unknown */
bool rs_takes_pairs(rs_operation operation);           /* any other does not read `y` */

RS_CHECKED rs_status rs_reduce(double *result, rs_operation operation, rs_array x,
                               const rs_array *y, const rs_options *options);

/* The same, by name. */
RS_CHECKED rs_status rs_sum(double *result, rs_array x, const rs_options *options);
RS_CHECKED rs_status rs_abs_sum(double *result, rs_array x, const rs_options *options);
RS_CHECKED rs_status rs_mean(double *result, rs_array x, const rs_options *options);
RS_CHECKED rs_status rs_norm(double *result, rs_array x, const rs_options *options);
RS_CHECKED rs_status rs_dot(double *result, rs_array x, rs_array y, const rs_options *options);
RS_CHECKED rs_status rs_var(double *result, rs_array x, const rs_options *options);
RS_CHECKED rs_status rs_std(double *result, rs_array x, const rs_options *options);
RS_CHECKED rs_status rs_cov(double *result, rs_array x, rs_array y, const rs_options *options);
RS_CHECKED rs_status rs_corr(double *result, rs_array x, rs_array y, const rs_options *options);
RS_CHECKED rs_status rs_weighted_mean(double *result, rs_array x, rs_array weights,
                                      const rs_options *options);

/* With w = frequency * weight, it divides by Σw - ddof Σ(w weight) / Σw. NULL stands for ones. It
 * takes neither `skip_nan` nor `parts`, and is far slower than rs_cov. */
RS_CHECKED rs_status rs_weighted_cov(double *result, rs_array x, rs_array y,
                                     const rs_array *frequencies, const rs_array *weights,
                                     const rs_options *options);

/* ---- Many results ----
 *
 * These use one grid for all of the terms, and refuse outputs that overlap them. */

/* sums[i] is the sum of x[0] to x[i]. RS_VECTOR and RS_PAIRWISE have no scan. */
RS_CHECKED rs_status rs_scan(double *sums, rs_array x, const rs_options *options);

/* Segment s runs from x[offsets[s]] to just before x[offsets[s + 1]]. The `segments` + 1 offsets
 * start at 0, never fall, and end at x.count. The sum gives a result for each segment, and the scan
 * one for each term. */
RS_CHECKED rs_status rs_segmented_sum(double *sums, rs_array x, const size_t *offsets,
                                      size_t segments, const rs_options *options);
RS_CHECKED rs_status rs_segmented_scan(double *sums, rs_array x, const size_t *offsets,
                                       size_t segments, const rs_options *options);

/* sums[g] is the sum of the x[i] for which group_of[i] is g, which is below `groups`. */
RS_CHECKED rs_status rs_grouped_sum(double *sums, rs_array x, const size_t *group_of, size_t groups,
                                    const rs_options *options);

/* The same for any operation, but RS_NORM only under RS_EXACT. */
RS_CHECKED rs_status rs_segmented(double *results, rs_operation operation, rs_array x,
                                  const rs_array *y, const size_t *offsets, size_t segments,
                                  const rs_options *options);
RS_CHECKED rs_status rs_grouped(double *results, rs_operation operation, rs_array x,
                                const rs_array *y, const size_t *group_of, size_t groups,
                                const rs_options *options);

/* results[i] is of the `window` rows that end with row i, and NaN if there are fewer. It needs
 * RS_EXACT, and its time does not grow with the window. */
RS_CHECKED rs_status rs_rolling(double *results, rs_operation operation, rs_array x,
                                const rs_array *y, size_t window, const rs_options *options);

/* ---- Accumulators ----
 *
 * Each is plain data that takes fewer than 2^63 terms, in any pieces, and merges in any order. The
 * options must be valid, but only `threads` and `isa` affect adding. A value is NaN if its type or
 * rounding is unknown. Saving writes at most RS_STATE_BYTES and returns their number, which loading
 * needs. The same terms give the same bytes on every machine. */

enum { RS_STATE_BYTES = 640, RS_EXACT_DIGITS = 136, RS_TERM_KINDS = 5 };

/* An exact sum; all zeros is the empty one. Every member adds, so an elementwise int64 sum of up to
 * 2^30 of these, such as an all-reduce, merges them too. */
typedef struct rs_exact {
    int64_t digits[RS_EXACT_DIGITS]; /* signed, in base 2^32, from 2^-2176 up */
    int64_t terms;
    int64_t seen[RS_TERM_KINDS]; /* not 0 once a term of each special kind was added */
} rs_exact;

RS_CHECKED rs_status rs_exact_add(rs_exact *sum, rs_array x, const rs_options *options);
RS_CHECKED rs_status rs_exact_add_products(rs_exact *sum, rs_array x, rs_array y,
                                           const rs_options *options);
void rs_exact_merge(rs_exact *sum, const rs_exact *other);
double rs_exact_value(const rs_exact *sum, rs_type type, rs_rounding rounding);
size_t rs_exact_save(void *bytes, const rs_exact *sum);
RS_CHECKED rs_status rs_exact_load(rs_exact *sum, const void *bytes, size_t count);

/* Exact totals for the statistics of single terms, or of pairs. All zeros is empty, and it merges
 * as so many rs_exact do. Adding heeds `skip_nan` and `parts`. A value is of any operation but
 * RS_ABS_SUM, and a double unless the options say otherwise. Saving needs RS_MOMENTS_BYTES. */
typedef struct rs_moments {
    rs_exact x, y, xx, yy, xy;
} rs_moments;

enum { RS_MOMENTS_BYTES = 5 * RS_STATE_BYTES };

RS_CHECKED rs_status rs_moments_add(rs_moments *moments, rs_array x, const rs_array *y,
                                    const rs_options *options);
void rs_moments_merge(rs_moments *moments, const rs_moments *other);
RS_CHECKED rs_status rs_moments_value(double *result, const rs_moments *moments,
                                      rs_operation operation, const rs_options *options);
size_t rs_moments_save(void *bytes, const rs_moments *moments);
RS_CHECKED rs_status rs_moments_load(rs_moments *moments, const void *bytes, size_t count);

/* A binned sum, of which only 3 + 2 `folds` words are in use. */
typedef struct rs_binned {
    int32_t folds, top_bin;
    int64_t terms, seen;
    uint64_t totals[RS_MAX_FOLDS][2]; /* of the top bin and those below; 128 bits, low word first */
} rs_binned;

RS_CHECKED rs_status rs_binned_init(rs_binned *sum, int folds); /* 0 for the default */
RS_CHECKED rs_status rs_binned_add(rs_binned *sum, rs_array x, const rs_options *options);
RS_CHECKED rs_status rs_binned_merge(rs_binned *sum, const rs_binned *other);
double rs_binned_value(const rs_binned *sum, rs_type type);
size_t rs_binned_save(void *bytes, const rs_binned *sum);
RS_CHECKED rs_status rs_binned_load(rs_binned *sum, const void *bytes, size_t count);

/* ---- Grids: round each term once to a multiple of a power of two, and any sum is exact ---- */

typedef struct rs_grid {
    int exponent; /* a step is 2^exponent */
    int bits;     /* no subset of the terms sums to more than 2^bits steps in magnitude */
} rs_grid;

/* The finest grid with room for the options' bound on the finite terms, even if each is rounded a
 * whole step away from zero. It needs at most 2^(bits - 1) terms. */
RS_CHECKED rs_status rs_grid_for(rs_grid *grid, rs_array x, const rs_options *options);

/* The same for terms that come in pieces, by RS_BOUND_SIGNS. All zeros is empty, and it merges as
 * rs_exact does. Choosing needs the number of bits, and refuses terms that were not finite. */
typedef struct rs_bound {
    rs_exact positive, negative; /* each of magnitudes; a zero counts as positive */
} rs_bound;

RS_CHECKED rs_status rs_bound_add(rs_bound *bound, rs_array x, const rs_options *options);
void rs_bound_merge(rs_bound *bound, const rs_bound *other);
RS_CHECKED rs_status rs_grid_choose(rs_grid *grid, const rs_bound *bound, int bits);

/* Rounding ahead of time, to the nearest step with ties to even: as counts of steps, or as packed
 * values of the terms' own type. Any way of adding the results, even a float atomic, is then exact.
 * So the terms must be finite and within the grid's bound, and for values, their own type must hold
 * every sum on the grid, even with `widen`. Values may replace packed terms in place; any other
 * output that overlaps the terms is refused. */
RS_CHECKED rs_status rs_grid_count(int64_t *steps, rs_grid grid, rs_array x,
                                   const rs_options *options);
RS_CHECKED rs_status rs_grid_round(void *values, rs_grid grid, rs_array x,
                                   const rs_options *options);

/* Rounding on the fly. Adding or merging fails if the steps of either sign would pass the bound. */
typedef struct rs_gridded {
    rs_grid grid;
    int64_t terms, seen;
    int64_t positive, negative; /* in steps */
} rs_gridded;

RS_CHECKED rs_status rs_gridded_init(rs_gridded *sum, rs_grid grid);
RS_CHECKED rs_status rs_gridded_add(rs_gridded *sum, rs_array x, const rs_options *options);
RS_CHECKED rs_status rs_gridded_merge(rs_gridded *sum, const rs_gridded *other);
double rs_gridded_value(const rs_gridded *sum, rs_type type);
size_t rs_gridded_save(void *bytes, const rs_gridded *sum);
RS_CHECKED rs_status rs_gridded_load(rs_gridded *sum, const void *bytes, size_t count);

/* ---- Elementary functions, from IEEE 754 operations alone, with errors below 1 ulp ---- */

double rs_exp(double x);
double rs_log(double x); /* -inf at 0, and NaN below it */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
