/* A dataset's rows on the device. */
#ifndef RT_TREE_LOSS_CUDA_ROWS_CUH
#define RT_TREE_LOSS_CUDA_ROWS_CUH

#include "tree/objectives/cuda/responses.cuh"

extern "C" {
#include "tree/data/dataset.h"
}

namespace rt
{

/* For launches of one wave. */
struct labelled_rows {
    const double *margins;
    double *labels, *weights; /* the latter may be NULL */
    size_t count;
    response_room responses;

    RS_DEVICE const double *respond(size_t row, rt_link link) const
    {
        return responses.respond(link, margins + row, count);
    }

    RS_DEVICE double weight_of(size_t row) const
    {
        return weights ? weights[row] : 1;
    }
};

/* They are sent at the first call, and last as long as the dataset. */
RT_CHECKED rt_status find_labelled_rows(labelled_rows *rows, rt_dataset *data,
                                        const rt_context *context, const rt_model *model);

} // namespace rt

#endif
