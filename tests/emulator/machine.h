/* What the emulator's parts share. One lock, in runtime.cpp, guards all of it. */
#ifndef EMULATOR_MACHINE_H
#define EMULATOR_MACHINE_H

#include "emulator.h"

#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace emulator
{

constexpr size_t most_memory_bytes = size_t{2} << 30, most_shared_bytes = size_t{256} << 10;
constexpr size_t widest_access = 16;
constexpr unsigned warp_lanes = 32, most_block_threads = 1024;
constexpr char rubbish = (char)0xA5;

/* Ends a launch. */
struct fault : std::runtime_error {
    using runtime_error::runtime_error;
};

struct span {
    const char *first;
    size_t bytes;

    bool holds(const void *address, size_t length) const
    {
        const size_t offset = (uintptr_t)address - (uintptr_t)first;
        return offset <= bytes && length <= bytes - offset;
    }
};

inline std::minstd_rand random_source;

inline unsigned random_below(unsigned limit)
{
    return (unsigned)((uint64_t)random_source() * limit >> 31);
}

/* ---- kernels.cpp ---- */

struct bank_counts {
    size_t instructions, passes;
};

/* Of one kernel. An instruction counts once for each path of a warp that takes it. */
struct kernel_costs {
    size_t launches, blocks, instructions;
    bank_counts loads_and_stores, atomics; /* of shared memory */
};

struct launch {
    unsigned blocks, threads;
    size_t shared_bytes;
    bool counts_banks;
    std::vector<char> parameters;
    kernel_costs *costs;
};

/* A kernel's handle is its host function. This fills in the rest of the launch from the arguments,
 * and returns false if the kernel does not take such a block. */
bool prepare_launch(launch *call, const void *handle, void *const *arguments);

/* Returns what went wrong, if anything did. */
std::string run_kernel(const void *handle, const launch &call);

/* Barriers are numbered from 1, as they are first reached. */
void forget_barriers(size_t removed);
size_t barriers_reached();
bool is_removed(const void *barrier);

/* A JSON object for each kernel that ran, with commas between them. */
std::string report_on_kernels();

/* ---- memory.cpp ---- */

span device_memory();
size_t allocated_bytes();
size_t live_allocations();
void *allocate_bytes(size_t bytes, int gpu); /* or NULL */
bool free_bytes(void *memory);
bool is_allocated(const void *memory, size_t bytes);
int holder_of(const void *allocated); /* the GPU that was current when it was allocated */

/* Device memory can be touched only while one of these lives. */
struct memory_access {
    memory_access();
    ~memory_access();
};

/* ---- races.cpp ---- */

/* Time goes up by one with each launch and block, and with each barrier in a block. */
struct moment {
    uint64_t now, block_began, launch_began;
    unsigned thread, block;
};

inline moment running;

enum class use { read, write, atomic };

void note_allocation(span memory, bool live);
void begin_shared_memory(size_t bytes);

/* The running thread's access, which is aligned. They return its bytes, or throw a fault. */
char *use_device_memory(uint64_t address, size_t bytes, use how);
char *use_shared_memory(uint64_t offset, size_t bytes, use how);
[[noreturn]] void refuse_access(const char *what, use how);

} // namespace emulator

#endif
