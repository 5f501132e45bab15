/* Copies between the host and a device, through pinned memory.
 *
 * From ordinary memory the driver waits for the device before each copy, and moves a few GB a
 * second. Through a *mailbox*, a short copy is only queued, and all threads pack a long one while
 * its previous piece crosses the bus. */
#include "runtime/device/cuda/copies.cuh"

extern "C" {
#include "runtime/threads/parallel.h"
}

#include <mutex>
#include <new>
#include <sys/mman.h>

namespace rt
{
namespace
{

constexpr size_t half_bytes = size_t{4} << 20, task_bytes = size_t{64} << 10;
constexpr size_t unit_bytes = 16; /* copied in a unit of rt_worth_sharing's cost */

/* Only the first `used` bytes of `open` may still be awaited by the device. */
struct mailbox {
    int ordinal;
    char *open, *idle;
    mailbox *next;
    size_t used = 0;
    std::mutex lock = {};
};

/* One for each device, for as long as the process lasts. */
std::mutex list_lock;
mailbox *mailboxes;

/* The memory is our own, so it stays valid even if the program resets the device. A forked child
 * does not get it, or our next write would go to a copy that the device knows nothing of. */
rt_status add_mailbox(int ordinal)
{
    constexpr size_t bytes = 2 * half_bytes + sizeof(mailbox);
    void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory for copies to the GPU");
    madvise(memory, 2 * half_bytes, MADV_DONTFORK);
    const rt_status status =
        checked(cudaHostRegister(memory, 2 * half_bytes, cudaHostRegisterDefault));
    char *const halves = static_cast<char *>(memory);
    if (status == RT_OK)
        mailboxes =
            new (halves + 2 * half_bytes) mailbox{ordinal, halves, halves + half_bytes, mailboxes};
    else
        munmap(memory, bytes);
    return status;
}

rt_status find_mailbox(mailbox **found, const rt_context *context)
{
    const std::lock_guard<std::mutex> held(list_lock);
    for (*found = mailboxes; *found; *found = (*found)->next)
        if ((*found)->ordinal == context->gpu.ordinal)
            return RT_OK;
    RT_TRY(add_mailbox(context->gpu.ordinal));
    *found = mailboxes;
    return RT_OK;
}

struct copy_job {
    char *to;
    const char *from;
    size_t bytes;
};

void copy_block(void *job, size_t item, size_t /* thread */)
{
    const copy_job c = *static_cast<const copy_job *>(job);
    const rt_range block = rt_block_of(c.bytes, task_bytes, item);
    memcpy(c.to + block.first, c.from + block.first, block.count);
}

void copy_on_host(const rt_context *context, copy_job job)
{
    rt_parallel_for_cost(context, rt_ceil_div(job.bytes, task_bytes), job.bytes / unit_bytes,
                         copy_block, &job);
}

} // namespace

rt_status finish()
{
    return checked(cudaStreamSynchronize(nullptr));
}

rt_status send(void *device, const rt_context *context, const void *host, size_t bytes)
{
    mailbox *box = nullptr;
    RT_TRY(find_mailbox(&box, context));
    const std::lock_guard<std::mutex> held(box->lock);
    for (size_t done = 0; done < bytes; done += half_bytes) {
        const size_t piece = rt_min(bytes - done, half_bytes);
        const bool turns = box->used + piece > half_bytes;
        char *const packed = turns ? box->idle : box->open + box->used;
        copy_on_host(context, {packed, static_cast<const char *>(host) + done, piece});
        if (turns) {
            RT_TRY(finish());
            std::swap(box->open, box->idle);
            box->used = 0;
        }
        box->used += rt_ceil_div(piece, RT_CACHE_LINE) * RT_CACHE_LINE;
        RT_TRY(checked(cudaMemcpyAsync(static_cast<char *>(device) + done, packed, piece,
                                       cudaMemcpyHostToDevice, nullptr)));
    }
    return RT_OK;
}

rt_status fetch(void *host, const rt_context *context, const void *device, size_t bytes)
{
    mailbox *box = nullptr;
    RT_TRY(find_mailbox(&box, context));
    const std::lock_guard<std::mutex> held(box->lock);
    for (size_t done = 0; done < bytes; done += half_bytes) {
        const size_t piece = rt_min(bytes - done, half_bytes);
        RT_TRY(checked(
            simt::fetch(box->idle, static_cast<const char *>(device) + done, piece, nullptr)));
        box->used = 0;
        copy_on_host(context, {static_cast<char *>(host) + done, box->idle, piece});
    }
    return bytes ? RT_OK : finish();
}

} // namespace rt
