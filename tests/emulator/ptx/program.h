/* A kernel as the interpreter runs it: one list of instructions, each for a whole warp. */
#ifndef EMULATOR_PTX_PROGRAM_H
#define EMULATOR_PTX_PROGRAM_H

#include "machine.h"
#include "ptx/syntax.h"

#include <array>
#include <bit>

namespace emulator::ptx
{

/* A register of each lane. A narrow value is in the low bits, and the others mean nothing. */
using row = std::array<uint64_t, warp_lanes>;
using mask = uint32_t; /* of lanes */
constexpr mask all_lanes = UINT32_MAX;

/* Generic addresses of device memory are the host's own. The other spaces have these windows. */
constexpr uint64_t shared_window = uint64_t{1} << 62, local_window = uint64_t{1} << 61;

enum class space : uint8_t { generic, global, shared, local, parameter };

/* Where an operand is. */
struct slot {
    uint32_t is_constant : 1, index : 31;
};

/* Every program's first registers. */
enum fixed_register : uint32_t { thread_x, threads_x, block_x, blocks_x, carry, fixed_registers };

/* What the instructions of one warp work on. */
struct warp_state {
    std::array<row *, 2> rows; /* its registers, and the program's constants */
    char *frames;              /* the local memory of each lane */
    size_t frame_bytes;
    unsigned first_thread;
    const launch *of;

    row &operator[](slot s) const
    {
        return rows[s.is_constant][s.index];
    }

    void write(slot s, const row &values, mask lanes) const
    {
        row &target = (*this)[s];
        if (lanes == all_lanes)
            target = values;
        else
            for (; lanes != 0; lanes &= lanes - 1)
                target[std::countr_zero(lanes)] = values[std::countr_zero(lanes)];
    }
};

struct instruction;
using operation = void (*)(const warp_state &warp, const instruction &in, mask lanes);

enum class flow : uint8_t { plain, branch, exit, exchange, barrier };

struct instruction {
    operation run; /* if the flow is plain or an exchange */
    flow kind;
    space where; /* of an access */
    bool is_guarded, negated;
    uint8_t count; /* of its operands, with each element of a vector as one */
    slot guard;
    std::array<slot, 6> operands; /* results first; an access has its address first instead */
    int64_t offset;               /* from that address, or a branch's target */
    const statement *source;
};

struct extent {
    size_t offset, bytes;
};

struct program {
    std::vector<instruction> code;
    std::vector<row> constants;
    size_t registers, frame_bytes;
    std::vector<extent> parameters;
    unsigned most_threads;
};

/* The rest throw a `fault` at what they do not know. */

/* assemble.cpp. The program borrows from the module. */
program assemble(const module &functions, std::string_view kernel);

/* arithmetic.cpp, accesses.cpp and exchanges.cpp */
operation arithmetic_for(const statement &s);
operation access_for(const statement &s);
operation exchange_for(const statement &s);

/* warps.cpp */
void run(const program &kernel, const launch &call);

/* The lanes in which a predicate holds. */
inline mask lanes_where(const row &predicate)
{
    mask lanes = 0;
    for (unsigned lane = 0; lane < warp_lanes; lane++)
        lanes |= (mask)(predicate[lane] & 1) << lane;
    return lanes;
}

} // namespace emulator::ptx

#endif
