/* Sorting several lists of keys at once, with any weights, on the device. */
#ifndef RT_HIST_SORTING_CUDA_SORT_CUH
#define RT_HIST_SORTING_CUDA_SORT_CUH

#include "runtime/device/cuda/launch.cuh"

extern "C" {
#include "hist/sorting/sort.h"
}

namespace rt
{

struct sorter {
    rt_keys items; /* the lists, end to end */
    size_t lists, length;

    /* A warp takes a strip of one list. */
    size_t strips, strip_length;
    rt_keys spare;
    uint32_t *strip_counts; /* by list, digit and strip */
    uint32_t *list_counts;  /* by list and digit */

    /* For lists of fewer than 2^32 keys. It takes about 17 bytes for each, and 16 for a weight. */
    RT_CHECKED rt_status create(rt_arena *arena, const rt_context *context, size_t list_count,
                                size_t list_length, bool weighted);
    /* From now on, only so many of the lists. */
    void use(const rt_context *context, size_t list_count);

    /* These two are only queued. `items` and `spare` may trade places. */

    /* The keys have so many trailing zero bits. */
    RT_CHECKED rt_status sort(const rt_context *context, unsigned zero_bits);
    /* Each weight becomes the sum of its list's up to there. */
    RT_CHECKED rt_status accumulate_weights(const rt_context *context) const;
};

} // namespace rt

#endif
