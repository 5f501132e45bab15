/* Numbers of fixed width, as NumPy and Arrow store them. */
#ifndef RT_TABLE_READ_DTYPE_H
#define RT_TABLE_READ_DTYPE_H

#include "table/text/number.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "arrays are read in place");

typedef struct rt_dtype {
    char kind; /* NumPy's letter: b, i, u or f */
    size_t bytes;
    bool is_big_endian;
} rt_dtype;

static inline double rt_half_value(uint64_t bits)
{
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                             : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                            : ldexp(fraction, -24);
    return bits >> 15 ? -magnitude : magnitude;
}

/* Exact, but for a long integer, which is rounded to nearest. Only then is `remainder` written, so
 * its memory is mostly left untouched. It may be NULL. */
static inline double rt_dtype_value(double *remainder, rt_dtype dtype, const char *cell)
{
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } stored = {0};
    const size_t unused = 64 - 8 * dtype.bytes;
    if (dtype.bytes == sizeof stored) /* the commonest, with no call */
        memcpy(&stored, cell, sizeof stored);
    else
        memcpy(&stored, cell, dtype.bytes);
    if (dtype.is_big_endian)
        stored.bits = __builtin_bswap64(stored.bits) >> unused;
    if (dtype.kind == 'f')
        return dtype.bytes == sizeof(double)  ? stored.wide
               : dtype.bytes == sizeof(float) ? stored.narrow
                                              : rt_half_value(stored.bits);
    const int64_t integer = (int64_t)(stored.bits << unused) >> unused;
    const double value = dtype.kind == 'b'   ? stored.bits != 0
                         : dtype.kind == 'u' ? (double)stored.bits
                                             : (double)integer;
    if (remainder && fabs(value) >= RT_EXACT_INTEGERS)
        *remainder =
            (double)((dtype.kind == 'u' ? (rt_int128)stored.bits : integer) - (rt_int128)value);
    return value;
}

#endif
