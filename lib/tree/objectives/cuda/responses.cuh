/* Room for one row's responses for each thread of a launch. */
#ifndef RT_TREE_OBJECTIVES_CUDA_RESPONSES_CUH
#define RT_TREE_OBJECTIVES_CUDA_RESPONSES_CUH

#include "runtime/device/cuda/launch.cuh"

extern "C" {
#include "tree/objectives/objective_rule.h"
}

namespace rt
{

/* RT_BLOCK_ROWS threads share a block of the rules' layout. */
struct response_room {
    double *values;
    size_t outputs, count; /* of a row */

    RT_CHECKED rt_status create(rt_arena *arena, const rt_context *context, simt::shape shape,
                                rt_link link, size_t output_count)
    {
        outputs = output_count;
        count = rt_response_count(link, outputs);
        const size_t shared_blocks = rt_ceil_div(shape.blocks * shape.threads, RT_BLOCK_ROWS);
        return RT_NEW_ON_DEVICE(values, arena, context, shared_blocks * count * RT_BLOCK_ROWS);
    }

    /* Returns them, in this thread's place. The row's margins lie `stride` apart. */
    RS_DEVICE const double *respond(rt_link link, const double *margins, size_t stride) const
    {
        const size_t thread = simt::grid_thread();
        double *own =
            values + thread / RT_BLOCK_ROWS * count * RT_BLOCK_ROWS + thread % RT_BLOCK_ROWS;
        rt_respond(own, link, margins, stride, outputs, 1, false);
        return own;
    }
};

} // namespace rt

#endif
