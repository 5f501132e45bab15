/* Sharing a host's cores among its processes. */
#ifndef RT_RUNTIME_THREADS_TOPOLOGY_H
#define RT_RUNTIME_THREADS_TOPOLOGY_H

enum { RT_MOST_CORES = 4096 };

/* Sets to 1 the entry of each core that this process may run on, by the system's number for it. */
void rt_mark_own_cores(int marks[RT_MOST_CORES]);

/* The cores that fall to a process with these marks, if `users` is the sum of all processes' marks:
 * its own cores, over their mean number of users. At least 1. */
int rt_share_of_cores(const int marks[RT_MOST_CORES], const int users[RT_MOST_CORES]);

/* Lets this thread run wherever the process may, though OpenMP pinned the one that started it. */
void rt_unpin_thread(void);

#endif
