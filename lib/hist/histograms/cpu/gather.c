/* rt_gather_slice in portable C. */
#include "hist/histograms/cpu/cpu.h"

#include <string.h>

void rt_gather_slice_portable(uint32_t *quads, size_t quad_stride, const uint8_t *slice,
                              size_t row_bytes, const uint32_t *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t row[RT_SLICE_LANES / 4];
        memcpy(row, slice + rows[i] * row_bytes, sizeof row);
        for (size_t q = 0; q < RT_COUNT_OF(row); q++)
            quads[q * quad_stride + i] = row[q];
    }
}
