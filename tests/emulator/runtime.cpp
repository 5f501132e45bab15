/* CUDA's calls. Launches and copies join one queue, which runs only when the host waits for it. */
#include "machine.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime_api.h>
#include <functional>
#include <map>
#include <mutex>
#include <sstream>

namespace emulator
{
namespace
{

constexpr size_t processor_threads = 1024;              /* as with 64 registers each */
constexpr size_t usual_shared_bytes = size_t{48} << 10; /* without cudaFuncSetAttribute */

struct device_state {
    emulation settings;
    emulator_counts counts;
    std::vector<std::function<std::string()>> queue; /* each returns what went wrong */
    std::string failure;                             /* which lasts, as on a real device */
};

std::mutex lock;
std::map<const void *, size_t> allowed_shared;
std::vector<span> pinned;

void begin(device_state *state, emulation s)
{
    s.processors = s.processors ? s.processors : 2;
    s.shared_bytes = s.shared_bytes ? s.shared_bytes : 163 << 10;
    s.memory_bytes = s.memory_bytes ? s.memory_bytes : most_memory_bytes;
    s.gpus = s.gpus ? s.gpus : 1;
    s.capability = s.capability ? s.capability : 80;
    *state = {s, {}, {}, {}};
    allowed_shared.clear();
    std::seed_seq words = {(uint32_t)s.seed, (uint32_t)(s.seed >> 32)};
    random_source.seed(words);
    forget_barriers(s.removed_barrier);
}

void report()
{
    const emulator_counts c = emulator_counted();
    fprintf(
        stderr,
        R"({"launches": %zu, "waits": %zu, "bytes_sent": %zu, "bytes_fetched": %zu, "kernels": [%s]})"
        "\n",
        c.launches, c.waits, c.bytes_sent, c.bytes_fetched, report_on_kernels().c_str());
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
    if (s.report != 0)
        atexit(report);
    return s;
}

/* Holds the lock. */
class device
{
  public:
    device_state *operator->() const
    {
        static device_state &state = *new device_state{}; /* which the report at exit reads */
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

    /* Unless its ends are not where they should be. To send from memory that is not pinned is to
     * wait. */
    bool counts_copy(const void *to, const void *from, size_t bytes, cudaMemcpyKind kind) const
    {
        const bool sends = kind == cudaMemcpyHostToDevice;
        if (!is_allocated(sends ? to : from, bytes) || device_memory().holds(sends ? from : to, 1))
            return false;
        const auto holds_it = [&](span s) { return s.holds(sends ? from : to, bytes); };
        (*this)->counts.waits +=
            sends && std::none_of(pinned.begin(), pinned.end(), holds_it) ? 1 : 0;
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
} // namespace emulator

using namespace emulator;

void emulate(emulation settings)
{
    const device gpu;
    begin(gpu.operator->(), settings);
}

emulator_counts emulator_counted(void)
{
    const device gpu;
    gpu->counts.live_allocations = live_allocations();
    gpu->counts.barriers = barriers_reached();
    return gpu->counts;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's are terse */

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
    *properties = {};
    strcpy(properties->name, "emulator");
    properties->totalGlobalMem = s.memory_bytes;
    properties->sharedMemPerBlockOptin = s.shared_bytes;
    properties->major = (int)s.capability / 10;
    properties->minor = (int)s.capability % 10;
    properties->multiProcessorCount = (int)s.processors;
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
    *free_bytes = *all_bytes - std::min(*all_bytes, allocated_bytes());
    return gpu.status();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer)
{
    const device gpu;
    attributes->devicePointer = const_cast<void *>(pointer);
    const bool is_known = is_allocated(pointer, 1);
    attributes->type = is_known ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
    attributes->device = is_known ? holder_of(pointer) : cudaInvalidDeviceId;
    return gpu.status();
}

cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned /* flags */)
{
    const device gpu;
    pinned.push_back({static_cast<const char *>(memory), bytes});
    return gpu.status();
}

cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned /* flags */)
{
    const device gpu;
    const cudaError_t error = gpu.admit(cudaErrorMemoryAllocation);
    if (error != cudaSuccess)
        return error;
    gpu->counts.allocations++;
    *memory = memset(operator new(bytes), rubbish, bytes);
    pinned.push_back({static_cast<const char *>(*memory), bytes});
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *memory)
{
    const device gpu;
    gpu.run_queue();
    std::erase_if(pinned, [memory](span s) { return s.first == memory; });
    operator delete(memory);
    return gpu.status();
}

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    const device gpu;
    const cudaError_t error = gpu.admit(cudaErrorMemoryAllocation);
    if (error != cudaSuccess)
        return error;
    gpu->counts.allocations++;
    const size_t limit = gpu->settings.memory_bytes;
    *memory = bytes <= limit && allocated_bytes() + bytes <= limit
                  ? allocate_bytes(bytes, current_gpu)
                  : nullptr;
    return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}

/* As CUDA's does, it first waits for the device. */
cudaError_t cudaFree(void *memory)
{
    const device gpu;
    gpu.run_queue();
    if (memory && !free_bytes(memory)) {
        fputs("cudaFree was given what cudaMalloc did not give\n", stderr);
        abort();
    }
    return gpu.status();
}

cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes, cudaStream_t /* stream */)
{
    const device gpu;
    if (!is_allocated(memory, bytes))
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

cudaError_t cudaDeviceSynchronize()
{
    return cudaStreamSynchronize(nullptr);
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value)
{
    const device gpu;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize ||
        (size_t)value > gpu->settings.shared_bytes)
        return cudaErrorInvalidValue;
    allowed_shared[kernel] = (size_t)value;
    return gpu.status();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks,
                                                                   const void * /* kernel */,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /* flags */)
{
    const device gpu;
    *blocks = (int)std::min(processor_threads / (size_t)threads,
                            gpu->settings.shared_bytes / (shared_bytes + 1));
    return gpu.status();
}

static bool points_at_another_gpu(const launch &call)
{
    for (size_t at = 0; at + sizeof(void *) <= call.parameters.size(); at += sizeof(void *)) {
        const void *word = nullptr;
        memcpy(static_cast<void *>(&word), &call.parameters[at], sizeof word);
        if (is_allocated(word, 1) && holder_of(word) != current_gpu)
            return true;
    }
    return false;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments)
{
    const device gpu;
    launch call = {config->gridDim.x,
                   config->blockDim.x,
                   config->dynamicSmemBytes,
                   gpu->settings.report != 0,
                   {},
                   nullptr};
    if (call.blocks == 0 || call.threads == 0 || call.threads % warp_lanes != 0 ||
        !prepare_launch(&call, kernel, arguments))
        return cudaErrorInvalidConfiguration;
    if (call.shared_bytes > std::max(usual_shared_bytes, allowed_shared[kernel]))
        return cudaErrorInvalidValue;
    if (points_at_another_gpu(call))
        return cudaErrorIllegalAddress;
    const bool fails = ++gpu->counts.launches == gpu->settings.failing_kernel;
    return gpu.enqueue(cudaErrorLaunchOutOfResources, [fails, kernel, call = std::move(call)] {
        return fails ? "a kernel was made to fail" : run_kernel(kernel, call);
    });
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
