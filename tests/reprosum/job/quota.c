/* The quota of control groups, on a mock of /proc and /sys. */
#include "reprosum/job/quota.h"

#include "support/support.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Writes a file and its folders below the scratch folder. */
static void mock(const char *path, const char *text)
{
    char folder[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(scratch_path(folder), 0755);
    }
    scratch_file(path, text, strlen(text));
}

static int quota(void)
{
    return rs_quota_of_cores(scratch_path("."));
}

Test(quota, is_the_least_of_a_group_and_its_ancestors)
{
    cr_assert_eq(quota(), INT_MAX);
    mock("proc/self/cgroup", "0::/pods/job\n");
    mock("sys/fs/cgroup/pods/job/cpu.max", "max 100000\n");
    mock("sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n");
    cr_assert_eq(quota(), INT_MAX);
    mock("sys/fs/cgroup/pods/job/cpu.max", "400000 100000\n");
    cr_assert_eq(quota(), 4);
    mock("sys/fs/cgroup/pods/cpu.max", "125000 50000\n");
    cr_assert_eq(quota(), 3);
    mock("sys/fs/cgroup/cpu.max", "1000 100000\n");
    cr_assert_eq(quota(), 1);
}

Test(quota, of_version_1_in_a_container)
{
    mock("proc/self/cgroup", "5:cpuset:/tight\n4:cpuacct,cpu:/docker/abc\n0::/\n");
    mock("sys/fs/cgroup/cpu/tight/cpu.cfs_quota_us", "100000\n");
    mock("sys/fs/cgroup/cpu/tight/cpu.cfs_period_us", "100000\n");
    mock("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    mock("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    cr_assert_eq(quota(), INT_MAX);
    mock("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    cr_assert_eq(quota(), 2);
}
