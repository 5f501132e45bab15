#include "runtime/threads/topology.h"

#include "runtime/threads/system.h"
#include "support/support.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

Test(topology, is_plausible)
{
    const rt_topology *machine = rt_machine();
    assert_that(machine->size == sizeof *machine && *machine->processor);
    assert_that(machine->cores >= 1 && machine->hardware_threads >= machine->cores);
    assert_that(machine->numa_nodes >= 1 && machine->memory_bytes >= (size_t)1 << 26);
}

static void describe_cpu(int thread, const char *name, const char *text)
{
    char path[128];
    snprintf(path, sizeof path, "sys/devices/system/cpu/cpu%d/%s", thread, name);
    scratch_text_below(path, text);
}

Test(topology, counts_a_core_once_and_only_if_a_thread_of_it_is_allowed)
{
    static rt_system system = {.own_threads = {[1] = true, [4] = true, [5] = true}};
    for (int thread = 0; thread < 6; thread++)
        describe_cpu(thread, "topology/thread_siblings_list",
                     (const char *[]){"0,3\n", "1,4\n", "2,5\n"}[thread % 3]);
    const char *const caches[][2] = {
        {"cache/index0/level", "1\n"},          {"cache/index0/type", "Data\n"},
        {"cache/index0/size", "48K\n"},         {"cache/index1/level", "1\n"},
        {"cache/index1/type", "Instruction\n"}, {"cache/index1/size", "32K\n"},
        {"cache/index2/level", "2\n"},          {"cache/index2/type", "Unified\n"},
        {"cache/index2/size", "2048K\n"}};
    for (size_t i = 0; i < sizeof caches / sizeof *caches; i++)
        describe_cpu(1, caches[i][0], caches[i][1]);
    scratch_text_below("sys/devices/system/node/node0/cpulist", "0-2\n");
    scratch_text_below("sys/devices/system/node/node1/cpulist", "3-5\n");
    scratch_text_below("sys/devices/system/node/online", "0-1\n");
    scratch_text_below("proc/cpuinfo", "model\t\t: 2\nmodel name\t: A chip @ 2 GHz\n");

    rt_describe_system(&system, scratch_path("."));
    for (int core = 0; core < 6; core++)
        cr_assert_eq(system.own_cores[core], core == 1 || core == 2);
    const rt_topology *t = &system.topology;
    assert_that(t->l1_bytes == 48 << 10 && t->l2_bytes == 2 << 20 && !t->l3_bytes);
    cr_assert_eq(t->numa_nodes, 2);
    cr_assert_str_eq(system.processor, "A chip @ 2 GHz");
}

/* Of a process that may use the first `cores`, if each of those has so many users. */
static int share_of(int cores, int users_of_each, int users_of_others)
{
    int marks[RT_MOST_CORES], users[RT_MOST_CORES];
    for (int core = 0; core < RT_MOST_CORES; core++) {
        marks[core] = core < cores;
        users[core] = core < cores ? users_of_each : users_of_others;
    }
    return rt_share_of_cores(marks, users);
}

Test(topology, cores_are_shared_only_with_those_that_may_use_them)
{
    cr_assert_eq(share_of(64, 4, 0), 16);
    cr_assert_eq(share_of(16, 1, 9), 16);
    cr_assert_eq(share_of(7, 2, 0), 3);
    cr_assert_eq(share_of(2, 7, 0), 1);
    cr_assert_eq(share_of(0, 0, 0), 1);

    int marks[RT_MOST_CORES];
    rt_mark_own_cores(marks);
    cr_assert_eq(rt_share_of_cores(marks, marks), rt_machine()->cores);
}

/* OpenMP reads its settings as a program starts, so the test below starts this one again, and
 * this answers it before Criterion begins. */
__attribute__((constructor)) static void compare_cores_if_asked(void)
{
    const char *expected = getenv("REPROTREE_TEST_EXPECTED_CORES");
    if (expected)
        _exit(rt_machine()->cores != strtol(expected, NULL, 10));
}

Test(topology, counts_every_core_although_openmp_pinned_the_first_thread)
{
    char cores[64];
    snprintf(cores, sizeof cores, "REPROTREE_TEST_EXPECTED_CORES=%d", rt_machine()->cores);
    char *arguments[] = {"/proc/self/exe", NULL};
    char *environment[] = {"OMP_PROC_BIND=true", cores, NULL};
    pid_t child;
    int status;
    assert_that(posix_spawn(&child, arguments[0], NULL, NULL, arguments, environment) == 0);
    assert_that(waitpid(child, &status, 0) == child && status == 0);
}
