/* The processor time that Linux's control groups allow a process, as a container's limit does. */
#ifndef RS_JOB_QUOTA_H
#define RS_JOB_QUOTA_H

/* In cores, rounded up: the least quota of its groups and their ancestors, in version 1 or 2, or
 * INT_MAX if there is none. `root` comes before /proc and /sys, and is "" but in tests. */
int rs_quota_of_cores(const char *root);

#endif
