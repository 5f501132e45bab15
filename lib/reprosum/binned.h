/* The bins of docs/summation.md. */
#ifndef RS_BINNED_H
#define RS_BINNED_H

#include "reprosum/leading.h"

enum { RS_BIN_BITS = 40, RS_HIGHEST_BIN = 52 };

/* Of the bin `fold` places below the top one. A slice is at most 2^39 steps, so it cannot overflow.
 */
static inline rs_int128 rs_bin_total(const rs_binned *sum, int fold)
{
    return (rs_int128)((rs_uint128)sum->totals[fold][1] << 64 | sum->totals[fold][0]);
}

#endif
