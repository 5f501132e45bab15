/* The part of CUDA that this project uses, for a host compiler. See emulator.h. */
#ifndef EMULATOR_CUDA_RUNTIME_H
#define EMULATOR_CUDA_RUNTIME_H

#include <cstddef>
#include <cstdint>
#include <type_traits>

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's */

#define CUDART_VERSION 13000

struct uint3 {
    unsigned x;
};

struct dim3 {
    unsigned x;

    dim3(unsigned length = 1) : x(length)
    {
    }
};

/* With CUDA's numbers. */
enum cudaError_t {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorStubLibrary = 34,
    cudaErrorInsufficientDriver = 35,
    cudaErrorNoDevice = 100,
    cudaErrorNoKernelImageForDevice = 209,
    cudaErrorLaunchOutOfResources = 701,
    cudaErrorLaunchFailure = 719
};

using cudaStream_t = struct emulated_stream *; /* all are one */

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
};

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlockOptin;
    int major, minor, multiProcessorCount;
};

enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeDevice };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount, cudaDevAttrComputeCapabilityMajor };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };

enum { cudaHostRegisterDefault };

struct cudaPointerAttributes {
    cudaMemoryType type;
    const void *devicePointer;
};

namespace emulator
{

bool register_barrier(const char *site);
void barrier(const char *site);
const uint64_t *exchange(unsigned mask, uint64_t value); /* gives every lane's */
void before_atomic(const void *address, size_t bytes);

cudaError_t launch(const cudaLaunchConfig_t *config, const void *kernel, void (*run)(const void *),
                   const void *parameters, size_t bytes);
cudaError_t allocate(void **memory, size_t bytes);
cudaError_t allow_shared(const void *kernel, int bytes);
int blocks_per_processor(int threads, size_t shared_bytes);

/* Every barrier that was compiled is known before any runs. */
template <class Site> inline const bool is_registered = register_barrier(Site{}());

template <class Site> void barrier_at(Site site)
{
    (void)&is_registered<Site>;
    barrier(site());
}

template <class T, class Change>
__attribute__((no_sanitize("thread"))) T change_atomically(T *address, Change change)
{
    before_atomic(address, sizeof *address);
    const T old = *address;
    *address = change(old);
    return old;
}

} // namespace emulator

/* ---- The host's side. These have C++ names, so they cannot be taken for the real ones. ---- */

const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *ordinal);
cudaError_t cudaSetDevice(int ordinal);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int ordinal);
cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *all_bytes);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer);
cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned flags);
cudaError_t cudaFree(void *memory);
cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);

template <class T> cudaError_t cudaMalloc(T **memory, size_t bytes)
{
    void *made = nullptr;
    const cudaError_t error = emulator::allocate(&made, bytes);
    *memory = static_cast<T *>(made);
    return error;
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute /* unused */, int bytes)
{
    return emulator::allow_shared(reinterpret_cast<const void *>(kernel), bytes);
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel /* unused */,
                                                          int threads, size_t shared_bytes)
{
    *blocks = emulator::blocks_per_processor(threads, shared_bytes);
    return cudaSuccess;
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               const Arguments &...arguments)
{
    return [&](Parameters... converted) {
        const auto call = [=] { kernel(converted...); };
        static_assert(std::is_trivially_copyable_v<decltype(call)> && sizeof call <= 4096);
        const auto run = [](const void *copy) { (*static_cast<decltype(call) *>(copy))(); };
        return emulator::launch(config, reinterpret_cast<const void *>(kernel), run, &call,
                                sizeof call);
    }(arguments...);
}

/* ---- The device's side ---- */

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads)

/* To one thread these are constants, though the emulator changes them for the next. */
extern const uint3 threadIdx __asm__("emulated_thread"), blockIdx __asm__("emulated_block");
extern const uint3 blockDim __asm__("emulated_threads"), gridDim __asm__("emulated_blocks");

/* These turn the one declaration of shared memory into that of a function which finds it. */
#define __shared__
#define rs_shared_words (*emulated_shared_memory())

#define EMULATOR_TEXT(number) #number
#define EMULATOR_LINE(number) EMULATOR_TEXT(number)
#define __syncthreads() emulator::barrier_at([] { return __FILE__ ":" EMULATOR_LINE(__LINE__); })

template <class T>
__attribute__((no_sanitize("thread"))) T __shfl_sync(unsigned mask, T value, int lane)
{
    static_assert(std::is_integral_v<T>);
    return (T)emulator::exchange(mask, (uint64_t)value)[lane % 32];
}

__attribute__((no_sanitize("thread"))) inline unsigned __ballot_sync(unsigned mask, int vote)
{
    const uint64_t *votes = emulator::exchange(mask, vote != 0 ? 1 : 0);
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < 32; lane++)
        lanes |= (unsigned)votes[lane] << lane;
    return lanes;
}

inline int __popc(unsigned bits)
{
    return __builtin_popcount(bits);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift)
{
    return (unsigned)(((uint64_t)high << 32 | low) >> shift % 32);
}

inline unsigned umin(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

inline int __ffs(int bits)
{
    return __builtin_ffs(bits);
}

template <class T> T atomicAdd(T *address, T term)
{
    return emulator::change_atomically(address, [=](T old) { return old + term; });
}

template <class T> T atomicMax(T *address, T value)
{
    return emulator::change_atomically(address, [=](T old) { return old > value ? old : value; });
}

template <class T> T atomicOr(T *address, T bits)
{
    return emulator::change_atomically(address, [=](T old) { return old | bits; });
}

/* NOLINTEND(bugprone-reserved-identifier) */

#endif
