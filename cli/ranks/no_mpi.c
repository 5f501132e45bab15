/* In place of mpi.c, in a build without MPI. */
#include "ranks/ranks.h"
#include "support/report.h"

rt_status run_as_rank(request *r, const command *c, rt_status parsed)
{
    (void)r, (void)c, (void)parsed;
    print_error(
        "--mpi needs a build with MPI; install Open MPI, and build with -DREPROTREE_MPI=ON");
    return RT_ERROR_UNAVAILABLE;
}

rt_phrase mpi_library(void)
{
    return (rt_phrase){"none"};
}
