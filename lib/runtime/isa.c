#include "runtime/isa.h"

const char *rt_isa_name(rt_isa isa)
{
    static const char *const names[RT_ISA_COUNT] = {"auto", "portable", "avx2", "avx512", "neon"};
    return (unsigned)isa < RT_ISA_COUNT ? names[isa] : "unknown";
}

bool rt_isa_available(rt_isa isa)
{
    switch (isa) {
    case RT_ISA_AUTO:
    case RT_ISA_PORTABLE:
#if defined(__aarch64__)
    case RT_ISA_NEON:
#endif
        return true;
#if RT_X86
    case RT_ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    case RT_ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#endif
    default:
        return false;
    }
}

rt_isa rt_isa_best(void)
{
    rt_isa isa = RT_ISA_COUNT - 1;
    while (!rt_isa_available(isa))
        isa--;
    return isa;
}
