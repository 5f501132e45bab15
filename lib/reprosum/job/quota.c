/* Reading the quotas of control groups, from where systemd and container engines mount them. */
#include "reprosum/job/quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
/* The number that is a file's first or second word; 0 for any other word, such as "max". */
static long long number_in(const char *folder, const char *name, bool second)
{
    char path[PATH_MAX], line[64];
    FILE *file =
        snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    const bool has_line = fgets(line, sizeof line, file);
    fclose(file);
    return has_line ? strtoll(line + (second ? strcspn(line, " ") : 0), NULL, 10) : 0;
}

static long long cores_of_group(const char *folder, bool is_v2)
{
    const long long quota = number_in(folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", false),
                    period = number_in(folder, is_v2 ? "cpu.max" : "cpu.cfs_period_us", is_v2);
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : INT_MAX;
}

/* A container may have its own group at the mount point, where the path names no folder. */
static int lower_by_ancestry(int cores, const char *root, const char *group, bool is_v2)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, is_v2 ? "" : "/cpu", group) >=
        PATH_MAX)
        return cores;
    char *below_mount = folder + strlen(folder) - strlen(group);
    for (;;) {
        const long long own = cores_of_group(folder, is_v2);
        cores = own < cores ? (int)own : cores;
        char *slash = strrchr(below_mount, '/');
        if (!slash)
            return cores;
        *slash = '\0';
    }
}

static bool lists_cpu(char *controllers)
{
    char *rest = NULL;
    const char *name = strtok_r(controllers, ",", &rest);
    while (name && strcmp(name, "cpu") != 0)
        name = strtok_r(NULL, ",", &rest);
    return name != NULL;
}

/* Each line is NUMBER:CONTROLLERS:PATH, with no controllers in version 2. */
int rs_quota_of_cores(const char *root)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    int cores = INT_MAX;
    if (!groups)
        return cores;
    while (fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        const bool is_v2 = !*controllers;
        if (is_v2 || lists_cpu(controllers))
            cores = lower_by_ancestry(cores, root, group, is_v2);
    }
    fclose(groups);
    return cores;
}
#else
int rs_quota_of_cores(const char *root)
{
    (void)root;
    return INT_MAX;
}
#endif
