/* The datatypes and the operator. They are made on first use, and freed by MPI_Finalize. */
#include "reprosum/math/kinds.h"

#include <pthread.h>
#include <reprosum_mpi.h>

static MPI_Datatype exact_type, binned_type, gridded_type;
static MPI_Op merge_op;

static void merge_one(void *into, const void *from, size_t i, MPI_Datatype type)
{
    if (type == exact_type) {
        rs_exact_merge((rs_exact *)into + i, (const rs_exact *)from + i);
    } else if (type == binned_type) {
        rs_binned *sum = (rs_binned *)into + i;
        if (rs_binned_merge(sum, (const rs_binned *)from + i) != RS_OK)
            sum->seen |= RS_SAW_NAN;
    } else if (type == gridded_type) {
        rs_gridded *sum = (rs_gridded *)into + i;
        if (rs_gridded_merge(sum, (const rs_gridded *)from + i) != RS_OK)
            sum->seen |= RS_SAW_NAN;
    }
}

static void merge(void *from, void *into, int *count, MPI_Datatype *type)
{
    for (size_t i = 0; i < (size_t)*count; i++)
        merge_one(into, from, i, *type);
}

/* A struct of so many int32 and then nothing but int64. */
static MPI_Datatype describe(size_t bytes, int narrow_members)
{
    const MPI_Aint starts[] = {0, narrow_members * (MPI_Aint)sizeof(int32_t)};
    const int counts[] = {narrow_members, (int)((bytes - (size_t)starts[1]) / sizeof(int64_t))};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_struct(2, counts, starts, (MPI_Datatype[]){MPI_INT32_T, MPI_INT64_T}, &type);
    MPI_Type_commit(&type);
    return type;
}

static int free_handles(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    MPI_Type_free(&exact_type);
    MPI_Type_free(&binned_type);
    MPI_Type_free(&gridded_type);
    return MPI_Op_free(&merge_op);
}

static void create_handles(void)
{
    exact_type = describe(sizeof(rs_exact), 0);
    binned_type = describe(sizeof(rs_binned), 2);
    gridded_type = describe(sizeof(rs_gridded), 2);
    MPI_Op_create(merge, true, &merge_op);

    /* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. */
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_handles, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

static void need_handles(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_handles);
}

MPI_Datatype rs_mpi_exact_type(void)
{
    return need_handles(), exact_type;
}

MPI_Datatype rs_mpi_binned_type(void)
{
    return need_handles(), binned_type;
}

MPI_Datatype rs_mpi_gridded_type(void)
{
    return need_handles(), gridded_type;
}

MPI_Op rs_mpi_merge_op(void)
{
    return need_handles(), merge_op;
}
