/* The quota of control groups, on a mock of /proc and /sys. */
#include "reprosum/job/quota.h"

#include "support/support.h"

#include <limits.h>

static int quota(void)
{
    return rs_quota_of_cores(scratch_path("."));
}

Test(quota, is_the_least_of_a_group_and_its_ancestors)
{
    cr_assert_eq(quota(), INT_MAX);
    scratch_text_below("proc/self/cgroup", "0::/pods/job\n");
    scratch_text_below("sys/fs/cgroup/pods/job/cpu.max", "max 100000\n");
    scratch_text_below("sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n");
    cr_assert_eq(quota(), INT_MAX);
    scratch_text_below("sys/fs/cgroup/pods/job/cpu.max", "400000 100000\n");
    cr_assert_eq(quota(), 4);
    scratch_text_below("sys/fs/cgroup/pods/cpu.max", "125000 50000\n");
    cr_assert_eq(quota(), 3);
    scratch_text_below("sys/fs/cgroup/cpu.max", "1000 100000\n");
    cr_assert_eq(quota(), 1);
}

Test(quota, of_version_1_in_a_container)
{
    scratch_text_below("proc/self/cgroup", "5:cpuset:/tight\n4:cpuacct,cpu:/docker/abc\n0::/\n");
    scratch_text_below("sys/fs/cgroup/cpu/tight/cpu.cfs_quota_us", "100000\n");
    scratch_text_below("sys/fs/cgroup/cpu/tight/cpu.cfs_period_us", "100000\n");
    scratch_text_below("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    scratch_text_below("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    cr_assert_eq(quota(), INT_MAX);
    scratch_text_below("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    cr_assert_eq(quota(), 2);
}
