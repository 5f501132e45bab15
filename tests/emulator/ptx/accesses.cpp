/* Loads, stores and atomics. Each lane's is checked, and those of shared memory are costed. */
#include "ptx/types.h"

#include <cstring>

namespace emulator::ptx
{
namespace
{

constexpr unsigned banks = 32, bank_bytes = 4;

/* The turns that shared memory takes over one instruction: as many as its busiest bank has words.
 * Lanes that load or store one word share a turn, and atomics do not. Wide accesses are served
 * for a half or a quarter of the warp at a time. */
size_t bank_passes(const row &offsets, mask lanes, size_t bytes, use how)
{
    const unsigned together = warp_lanes / (unsigned)std::max(bytes / bank_bytes, size_t{1});
    size_t passes = 0;
    for (unsigned first = 0; first < warp_lanes; first += together) {
        std::array<uint8_t, banks> depths = {};
        std::array<std::array<uint32_t, warp_lanes>, banks> words;
        for (unsigned lane = first; lane < first + together; lane++) {
            const auto word = (uint32_t)(offsets[lane] / bank_bytes);
            uint32_t *const own = words[word % banks].data();
            uint8_t &depth = depths[word % banks];
            if ((lanes >> lane & 1) != 0 &&
                (how == use::atomic || std::count(own, own + depth, word) == 0))
                own[depth++] = word;
        }
        passes += *std::max_element(depths.begin(), depths.end());
    }
    return passes;
}

char *within(char *memory, size_t length, uint64_t offset, size_t bytes, const char *what, use how)
{
    if (offset > length || bytes > length - offset)
        refuse_access(what, how);
    return memory + offset;
}

/* Calls `visit(lane, memory)` for each of the lanes, going round from the first. */
template <class Visit>
void access(const warp_state &warp, const instruction &in, mask lanes, unsigned first, size_t bytes,
            use how, Visit visit)
{
    const row &bases = warp[in.operands[0]];
    row offsets = {}; /* in shared memory */
    mask sharing = 0;
    for (mask left = std::rotr(lanes, (int)first); left != 0; left &= left - 1) {
        const unsigned lane = (std::countr_zero(left) + first) % warp_lanes;
        running.thread = warp.first_thread + lane;
        uint64_t address = bases[lane] + (uint64_t)in.offset;
        space where = in.where;
        if (where == space::shared) { /* whose addresses may be in registers of 32 bits */
            address = (uint32_t)address;
        } else if (where == space::generic && address >= local_window) {
            where = address >= shared_window ? space::shared : space::local;
            address -= where == space::shared ? shared_window : local_window;
        }
        if ((address & (bytes - 1)) != 0)
            refuse_access("a misaligned value", how);
        if (where == space::local) {
            visit(lane, within(warp.frames + lane * warp.frame_bytes, warp.frame_bytes, address,
                               bytes, "past its local memory", how));
        } else if (where == space::parameter) {
            auto &all = const_cast<std::vector<char> &>(warp.of->parameters);
            visit(lane, within(all.data(), how == use::read ? all.size() : 0, address, bytes,
                               "past its parameters", how));
        } else if (where == space::shared) {
            visit(lane, use_shared_memory(address, bytes, how));
            offsets[lane] = address;
            sharing |= mask{1} << lane;
        } else {
            visit(lane, use_device_memory(address, bytes, how));
        }
    }
    if (sharing != 0 && warp.of->counts_banks) {
        bank_counts &counts =
            how == use::atomic ? warp.of->costs->atomics : warp.of->costs->loads_and_stores;
        counts.instructions++;
        counts.passes += bank_passes(offsets, sharing, bytes, how);
    }
}

template <class T> void load(const warp_state &warp, const instruction &in, mask lanes)
{
    const size_t count = in.count - 1;
    access(warp, in, lanes, 0, count * sizeof(T), use::read,
           [&](unsigned lane, const char *memory) {
               for (size_t k = 0; k < count; k++) {
                   T value;
                   memcpy(&value, memory + k * sizeof(T), sizeof(T));
                   warp[in.operands[k + 1]][lane] = bits_of(value);
               }
           });
}

template <class T> void store(const warp_state &warp, const instruction &in, mask lanes)
{
    const size_t count = in.count - 1;
    access(warp, in, lanes, 0, count * sizeof(T), use::write, [&](unsigned lane, char *memory) {
        for (size_t k = 0; k < count; k++) {
            const T value = value_of<T>(warp[in.operands[k + 1]][lane]);
            memcpy(memory + k * sizeof(T), &value, sizeof(T));
        }
    });
}

/* atom before, [address], term. The lanes take turns from a random one. */
template <class T, class Rule> operation atomic(Rule /*unused*/)
{
    return [](const warp_state &warp, const instruction &in, mask lanes) {
        access(warp, in, lanes, random_below(warp_lanes), sizeof(T), use::atomic,
               [&](unsigned lane, char *memory) {
                   T before;
                   memcpy(&before, memory, sizeof(T));
                   const T after = Rule{}(before, value_of<T>(warp[in.operands[2]][lane]));
                   memcpy(memory, &after, sizeof(T));
                   warp[in.operands[1]][lane] = bits_of(before);
               });
    };
}

template <class T> operation atomic_for(const statement &s)
{
    if constexpr (std::is_floating_point_v<T>)
        return has(s, "add") ? atomic<T>([](T a, T b) { return a + b; }) : nullptr;
    else
        return has(s, "add")   ? atomic<T>([](T a, T b) { return (T)((uint64_t)a + (uint64_t)b); })
               : has(s, "or")  ? atomic<T>([](T a, T b) { return (T)(a | b); })
               : has(s, "max") ? atomic<T>([](T a, T b) { return std::max(a, b); })
                               : nullptr;
}

} // namespace

operation access_for(const statement &s)
{
    return with_type(s.opcode.back(), [&]<class T>(T) {
        return s.opcode[0] == "ld" ? load<T> : s.opcode[0] == "st" ? store<T> : atomic_for<T>(s);
    });
}

} // namespace emulator::ptx
