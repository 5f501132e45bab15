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
