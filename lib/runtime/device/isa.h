/* Compiling code for instruction sets that are chosen at run time. */
#ifndef RT_RUNTIME_DEVICE_ISA_H
#define RT_RUNTIME_DEVICE_ISA_H

#include "runtime/threads/parallel.h"

/* Inlined even at -O0, so that the code takes on its caller's instruction set. */
#define RT_INLINE static inline __attribute__((always_inline))

rt_isa rt_isa_best(void);

/* RT_TASK_PER_ISA(name) compiles the RT_INLINE task `name` once for each instruction set, as the
 * array `name_for`, indexed by rt_isa. The source is one, so the clones differ only in speed.
 * NEON is part of every aarch64 processor, and the portable clone uses it. */
#define RT_TASK_CLONE(name, suffix, target)                                                        \
    target static void name##_##suffix(void *job, size_t item, size_t thread)                      \
    {                                                                                              \
        name(job, item, thread);                                                                   \
    }

#if defined(__x86_64__)
#define RT_X86 1
#define RT_TARGET_AVX2 __attribute__((target("avx2,bmi2,popcnt")))
#define RT_TARGET_AVX512 __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,bmi2,popcnt")))
#define RT_TASK_PER_ISA(name)                                                                      \
    RT_TASK_CLONE(name, portable, )                                                                \
    RT_TASK_CLONE(name, avx2, RT_TARGET_AVX2)                                                      \
    RT_TASK_CLONE(name, avx512, RT_TARGET_AVX512)                                                  \
    static rt_task *const name##_for[RT_ISA_COUNT] = {[RT_ISA_PORTABLE] = name##_portable,         \
                                                      [RT_ISA_AVX2] = name##_avx2,                 \
                                                      [RT_ISA_AVX512] = name##_avx512}
#else
#define RT_X86 0
#define RT_TASK_PER_ISA(name)                                                                      \
    RT_TASK_CLONE(name, portable, )                                                                \
    static rt_task *const name##_for[RT_ISA_COUNT] = {                                             \
        [RT_ISA_PORTABLE] = name##_portable, [RT_ISA_NEON] = name##_portable}
#endif

#endif
