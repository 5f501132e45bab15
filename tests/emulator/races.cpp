/* Checks each load, store and atomic of a kernel for bounds and races.
 *
 * Every four bytes remember their latest write and read: when, by which thread, and of which bytes.
 * So a race is found whenever both sides of it run, in whatever order. */
#include "machine.h"

#include <algorithm>
#include <cstring>
#include <sys/mman.h>

namespace emulator
{
namespace
{

constexpr size_t word_bytes = 4;
constexpr unsigned several_threads = most_block_threads;

struct stamp {
    uint64_t time : 48, thread : 11, bytes : 4, atomic : 1;
};

struct history {
    stamp written, read;
};

template <class T> T *untouched(size_t count)
{
    return static_cast<T *>(mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

const span device = device_memory();
auto *const device_history = untouched<history>(most_memory_bytes / word_bytes);
auto *const shared_history = untouched<history>(most_shared_bytes / word_bytes);
auto *const live_bytes = untouched<uint8_t>(most_memory_bytes / word_bytes); /* as a mask */
alignas(widest_access) char shared[most_shared_bytes];
size_t shared_bytes;

/* Shared memory begins with its block, and device memory's races with the launch. */
bool is_unordered(stamp earlier, unsigned bytes, uint64_t since)
{
    if (earlier.time < since || (earlier.bytes & bytes) == 0)
        return false;
    return earlier.time < running.block_began ||
           (earlier.time == running.now && earlier.thread != running.thread);
}

/* Returns whether there is a race. */
bool record(history *word, unsigned bytes, use how, uint64_t since)
{
    const bool after_write = is_unordered(word->written, bytes, since);
    const bool after_read = is_unordered(word->read, bytes, since);
    if ((after_write && !(how == use::atomic && word->written.atomic)) ||
        (after_read && how != use::read))
        return true;
    stamp *latest = how == use::read ? &word->read : &word->written;
    if (how == use::read ? after_read : after_write)
        latest->thread = several_threads;
    else
        *latest = {running.now, running.thread, bytes, how == use::atomic};
    return false;
}

/* Calls `visit(word, its bytes)` for each word of an aligned access. */
template <class Visit> void for_each_word(size_t offset, size_t bytes, Visit visit)
{
    const unsigned own = ((1U << std::min(bytes, word_bytes)) - 1) << offset % word_bytes;
    for (size_t done = 0; done < bytes; done += word_bytes)
        visit((offset + done) / word_bytes, own);
}

} // namespace

void refuse_access(const char *what, use how)
{
    const char *const verbs[] = {"reads ", "writes ", "atomically changes "};
    throw fault(std::string(verbs[(int)how]) + what);
}

void note_allocation(span memory, bool live)
{
    uint8_t *masks = live_bytes + (memory.first - device.first) / word_bytes;
    std::fill_n(masks, memory.bytes / word_bytes, live ? 0xF : 0);
    masks[memory.bytes / word_bytes] = live ? (1 << memory.bytes % word_bytes) - 1 : 0;
}

void begin_shared_memory(size_t bytes)
{
    memset(shared, rubbish, shared_bytes = bytes);
}

char *use_device_memory(uint64_t address, size_t bytes, use how)
{
    const size_t offset = address - (uintptr_t)device.first;
    if (offset >= device.bytes)
        refuse_access("host memory", how);
    for_each_word(offset, bytes, [how](size_t word, unsigned own) {
        if ((own & ~live_bytes[word]) != 0)
            refuse_access("outside every array", how);
        if (record(&device_history[word], own, how, running.launch_began))
            refuse_access("device memory in a race", how);
    });
    return const_cast<char *>(device.first) + offset;
}

char *use_shared_memory(uint64_t offset, size_t bytes, use how)
{
    if (offset + bytes > shared_bytes)
        refuse_access("past its shared memory", how);
    for_each_word(offset, bytes, [how](size_t word, unsigned own) {
        if (record(&shared_history[word], own, how, running.block_began))
            refuse_access("shared memory in a race", how);
    });
    return shared + offset;
}

} // namespace emulator
