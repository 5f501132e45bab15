/* The shapes that a CUDA launch may take. No result depends on them. */
#ifndef RS_CUDA_GEOMETRY_H
#define RS_CUDA_GEOMETRY_H

#include <stdbool.h>

enum { RS_WARP = 32, RS_USUAL_BLOCK_THREADS = 256, RS_MOST_BLOCK_THREADS = 1024 };

/* 0 stands for the usual number. */
static inline bool rs_suits_a_block(int threads)
{
    return threads >= 0 && threads <= RS_MOST_BLOCK_THREADS && threads % RS_WARP == 0;
}

#endif
