#include "runtime/threads/topology.h"

#include <hwloc.h>
#include <omp.h>
#include <pthread.h>
#include <reprotree/runtime.h>
#include <stdio.h>
#include <stdlib.h>

static char processor[128] = "unknown processor";

static bool own_cores[RT_MOST_CORES];
static hwloc_topology_t loaded; /* or NULL */

static rt_topology machine = {
    .size = sizeof machine,
    .processor = processor,
    .cores = 1,
    .hardware_threads = 1,
    .numa_nodes = 1,
    .memory_bytes = SIZE_MAX / 2,
};

static size_t cache_bytes(hwloc_topology_t topology, hwloc_obj_type_t type)
{
    const struct hwloc_obj *cache = hwloc_get_obj_by_type(topology, type, 0);
    return cache ? cache->attr->cache.size : 0;
}

/* Under OMP_PROC_BIND, OpenMP pins the first thread as the program starts, and only its places
 * still tell where the process may run. */
static void add_openmp_places(hwloc_bitmap_t allowed)
{
    const int places = omp_get_proc_bind() != omp_proc_bind_false ? omp_get_num_places() : 0;
    for (int place = 0; place < places; place++) {
        const int count = omp_get_place_num_procs(place);
        int *processors = calloc((size_t)count, sizeof *processors);
        if (!processors)
            continue;
        omp_get_place_proc_ids(place, processors);
        for (int i = 0; i < count; i++)
            hwloc_bitmap_set(allowed, (unsigned)processors[i]);
        free(processors);
    }
}

static void describe(hwloc_topology_t topology)
{
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    if (allowed && hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_PROCESS) == 0) {
        add_openmp_places(allowed);
        hwloc_topology_restrict(topology, allowed, 0);
    }
    hwloc_bitmap_free(allowed);

    const int cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    machine.hardware_threads = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
    machine.cores = cores > 0 ? cores : machine.hardware_threads;
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_by_type(
                                       topology, cores > 0 ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU, core));)
        own_cores[(unsigned)hwloc_bitmap_first(core->cpuset) % RT_MOST_CORES] = true;
    machine.numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
    machine.l1_bytes = cache_bytes(topology, HWLOC_OBJ_L1CACHE);
    machine.l2_bytes = cache_bytes(topology, HWLOC_OBJ_L2CACHE);
    machine.l3_bytes = cache_bytes(topology, HWLOC_OBJ_L3CACHE);
    if (hwloc_get_root_obj(topology)->total_memory)
        machine.memory_bytes = hwloc_get_root_obj(topology)->total_memory;

    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    if (model)
        snprintf(processor, sizeof processor, "%s", model);
}

static void discover(void)
{
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology) != 0)
        return;
    /* A library must not move its caller's thread from core to core in order to look at them. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(topology) == 0) {
        describe(topology);
        loaded = topology;
    } else {
        hwloc_topology_destroy(topology);
    }
}

const rt_topology *rt_machine(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, discover);
    return &machine;
}

void rt_unpin_thread(void)
{
    rt_machine();
    if (loaded && omp_get_proc_bind() != omp_proc_bind_false)
        hwloc_set_cpubind(loaded, hwloc_topology_get_topology_cpuset(loaded), HWLOC_CPUBIND_THREAD);
}

void rt_mark_own_cores(int marks[RT_MOST_CORES])
{
    rt_machine();
    for (size_t core = 0; core < RT_MOST_CORES; core++)
        marks[core] = own_cores[core];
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
