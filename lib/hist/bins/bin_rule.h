/* Arrays of bins that take 2^log_width bytes each: 1, 2 or 4. */
#ifndef RT_HIST_BINS_BIN_RULE_H
#define RT_HIST_BINS_BIN_RULE_H

#include "reprosum/math/ieee.h"

RS_INLINE uint32_t rt_bin_at(const void *bins, unsigned log_width, size_t index)
{
    if (log_width == 0)
        return ((const uint8_t *)bins)[index];
    return log_width == 1 ? ((const uint16_t *)bins)[index] : ((const uint32_t *)bins)[index];
}

RS_INLINE void rt_set_bin(void *bins, unsigned log_width, size_t index, uint32_t bin)
{
    if (log_width == 0)
        ((uint8_t *)bins)[index] = (uint8_t)bin;
    else if (log_width == 1)
        ((uint16_t *)bins)[index] = (uint16_t)bin;
    else
        ((uint32_t *)bins)[index] = bin;
}

#endif
