/* The instruction sets are reprosum's. */
#include "runtime/device/isa.h"

#include <reprosum.h>

_Static_assert((int)RT_ISA_AVX512 == RS_ISA_AVX512 && (int)RT_ISA_COUNT == RS_ISA_COUNT,
               "rt_isa has the values of rs_isa");

const char *rt_isa_name(rt_isa isa)
{
    return (unsigned)isa < RT_ISA_COUNT ? rs_isa_name((rs_isa)isa) : "unknown";
}

bool rt_isa_available(rt_isa isa)
{
    return rs_isa_available((rs_isa)isa);
}

rt_isa rt_isa_best(void)
{
    return (rt_isa)rs_isa_best();
}
