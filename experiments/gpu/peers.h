/* CUB's algorithms, as peers. Arrays are on the device, and each call waits for its result. */
#ifndef EXPERIMENTS_GPU_PEERS_H
#define EXPERIMENTS_GPU_PEERS_H

#include <reprotree/hist.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The emulator does not know all of CUB's instructions, so its races go without it. */
#ifdef EMULATED
enum { CUB_CONTENDERS = 0 };
#define PEER __attribute__((weak))
#else
enum { CUB_CONTENDERS = 1 };
#define PEER
#endif

PEER rt_status cub_sum(double *result, const double *x, size_t count);
PEER rt_status cub_reproducible_sum(double *result, const double *x, size_t count);
PEER rt_status cub_scan(double *sums, const double *x, size_t count);
PEER rt_status cub_scan_by_key(rt_pair *sums, const rt_pair *cells, const uint32_t *keys,
                               size_t count);

#ifdef __cplusplus
}
#endif
#endif
