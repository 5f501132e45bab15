/* Checks of every collective operation, for any implementation. They need no test framework, and
 * report a wrong result as a failure. */
#ifndef TEST_COLLECTIVE_CHECKS_H
#define TEST_COLLECTIVE_CHECKS_H

#include "runtime/collective/collective.h"

enum { MOST_SHARDS = 7 };

#define REQUIRE(condition)                                                                         \
    RT_TRY((condition) ? RT_OK : RT_FAIL(RT_ERROR_DATA, "line %d: %s", __LINE__, #condition))

/* Every rank passes a pointer to the same uint64_t. */
rt_status check_collective(const rt_context *context, void *seed);

#endif
