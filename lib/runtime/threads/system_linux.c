/* The machine, by Linux's affinity calls, /sys and /proc. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "reprosum/job/openmp.h"
#include "runtime/threads/system.h"

#include <glob.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef cpu_set_t affinity[RT_MOST_CORES / CPU_SETSIZE];

/* Under OMP_PROC_BIND, OpenMP pins the first thread as the program starts, and only its places
 * still tell where the process may run. */
static int openmp_places(void)
{
    return omp_get_proc_bind() != omp_proc_bind_false ? omp_get_num_places() : 0;
}

void rt_find_own_threads(bool own[RT_MOST_CORES])
{
    affinity set;
    if (sched_getaffinity(getpid(), sizeof set, set) != 0)
        memset(set, 0, sizeof set), CPU_SET_S(0, sizeof set, set);
    for (size_t thread = 0; thread < RT_MOST_CORES; thread++)
        own[thread] = CPU_ISSET_S(thread, sizeof set, set);

    for (int place = 0; place < openmp_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        int *threads = calloc((size_t)count, sizeof *threads);
        if (!threads)
            continue;
        omp_get_place_proc_ids(place, threads);
        for (int i = 0; i < count; i++)
            own[threads[i] % RT_MOST_CORES] = true;
        free(threads);
    }
}

void rt_widen_affinity(const bool own[RT_MOST_CORES])
{
    if (!openmp_places())
        return;
    affinity set;
    CPU_ZERO_S(sizeof set, set);
    for (size_t thread = 0; thread < RT_MOST_CORES; thread++)
        if (own[thread])
            CPU_SET_S(thread, sizeof set, set);
    sched_setaffinity(0, sizeof set, set);
}

/* The rest of a file's first line that starts with `key`; empty if there is none. */
typedef struct line {
    char text[256];
} line;

static line line_of(const char *folder, const char *name, const char *key)
{
    char path[PATH_MAX];
    FILE *file =
        snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    line read, found = {""};
    while (file && !*found.text && fgets(read.text, sizeof read.text, file))
        if (!strncmp(read.text, key, strlen(key)))
            sscanf(read.text + strlen(key), "%255[^\n]", found.text);
    if (file)
        fclose(file);
    return found;
}

static size_t core_of(size_t thread, const char *root)
{
    char name[96];
    snprintf(name, sizeof name, "sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list",
             thread);
    const line siblings = line_of(root, name, "");
    return *siblings.text ? strtoul(siblings.text, NULL, 10) % RT_MOST_CORES : thread;
}

static void describe_caches(rt_topology *topology, size_t thread, const char *root)
{
    size_t *const levels[] = {&topology->l1_bytes, &topology->l2_bytes, &topology->l3_bytes};
    for (int index = 0;; index++) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/sys/devices/system/cpu/cpu%zu/cache/index%d", root,
                 thread, index);
        const unsigned long level = strtoul(line_of(folder, "level", "").text, NULL, 10);
        if (level < 1 || level > 3)
            return;
        if (strcmp(line_of(folder, "type", "").text, "Instruction") != 0)
            *levels[level - 1] = strtoul(line_of(folder, "size", "").text, NULL, 10) << 10;
    }
}

static void count_numa_nodes(rt_topology *topology, const char *root)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/sys/devices/system/node/node[0-9]*", root);
    glob_t nodes = {0};
    if (glob(pattern, GLOB_NOSORT, NULL, &nodes) == 0)
        topology->numa_nodes = (int)nodes.gl_pathc;
    globfree(&nodes);
}

void rt_describe_system(rt_system *system, const char *root)
{
    size_t first = 0;
    for (size_t thread = RT_MOST_CORES; thread--;)
        if (system->own_threads[thread])
            system->own_cores[core_of(first = thread, root)] = true;
    describe_caches(&system->topology, first, root);
    count_numa_nodes(&system->topology, root);
    sscanf(line_of(root, "proc/cpuinfo", "model name").text, " : %127[^\n]", system->processor);
}
