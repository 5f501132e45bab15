/* Dealing a batch of uneven stretches of a list to the blocks of one launch. */
#ifndef RT_RUNTIME_DEVICE_CUDA_CHUNKS_CUH
#define RT_RUNTIME_DEVICE_CUDA_CHUNKS_CUH

#include "runtime/device/cuda/launch.cuh"

namespace rt
{

/* A job is any type that has one of these as its member `rows`. */
struct stretch {
    uint32_t first, count;
    uint32_t first_chunk, chunks;
};

inline stretch stretch_of(size_t first, size_t count)
{
    return {(uint32_t)first, (uint32_t)count, 0, 0};
}

template <class Job> struct chunk {
    Job *job;
    uint32_t first, count;
};

/* The jobs' stretches, each cut into chunks of nearly one length. An empty one has none. */
template <class Job> struct chunked {
    Job *jobs; /* on the device */
    size_t job_count, chunks;

    /* By all lanes. */
    RS_DEVICE chunk<Job> operator[](size_t index) const
    {
        Job *const all = jobs;
        Job *job = all + simt::warp_last_at_most(
                             index, job_count, [all](size_t j) { return all[j].rows.first_chunk; });
        const stretch rows = job->rows;
        const rt_range part = rt_part_of(rows.count, rows.chunks, index - rows.first_chunk);
        return {job, rows.first + (uint32_t)part.first, (uint32_t)part.count};
    }
};

/* Cuts the jobs into at most `wanted` chunks and one more for each job, and sends them. No stretch
 * of up to `least_rows` is divided. */
template <class Job>
RT_CHECKED rt_status send_in_chunks(chunked<Job> *cut, const rt_context *context,
                                    const parcel<Job> &jobs, size_t count, size_t wanted,
                                    size_t least_rows)
{
    size_t rows = 0, chunks = 0;
    for (size_t j = 0; j < count; j++)
        rows += jobs.host[j].rows.count;
    const size_t length = rt_max(rt_ceil_div(rows, wanted), least_rows);
    for (size_t j = 0; j < count; j++) {
        stretch *own = &jobs.host[j].rows;
        own->first_chunk = (uint32_t)chunks;
        own->chunks = (uint32_t)rt_ceil_div(own->count, length);
        chunks += own->chunks;
    }
    *cut = {jobs.device, count, chunks};
    return jobs.send(context, count);
}

} // namespace rt

#endif
