/* What the operating system tells of the machine. Each system has a file that defines these. */
#ifndef RT_RUNTIME_THREADS_SYSTEM_H
#define RT_RUNTIME_THREADS_SYSTEM_H

#include "runtime/threads/topology.h"

#include <reprotree/runtime.h>

typedef struct rt_system {
    rt_topology topology;
    char processor[128];
    bool own_threads[RT_MOST_CORES]; /* the hardware threads that this process may run on */
    bool own_cores[RT_MOST_CORES];   /* their cores, each by its first hardware thread */
} rt_system;

/* Marks at least one. */
void rt_find_own_threads(bool own[RT_MOST_CORES]);

/* Fills what it can find out, from `own_threads`, and leaves the rest. It does not count the cores
 * or the threads. `root` is put before each path that it reads. */
void rt_describe_system(rt_system *system, const char *root);

/* If OpenMP pinned the thread that started this one, lets it run on all of `own`. */
void rt_widen_affinity(const bool own[RT_MOST_CORES]);

#endif
