/* A small kernel with one planted fault. */
#ifndef TEST_FAULTS_H
#define TEST_FAULTS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum fault {
    NO_FAULT,
    MISSING_BARRIER,
    DIVERGENT_BARRIER,
    WARP_SKIPS_BARRIER,
    PARTIAL_SHUFFLE,
    PARTIAL_MASK,
    PLAIN_ADD_ACROSS_BLOCKS,
    SHARED_OVERRUN,
    LOCAL_OVERRUN,
    ARRAY_OVERRUN,
    MISALIGNED_LOAD,
    UNKNOWN_INSTRUCTION,
    OVERSIZED_BLOCK,
    HOST_POINTER,
    HOST_READS_DEVICE
} fault;

enum { RIGHT_TOTAL = 3 * (63 * 64 / 2) };

/* Returns the emulator's complaint, or NULL. */
const char *run_faulty_kernel(unsigned *total, fault kind);

#ifdef __cplusplus
}
#endif
#endif
