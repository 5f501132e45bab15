#include "reprosum/kernels/kernels.h"

const char *rs_isa_name(rs_isa isa)
{
    static const char *const names[RS_ISA_COUNT] = {"auto", "portable", "avx2", "avx512", "neon"};
    return (unsigned)isa < RS_ISA_COUNT ? names[isa] : NULL;
}

bool rs_isa_available(rs_isa isa)
{
    switch (isa) {
    case RS_ISA_AUTO:
    case RS_ISA_PORTABLE:
#ifdef __aarch64__
    case RS_ISA_NEON:
#endif
        return true;
#ifdef __x86_64__
    case RS_ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
               __builtin_cpu_supports("bmi2");
    case RS_ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#endif
    default:
        return false;
    }
}

rs_isa rs_isa_best(void)
{
    return rs_isa_available(RS_ISA_NEON)     ? RS_ISA_NEON
           : rs_isa_available(RS_ISA_AVX512) ? RS_ISA_AVX512
           : rs_isa_available(RS_ISA_AVX2)   ? RS_ISA_AVX2
                                             : RS_ISA_PORTABLE;
}

const rs_kernels *rs_kernels_for(rs_isa isa)
{
    static const rs_kernels *const tables[RS_ISA_COUNT] = {[RS_ISA_PORTABLE] = &rs_portable_kernels,
#ifdef __x86_64__
                                                           [RS_ISA_AVX2] = &rs_avx2_kernels,
                                                           [RS_ISA_AVX512] = &rs_avx512_kernels,
#endif
                                                           [RS_ISA_NEON] = &rs_portable_kernels};
    return tables[isa];
}
