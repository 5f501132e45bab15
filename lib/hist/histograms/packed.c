#include "hist/histograms/packed.h"

#include <string.h>

enum { LEAST_LOG_BYTES = 10 };

bool rt_packed_reserve(rt_packed *packed, rt_spare_room *spare, size_t cells, size_t runs)
{
    const size_t bytes = cells * RT_PACKED_CELL_BYTES + runs * sizeof(rt_run);
    unsigned log_bytes = LEAST_LOG_BYTES;
    while ((size_t)1 << log_bytes < bytes)
        log_bytes++;
    pthread_mutex_lock(&spare->lock);
    rt_pair *room = spare->first[log_bytes];
    if (room)
        memcpy(&spare->first[log_bytes], room, sizeof(void *));
    else
        room = rt_arena_array(&spare->arena, (size_t)1 << log_bytes, 1);
    spare->lent_bytes += room ? (size_t)1 << log_bytes : 0;
    pthread_mutex_unlock(&spare->lock);
    if (!room)
        return false;
    uint32_t *bins = (uint32_t *)(room + cells);
    *packed = (rt_packed){
        .cells = room, .bins = bins, .runs = (rt_run *)(bins + cells), .log_bytes = log_bytes};
    return true;
}

void rt_packed_release(rt_packed *packed, rt_spare_room *spare)
{
    if (!packed->cells)
        return;
    pthread_mutex_lock(&spare->lock);
    memcpy(packed->cells, &spare->first[packed->log_bytes], sizeof(void *));
    spare->first[packed->log_bytes] = packed->cells;
    spare->lent_bytes -= (size_t)1 << packed->log_bytes;
    pthread_mutex_unlock(&spare->lock);
    *packed = (rt_packed){0};
}
