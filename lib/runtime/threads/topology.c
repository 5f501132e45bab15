#include "runtime/threads/topology.h"

#include "runtime/threads/system.h"

#include <pthread.h>
#include <unistd.h>

static rt_system machine = {
    .topology = {.size = sizeof(rt_topology), .processor = machine.processor, .numa_nodes = 1},
    .processor = "unknown processor",
};

static void discover(void)
{
    rt_topology *t = &machine.topology;
    rt_find_own_threads(machine.own_threads);
    rt_describe_system(&machine, "");
    for (size_t i = 0; i < RT_MOST_CORES; i++) {
        t->hardware_threads += machine.own_threads[i];
        t->cores += machine.own_cores[i];
    }
    const long pages = sysconf(_SC_PHYS_PAGES);
    t->memory_bytes = pages > 0 ? (size_t)pages * (size_t)sysconf(_SC_PAGESIZE) : SIZE_MAX / 2;
}

const rt_topology *rt_machine(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, discover);
    return &machine.topology;
}

void rt_unpin_thread(void)
{
    rt_machine();
    rt_widen_affinity(machine.own_threads);
}

void rt_mark_own_cores(int marks[RT_MOST_CORES])
{
    rt_machine();
    for (size_t core = 0; core < RT_MOST_CORES; core++)
        marks[core] = machine.own_cores[core];
}

int rt_share_of_cores(const int marks[RT_MOST_CORES], const int users[RT_MOST_CORES])
{
    int64_t cores = 0, claims = 0;
    for (size_t core = 0; core < RT_MOST_CORES; core++) {
        cores += marks[core];
        claims += marks[core] ? users[core] : 0;
    }
    return claims && cores * cores > claims ? (int)(cores * cores / claims) : 1;
}
