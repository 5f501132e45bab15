/* The four floating-point types. A number of any of them is carried as the double that equals it.
 *
 * Conversions need the default environment. A GPU's kernels take only doubles and floats. */
#ifndef RS_MATH_TYPES_H
#define RS_MATH_TYPES_H

#include "reprosum/math/ieee.h"

#include <math.h>
#include <reprosum.h>

/* Every number of a type is a multiple of 2^least below 2^limit, with `precision` bits. */
typedef struct rs_format {
    int precision, least, limit;
} rs_format;

RS_INLINE bool rs_is_16_bits(rs_type type)
{
#ifdef __CUDA_ARCH__
    return false;
#else
    return type >= RS_FLOAT16;
#endif
}

RS_INLINE rs_format rs_format_of(rs_type type)
{
    const rs_format of_double = {DBL_MANT_DIG, RS_LEAST_EXPONENT, DBL_MAX_EXP},
                    of_float = {FLT_MANT_DIG, FLT_MIN_EXP - FLT_MANT_DIG, FLT_MAX_EXP},
                    of_float16 = {11, -24, 16}, of_bfloat16 = {8, -133, FLT_MAX_EXP};
    if (rs_is_16_bits(type))
        return type == RS_FLOAT16 ? of_float16 : of_bfloat16;
    return type == RS_FLOAT ? of_float : of_double;
}

RS_INLINE int rs_significand_bits(rs_type type)
{
    return rs_format_of(type).precision;
}

/* The narrowest type that holds the numbers of both. */
static inline rs_type rs_common_type(rs_type a, rs_type b)
{
    return a == b ? a : a == RS_DOUBLE || b == RS_DOUBLE ? RS_DOUBLE : RS_FLOAT;
}

/* To nearest, with ties to even. One + - * / or sqrt of a type's numbers, done in double and then
 * narrowed, has the bits of that type's own operation. */
RS_INLINE double rs_narrow(rs_type type, double x)
{
    if (!rs_is_16_bits(type))
        return type == RS_FLOAT ? (float)x : x;
    const rs_format f = rs_format_of(type);
    const double least_normal = rs_power_of_two(f.least + f.precision - 1);
    const double limit = rs_power_of_two(f.limit), magnitude = fabs(x);
    const double normal = magnitude > least_normal ? magnitude : least_normal;
    const double binade =
        rs_from_bits(rs_bits_of(normal < limit ? normal : limit) & RS_INFINITY_BITS);
    const double shifter = binade * rs_power_of_two(DBL_MANT_DIG - f.precision);
    const double rounded = magnitude + shifter - shifter;
    return copysign(rounded >= limit ? INFINITY : rounded, x);
}

/* The bits of a 16-bit number are those of a double that is scaled to have its subnormals. */

RS_INLINE double rs_decode_16_bits(rs_type type, uint16_t bits)
{
    const rs_format f = rs_format_of(type);
    const uint64_t magnitude = (uint64_t)(bits & INT16_MAX) << (DBL_MANT_DIG - f.precision);
    const double value = rs_from_bits(magnitude) * rs_power_of_two(f.least + f.precision + 1021);
    const uint64_t special = value >= rs_power_of_two(f.limit) ? RS_INFINITY_BITS : 0;
    return rs_from_bits(rs_bits_of(value) | special | (uint64_t)(bits >> 15) << 63);
}

RS_INLINE uint16_t rs_encode_16_bits(rs_type type, double x)
{
    const rs_format f = rs_format_of(type);
    const double scaled = fabs(x) * rs_power_of_two(-(f.least + f.precision + 1021));
    return (uint16_t)((rs_bits_of(scaled) >> (DBL_MANT_DIG - f.precision) & INT16_MAX) |
                      rs_bits_of(x) >> 63 << 15);
}

#ifdef __CUDA_ARCH__ /* where terms are aligned, or else would be read a byte at a time */
#define RS_TERM_AT(address, type) __builtin_assume_aligned(address, sizeof(type))
#else
#define RS_TERM_AT(address, type) (address)
#endif

RS_INLINE double rs_load(rs_type type, const void *at)
{
    if (type == RS_FLOAT) {
        float narrow;
        memcpy(&narrow, RS_TERM_AT(at, float), sizeof narrow);
        return narrow;
    }
    if (rs_is_16_bits(type)) {
        uint16_t bits;
        memcpy(&bits, at, sizeof bits);
        return rs_decode_16_bits(type, bits);
    }
    double wide;
    memcpy(&wide, RS_TERM_AT(at, double), sizeof wide);
    return wide;
}

/* For a number of the type. */
RS_INLINE void rs_store(rs_type type, void *at, double x)
{
    if (type == RS_FLOAT) {
        const float narrow = (float)x;
        memcpy(at, &narrow, sizeof narrow);
    } else if (rs_is_16_bits(type)) {
        const uint16_t bits = rs_encode_16_bits(type, x);
        memcpy(at, &bits, sizeof bits);
    } else {
        memcpy(at, &x, sizeof x);
    }
}

/* Calls an inlined function with the type as a constant, so that its loop is that type's own. */
#define RS_WITH_TYPE(function, type, ...)                                                          \
    ((type) == RS_DOUBLE    ? function(RS_DOUBLE, __VA_ARGS__)                                     \
     : (type) == RS_FLOAT   ? function(RS_FLOAT, __VA_ARGS__)                                      \
     : (type) == RS_FLOAT16 ? function(RS_FLOAT16, __VA_ARGS__)                                    \
                            : function(RS_BFLOAT16, __VA_ARGS__))

#endif
