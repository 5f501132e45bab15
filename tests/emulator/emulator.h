/* A GPU for tests. It is linked in place of libcudart, and interprets the PTX that nvcc put into
 * the libraries' own objects.
 *
 * Blocks and warps run in a seeded random order. Launches and copies wait until the host does. The
 * host cannot touch device memory, and fresh memory holds rubbish.
 *
 * A launch fails if a thread touches host memory, leaves its arrays, or misaligns an access; if
 * threads miss a barrier or a shuffle; or if they race: two use one byte, one of them writes, and
 * no barrier or launch lies between. */
#ifndef EMULATOR_H
#define EMULATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A member left at 0 takes its default. A program that never calls `emulate` gets these from
 * REPROTREE_EMULATOR, as in "seed=7,processors=3". */
typedef struct emulation {
    uint64_t seed;
    uint64_t processors;   /* default 2 */
    uint64_t shared_bytes; /* that a block may have; default 163 KiB */
    uint64_t memory_bytes; /* default and most: 2 GiB */
    uint64_t capability;   /* default 80 */
    uint64_t gpus;         /* default 1; each knows its own arrays, but reaches all */
    uint64_t no_driver, no_device;
    uint64_t old_driver; /* its version of CUDA, as in 12040 */
    uint64_t report;     /* at exit, write the counts and each kernel's costs to stderr, as JSON */
    /* Counted from 1: this allocation, launch, copy or wait fails; or this kernel, as it runs. */
    uint64_t failing_call, failing_kernel;
    uint64_t removed_barrier; /* counted from 1, as they are first reached */
} emulation;

/* Starts afresh, and drops any work that waits. Allocations live on. */
void emulate(emulation settings);

typedef struct emulator_counts {
    size_t calls; /* that `failing_call` counts */
    size_t allocations, launches, waits, bytes_sent, bytes_fetched;
    size_t live_allocations;
    size_t barriers; /* the different ones that were reached */
} emulator_counts;

emulator_counts emulator_counted(void);

#ifdef __cplusplus
}
#endif
#endif
