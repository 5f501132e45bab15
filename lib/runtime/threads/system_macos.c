/* The machine, by macOS's sysctl. A process may run on every core there. */
#include "runtime/threads/system.h"

#include <sys/sysctl.h>

/* 0 if unknown. Some have 32 bits, which on these little-endian machines are the low ones. */
static size_t number_named(const char *name)
{
    uint64_t value = 0;
    size_t bytes = sizeof value;
    return sysctlbyname(name, &value, &bytes, NULL, 0) == 0 ? value : 0;
}

static void mark_first(bool marks[RT_MOST_CORES], size_t count)
{
    for (size_t i = 0; i < RT_MOST_CORES; i++)
        marks[i] = i == 0 || i < count;
}

void rt_find_own_threads(bool own[RT_MOST_CORES])
{
    mark_first(own, number_named("hw.logicalcpu"));
}

void rt_widen_affinity(const bool own[RT_MOST_CORES])
{
    (void)own;
}

void rt_describe_system(rt_system *system, const char *root)
{
    (void)root;
    mark_first(system->own_cores, number_named("hw.physicalcpu"));
    system->topology.l1_bytes = number_named("hw.l1dcachesize");
    system->topology.l2_bytes = number_named("hw.l2cachesize");
    system->topology.l3_bytes = number_named("hw.l3cachesize");
    size_t room = sizeof system->processor - 1;
    sysctlbyname("machdep.cpu.brand_string", system->processor, &room, NULL, 0);
}
