/* CUDA's calls. Launches and copies join one queue, which runs only when the host waits for it. */
#include "machine.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <sstream>

namespace emulator
{
namespace
{

constexpr size_t usual_shared_bytes = size_t{48} << 10; /* without cudaFuncSetAttribute */

struct device_state {
    emulation settings;
    emulator_counts counts;
    std::vector<std::function<std::string()>> queue; /* each returns what went wrong */
    std::string failure;                             /* which lasts, as on a real device */
};

std::mutex lock;
std::map<const void *, size_t> allowed_shared;
std::set<const void *> launched;

void begin(device_state *state, emulation s)
{
    s.processors = s.processors ? s.processors : 2;
    s.shared_bytes = s.shared_bytes ? s.shared_bytes : 163 << 10;
    s.memory_bytes = s.memory_bytes ? s.memory_bytes : most_memory_bytes;
    s.gpus = s.gpus ? s.gpus : 1;
    s.capability = s.capability ? s.capability : 80;
    *state = {s, {}, {}, {}};
    allowed_shared.clear();
    seed_schedule(s.seed, s.removed_barrier);
}

emulation from_environment()
{
    emulation s = {};
    const std::map<std::string, uint64_t *> members = {{"seed", &s.seed},
                                                       {"report", &s.report},
                                                       {"processors", &s.processors},
                                                       {"shared_bytes", &s.shared_bytes},
                                                       {"memory_bytes", &s.memory_bytes},
                                                       {"capability", &s.capability},
                                                       {"gpus", &s.gpus},
                                                       {"no_driver", &s.no_driver},
                                                       {"old_driver", &s.old_driver},
                                                       {"no_device", &s.no_device},
                                                       {"failing_call", &s.failing_call},
                                                       {"failing_kernel", &s.failing_kernel}};
    const char *text = getenv("REPROTREE_EMULATOR");
    std::istringstream items(text ? text : "");
    for (std::string name, value; getline(items, name, '=') && getline(items, value, ',');)
        *members.at(name) = std::stoull(value);
    if (s.report)
        atexit([] { fprintf(stderr, "%zu different kernels ran\n", launched.size()); });
    return s;
}

/* Holds the lock. */
class device
{
  public:
    device_state *operator->() const
    {
        static device_state state;
        if (!state.settings.processors)
            begin(&state, from_environment());
        return &state;
    }

    cudaError_t status() const
    {
        const device_state *state = operator->();
        return state->settings.no_driver || state->settings.old_driver ? cudaErrorInsufficientDriver
               : state->settings.no_device                             ? cudaErrorNoDevice
               : state->failure.empty()                                ? cudaSuccess
                                                                       : cudaErrorLaunchFailure;
    }

    /* Counts a call that may be made to fail. */
    cudaError_t admit(cudaError_t refusal) const
    {
        return ++(*this)->counts.calls == (*this)->settings.failing_call ? refusal : status();
    }

    /* Unless its ends are not where they should be. */
    bool counts_copy(const void *to, const void *from, size_t bytes, cudaMemcpyKind kind) const
    {
        const bool sends = kind == cudaMemcpyHostToDevice;
        if (!is_allocated(sends ? to : from, bytes) || device_memory().holds(sends ? from : to, 1))
            return false;
        (sends ? (*this)->counts.bytes_sent : (*this)->counts.bytes_fetched) += bytes;
        return true;
    }

    void run_queue() const
    {
        device_state *state = operator->();
        if (state->queue.empty())
            return;
        const memory_access open;
        for (size_t i = 0; i < state->queue.size() && state->failure.empty(); i++)
            state->failure = state->queue[i]();
        state->queue.clear();
    }

    template <class Work> cudaError_t enqueue(cudaError_t refusal, Work work) const
    {
        const cudaError_t error = admit(refusal);
        if (error == cudaSuccess)
            (*this)->queue.emplace_back(std::move(work));
        return error;
    }

  private:
    const std::lock_guard<std::mutex> held{lock};
};

} // namespace

cudaError_t allocate(void **memory, size_t bytes)
{
    const device gpu;
    const cudaError_t error = gpu.admit(cudaErrorMemoryAllocation);
    if (error != cudaSuccess)
        return error;
    gpu->counts.allocations++;
    const size_t limit = gpu->settings.memory_bytes;
    *memory =
        bytes <= limit && allocated_bytes() + bytes <= limit ? allocate_bytes(bytes) : nullptr;
    return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t allow_shared(const void *kernel, int bytes)
{
    const device gpu;
    if ((size_t)bytes > gpu->settings.shared_bytes)
        return cudaErrorInvalidValue;
    allowed_shared[kernel] = (size_t)bytes;
    return gpu.status();
}

int blocks_per_processor(int threads, size_t shared_bytes)
{
    const device gpu;
    return (int)std::min(most_block_threads / (size_t)threads,
                         gpu->settings.shared_bytes / (shared_bytes + 1));
}

cudaError_t launch(const cudaLaunchConfig_t *config, const void *kernel, void (*run)(const void *),
                   const void *parameters, size_t bytes)
{
    const device gpu;
    kernel_call call = {config->gridDim.x, config->blockDim.x, config->dynamicSmemBytes, run,
                        std::vector<uint64_t>(bytes / sizeof(uint64_t) + 1)};
    memcpy(call.parameters.data(), parameters, bytes);
    if (call.blocks == 0 || call.threads == 0 || call.threads > most_block_threads ||
        call.threads % warp_lanes != 0)
        return cudaErrorInvalidConfiguration;
    if (call.shared_bytes > std::max(usual_shared_bytes, allowed_shared[kernel]))
        return cudaErrorInvalidValue;
    launched.insert(kernel);
    const bool fails = ++gpu->counts.launches == gpu->settings.failing_kernel;
    return gpu.enqueue(cudaErrorLaunchOutOfResources, [fails, call = std::move(call)] {
        return fails ? "a kernel was made to fail" : run_kernel(call);
    });
}

} // namespace emulator

using emulator::device;

void emulate(emulation settings)
{
    const device gpu;
    emulator::begin(gpu.operator->(), settings);
}

emulator_counts emulator_counted(void)
{
    const device gpu;
    gpu->counts.live_allocations = emulator::live_allocations();
    return gpu->counts;
}

const char *cudaGetErrorString(cudaError_t error)
{
    const device gpu;
    return error == cudaErrorLaunchFailure ? gpu->failure.c_str() : "refused by the emulator";
}

cudaError_t cudaGetLastError()
{
    return device().status();
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = (int)device()->settings.old_driver;
    return cudaSuccess;
}

static thread_local int current_gpu;

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = (int)device()->settings.gpus;
    return device().status();
}

cudaError_t cudaGetDevice(int *ordinal)
{
    *ordinal = current_gpu;
    return device().status();
}

cudaError_t cudaSetDevice(int ordinal)
{
    if (ordinal < 0 || ordinal >= (int)device()->settings.gpus)
        return cudaErrorInvalidValue;
    current_gpu = ordinal;
    return device().status();
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int /* device */)
{
    const device gpu;
    const emulation &s = gpu->settings;
    *properties = {"emulator",
                   s.memory_bytes,
                   s.shared_bytes,
                   (int)s.capability / 10,
                   (int)s.capability % 10,
                   (int)s.processors};
    return gpu.status();
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int ordinal)
{
    cudaDeviceProp properties = {};
    const cudaError_t error = cudaGetDeviceProperties(&properties, ordinal);
    *value = attribute == cudaDevAttrMultiProcessorCount ? properties.multiProcessorCount
                                                         : properties.major;
    return error;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *all_bytes)
{
    const device gpu;
    *all_bytes = gpu->settings.memory_bytes;
    *free_bytes = *all_bytes - std::min(*all_bytes, emulator::allocated_bytes());
    return gpu.status();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer)
{
    const device gpu;
    attributes->devicePointer = pointer;
    attributes->type =
        emulator::is_allocated(pointer, 1) ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
    return gpu.status();
}

cudaError_t cudaHostRegister(void * /* memory */, size_t /* bytes */, unsigned /* flags */)
{
    return device().status();
}

/* As CUDA's does, it first waits for the device. */
cudaError_t cudaFree(void *memory)
{
    const device gpu;
    gpu.run_queue();
    if (memory && !emulator::free_bytes(memory)) {
        fputs("cudaFree was given what cudaMalloc did not give\n", stderr);
        abort();
    }
    return gpu.status();
}

cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes, cudaStream_t /* stream */)
{
    const device gpu;
    if (!emulator::is_allocated(memory, bytes))
        return cudaErrorInvalidValue;
    return gpu.enqueue(cudaErrorInvalidValue, [=] { return memset(memory, byte, bytes), ""; });
}

/* The host's bytes are read or written as late as CUDA may. */
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t /* stream */)
{
    const device gpu;
    if (!gpu.counts_copy(to, from, bytes, kind))
        return cudaErrorInvalidValue;
    return gpu.enqueue(cudaErrorInvalidValue, [=] { return memcpy(to, from, bytes), ""; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t /* stream */)
{
    const device gpu;
    gpu->counts.waits++;
    if (++gpu->counts.calls == gpu->settings.failing_call)
        gpu->failure = "a wait was made to fail";
    gpu.run_queue();
    return gpu.status();
}
