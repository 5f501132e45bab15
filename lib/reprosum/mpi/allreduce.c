/* The elementwise sum, as a transposition. Each rank receives every rank's terms for a share of the
 * elements, adds them, and tells the others its sums. No partial sum is ever sent. */
#include "reprosum/math/environment.h"
#include "reprosum/mpi/team.h"

#include <stdlib.h>

enum { BLOCK_ELEMENTS = 1 << 18 };

typedef struct exchange {
    MPI_Comm comm;
    size_t ranks, share; /* a block has `share` elements for each rank */
    double *out, *in;    /* a block's worth each; narrower terms take the first part */
} exchange;

static rs_status add_block(double *sums, const exchange *e, const rs_job *job, rs_span block)
{
    const rs_array x = job->x;
    const size_t size = rs_size_of(x.type);
    const int bytes = (int)(e->share * size);
    for (size_t i = 0; i < block.count; i++)
        memcpy((char *)e->out + i * size,
               (const char *)x.data + (ptrdiff_t)(block.first + i) * x.stride, size);
    memset((char *)e->out + block.count * size, 0, (e->ranks * e->share - block.count) * size);
    RS_TRY(rs_mpi_checked(MPI_Alltoall(e->out, bytes, MPI_BYTE, e->in, bytes, MPI_BYTE, e->comm)));

    RS_DEFAULT_ENVIRONMENT();
    rs_job column = *job;
    for (size_t i = 0; i < e->share; i++) {
        column.x = column.y = (rs_array){(const char *)e->in + i * size, e->ranks, bytes, x.type};
        RS_TRY(rs_job_prepare(&column)); /* fails for every column or none, and so on every rank */
        e->out[i] = rs_result_for(&column, (rs_span){0, e->ranks}, false);
    }
    RS_TRY(rs_mpi_checked(MPI_Allgather(e->out, (int)e->share, MPI_DOUBLE, e->in, (int)e->share,
                                        MPI_DOUBLE, e->comm)));
    memcpy(sums + block.first, e->in, block.count * sizeof *sums);
    return RS_OK;
}

static rs_status prepare(rs_job *job, exchange *e, const double *sums, rs_array x,
                         const rs_options *options)
{
    RS_TRY(rs_job_init(job, &x, NULL, options));
    if (sums != x.data || x.type != RS_DOUBLE || !rs_is_packed(&x))
        RS_TRY(rs_check_output(sums, x.count, sizeof *sums, x));
    e->share = (x.count < BLOCK_ELEMENTS ? x.count : BLOCK_ELEMENTS) / e->ranks + 1;
    e->out = malloc(2 * e->ranks * e->share * sizeof *e->out);
    if (!e->out)
        return RS_ERROR_MEMORY;
    e->in = e->out + e->ranks * e->share;
    return RS_OK;
}

rs_status rs_mpi_allreduce(double *sums, rs_array x, const rs_options *options, MPI_Comm comm)
{
    exchange e = {.comm = comm};
    RS_TRY(rs_count_ranks(&e.ranks, comm));
    rs_job job;
    const rs_status mine = prepare(&job, &e, sums, x, options);
    /* The type is part of the length, and 0 is left for the other operations. */
    rs_status status = rs_agree(mine, &job, 1 + 4 * x.count + x.type, comm);
    const size_t most = e.ranks * e.share;
    for (size_t first = 0; status == RS_OK && mine == RS_OK && first < x.count; first += most)
        status = add_block(sums, &e, &job,
                           (rs_span){first, x.count - first < most ? x.count - first : most});
    free(e.out);
    return status;
}
